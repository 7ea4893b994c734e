"""The depth of samples whose values came logged, and so without their totals."""

from __future__ import annotations

import numpy as np

from .._base.chunks import Floats, dense_rows
from .._base.matrix import Values

GENES_USED = 2_000
LEAST_SHIFT = 0.2
"""A standard deviation of log2 depth, as in a range of 1.6-fold. A large module shifts less."""
LEAST_UNDETECTED = 0.02


def estimated_depth(values: Values) -> Floats | None:
    """A relative measure, or None if the values keep no trace of depth.

    Values that were never scaled all rise with depth. Scaled ones still have fewer zeros.
    """
    genes = np.arange(0, values.shape[0], max(values.shape[0] // GENES_USED, 1))
    if isinstance(values, np.ndarray) or values.nnz > np.prod(values.shape) / 2:
        rows = dense_rows(values, genes)
        shift = _medians((rows - _medians(rows)[:, np.newaxis]).T)
        # Log ratios and standardised values have no level that depth could shift.
        if shift.std() >= LEAST_SHIFT and np.mean(rows < 0) < 0.25:
            return np.asarray(np.exp2(shift).round(6))
    detected = np.asarray((values > 0).sum(axis=0), dtype=np.float64)
    is_counted = values.min() == 0 and detected.mean() < (1 - LEAST_UNDETECTED) * values.shape[0]
    return detected if is_counted else None


def _medians(rows: Floats) -> Floats:
    """NumPy sorts with vector instructions, which makes this several times as fast as its own."""
    ordered, size = np.array(rows, order="C"), rows.shape[1]
    ordered.sort()
    return np.asarray((ordered[:, (size - 1) // 2] + ordered[:, size // 2]) / 2)
