"""The data, split by condition, and the searches that a comparison makes of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..._base.chunks import Floats, Rows
from ..._base.errors import InputError
from ..._base.journal import Journal
from ..._base.matrix import Matrix
from ..._base.options import CompareOptions
from ..._base.wording import count
from ..._method.clusters import Clustering
from ..._method.pipeline import Outcome, Pipeline
from ..._prepare import Prepared
from ..._prepare.sheet import groups_of
from .conditions import Condition, describe, find_blocks, without_batches
from .equalising import Reads, equalise, holds_counts, strata_of
from .levels import fold_changes, shared_depth, silent_tfs
from .matching import Matching, match
from .wiring import Labels, Shuffler, Wiring

FEWEST_BLOCKS = 6
"""Five pairs of blocks can be dealt in only 16 ways, so none is as rare as 1 in 20."""


@dataclass(frozen=True, eq=False)
class Study:
    """Prepared data by condition.

    Attributes
    ----------
    matrix
        The values to find clusters in: those of ``data``, less any batch means.
    silent
        Conditions by TFs of ``data``.
    batches
        Each sample's batch; all -1 if none was named.
    count_factors
        The size factors, if ``data`` holds logged counts.
    """

    data: Prepared
    matrix: Matrix
    conditions: list[Condition]
    silent: NDArray[np.bool_]
    batches: Rows
    count_factors: Floats | None


@dataclass(frozen=True, eq=False)
class Pair:
    """Two conditions, by their numbers, with the reference first, and each TF's fold change."""

    numbers: tuple[int, int]
    matching: Matching
    silent: NDArray[np.bool_]
    fold_changes: Floats
    depth: Floats
    testable: bool


def study_of(
    data: Prepared, groups: dict[str, Rows], options: CompareOptions, journal: Journal
) -> Study:
    batch, replicates, threads = options["batch"], options["replicates"], options["threads"]
    matrix, batches = data.matrix, np.full(len(data.samples), -1)
    if batch is not None:
        batches = _labels(data, groups, batch, "batch")
        matrix = without_batches(data, groups, batch, journal)
    named = None if replicates is None else _labels(data, groups, replicates, "replicates")
    conditions = [find_blocks(*one, matrix, named, batches, threads) for one in groups.items()]
    journal.steps.append(describe(conditions))

    data = replace(data, tfs=data.tfs[data.tfs.isin(matrix.genes)])
    silent = silent_tfs(data.matrix.dense_rows(data.tfs), list(groups.values()))
    for name, expressed in zip(groups, (~silent).sum(axis=1).tolist(), strict=True):
        if expressed < 3:
            raise InputError(f"A network needs 3 TFs, but only {expressed} vary in {name}.")
    factors = None if data.size_factors is None else np.asarray(data.size_factors)
    is_counts = factors is not None and holds_counts(data.matrix, factors)
    return Study(data, matrix, conditions, silent, batches, factors if is_counts else None)


def _labels(data: Prepared, groups: dict[str, Rows], column: str, option: str) -> Rows:
    """Samples that are in no condition need no value."""
    used, labels = np.concatenate(list(groups.values())), np.full(len(data.samples), -1)
    labels[used] = groups_of(data.samples.iloc[used], [column], option)[0]
    return labels


def pairs_of(study: Study, seed: int, journal: Journal) -> list[Pair]:
    data, pairs = study.data, []
    rows = data.matrix.dense_rows(data.tfs)
    for (i, a), (j, b) in combinations(enumerate(study.conditions), 2):
        changes = fold_changes(data, rows, a.samples, b.samples, study.batches)
        testable = min(len(a.blocks), len(b.blocks)) >= FEWEST_BLOCKS
        # Without a test no block moves, and matching a few would leave next to no samples.
        sides = (a, b) if testable else (a.unblocked(), b.unblocked())
        depth = shared_depth(data, a.samples, b.samples)
        matching = match(*sides, study.batches, depth, seed)
        pairs.append(
            Pair((i, j), matching, study.silent[i] | study.silent[j], changes, depth, testable)
        )
        if not np.intersect1d(study.batches[a.samples], study.batches[b.samples]).size:
            journal.warnings.append(
                f"No batch has samples of both {a.name} and {b.name}, so their fold changes, and "
                "any change of wiring, may be the work of the batches."
            )
    if few := [one for one in study.conditions if len(one.blocks) < FEWEST_BLOCKS]:
        each = ", ".join(f"{one.name} has {count(len(one.blocks), 'block')}" for one in few)
        journal.warnings.append(
            f"A test takes {FEWEST_BLOCKS} independent blocks of samples in each condition, but "
            f"{each}. Comparisons with {'it' if len(few) == 1 else 'them'} have no q-values."
        )
    return pairs


def outcome_in(study: Study, number: int, options: CompareOptions) -> Outcome:
    """The clusters of one condition, from all its samples."""
    tfs, samples = study.data.tfs[~study.silent[number]], study.conditions[number].samples
    return Pipeline(study.matrix, tfs, options, samples).run()


def labels_of(study: Study, found: Clustering) -> Labels:
    """The cluster of each of the study's TFs, silent ones too."""
    labels = np.zeros(len(study.data.tfs), dtype=np.int32)
    labels[study.data.tfs.get_indexer(found.tfs)] = found.labels
    return labels


def equalised(study: Study, pair: Pair, options: CompareOptions) -> tuple[list[Wiring], Shuffler]:
    """What the two conditions show at equal size and level, and the means to shuffle them.

    Equalising along one split of the samples blurs the correlations in every other split, but not
    in that one. Each shuffle is so blurred, and the true split would stand out for that alone. It
    is therefore searched after equalising once more, along a shuffle. The blur grows with what
    chance put between the sides, which is unknown for the true split, so an uneven one is taken.
    """
    matrix, matching = study.data.matrix, pair.matching
    muted = matrix.genes.isin(study.data.tfs[pair.silent])
    reads = None if study.count_factors is None else Reads(study.count_factors, pair.depth)
    matrix = equalise(matrix, matching.samples, reads, study.batches, muted, matching.seed)

    def shuffler(values: Matrix) -> Shuffler:
        return Shuffler(Pipeline(values, study.data.tfs, options, matching.sides(0)[0]), matching)

    strata = np.tile(strata_of(matching.samples, study.batches), 2)
    uneven = matching.most_uneven(matrix.dense_rows(study.data.tfs))
    crossed = equalise(matrix, np.array(matching.sides(uneven)), None, strata, muted, matching.seed)
    # Its columns are in the order of that shuffle, so repeating it brings back the true sides.
    return shuffler(crossed).sides(uneven), shuffler(matrix)
