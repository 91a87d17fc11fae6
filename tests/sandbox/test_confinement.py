"""Student code reaches nothing. Every target is a file, process or listener made here."""

import os
import socket
import stat
import subprocess
import sys
import textwrap

import pytest

import udl_exercises
import udl_solutions.ch01.maths
from sandbox_support import linux_only
from support import RELU, run_cli
from udl_grader import GraderError
from udl_grader.course.job import GradingOptions, Job
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process.backend import ProcessBackend
from udl_grader.sandbox.process.watchdog import SCRATCH_FAULT

PRELUDE = """\
import ctypes, os, signal, socket, subprocess, sys
def libc(name, *args):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*args) < 0:
        raise OSError(ctypes.get_errno(), "refused")
"""


@pytest.fixture
def run_code(grader, write_file):
    """Return a function that runs code in a right answer, and returns "done" or the error."""
    grader.config = grader.config._replace(timeout_seconds=20)

    def run_in_answer(code, required_guard=None):
        body = textwrap.indent(textwrap.dedent(code), "    ")
        path = write_file("student/a.py", f"{PRELUDE}def ReLU(z):\n{body}\n    return z.clip(0)\n")
        if (
            required_guard
            and required_guard not in grader.grade("3.1/ReLU", [write_file("b.py", RELU)]).guards
        ):
            pytest.skip(f"only {required_guard} stops this")
        (result,) = grader.grade("3.1/ReLU", [path]).exercises
        return "done" if result.status == "passed" else result.message

    return run_in_answer


@pytest.fixture
def protected_file(tmp_path):
    path = tmp_path / "protected_file.txt"
    path.write_text("private")
    before = path.stat()
    yield path
    after = path.stat()
    assert path.read_text() == "private"
    assert (after.st_mode, after.st_mtime_ns, after.st_ctime_ns) == (
        before.st_mode,
        before.st_mtime_ns,
        before.st_ctime_ns,
    )
    assert not path.with_name("new").exists()


@pytest.fixture
def other_pid():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process.pid
        assert process.poll() is None
        process.kill()


def test_ordinary_operations_are_allowed(run_code):
    code = """
        import decimal, tempfile, threading
        import scipy.special
        os.makedirs('a/b', exist_ok=True)
        with tempfile.TemporaryFile() as file, open('a/b/c', 'w') as other:
            file.write(b'x'), other.write('y')
        os.replace('a/b/c', 'a/b/d')
        thread = threading.Thread(target=scipy.special.erf, args=[z])
        thread.start(), thread.join()
        assert 'def ReLU' in open(__file__).read()
    """
    assert run_code(code) == "done"


@pytest.mark.parametrize(
    "code",
    [
        "open(V).read()",
        "os.listdir(os.path.dirname(V))",
        "open(V, 'a').write('x')",
        "open(NEW, 'w')",
        "os.mkdir(NEW)",
        "os.remove(V)",
        "os.rename(V, 'mine')",
        "os.link(V, 'mine')",
        "os.symlink(V, 'mine')",
        "os.truncate(V, 0)",
        "os.open(V, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(V, 0o777)",
        "os.utime(V, (0, 0))",
    ],
)
def test_the_users_files_are_inaccessible(run_code, protected_file, code):
    names = f"V, NEW = {str(protected_file)!r}, {str(protected_file.with_name('new'))!r}\n"
    assert run_code(names + code).startswith("PermissionError")


@linux_only
@pytest.mark.parametrize(
    ("code", "guard"),
    [
        ("libc('open', V, os.O_RDONLY)", "landlock"),
        ("libc('open', V, os.O_WRONLY)", "landlock"),
        ("libc('unlink', V)", "landlock"),
        ("libc('open', V, 3 | os.O_TRUNC)", "seccomp"),
        ("libc('truncate', V, 0)", "seccomp"),
        ("libc('chmod', V, 0o777)", "seccomp"),
        ("libc('utimes', V, None)", "seccomp"),
        ("libc('setxattr', V, b'user.a', b'b', 1, 0)", "seccomp"),
        ("libc('socket', socket.AF_INET, socket.SOCK_DGRAM, 0)", "seccomp"),
        ("libc('syscall', 425, 1, bytes(120))  # io_uring", "seccomp"),
        ("libc('memfd_create', b'a', 0)", "seccomp"),
        ("libc('fork') or os._exit(0)", "seccomp"),
        ("libc('execv', sys.executable.encode(), None)", "seccomp"),
        ("libc('kill', PID, 9)", "seccomp"),
        ("libc('ptrace', 16, PID, 0, 0)", "seccomp"),
        ("libc('prlimit', PID, 7, bytes(16), None)", "seccomp"),
        ("libc('fcntl', 0, 8, PID)  # F_SETOWN", "seccomp"),
        ("libc('setpriority', 0, PID, 19)", "seccomp"),
        ("libc('open', b'/proc/%d/environ' % PID, 0)", "landlock"),
        ("libc('open', b'/proc/%d/cmdline' % PID, 0)", "landlock"),
    ],
)
def test_bypassing_python_is_denied(run_code, protected_file, other_pid, code, guard):
    assert run_code(f"V, PID = {bytes(protected_file)!r}, {other_pid}\n{code}", guard).endswith(
        "refused"
    )


