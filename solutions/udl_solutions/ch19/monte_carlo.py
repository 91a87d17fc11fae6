"""Notebook 19.3: action values as averages over episodes."""

from collections.abc import Sequence

import numpy as np

from udl_solutions import Array
from udl_solutions.ch19.processes import calculate_return, markov_decision_process_step_stochastic

MAX_STEP_COUNT = 1000


def get_one_episode(
    initial_state: int,
    transition_probabilities_given_action: Array,
    reward_structure: Array,
    terminal_states: Sequence[int],
    stochastic_policy: Array,
) -> tuple[Array, Array, Array]:
    """Run an episode of L steps, and return its L + 1 states, L rewards and L actions."""
    steps, state = [], initial_state
    for _ in range(MAX_STEP_COUNT):
        state, reward, action = markov_decision_process_step_stochastic(
            state, transition_probabilities_given_action, reward_structure, stochastic_policy
        )
        steps.append((state, reward, action))
        if state in terminal_states:
            states, rewards, actions = zip(*steps, strict=True)
            return np.array([initial_state, *states]), np.array(rewards), np.array(actions)
    raise ValueError(
        f"the episode did not reach any of terminal_states within {MAX_STEP_COUNT} steps"
    )


def calculate_returns(rewards: Array, gamma: float) -> Array:
    """Return the discounted sum of `rewards` from each step of an episode onward."""
    return np.array([calculate_return(rewards[t:], gamma) for t in range(len(rewards))])


def deterministic_policy_to_epsilon_greedy(policy: Array, epsilon: float = 0.2) -> Array:
    """Convert a deterministic policy to an epsilon-greedy policy.

    policy has shape (16,), with an action from 0 to 3 for each state. Return the probability of
    each action in each state, shape (4, 16). The three actions that the policy does not choose
    share epsilon equally, and the one that it chooses gets the remaining probability.
    """
    return np.where(np.arange(4)[:, None] == policy, 1 - epsilon, epsilon / 3)


def update_policy_mc(
    initial_state: int,
    transition_probabilities_given_action: Array,
    reward_structure: Array,
    terminal_states: Sequence[int],
    stochastic_policy: Array,
    gamma: float,
    n_rollouts: int = 1,
) -> tuple[Array, Array]:
    """Estimate action values from episodes, and choose the policy that is greedy for them.

    Run n_rollouts episodes, each from a random state between 0 and 14. initial_state is not used.
    These two functions are provided:

        states, rewards, actions = get_one_episode(start, transition_probabilities_given_action,
            reward_structure, terminal_states, stochastic_policy)
        returns = calculate_returns(rewards, gamma)

    At step t the agent takes actions[t] in states[t], and returns[t] is the return that follows.
    states has one more entry, the terminal state. The value of an action in a state is the mean of
    the returns after every time that it was taken there, or 0 if it never was. Return
    (policy, state_action_values): the action of highest value in each state, shape (16,), and the
    values, shape (4, 16).
    """
    environment = transition_probabilities_given_action, reward_structure, terminal_states
    totals, counts = np.zeros(stochastic_policy.shape), np.zeros(stochastic_policy.shape)
    for _ in range(n_rollouts):
        states, rewards, actions = get_one_episode(
            np.random.randint(15), *environment, stochastic_policy
        )
        np.add.at(totals, (actions, states[:-1]), calculate_returns(rewards, gamma))
        np.add.at(counts, (actions, states[:-1]), 1)
    values = totals / np.maximum(counts, 1)
    return values.argmax(axis=0), values
