s = input()
if s.count("o") > (len(s) - s.count("o")):
    print("Yes")
else:
    print("No")
