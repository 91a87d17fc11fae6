"""Chapter 12: transformers."""

from udl_exercises.ch12 import attention, backward, decoding, heads, models, tokenization

WORKSHEETS = [
    heads.single_head_worksheet,
    heads.multihead_worksheet,
    tokenization.worksheet,
    decoding.worksheet,
    attention.worksheet,
    backward.worksheet,
    models.worksheet,
]
