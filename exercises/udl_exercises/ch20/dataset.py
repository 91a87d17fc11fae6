"""A substitute for the MNIST-1D data set, which the notebooks download."""

from udl_solutions import Array

INPUT_LENGTH, CLASS_COUNT = 40, 10


def create_dataset(x: Array, y: Array) -> dict[str, Array]:
    """Return the notebooks' global `data`, for examples in the rows of `x` and their labels `y`.

    The first quarter of the examples also serves as the test set.
    """
    test_count = len(y) // 4
    return {"x": x, "y": y, "x_test": x[:test_count], "y_test": y[:test_count]}
