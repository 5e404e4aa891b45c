layers = int(input())
product = layers * (layers + 1) * (2 * layers + 1)
answer = product // 6
print(answer)
