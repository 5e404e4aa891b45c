n, k = map(int, input().split())
best = run = 0
for t in map(int, input().split()):
    if t >= k:
        run += 1
    else:
        run = 0
    best = max(best, run)
print(best)
