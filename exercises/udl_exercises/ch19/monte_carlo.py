"""Notebook 19.3: Monte Carlo methods."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch19.environments import ACTION_COUNT, GOAL_STATE, STATE_COUNT, encode_one_hot
from udl_exercises.ch19.episodes import (
    FULL_COVERAGE_ROLLOUT_COUNT,
    create_deterministic_case,
    generate_self_loop_cases,
    require_every_visit_mean,
    require_exact_values,
)
from udl_grader import Case, Exercise, Property, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch19 import monte_carlo as ref

worksheet = Worksheet("19.3", "Monte Carlo methods", chapter="ch19")

epsilon_greedy = Exercise(
    worksheet,
    ref.deterministic_policy_to_epsilon_greedy,
    placeholder=0.25,
    hints=[
        "Fill the whole matrix with the probability of an action that is not chosen.",
        "Then set one entry in each column, so that the column sums to one.",
    ],
)


@epsilon_greedy.cases
def generate_policy_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.arange(STATE_COUNT) % ACTION_COUNT, 0.3)
    for _ in range(3):
        yield Case(rng.integers(ACTION_COUNT, size=STATE_COUNT), rng.uniform(0.05, 0.45))


@epsilon_greedy.mistake
def shared_by_all_four(policy: Array, epsilon: float) -> Array:
    """epsilon is shared among all four actions, as some texts do. Here only the three that the
    policy does not choose share it."""
    return (1 - epsilon) * encode_one_hot(policy, ACTION_COUNT) + epsilon / 4


@epsilon_greedy.mistake
def chosen_gets_a_share(policy: Array, epsilon: float) -> Array:
    """The chosen action gets a part of epsilon in addition to the remaining probability, so the
    columns sum to more than one."""
    return (1 - epsilon) * encode_one_hot(policy, ACTION_COUNT) + epsilon / 3


@epsilon_greedy.mistake
def epsilon_not_shared(policy: Array, epsilon: float) -> Array:
    """Each of the other actions gets all of epsilon, so the columns sum to more than one."""
    return np.where(encode_one_hot(policy, ACTION_COUNT), 1 - epsilon, epsilon)


@epsilon_greedy.mistake
def chosen_rarely(policy: Array, epsilon: float) -> Array:
    """The chosen action has probability epsilon. That should be the probability of not taking
    it."""
    return ref.deterministic_policy_to_epsilon_greedy(policy, 1 - epsilon)


update = Exercise(
    worksheet,
    ref.update_policy_mc,
    lambda rng: [create_deterministic_case(rng, 1) for _ in range(8)],
    equation="19.13",
    returns="policy state_action_values",
    # The notebook gained terminal_states in March 2024, and lost initial_state in January 2026.
    added=["initial_state", "terminal_states"],
    placeholder=0,
    provided={"get_one_episode": ref.get_one_episode, "calculate_returns": ref.calculate_returns},
    checks=[
        Property(require_exact_values, raw=True),
        Property(require_every_visit_mean, generate_self_loop_cases, times=16),
        Property(
            require_exact_values,
            lambda rng: [create_deterministic_case(rng, FULL_COVERAGE_ROLLOUT_COUNT)],
            raw=True,
        ),
    ],
    hints=[
        "Keep two tables indexed [action, state]: the total of the returns, and their count.",
        "An episode has one more state than actions, so loop over its actions.",
        "A state and action can occur twice in an episode, and both visits count.",
    ],
)


def estimate_action_values(
    args: tuple[Any, ...],
    select_start: Callable[[], int] = lambda: np.random.randint(GOAL_STATE),
    compute_returns: Callable[[Array, float], Array] = ref.calculate_returns,
    select_visits: Callable[[list[tuple[Any, float]]], Any] = list,
    total_weight: int = 1,
) -> tuple[Array, Array]:
    """Run `update_policy_mc` on `args`, with any of its parts replaced.

    `select_visits` filters the (entry, return) pairs of an episode. `total_weight` multiplies the
    total of an entry before each return is added to it.
    """
    _, *environment, gamma, n_rollouts = args
    totals, counts = np.zeros((2, ACTION_COUNT, STATE_COUNT))
    for _ in range(n_rollouts):
        states, rewards, actions = ref.get_one_episode(select_start(), *environment)
        entries = zip(actions, states, strict=False)
        for entry, value in select_visits(
            list(zip(entries, compute_returns(rewards, gamma), strict=True))
        ):
            totals[entry] = total_weight * totals[entry] + value
            counts[entry] += 1
    values = totals / np.maximum(counts, 1)
    return values.argmax(axis=0), values


# These four mistakes come first: they need many episodes, so testing others before them is slow.
@update.mistake
def total_overwritten(*args: Any) -> Any:
    """Each return replaces the total, while the count keeps growing. Add each return to the
    total."""
    return estimate_action_values(args, total_weight=0)


@update.mistake
def one_start(*args: Any) -> Any:
    """Every episode starts from the same state. Each needs a random start state, from 0 to 14."""
    return estimate_action_values(args, select_start=lambda: args[0])


@update.mistake
def start_left_out(*args: Any) -> Any:
    """One of the states from 0 to 14 is never a start state. NumPy's ranges exclude their upper
    bound."""
    return estimate_action_values(args, select_start=lambda: np.random.randint(GOAL_STATE - 1))


@update.mistake
def starts_at_goal(*args: Any) -> Any:
    """An action is counted in state 15, as when an episode starts there. That state only ends
    episodes, so the start states run from 0 to 14."""
    return estimate_action_values(args, select_start=lambda: np.random.randint(STATE_COUNT))


@update.mistake
def reward_for_return(*args: Any) -> Any:
    """Each action is credited with its own reward only. Its return also includes all the later
    rewards."""
    return estimate_action_values(args, compute_returns=lambda rewards, _: rewards)


@update.mistake
def undiscounted(*args: Any) -> Any:
    """The later rewards are added at their full value. They should be discounted by gamma."""
    return estimate_action_values(
        args, compute_returns=lambda rewards, _: ref.calculate_returns(rewards, 1)
    )


@update.mistake
def return_of_whole_episode(*args: Any) -> Any:
    """Every step is credited with the return from the start of the episode. Each needs the return
    from that step onward."""
    return estimate_action_values(
        args, compute_returns=lambda r, gamma: 0 * r + ref.calculate_returns(r, gamma)[0]
    )


@update.mistake
def last_step_left_out(*args: Any) -> Any:
    """The step that reaches the goal is never counted. Only the terminal state has no action."""
    return estimate_action_values(args, select_visits=lambda visits: visits[:-1])


@update.mistake
def credited_to_next_state(*args: Any) -> Any:
    """Each action is recorded in the state that it led to. Record it in the state where it was
    taken."""

    def shift_states(visits: list[Any]) -> Any:
        next_states = [*(state for (_, state), _ in visits[1:]), GOAL_STATE]
        return [
            ((a, state), value) for ((a, _), value), state in zip(visits, next_states, strict=True)
        ]

    return estimate_action_values(args, select_visits=shift_states)


@update.mistake
def first_visit_only(*args: Any) -> Any:
    """Only the first visit in an episode counts. This task counts every visit."""
    return estimate_action_values(args, select_visits=lambda visits: dict(visits[::-1]).items())


@update.mistake
def last_visit_only(*args: Any) -> Any:
    """Only the last visit in an episode counts. That happens if an entry is overwritten, or if +=
    is given arrays of indices, which updates a repeated entry just once."""
    return estimate_action_values(args, select_visits=lambda visits: dict(visits).items())
