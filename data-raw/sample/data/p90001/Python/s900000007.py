x, y = map(int, input().split())
if x < 13:
    y = z // 2
if x > 64:
    y = 0
print(y)
