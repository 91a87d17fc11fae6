"""Updates that the notebooks omit: SARSA, double Q-learning and the policy gradient."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05.categorical import softmax
from udl_solutions.ch19 import learning as ref
from udl_solutions.ch19.monte_carlo import calculate_returns

TABLE = np.array([[1.0, 2, 3], [4, 6, 5]])

worksheet = Worksheet("19.updates", "Learning from experience", chapter="ch19")


def generate_gamma_and_alpha(rng: Rng) -> tuple[float, float]:
    return rng.uniform(0.6, 0.95), rng.uniform(0.15, 0.45)


sarsa = Exercise(
    worksheet,
    ref.sarsa_update,
    equation="19.14",
    hints=[
        "Two entries of q matter: the entry for the action taken, and the entry for the next "
        "action.",
        "Change the first by alpha times the difference between the target and its old value.",
    ],
)


@sarsa.cases
def generate_sarsa_cases(rng: Rng) -> Iterator[Case]:
    yield Case(TABLE, 2, 1, 2.0, 1, 0, 0.5, 0.1)
    for state, action, new_state, new_action in (1, 2, 4, 3), (3, 0, 3, 1), (0, 3, 2, 3):
        q, reward = draw_coefficients(rng, 4, 5), rng.uniform(1, 2)
        yield Case(q, state, action, reward, new_state, new_action, *generate_gamma_and_alpha(rng))


@sarsa.mistake
def best_next_action(q: Array, s: int, a: int, r: float, new_s: int, _: int, *rest: float) -> Array:
    """The target uses the best action in the new state, which is Q-learning. SARSA uses the one
    that the agent will take."""
    return ref.sarsa_update(q, s, a, r, new_s, int(q[:, new_s].argmax()), *rest)


@sarsa.mistake
def same_action(q: Array, s: int, a: int, r: float, new_s: int, _: int, *rest: float) -> Array:
    """The target uses the action that was just taken, and not new_action."""
    return ref.sarsa_update(q, s, a, r, new_s, a, *rest)


@sarsa.mistake
def old_value_kept(q: Array, s: int, a: int, r: float, *rest: Any) -> Array:
    """You add alpha times the target to the whole old value. The step is alpha times the difference
    between the target and the old value."""
    return ref.sarsa_update(q, s, a, r + q[a, s], *rest)


double_q = Exercise(
    worksheet,
    ref.double_q_update,
    equation="19.20",
    returns="q1 q2",
    hints=[
        "One table selects the best action, and the other table gives the value of that action.",
        "The target of q1 takes its argmax from q1 and its value from q2. For the target of q2, "
        "the tables are swapped.",
    ],
)


@double_q.cases
def generate_double_q_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases in which the two tables have different best actions.

    When the state repeats, the updated entry is the best action of one of the tables.
    """
    yield Case(TABLE, 10 - TABLE, 2, 1, 2.0, 1, 0.5, 0.1)
    for state, action, new_state in (1, 2, 4), (3, 0, 3), (2, 1, 2):
        q1, q2 = draw_coefficients(rng, 2, 4, 5)
        q1[1, new_state], q2[0, new_state] = rng.uniform(3, 4, 2)
        yield Case(
            q1, q2, state, action, rng.uniform(1, 2), new_state, *generate_gamma_and_alpha(rng)
        )


@double_q.mistake
def each_on_its_own(q1: Array, q2: Array, *step: Any) -> tuple[Array, Array]:
    """Each table evaluates its own best action, which is ordinary Q-learning on two tables, with
    the same upward bias. The value should come from the other table."""
    return ref.double_q_update(q1, q1, *step)[0], ref.double_q_update(q2, q2, *step)[0]


@double_q.mistake
def best_of_the_other(
    q1: Array, q2: Array, s: int, a: int, r: float, new_s: int, gamma: float, alpha: float
) -> Any:
    """Each target uses the other table's highest value. The other table should only evaluate the
    action that this table selects."""
    pairs = (q1, q2), (q2, q1)
    return [
        ref.update_action_value(r + gamma * other_q[:, new_s].max(), q, s, a, alpha)
        for q, other_q in pairs
    ]


@double_q.mistake
def one_after_the_other(q1: Array, q2: Array, *step: Any) -> tuple[Array, Array]:
    """The second update uses the result of the first, which matters when the state repeats. Compute
    both targets from the old tables."""
    updated_q1, _ = ref.double_q_update(q1, q2, *step)
    return updated_q1, ref.double_q_update(updated_q1, q2, *step)[1]


reinforce = Exercise(
    worksheet,
    ref.reinforce_gradient,
    equation="19.34",
    hints=[
        "A step affects only the column of its state. A state may occur more than once.",
        "In that column, the log probability is theta[action] minus the log of a sum.",
        "Its gradient is a one at the action, minus the policy's probabilities.",
    ],
)


@reinforce.cases
def generate_episode_cases(rng: Rng) -> Iterator[Case]:
    states, actions, rewards = np.array([0, 2]), np.array([1, 0]), np.array([1.0, 4])
    yield Case(np.zeros((2, 3)), states, actions, rewards, 0.5, 1.0)
    for action_count, state_count, length in (3, 4, 9), (4, 4, 6), (4, 2, 1):
        states, actions = (
            rng.integers(state_count, size=length),
            rng.integers(action_count, size=length),
        )
        theta, rewards = (
            draw_coefficients(rng, action_count, state_count),
            draw_coefficients(rng, length),
        )
        yield Case(theta, states, actions, rewards, *generate_gamma_and_alpha(rng))


def sum_weighted_gradients(theta: Array, states: Array, actions: Array, weights: Array) -> Array:
    """Return the sum of the steps' log probability gradients, weighted by `weights`."""
    return ref.reinforce_gradient(theta, states, actions, weights, 0, 0)


@reinforce.mistake
def reward_for_return(theta: Array, s: Array, a: Array, r: Array, gamma: float, b: float) -> Array:
    """Each step is weighted by its own reward only. Its return also includes all the later
    rewards."""
    return sum_weighted_gradients(theta, s, a, r - b)


@reinforce.mistake
def whole_return(theta: Array, s: Array, a: Array, r: Array, gamma: float, b: float) -> Array:
    """Every step is weighted by the return from the start. An action cannot affect the rewards
    before it, so each needs the return from its own step."""
    return sum_weighted_gradients(theta, s, a, np.full(len(r), calculate_returns(r, gamma)[0] - b))


@reinforce.mistake
def baseline_on_rewards(
    theta: Array, s: Array, a: Array, r: Array, gamma: float, b: float
) -> Array:
    """The baseline is subtracted from every reward. Subtract it once, from each step's return."""
    return ref.reinforce_gradient(theta, s, a, r - b, gamma, 0)


@reinforce.mistake
def log_left_out(theta: Array, s: Array, a: Array, r: Array, gamma: float, b: float) -> Array:
    """This uses the gradient of each action's probability. Use the gradient of the log
    probability."""
    return sum_weighted_gradients(
        theta, s, a, (calculate_returns(r, gamma) - b) * softmax(theta)[a, s]
    )


@reinforce.mistake
def other_actions_fixed(
    theta: Array, s: Array, a: Array, r: Array, gamma: float, b: float
) -> Array:
    """Only the entries of the actions taken get a gradient. Through the softmax's denominator,
    the rest of each column matters too."""
    gradient = np.zeros(theta.shape)
    np.add.at(gradient, (a, s), (calculate_returns(r, gamma) - b) * (1 - softmax(theta)[a, s]))
    return gradient
