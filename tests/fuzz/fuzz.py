"""Coverage-guided fuzzing of the two things that read untrusted bytes. Needs `pip install atheris`.

PYTHONPATH=tests python tests/fuzz/fuzz.py replies -max_total_time=600
PYTHONPATH=tests python tests/fuzz/fuzz.py submissions -max_total_time=600
"""

import struct
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["udl_grader"]):
    import invariants
    from udl_grader.protocol import serialization

from support import MISTAKES, RELU, create_notebook

WORK_DIRECTORY = Path(tempfile.mkdtemp())
CELLS = "def compute_loss(): pass\nphi0 = 1; phi1 = [2]\nphi1[0] += x_line\nprint(phi0, all_losses)"
SEEDS = {
    "replies": [
        serialization.encode_reply([value, fault, "text", [0], ["remark"]])[12:]
        for value in (
            np.arange(3.0),
            [np.ones((2, 1), bool), 2],
            {"a": 1, (1,): None},
            object(),
            1j,
        )
        for fault in (None, ["Error", "message", [["cell", 1]]])
    ],
    "submissions": [
        text.encode()
        for text in (
            MISTAKES.read_text(),
            CELLS,
            create_notebook(f"%%time\n{RELU}", f"!ls\n{CELLS}"),
        )
    ],
}


def fuzz_replies(data):
    # Most inputs get a valid header, or few would reach the decoder.
    tree_size = data.rfind(b'"]]') + 3 if b'"]]' in data else len(data)
    assert invariants.is_decoded_safely(
        struct.pack("<4sII", b"udl1", tree_size, len(data) - tree_size) + data
    )
    assert invariants.is_decoded_safely(data)


def fuzz_submissions(data):
    (WORK_DIRECTORY / "work").write_bytes(data)
    assert invariants.is_read_safely(WORK_DIRECTORY / "work")


if __name__ == "__main__":
    target, corpus = sys.argv.pop(1), WORK_DIRECTORY / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup(
        [*sys.argv, str(corpus), f"-artifact_prefix={WORK_DIRECTORY}/", "-timeout=5"],
        globals()[f"fuzz_{target}"],
    )
    atheris.Fuzz()
