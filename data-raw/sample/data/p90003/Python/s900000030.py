s = input()
if s.count("o") >= 2:
    print("Yes")
else:
    print("No")
