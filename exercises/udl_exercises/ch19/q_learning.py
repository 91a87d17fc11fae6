"""Notebook 19.4: temporal difference methods."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from udl_exercises.ch19.environments import ACTION_COUNT, GOAL_STATE, STATE_COUNT
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch19 import learning as ref

worksheet = Worksheet("19.4", "Temporal difference methods", chapter="ch19")

update = Exercise(
    worksheet,
    ref.q_learning_step,
    equation="19.15",
    added=["is_terminal"],
    placeholder=lambda values, *_: values,
    hints=[
        "Only one entry changes. The action selects its row and the state its column.",
        "The highest value of the next step is the largest entry in the column of new_state.",
        "The notebook prints 0.3025 as the true value, which is the entry before the update. A "
        "correct answer gives 0.4765 there.",
    ],
)


class StepArguments(NamedTuple):
    """The arguments of `q_learning_step`."""

    q: Array
    reward: float
    state: int
    new_state: int
    action: int
    is_terminal: bool
    gamma: float
    alpha: float

    @property
    def discounted_max_value(self) -> float:
        """The highest action value in `new_state`, multiplied by `gamma`."""
        return float(self.gamma * self.q[:, self.new_state].max())

    def move_entry_toward(self, target: float) -> Array:
        """Return a copy of `q` with the entry of this step moved toward `target` by `alpha`."""
        return ref.update_action_value(target, self.q, self.state, self.action, self.alpha)


@update.cases
def generate_step_cases(rng: Rng) -> Iterator[Case]:
    """Yield single steps, including one that repeats a state and one that reaches the goal.

    The values of the goal state are 0, as in the notebook, so an answer need not test is_terminal.
    """
    is_nonterminal = np.arange(STATE_COUNT) != GOAL_STATE
    q = np.add.outer(np.arange(ACTION_COUNT), np.arange(STATE_COUNT, dtype=float)) * is_nonterminal
    yield Case(q, -2.0, 1, 2, 0, False, 0.9, 0.1)
    for state, new_state, mean in (
        (9, 8, 0),
        (4, 4, 0),
        (11, GOAL_STATE, 0),
        (6, 10, -4),
        (13, 14, 0),
    ):
        q = rng.normal(mean, size=(ACTION_COUNT, STATE_COUNT)) * is_nonterminal
        # Take the worst action, so that its value differs from the value of the best action.
        action = int(q[:, new_state].argmin())
        reward = np.float64(3 if new_state == GOAL_STATE else rng.uniform(-2, -1))
        gamma_and_alpha = rng.uniform(0.6, 0.95), rng.uniform(0.15, 0.45)
        yield Case(q, reward, state, new_state, action, new_state == GOAL_STATE, *gamma_and_alpha)


def add_step_mistake(update_wrongly: Callable[[StepArguments], Array]) -> None:
    """Add `update_wrongly`, which takes its arguments as one tuple, as a mistake of `update`."""
    update.add_mistake(
        update_wrongly.__name__,
        update_wrongly.__doc__ or "",
        lambda *args: update_wrongly(StepArguments(*args)),
    )


@add_step_mistake
def same_action_again(step: StepArguments) -> Array:
    """The target uses the value of the same action in the new state. Q-learning uses the best
    action."""
    return step.move_entry_toward(step.reward + step.gamma * step.q[step.action, step.new_state])


@add_step_mistake
def best_of_old_state(step: StepArguments) -> Array:
    """The target uses the best value of the current state. It should use that of the new state."""
    return step.move_entry_toward(
        step.reward + step._replace(new_state=step.state).discounted_max_value
    )


@add_step_mistake
def index_for_value(step: StepArguments) -> Array:
    """The target uses the index of the best action in the new state. It should use the value of
    that action."""
    return step.move_entry_toward(step.reward + step.gamma * step.q[:, step.new_state].argmax())


@add_step_mistake
def old_value_kept(step: StepArguments) -> Array:
    """You add alpha times the target to the whole old value, so the values grow without limit. The
    step is alpha times the difference between the target and the old value."""
    return step.move_entry_toward(
        step.reward + step.discounted_max_value + step.q[step.action, step.state]
    )


@add_step_mistake
def old_value_taken_twice(step: StepArguments) -> Array:
    """The old value is both scaled by 1 - alpha and subtracted from the target. Those are two ways
    to write the same update, so use one."""
    return step.move_entry_toward(
        step.reward + step.discounted_max_value - step.q[step.action, step.state]
    )


@add_step_mistake
def old_value_discounted(step: StepArguments) -> Array:
    """gamma multiplies the old value as well. It applies only to the value of the new state."""
    return step.move_entry_toward(
        step.reward + step.discounted_max_value + (1 - step.gamma) * step.q[step.action, step.state]
    )


@add_step_mistake
def last_step_skipped(step: StepArguments) -> Array:
    """Nothing is learned from the step that ends the episode. Its reward should still update the
    table."""
    return (
        step.q
        if step.is_terminal
        else step.move_entry_toward(step.reward + step.discounted_max_value)
    )


@add_step_mistake
def last_step_in_full(step: StepArguments) -> Array:
    """When the episode ends, the entry is set to the reward. It should still move only a fraction
    alpha of the way."""
    return step._replace(alpha=1 if step.is_terminal else step.alpha).move_entry_toward(
        step.reward + step.discounted_max_value
    )


@add_step_mistake
def table_transposed(step: StepArguments) -> Array:
    """You index the table as [state, action]. Its rows are the actions and its columns the
    states."""
    return (
        step._replace(q=step.q.T)
        .move_entry_toward(step.reward + step.gamma * step.q[step.new_state].max())
        .T
    )


@add_step_mistake
def entry_for_table(step: StepArguments) -> Any:
    """You return only the updated entry. Return the whole table with that entry in it."""
    return step.move_entry_toward(step.reward + step.discounted_max_value)[step.action, step.state]
