"""Times every way of using udl-grade, sandbox on, as ratios to `python -c "import numpy"`.

Run it on Linux, with the Python of an ordinary install of ".[test]": an editable one may have no
cached bytecode.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import workloads
from peers import time_peers
from timing import (
    BASELINE_COMMAND,
    UDL_GRADE,
    measure_job,
    print_row,
    report_timing,
    run_command,
    time_call,
)
from workloads import EXAMPLE, ROOT, create_notebook, create_sources_like_3_1, create_student_copy

import udl_grader


def create_cli_job(*args, **options):
    return partial(run_command, [UDL_GRADE, *args], **options)


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def time_commands(directory, text):
    notebook_path, mistakes_path = (
        write_file(directory / "work.ipynb", text),
        ROOT / "examples/mistakes.py",
    )
    starter_paths = (directory / f"{n}.py" for n in itertools.count())
    report_timing("import numpy", partial(run_command, BASELINE_COMMAND))
    report_timing("ch3 examples/submission.py", create_cli_job("ch3", EXAMPLE), 30)
    report_timing("notebook 3.1", create_cli_job(notebook_path), 30)
    report_timing("examples/mistakes.py", create_cli_job(mistakes_path))
    report_timing(
        "examples/mistakes.py --format html", create_cli_job(mistakes_path, "--format", "html")
    )
    report_timing(
        "pytest --udl ch3 examples/submission.py",
        partial(
            run_command, [sys.executable, "-m", "pytest", "--udl", "ch3", EXAMPLE], cwd=directory
        ),
        5,
    )
    report_timing("--help", create_cli_job("--help"))
    report_timing("list ch3", create_cli_job("list", "ch3"))
    report_timing("list", create_cli_job("list"))
    report_timing("init ch3", lambda: create_cli_job("init", "ch3", "-o", next(starter_paths))())
    report_timing("verify ch3", create_cli_job("verify", "ch3"), 1)


def time_repeated_runs(directory, text):
    from jupyter_client.manager import run_kernel

    notebook_path, versions = (
        write_file(directory / "work.ipynb", text),
        (create_student_copy(n, text) for n in itertools.count()),
    )
    report_timing(
        "grade(), again", partial(time_call, partial(udl_grader.grade, None, notebook_path))
    )
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([UDL_GRADE, notebook_path, "--watch"], **streams) as watcher:

        def wait_for_report():
            return any("Watching" in line for line in watcher.stdout)

        def time_save():
            write_file(directory / "saving", next(versions)).replace(notebook_path)
            return time_call(wait_for_report)

        wait_for_report()
        report_timing("--watch, from a save to its report", time_save)
        watcher.terminate()
    with run_kernel() as kernel:

        def execute_cell(code):
            reply = kernel.execute_interactive(code, output_hook=lambda message: None)
            assert code.count("check") == 0 or reply["content"]["status"] == "ok", reply

        for source in workloads.read_sources(notebook_path):
            execute_cell(source)
        report_timing(
            "check(), the first time",
            partial(time_call, partial(execute_cell, "from udl_grader import check\ncheck()")),
            1,
        )
        report_timing("check(), again", partial(time_call, partial(execute_cell, "check()")))


def time_worksheets(directory, text):
    ratios = {}
    for worksheet, correct_sources, wrong_sources in workloads.generate_worksheet_answers():
        for verdict, sources in ("right", correct_sources), ("wrong", wrong_sources):
            for suffix, content in (
                (".py", "\n\n".join(sources)),
                (".ipynb", create_notebook(sources, 6)),
            ):
                path = write_file(directory / f"work{suffix}", content)
                ratios.setdefault(f"{verdict} {suffix}", {})[worksheet.id] = measure_job(
                    create_cli_job(worksheet.id, path), 1
                )
    for kind, timings in ratios.items():
        print_row(
            f"{len(timings)} worksheets, {kind}: median",
            *map(statistics.median, zip(*timings.values(), strict=True)),
        )
        for id in sorted(timings, key=lambda id: -timings[id][1])[:3]:
            print_row(f"  {id}", *timings[id])


def time_large_inputs(directory, text):
    for name, cell_count, image_count in (
        ("4 MB", 6, 100),
        ("40 MB", 6, 1000),
        ("200 cells", 200, 6),
        ("2,000 cells", 2000, 6),
    ):
        report_timing(
            f"a notebook of {name}",
            create_cli_job(
                write_file(
                    directory / "big.ipynb",
                    create_notebook(create_sources_like_3_1(cell_count), image_count),
                )
            ),
            5,
        )
    worksheets = [
        (worksheet, correct_sources)
        for worksheet, correct_sources, _ in workloads.generate_worksheet_answers()
        if worksheet.id[-1].isdigit()
    ]
    for worksheet, correct_sources in worksheets:
        write_file(
            directory / f"repository/{worksheet.id}.ipynb",
            create_notebook([f"# udl-grade: {worksheet.id}", *correct_sources], 6),
        )
    subprocess.run([sys.executable, "-m", "venv", directory / "repository/env"], check=True)
    report_timing(
        f"a repository of {len(worksheets)} notebooks and a virtual environment",
        create_cli_job(directory / "repository"),
        3,
    )


def time_classes(directory, text):
    for count in 1000, 10_000:
        for student in range(count):
            write_file(directory / f"class/s{student}.ipynb", create_student_copy(student, text))
        job = create_cli_job(
            "class", "3.1", directory / "class", "-o", directory / "out", exit_codes=(0,)
        )
        report_timing(f"class, each of {count:,}", job, 1, count)
        report_timing("  again, with nothing changed", job, 1, count)
        shutil.rmtree(directory / "out")


SECTIONS = {
    "commands": time_commands,
    "repeated": time_repeated_runs,
    "worksheets": time_worksheets,
    "large": time_large_inputs,
    "classes": time_classes,
    "peers": time_peers,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--notebook", type=Path, help="a filled-in 3.1, in place of one made here")
    options = parser.parse_args()
    text = (
        options.notebook.read_text()
        if options.notebook
        else create_notebook(create_sources_like_3_1(), 6)
    )
    print(f"{'job':<58}{'ms':>9}{'ratio':>8}{'MB':>6}")
    for section in options.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as directory:
            SECTIONS[section](Path(directory), text)
