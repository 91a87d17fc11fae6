"""Exercises of notebook 4.3: networks in matrix form."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch04.composing import NET_1, NET_2, perturb_parameters
from udl_exercises.ch04.deep import require_same_function
from udl_exercises.ch04.typed_values import allow_typed_values
from udl_exercises.shared.random_inputs import draw_scalars
from udl_grader import (
    ANYTHING,
    Case,
    Cells,
    Check,
    Exercise,
    Property,
    Rng,
    Worksheet,
    Wrong,
    array,
    items,
    require,
)
from udl_solutions import Array
from udl_solutions.ch04 import notebooks as ref

worksheet = Worksheet("4.3", "Deep networks", chapter="ch4")


def create_equivalence_check(
    reference: Callable[..., tuple[Array, ...]], notebook_case: Case
) -> Check:
    """Return a check that the answer's matrices compute the same function as `reference`'s."""

    def require_equivalent_network(parts: list[Array], *parameters: float) -> None:
        expected = list(reference(*parameters))
        try:
            require_same_function((parts[::2], parts[1::2]), (expected[::2], expected[1::2]))
        except Wrong as failure:
            # A single zero row may be a typo, which the single-edit search locates better.
            if (parts[1] == 0).sum() > 1:
                failure.mistake = "units_left_empty"
            raise

    return allow_typed_values(
        lambda cases: Property(require_equivalent_network, cases), notebook_case
    )


def keep_first_entries(*parameters: Array) -> list[Array]:
    """Return copies of the matrices in which every entry except [0, 0] is zero.

    The notebook's stub sets only that entry in some of its matrices.
    """
    return [matrix * (np.arange(matrix.size) == 0).reshape(matrix.shape) for matrix in parameters]


def build_shallow_placeholder(*params: float) -> Any:
    parts = ref.matrix_form(*params)
    return *keep_first_entries(*parts[:2]), *map(np.zeros_like, parts[2:])


def build_deep_placeholder(*params: float) -> Any:
    parts = ref.composition_matrix_form(*params)
    return *keep_first_entries(*parts[:4]), *map(np.zeros_like, parts[4:])


shallow_form = Exercise(
    worksheet,
    ref.matrix_form,
    equation="4.15",
    returns="beta_0 Omega_0 beta_1 Omega_1",
    checks=[create_equivalence_check(ref.matrix_form, Case(*NET_1))],
    placeholder=build_shallow_placeholder,
    cells=Cells(before="n2_theta_10 ="),
    hints=[
        "Expand the matrix form, and match it term by term with equation 3.1.",
        "The thetas go in beta_0 and Omega_0, and the phis in beta_1 and Omega_1.",
        "Row d of beta_0 and Omega_0 describes hidden unit d, and row indices start at 0.",
    ],
)
shallow_form.cases(
    lambda rng: [Case(*NET_1), Case(*perturb_parameters(rng, *NET_1)), Case(*draw_scalars(rng, 10))]
)


@shallow_form.variant
def reorder_and_rescale_units(*params: float) -> Any:
    beta_0, Omega_0, beta_1, Omega_1 = ref.matrix_form(*params)
    return 2 * beta_0[::-1], 2 * Omega_0[::-1], beta_1, Omega_1[:, ::-1] / 2


@shallow_form.mistake
def output_bias_left_out(phi_0: float, *other_params: float) -> Any:
    """beta_1 is still zero. It holds the output's offset."""
    return ref.matrix_form(0, *other_params)


@shallow_form.mistake
def offsets_and_slopes_swapped(*params: float) -> Any:
    """beta_0 and Omega_0 are swapped. beta_0 holds the offsets, and Omega_0 the slopes."""
    beta_0, Omega_0, *output = ref.matrix_form(*params)
    return Omega_0, beta_0, *output


deep_form = Exercise(
    worksheet,
    ref.composition_matrix_form,
    equation="4.5",
    returns="beta_0 Omega_0 beta_1 Omega_1 beta_2 Omega_2",
    checks=[create_equivalence_check(ref.composition_matrix_form, Case(*NET_1, *NET_2))],
    placeholder=build_deep_placeholder,
    cells=Cells(after="n2_theta_10 =", before="D_i ="),
    hints=[
        "The first layer is the first network's, and the last is the second network's.",
        "Substitute the first network's output into each pre-activation of the second.",
        "The terms that contain no hidden unit form beta_1.",
    ],
)


