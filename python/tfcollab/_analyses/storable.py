"""Values in the form in which they read back from a results folder."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._base.columns import cells_of, coded

TEXT = pd.Series([""]).dtype
"""The type that this version of pandas gives to text."""


def storable(table: pd.DataFrame) -> pd.DataFrame:
    """The table as it reads back: columns of numbers, truth values, categories or else text."""
    if is_matrix(table):
        stored = pd.DataFrame(table.to_numpy(), copy=False)
    else:
        columns = {n: _storable_column(column) for n, (_, column) in enumerate(table.items())}
        stored = pd.DataFrame(columns, index=pd.RangeIndex(len(table)), copy=False)
    stored.columns = pd.Index([str(name) for name in table.columns], dtype=TEXT)
    if table.index.name is not None or table.index.dtype.kind not in "iu":
        name = None if table.index.name is None else str(table.index.name)
        stored.index = pd.Index(_storable_column(table.index.to_series()), name=name)
    return stored


def is_matrix(table: pd.DataFrame) -> bool:
    """A matrix can have thousands of columns, and is too slow to handle one column at a time."""
    return set(table.dtypes) == {np.dtype(float)}


def _storable_column(column: pd.Series[Any]) -> pd.Series[Any]:
    column = pd.Series(cells_of(column), dtype=column.dtype, copy=False)
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if column.dtype == TEXT and (np.object_ != TEXT or coded(column)[0].min(initial=0) == 0):
        return column
    column = column.infer_objects() if column.dtype == object else column
    if column.dtype in (np.float16, np.longdouble):  # pandas supports neither in full.
        return column.astype(float)
    if column.dtype.kind == "f" and not isinstance(column.dtype, np.dtype):
        # A nullable column can hold both NaN and NA, and a file has one kind of gap.
        return column.mask(np.isnan(column.to_numpy(float, na_value=np.nan)))
    if column.dtype.kind in "biuf":
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.rename_categories(str)
        return column.cat.set_categories(column.cat.categories.astype(TEXT))
    return column.astype(object).map(str).where(column.notna(), np.nan).astype(TEXT)


def as_json(value: Any) -> Any:
    """The value as it reads back from JSON, which has no tuples, NumPy scalars or NaN."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
