from udl_grader import Case, Exercise, Worksheet


def double(x):
    """Return twice x."""
    return 2 * x


sheet = Worksheet("own", "Own")
Exercise(sheet, double, lambda rng: [Case(1.5), Case(rng.random())])
