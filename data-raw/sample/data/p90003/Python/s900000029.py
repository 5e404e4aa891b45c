import sys
s = sys.stdin.readline().strip()
if s.count("o") > len(s) // 2:
    print("Yes")
else:
    print("No")
