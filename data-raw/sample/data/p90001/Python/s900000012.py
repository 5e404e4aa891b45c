a, f = map(int, input().split())
cost = f
if a <= 12:
    cost = f // 2
if a >= 65:
    cost = 0
print(cost)
