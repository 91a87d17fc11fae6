"""Checks Monte Carlo estimates in environments where the result identifies the episodes.

An answer may therefore use random numbers in any order, with or without its notebook's
`get_one_episode`. Older notebooks list each reward one step later, with the state whose arrival it
rewards. Their returns thus begin with that reward, or with 0 at the start of an episode, and
include the reward of the goal state.
"""

from typing import Any

import numpy as np

from udl_exercises.ch19.environments import ACTION_COUNT, GOAL_STATE, STATE_COUNT, encode_one_hot
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Rng, Wrong, array, items, require
from udl_solutions import Array

FULL_COVERAGE_ROLLOUT_COUNT = 320
"""This many episodes start from all 15 states, except with a probability below 1e-8."""
SELF_LOOP_PROBABILITY = 0.8


def is_near(actual: Any, expected: Any) -> Any:
    """Compare elementwise, with a tolerance for the constant that the notebook adds to counts."""
    return np.isclose(actual, expected, rtol=2e-4, atol=1e-6)


def _create_case(rng: Rng, policy_transitions: Array, rewards: Array, n_rollouts: int) -> Case:
    """Return a case in which the policy's actions follow `policy_transitions`.

    Every other action leads directly to the goal state.
    """
    policy = encode_one_hot(rng.permutation(STATE_COUNT) % ACTION_COUNT, ACTION_COUNT)
    goal_transitions = encode_one_hot(np.full((STATE_COUNT, ACTION_COUNT), GOAL_STATE), STATE_COUNT)
    transitions = np.where(policy.T, policy_transitions[:, :, None], goal_transitions)
    return Case(0, transitions, rewards, [GOAL_STATE], policy, rng.uniform(0.6, 0.9), n_rollouts)


def create_deterministic_case(rng: Rng, n_rollouts: int) -> Case:
    """Return a case with deterministic transitions, where most states occur only as a start."""
    first, second, third = shared_states = rng.choice(
        np.arange(2, GOAL_STATE - 1), 3, replace=False
    )
    next_states = np.full(STATE_COUNT, GOAL_STATE)
    next_states[np.setdiff1d(np.arange(GOAL_STATE), shared_states)] = np.resize(
        shared_states, GOAL_STATE - 3
    )
    next_states[[first, second, third]] = second, GOAL_STATE, GOAL_STATE
    rewards = np.append(draw_coefficients(rng, GOAL_STATE), 3)
    return _create_case(rng, encode_one_hot(next_states, STATE_COUNT), rewards, n_rollouts)


def generate_self_loop_cases(rng: Rng) -> list[Case]:
    """Return a case whose episode repeats its start state a random number of times, then ends."""
    policy_transitions = SELF_LOOP_PROBABILITY * np.eye(STATE_COUNT)
    policy_transitions[GOAL_STATE] += 1 - SELF_LOOP_PROBABILITY
    return [_create_case(rng, policy_transitions, 3.0 * (np.arange(STATE_COUNT) == GOAL_STATE), 1)]


