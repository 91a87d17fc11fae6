"""Notebook 19.2: dynamic programming."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch19.environments import (
    ACTION_COUNT,
    GOAL_STATE,
    STATE_COUNT,
    SWAPPED_AXES_DIAGNOSIS,
    create_ring_transitions,
    generate_distributions,
    swap_state_axes,
)
from udl_grader import Case, Exercise, Property, Rng, Trial, Worksheet, array, require
from udl_solutions import Array
from udl_solutions.ch19 import planning as ref
from udl_solutions.ch19.planning import bellman_action_values

worksheet = Worksheet("19.2", "Dynamic programming", chapter="ch19")


def generate_environments(rng: Rng) -> Iterator[tuple[Array, Array, Array, float]]:
    """Yield tuples of state values, rewards, transitions and a discount factor.

    In the last, the values and rewards are so low that actions have negative values.
    """
    rewards = np.zeros(STATE_COUNT)
    rewards[[9, 10, 14, GOAL_STATE]] = -2, -2, -2, 3
    yield (
        np.arange(STATE_COUNT) % 3.0,
        rewards,
        create_ring_transitions(np.arange(STATE_COUNT)),
        0.5,
    )
    for mean in 0, 0, -8:
        values, rewards = (np.append(rng.normal(mean, 2, GOAL_STATE), 3) for _ in range(2))
        yield (
            values,
            rewards,
            generate_distributions(rng, STATE_COUNT, STATE_COUNT, ACTION_COUNT),
            rng.uniform(0.6, 0.95),
        )


def set_goal_entry(values: Array, entry: float) -> Array:
    """Return a copy of `values` whose entry for the goal state is `entry`."""
    return np.append(values[:GOAL_STATE], entry)


evaluation = Exercise(
    worksheet,
    ref.policy_evaluation,
    lambda rng: [
        Case(rng.permutation(STATE_COUNT) % ACTION_COUNT, *environment)
        for environment in generate_environments(rng)
    ],
    equation="19.11",
    placeholder=lambda *_: set_goal_entry(np.zeros(STATE_COUNT), 3),
    hints=[
        "The policy is deterministic, so the sum over actions has only one term.",
        "For one current state and its action, the transitions give one probability for each next "
        "state. Weight the old values by those probabilities.",
    ],
)


def evaluate_with_swapped_axes(
    policy: Array, values: Array, rewards: Array, transitions: Array, gamma: float
) -> Any:
    return ref.policy_evaluation(policy, values, rewards, swap_state_axes(transitions), gamma)


evaluation.add_mistake("row_for_column", SWAPPED_AXES_DIAGNOSIS, evaluate_with_swapped_axes)


@evaluation.mistake
def reward_for_arriving(
    policy: Array, values: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    """You add the reward of the next state. In this notebook a state's value includes the reward
    for being in that state itself."""
    return ref.policy_evaluation(policy, rewards + gamma * values, 0 * rewards, transitions, 1)


@evaluation.mistake
def reward_discounted(
    policy: Array, values: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    """The reward is discounted too. Only the value of the next state should be discounted."""
    return ref.policy_evaluation(policy, values, gamma * rewards, transitions, gamma)


@evaluation.mistake
def reward_for_each_next_state(
    policy: Array, values: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    """The reward is added 16 times, once for each next state. It belongs outside that sum."""
    return ref.policy_evaluation(policy, values, STATE_COUNT * rewards, transitions, gamma)


@evaluation.mistake
def own_value(
    policy: Array, values: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    """You discount the old value of each state itself. Use the values of the next states."""
    return set_goal_entry(rewards + gamma * values, 3)


@evaluation.mistake
def best_action(policy: Array, *environment: Any) -> Array:
    """You take the best action in each state, which is value iteration. Evaluation follows the
    policy that it is given."""
    return ref.policy_evaluation(ref.policy_improvement(*environment), *environment)


@evaluation.mistake
def updated_in_place(policy: Array, values: Array, *environment: Any) -> Array:
    """Later states use the values that this sweep has already changed. Compute every new value from
    the old ones."""
    for state in range(STATE_COUNT):
        values[state] = ref.policy_evaluation(policy, values, *environment)[state]
    return values


@evaluation.mistake
def old_values_unused(policy: Array, values: Array, *environment: Any) -> Array:
    """You read the values of the next states from the array that you are filling, which starts at
    zero. The old values are in state_values."""
    return updated_in_place(policy, 0 * values, *environment)


def require_greedy_policy(policy: Array, *environment: Any) -> None:
    """Raise `Wrong` unless `policy` takes a best action in every state except the goal."""
    action_values = bellman_action_values(*environment)
    for state, action in enumerate(policy[:GOAL_STATE]):
        best_actions = np.flatnonzero(
            action_values[:, state] >= action_values[:, state].max() - 1e-6
        )
        require(
            action in best_actions,
            f"policy[{state}] is {action:g}, expected the best action, {best_actions[0]}.",
        )


def diagnose_ignoring_goal(trial: Trial) -> str:
    """Return the name of the mistake whose policies equal the answer's outside the goal state.

    The goal's entry may have any value, so it must not prevent a match.
    """
    policies = [array(call.value, [STATE_COUNT])[:GOAL_STATE] for call in trial.calls]
    for mistake in trial.exercise.mistakes:
        if np.array_equal(
            policies, [trial.replay(mistake, call)[:GOAL_STATE] for call in trial.calls]
        ):
            return mistake.__name__
    return ""


improvement = Exercise(
    worksheet,
    ref.policy_improvement,
    lambda rng: [Case(*environment) for environment in generate_environments(rng)],
    equation="19.12",
    placeholder=lambda *_: set_goal_entry(np.ones(STATE_COUNT), 0),
    checks=[Property(require_greedy_policy, cause=diagnose_ignoring_goal)],
    hints=[
        "Compute the value of each of the four actions, as policy_evaluation does for one action.",
        "The policy holds the index of the largest action value, not the value itself.",
    ],
)


def select_greedy_actions(action_values: Array) -> Array:
    """Return the action of highest value in each state, and action 0 in the goal state."""
    return set_goal_entry(action_values.argmax(axis=0), 0)


def improve_with_swapped_axes(
    values: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    return select_greedy_actions(
        bellman_action_values(values, rewards, swap_state_axes(transitions), gamma)
    )


improvement.add_mistake("reads_rows", SWAPPED_AXES_DIAGNOSIS, improve_with_swapped_axes)


@improvement.mistake
def next_reward_counted(values: Array, rewards: Array, transitions: Array, gamma: float) -> Array:
    """You add the reward of the next state, which that state's value already includes. The reward
    to add is the current state's."""
    return select_greedy_actions(
        bellman_action_values(rewards + gamma * values, rewards, transitions, 1)
    )


@improvement.mistake
def worst_action(*environment: Any) -> Array:
    """You select the action of lowest value. Unlike a loss, a value should be maximized."""
    return select_greedy_actions(-bellman_action_values(*environment))


@improvement.mistake
def value_for_action(*environment: Any) -> Array:
    """You store the value of the best action. The policy needs the index of that action."""
    return set_goal_entry(
        bellman_action_values(*environment).max(axis=0).astype(int).astype(np.uint8), 0
    )


@improvement.mistake
def search_starts_at_zero(*environment: Any) -> Array:
    """Where every action has a negative value, you return action 0. One of the actions is still the
    best, so the search for the maximum cannot start from zero."""
    return select_greedy_actions(np.maximum(bellman_action_values(*environment), 0))
