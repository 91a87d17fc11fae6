"""Tests that the examples in the documentation work."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest

import udl_grader
from support import EXAMPLE, RELU, ROOT, create_notebook, run_cli
from udl_grader import create_zip, grade

DOCUMENTS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: path.name)
def test_the_python_in_the_documents_runs(document, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = document.read_text(encoding="utf-8")
    scope = {"__name__": "example"}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, scope)
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (document.parent / target).exists()


def test_the_report_in_the_readme_matches_the_output():
    command, expected_output = re.search(
        r"```\n\$ (.*?)\n(.*?)```", DOCUMENTS[0].read_text(encoding="utf-8"), re.DOTALL
    ).groups()
    assert expected_output in run_cli(*shlex.split(command)[1:], cwd=ROOT).stdout.replace("\\", "/")


def read_code_blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_catalog_is_up_to_date():
    generator = runpy.run_path(str(ROOT / "docs/generate_catalog.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["render_page"]()


def test_every_public_name_has_a_reference_entry():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    first_columns = " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))
    assert set(re.findall(r"`(\w+)", first_columns)) == set(udl_grader.__all__)


def test_the_documented_course_file_works(write_file):
    course = write_file("course.toml", *read_code_blocks("instructors.md", "toml"))
    assert grade("week3", EXAMPLE, course=course, staff=True).score == 12


def test_the_documented_plugin_implements_each_hook(write_file, tmp_path):
    plugin = write_file("extras.py", "\n".join(read_code_blocks("plugins.md", "python")))
    path = write_file(
        "class/7--Kim--a.py", "def exceed(n): return n + 9\ndef ReLU(z): return z.clip(0) ** 2"
    )
    assert run_cli("extras", path, "--plugin", plugin, "--format", "score").stdout == "1\n"
    assert grade("3.1/ReLU", path, plugins=[plugin]).exercises[0].diagnosis.name == "squared"
    run_cli(
        "class", "extras", path.parent, "-o", tmp_path / "out", "--plugin", plugin, "--accept-risk"
    )
    assert "Kim,1,1,1,7" in (tmp_path / "out/grades.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["students.md", "instructors.md", "ci.md"])
def test_the_documented_commands_run(page, write_file, tmp_path):
    content = create_notebook("RelU_z = plot_all = plot_neural = None", RELU).encode()
    for name in "3_1_Shallow_Networks_I.ipynb", "my-notebooks/a.ipynb":
        write_file(name, content)
    write_file("examples/submission.py", EXAMPLE.read_bytes())
    write_file("submissions.zip", create_zip({"ann_101_501_a.ipynb": content}))
    write_file("export.csv", "Student,ID,Section,Week 3 (7)\nAnn,101,A,")
    lines = [line for block in read_code_blocks(page, "sh") for line in block.splitlines()]
    # --watch and the cluster commands do not exit, and are tested elsewhere.
    commands = [line for line in lines if not re.search("--watch|dask|--scheduler", line)]
    assert commands
    for line in commands:
        program, *args = shlex.split(line.partition(" > ")[0], comments=True)
        module = {"udl-grade": "udl_grader", "pytest": "pytest"}[program]
        flags = ["--accept-risk"] * (args[0] == "class" and sys.platform != "linux")
        process = subprocess.run(
            [sys.executable, "-m", module, *args, *flags], cwd=tmp_path, capture_output=True
        )
        assert (process.returncode in (0, 1), process.stderr, bool(process.stdout)) == (
            True,
            b"",
            True,
        ), line
