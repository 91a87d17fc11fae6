"""Notebook 19.2 and the Bellman equations: values and policies when the environment is known."""

import numpy as np

from udl_solutions import Array


def policy_evaluation(
    policy: Array,
    state_values: Array,
    rewards: Array,
    transition_probabilities_given_action: Array,
    gamma: float,
) -> Array:
    """Update the value of every state once, under a deterministic policy.

    policy, state_values and rewards have shape (16,). The transition probabilities have shape
    (16, 16, 4) and are indexed [next state, current state, action]. A state's new value is its own
    reward, plus gamma times the expected old value of the state that its action leads to.
    State 15 ends the episode, and its new value is always 3. Return the new values, shape (16,).
    """
    policy_transitions = transition_probabilities_given_action[:, np.arange(len(policy)), policy]
    values: Array = rewards + gamma * (state_values @ policy_transitions)
    values[15] = 3
    return values


def policy_improvement(
    state_values: Array, rewards: Array, transition_probabilities_given_action: Array, gamma: float
) -> Array:
    """Choose the best action in each state, given the state values.

    state_values and rewards have shape (16,). The transition probabilities have shape (16, 16, 4)
    and are indexed [next state, current state, action]. The value of an action is the current
    state's reward, plus gamma times the expected value of the next state. Return 16 integer
    actions. Ties may be broken in any way. State 15 ends the episode, so its entry is ignored.
    """
    # The reward and the discount are the same for every action, so they cannot change the choice.
    expected_next_values = np.einsum(
        "n,nsa->as", state_values, transition_probabilities_given_action
    )
    return np.asarray(expected_next_values.argmax(axis=0))


def bellman_action_values(
    state_values: Array, rewards: Array, transitions: Array, gamma: float
) -> Array:
    """The value of each action in each state, from the values of the states.

    There are S states and A actions. state_values has shape (S,). rewards has shape (A, S), the
    reward for taking each action in each state. transitions has shape (S, S, A) and is indexed
    [next state, current state, action]. An action's value is its reward, plus gamma times the
    expected value of the next state. Return shape (A, S).
    """
    return np.asarray(rewards + gamma * np.einsum("n,nsa->as", state_values, transitions))


def exact_policy_values(policy: Array, rewards: Array, transitions: Array, gamma: float) -> Array:
    """The state values of a stochastic policy, which satisfy its Bellman equation exactly.

    policy and rewards have shape (A, S): the probability of each action in each state, and the
    reward for it. transitions has shape (S, S, A) and is indexed [next state, current state,
    action]. Each state's value must equal the average, under the policy, of the reward plus gamma
    times the expected value of the next state. That is a linear system. gamma is below 1, and no
    state ends the episode. Return shape (S,).
    """
    policy_transitions = np.einsum("nsa,as->sn", transitions, policy)
    return np.linalg.solve(
        np.eye(len(policy_transitions)) - gamma * policy_transitions, (policy * rewards).sum(axis=0)
    )


def value_iteration_sweeps(
    rewards: Array, transitions: Array, gamma: float, n_sweeps: int
) -> Array:
    """Approximate the optimal state values by value iteration.

    rewards has shape (A, S), the reward for each action in each state. transitions has shape
    (S, S, A) and is indexed [next state, current state, action]. Start with every value at 0. In a
    sweep, each state takes the value of its best action: the reward, plus gamma times the expected
    value of the next state as it was before the sweep. Return shape (S,), after n_sweeps sweeps.
    """
    values = np.zeros(len(transitions))
    for _ in range(n_sweeps):
        values = bellman_action_values(values, rewards, transitions, gamma).max(axis=0)
    return values
