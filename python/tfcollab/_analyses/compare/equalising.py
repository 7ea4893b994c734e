"""Taking every difference of level and depth out of two matched sets of samples.

What remains is the order of the samples within each condition: the wiring. Removing means is not
enough. It would split the zeros of sparse data by condition, and a gene with more reads would
still have less counting noise, and so higher scores.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._base.chunks import Floats, Rows, dense_rows, row_blocks
from ..._base.matrix import Matrix, id_order
from .levels import least_differing

MOST_READS = 2.0**53
GENES_CHECKED, MOST_TOO_STEADY = 200, 0.1
OUTLYING = 10
"""Times the geometric mean of count + 1."""


def holds_counts(matrix: Matrix, factors: Floats) -> bool:
    """Whether the values were counts before they were scaled and logged.

    Counts vary by at least their mean. Values that were merely rounded may not, and thinning would
    then give one condition a noise that the other lacks.
    """
    rows = id_order(matrix.genes)[:: max(len(matrix.genes) // GENES_CHECKED, 1)]
    counts = (np.exp2(dense_rows(matrix.values, rows)) - 1) * factors
    if not np.allclose(counts, counts.round(), rtol=1e-9, atol=1e-6):
        return False
    # Two standard errors below the variance of Poisson noise alone.
    least = counts.mean(axis=1) * (1 - 2 * np.sqrt(2 / len(factors)))
    return bool(np.mean(counts.var(axis=1, ddof=1) < least) <= MOST_TOO_STEADY)


class Reads(NamedTuple):
    """For logged counts: what each sample was divided by, and how deep it is taken to be."""

    factors: Floats
    depth: Floats


def equalise(
    matrix: Matrix,
    samples: Rows,
    reads: Reads | None,
    batches: Rows,
    muted: NDArray[np.bool_],
    seed: int,
) -> Matrix:
    """The two rows of ``samples`` side by side, with each gene's values the same in both.

    If the samples have ``batches``, this holds within each, and its mean is 0. Removed beforehand,
    means would split a gene's zeros one way in one condition, and another way in the other.
    ``muted`` genes become flat.
    """
    random, values = np.random.default_rng([seed, 2]), matrix.values
    is_dense = isinstance(values, np.ndarray)

    def blocks(chosen: Rows) -> Iterator[tuple[slice, Floats]]:
        own: Any = values if is_dense else values[:, chosen.ravel()]
        for block in row_blocks(len(muted), chosen.size):
            rows = own[block].take(chosen.ravel(), axis=1) if is_dense else own[block].toarray()
            rows = np.ascontiguousarray(rows).reshape(-1, *chosen.shape)
            if reads is not None:
                rows = _thinned(rows, reads.factors[chosen], reads.depth[chosen], random)
            rows = _same_values(rows)
            rows[muted[block]] = 0
            yield block, rows

    has_batches = batches.max() >= 0
    if is_dense or has_batches:
        equal: Any = np.empty((len(muted), *samples.shape))
        strata = strata_of(samples, batches)
        for stratum in np.unique(strata):
            at = np.flatnonzero(strata == stratum) if has_batches else slice(None)
            for block, rows in blocks(samples[:, at]):
                equal[block, :, at] = (
                    rows - rows.mean(axis=(1, 2), keepdims=True) if has_batches else rows
                )
        equal = equal.reshape(len(muted), -1)
    else:
        from scipy.sparse import csr_array, vstack

        parts = [csr_array(rows.reshape(len(rows), -1)) for _, rows in blocks(samples)]
        equal = csr_array(vstack(parts, format="csr"))
    return Matrix(equal, matrix.genes, pd.RangeIndex(samples.size))


def strata_of(samples: Rows, batches: Rows) -> Rows:
    """A label for each two facing samples, shared by those of the same batches; -1 without any."""
    if batches.max() < 0:
        return np.full(samples.shape[1], -1)
    return np.unique(batches[samples], axis=1, return_inverse=True)[1].ravel()


def _thinned(rows: Floats, factors: Floats, depth: Floats, random: np.random.Generator) -> Floats:
    """Drop reads at random, until facing samples have one depth and each gene one level."""
    genes, _, size = rows.shape
    cells = np.flatnonzero(rows > 0)
    # Each gene has two halves, one for each condition.
    half = np.arange(2 * genes).repeat(np.diff(cells.searchsorted(size * np.arange(2 * genes + 1))))
    column = cells - half // 2 * (2 * size)
    common = np.tile(depth.min(axis=0), 2)[column]
    counts = np.minimum((np.exp2(rows.take(cells)) - 1) * factors.take(column), MOST_READS).round()

    def means(values: Floats) -> Floats:
        return np.asarray(np.bincount(half, values, 2 * genes) / size)

    def keep(shares: Floats) -> None:
        some = np.flatnonzero(shares < 1)
        counts[some] = random.binomial(counts[some].astype(np.int64), shares[some])

    keep(common / depth.take(column))
    # Capped, a few extreme samples cannot cost all the others their reads.
    cap = OUTLYING * np.exp(means(np.log1p(counts)))
    level = means(np.minimum(counts, cap[half]))
    lower = level.reshape(genes, 2).min(axis=1).repeat(2)
    keep((lower / np.where(level > 0, level, 1))[half])
    rows.put(cells, np.log2(counts / common + 1))
    return rows


def _same_values(rows: Floats) -> Floats:
    """Give a gene's i-th lowest value in both conditions their mean, measured from the lowest."""
    size = rows.shape[2]
    # The order of ties does not matter, but a merge sort is far quicker among many zeros.
    order = rows.argsort(axis=2, kind="stable" if np.count_nonzero(rows) < rows.size / 4 else None)
    order += np.arange(0, rows.size, size).reshape(-1, 2, 1)
    ranked = rows.take(order)
    common = (ranked[:, :1] + ranked[:, 1:]) / 2
    common -= common[:, :, :1].copy()
    # What one condition cannot tell from its lowest value, neither may.
    floor = (ranked == ranked[:, :, :1]).sum(axis=2, keepdims=True).max(axis=1, keepdims=True)
    floor[size - floor < least_differing(size)] = size
    common[np.arange(size) < floor] = 0

    # Equal values stay equal: all take the value for the middle of their run.
    starts = np.ones(ranked.shape, dtype=bool)
    np.not_equal(ranked[:, :, 1:], ranked[:, :, :-1], out=starts[:, :, 1:])
    first = np.flatnonzero(starts)
    lengths = np.diff(first, append=starts.size)
    middles = common.repeat(2, axis=1).ravel()[first + (lengths - 1) // 2]
    rows.put(order, middles.repeat(lengths))
    return rows
