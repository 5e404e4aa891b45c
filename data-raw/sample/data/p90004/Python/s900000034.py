n = int(input())
cans = 0
while n > 1:
    cans += n * n
    n -= 1
print(cans)
