"""The heuristics of section 9.3."""

import numpy as np

from udl_solutions import Array


def early_stopping(validation_losses: Array, patience: int) -> tuple[int, int]:
    """When to stop training, and which epoch's parameters to keep.

    validation_losses has one entry for each epoch, counting from 0. An epoch improves if its loss
    is strictly below all earlier ones. Training stops as soon as `patience` consecutive epochs have
    not improved, or else at the last epoch. Return the last epoch that improved before the stop,
    and the last epoch that was run.
    """
    best_epoch = 0
    for epoch, loss in enumerate(validation_losses):
        if loss < validation_losses[best_epoch]:
            best_epoch = epoch
        if epoch - best_epoch == patience:
            break
    return best_epoch, epoch


def dropout_activations(H: Array, rate: float, training: bool) -> Array:
    """Dropout, with the book's weight scaling rule for inference.

    H contains activations, shape (D, I). In training, set each entry to zero independently with
    probability rate, and leave the others unchanged. Otherwise drop nothing, and scale H to the
    expected value of the result in training. Return shape (D, I).
    """
    return H * (np.random.random(H.shape) >= rate) if training else H * (1 - rate)


def label_smoothed_loss(y: Array, logits: Array, rho: float) -> float:
    """The cross-entropy with smoothed labels.

    y contains integer labels that start at 0, shape (I,). The softmax of column i of logits, shape
    (K, I), is the class probabilities of example i. Its target gives the true class 1 - rho, and
    divides rho equally among the other K - 1 classes. Return the sum over examples of the
    cross-entropy.
    """
    targets = np.full(logits.shape, rho / (len(logits) - 1))
    targets[y, np.arange(len(y))] = 1 - rho
    return float(np.sum(targets * (np.logaddexp.reduce(logits, axis=0) - logits)))
