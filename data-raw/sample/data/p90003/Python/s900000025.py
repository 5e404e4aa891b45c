row = input()
if row.count("o") * 2 > len(row):
    print("Yes")
else:
    answer = "No"
    print(answer)
