"""Tests of the chapter 19 references against closed forms and each other."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from udl_grader import check_gradient
from udl_solutions.ch19 import learning, monte_carlo, planning, processes, variates


@pytest.fixture
def rng():
    np.random.seed(0)
    return np.random.default_rng(0)


@pytest.fixture
def transitions(rng):
    return rng.dirichlet(np.ones(16), (4, 16)).T


def test_markov_chain_converges_to_stationary_distribution(rng):
    states = [0]
    for _ in range(2000):
        states.append(processes.markov_process_step(states[-1], np.array([[0.6, 0.8], [0.4, 0.2]])))
    assert np.mean(states) == pytest.approx(1 / 3, abs=0.04)


def test_steps_return_the_reward_of_the_new_state():
    transitions = np.stack([np.roll(np.eye(16), k + 1, axis=0) for k in range(4)], axis=2)
    rewards = np.eye(16)[:, [8]]
    assert processes.markov_reward_process_step(7, transitions[..., 0], rewards) == (8, 1)
    assert processes.markov_decision_process_step_deterministic(
        5, transitions, rewards, [2] * 16
    ) == (8, 1)
    policy = np.eye(4)[:, [3] * 16]
    assert processes.markov_decision_process_step_stochastic(8, transitions, rewards, policy) == (
        12,
        0,
        3,
    )


def test_return_matches_the_notebook_value():
    rewards = np.array([0, 0, 1, 0, 1, 0, 1, 0, 0, 0])
    assert processes.calculate_return(rewards, 0.9) == pytest.approx(1.998, abs=5e-4)


def test_exact_values_are_the_discounted_rewards_of_all_future_steps(rng, transitions):
    policy, rewards = rng.dirichlet(np.ones(4), 16).T, rng.normal(size=(4, 16))
    state_distribution, total = np.eye(16)[3], 0
    for step in range(60):
        total += 0.7**step * np.sum(state_distribution * policy * rewards)
        state_distribution = np.sum(transitions * (state_distribution * policy).T, axis=(1, 2))
    values = planning.exact_policy_values(policy, rewards, transitions, 0.7)
    assert values[3] == pytest.approx(total)
    action_values = planning.bellman_action_values(values, rewards, transitions, 0.7)
    assert_allclose((policy * action_values).sum(axis=0), values)


def test_policy_iteration_and_value_iteration_agree(rng, transitions):
    rewards, values = rng.normal(size=16), np.zeros(16)
    # An absorbing goal state with reward 0.9 has the value 0.9 / (1 - 0.7) = 3.
    transitions[:, 15], rewards[15] = np.eye(16)[:, [15]], 0.9
    for _ in range(60):
        policy = planning.policy_improvement(values, rewards, transitions, 0.7)
        values = planning.policy_evaluation(policy, values, rewards, transitions, 0.7)
    optimal_values = planning.value_iteration_sweeps(np.tile(rewards, (4, 1)), transitions, 0.7, 60)
    assert_allclose(values, optimal_values, atol=1e-7)


def test_epsilon_greedy_policy_explores_with_probability_epsilon():
    table = monte_carlo.deterministic_policy_to_epsilon_greedy(np.full(16, 2), 0.3)
    assert_allclose(table.T, [[0.1, 0.1, 0.7, 0.1]] * 16)


def test_monte_carlo_values_approach_the_exact_ones(rng, transitions):
    transitions = 0.5 * transitions + 0.5 * np.eye(16)[15, :, None, None]
    transitions[:, 15] = np.eye(16)[:, [15]]
    rewards, policy = np.append(rng.uniform(1, 2, 15), 0), np.eye(4)[:, np.arange(16) % 4]
    exact = planning.exact_policy_values(
        policy, np.tensordot(rewards, transitions, 1).T, transitions, 0.5
    )
    greedy_policy, table = monte_carlo.update_policy_mc(
        0, transitions, rewards, [15], policy, 0.5, 1000
    )
    assert_allclose(table, policy * exact, atol=0.35)
    assert_array_equal(greedy_policy[:15], np.arange(15) % 4)


def test_episode_without_reachable_terminal_state_raises():
    self_loops = np.eye(2)[:, :, None]
    with pytest.raises(ValueError):
        monte_carlo.get_one_episode(0, self_loops, np.zeros(2), [1], np.ones((1, 2)))


@pytest.mark.parametrize(("reward", "expected"), [(-2, 0.27650262412468796), (0, 0.476502624)])
def test_q_learning_matches_the_older_and_corrected_notebook_values(reward, expected):
    table = np.random.RandomState(0).normal(size=(4, 16))
    updated = learning.q_learning_step(table, reward, 9, 8, 3, False, 0.9)
    assert updated[3, 9] == pytest.approx(expected)
    assert np.count_nonzero(updated != table) == 1


def test_sarsa_and_double_q_learning_match_worked_examples():
    q1, q2 = np.array([[1.0, 2], [3, 4]]), np.array([[5.0, 8], [7, 6]])
    assert_allclose(learning.sarsa_update(q1, 0, 1, 10, 1, 0, 0.5, 0.25), [[1, 2], [5, 4]])
    updated = learning.double_q_update(q1, q2, 0, 1, 10, 1, 0.5, 0.25)
    assert_allclose(updated, [[[1, 2], [5.5, 4]], [[5, 8], [8, 6]]])


def test_the_policy_gradient_is_that_of_the_weighted_log_likelihood(rng):
    theta, states, actions = rng.normal(size=(3, 2)), np.array([0, 1, 0]), np.array([2, 0, 1])

    def compute_objective(theta):
        log_policy = theta - np.log(np.exp(theta).sum(axis=0))
        return log_policy[actions, states] @ (np.array([3, 4, 4]) - 1.5)

    gradient = learning.reinforce_gradient(theta, states, actions, np.array([1, 2, 4]), 0.5, 1.5)
    assert check_gradient(compute_objective, gradient, theta)


def test_control_variate_reduces_variance_to_theoretical_value(rng):
    def get_samples(n):
        return rng.multivariate_normal([1, 0], [[1, 0.9], [0.9, 1]], n).T[:, None]

    assert variates.standard_estimator(get_samples, 20000, 4) == pytest.approx((1, 0.25), rel=0.05)
    assert variates.control_variate_estimator(get_samples, 20000, 4) == pytest.approx(
        (1, 0.05), rel=0.05
    )
