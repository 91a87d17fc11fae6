"""Tests of chapter 19 beyond `verify`: older notebooks, and random numbers in any order."""

import pytest

from support import create_notebook, get_outcome
from udl_grader.checks.in_process import check_function
from udl_grader.registry.catalog import load_catalog


@pytest.mark.parametrize(
    ("new_state", "reward", "expected"),
    [
        ("np.random.choice(16, 1, p=P[:, s])", "R[new]", "remarked"),
        ("random.choices(range(16), P[:, s])[0]", "int(R[new, 0] == 1)", "passed"),
        ("random.choice(list(P[:, s].nonzero()[0]))", "R[new]", "equally_likely"),
        ("np.random.default_rng(0).choice(16, p=P[:, s])", "R[new]", "not_drawn"),
        ("np.random.choice(16, p=P[:, s])", "int(new in (3, 8, 10))", "remarked"),
        ("np.random.choice(16, p=P[:, s])", "int(new in (3, 8))", "never_rewarded"),
        ("np.random.choice(16, p=P[s])", "7", "row_for_column"),
        ("np.random.choice(16, p=P[:, s])", "R[np.random.choice(16, p=P[:, s])]", "failed"),
    ],
)
def test_reward_process_step_outcome(grade_exercise, new_state, reward, expected):
    code = f"""
        import random
        def markov_reward_process_step(s, P, R):
            new = {new_state}
            return new, {reward}
    """
    assert get_outcome(grade_exercise("19.1/markov_reward_process_step", code)) == expected


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("3 - (v @ P.swapaxes(0, 1))[:, ::-1].argmax(1)", "passed"),
        ("((r + gamma * v) @ P.swapaxes(0, 1)).argmax(1)", "next_reward_counted"),
    ],
)
def test_policy_improvement_allows_any_tie_break_and_goal_action(grade_exercise, choice, expected):
    code = f"def policy_improvement(v, r, P, gamma):\n    return {choice}"
    assert get_outcome(grade_exercise("19.2/policy_improvement", code)) == expected


OLDER_EPISODE_HELPERS = """
    import random
    n_policy_update = n_rows = n_action = n_state = mdp_drawer = initial_state = new_state = 1

    def get_one_episode(state, P, reward_structure, stochastic_policy):
        path, paid = [], 0
        while True:
            action = stochastic_policy[:, state].argmax()
            path.append((state, paid, action))
            if state == 15:
                return zip(*path)
            state = random.choices(range(16), P[:, state, action])[0]
            paid = reward_structure[state]

    def calculate_returns(rewards, gamma):
        return [np.polyval(rewards[t:][::-1], gamma) for t in range(len(rewards))]
"""


@pytest.mark.parametrize(
    ("last_start", "visits", "expected"),
    [
        (14, "zip(actions, states, returns)", "passed"),
        (14, "zip(actions, states, returns[:-1])", "passed"),
        (14, "zip(actions, states, returns[1:])", "passed"),
        (14, "zip(actions, states, rewards[1:])", "reward_for_return"),
        (13, "zip(actions, states, returns)", "start_left_out"),
    ],
)
def test_monte_carlo_outcome_in_an_older_notebook(grade_exercise, last_start, visits, expected):
    answer = f"""
        def update_policy_mc(initial_state, P, R, policy, gamma, n_rollouts=1):
            total, count = np.zeros((2, 4, 16))
            for _ in range(n_rollouts):
                start = random.randint(0, {last_start})
                states, rewards, actions = get_one_episode(start, P, R, policy)
                returns = calculate_returns(rewards, gamma)
                for action, state, value in {visits}:
                    total[action, state] += value
                    count[action, state] += 1
            return (total / (count + 1e-5)).argmax(0), total / (count + 1e-5)
    """
    assert (
        get_outcome(
            grade_exercise("19.3/update_policy_mc", create_notebook(OLDER_EPISODE_HELPERS, answer))
        )
        == expected
    )


def test_repeated_indices_are_diagnosed_with_provided_episode_helpers(grade_exercise):
    code = """
        def update_policy_mc(first, P, R, ends, policy, gamma, n_rollouts=1):
            total, count = np.zeros((2, 4, 16))
            for start in np.random.randint(15, size=n_rollouts):
                states, rewards, actions = get_one_episode(start, P, R, ends, policy)
                total[actions, states[:-1]] += calculate_returns(rewards, gamma)
                count[actions, states[:-1]] += 1
            return (total / count.clip(1)).argmax(0), total / count.clip(1)
    """
    assert get_outcome(grade_exercise("19.3/update_policy_mc", code)) == "last_visit_only"