@deep_form.cases
def generate_composition_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*NET_1, *NET_2)
    for _ in range(2):
        yield Case(*perturb_parameters(rng, *NET_1, *NET_2))


@deep_form.mistake
def first_offset_left_out(phi_0: float, *other_params: float) -> Any:
    """beta_1 omits the first network's offset, which each second-layer slope also multiplies."""
    return ref.composition_matrix_form(0, *other_params)


@deep_form.mistake
def middle_transposed(*params: float) -> Any:
    """Omega_1 is transposed.
    Its rows are the second layer's units, and its columns are the first layer's units."""
    parts = ref.composition_matrix_form(*params)
    return *parts[:3], parts[3].T, *parts[4:]


@deep_form.mistake
def second_slopes_left_out(*params: float) -> Any:
    """Every row of Omega_1 is the first network's weights.
    Each row also needs the slope of its own unit."""
    parts = ref.composition_matrix_form(*params)
    return *parts[:3], np.tile(params[1:4], (3, 1)), *parts[4:]


def add_empty_units_mistake(exercise: Exercise) -> None:
    @exercise.mistake
    def units_left_empty(*params: float) -> Any:
        """Rows of Omega_0 are still zero, so those hidden units ignore the input.
        Each of the three units needs its own row, in every matrix with a row for each unit."""
        beta_0, Omega_0, *other_params = exercise.reference(*params)
        return beta_0, *keep_first_entries(Omega_0), *other_params


add_empty_units_mistake(shallow_form)
add_empty_units_mistake(deep_form)


def diagnose_shape(name: str, shape: tuple[int, ...], expected: tuple[int, ...]) -> str:
    """Return the name of the mistake that explains the `shape` of parameter `name`, or ""."""
    if shape == expected:
        return ""
    if name.startswith("Omega"):
        return "weights_transposed" if shape == expected[::-1] else ""
    if shape in (expected[:1], expected[::-1]):
        return "biases_not_columns"
    return "one_bias_for_a_layer" if shape == (1, 1) else ""


def require_parameter_shapes(result: Any, *sizes: int) -> None:
    """Require each parameter in `result` to have the expected shape, and random weights."""
    parts = items(result, parameter_shapes.returns)
    for name, part, expected in zip(
        parameter_shapes.returns, parts, ref.random_parameters(*sizes), strict=True
    ):
        shape = getattr(part, "shape", ())
        mistake = diagnose_shape(name, shape, expected.shape)
        require(not mistake, f"{name} has shape {shape}, expected {expected.shape}.", mistake)
        values = array(part, expected.shape, name)
        require(
            np.shape(part) == expected.shape,
            f"{name} has shape {np.shape(part)}, expected {expected.shape}.",
        )
        require(values.size == 1 or name[0] == "b" or np.ptp(values) > 0, f"{name} is not random.")


parameter_shapes = Exercise(
    worksheet,
    ref.random_parameters,
    equation="4.15",
    checks=[Property(require_parameter_shapes, raw=True)],
    returns="beta_0 Omega_0 beta_1 Omega_1 beta_2 Omega_2 beta_3 Omega_3",
    placeholder=lambda *_: tuple(np.full((8, 1, 1), ANYTHING)),
    cells=Cells(after="D_i =", typed=Case(4, 5, 2, 4, 1)),
    hints=[
        "Follow one column through the network, and note its number of rows after each layer.",
        "A weight matrix has a row for each of its outputs, and a column for each input.",
        "Each bias is a column, with as many rows as its weight matrix.",
    ],
)
parameter_shapes.cases(lambda rng: [Case(4, 5, 2, 4, 1), Case(*(rng.permutation(5) + 2).tolist())])


@parameter_shapes.mistake
def one_bias_for_a_layer(*sizes: int) -> Any:
    """A bias is one number that the whole layer shares. Each unit needs its own bias."""
    parts = ref.random_parameters(*sizes)
    return tuple(part if index % 2 else part[:1] for index, part in enumerate(parts))


@parameter_shapes.mistake
def biases_not_columns(*sizes: int) -> Any:
    """A bias is a 1D array or a row.
    Each example is a column, so each bias must be a column too."""
    parts = ref.random_parameters(*sizes)
    return tuple(part if index % 2 else part.ravel() for index, part in enumerate(parts))


@parameter_shapes.mistake
def weights_transposed(*sizes: int) -> Any:
    """A weight matrix is transposed.
    It needs a row for each output, and a column for each input."""
    parts = ref.random_parameters(*sizes)
    return tuple(part.T if index % 2 else part for index, part in enumerate(parts))
