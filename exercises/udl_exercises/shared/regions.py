"""The named mistake that all region challenges share."""

from udl_grader import Exercise
from udl_solutions.ch03.regions import Network


def add_dead_unit_mistake(exercise: Exercise) -> None:
    """Add the mistake `first_unit_dead` to `exercise`.

    `RegionCount` diagnoses every other cause of missing regions.
    """

    @exercise.mistake
    def first_unit_dead(*args: int) -> Network:
        """The weights and the bias of your first hidden unit are all zero, so it has no effect."""
        weights, biases = exercise.reference(*args)
        weights[0][0] = biases[0][0] = 0
        return weights, biases
