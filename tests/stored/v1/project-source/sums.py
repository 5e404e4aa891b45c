def double(n):
    result = n + n
    return result


def successor(n):
    result = n + 1
    return result
