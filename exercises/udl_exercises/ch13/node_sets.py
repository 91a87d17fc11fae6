"""Reads the layers of notebook 13.3 as sets of nodes, and relates consecutive layers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from udl_grader import Check, Trial, Wrong, array, declare_kind
from udl_solutions import Array
from udl_solutions.ch13.neighborhoods import OUTPUT_NODE

N_NODES = 23
LAYER_VARIABLES = ["hidden_layer2_nodes", "hidden_layer1_nodes", "input_layer_nodes"]
"""The notebook's variables, in order of their distance from the output layer."""


class Expansion(NamedTuple):
    """One call: its graph, the student's previous layer, and the layer that was built from it."""

    A: Array
    previous_nodes: set[int]
    nodes: set[int]


def probe_layers(answer: Callable[[Array], Any], A: Array) -> Any:
    """Return the answer's layer, in a dict with the other layers if its code computed any."""
    import sys

    layer, submission = answer(A), sys.modules.get("__submission__")
    other_layers = {
        name: value
        for name in ("hidden_layer2_nodes", "hidden_layer1_nodes")
        if (value := getattr(submission, name, layer)) is not layer
        and isinstance(value, np.ndarray | list)
    }
    return {"layer": layer, **other_layers} if other_layers else layer


def read_node_set(result: Any) -> set[int]:
    """Return the nodes that `result` selects, as a mask or as a list of indices, except node 16."""
    layer = result.get("layer", result) if isinstance(result, dict) else result
    is_matrix = getattr(layer, "size", 0) > N_NODES
    values = array(layer, [N_NODES, 1] if is_matrix else [None])
    if len(values) == N_NODES:
        return set(np.flatnonzero(values).tolist()) - {OUTPUT_NODE}
    if not (np.isin(values, range(N_NODES)).all() and len(set(values)) == len(values)):
        raise Wrong(f"The result has {len(values)} entries, expected {N_NODES}, one per node.")
    return set(map(int, values)) - {OUTPUT_NODE}


def find_candidates(A: Array, layer: set[int]) -> set[int]:
    """Return the neighbors of `layer` that are neither in `layer` nor node 16."""
    return set(np.flatnonzero(A[[*layer]].any(axis=0)).tolist()) - layer - {OUTPUT_NODE}


def allow_inherited_error(
    kind: str, check: Check, step_count: int, is_inherited: Callable[[Sequence[Expansion]], bool]
) -> Check:
    """Return a check that passes if `check` does, or if only the previous layer is incorrect.

    `is_inherited` decides the latter. The previous layer must be an attempt that has nodes.
    """

    @declare_kind(kind)
    def check_layer(trial: Trial) -> None:
        try:
            check(trial)
        except Wrong:
            if step_count == 1:
                raise
            variable = LAYER_VARIABLES[step_count - 2]
            expansions = _read_expansions(trial, variable)
            if not (any(e.previous_nodes for e in expansions) and is_inherited(expansions)):
                raise
            trial.remark(
                f"This layer is built correctly from your {variable}, which is incorrect. Its "
                "nodes will be correct when you fix that layer."
            )

    return check_layer


def _read_expansions(trial: Trial, variable: str) -> list[Expansion]:
    """Return each call's expansion of the layer `variable`, or [] if any call lacks that layer."""
    expansions = []
    try:
        with trial.checkpoint():
            for call in trial.results():
                if not (isinstance(call.value, dict) and variable in call.value):
                    return []
                layers = read_node_set(call.value[variable]), read_node_set(call.value)
                expansions.append(Expansion(call.case.args[0], *layers))
    except Wrong:
        return []
    return expansions
