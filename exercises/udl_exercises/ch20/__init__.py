"""Chapter 20: why does deep learning work?"""

from udl_exercises.ch20 import attacks, capacity, depths, landscape, pruning, random_data

WORKSHEETS = [
    random_data.worksheet,
    depths.worksheet,
    pruning.worksheet,
    attacks.worksheet,
    capacity.worksheet,
    landscape.worksheet,
]
