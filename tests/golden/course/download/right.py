def ReLU(z):
    return z.clip(0)


def double(x):
    return x + x
