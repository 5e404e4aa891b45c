n = int(input())
total = 0
for i in range(1, n):
    layer = i * i
    total += layer
print(total)
