"""Two small handouts with fingerprints, and a plugin that grades them."""

import json

import numpy as np

from udl_grader import Case, Cells, Exercise, Handout, Worksheet, create_fingerprint, hookimpl
from udl_grader.registry.catalog import Catalog
from udl_grader.registry.loading import Plugin

SETUP = """import numpy as np
import scipy.special as special_functions
import matplotlib.pyplot as plt
# The readings of one thermometer over a day
readings = np.array([3.0, 5.5, 9.0, 7.25])
reading_times = np.arange(len(readings))
baseline_offset = 2.0
def plot_readings(values, label=None):
    # Draws one series against the time of day
    figure, axes = plt.subplots()
    axes.plot(reading_times, values, label=label)
    axes.set_ylabel("Temperature")"""
FUNCTION_STUB = """def rescale(values, gain):
    # TODO: multiply the values by the gain
    result = np.zeros_like(values)
    return result"""
PLOT = "plot_readings(rescale(readings, 2), label='doubled')"
TOP_LEVEL_STUB = """# TODO: subtract the offset from the readings
corrected = np.zeros_like(readings)
plot_readings(corrected, label='corrected')"""
CELLS = [SETUP, FUNCTION_STUB, PLOT, TOP_LEVEL_STUB]
OLD_CELLS = [SETUP, FUNCTION_STUB.replace("multiply", "divide"), PLOT, TOP_LEVEL_STUB]
SOLUTION = (
    "def rescale(values, gain):\n    # Model answer\n    result = values * gain\n    return result"
)
SOLVED_CELLS = [SETUP, SOLUTION, PLOT, TOP_LEVEL_STUB]
OTHER_CELLS = [
    SETUP,
    "\n".join(f"weight_of_sensor_{n} = {n} / 10  # measured in trial {n}" for n in range(8)),
    "def blend(first, second):\n    # TODO: average the two series\n    return first",
]


def create_copy(cells, heading="Week 1: Thermometers"):
    """Return the JSON of a notebook with `heading` and the code `cells`."""
    markdown = [{"cell_type": "markdown", "source": f"# {heading}"}] if heading else []
    return json.dumps({"cells": markdown + [{"cell_type": "code", "source": c} for c in cells]})


def rescale(values, gain):
    """Multiply the values by the gain."""
    return values * gain


def corrected(readings, baseline_offset):
    """Subtract the offset from the readings."""
    return readings - baseline_offset


def blend(first, second):
    """Average the two series."""
    return (first + second) / 2


def generate_cases(rng):
    return [Case(rng.normal(size=4), float(rng.uniform(2, 3))) for _ in range(3)]


class SamplePlugin:
    def __init__(self):
        self.worksheets = [Worksheet("week1", "Thermometers"), Worksheet("week2", "Sensors")]
        first, second = self.worksheets
        exercise = Exercise(first, rescale, generate_cases, placeholder=0)
        exercise.variant_before("2025-01-01")(lambda values, gain: values / gain)
        Exercise(
            first, corrected, generate_cases, returns="corrected", placeholder=0, cells=Cells()
        )
        Exercise(second, blend, lambda rng: [Case(np.ones(2), rng.normal(size=2))])

    @hookimpl
    def udl_worksheets(self):
        return self.worksheets

    @hookimpl
    def udl_handouts(self):
        versions = [("2024-01-01", create_copy(OLD_CELLS)), ("2025-01-01", create_copy(CELLS))]
        versions.append(("2025-06-01", create_copy(SOLVED_CELLS)))
        first = create_fingerprint([(date, text.encode()) for date, text in versions])
        other_text = create_copy(OTHER_CELLS, "Week 2: Sensors")
        second = create_fingerprint([("2025-01-01", other_text.encode())])
        return [
            Handout("week1", "Thermometers", "rescale", "plot_readings", fingerprint=first),
            Handout("week2", "Sensors", "blend", "plot_readings", fingerprint=second),
        ]


def create_sample_catalog():
    return Catalog([Plugin("sample", SamplePlugin())])
