s = input()
lit = 0
for c in s:
    if c == "x":
        lit += 1
if 2 * lit > len(s):
    print("Yes")
else:
    print("No")
