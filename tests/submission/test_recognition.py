import os

import pytest

from support import LOSS, RELU, ROOT, WRONG_RELU, create_notebook, get_statuses
from udl_exercises.handouts import HANDOUTS
from udl_grader.analysis.document import Document
from udl_grader.authoring.starter import create_python_starter
from udl_grader.grading.selection import NotRecognizedError
from udl_grader.registry.catalog import load_catalog
from udl_grader.submission.recognition import Recognizer

SCAFFOLDING = {h.worksheet: "\n".join(f"{n} = None" for n in h.provides.split()) for h in HANDOUTS}
BERNOULLI = "def compute_likelihood(y, p):\n    return (y * p + (1 - y) * (1 - p)).prod()\n"
CATEGORICAL = "def compute_likelihood(y, p):\n    return p[y, range(len(y))].prod()\n"


@pytest.mark.parametrize("handout", HANDOUTS, ids=lambda handout: handout.worksheet)
def test_no_handout_is_taken_for_another(handout, write_file):
    stubs = "".join(f"def {name}(): pass\n" for name in handout.answers.split())
    document = Document(write_file("a", create_notebook(SCAFFOLDING[handout.worksheet], stubs)))
    assert Recognizer(HANDOUTS).match_document(document).worksheet_ids == {handout.worksheet}


def test_a_notebook_is_recognized_whatever_it_is_called(grader, write_file):
    report = grader.grade(
        None, [write_file("Copy of 5_1.txt", create_notebook(SCAFFOLDING["5.2"], BERNOULLI))]
    )
    assert {result.id[:3] for result in report.exercises} == {"5.2"}
    assert report.score == 1


@pytest.mark.parametrize("other", ["3.2", "7.2"])
def test_a_copy_that_the_book_provides_earns_nothing(grader, write_file, other):
    path = write_file("a.ipynb", create_notebook(SCAFFOLDING[other], RELU, LOSS * (other == "7.2")))
    assert grader.grade("3.1", [path]).score == 0


def test_our_own_exercises_can_be_added_to_a_notebook(grade_exercise):
    work = create_notebook(SCAFFOLDING["3.4"], "from numpy import tanh")
    assert grade_exercise("3.activations/tanh", work).status == "passed"


def test_notebooks_pasted_together_keep_their_own_names(grader, write_file):
    cells = SCAFFOLDING["5.2"], "def bernoulli_distribution(): pass", BERNOULLI
    cells += SCAFFOLDING["5.3"], "def softmax(): pass", CATEGORICAL
    found = get_statuses(grader.grade(None, [write_file("a.ipynb", create_notebook(*cells))]))
    assert found["5.2/compute_likelihood"] == found["5.3/compute_likelihood"] == "passed"


@pytest.mark.parametrize(
    "code",
    [
        BERNOULLI.replace("likelihood", "likelihood_5_2"),
        f"# udl-grade: 5.2\n{BERNOULLI}",
        f"def bernoulli_distribution(y, p): pass\n{BERNOULLI}",
    ],
)
def test_a_shared_name_goes_to_the_worksheet_that_it_is_meant_for(grader, write_file, code):
    found = get_statuses(grader.grade("ch5", [write_file("a.py", code)]))
    assert [found[f"5.{n}/compute_likelihood"] for n in "123"] == [
        "unattempted",
        "passed",
        "unattempted",
    ]


def test_a_plain_file_is_recognized_by_its_functions(grader, write_file):
    report = grader.grade(None, [write_file("a.py", RELU + LOSS)])
    assert (report.score, report.max_score) == (2, 4)


def test_a_file_that_answers_nothing_asks_for_a_selection(grader, write_file):
    with pytest.raises(NotRecognizedError):
        grader.grade(None, [write_file("a.py", "print(1)")])


def test_of_two_candidates_the_better_counts_and_is_named(grader, write_file, tmp_path):
    write_file("a.py", "def ReLU(z): pass\ndef least_squares_loss(a, b): pass")
    write_file("b.py", f"{WRONG_RELU}def least_squares_loss(a, b): return 1")
    write_file("deep/C.IPYNB", create_notebook(RELU))
    relu, loss = grader.grade("3.1/ReLU,3.1/least_squares_loss", [tmp_path]).exercises
    assert (relu.status, os.path.basename(relu.location.file)) == ("passed", "C.IPYNB")
    assert (loss.status, os.path.basename(loss.location.file)) == ("failed", "b.py")


def test_a_directory_skips_ignored_files_and_notes_what_it_cannot_read(
    grader, write_file, tmp_path
):
    for hidden in ".ipynb_checkpoints/a.py", "env/lib/a.py", "__MACOSX/a.py":
        write_file(hidden, RELU)
    write_file("env/pyvenv.cfg", "")
    write_file("cut.ipynb", create_notebook(RELU)[:90])
    write_file("from Drive", create_notebook(LOSS))
    report = grader.grade("3.1/ReLU,3.1/least_squares_loss", [tmp_path])
    assert list(get_statuses(report).values()) == ["unattempted", "passed"]
    assert "cut.ipynb" in report.notes[0]


def test_the_seed_follows_the_code_alone(grader, write_file):
    def seed(content):
        return grader.grade("3.1/ReLU", [write_file("a", content)]).seed

    assert (
        seed(RELU)
        == seed(f"# A comment\n\n{RELU}")
        == seed(create_notebook(RELU))
        != seed(WRONG_RELU)
    )


@pytest.mark.parametrize(
    "chapter", sorted({e.worksheet.chapter for e in load_catalog().select_exercises("all")})
)
def test_a_starter_is_no_copy_of_a_notebook(write_file, chapter):
    text = create_python_starter("", load_catalog().select_exercises(chapter))
    assert Recognizer(HANDOUTS).match_document(Document(write_file("a.py", text))).copies == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/answers/*.py")), ids=lambda p: p.name)
def test_a_file_of_answers_is_no_copy_of_a_notebook(path):
    assert Recognizer(HANDOUTS).match_document(Document(path)).copies == []


def test_the_notebooks_seed_does_not_hide_an_example_that_is_never_drawn(grader, write_file):
    def status(draw):
        cells = "import numpy as np\nnp.random.seed(1)\nn_data = 15", f"resampled_indices = {draw}"
        path = write_file("a.ipynb", create_notebook(SCAFFOLDING["9.3"], *cells))
        return grader.grade("9.3/resampled_indices", [path]).exercises[0].status

    assert status("np.random.randint(0, n_data, n_data)") == "passed"
    assert status("np.random.default_rng(3).choice(n_data, n_data)") == "passed"
    assert status("np.random.randint(0, n_data - 1, n_data)") == "failed"


def test_a_filled_copy_of_a_cell_counts_below_the_blank_one(grader, write_file):
    cell = """beta = 0.6
momentum = 0
phi_all = np.tile([[-1.5], [6.5]], n_steps + 1)
for step in range(n_steps):
    batch_index = np.random.permutation(data.shape[1])[:batch_size]
    gradient = compute_gradient(*data[:, batch_index], phi_all[:, [step]])
    momentum = {}
    phi_all[:, [step + 1]] = phi_all[:, [step]] - alpha * momentum
print(phi_all)"""
    scaffolding = "gabor_deriv_phi0 = gabor_deriv_phi1 = draw_model = None"
    cells = scaffolding, cell.format(0), cell.format("beta * momentum + (1 - beta) * gradient")
    report = grader.grade("6.4/momentum_path", [write_file("a.ipynb", create_notebook(*cells))])
    assert report.score == 1
