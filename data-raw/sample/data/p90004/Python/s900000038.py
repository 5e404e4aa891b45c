m = int(input())
s = 0
for i in range(m):
    k = i + 1
    s += k + k
print(s)
