"""Sample sheets."""

from __future__ import annotations

import re
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.journal import Journal
from .._base.wording import some
from ._files import read_text
from ._geo import is_geo, samples_in
from ._names import MISSING, THOUSANDS
from ._tables import is_heading, read_rows, table_of, with_index

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d+|,(\d\d?|\d{4,}))?([eE][-+]?\d+)?")


def read_samples(samples: Any) -> pd.DataFrame:
    """A sample sheet with its names in some column. From a file, every cell is still text."""
    if isinstance(samples, pd.Series):
        samples = samples.to_frame(samples.name or "group")
    if isinstance(samples, pd.DataFrame):
        if isinstance(samples.index, pd.RangeIndex) and samples.index.start:
            samples = samples.set_axis(pd.Index(samples.index.tolist(), name=samples.index.name))
        return with_index(samples)
    if not isinstance(samples, str | PathLike):
        raise InputError("samples must be a file or a DataFrame with a row for each sample.")
    path = Path(samples).expanduser()
    if is_geo(data := read_text(path)[0]):
        return with_index(samples_in(data))
    rows = read_rows(path, spaces=True, data=data)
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


def typed(column: pd.Series[Any], journal: Journal) -> pd.Series[Any]:
    """A column of text with its missing values marked, as numbers if all of them are."""
    if pd.api.types.infer_dtype(column) != "string":
        return column
    column = column.str.replace("\xa0", " ").str.strip()
    # "None" is a treatment, and 007 is a name.
    column = column.mask(column.str.casefold().isin(set(MISSING) - {"none"}))
    cells = pd.Series(kinds := column.dropna().unique(), index=kinds, dtype=object)
    # Alone, 1,500 may be one and a half. Beside a decimal point it is not.
    if cells.str.contains(r"\.|,\d+,").any():
        cells = cells.mask(cells.str.fullmatch(THOUSANDS.pattern), cells.str.replace(",", ""))
    words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
    if not words:
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        if numbers.notna().all() and numbers.is_unique:
            return column.map(numbers)
    elif 3 * len(words) <= len(cells) - len(words) and not any(map(str.isdecimal, words)):
        journal.warnings.append(
            f"The sample sheet's column {column.name!r} was taken as groups, not as numbers, "
            f"because of {some(words, 3)}."
        )
    return column
