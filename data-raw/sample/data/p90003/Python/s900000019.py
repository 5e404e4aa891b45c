s = input()
lit = 0
for c in s:
    if c == "O":
        lit += 1
if 2 * lit > len(s):
    print("Yes")
else:
    print("No")
