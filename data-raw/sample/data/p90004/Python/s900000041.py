n = int(input())
top = n * (n + 1) * (2 * n + 1)
cans = top // 6
print(cans)
