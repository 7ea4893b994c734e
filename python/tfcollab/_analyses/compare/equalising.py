"""Taking every difference of level and depth out of two matched sets of samples.

What remains is the order of the samples within each condition: the wiring. Removing means is not
enough. It would split the zeros of sparse data by condition, and a gene with more reads would
still have less counting noise, and so higher scores.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.chunks import Floats, Rows, dense_rows, row_blocks
from ..._base.matrix import Matrix, id_order
from ..._prepare import Prepared
from .levels import least_differing

MOST_READS = 2.0**53
GENES_CHECKED, MOST_TOO_STEADY, NEARLY_TOTALS = 200, 0.1, 0.02
OUTLYING = 10
"""Times the geometric mean of count + 1."""


class Reads(NamedTuple):
    """For logged counts: what each sample was divided by, and whether that was its total."""

    factors: Floats
    are_totals: bool


def reads_of(data: Prepared) -> Reads | None:
    """None unless the values were counts before they were scaled and logged.

    Counts vary by at least their mean. Values that were merely rounded may not, and thinning would
    then give one condition a noise that the other lacks.
    """
    if data.size_factors is None or data.depth is None:
        return None
    matrix, factors = data.matrix, np.asarray(data.size_factors, np.float64)
    rows = id_order(matrix.genes)[:: max(len(matrix.genes) // GENES_CHECKED, 1)]
    counts = (np.exp2(dense_rows(matrix.values, rows)) - 1) * factors
    if not np.allclose(counts, counts.round(), rtol=1e-9, atol=1e-6):
        return None
    # Two standard errors below the variance of Poisson noise alone.
    least = counts.mean(axis=1) * (1 - 2 * np.sqrt(2 / len(factors)))
    if np.mean(counts.var(axis=1, ddof=1) < least) > MOST_TOO_STEADY:
        return None
    return Reads(factors, np.log(data.depth / factors).std() <= NEARLY_TOTALS)


def _depth(matrix: Matrix, sides: Rows, reads: Reads) -> Floats:
    """Totals follow a raised programme, and would weaken it: a gene counts at its lower level."""
    kept, total = np.ones((2, *sides.shape))
    for rows in _by_blocks(matrix, sides) if reads.are_totals else ():
        amounts = np.exp2(rows) - 1
        kept += (amounts * _shares(amounts)).sum(axis=0)
        total += amounts.sum(axis=0)
    return np.asarray(reads.factors[sides] * kept / total)


def _by_blocks(matrix: Matrix, sides: Rows) -> Iterator[Floats]:
    """Some genes at a time, by side and sample."""
    values, genes = matrix.values[:, sides.ravel()], np.arange(len(matrix.genes))
    for block in row_blocks(*values.shape):
        yield dense_rows(values, genes[block]).reshape(-1, *sides.shape)


def _shares(amounts: Floats) -> Floats:
    """What brings each gene, on each side, down to the lower of its two means."""
    level = amounts.mean(axis=2, keepdims=True)
    return np.asarray(level.min(axis=1, keepdims=True) / level.clip(1e-12))


def equalise(
    matrix: Matrix, sides: Rows, reads: Reads | None, random: np.random.Generator
) -> tuple[Matrix, Rows]:
    """The two rows of samples in ``sides`` as one matrix, with each gene's values the same in both.

    Samples of like depth face each other, so it comes with the sides in their new order.
    """
    from scipy.sparse import csr_array, vstack

    blocks = _by_blocks(matrix, sides)
    if reads is not None:
        depth = _depth(matrix, sides, reads)
        order = depth.round(9).argsort(kind="stable")
        sides, depth = np.take_along_axis(sides, order, 1), np.take_along_axis(depth, order, 1)
        factors = reads.factors[sides]
        blocks = (_thinned(rows, factors, depth, random) for rows in _by_blocks(matrix, sides))
    parts = (_same_values(rows).reshape(len(rows), -1) for rows in blocks)
    if isinstance(matrix.values, np.ndarray):
        return Matrix(np.vstack(list(parts)), matrix.genes, pd.RangeIndex(sides.size)), sides
    equal = csr_array(vstack(list(map(csr_array, parts)), format="csr"))
    return Matrix(equal, matrix.genes, pd.RangeIndex(sides.size)), sides


def _thinned(rows: Floats, factors: Floats, depth: Floats, random: np.random.Generator) -> Floats:
    """Drop reads at random, until facing samples have one depth and each gene one level."""
    counts, common = np.minimum((np.exp2(rows) - 1) * factors, MOST_READS), depth.min(axis=0)
    counts = random.binomial(counts.round().astype(np.int64), common / depth)
    # Capped, a few extreme samples cannot cost all the others their reads.
    cap = OUTLYING * np.exp(np.log1p(counts).mean(axis=2, keepdims=True))
    return np.asarray(
        np.log2(random.binomial(counts, _shares(np.minimum(counts, cap))) / common + 1)
    )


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