@pytest.mark.parametrize(
    "path",
    [
        udl_solutions.ch01.maths.__file__,
        udl_exercises.__file__,
        udl_solutions.ch01.maths.__spec__.cached,
    ],
)
def test_exercises_and_solutions_cannot_be_read(run_code, path):
    if not os.path.exists(path):
        pytest.skip("no bytecode is cached")
    assert run_code(f"open({path!r}, 'rb')").startswith("PermissionError")


def test_another_students_file_cannot_be_read(run_code, write_file):
    other = write_file("student/other.py", RELU)
    assert run_code(f"open({str(other)!r})").startswith("PermissionError")
    assert run_code("open('other.py')").startswith("FileNotFoundError")


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_no_network(run_code, kind):
    with socket.socket(socket.AF_INET, kind) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        address = listener.getsockname()
        code = f"s = socket.socket(type={int(kind)}); s.connect({address}); s.send(b'x')"
        assert run_code(code).startswith("PermissionError")
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)


@pytest.mark.parametrize("code", ["os.execv(sys.executable, ['python', '-V'])", "os.kill(PID, 9)"])
def test_no_programs_and_no_signals(run_code, other_pid, code):
    assert run_code(f"PID = {other_pid}\n{code}").startswith("PermissionError")


def test_no_subprocess(run_code):
    assert "subprocess" in run_code("subprocess.run([sys.executable, '-V'])")


@linux_only
def test_no_privileges_and_no_raising_of_limits(run_code):
    code = """
        import resource
        assert 0 not in os.getresuid() + os.getresgid() + tuple(os.getgroups()) or IS_ORDINARY_USER
        unlimit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        for raise_it in unlimit, lambda: os.setuid(0):
            try:
                raise_it()
            except (OSError, ValueError):
                continue
            return None
    """
    assert run_code(code.replace("IS_ORDINARY_USER", str(os.getuid() != 0))) == "done"


@linux_only
def test_files_that_are_deleted_while_open_still_count(run_code):
    code = """
        import time
        files = []
        for n in range(20):
            files.append(open('a', 'wb', 0))
            os.remove('a')
            files[-1].write(bytes(15 * 2**20))
        time.sleep(30)
    """
    assert run_code(code) == SCRATCH_FAULT.message


@linux_only
def test_a_workers_memory_holds_no_solution_and_no_secret(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "sesame-1234")
    backend = ProcessBackend()
    worker = backend.start_worker(SandboxConfig())
    try:
        memory = b"".join(read_writable_memory(worker._process.pid))
    except PermissionError:
        pytest.skip("this system does not let a test read its child's memory")
    finally:
        worker.close()
        backend.close()
    assert b"PYTHONHASHSEED" in memory
    assert b"sesame-1234" not in memory
    assert udl_solutions.ch01.maths.log_sum_exp.__doc__[:40].encode() not in memory


def read_writable_memory(pid):
    with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb") as memory:
        for span, mode, *_ in map(str.split, maps):
            start, end = (int(address, 16) for address in span.split("-"))
            if mode.startswith("rw") and end - start < 2**24:
                memory.seek(start)
                yield memory.read(end - start)


def test_the_environment_is_not_passed_on(write_file):
    path = write_file(
        "a.py", "import os\ndef ReLU(z): raise ValueError(os.environ.get('COURSE_TOKEN'))"
    )
    assert (
        "ValueError: None"
        in run_cli("3.1/ReLU", path, env=os.environ | {"COURSE_TOKEN": "x"}).stdout
    )


def test_grading_for_credit_is_refused_where_a_guard_is_missing(grader, write_file, system):
    path = write_file("a.py", RELU)
    guards = grader.grade("3.1/ReLU", [path]).guards
    assert ("audit" in guards) == (not {"landlock", "seccomp"} <= set(guards))
    assert "landlock" not in guards or system not in ("no landlock", "portable")
    grader.job = Job(options=GradingOptions(require_confinement=True))
    if "audit" in guards:
        with pytest.raises(GraderError, match=r"your files \(no Landlock\).*--accept-risk"):
            grader.grade("3.1/ReLU", [path])
    else:
        assert grader.grade("3.1/ReLU", [path]).score == 1


def test_the_home_directory_is_the_scratch_directory(run_code):
    code = """
        import getpass, ntpath, pathlib
        assert str(pathlib.Path.home()) == ntpath.expanduser('~') == os.getcwd()
        assert getpass.getuser() == 'student'
    """
    assert run_code(code) == "done"


def test_the_scratch_directory_is_private(run_code):
    assert (
        run_code(f"assert os.stat('.').st_mode & {stat.S_IRWXO} == 0 or os.name == 'nt'") == "done"
    )
