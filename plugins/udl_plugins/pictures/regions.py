"""Draws the linear regions of a network that a student built."""

from collections.abc import Iterator

from udl_grader import CountedNetwork, Evidence, Line, Map, Picture, Plot

_MAX_PIECES = 2000


def draw_regions(evidence: Evidence) -> Iterator[Picture]:
    """Yield a picture of the network that failed, or else of the one with most regions."""
    trial = evidence.trial
    drawable = [
        network
        for call, network in trial.exhibits
        if isinstance(network, CountedNetwork)
        and (call is trial.current or not evidence.wrong)
        and network.weights[0].shape[1] <= 2
        and network.regions.activation <= _MAX_PIECES
    ]
    if not drawable:
        return
    regions = max(drawable, key=lambda network: network.regions.linear).regions
    pieces = regions.pieces
    caption = (
        f"Your network has {regions.linear} linear region{'' if regions.linear == 1 else 's'}."
    )
    if pieces[0].corners.shape[1] == 2:
        color_note = (
            " Adjacent pieces of one color are one region." if len(pieces) > regions.linear else ""
        )
        yield Map(
            caption + color_note, [(piece.region, piece.corners.tolist()) for piece in pieces]
        )
        return
    ends = [[(float(x[0]), float((p.offset + p.slope @ x)[0])) for x in p.corners] for p in pieces]
    joints = [ends[n][0] for n in range(1, len(pieces)) if pieces[n].region != pieces[n - 1].region]
    line = Line([ends[0][0], *(right for _, right in ends)], joints if len(joints) < 100 else ())
    yield Plot(f"{caption} The dots are its joints.", "x", "y", line)
