def ReLU(z):
    return abs(z)


def double(x):
    return x + x
