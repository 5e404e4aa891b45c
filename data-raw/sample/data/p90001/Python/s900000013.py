n, c = map(int, input().split())
if 0 < n < 13:
    print(c // 2)
elif n < 65:
    print(c)
else:
    print(0)
