"""`class --scheduler`, against a real scheduler and workers on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import pytest

from support import RELU, WRONG_RELU, create_scale_plugin, wait_until
from udl_grader import GraderError
from udl_grader.registry.catalog import load_catalog
from udl_grader.registry.jobs import create_job
from udl_plugins.lms import dask_cluster

distributed = pytest.importorskip("distributed")


@contextmanager
def start_cluster(directory, worker_count):
    """Yield the address of a new scheduler, and its worker processes."""
    scheduler_file = directory / "scheduler.json"
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start_process(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *options]
            command += ["--scheduler-file", scheduler_file]
            process = subprocess.Popen(command, cwd=directory, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start_process("scheduler", "--port", "0")
        workers = [
            start_process("worker", "--no-nanny", "--nthreads=2") for _ in range(worker_count)
        ]
        wait_until(scheduler_file.exists, scheduler)
        wait_until(lambda: scheduler_file.read_text().strip().endswith("}"), scheduler)
        address = json.loads(scheduler_file.read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(worker_count, timeout=120)
        yield address, workers


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("dask"), 2) as started:
        yield started


@pytest.fixture
def job():
    catalog = load_catalog()
    return create_job(catalog, catalog.get_assignment("3.1/ReLU"))


def test_workers_refuse_job_of_other_version(cluster, job):
    with pytest.raises(GraderError):
        dask_cluster.DaskCluster(cluster[0], job._replace(code_digest="another"))


def test_worker_that_lacks_job_receives_it(cluster, job):
    with (
        closing(dask_cluster.DaskCluster(cluster[0], job)) as first,
        closing(dask_cluster.DaskCluster(cluster[0], job.replace_options(seed=1))),
    ):
        assert first.grade_files({"a.py": RELU.encode()}).score == 1


def test_corrected_plugin_inputs_reach_workers(cluster, create_download, grade_class, write_file):
    source = create_download({"ann.py": "def scale(x): return 6 * x\n"})
    factor = "__import__('dask_helper').K * np.loadtxt(DIRECTORY / 'data' / 'k.txt')"
    header = "sys.path.append(str(DIRECTORY))"
    options = ["--plugin", write_file("course/p.py", create_scale_plugin(factor, header))]
    for constant, data, expected in (1, 2, "0"), (1, 6, "1"), (2, 6, "0"):
        write_file("course/dask_helper.py", f"K = {constant}")
        write_file("course/data/k.txt", str(data))
        run = grade_class(source, *options, "--scheduler", cluster[0], selection="own")
        assert run.scores == {"ann": expected}


def test_results_equal_local_ones_although_a_worker_is_killed(
    cluster, create_download, grade_class, write_file, output_directory, tmp_path
):
    address, workers = cluster
    slow_answer = "import time\ndef scale(x):\n    time.sleep(0.05)\n    return x * {}\n"
    source = create_download(
        {
            f"s{n:02}.py": [RELU, WRONG_RELU][n % 2] + slow_answer.format(2 if n % 7 else "None")
            for n in range(24)
        }
    )
    options = [
        "--plugin",
        write_file("own.py", create_scale_plugin("2")),
        "--seed=5",
        "--accept-risk",
    ]
    remote = tmp_path / "remote"
    command = [sys.executable, "-m", "udl_grader", "class", "3.1/ReLU,own", source, "-o", remote]
    with subprocess.Popen([*command, *options, "--scheduler", address]) as process:
        wait_until(lambda: len(list(remote.glob("reports/*.json"))) >= 4, process)
        workers[0].kill()
        assert len(list(remote.glob("reports/*.json"))) < 24
    local_run = grade_class(source, *options, selection="3.1/ReLU,own")
    assert (process.returncode, local_run.exit_code) == (0, 0)
    for path in [output_directory / "grades.csv", *output_directory.glob("reports/*.json")]:
        assert (remote / path.relative_to(output_directory)).read_bytes() == path.read_bytes()


def test_cluster_without_workers_is_reported_and_times_out(job, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(dask_cluster, "_NO_WORKERS_TIMEOUT_SECONDS", 0.5)
    with start_cluster(tmp_path, 1) as (address, (worker,)):
        with closing(dask_cluster.DaskCluster(address, job)) as connected:
            worker.kill()
            with pytest.raises(GraderError, match=address):
                connected.grade_files({"a.py": RELU.encode()})
        assert address in capsys.readouterr().err
        with pytest.raises(GraderError, match=address):
            dask_cluster.DaskCluster(address, job)
        assert address in capsys.readouterr().err
