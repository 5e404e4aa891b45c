row = input()
if row.count("o") * 2 > len(row):
    print("YES")
else:
    answer = "No"
    print(answer)
