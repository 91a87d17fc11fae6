# udl-grade: ch10
import math

import numpy as np


def tap(signal, position):
    return signal[position] if 0 <= position < len(signal) else 0.0


def conv_3_1_1_zp(x_in, omega):
    padded = [0, *x_in, 0]
    return [sum(w * padded[i + j] for j, w in enumerate(omega)) for i in range(len(x_in))]


def conv_3_2_1_zp(x_in, omega):
    return conv_3_1_1_zp(x_in, omega)[::2]


def conv_5_1_1_zp(x_in, omega):
    return [sum(omega[j + 2] * tap(x_in, i + j) for j in range(-2, 3)) for i in range(len(x_in))]


def conv_3_1_2_zp(x_in, omega):
    return conv_5_1_1_zp(x_in, [omega[0], 0, omega[1], 0, omega[2]])


def get_conv_mat_3_1_1_zp(n_out, omega):
    return [[tap(omega, column - row + 1) for column in range(n_out)] for row in range(n_out)]


def mnist1d_conv_model():
    from torch import nn

    layers = []
    for inputs in 1, 15, 15:
        layers += [nn.Conv1d(inputs, 15, 3, 2, "valid"), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Flatten(), nn.LazyLinear(10))


def slide(image, weights, stride, pad):
    batch, depth, height, width = image.shape
    framed = np.zeros((batch, depth, height + 2 * pad, width + 2 * pad))
    framed[:, :, pad : pad + height, pad : pad + width] = image
    tall, wide = weights.shape[2:]
    tops = range(0, framed.shape[2] - tall + 1, stride)
    lefts = range(0, framed.shape[3] - wide + 1, stride)
    out = np.zeros((batch, len(weights), len(tops), len(lefts)), np.float32)
    for b, o, y, x in np.ndindex(out.shape):
        out[b, o, y, x] = np.sum(framed[b, :, tops[y] :, lefts[x] :][:, :tall, :wide] * weights[o])
    return out


def conv_numpy_1(image, weights, pad=1):
    return slide(image, weights, 1, pad)


def conv_numpy_2(image, weights, stride=1, pad=1):
    return conv_numpy_1(image, weights, pad)[:, :, ::stride, ::stride]


def conv_numpy_3(image, weights, stride=1, pad=1):
    return slide(image, weights, stride, pad)


def conv_numpy_4(image, weights, stride=1, pad=1):
    return np.concatenate([conv_numpy_3(one[None], weights, stride, pad) for one in image])


def downsample(x_in):
    return [[row[j] for j in range(0, len(row), 2)] for i, row in enumerate(x_in) if i % 2 == 0]


def tiles(x):
    rows, columns = x.shape[0] // 2, x.shape[1] // 2
    return x[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2)


def maxpool(x_in):
    return tiles(x_in).max(axis=(1, 3))


def meanpool(x_in):
    return tiles(x_in).mean(axis=(1, 3))


def duplicate(x_in):
    return np.kron(x_in, np.ones((2, 2)))


def max_unpool(x_in, x_high_res):
    peaks = duplicate(maxpool(x_high_res))
    return duplicate(x_in) * (x_high_res[: peaks.shape[0], : peaks.shape[1]] == peaks)


def bilinear(x_in):
    out = np.zeros((2 * x_in.shape[0], 2 * x_in.shape[1]))
    for i, j in np.ndindex(out.shape):
        rows = [x_in[r] for r in (i // 2, (i + 1) // 2) if r < len(x_in)]
        out[i, j] = math.ceil(sum(tap(row, j // 2) + tap(row, (j + 1) // 2) for row in rows) / 4)
    return out


def Net():
    import torch
    from torch import nn
    from torch.nn import functional

    class Digits(nn.Module):
        def __init__(self):
            super().__init__()
            self.head, self.neck = nn.Linear(50, 10), nn.Linear(320, 50)
            self.body = nn.ModuleList([nn.Conv2d(1, 10, 5), nn.Conv2d(10, 20, 5)])

        def forward(self, x):
            for convolution in self.body:
                x = functional.max_pool2d(torch.relu(convolution(x)), 2)
            x = functional.dropout2d(x, 0.25, self.training).permute(0, 2, 3, 1).flatten(1)
            return self.head(self.neck(x).relu()).log_softmax(-1)

    return Digits()


def products(X, Omega, stride, dilation, padding):
    """The number of outputs, and the indices of every product that meets a real input."""
    count = (X.shape[1] + 2 * padding - dilation * (Omega.shape[2] - 1) - 1) // stride + 1
    found = []
    for o, c, k, i in np.ndindex(*Omega.shape, count):
        if 0 <= (n := stride * i + dilation * k - padding) < X.shape[1]:
            found.append((o, c, k, i, n))
    return count, found


def conv1d_layer(X, beta, Omega, stride, dilation, padding):
    count, found = products(X, Omega, stride, dilation, padding)
    F = np.tile(beta, count)
    for o, c, k, i, n in found:
        F[o, i] += Omega[o, c, k] * X[c, n]
    return F


def conv1d_layer_backward(X, beta, Omega, stride, dilation, padding, dl_dF):
    dl_dX, dl_dOmega = np.zeros_like(X), np.zeros_like(Omega)
    for o, c, k, i, n in products(X, Omega, stride, dilation, padding)[1]:
        dl_dX[c, n] += Omega[o, c, k] * dl_dF[o, i]
        dl_dOmega[o, c, k] += X[c, n] * dl_dF[o, i]
    return dl_dX, dl_dF.sum(1), dl_dOmega


def transposed_conv1d(z, omega, stride):
    columns = range(stride * (len(z) - 1) + len(omega))
    return z @ np.array([[tap(omega, j - stride * i) for j in columns] for i in range(len(z))])


def merged_conv_kernel(first, second, stride):
    spread = np.zeros(stride * (len(second) - 1) + 1)
    spread[::stride] = second
    return np.convolve(first, spread)


def receptive_field_sizes(layers):
    def field(stack):
        size = 1
        for kernel, stride, dilation in reversed(stack):
            size = stride * (size - 1) + dilation * (kernel - 1) + 1
        return size

    return [field(layers[: depth + 1]) for depth in range(len(layers))]


def conv_network_parameters(length, layers, n_classes):
    widths, total = [1] + [layer[0] for layer in layers], n_classes
    for before, (after, size, stride) in zip(widths, layers, strict=False):
        total += before * after * size + after
        length = len(range(0, length - size + 1, stride))
    return total + n_classes * length * widths[-1]
