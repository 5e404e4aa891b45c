n = int(input())
total = 0
for i in range(1, n + 1):
    layer = i * i
    total += layer
print(total)
