"""Columns as the pieces from which the core writes lines of text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.chunks import Floats
from .._base.columns import coded

Piece: TypeAlias = str | Floats | NDArray[np.int64] | tuple[NDArray[np.int32], list[str]]
"""The same text in each line, a block of floats, integers, or codes and their texts."""


def piece_of(column: pd.Series[Any], spell: Callable[[Any], str] = repr) -> Piece:
    """The core spells plain numbers, and ``spell`` each other distinct value. Gaps stay empty."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "f":
        return column.to_numpy(np.float64)[:, np.newaxis]
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
        return column.to_numpy(np.int64)
    codes, distinct = coded(column)
    return codes.astype(np.int32), list(map(spell, distinct))
