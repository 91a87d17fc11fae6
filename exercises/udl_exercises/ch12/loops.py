"""The middle of notebook 12.1: self-attention, one output at a time."""

from typing import Any

import numpy as np

from udl_exercises.ch12.diagnosis import CloseAttention, Layer, read_matrix_layer
from udl_exercises.ch12.projections import Columns, draw_input_case
from udl_exercises.ch12.projections import worksheet as worksheet
from udl_exercises.ch12.sizes import OTHER_SIZES, CloseAtOtherSizes, create_case_generator
from udl_grader import Case, Cells, Exercise, Rng, array, items
from udl_solutions import Array
from udl_solutions.ch12 import notebooks as ref

PARAMETER_NAMES = ["omega_v", "omega_q", "omega_k", "beta_v", "beta_q", "beta_k"]


def draw_projected_case(rng: Rng, D: int, N: int) -> Case:
    """Return a case that sets every global of the earlier cells, so that they need not run."""
    case = draw_input_case(rng, D, N)
    projections = ref.queries_keys_values(*case.args)
    earlier_globals = dict(zip(["all_x", *PARAMETER_NAMES], case.args, strict=True))
    loop_lists = zip(["x", "query", "key", "value"], [case.args[0], *projections], strict=True)
    loop_variables = {name: columns[-1] for name, columns in loop_lists}
    return Case(*projections, globals={**case.globals, **earlier_globals, **loop_variables})


def read_column_layer(case: Case, result: Any) -> Layer:
    """Return the `Layer` for a call whose inputs and result are lists of columns."""
    X = np.hstack(case.globals["all_x"])
    columns = [array(part, [len(X)]) for part in items(result, ["[n]"] * X.shape[1])]
    matrix_case = Case(X, *(case.globals[name] for name in PARAMETER_NAMES))
    return read_matrix_layer(matrix_case, np.column_stack(columns))


outputs = Exercise(
    worksheet,
    ref.all_x_prime,
    create_case_generator(draw_projected_case, [(4, 3)] * 3),
    equation="12.3",
    returns="all_x_prime",
    cells=Cells(after="all_x_prime"),
    supplied=["D", "N", "all_x", *PARAMETER_NAMES, "x", "query", "key", "value"],
    checks=[
        CloseAttention(is_scaled=False, read_layer=read_column_layer, squeeze=True),
        CloseAtOtherSizes(create_case_generator(draw_projected_case, OTHER_SIZES), squeeze=True),
    ],
    placeholder=0,
    hints=[
        "Output n uses one query, its own, with every key and every value.",
        "The dot product of two columns is key.T @ query.",
        "Initialize each output to zero, and add each value multiplied by its attention weight.",
    ],
)


def compute_attention_weights(all_queries: Columns, all_keys: Columns) -> Array:
    """Return the attention weights, with one row for each output."""
    return np.array([ref.softmax([(k.T @ q).item() for k in all_keys]) for q in all_queries])


@outputs.mistake
def last_query_throughout(all_queries: Columns, all_keys: Columns, all_values: Columns) -> Any:
    """Every output uses the last query, which the variable `query` still contains after an earlier
    loop. Output n needs query n.
    """
    return ref.all_x_prime(all_queries[-1:] * len(all_queries), all_keys, all_values)


@outputs.mistake
def equal_attention(all_queries: Columns, all_keys: Columns, all_values: Columns) -> Any:
    """Every output is the unweighted mean of the values, so the dot products do not affect it."""
    return [np.mean(all_values, axis=0)] * len(all_values)


@outputs.mistake
def own_value_throughout(all_queries: Columns, all_keys: Columns, all_values: Columns) -> Any:
    """Output n equals value n. Each weight should multiply the value that corresponds to its
    key.
    """
    return all_values


@outputs.mistake
def own_term_only(all_queries: Columns, all_keys: Columns, all_values: Columns) -> Any:
    """Output n contains only the term for value n. It should be a sum over all the values."""
    own_weights = compute_attention_weights(all_queries, all_keys).diagonal()
    return [weight * value for weight, value in zip(own_weights, all_values, strict=True)]


@outputs.mistake
def last_term_only(all_queries: Columns, all_keys: Columns, all_values: Columns) -> Any:
    """Each output contains only the term for the last value. It should be the sum of all terms."""
    return [row[-1] * all_values[-1] for row in compute_attention_weights(all_queries, all_keys)]


@outputs.mistake
def keys_for_values(all_queries: Columns, all_keys: Columns, all_values: Columns) -> Any:
    """The outputs are weighted sums of the keys. They should be weighted sums of the values."""
    return ref.all_x_prime(all_queries, all_keys, all_keys)


@outputs.mistake
def summed_to_a_number(all_queries: Columns, all_keys: Columns, all_values: Columns) -> Any:
    """Each output is reduced to a scalar. Sum over the values only, and keep the D rows."""
    return [output.sum() for output in ref.all_x_prime(all_queries, all_keys, all_values)]
