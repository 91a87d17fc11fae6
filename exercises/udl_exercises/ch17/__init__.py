"""Chapter 17: variational autoencoders."""

from udl_exercises.ch17 import bound, importance, latent, mixtures, score_function

WORKSHEETS = [
    latent.worksheet,
    score_function.worksheet,
    importance.worksheet,
    mixtures.worksheet,
    bound.worksheet,
]
