import signal
import subprocess
import sys

import pytest

from support import LOSS, RELU, WRONG_RELU, create_notebook, restore_interrupt_signal, run_cli


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_each_save_is_graded_and_a_half_saved_file_is_survived(write_file):
    path = write_file("work.ipynb", create_notebook(WRONG_RELU))
    command = [sys.executable, "-m", "udl_grader", "3.1/ReLU", path, "--watch"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    streams["preexec_fn"] = restore_interrupt_signal
    with subprocess.Popen(command, **streams) as watcher:

        def wait_for(text):
            assert any(text in line for line in watcher.stdout)

        try:
            wait_for("failed")
            write_file("work.ipynb", create_notebook(RELU)[:40])
            wait_for("JSON")
            write_file("saving", create_notebook(RELU)).replace(path)
            wait_for("1 of 1 points")
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait(30) == 130
        finally:
            watcher.kill()


def test_a_directory_shows_progress_by_chapter_and_what_is_next(write_file, tmp_path):
    write_file(
        "three.ipynb", create_notebook("# udl-grade: 3.1/ReLU,3.1/least_squares_loss", RELU, LOSS)
    )
    write_file("five.ipynb", create_notebook("# udl-grade: 5.3", "def softmax(z): return z"))
    lines = [line.split() for line in run_cli(".", cwd=tmp_path).stdout.splitlines()]
    assert ["ch3", "#" * 20, "2", "of", "2"] in lines
    assert ["ch5", "." * 20, "0", "of", "3"] in lines
    assert ["Next:", "5.3/softmax,", "at", "five.ipynb,", "cell", "3,", "line", "1"] in lines
