s = input()
if s.count("o") > s.count("x"):
    print("Yes")
else:
    print("No")
