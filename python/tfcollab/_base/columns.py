"""Long columns that repeat a few values, such as the ids in a table of edges."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core


def cells_of(column: pd.Series[Any] | pd.Index) -> Any:
    """The bare array. Given ``column.array``, pandas would search all its objects for gaps."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def coded(column: pd.Series[Any]) -> tuple[NDArray[np.signedinteger[Any]], list[Any]]:
    """Each cell's position among the distinct values; -1 for a gap. Objects are taken as text."""
    if column.dtype == object or getattr(column.dtype, "storage", None) == "python":
        # pandas is slower, and would compare these texts only up to a NUL.
        return _core.code_texts(np.asarray(column.array))
    codes, distinct = pd.factorize(column)
    return codes, distinct.tolist()


def positions(ids: pd.Series[str], among: pd.Index | pd.Series[str]) -> NDArray[np.intp]:
    """Where each of the ``ids`` is, or -1."""
    codes, distinct = coded(ids)
    found = pd.Index(among).get_indexer(pd.Index(distinct, dtype=object))
    return np.asarray(np.append(found, -1)[codes])
