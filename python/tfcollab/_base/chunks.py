"""Walking through a matrix a few rows at a time, which keeps copies small and in the cache."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .matrix import Values

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]


def row_blocks(rows: int, columns: float, cells: int = 2**16) -> Iterator[slice]:
    step = max(1, int(cells // max(columns, 1)))
    return (slice(start, start + step) for start in range(0, rows, step))


def dense_rows(values: Values, rows: Rows) -> Floats:
    """A dense copy of these rows."""
    return values[rows] if isinstance(values, np.ndarray) else values[rows].toarray()


def copy_rows(values: Values, rows: Rows) -> Values:
    return np.ascontiguousarray(values[rows]) if isinstance(values, np.ndarray) else values[rows]


def keep_rows(values: Values, rows: Rows) -> Values:
    """Only these distinct rows. Dense ones move up in place, which spares a copy."""
    if not (isinstance(values, np.ndarray) and values.flags.carray):
        return copy_rows(values, rows)
    _core.move_rows_up(values, rows.astype(np.uintp))
    return values[: len(rows)]


def keep_columns(values: Values, columns: Rows) -> Values:
    """Only these distinct columns. Dense rows close up in place, which spares a copy."""
    if not isinstance(values, np.ndarray):
        return values[:, columns]
    kept = values.ravel()[: len(values) * len(columns)].reshape(len(values), len(columns))
    for block in row_blocks(*values.shape):
        kept[block] = values[block].take(columns, axis=1)
    return kept


def stored(values: Values) -> Floats:
    """All values, or for a sparse matrix all but the zeros."""
    return values if isinstance(values, np.ndarray) else values.data


def column_sums(values: Values, terms: Floats | NDArray[np.bool_] | None = None) -> Floats:
    """The sums of the stored values, or of `terms` in their place.

    Both forms add row after row, so they agree to the last bit.
    """
    terms = stored(values) if terms is None else terms
    if isinstance(values, np.ndarray):
        return np.asarray(terms.sum(axis=0, dtype=np.float64))
    rows = type(values)((terms, values.indices, values.indptr), shape=values.shape)
    return np.asarray(rows.T @ np.ones(values.shape[0]))
