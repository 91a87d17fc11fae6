"""Notebook 19.1: Markov decision processes.

Each step function is tested first with deterministic transitions, so that it has one correct
result, and then many times with stochastic transitions.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from udl_exercises.ch19.environments import (
    ACTION_COUNT,
    GOAL_STATE,
    STATE_COUNT,
    SWAPPED_AXES_DIAGNOSIS,
    encode_one_hot,
    generate_deterministic_environments,
    generate_fish_environments,
    generate_stochastic_environment,
    swap_state_axes,
)
from udl_grader import (
    Case,
    Check,
    Close,
    Either,
    Exercise,
    Property,
    Rng,
    Trial,
    Worksheet,
    Wrong,
    declare_kind,
    is_close,
    require,
    require_frequencies,
)
from udl_solutions import Array
from udl_solutions.ch19 import processes as ref

CALL_COUNT = 150
ArgumentBuilder = Callable[[Any, Array, Array, Array], tuple[Any, ...]]
"""Builds a step function's arguments from a state, transitions, rewards and a stochastic policy."""

worksheet = Worksheet("19.1", "Markov decision processes", chapter="ch19")


def require_sampled_from(values: Array, probabilities: Array, quantity: str) -> None:
    """Raise `Wrong` unless each of `values` occurs as often as `probabilities` predicts."""
    possible_values = np.flatnonzero(probabilities)
    for value in np.setdiff1d(values, possible_values)[:1]:
        raise Wrong(f"The function returned {quantity} {value:g}, which has probability 0.")
    for value in possible_values:
        count = np.count_nonzero(values == value)
        require_frequencies(
            count, len(values), probabilities[value], f"Calls that returned {quantity} {value}"
        )


def require_new_states(values: Array, probabilities: Array) -> None:
    """Call `require_sampled_from` for states, and diagnose a uniform choice among them."""
    try:
        require_sampled_from(values, probabilities, "state")
    except Wrong as wrong:
        frequencies = [np.mean(values == state) for state in np.flatnonzero(probabilities)]
        if (
            len(values) > CALL_COUNT / 2
            and min(frequencies) > 0.2
            and np.isclose(sum(frequencies), 1)
        ):
            wrong.mistake = "equally_likely"
        raise


def require_step_distribution(
    results: list[Any], state: int, transitions: Array, *rest: Any
) -> None:
    """Raise `Wrong` unless the actions and new states are sampled correctly and rewards match."""
    new_states, *other_parts = np.reshape(results, (CALL_COUNT, -1)).T
    require(
        np.ptp(new_states),
        f"{CALL_COUNT} calls all returned the same new state. Expected a random one.",
        "not_drawn",
    )
    if len(other_parts) == 2:
        actions, probabilities = other_parts[1], rest[1][:, state]
        is_greedy = np.all(actions == probabilities.argmax())
        require(
            not is_greedy,
            f"{CALL_COUNT} calls all returned the same action. Expected a random one.",
            "greedy_action",
        )
        require_sampled_from(actions, probabilities, "action")
    else:
        actions = np.full(CALL_COUNT, rest[1][state] if transitions.ndim == 3 else 0)
    counts = np.bincount(actions.astype(int))
    most_frequent_action_states = new_states[actions == counts.argmax()]
    require(
        np.ptp(most_frequent_action_states),
        "One action always led to the same new state. Expected a random one.",
        "not_drawn",
    )
    for action in np.argsort(-counts)[: np.count_nonzero(counts)]:
        probabilities = np.atleast_3d(transitions)[:, state, action]
        require_new_states(new_states[actions == action], probabilities)
    if other_parts:
        require(
            np.array_equal(other_parts[0], rest[0][new_states.astype(int), 0]),
            "The reward is not always the reward of the returned new_state.",
        )


def diagnose_swapped_axes(trial: Trial) -> str:
    """Return `row_for_column` if every new state is the one for swapped state axes.

    Only the new state is compared, so other errors in the result do not prevent the diagnosis.
    """

    def get_new_state(result: Any) -> Any:
        return result[0] if isinstance(result, list | tuple) and result else result

    for call in trial.calls:
        state, transitions, *rest = call.case.args
        swapped_result = trial.exercise.reference(state, swap_state_axes(transitions), *rest)
        if not is_close(get_new_state(call.value), get_new_state(swapped_result)):
            return ""
    return "row_for_column"


