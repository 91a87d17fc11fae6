import sys

import numpy as np

from udl_grader.worker.display_stubs import DisplayStub


def test_plots_are_recorded_as_they_were_when_drawn(monkeypatch):
    monkeypatch.setattr(sys, "udl_plots", [], raising=False)
    _, axes = DisplayStub().subplots()
    heights = np.ones(2)
    (line,) = axes.plot([0, 1], heights, "r-", label="first")
    heights[:] = 5
    line.set_color("k")
    axes.scatter(3, 4)
    first, second = sys.udl_plots
    assert (first[0], list(first[1]), first[2], second) == ([0, 1], [1, 1], "r-", [3, 4])


def test_plotting_does_nothing_without_a_listener():
    assert isinstance(DisplayStub().plot([0, 1]).plot.bar(), DisplayStub)
    assert not hasattr(sys, "udl_plots")
