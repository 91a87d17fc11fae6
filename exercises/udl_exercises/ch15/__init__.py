"""Chapter 15: generative adversarial networks."""

from udl_exercises.ch15 import distances, toy, training, transport

WORKSHEETS = [toy.worksheet, transport.worksheet, distances.worksheet, training.worksheet]
