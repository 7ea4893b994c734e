"""Removing batch means."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.chunks import Floats, dense_rows, keep_rows, row_blocks
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import Batches, Matrix
from .._base.wording import some
from .sheet import groups_of

MANY_TIED = 0.25


def remove_batch(matrix: Matrix, sheet: pd.DataFrame, column: str, journal: Journal) -> Matrix:
    """Move each gene's mean in every batch to its overall mean. Dense values change in place."""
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

    values, (genes, samples) = matrix.values, matrix.values.shape
    parts, detection = [], matrix.detection
    order, starts = batches.argsort(kind="stable"), sizes.cumsum() - sizes
    varies = np.empty(genes, dtype=bool)
    for block in row_blocks(genes, samples):
        rows = dense_rows(values, np.arange(genes)[block])
        floor = rows.min(axis=1, keepdims=True)
        lowest = rows == floor
        overall = rows.mean(axis=1, keepdims=True)
        # Measured from a batch's first sample, a gene that is flat there has no rounding error.
        rows -= rows[:, order[starts][batches]]
        varies[block] = rows.any(axis=1)
        rows -= (np.add.reduceat(rows[:, order], starts, axis=1) / sizes)[:, batches]
        rows += overall
        _tie_again(rows, lowest, floor)
        if isinstance(values, np.ndarray):
            values[block] = rows
        else:
            parts.append(type(values)(rows))
    if parts:
        from scipy.sparse import vstack

        values = vstack(parts, format="csr")

    journal.steps.append(f"Removed each gene's mean in the {len(names):,} batches of {column!r}.")
    journal.methods.append(f"Each gene's mean in each batch ({column}) was removed.")
    journal.set_aside("gene", matrix.genes[~varies], "constant within every batch")
    kept = values if varies.all() else keep_rows(values, np.flatnonzero(varies))
    return Matrix(kept, matrix.genes[varies], matrix.samples, Batches(batches, detection[varies]))


def _tie_again(rows: Floats, lowest: NDArray[np.bool_], floor: Floats) -> None:
    """Give a rarely detected gene's zeros one value again, and move the gene to keep that at 0.

    Shifted apart, they would rank by batch, and all such genes would seem co-expressed.
    """
    counts = lowest.sum(axis=1, keepdims=True)
    many = counts > max(MANY_TIED * rows.shape[1], 1)
    rows += np.where(many, floor - (rows * lowest).sum(axis=1, keepdims=True) / counts, 0)
    np.copyto(rows, floor, where=lowest & many)
