"""The files that `udl-grade setup` writes for each platform."""

from collections.abc import Mapping
from pathlib import Path

from udl_grader import Platform, create_zip

Files = Mapping[str, bytes]
_FEEDBACK_ONLY = (
    "A student can edit them, so they give feedback only. For marks, use `udl-grade class`."
)
_CPU_TORCH_INDEX = b"--extra-index-url https://download.pytorch.org/whl/cpu\n"


def _read_template(name: str) -> bytes:
    return Path(__file__).with_name("files").joinpath(name).read_bytes().replace(b"\r\n", b"\n")


def _select_cpu_torch(bundle: Files) -> Files:
    """Return `bundle` with the index of the CPU build of torch, if it requires torch.

    pip prefers that build, whose version ends in `+cpu`. The default build for Linux has CUDA, and
    needs about 500 MB of memory where the CPU build needs about 210 MB.
    """
    requirements = bundle["requirements.txt"]
    if b"torch" not in requirements.splitlines():
        return bundle
    return {**bundle, "requirements.txt": _CPU_TORCH_INDEX + requirements}


def _add_entry_script(
    bundle: Files, platform: str, directory: str = "", script_name: str = "grade.py"
) -> Files:
    """Return `bundle` and the script that installs and runs it, with `directory` as a prefix."""
    script = _read_template("grade.py.in").replace(b"$platform", platform.encode())
    files = {script_name: script, **_select_cpu_torch(bundle)}
    return {directory + name: content for name, content in files.items()}


def _create_github_files(bundle: Files) -> Files:
    action_directory = ".github/actions/udl-grade/"
    return {
        ".github/workflows/udl-grade.yml": _read_template("workflow.yml"),
        f"{action_directory}action.yml": _read_template("action.yml"),
        **_add_entry_script(bundle, "github", action_directory),
    }


def _create_gitlab_files(bundle: Files) -> Files:
    return {
        ".gitlab-ci.yml": _read_template("gitlab-ci.yml"),
        **_add_entry_script(bundle, "gitlab", ".udl-grade/"),
    }


def _create_classroom50_files(bundle: Files) -> Files:
    return _add_entry_script(bundle, "classroom50", script_name="autograder.py")


def _create_gradescope_files(bundle: Files) -> Files:
    scripts = {name: _read_template(name) for name in ("setup.sh", "run_autograder")}
    return {"autograder.zip": create_zip({**scripts, **_select_cpu_torch(bundle)})}


PLATFORMS = [
    Platform(
        "github",
        _create_github_files,
        f"Commit these files to the students' template repository. {_FEEDBACK_ONLY}",
    ),
    Platform(
        "gitlab",
        _create_gitlab_files,
        f"Commit these files to the students' template project. {_FEEDBACK_ONLY}",
    ),
    Platform(
        "classroom50",
        _create_classroom50_files,
        "Commit these files to CLASSROOM/autograders/ASSIGNMENT/ in your Classroom 50 repository.",
    ),
    Platform(
        "gradescope",
        _create_gradescope_files,
        "Upload it under Configure Autograder. It contains a secret, so keep it from students. "
        "If your course file sets memory_mb, give the container at least 320 MB more than that.",
        secret=True,
    ),
]
