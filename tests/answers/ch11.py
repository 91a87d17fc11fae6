# udl-grade: ch11
import numpy as np
import torch
from torch import nn


def autocorr(dydx):
    sums = [dydx[lag:] @ dydx[: len(dydx) - lag] for lag in range(129)]
    return np.array(sums[:0:-1] + sums[:-1]) / sums[0]


class ResidualNetwork(nn.Module):
    def __init__(self, input_size, output_size, hidden_size=100):
        super().__init__()
        self.exit = nn.Linear(hidden_size, output_size)
        self.entry = nn.Linear(input_size, hidden_size)
        self.branches = nn.ModuleList(self.make_branches(hidden_size))

    def make_branches(self, width):
        return [nn.Sequential(nn.ReLU(), nn.Linear(width, width)) for _ in range(2)]

    def forward(self, x):
        h = self.entry(x)
        for branch in self.branches:
            h = torch.add(branch(h), h)
        return self.exit(h)


class ResidualNetworkWithBatchNorm(ResidualNetwork):
    def make_branches(self, width):
        return [
            nn.Sequential(nn.BatchNorm1d(width, eps=1e-4), nn.ReLU(True), nn.Linear(width, width))
            for _ in range(5)
        ]


def residual_stack_forward(H, betas, Omegas):
    if not betas:
        return H
    return residual_stack_forward(H + Omegas[0] @ (H * (H > 0)) + betas[0], betas[1:], Omegas[1:])


def residual_block_backward(H, Omega1, Omega2, dl_dout):
    dl_dH, first, second = [], 0, 0
    for h, slope in zip(H.T, dl_dout.T, strict=True):
        outer = np.diag(h > 0)
        inner = np.diag(Omega1 @ outer @ h > 0)
        dl_dH.append(slope @ (np.eye(len(h)) + Omega2 @ inner @ Omega1 @ outer))
        first += np.outer(slope @ Omega2 @ inner, outer @ h)
        second += np.outer(slope, inner @ Omega1 @ outer @ h)
    return np.transpose(dl_dH), first, second


def residual_stack_variances(variance, n_blocks, scale, normalized):
    gain, depths = scale * scale, np.arange(1, n_blocks + 1)
    if normalized:
        return variance * gain**depths + np.cumsum(gain**depths)
    return variance * (2 * gain) ** depths


def standardized(values, sample, epsilon):
    mean = sum(sample) / len(sample)
    return (values - mean) / (sum((sample - mean) ** 2) / len(sample) + epsilon) ** 0.5


def batch_norm_forward(H, gamma, delta, epsilon):
    return delta + gamma * [standardized(row, row, epsilon) for row in H]


def batch_norm_at_test_time(H, H_train, gamma, delta, epsilon):
    return delta + gamma * [standardized(*rows, epsilon) for rows in zip(H, H_train, strict=True)]


def group_norm_forward(H, gamma, delta, epsilon, n_groups):
    rows = H.T.reshape(n_groups * H.shape[1], -1)
    return delta + gamma * np.reshape([standardized(r, r, epsilon) for r in rows], H.T.shape).T


def jacobian(values, epsilon):
    n, z = len(values), standardized(values, values, epsilon)
    return (np.eye(n) - (1 + np.outer(z, z)) / n) / np.sqrt(np.var(values) + epsilon)


def batch_norm_backward(H, gamma, delta, epsilon, dl_dout):
    dl_dH = [jacobian(row, epsilon) @ g for row, g in zip(H, gamma * dl_dout, strict=True)]
    Z = np.array([standardized(row, row, epsilon) for row in H])
    return np.array(dl_dH), (Z * dl_dout).sum(1), dl_dout.sum(1)


def layer_norm_backward(H, gamma, delta, epsilon, dl_dout):
    dl_dH = [jacobian(h, epsilon) @ g for h, g in zip(H.T, (gamma * dl_dout).T, strict=True)]
    Z = np.transpose([standardized(h, h, epsilon) for h in H.T])
    return np.transpose(dl_dH), (Z * dl_dout).sum(1), dl_dout.sum(1)
