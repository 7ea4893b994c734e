"""Sample sheets."""

from __future__ import annotations

import re
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from ._names import MISSING
from ._tables import is_heading, read_rows, table_of, with_index

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d+|,(\d\d?|\d{4,}))?([eE][-+]?\d+)?")


def read_samples(samples: Any) -> pd.DataFrame:
    """A sample sheet with its names in some column. From a file, every cell is still text."""
    if isinstance(samples, pd.Series):
        samples = samples.to_frame(samples.name or "group")
    if isinstance(samples, pd.DataFrame):
        if isinstance(samples.index, pd.RangeIndex) and samples.index.start:
            samples = samples.set_axis(pd.Index(samples.index.tolist(), name=samples.index.name))
        # pandas cannot look up values of half precision.
        halves = samples.columns[samples.dtypes == "float16"]
        return with_index(samples.astype(dict.fromkeys(halves, float)))
    if not isinstance(samples, str | PathLike):
        raise InputError("samples must be a file or a DataFrame with a row for each sample.")
    path = Path(samples).expanduser()
    rows = read_rows(path, spaces=True)
    # A title fills fewer cells than the rows do; a header lacks at most its first.
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]
    wide = [
        at
        for at, row in enumerate(rows[:10])
        if filled[at] >= usual or (filled[at] == usual - 1 and (not row[0] or len(row) < usual))
    ]
    named = [at for at in wide if is_heading(rows[at][0])]
    header = (named or wide or [0])[0]
    return table_of(rows, header, strict=path)


def typed(column: pd.Series[Any]) -> pd.Series[Any]:
    """A column of text with its missing values marked, as numbers if all of them are."""
    if pd.api.types.infer_dtype(column) != "string":
        return column.astype(float) if column.dtype == "float16" else column
    # "None" is a treatment, and 007 is a name.
    column = column.mask(column.str.casefold().isin(set(MISSING) - {"none"}))
    cells = column.dropna()
    if all(map(_NUMBER.fullmatch, cells)):
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        if numbers.notna().all() and numbers.nunique() == cells.nunique():
            return numbers.reindex(column.index)
    return column
