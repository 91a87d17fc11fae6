# udl-grade: ch19
import random

import numpy as np


def pick(chances):
    return random.choices(range(len(chances)), chances)[0]


def markov_process_step(state, matrix):
    return pick([row[state] for row in matrix])


def markov_reward_process_step(state, matrix, fish):
    reached = markov_process_step(state, matrix)
    return reached, 1 if fish[reached, 0] else 0


def calculate_return(rewards, gamma):
    total = 0.0
    for reward in reversed(rewards):
        total = reward + gamma * total
    return total


def markov_decision_process_step_deterministic(state, moves, fish, policy):
    reached = pick(moves[:, state, policy[state]])
    return reached, fish[reached, 0]


def markov_decision_process_step_stochastic(state, moves, fish, policy):
    action = pick(policy[:, state])
    reached = pick(moves[:, state, action])
    return reached, fish[reached, 0], action


def ahead(values, moves, state, action):
    return sum(moves[n, state, action] * value for n, value in enumerate(values))


def policy_evaluation(policy, values, rewards, moves, gamma):
    return [*(rewards[s] + gamma * ahead(values, moves, s, policy[s]) for s in range(15)), 3.0]


def policy_improvement(values, rewards, moves, gamma):
    return [max((ahead(values, moves, s, a), a) for a in range(4))[1] for s in range(16)]


def deterministic_policy_to_epsilon_greedy(policy, epsilon=0.2):
    table = np.full((4, 16), epsilon / 3)
    for state, action in enumerate(policy):
        table[action, state] = 1 - epsilon
    return table


def update_policy_mc(_, moves, rewards, terminal_states, policy, gamma, n_rollouts=1):
    seen = {}
    for _ in range(n_rollouts):
        state, path = random.randint(0, 14), []
        while state not in terminal_states:
            action = pick(policy[:, state])
            reached = pick(moves[:, state, action])
            path.append((action, state, rewards[reached]))
            state = reached
        total = 0
        for action, state, reward in reversed(path):
            total = reward + gamma * total
            seen.setdefault((action, state), []).append(total)
    table = np.zeros((4, 16))
    for entry, returns in seen.items():
        table[entry] = sum(returns) / len(returns)
    return np.argmax(table, 0), table


def blended(table, state, action, target, alpha):
    table = np.array(table)
    table[action, state] = (1 - alpha) * table[action, state] + alpha * target
    return table


def q_learning_step(table, reward, state, new_state, action, is_terminal, gamma, alpha=0.1):
    target = reward if is_terminal else reward + gamma * max(row[new_state] for row in table)
    return blended(table, state, action, target, alpha)


def standard_estimator(draw, repeats, N):
    means = [draw(N)[0].sum() / N for _ in range(repeats)]
    return np.mean(means), np.std(means)


def control_variate_estimator(draw, repeats, N):
    means = sum(np.subtract(*draw(repeats)) for _ in range(N)) / N
    return means.mean(), means.var(ddof=1)


def bellman_action_values(values, rewards, moves, gamma):
    table = np.zeros(rewards.shape)
    for action, state in np.ndindex(rewards.shape):
        table[action, state] = rewards[action, state] + gamma * ahead(values, moves, state, action)
    return table


def exact_policy_values(policy, rewards, moves, gamma):
    system, paid = np.eye(len(moves)), np.zeros(len(moves))
    for (action, state), chance in np.ndenumerate(policy):
        system[state] -= gamma * chance * moves[:, state, action]
        paid[state] += chance * rewards[action, state]
    return np.linalg.inv(system) @ paid


def value_iteration_sweeps(rewards, moves, gamma, n_sweeps):
    if n_sweeps == 0:
        return [0] * len(moves)
    before = value_iteration_sweeps(rewards, moves, gamma, n_sweeps - 1)
    return [max(column) for column in bellman_action_values(before, rewards, moves, gamma).T]


def sarsa_update(q, state, action, reward, new_state, new_action, gamma, alpha):
    return blended(q, state, action, reward + gamma * q[new_action][new_state], alpha)


def double_q_update(q1, q2, state, action, reward, new_state, gamma, alpha):
    tables = []
    for own, other in (q1, q2), (q2, q1):
        _, worth = max(zip(own[:, new_state], other[:, new_state], strict=True))
        tables.append(blended(own, state, action, reward + gamma * worth, alpha))
    return tables


def reinforce_gradient(theta, states, actions, rewards, gamma, baseline):
    total = np.zeros_like(theta)
    for t, state in enumerate(states):
        weight = calculate_return(rewards[t:], gamma) - baseline
        for action, odds in enumerate(np.exp(theta[:, state])):
            chance = odds / np.exp(theta[:, state]).sum()
            total[action, state] += weight * ((action == actions[t]) - chance)
    return total
