s = input()
if s.count("x") * 2 < len(s):
    print("Yes")
else:
    print("No")