@pytest.mark.parametrize("flag", ["", "is_terminal, "])
def test_q_learning_outcome_does_not_depend_on_is_terminal_parameter(grade_exercise, flag):
    code = f"""
        def q_learning_step(q, r, s, new, a, {flag}gamma, alpha=0.1):
            q = q.copy()
            q[a, s] += alpha * (r + gamma * TOP - q[a, s])
            return q
    """
    assert get_outcome(grade_exercise("19.4", code.replace("TOP", "q[:, new].max()"))) == "passed"
    assert (
        get_outcome(grade_exercise("19.4", code.replace("TOP", "np.median(q[:, new])"))) == "failed"
    )


SAMPLES = """
    def get_samples(n, correlation_coeff=0.3):
        raise AssertionError("the student's own sampler was run")
    N = 10**7
    a, b = get_samples(N)
    n_estimate = 10**6
    N = 10
"""


@pytest.mark.parametrize(
    ("estimates", "spread", "expected"),
    [
        ("[np.subtract(*get_samples(N, 0.99)).mean() for _ in range(n_estimate)]", "var", "passed"),
        ("([1, -0.8] @ np.vstack(get_samples(N * 2000))).reshape(N, -1).mean(0)", "std", "passed"),
        ("(a - b).reshape(-1, N).mean(1)", "var", "passed"),
        ("np.subtract(*get_samples(20000)).reshape(-1, 10).mean(1)", "std", "remarked"),
        (
            "(get_samples(N * 2000)[1] - get_samples(N * 2000)[0]).reshape(N, -1).mean(0)",
            "var",
            "drawn_apart",
        ),
        ("(a - b).reshape(-1, 10).mean(1)", "var", "remarked"),
        ("(a - b).reshape(n_estimate, N).mean(1)", "var", "remarked"),
        ("(a - b).reshape(n_estimate, -1).mean(1)", "std", "remarked"),
        ("(a + b).reshape(n_estimate, N).mean(1)", "var", "failed"),
        ("(b - a).reshape(-1, N).mean(1)", "var", "failed"),
        (
            "-np.subtract(*get_samples(N * n_estimate)).reshape(N, -1).mean(0)",
            "var",
            "difference_reversed",
        ),
        ("np.random.normal(0, 0.4**0.5, (N, n_estimate)).mean(0)", "var", "passed"),
        ("np.array([-1, 1]) * (0.4 / N) ** 0.5", "var", "failed"),
    ],
)
def test_control_variate_estimator_outcome(grade_exercise, estimates, spread, expected):
    answer = f"""
        e = {estimates}
        mean_of_estimator_2 = np.mean(e)
        std_of_estimator_2 = np.{spread}(e)
    """
    assert (
        get_outcome(
            grade_exercise("19.5/control_variate_estimator", create_notebook(SAMPLES, answer))
        )
        == expected
    )


def test_few_estimates_pass_with_any_seed():
    def estimate_spread(get_samples, n_estimate, N):
        estimates = get_samples(n_estimate)[0].reshape(-1, N).mean(axis=1)
        return estimates.mean(), estimates.var()

    (exercise,) = load_catalog().select_exercises("19.5/standard_estimator")
    assert {check_function(exercise, estimate_spread, seed).status for seed in range(20)} == {
        "passed"
    }


@pytest.mark.parametrize("first_parameter", ["", "initial_state, "])
def test_monte_carlo_passes_with_or_without_initial_state(grade_exercise, first_parameter):
    code = f"""
        def update_policy_mc({first_parameter}P, R, terminal_states, policy, gamma, n_rollouts=1):
            total, count = np.zeros((2, 4, 16))
            for start in np.random.randint(15, size=n_rollouts):
                states, rewards, actions = get_one_episode(start, P, R, terminal_states, policy)
                np.add.at(total, (actions, states[:-1]), calculate_returns(rewards, gamma))
                np.add.at(count, (actions, states[:-1]), 1)
            return (total / count.clip(1)).argmax(0), total / count.clip(1)
    """
    assert get_outcome(grade_exercise("19.3/update_policy_mc", code)) == "passed"


def test_decision_step_may_hard_code_the_goal(grade_exercise):
    code = """
        def markov_decision_process_step_deterministic(s, P, R, policy):
            new = np.random.choice(16, p=P[:, s, policy[s]])
            return new, int(new == 15)
    """
    graded = grade_exercise("19.1/markov_decision_process_step_deterministic", code)
    assert get_outcome(graded) == "remarked"
