"""The whole search again: on null copies, and on halves of the samples."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.memory import room
from .._base.progress import OnProgress, part_of, watching
from .._method.clusters import Levels
from .._method.pipeline import SEARCHING, Outcome, Pipeline
from .blocks import Blocks
from .scores import cluster_statistic, weight_counts

BYTES_FOR_COPIES = 2**28
"""Null copies that are searched together share the preparation of the genes, but take memory."""
HALF_COST = 0.5
"""The time that a half of the samples takes, in searches of all samples."""


class Job(NamedTuple):
    kind: Literal["null", "half"]
    number: int


def _cost(jobs: Sequence[Job]) -> float:
    return sum(HALF_COST if job.kind == "half" else 1 for job in jobs)


class Repeat(NamedTuple):
    """What one more search found. ``labels`` has each TF's cluster, or 0 for none."""

    labels: NDArray[np.int32]
    sizes: NDArray[np.int64]
    mean_weight: NDArray[np.float64]
    statistic: NDArray[np.float64]
    weight_counts: NDArray[np.intp]


@dataclass(frozen=True)
class Repeater:
    """All that a worker needs in order to run any of the jobs."""

    pipeline: Pipeline
    levels: Levels
    blocks: Blocks

    def __call__(self, jobs: Sequence[Job], on_progress: OnProgress) -> list[Repeat]:
        repeats: dict[Job, Repeat] = {}
        done, total, seed = 0.0, _cost(jobs), self.pipeline.options["seed"]
        for batch in self._batches(jobs):
            part = part_of(on_progress, done, _cost(batch), total)
            watch, numbers = (
                watching(SEARCHING, part_of(part, 0, 0.8, 1)),
                [j.number for j in batch],
            )
            outcomes: Iterable[Outcome]
            if batch[0].kind == "half":
                outcomes = [self.pipeline.run(self.blocks.half(seed, numbers[0]), watch=watch)]
            else:
                shuffles = self.blocks.runs, seed, numbers
                outcomes = self.pipeline.copies(shuffles, self.levels, watch=watch)
            for at, (job, outcome) in enumerate(zip(batch, outcomes, strict=True), 1):
                repeats[job] = _repeat(outcome)
                part(0.8 + 0.2 * at / len(batch))
            done += _cost(batch)
        return [repeats[job] for job in jobs]

    def _batches(self, jobs: Sequence[Job]) -> Iterator[list[Job]]:
        yield from ([job] for job in jobs if job.kind == "half")
        nulls, search = [job for job in jobs if job.kind == "null"], self.pipeline.search
        values = search.matrix.values
        stored = values.shape[1] if isinstance(values, np.ndarray) else values.nnz / values.shape[0]
        one = search.bytes_needed()
        budget = min(one + BYTES_FOR_COPIES, room(search.options["threads"]) / 2)
        size = max(len(nulls), 1)
        while (
            size > 1
            and 16 * stored * len(search.tfs) * size + search.bytes_needed(None, size) > budget
        ):
            size = (size + 1) // 2
        yield from (nulls[start : start + size] for start in range(0, len(nulls), size))


def _repeat(outcome: Outcome) -> Repeat:
    found, statistic = outcome.found, cluster_statistic(outcome.top, outcome.found)
    counts = weight_counts(outcome.network)
    return Repeat(found.labels, found.sizes, found.mean_weight, statistic, counts)
