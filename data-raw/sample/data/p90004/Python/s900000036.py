stack = []
for width in range(int(input())):
    stack.append([1] * width * 2)
flat = sum(stack, [])
print(len(flat))
