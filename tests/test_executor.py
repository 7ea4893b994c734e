import os
import sys
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import pytest
from click.testing import CliRunner

import tfcollab as tfc
from tfcollab._base.progress import unreported
from tfcollab._base.tasks import USUAL_TASKS, _workers, run_jobs
from tfcollab.cli import main


@pytest.fixture(scope="module")
def data():
    return tfc.datasets.simulate(genes=800, replicates=3, noise=1.2, counts=True)


@pytest.fixture(scope="module")
def local(data):
    return tfc.run(data.expression, data.tfs)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 43])
@pytest.mark.parametrize(("workers", "most"), [(3, USUAL_TASKS), (20, 20)])
def test_outcomes_come_back_in_order_from_a_task_per_worker(count, workers, most):
    tasks = []

    def work(jobs, report):
        tasks.append(jobs)
        return [-job for job in jobs]

    with ThreadPoolExecutor(workers) as executor:
        outcomes = run_jobs(work, range(count), executor=executor, on_progress=unreported)
    assert outcomes == [-job for job in range(count)]
    assert len(tasks) == (min(count, most) or 1)


def test_dask_says_how_many_workers_it_has(client):
    assert _workers(client.get_executor()) == 2


def test_a_failure_cancels_the_waiting_tasks():
    tasks = [Future() for _ in range(3)]
    tasks[1].set_exception(MemoryError())

    class Stalled:
        def submit(self, task, waiting=iter(tasks)):  # noqa: B008
            return next(waiting)

    with pytest.raises(MemoryError):
        run_jobs(print, range(3), executor=Stalled(), on_progress=unreported)
    assert [task.cancelled() for task in tasks] == [True, False, True]


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_pools_give_the_local_result(data, local, pool):
    with pool(2) as executor:
        assert tfc.run(data.expression, data.tfs, executor=executor, threads=1) == local


def test_dask_gives_the_local_result_though_a_worker_dies(data, local, client, tmp_path):
    executor, marker = client.get_executor(), tmp_path / "died"

    def die_once(task):
        outcome = task()
        if not marker.exists():
            marker.touch()
            os._exit(1)
        return outcome

    executor.submit = partial(executor.submit, die_once)
    assert tfc.run(data.expression, data.tfs, executor=executor) == local
    assert marker.exists()


def test_a_client_is_told_from_its_executor(data, client):
    with pytest.raises(tfc.InputError, match="get_executor"):
        tfc.run(data.expression, data.tfs, executor=client)


def command(data, folder, address, words=("run",)):
    data.expression.to_csv(folder / "counts.tsv", sep="\t")
    (folder / "tfs.txt").write_text("\n".join(data.tfs))
    files = [folder / "counts.tsv", "--tfs", folder / "tfs.txt", "--out", folder / "out"]
    return CliRunner().invoke(main, [*words, *map(str, files), "--scheduler", address])


def tasks_seen(client):
    return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


def test_the_command_uses_the_scheduler(data, local, client, tmp_path):
    before = tasks_seen(client)
    done = command(data, tmp_path, client.scheduler.address)
    assert done.exit_code == 0, done.output
    assert tfc.load(tmp_path / "out").clusters.equals(local.clusters)
    assert tasks_seen(client) == before + USUAL_TASKS


def test_evaluate_sends_a_task_per_measure(data, client, tmp_path):
    before, words = tasks_seen(client), ["evaluate", "--measures", "pearson,kendall"]
    done = command(data, tmp_path, client.scheduler.address, words)
    assert done.exit_code == 0, done.output
    files = tmp_path / "counts.tsv", tmp_path / "tfs.txt"
    assert tfc.load(tmp_path / "out") == tfc.evaluate(*files, measures=["pearson", "kendall"])
    assert tasks_seen(client) == before + 2


def test_without_dask_the_command_names_the_extra(data, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = command(data, tmp_path, "unused")
    assert done.exit_code == 2
    assert '".[dask]"' in done.stderr
