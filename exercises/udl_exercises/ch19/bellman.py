"""The Bellman equations, in environments of any size whose rewards depend on the action."""

from collections.abc import Iterator

import numpy as np

from udl_exercises.ch19.environments import (
    SWAPPED_AXES_DIAGNOSIS,
    encode_one_hot,
    generate_distributions,
    swap_state_axes,
)
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch19 import planning as ref

worksheet = Worksheet("19.bellman", "The Bellman equations", chapter="ch19")


def generate_environments(rng: Rng) -> Iterator[tuple[Array, Array, float]]:
    """Yield tuples of rewards, transitions and a discount factor.

    In the first, action 0 keeps the state and action 1 advances to the next state.
    """
    yield (
        np.array([[0.0, 1, 2], [1, -1, 4]]),
        encode_one_hot(np.array([[0, 1], [1, 2], [2, 0]]), 3),
        0.5,
    )
    for state_count, action_count in (5, 3), (4, 4), (2, 5):
        rewards = draw_coefficients(rng, action_count, state_count) - 1
        yield (
            rewards,
            generate_distributions(rng, state_count, state_count, action_count),
            rng.uniform(0.6, 0.95),
        )


action_values = Exercise(
    worksheet,
    ref.bellman_action_values,
    lambda rng: [
        Case(rng.permutation(len(environment[1])) + 1.0, *environment)
        for environment in generate_environments(rng)
    ],
    equation="19.8",
    hints=[
        "For one state and one action, transitions[:, state, action] weights the next states.",
        "Summing over the next state leaves shape (S, A), which is the transpose of the result's.",
    ],
)


def compute_values_with_swapped_axes(
    values: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    return ref.bellman_action_values(values, rewards, swap_state_axes(transitions), gamma)


action_values.add_mistake(
    "row_for_column", SWAPPED_AXES_DIAGNOSIS, compute_values_with_swapped_axes
)


@action_values.mistake
def reward_discounted(values: Array, rewards: Array, transitions: Array, gamma: float) -> Array:
    """The reward is discounted too. Only the value of the next state should be discounted."""
    return ref.bellman_action_values(values, gamma * rewards, transitions, gamma)


@action_values.mistake
def own_value(values: Array, rewards: Array, transitions: Array, gamma: float) -> Array:
    """You discount the value of the current state. Use the values of the next states."""
    return np.asarray(rewards + gamma * values)


exact_values = Exercise(
    worksheet,
    ref.exact_policy_values,
    equation="19.9",
    hints=[
        "Average the rewards and the transitions over the policy's actions first.",
        "The result is v = r + gamma * M @ v, where row s of M is the distribution of the state "
        "after s.",
        "Move the terms in v to one side, and use np.linalg.solve.",
    ],
)


@exact_values.cases
def generate_policy_cases(rng: Rng) -> Iterator[Case]:
    first_environment, *other_environments = generate_environments(rng)
    yield Case(np.array([[0.75, 0.5, 0], [0.25, 0.5, 1]]), *first_environment)
    for environment in other_environments:
        yield Case(generate_distributions(rng, *environment[0].shape), *environment)


@exact_values.mistake
def system_transposed(policy: Array, rewards: Array, transitions: Array, gamma: float) -> Array:
    """The matrix of your linear system is transposed. The value of a state depends on the states
    that it leads to, not on the states that lead to it."""
    policy_transitions = np.einsum("nsa,as->ns", transitions, policy)
    return np.linalg.solve(
        np.eye(len(policy_transitions)) - gamma * policy_transitions, (policy * rewards).sum(axis=0)
    )


@exact_values.mistake
def actions_weighted_equally(
    policy: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    """All the actions have equal weights. Weight each by its probability under the policy."""
    uniform = np.full(policy.shape, 1 / len(policy))
    return ref.exact_policy_values(uniform, rewards, transitions, gamma)


@exact_values.mistake
def first_reward_only(policy: Array, rewards: Array, transitions: Array, gamma: float) -> Array:
    """This is the expected reward of one step. The values of the next states are missing."""
    return ref.exact_policy_values(policy, rewards, transitions, 0)


iteration = Exercise(
    worksheet,
    ref.value_iteration_sweeps,
    lambda rng: [
        Case(*environment, n_sweeps)
        for environment, n_sweeps in zip(generate_environments(rng), (2, 1, 6, 3), strict=True)
    ],
    equation="19.4",
    hints=[
        "Each sweep starts by converting the state values to action values.",
        "Then take the maximum over the actions, which are along axis 0.",
    ],
)


@iteration.mistake
def mean_over_actions(rewards: Array, transitions: Array, gamma: float, n_sweeps: int) -> Array:
    """You average over the actions, which evaluates a random policy. Take the best action."""
    rewards, transitions = rewards.mean(0, keepdims=True), transitions.mean(2, keepdims=True)
    return ref.value_iteration_sweeps(rewards, transitions, gamma, n_sweeps)


@iteration.mistake
def updated_in_place(rewards: Array, transitions: Array, gamma: float, n_sweeps: int) -> Array:
    """Later states use the values that the same sweep has already changed. Compute every new value
    from the old ones."""
    values = np.zeros(len(transitions))
    for state in np.tile(np.arange(len(values)), n_sweeps):
        values[state] = ref.bellman_action_values(values, rewards, transitions, gamma).max(0)[state]
    return values


def iterate_with_swapped_axes(
    rewards: Array, transitions: Array, gamma: float, n_sweeps: int
) -> Array:
    return ref.value_iteration_sweeps(rewards, swap_state_axes(transitions), gamma, n_sweeps)


iteration.add_mistake("reads_rows", SWAPPED_AXES_DIAGNOSIS, iterate_with_swapped_axes)
