import pytest

from support import IMPORTS, RELU, create_notebook

FATAL = "import os\nos._exit(3)\n"
USES_LOW = "def ReLU(z):\n    return np.maximum(z, low[0])\n"
RIGHT = {
    "unneeded statements": f"{FATAL}while True: pass\n{RELU}ReLU(1 / 0)",
    "import that is missing": f"import no_such_thing, numpy as np\nlow = [0]\n{USES_LOW}",
    "constant after the function": f"{USES_LOW}low = [0]",
    "constant reused after the first call": f"low = [0]\n{USES_LOW}ReLU(np.ones(1))\nlow = [5]",
    "constant changed before the first call": f"low = [5]\n{USES_LOW}low = [0]\nReLU(np.ones(1))",
    "item assigned": f"low = [5]\nlow[0] = 0\n{USES_LOW}",
    "method called": f"low = []\nlow.append(0)\n{USES_LOW}",
    "changed through an alias": f"low = [5]\nsame = low\nsame[0] = 0\n{USES_LOW}",
    "changed in a loop": f"low = [5]\nfor row in (low,):\n    row[0] = 0\n{USES_LOW}",
    "changed by a function": f"def reset(a):\n    a[0] = 0\nlow = [5]\nreset(low)\n{USES_LOW}",
    "changed by NumPy": f"low = np.ones(1)\nnp.copyto(low, 0)\n{USES_LOW}",
    "set through global": f"def setup():\n    global low\n    low = [0]\nsetup()\n{USES_LOW}",
    "augmented": f"low = np.ones(1)\nlow -= 1\n{USES_LOW}",
    "set in a branch": f"low = [0]\nif False:\n    low = [5]\n{USES_LOW}",
    "only drawn": f"low = [0]\ndef draw(a):\n    while True: print(a)\ndraw(low)\n{USES_LOW}",
    "helper mended later": "def h(z): return z\ndef ReLU(z): return h(z)\nReLU(1)\n"
    "def h(z): return z.clip(0)",
    "name reused for a value": f"{RELU}ReLU = np.ones(3)",
    "name reused for its result": f"{RELU}ReLU = ReLU(np.ones(3))",
    "name reused for a figure": f"{RELU}ReLU = plt.figure()",
    "name reused in a loop": f"{RELU}for ReLU in range(10**12): pass",
    "name reused for a file": f"{RELU}with open('log', 'w') as ReLU:\n    ReLU.write('')",
    "attribute set": "def ReLU(z):\n    return z.clip(ReLU.low)\nReLU.low = 0",
    "progress bar": "from tqdm.auto import tqdm, trange\ndef ReLU(z):\n    for _ in trange(1):\n"
    "        return np.array([max(v, 0) for v in tqdm(z, desc='z')])",
    "wrapped": "def ReLU(z):\n    return max(z, 0.0)\nReLU = np.vectorize(ReLU)",
    "stub replaced by a lambda": "def ReLU(z):\n    pass\nReLU = lambda z: z.clip(0)",
    "star import": "from numpy import *\ndef ReLU(z):\n    return maximum(z, 0)",
    "import with a fallback": "try:\n    from nowhere import top\nexcept ImportError:\n"
    "    top = np.maximum\ndef ReLU(z):\n    return top(z, 0)",
    "class": "class A:\n    low = 0\n    def __call__(self, z):\n        return z.clip(self.low)\n"
    "ReLU = A()",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass A:\n    low: float = 0\n"
    "def ReLU(z):\n    return z.clip(A().low)",
    "default argument": "LOW = 0\ndef ReLU(z, low=LOW):\n    return z.clip(low)\nLOW = 5",
    "plots inside": "def ReLU(z):\n    fig, (a, b, c) = plt.subplots(3)\n    a.plot(z)\n"
    "    plt.rcParams['x'] = 1\n    plt.show()\n    return z.clip(0)",
    "long sum": "def ReLU(z):\n    return z.clip(0)" + " + 0" * 200,
}


@pytest.mark.parametrize("code", RIGHT.values(), ids=RIGHT)
def test_the_answer_gets_what_it_needs_and_nothing_else_runs(grade_exercise, code):
    found = grade_exercise("3.1/ReLU", f"{IMPORTS}\n{code}\n")
    assert found.status == "passed", found


def test_cells_that_were_run_out_of_order(grade_exercise):
    cells = "low = np.zeros(size)", USES_LOW, "size = 1", IMPORTS
    assert grade_exercise("3.1/ReLU", create_notebook(*cells)).status == "passed"


def test_a_failing_statement_is_blamed_only_by_the_answer_that_needs_it(grade_exercise):
    found = grade_exercise("3.1/ReLU", f"import numpy as np\nlow = [1 / 0]\n{USES_LOW}")
    assert (found.status, found.location.line) == ("failed", 2)
    assert "ZeroDivisionError" in found.message


@pytest.mark.parametrize(
    "main",
    [
        "from tools import floor, broken\ndef ReLU(z): return floor(z)",
        "import tools\ndef ReLU(z): return tools.floor(z)",
        "import tools as t\nReLU = t.floor",
        "from tools import *\ndef ReLU(z): return floor(z)",
        "from .tools import floor as ReLU",
        "from . import tools\nReLU = tools.floor",
        "from lib.deep import floor as ReLU",
        "import lib.deep\ndef ReLU(z): return lib.deep.floor(z)",
        "from lib import deep\ndef ReLU(z): return deep.floor(z)",
        "def ReLU(z):\n    from tools import floor\n    return floor(z)",
    ],
)
def test_a_sibling_module_is_sliced_too(grade_exercise, write_file, main):
    write_file(
        "tools.py", f"import work\nLOW = 0\n{FATAL}def broken(:\ndef floor(z): return z.clip(LOW)"
    )
    write_file("lib/deep.py", "from tools import floor")
    write_file("numpy.py", FATAL)
    assert grade_exercise("3.1/ReLU", main).status == "passed"


def test_an_answer_can_read_its_own_data(grader, write_file, tmp_path):
    write_file("repo/data/low.txt", "0")
    write_file(
        "repo/a.py",
        "import numpy as np\nLOW = np.loadtxt('data/low.txt')\nReLU = lambda z: z.clip(LOW)",
    )
    assert grader.grade("3.1/ReLU", [tmp_path / "repo"]).score == 1
