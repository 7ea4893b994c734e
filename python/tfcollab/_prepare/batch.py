"""Removing batch means."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.chunks import Floats, Rows, dense_rows, keep_rows, row_blocks
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import Batches, Matrix, Values
from .._base.wording import some
from .sheet import groups_of

MANY_TIED = 0.25


def remove_batch(matrix: Matrix, sheet: pd.DataFrame, column: str, journal: Journal) -> Matrix:
    """Move each gene's mean in every batch to its overall mean. The values change in place."""
    batches, names = groups_of(sheet, [column], "batch")
    sizes = np.bincount(batches)
    if len(names) == 1:
        journal.warnings.append(
            f"All samples have the same {column!r}: there is no batch to remove."
        )
        return matrix
    if sizes.max() == 1:
        raise InputError(
            f"Every sample has its own {column!r}, so removing batch means would leave nothing. "
            "Name a column that groups the samples."
        )
    if alone := [name for name, size in zip(names, sizes, strict=True) if size == 1]:
        journal.warnings.append(f"A batch of one sample adds nothing: {some(alone)}.")

    values, detection = matrix.values, matrix.detection
    left = _shift_rare(values, np.flatnonzero(detection < 1 - MANY_TIED), batches, sizes)
    order, starts = batches.argsort(kind="stable"), sizes.cumsum() - sizes
    varies, parts = np.ones(len(detection), dtype=bool), list[Any]()
    for block in row_blocks(len(left), len(batches)):
        rows = dense_rows(values, left[block])
        floor = rows.min(axis=1, keepdims=True)
        lowest = rows == floor
        overall = rows.mean(axis=1, keepdims=True)
        # Measured from a batch's first sample, a gene that is flat there has no rounding error.
        rows -= rows[:, order[starts][batches]]
        varies[left[block]] = rows.any(axis=1)
        rows -= (np.add.reduceat(rows[:, order], starts, axis=1) / sizes)[:, batches]
        rows += overall
        _tie_again(rows, lowest, floor)
        if isinstance(values, np.ndarray):
            values[left[block]] = rows
        else:
            parts.append(type(values)(rows))
    kept = np.flatnonzero(varies)
    if parts and not isinstance(values, np.ndarray):
        from scipy.sparse import vstack

        places = np.arange(len(varies))
        places[left] = len(varies) + np.arange(len(left))
        values = vstack([values, *parts], format="csr")[places[kept]]
    elif not varies.all():
        values = keep_rows(values, kept)
    if not isinstance(values, np.ndarray):
        values.eliminate_zeros()

    journal.steps.append(f"Removed each gene's mean in the {len(names):,} batches of {column!r}.")
    journal.methods.append(f"Each gene's mean in each batch ({column}) was removed.")
    journal.set_aside("gene", matrix.genes[~varies], "constant within every batch")
    return Matrix(values, matrix.genes[varies], matrix.samples, Batches(batches, detection[varies]))


def _shift_rare(values: Values, rare: Rows, batches: Rows, sizes: Rows) -> Rows:
    """Do for genes with many zeros what shifting and `_tie_again` would, but touch no zero.

    Returns the rows that are left. Dense ones go the same way, so that both forms agree exactly.
    """
    done = np.zeros(values.shape[0], dtype=bool)
    for block in row_blocks(len(rare), len(batches), 2**22):
        from scipy.sparse import csr_array

        rows = csr_array(values[rare[block]])
        lengths, shape = np.diff(rows.indptr), (rows.shape[0], len(sizes))
        gene = np.arange(len(lengths)).repeat(lengths)
        pair = gene * len(sizes) + batches[rows.indices]
        found = np.bincount(pair, minlength=np.prod(shape)).reshape(shape)
        means = np.bincount(pair, rows.data, found.size).reshape(shape) / sizes
        # A gene with zeros and other values in one batch surely varies there.
        plain = ((found > 0) & (found < sizes)).any(axis=1) & (len(batches) - lengths > 1)
        plain[gene[rows.data < 0]] = False
        at_zeros = ((sizes - found) * means).sum(axis=1) / np.maximum(len(batches) - lengths, 1)
        shifts = ((at_zeros[:, np.newaxis] - means) * plain[:, np.newaxis]).ravel()[pair]
        if isinstance(values, np.ndarray):
            values[rare[block][gene], rows.indices] += shifts
        else:
            starts = values.indptr[rare[block]] - rows.indptr[:-1]
            values.data[starts[gene] + np.arange(len(gene))] += shifts
        done[rare[block]] = plain
    return np.flatnonzero(~done)


def _tie_again(rows: Floats, lowest: NDArray[np.bool_], floor: Floats) -> None:
    """Give a rarely detected gene's zeros one value again, and move the gene to keep that at 0.

    Shifted apart, they would rank by batch, and all such genes would seem co-expressed.
    """
    counts = lowest.sum(axis=1, keepdims=True)
    many = counts > max(MANY_TIED * rows.shape[1], 1)
    rows += np.where(many, floor - (rows * lowest).sum(axis=1, keepdims=True) / counts, 0)
    np.copyto(rows, floor, where=lowest & many)
