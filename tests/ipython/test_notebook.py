"""`check` and `hint`, in a real kernel."""

import json
from types import SimpleNamespace

import pytest
from jupyter_client.manager import start_new_kernel

from support import LOSS, RELU, WRONG_RELU, create_notebook, get_statuses
from udl_grader.ipython import kernel
from udl_grader.ipython.history import CellRun, rebuild_cells

SCAFFOLD = "RelU_z = plot_all = None\ndef plot_neural(x, y): pass"
VERDICTS = "print(__import__('json').dumps({r.id: r.status for r in check(%s).exercises}))"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    manager, client = start_new_kernel(cwd=tmp_path_factory.mktemp("empty"))
    yield client
    client.stop_channels()
    manager.shutdown_kernel()


@pytest.fixture
def execute_cell(client):
    """Return a function that runs a cell as a front end does, and returns its outputs by kind."""

    def execute_cell(code, id=None, deleted=()):
        request = {"code": code, "silent": False, "store_history": True}
        metadata = {"cellId": id, "deletedCells": deleted} if id else {}
        message = client.session.msg("execute_request", request, metadata=metadata)
        client.shell_channel.send(message)
        output = {"text": "", "displays": [], "error": ""}
        while True:
            reply = client.get_iopub_msg(timeout=120)
            content = reply["content"]
            if reply["parent_header"].get("msg_id") != message["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                client.get_shell_msg(timeout=60)
                return output
            output["text"] += content.get("text", "")
            output["displays"] += [content["data"]] if "data" in content else []
            output["error"] += "".join(content.get("traceback", ""))

    execute_cell("get_ipython().history_manager.input_hist_raw[:] = ['']\n%reset -f")
    execute_cell(
        "import numpy as np\nfrom udl_grader import check, hint\nimport udl_grader.ipython.kernel as k; k._cell_ids.clear()"
    )
    return execute_cell


def list_verdicts(execute_cell, name=""):
    output = execute_cell(VERDICTS % name)
    assert not output["error"]
    return json.loads(output["text"])


@pytest.mark.parametrize("ids", [True, False])
def test_after_cells_are_run_again_it_agrees_with_the_saved_file(
    execute_cell, grader, write_file, ids
):
    wrong_loss = LOSS.replace("sum", "mean")
    for id, code in ("a", SCAFFOLD), ("b", WRONG_RELU), ("c", LOSS), ("b", RELU), ("c", wrong_loss):
        execute_cell(code, id if ids else None)
    saved = grader.grade(
        None, [write_file("saved.ipynb", create_notebook(SCAFFOLD, RELU, wrong_loss))]
    )
    assert list_verdicts(execute_cell) == get_statuses(saved)
    assert list_verdicts(execute_cell, "'relu'") == {"3.1/ReLU": "passed"}


def test_the_definition_that_ran_last_is_graded(execute_cell):
    for id, code in ("a", WRONG_RELU), ("b", RELU), ("a", WRONG_RELU):
        execute_cell(code, id)
    assert list_verdicts(execute_cell, "'3.1/ReLU'") == {"3.1/ReLU": "failed"}
    for id, code in ("b", WRONG_RELU), ("a", RELU):
        execute_cell(code, id)
    assert list_verdicts(execute_cell, "'3.1/ReLU'") == {"3.1/ReLU": "passed"}
    execute_cell("pass", "z", deleted=["a"])
    assert list_verdicts(execute_cell, "'3.1/ReLU'") == {"3.1/ReLU": "failed"}


def test_the_graded_cell_is_named_and_a_missing_one_is_explained(execute_cell):
    prompt = execute_cell(f"{RELU}print(len(get_ipython().history_manager.input_hist_raw) - 1)")
    output = execute_cell("a, _, b, _ = check('3.1').exercises\nprint(a.location.file, b.message)")
    assert output["text"].startswith(f"In [{prompt['text'].strip()}]")
    assert "not been run" in output["text"]


def test_the_report_is_shown_once_with_its_picture(execute_cell):
    execute_cell(SCAFFOLD + "\n" + WRONG_RELU)
    (display,) = execute_cell("check('ReLU')")["displays"]
    assert "<svg" in display["text/html"]
    assert "failed" in display["text/plain"]


def test_it_leaves_variables_generators_and_plots_alone(execute_cell):
    execute_cell(
        "def dropout_activations(h, *rest):\n    np.random.seed(5)\n    return h * np.random.rand()"
    )
    execute_cell("import matplotlib.pyplot as plt, random, copy")
    output = execute_cell(
        "def state(): return sorted(globals()), random.getstate(), np.random.get_state()[1].tobytes(), np.random.get_state()[2:], plt.get_fignums()\n"
        "figure = before = plt.figure()\nbefore = state()\n"
        "print(check('dropout_activations').exercises[0].status, state() == before)"
    )
    assert output["text"] == "failed True\n"


def test_on_colab_the_page_is_asked_for_the_notebook(execute_cell):
    output = execute_cell(
        "import sys, types\nspace = types.SimpleNamespace\n"
        f"reply = {{'ipynb': {create_notebook(SCAFFOLD, RELU)}}}\n"
        "sys.modules['google.colab'] = space(_message=space(blocking_request=lambda *a, **k: reply))\n"
        "print(check().exercises[0].location.cell)\nreply = None\n"
        "print(check('3.1/ReLU').exercises[0].status)\ndel sys.modules['google.colab']"
    )
    assert output["text"].split() == ["3", "unattempted"]


def test_hints_come_one_at_a_time(execute_cell):
    execute_cell(
        "def softmax(z): pass\ndef categorical_distribution(): pass\nlambda_model = lambda_train = shallow_nn = 0"
    )
    first, second = (execute_cell("hint('softmax')")["text"] for _ in range(2))
    assert ("Hint 1" in first, "Hint 2" in first, "Hint 2" in second) == (True, False, True)
    assert "5.3/softmax" in first


@pytest.mark.parametrize(
    ("call", "expected_text"),
    [
        ("check('sigmoid')", "Name one of 3.4/sigmoid, 5.2/sigmoid"),
        ("check('heavyside')", "Did you mean heaviside?"),
        ("check(print)", 'in quotes, as in "print"'),
    ],
)
def test_wrong_usage_gets_a_line_and_no_traceback(execute_cell, call, expected_text):
    error = execute_cell(call)["error"]
    assert expected_text in error
    assert "\n" not in error


def test_an_edited_cell_of_top_level_code_keeps_its_position():
    stub, later = "# Fill in\n# TODO\nbeta = 0", "# Another\n# TODO again\nbeta = 5"
    edited = stub.replace("0", "1")
    assert [run.text for run in rebuild_cells(map(CellRun, [stub, later, edited]))] == [
        edited,
        later,
    ]


def test_cells_that_only_look_alike_are_all_kept():
    texts = [f"# Start\nphi = {n}\nalpha = 1" for n in range(3)]
    assert [run.text for run in rebuild_cells(map(CellRun, texts))] == texts


def test_a_cell_that_was_first_run_too_early_moves_to_where_it_works():
    texts = ["y = 2 * x", "x = 1", "y = 2 * x"]
    assert [run.text for run in rebuild_cells(map(CellRun, texts, "bab"))] == texts[1:]


@pytest.mark.parametrize("metadata", [{"cellId": "a"}, {"colab": {"cell_id": "a"}}])
def test_cell_id_is_read_from_jupyter_and_colab_requests(monkeypatch, metadata):
    history = SimpleNamespace(input_hist_raw=["", "x = 1"])
    shell = SimpleNamespace(parent_header={"metadata": metadata}, history_manager=history)
    monkeypatch.setattr(kernel, "get_shell", lambda: shell)
    monkeypatch.setattr(kernel, "_cell_ids", {})
    kernel.read_notebook()
    history.input_hist_raw.append("print('something else entirely')")
    assert kernel.read_notebook()[0].code == history.input_hist_raw[-1]
