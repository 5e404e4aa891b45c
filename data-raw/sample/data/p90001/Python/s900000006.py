a, f = map(int, input().split())
if a <= 12:
    print(f // 2)
elif a >= 65:
    print(0)
else:
    print(f)
