n, k = map(int, input().split())
t = list(map(int, input().split()))
runs = [0]
for i in range(1, n):
    if t[i] < k:
        runs.append(0)
    else:
        runs[-1] += 1
print(max(runs))
