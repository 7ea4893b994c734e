"""Independent jobs, run here or spread over an executor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, as_completed
from functools import partial
from typing import TypeVar

from .progress import OnProgress, unreported

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

USUAL_TASKS = 8
"""Each task carries the data, so there are more only if more workers are known to wait."""


def _workers(executor: Executor) -> int:
    """How many tasks it runs at once, or 0. The interface does not tell, but common pools do."""
    dask = getattr(executor, "_client", None)
    if hasattr(dask, "nthreads"):
        return int(sum(dask.nthreads().values()))  # type: ignore[union-attr]
    return int(getattr(executor, "_max_workers", 0))


def run_jobs(
    work: Callable[[Sequence[Job], OnProgress], list[Outcome]],
    jobs: Sequence[Job],
    *,
    executor: Executor | None,
    on_progress: OnProgress,
) -> list[Outcome]:
    """The outcome of each job, in order.

    ``work(some_jobs, on_progress)`` gives one outcome per job, which must not depend on the other
    jobs that come with it. For an executor, ``work``, jobs and outcomes must pickle.
    """
    if executor is None or not jobs:
        return work(jobs, on_progress)
    # Jobs are dealt out in turn, so that slow kinds are shared evenly.
    count = min(max(USUAL_TASKS, _workers(executor)), len(jobs))
    tasks: list[Future[list[Outcome]]] = []
    try:
        for first in range(count):
            tasks.append(executor.submit(partial(work, jobs[first::count], unreported)))
        for done, task in enumerate(as_completed(tasks), 1):
            task.result()
            on_progress(done / count)
    finally:
        for task in tasks:
            task.cancel()
    outcomes = [task.result() for task in tasks]
    return [outcomes[at % count][at // count] for at in range(len(jobs))]
