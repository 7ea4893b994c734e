"""A quick look at what kind of numbers each column of a matrix holds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import _core
from .._base.chunks import Floats, Rows
from .._base.matrix import Matrix

LARGEST_LOGGED = 50
"""Logarithms of expression stay below this, and all but a few below :data:`USUAL_LOGGED`."""
USUAL_LOGGED = 35
LONGEST_LOGGED_TAIL = 6


@dataclass(frozen=True)
class Glance:
    """A few hundred rows, and for each column what its values other than 0 or missing are like.

    Attributes
    ----------
    filled
        Their share of the rows.
    negative, whole, distinct
        The shares of them that are so.
    middle, mean, top
        The median, mean and largest of their magnitudes, less up to three strays.
    """

    values: Floats
    filled: Floats
    negative: Floats
    whole: Floats
    distinct: Floats
    middle: Floats
    mean: Floats
    top: Floats

    @classmethod
    def at(cls, matrix: Matrix, columns: Rows | None = None) -> Glance:
        genes, samples = matrix.values.shape
        wanted = min(max(2**16 // max(samples, 1), 300), 1000)
        if genes <= wanted:
            rows = np.arange(genes)
        elif matrix.labelled:  # Picked by their ids, so that their order does not matter.
            keys = pd.util.hash_array(matrix.genes.to_numpy(object), categorize=False)
            rows = np.flatnonzero(keys <= np.partition(keys, wanted)[wanted])
        else:
            rows = np.linspace(0, genes - 1, wanted, dtype=np.intp)
        part = matrix.values[rows] if columns is None else matrix.values[rows][:, columns]
        values = part if isinstance(part, np.ndarray) else part.astype(float).toarray()
        values[np.isinf(values)] = np.nan
        filled, negative, whole, *sizes = _core.describe_columns(values)
        # A stray row or two, of ages for example, must not change what kind a column is.
        few = np.minimum(3.5 / np.maximum(filled * len(values), 1), 0.03)
        negative[negative < few], whole[whole > 1 - few] = 0, 1
        return cls(values, filled, negative, whole, *sizes)

    @property
    def tail(self) -> Floats:
        """How far the top stands above the mean: far in unlogged expression, not in logged."""
        return self.top / np.where(self.mean > 0, self.mean, 1)
