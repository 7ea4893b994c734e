"""Blocks of replicates: the units that are shuffled and resampled."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.errors import InputError
from .._base.matrix import Matrix, id_order
from .._base.memory import require_room
from .._base.progress import OnProgress
from .._base.wording import count
from .._method.search import View
from .._prepare import Prepared
from .._prepare.sheet import groups_of

MOST_SAMPLES_COMPARED = 20_000
MOST_VALUES_RANKED = 40_000_000
BLOCKS_PER_RUN = 4
LARGEST_BLOCK = 12
"""The most samples that the core finds to be replicates of each other."""


@dataclass(frozen=True)
class Blocks:
    """Samples, by position, in an order that does not depend on that of the matrix's columns.

    Attributes
    ----------
    runs
        Runs of blocks of samples. A null copy exchanges blocks only within a run.
    origin
        A sentence on where the blocks came from.
    """

    runs: list[list[list[int]]]
    origin: str

    @property
    def members(self) -> list[list[int]]:
        return [block for run in self.runs for block in run]

    def half(self, seed: int, number: int) -> NDArray[np.intp]:
        """The samples of a random half of the blocks, rounded down."""
        blocks = self.members
        # NumPy keeps the raw stream the same in all versions, but not its shuffles.
        lots = np.random.PCG64([seed, number]).random_raw(len(blocks))
        chosen = np.argsort(lots, kind="stable")[: len(blocks) // 2]
        return np.array(sorted(sample for at in chosen for sample in blocks[at]), dtype=np.intp)

    def to_frame(self, samples: pd.Index) -> pd.DataFrame:
        """The ``block`` of each ``sample``, numbered from 1."""
        numbers = np.empty(len(samples), dtype=np.int64)
        for number, block in enumerate(sorted(self.members, key=min), 1):
            numbers[block] = number
        return pd.DataFrame({"sample": samples.astype(str), "block": numbers})


def blocks_of(
    data: Prepared,
    *,
    replicates: str | None = None,
    batch: str | None = None,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> Blocks:
    """The blocks that the column ``replicates`` names, or else those that the data shows.

    ``batch`` is the column whose means were removed from the data, if any.
    """
    order = id_order(data.matrix.samples)
    if replicates is None:
        labels = find_replicates(data.matrix, order, threads, on_progress)
    else:
        labels = groups_of(data.samples, [replicates], "replicates")[0][order]
    by_label = defaultdict(list)
    for sample, label in zip(order.tolist(), labels.tolist(), strict=True):
        by_label[label].append(sample)
    blocks = list(by_label.values())
    if len(blocks) == 1 and replicates is not None:
        raise InputError(
            f"All samples have the same {replicates!r}, so they would all be replicates of each "
            "other. Name a column that tells the conditions apart."
        )
    runs = [blocks] if batch is None else _by_batch(blocks, data.samples, batch)
    if data.size_factors is not None:
        logs = np.log(data.size_factors.to_numpy()).tolist()
        runs = [run for group in runs for run in _by_depth(group, logs)]
    return Blocks(runs, _origin(blocks, replicates))


def find_replicates(
    matrix: Matrix, order: NDArray[np.intp], threads: int | None, on_progress: OnProgress | None
) -> NDArray[np.intp]:
    """A label for each of the samples ``order``, which replicates share."""
    genes, samples = len(matrix.genes), len(order)
    if samples > MOST_SAMPLES_COMPARED:
        raise InputError(
            f"Replicates can be found among {MOST_SAMPLES_COMPARED:,} samples at most, not "
            f"{samples:,}. Pool cells with metacells, name the replicates with replicates, or "
            "set permutations and resamples to 0."
        )
    rows = id_order(matrix.genes)[:: math.ceil(genes * samples / MOST_VALUES_RANKED)]
    size = 4 * samples**2 + 12 * len(rows) * samples
    require_room(size, "Finding replicates", "Name them with the option replicates.", threads)
    return _core.find_replicates(View.of(matrix, rows, order), threads, on_progress).astype(np.intp)


def _by_batch(blocks: list[list[int]], sheet: pd.DataFrame, batch: str) -> list[list[list[int]]]:
    """With its batch means removed, a row would gain new ones if blocks left their batch."""
    batches = groups_of(sheet, [batch], "batch")[0].tolist()
    groups = defaultdict(list)
    for block in blocks:
        own = {batches[sample] for sample in block}
        groups[own.pop() if len(own) == 1 else None].append(block)
    return list(groups.values())


def _by_depth(blocks: list[list[int]], logs: list[float]) -> list[list[list[int]]]:
    """Runs of blocks of like depth, so that what scaling left of depth stays in a null copy."""
    ranked = sorted(blocks, key=lambda block: round(np.mean([logs[at] for at in block]), 9))
    starts = range(0, max(len(blocks) // BLOCKS_PER_RUN, 1) * BLOCKS_PER_RUN, BLOCKS_PER_RUN)
    return [ranked[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]


def _origin(blocks: list[list[int]], replicates: str | None) -> str:
    units = f"The statistics treat the samples as {count(len(blocks), 'independent block')}"
    if replicates is not None:
        return f"{units}, by {replicates!r}."
    grouped = [len(block) for block in blocks if len(block) > 1]
    if not grouped:
        return (
            "No samples look like replicates, so the statistics treat all as independent. If "
            f"conditions have over {LARGEST_BLOCK} each, name them with the option replicates."
        )
    return f"{units}: {sum(grouped):,} look like replicates, in {count(len(grouped), 'group')}."
