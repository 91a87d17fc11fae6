"""Notebook 19.4 and related updates: learning from one step or one episode at a time."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch05.categorical import softmax
from udl_solutions.ch19.monte_carlo import calculate_returns


def update_action_value(
    target: float, values: Array, state: int, action: int, alpha: float
) -> Array:
    """Return a copy of `values` with entry [action, state] moved toward `target` by `alpha`."""
    updated = values.copy()
    updated[action, state] += alpha * (target - values[action, state])
    return updated


def q_learning_step(
    state_action_values: Array,
    reward: float,
    state: int,
    new_state: int,
    action: int,
    is_terminal: bool,
    gamma: float,
    alpha: float = 0.1,
) -> Array:
    """Update a table of action values after one step, by Q-learning.

    state_action_values has shape (4, 16) and is indexed [action, state]. Taking action in state
    gave reward and led to new_state. The target is the reward plus gamma times the highest value
    in new_state. is_terminal says whether new_state ends the episode, in which case its values are
    all 0. Return a copy of the table in which the entry for the action taken has moved a fraction
    alpha of the way to the target.
    """
    max_next_value = state_action_values[:, new_state].max()
    return update_action_value(
        reward + gamma * max_next_value, state_action_values, state, action, alpha
    )


def sarsa_update(
    q: Array,
    state: int,
    action: int,
    reward: float,
    new_state: int,
    new_action: int,
    gamma: float,
    alpha: float,
) -> Array:
    """Update a table of action values after one step, by SARSA.

    q has shape (A, S) and is indexed [action, state]. Taking action in state gave reward and led to
    new_state, where the agent will take new_action. The target is the reward plus gamma times the
    value of new_action in new_state. Return a copy of q in which the entry for the action taken has
    moved a fraction alpha of the way to the target.
    """
    return update_action_value(reward + gamma * q[new_action, new_state], q, state, action, alpha)


def double_q_update(
    q1: Array,
    q2: Array,
    state: int,
    action: int,
    reward: float,
    new_state: int,
    gamma: float,
    alpha: float,
) -> tuple[Array, Array]:
    """Update two tables of action values after one step, by double Q-learning.

    q1 and q2 have shape (A, S) and are indexed [action, state]. Taking action in state gave reward
    and led to new_state. Each table selects its own best action in new_state, and its target is the
    reward plus gamma times the other table's value for that action. Compute both targets before
    changing either table. Return copies (q1, q2), each with the entry for the action taken moved a
    fraction alpha of the way to its target.
    """
    target1 = reward + gamma * q2[q1[:, new_state].argmax(), new_state]
    target2 = reward + gamma * q1[q2[:, new_state].argmax(), new_state]
    return (
        update_action_value(target1, q1, state, action, alpha),
        update_action_value(target2, q2, state, action, alpha),
    )


def reinforce_gradient(
    theta: Array, states: Array, actions: Array, rewards: Array, gamma: float, baseline: float
) -> Array:
    """The policy gradient from one episode, with a baseline.

    theta has shape (A, S), and the softmax of column s is the policy in state s. states, actions
    and rewards have shape (T,): at step t, taking actions[t] in states[t] gave rewards[t]. The
    return from step t is rewards[t] + gamma * rewards[t + 1] + ... to the end. For each step,
    multiply the gradient of the log probability of its action by its return minus the baseline.
    Return the sum over the steps, shape (A, S).
    """
    policy, gradient = softmax(theta), np.zeros(theta.shape)
    advantages = calculate_returns(rewards, gamma) - baseline
    for state, action, advantage in zip(states, actions, advantages, strict=True):
        gradient[:, state] -= advantage * policy[:, state]
        gradient[action, state] += advantage
    return gradient
