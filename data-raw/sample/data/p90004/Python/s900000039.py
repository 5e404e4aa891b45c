n = int(input())
s = 0
for i in range(n):
    k = i + 1
    s += k * k
print(s)
