def square(n):
    result = n * n
    return result