def add_step_exercise(
    reference: Callable[..., Any],
    build_arguments: ArgumentBuilder,
    returns: str,
    *hints: str,
    fish_states: Sequence[int] = (GOAL_STATE,),
) -> Exercise:
    """Add an exercise for one step of a Markov process with its common mistakes, and return it.

    `fish_states` are the rewarded states when the notebook calls the function. They never change,
    so an answer may hard-code them.
    """

    def generate_stochastic_cases(rng: Rng) -> list[Case]:
        return [Case(*build_arguments(*generate_stochastic_environment(rng, fish_states)))]

    def generate_fish_cases(rng: Rng) -> list[Case]:
        environments = generate_fish_environments(rng, fish_states)
        return [Case(*build_arguments(*environment)) for environment in environments]

    deterministic_check: Check = Close(cause=diagnose_swapped_axes)
    if returns:
        remark = "The reward is correct only for the notebook's fish. Use reward_structure."
        deterministic_check = declare_kind(Close.kind)(
            Either(deterministic_check, Close(generate_fish_cases), remark)
        )
    exercise = Exercise(
        worksheet,
        reference,
        lambda rng: [
            Case(*build_arguments(*environment))
            for environment in generate_deterministic_environments(rng)
        ],
        returns=returns,
        placeholder=0,
        checks=[
            deterministic_check,
            Property(require_step_distribution, generate_stochastic_cases, times=CALL_COUNT),
        ],
        hints=hints,
    )

    def step_with_swapped_axes(state: int, transitions: Array, *rest: Any) -> Any:
        return reference(state, swap_state_axes(transitions), *rest)

    exercise.add_mistake("row_for_column", SWAPPED_AXES_DIAGNOSIS, step_with_swapped_axes)

    @exercise.mistake
    def not_drawn(state: int, transitions: Array, *rest: Any) -> Any:
        """The new state is not random, as when the most likely state is selected or the seed is
        reset. Each call should draw a new sample with the given probabilities."""
        return reference(state, encode_one_hot(transitions.argmax(axis=0), STATE_COUNT), *rest)

    @exercise.mistake
    def equally_likely(state: int, transitions: Array, *rest: Any) -> Any:
        """Every reachable state occurs equally often. Some states are more likely than others, so
        sample with their probabilities."""
        is_reachable = transitions > 0
        return reference(state, is_reachable / is_reachable.sum(axis=0), *rest)

    if returns:

        @exercise.mistake
        def reward_for_leaving(state: int, transitions: Array, rewards: Array, *rest: Any) -> Any:
            """You return the reward of the current state. In this task, the reward is for arriving
            in the new state."""
            return reference(state, transitions, np.full_like(rewards, rewards[state, 0]), *rest)

        @exercise.mistake
        def never_rewarded(state: int, transitions: Array, rewards: Array, *rest: Any) -> Any:
            """The reward is always 0. reward_structure holds the reward itself, which is 1 where
            there is a fish."""
            return reference(state, transitions, 0 * rewards, *rest)

    return exercise


def remove_actions(state: int, transitions: Array, rewards: Array, policy: Array) -> Any:
    """Return the state, the transitions for the policy's action in that state, and the rewards."""
    return state, transitions[:, :, policy[:, state].argmax()], rewards


add_step_exercise(
    ref.markov_process_step,
    lambda *environment: remove_actions(*environment)[:2],
    "",
    "One column of the matrix gives the probability of each next state.",
    "np.random.choice(n, p=probabilities) draws one value from range(n).",
)
add_step_exercise(
    ref.markov_reward_process_step,
    remove_actions,
    "new_state reward",
    "The state changes in the same way as in markov_process_step.",
    "Look up the reward after the transition.",
    fish_states=(3, 8, 10),
)

discounted_return = Exercise(
    worksheet,
    ref.calculate_return,
    equation="19.1",
    placeholder=0,
    hints=[
        "A later reward has a smaller weight.",
        "The reward at index k is weighted by gamma to the power k.",
    ],
)


@discounted_return.cases
def generate_reward_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1, 0, 1, 1], np.uint8), 0.5)
    yield Case(np.array([0, 0, 1, 0, 1, 0, 1, 0, 0, 0], np.uint8), 0.9)
    for length in 1, 7, 13:
        yield Case(rng.integers(1, 4, length, np.uint8), rng.uniform(0.6, 0.95))


@discounted_return.mistake
def first_reward_discounted(rewards: Array, gamma: float) -> float:
    """Every reward is discounted once too often. The first reward should not be discounted."""
    return gamma * ref.calculate_return(rewards, gamma)


@discounted_return.mistake
def first_reward_skipped(rewards: Array, gamma: float) -> float:
    """The sum starts at the second reward. The array holds only future rewards, so include its
    first entry too, without a discount."""
    return ref.calculate_return(rewards[1:], gamma)


@discounted_return.mistake
def discounted_backwards(rewards: Array, gamma: float) -> float:
    """The earliest rewards are discounted most. The latest rewards should be discounted most."""
    return ref.calculate_return(rewards[::-1], gamma)


@discounted_return.mistake
def discount_does_not_grow(rewards: Array, gamma: float) -> float:
    """Every reward gets the same weight, gamma. Each step should multiply the weight by gamma once
    more."""
    return gamma * float(rewards.sum())


deterministic = add_step_exercise(
    ref.markov_decision_process_step_deterministic,
    lambda *environment: (*environment[:3], environment[3].argmax(axis=0).tolist()),
    "new_state reward",
    "The policy gives this state's action, and the action selects one matrix of transitions.",
    "The trajectory that the notebook prints as true does not follow its policy. A correct answer "
    "has 10 where that trajectory has 13.",
)


@deterministic.mistake
def policy_ignored(state: int, transitions: Array, rewards: Array, policy: list[int]) -> Any:
    """You take action 2 for every policy. The trajectory that the notebook prints as true does the
    same, and a correct answer does not match it."""
    return ref.markov_reward_process_step(state, transitions[:, :, 2], rewards)


@deterministic.mistake
def actions_from_one(state: int, transitions: Array, rewards: Array, policy: list[int]) -> Any:
    """You take the action whose index is one less than the policy's. The actions in the policy are
    already numbered from 0."""
    return ref.markov_reward_process_step(state, transitions[:, :, policy[state] - 1], rewards)


stochastic = add_step_exercise(
    ref.markov_decision_process_step_stochastic,
    lambda *environment: environment,
    "new_state reward action",
    "Sample twice: first the action, and then the state that it leads to.",
    "A column of the policy gives the probability of each action in one state.",
)


@stochastic.mistake
def greedy_action(state: int, transitions: Array, rewards: Array, policy: Array) -> Any:
    """You always take the most likely action. Sample the action with the probabilities of the
    stochastic policy."""
    greedy_policy = encode_one_hot(policy.argmax(axis=0), ACTION_COUNT)
    return ref.markov_decision_process_step_stochastic(state, transitions, rewards, greedy_policy)
