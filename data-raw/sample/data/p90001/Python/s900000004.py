# Seniors first.
age, fare = map(int, input().split())

if age >= 65:  # free
    fare = 0
elif age <= 12:
    fare //= 2
print(fare)
