"""Notebook 19.1: Markov processes, with rewards and then with decisions."""

from collections.abc import Sequence

import numpy as np

from udl_solutions import Array


def markov_process_step(state: int, transition_probabilities: Array) -> int:
    """Draw the next state of a Markov process.

    transition_probabilities has shape (16, 16) and is indexed [next state, current state], so each
    column sums to one. States are numbered from 0. Return the new state, an integer.
    """
    probabilities = transition_probabilities[:, state]
    return int(np.random.choice(len(probabilities), p=probabilities))


def markov_reward_process_step(
    state: int, transition_probabilities: Array, reward_structure: Array
) -> tuple[int, float]:
    """Draw the next state of a Markov reward process, and collect its reward.

    transition_probabilities has shape (16, 16) and is indexed [next state, current state].
    reward_structure has shape (16, 1) and holds the reward, 0 or 1, for arriving in each state.
    Return (new_state, reward).
    """
    new_state = markov_process_step(state, transition_probabilities)
    return new_state, reward_structure[new_state].item()


def calculate_return(rewards: Array, gamma: float) -> float:
    """The discounted sum of a sequence of rewards.

    rewards has shape (T,). rewards[0] is not discounted, and each later reward is discounted by one
    more factor of gamma. Return one number.
    """
    return float(rewards @ gamma ** np.arange(len(rewards)))


def markov_decision_process_step_deterministic(
    state: int,
    transition_probabilities_given_action: Array,
    reward_structure: Array,
    policy: Sequence[int],
) -> tuple[int, float]:
    """Take the action that a policy prescribes, and draw the next state.

    policy is a list with an action from 0 to 3 for each of the 16 states. The transition
    probabilities have shape (16, 16, 4) and are indexed [next state, current state, action].
    reward_structure has shape (16, 1) and holds the reward, 0 or 1, for arriving in each state.
    Return (new_state, reward).
    """
    transitions = transition_probabilities_given_action[:, :, policy[state]]
    return markov_reward_process_step(state, transitions, reward_structure)


def markov_decision_process_step_stochastic(
    state: int,
    transition_probabilities_given_action: Array,
    reward_structure: Array,
    stochastic_policy: Array,
) -> tuple[int, float, int]:
    """Draw an action from a stochastic policy, and then draw the next state.

    stochastic_policy has shape (4, 16), with a column of action probabilities for each state. The
    transition probabilities have shape (16, 16, 4) and are indexed [next state, current state,
    action]. reward_structure has shape (16, 1) and holds the reward, 0 or 1, for arriving in each
    state. Return (new_state, reward, action).
    """
    action = int(np.random.choice(len(stochastic_policy), p=stochastic_policy[:, state]))
    transitions = transition_probabilities_given_action[:, :, action]
    return *markov_reward_process_step(state, transitions, reward_structure), action
