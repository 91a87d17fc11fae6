"""Notebook 20.4: adversarial attacks."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_grader import Case, Exercise, Property, Rng, Worksheet, array, require
from udl_solutions import Array
from udl_solutions.ch20 import notebooks as ref

IMAGE_SHAPE = 1, 1, 28, 28
BLACK, WHITE = (np.array([0, 1]) - 0.1307) / 0.3081
"""The range of MNIST once it is standardized."""

worksheet = Worksheet(
    "20.4",
    "Adversarial attacks",
    chapter="ch20",
    not_graded="The iterated attack, which 20.landscape/iterated_sign_attack asks for in NumPy.",
)


def probe_attack(answer: Callable[..., Any], x: Array, epsilon: float, dLdx: Array) -> Any:
    """Call `answer` on torch tensors, and return its result as a NumPy array.

    As in the notebook, the image tracks gradients, so torch does not allow an in-place change.
    """
    from importlib import import_module

    torch = import_module("torch")
    image = torch.tensor(x, dtype=torch.float32, requires_grad=True)
    image.grad = torch.tensor(dLdx, dtype=torch.float32)
    attacked = answer(image, epsilon, image.grad.data)
    return attacked.detach().numpy() if torch.is_tensor(attacked) else attacked


def require_sign_step(result: Any, x: Array, epsilon: float, dLdx: Array) -> None:
    """Raise `Wrong` unless each pixel has moved by `epsilon` times the sign of its gradient.

    A pixel may also be clipped to black or white, and may move either way if its gradient is 0.
    """
    actual, expected = array(result, IMAGE_SHAPE), x + epsilon * np.sign(dLdx)
    is_out_of_range = (expected < BLACK) | (expected > WHITE)
    is_correct = (
        np.isclose(actual, expected, atol=1e-4)
        | is_out_of_range & np.isclose(actual, expected.clip(BLACK, WHITE), atol=0.01)
        | (dLdx == 0) & (np.abs(actual - x) <= epsilon + 1e-4)
    )
    pixel = np.unravel_index(is_correct.argmin(), IMAGE_SHAPE)
    require(
        is_correct.all(),
        f"Pixel {[*map(int, pixel[2:])]} is {x[pixel]:.3g} and has gradient {dLdx[pixel]:.3g}. "
        f"Its new value is {actual[pixel]:.3g}, expected {expected[pixel]:.3g}.",
    )


attack = Exercise(
    worksheet,
    ref.fgsm_attack,
    requires=["torch"],
    probe=probe_attack,
    placeholder=0,
    # An answer may clip to the range of the notebook's batch of images, which is a download.
    provided={"example_data": np.linspace(BLACK, WHITE, 28 * 28).reshape(IMAGE_SHAPE)},
    checks=[Property(require_sign_step, raw=True)],
    hints=[
        "Only the sign of each entry of the gradient matters, not its magnitude.",
        "Training steps against the gradient to lower the loss. An attack does the opposite.",
    ],
)


@attack.cases
def generate_image_cases(rng: Rng) -> Iterator[Case]:
    """Yield images whose gradient is 0 at some pixels, as it is after pooling and ReLUs."""
    for epsilon in 0.5, rng.uniform(0.1, 0.3):
        x = rng.normal(1, 1.5, IMAGE_SHAPE).clip(BLACK, WHITE)
        yield Case(x, epsilon, rng.normal(0, 0.05, IMAGE_SHAPE) * (rng.random(IMAGE_SHAPE) < 0.9))


@attack.mistake
def raw_gradient(x: Any, epsilon: float, dLdx: Any) -> Any:
    """You add epsilon times the gradient itself. Use only the sign of each entry."""
    return x + epsilon * dLdx


@attack.mistake
def size_for_sign(x: Any, epsilon: float, dLdx: Any) -> Any:
    """You add epsilon times the gradient's absolute value. The notebook's comment says "size", but
    the method uses the sign."""
    return x + epsilon * dLdx.abs()


@attack.mistake
def upwards_only(x: Any, epsilon: float, dLdx: Any) -> Any:
    """Pixels with a negative gradient are unchanged. Their sign is -1, so they should decrease."""
    return x + epsilon * (dLdx > 0)


@attack.mistake
def downhill(x: Any, epsilon: float, dLdx: Any) -> Any:
    """You step against the gradient, which decreases the loss. An attack should increase it."""
    return ref.fgsm_attack(x, -epsilon, dLdx)


@attack.mistake
def clipped_to_unit_range(x: Any, epsilon: float, dLdx: Any) -> Any:
    """You clip the image to [0, 1]. These pixels are standardized and range from -0.42 to 2.82, so
    that changes many of them by far more than epsilon."""
    return ref.fgsm_attack(x, epsilon, dLdx).clamp(0, 1)


@attack.mistake
def perturbation_only(x: Any, epsilon: float, dLdx: Any) -> Any:
    """You return only the perturbation. Add it to the image."""
    return epsilon * dLdx.sign()


@attack.mistake
def divided_by_zero(x: Any, epsilon: float, dLdx: Any) -> Any:
    """A pixel whose gradient is 0 becomes NaN, as when the sign is computed by a division."""
    return x + epsilon * dLdx / dLdx.abs()
