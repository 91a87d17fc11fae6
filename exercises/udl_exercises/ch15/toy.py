"""Notebook 15.1: the losses of a toy GAN."""

from collections.abc import Iterator

import numpy as np

from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05.bernoulli import sigmoid
from udl_solutions.ch15 import toy as ref
from udl_solutions.ch15.toy import run_discriminator, run_generator

BATCH_SIZE = 10
EVENLY_SPACED_BATCH = np.arange(BATCH_SIZE)[None] / 4 - 1
RTOL = 5e-4
"""Allows an answer to add a small constant that keeps its logarithms finite."""

worksheet = Worksheet("15.1", "GAN toy example", chapter="ch15")


def draw_discriminator_parameters(rng: Rng) -> tuple[float, float]:
    """Return (phi0, phi1) of a discriminator that does not saturate on the data.

    Both the real and the synthesized examples then affect the loss.
    """
    phi1 = rng.uniform(0.4, 0.8) * rng.choice([-1, 1])
    return float(-phi1 * rng.uniform(4.5, 5.5)), float(phi1)


def draw_batch_case(rng: Rng, real_count: int, synthesized_count: int) -> Case:
    """Return a case with random real and synthesized batches, and discriminator parameters."""
    x_real, x_syn = rng.uniform(5, 9, (1, real_count)), rng.uniform(1, 5, (1, synthesized_count))
    return Case(x_real, x_syn, *draw_discriminator_parameters(rng))


def draw_latent_case(rng: Rng, batch_size: int) -> Case:
    """Return a case with random latent variables, theta and discriminator parameters."""
    return Case(
        rng.uniform(-2, 2, (1, batch_size)), rng.uniform(2, 4), *draw_discriminator_parameters(rng)
    )


def compute_negative_log_likelihood(probabilities: Array) -> float:
    return float(-np.log(probabilities).sum())


discriminator_loss = Exercise(
    worksheet,
    ref.compute_discriminator_loss,
    equation="15.3",
    checks=[
        Close(rtol=RTOL),
        Advice(
            Close(lambda rng: [draw_batch_case(rng, 4, 7)], rtol=RTOL),
            "The function fails for batches of other sizes, such as 4 real and 7 synthesized "
            "examples.",
        ),
    ],
    placeholder=0,
    provided={"generator": run_generator, "discriminator": run_discriminator, "sig": sigmoid},
    hints=[
        "The discriminator's output is already the probability that the example is real.",
        "With that output p, a real example adds -log(p), and a synthesized one adds -log(1 - p).",
    ],
)


@discriminator_loss.cases
def generate_discriminator_cases(rng: Rng) -> Iterator[Case]:
    yield Case(EVENLY_SPACED_BATCH + 3, EVENLY_SPACED_BATCH, -2, 1)
    for _ in range(3):
        yield draw_batch_case(rng, BATCH_SIZE, BATCH_SIZE)


@discriminator_loss.mistake
def each_batch_averaged(x_real: Array, x_syn: Array, *phi: float) -> float:
    """You average over each batch. The notebook's loss is the sum over the examples."""
    return ref.compute_discriminator_loss(x_real, x_syn, *phi) / x_real.size


@discriminator_loss.mistake
def all_averaged(x_real: Array, x_syn: Array, *phi: float) -> float:
    """You average over all the examples. The notebook's loss is their sum."""
    return each_batch_averaged(x_real, x_syn, *phi) / 2


@discriminator_loss.mistake
def labels_swapped(x_real: Array, x_syn: Array, *phi: float) -> float:
    """The labels are swapped. The discriminator gives the probability of being real."""
    return ref.compute_discriminator_loss(x_syn, x_real, *phi)


@discriminator_loss.mistake
def real_examples_left_out(x_real: Array, x_syn: Array, *phi: float) -> float:
    """Only the synthesized examples are included. The real examples contribute little in the
    notebook's own test, but they are one of the two terms of the loss.
    """
    return compute_negative_log_likelihood(1 - run_discriminator(x_syn, *phi))


@discriminator_loss.mistake
def real_examples_rewarded(x_real: Array, x_syn: Array, *phi: float) -> float:
    """The real examples' term has the wrong sign. Both terms are negative log probabilities."""
    return compute_negative_log_likelihood(
        1 - run_discriminator(x_syn, *phi)
    ) - compute_negative_log_likelihood(run_discriminator(x_real, *phi))


@discriminator_loss.mistake
def all_labelled_real(x_real: Array, x_syn: Array, *phi: float) -> float:
    """The synthesized examples are scored as real. Their label's probability is 1 - output."""
    return compute_negative_log_likelihood(run_discriminator(np.append(x_real, x_syn), *phi))


@discriminator_loss.mistake
def sigmoid_twice(x_real: Array, x_syn: Array, *phi: float) -> float:
    """The sigmoid is applied twice. The notebook's discriminator already includes it."""
    real, synthesized = run_discriminator(x_real, *phi), run_discriminator(x_syn, *phi)
    return ref.compute_discriminator_loss(real, synthesized, 0, 1)


generator_loss = Exercise(
    worksheet,
    ref.compute_generator_loss,
    equation="15.4",
    checks=[
        Close(rtol=RTOL),
        Advice(
            Close(lambda rng: [draw_latent_case(rng, 4)], rtol=RTOL),
            "The function works only for a batch size of 10.",
        ),
    ],
    placeholder=1,
    hints=[
        "Generate the examples from z and theta first, and pass them to the discriminator.",
        "This is the synthesized examples' term of the discriminator's loss.",
    ],
)


@generator_loss.cases
def generate_generator_cases(rng: Rng) -> Iterator[Case]:
    yield Case(EVENLY_SPACED_BATCH, 3.0, -2, 1)
    for _ in range(3):
        yield draw_latent_case(rng, BATCH_SIZE)


@generator_loss.mistake
def sign_of_the_book(z: Array, *parameters: float) -> float:
    """This has the sign of equation 15.5, which is minimized. The notebook maximizes its loss, so
    it asks for the negative log probability.
    """
    return -ref.compute_generator_loss(z, *parameters)


@generator_loss.mistake
def non_saturating(z: Array, theta: float, *phi: float) -> float:
    """This is the negative log probability of being real. The task uses the probability of being
    synthesized, which is one minus the discriminator's output.
    """
    return compute_negative_log_likelihood(run_discriminator(run_generator(z, theta), *phi))


@generator_loss.mistake
def averaged(z: Array, *parameters: float) -> float:
    """You average over the batch. The notebook's loss is the sum."""
    return ref.compute_generator_loss(z, *parameters) / z.size


@generator_loss.mistake
def generator_skipped(z: Array, theta: float, *phi: float) -> float:
    """The discriminator receives z itself. It should receive the output of the generator."""
    return ref.compute_generator_loss(z, 0, *phi)


@generator_loss.mistake
def second_sigmoid(z: Array, theta: float, *phi: float) -> float:
    """The sigmoid is applied twice. The notebook's discriminator already includes it."""
    return compute_negative_log_likelihood(
        1 - sigmoid(run_discriminator(run_generator(z, theta), *phi))
    )
