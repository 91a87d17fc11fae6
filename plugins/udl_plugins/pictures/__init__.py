"""The built-in pictures of an answer."""

from collections.abc import Iterator

from udl_grader import Evidence, Picture
from udl_plugins.pictures import arrays, curves, regions


def create_pictures(evidence: Evidence) -> Iterator[Picture]:
    """Yield the regions of a network and, for a failure, pictures of what is wrong."""
    yield from regions.draw_regions(evidence)
    if not evidence.wrong:
        return
    yield from arrays.draw_gradient_errors(evidence)
    custom_picture = evidence.exercise.picture
    if (
        picture := (custom_picture and custom_picture(evidence))
        or curves.draw_curve(evidence)
        or arrays.draw_differences(evidence)
    ):
        yield picture
