"""Small decision processes. Transitions are indexed [next state, current state, action]."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from udl_grader import Rng
from udl_solutions import Array

STATE_COUNT, ACTION_COUNT = 16, 4
"""The sizes of the notebooks' environment, which an answer may hard-code."""
GOAL_STATE = STATE_COUNT - 1
OUTCOME_PROBABILITIES = 0.8, 0.15, 0.05


def encode_one_hot(indices: Array, size: int) -> Array:
    """Return one-hot vectors of length `size` for `indices`, along a new first axis."""
    return np.moveaxis(np.eye(size)[indices], -1, 0)


def create_ring_transitions(order: Array) -> Array:
    """Return transitions in which action a always advances a + 1 states in the cyclic `order`."""
    next_indices = np.argsort(order)[:, None] + np.arange(1, ACTION_COUNT + 1)
    return encode_one_hot(order[next_indices % STATE_COUNT], STATE_COUNT)


def generate_distributions(rng: Rng, *shape: int) -> Array:
    """Return random, nonuniform distributions along the first axis of `shape`."""
    weights = rng.random(shape) ** 4
    return np.asarray(weights / weights.sum(axis=0))


def create_fish_rewards(fish_states: Sequence[int]) -> Array:
    """Return rewards of shape (16, 1) that are 1 in `fish_states` and 0 elsewhere."""
    return np.isin(np.arange(STATE_COUNT), fish_states)[:, None].astype(float)


def generate_deterministic_environments(rng: Rng) -> Iterator[tuple[Any, ...]]:
    """Yield tuples of a state, deterministic transitions, rewards and a one-hot policy.

    The current state and the next state never have the same reward.
    """
    for index in range(6):
        transitions = create_ring_transitions(
            rng.permutation(STATE_COUNT) if index else np.arange(STATE_COUNT)
        )
        state, policy = 3 * index, rng.integers(ACTION_COUNT, size=STATE_COUNT)
        policy[state] = index % ACTION_COUNT
        rewards = np.full((STATE_COUNT, 1), index % 2.0)
        rewards[transitions[:, state, policy[state]].argmax()] = 1 - index % 2
        yield np.uint8(state), transitions, rewards, encode_one_hot(policy, ACTION_COUNT)


def generate_fish_environments(rng: Rng, fish_states: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    """Yield a deterministic environment for each state and action, with fish in `fish_states`."""
    transitions = create_ring_transitions(rng.permutation(STATE_COUNT))
    rewards = create_fish_rewards(fish_states)
    for state, action in np.ndindex(STATE_COUNT, ACTION_COUNT):
        policy = rng.integers(ACTION_COUNT, size=STATE_COUNT)
        policy[state] = action
        yield np.uint8(state), transitions, rewards, encode_one_hot(policy, ACTION_COUNT)


def generate_stochastic_environment(rng: Rng, fish_states: Sequence[int]) -> tuple[Any, ...]:
    """Return a state, stochastic transitions, rewards in `fish_states` and a stochastic policy.

    The most likely next state has a fish and the other next states do not, so the reward varies.
    """
    policy = rng.permuted(np.tile([*OUTCOME_PROBABILITIES, 0], (STATE_COUNT, 1)), axis=1).T
    empty_states = rng.permutation(np.setdiff1d(np.arange(STATE_COUNT), fish_states))
    state = empty_states[0]
    order = np.insert(empty_states, policy[:, state].argmax() + 1, fish_states[0])
    ring_transitions = create_ring_transitions(np.r_[order, fish_states[1:]].astype(int))
    transitions = sum(
        p * np.roll(ring_transitions, k, axis=2) for k, p in enumerate(OUTCOME_PROBABILITIES)
    )
    return np.uint8(state), transitions, create_fish_rewards(fish_states), policy


def swap_state_axes(transitions: Array) -> Array:
    """Return `transitions` as an answer reads them if it uses axis 0 as the current state."""
    return transitions.swapaxes(0, 1)


SWAPPED_AXES_DIAGNOSIS = (
    "The two state indices of the transition probabilities are swapped. The first index is the "
    "next state and the second is the current state, so the distribution for a state is a column."
)