def require_exact_values(
    result: Any,
    initial_state: int,
    transitions: Array,
    rewards: Array,
    terminal_states: list[int],
    policy: Array,
    gamma: float,
    n_rollouts: int,
) -> None:
    """Raise `Wrong` unless `result` has the exact action values and a greedy policy for them.

    The case must be deterministic, so that every return from a state is the same.
    """
    actual_policy, action_values = items(result, ["policy", "state_action_values"])
    actual_policy = array(actual_policy, [STATE_COUNT], "policy")
    action_values = array(action_values, [ACTION_COUNT, STATE_COUNT], "state_action_values")
    actions, states = policy.argmax(axis=0), np.arange(STATE_COUNT)
    next_states = transitions[:, states, actions].argmax(axis=0)[:GOAL_STATE]
    for action, state in np.argwhere(action_values * (1 - policy))[:1]:
        raise Wrong(
            f"state_action_values[{action}, {state}] is {action_values[action, state]:.4g}, "
            f"expected 0, because action {action} is never taken in state {state}."
        )
    values = action_values[actions, states][:GOAL_STATE]
    goal_value = action_values[actions[GOAL_STATE], GOAL_STATE]
    has_value = values != 0
    require(
        has_value.any(),
        "state_action_values is 0 in states 0 to 14. Expected nonzero values in the visited "
        "states.",
    )
    is_reached = np.isin(states[:GOAL_STATE], next_states[has_value])

    def compute_returns(discount: float) -> Array:
        total = np.zeros(STATE_COUNT)
        for _ in range(3):  # the length of the longest path to the goal
            total[:GOAL_STATE] = rewards[next_states] + discount * total[next_states]
        return total[:GOAL_STATE]

    def matches_values(expected: Array) -> bool:
        return bool(is_near(values, expected)[has_value].all())

    exact_returns = compute_returns(gamma)
    # In older notebooks, the fraction of a state's visits that were arrivals and not starts.
    arrival_fractions = np.clip(
        (values - gamma * exact_returns) / rewards[:GOAL_STATE], 0.1 * is_reached, is_reached
    )
    is_older_convention = matches_values(
        gamma * exact_returns + arrival_fractions * rewards[:GOAL_STATE]
    )
    if not (matches_values(exact_returns) or is_older_convention):
        state = np.argmax(has_value & ~is_near(values, exact_returns))
        discounts = {"reward_for_return": 0, "undiscounted": 1}
        raise Wrong(
            f"state_action_values[{actions[state]}, {state}] is {values[state]:.4g}, expected "
            f"{exact_returns[state]:.4g}, which is always the return after that action.",
            mistake=next(
                (
                    name
                    for name, discount in discounts.items()
                    if matches_values(compute_returns(discount))
                ),
                "",
            ),
        )
    require(
        not goal_value or (is_older_convention and is_near(goal_value, rewards[GOAL_STATE])),
        f"State {GOAL_STATE} has the value {goal_value:.4g}, expected 0: no action is taken there.",
        "starts_at_goal" if n_rollouts > 1 or not is_older_convention else "",
    )
    for state in np.flatnonzero(is_reached & ~has_value)[:1]:
        raise Wrong(f"State {state} is visited, but its value is 0. Expected its mean return.")
    start_states = np.flatnonzero(has_value & ~is_reached)
    require(
        len(start_states) <= n_rollouts,
        f"The values come from at least {len(start_states)} episodes, "
        f"but n_rollouts is {n_rollouts}.",
    )
    if n_rollouts >= FULL_COVERAGE_ROLLOUT_COUNT and not has_value.all():
        mistake = "one_start" if start_states.tolist() == [initial_state] else ""
        raise Wrong(
            f"State {has_value.argmin()} has no value after {n_rollouts} episodes. "
            "Expected episodes that start from every state from 0 to 14.",
            mistake=mistake or ("start_left_out" if has_value.sum() == GOAL_STATE - 1 else ""),
        )
    is_chosen = actual_policy == np.arange(ACTION_COUNT)[:, None]
    is_greedy = is_chosen & is_near(action_values, action_values.max(axis=0))
    require(
        is_greedy.any(axis=0)[:GOAL_STATE].all(),
        "The returned policy is not greedy for the returned state_action_values.",
    )


def require_every_visit_mean(results: list[Any], *args: Any) -> None:
    """Raise `Wrong` unless each value is the mean return over every visit of its episode.

    In a self-loop case, that mean depends only on the length of the episode.
    """
    gamma = args[-2]
    totals = [action_values[:, :GOAL_STATE].sum() for _, action_values in results]
    values = np.array(totals)[:, None] / 3
    returns = gamma ** np.arange(200)
    means = returns.cumsum() / np.arange(1, 201)

    def are_all_among(candidates: Array) -> bool:
        return any(is_near(values, factor * candidates).any(axis=1).all() for factor in (1, gamma))

    message = "When an episode repeats a state and action, the value is not their mean return."
    require(not are_all_among(returns[:1]), message, "last_visit_only")
    require(are_all_among(means), message, "first_visit_only" if are_all_among(returns) else "")
