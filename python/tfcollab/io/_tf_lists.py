"""TF lists and tables of gene symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.matrix import text_ids
from ._delimited import split
from ._names import numbers_rows, plain
from ._tables import as_text, heading_row, read_rows, table_of, with_index

_TARGET_HEADING = re.compile(r"(target|regulated)(gene)?s?(id|name|symbol)?")


def read_tfs(tfs: Any) -> pd.DataFrame:
    """A TF list as a table of text, any column of which may hold the ids."""
    if isinstance(tfs, pd.DataFrame):
        table = as_text(with_index(tfs))
        if tfs.index.name is None and pd.api.types.is_integer_dtype(tfs.index):
            # These may be the numbers of a few rows picked from many, so other columns go first.
            table = table[sorted(table.columns, key="index".__eq__)]
    elif isinstance(tfs, str | PathLike):
        table = _tf_file(Path(tfs).expanduser())
    elif isinstance(tfs, Iterable):
        table = pd.DataFrame({"id": text_ids(pd.Index(list(tfs)))})
    else:
        raise InputError(f"tfs must be a file or a list of ids, not {tfs!r}.")
    # The table of Lambert et al. 2018 also lists the proteins that they ruled out.
    for column in table.columns:
        if plain(column) == "istf":
            table = table[table[column].str.casefold() != "no"]
    if table.empty:
        raise InputError("The TF list is empty.")
    # In a table of regulators and their targets, the targets would match more genes.
    targets = [column for column in table.columns[1:] if _TARGET_HEADING.fullmatch(plain(column))]
    return _without_row_numbers(table.drop(columns=targets))


def _tf_file(path: Path) -> pd.DataFrame:
    rows = read_rows(path)
    if len(rows) == 1:  # All on one line.
        rows = [[cell] for cell in (rows[0] if rows[0][1:] else rows[0][0].split())]
    table = table_of(rows, heading_row(rows))
    if table.shape[1] != 1:
        return table
    # Spaces may lie within an id, before a remark, or between columns.
    lines = table.iloc[:, 0].tolist()
    words = [split(line, " ") for line in lines]
    if len({len(row) for row in words[1:]}) == 1 and len(words[-1]) > 1:
        table = table_of(words, heading_row(words))
        return table.assign(line=lines[len(lines) - len(table) :])
    return table.assign(word=[row[0] for row in words])


def _without_row_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Less the columns that number the rows, as long as another can hold the ids."""
    rest = table[[name for name in table if not numbers_rows(name, table[name].tolist())]]
    return rest if any(3 * rest[name].nunique() > len(rest) for name in rest) else table


def read_symbols(symbols: Any) -> pd.DataFrame:
    """A table of text with ids in one column and symbols in another."""
    if isinstance(symbols, Mapping | pd.Series):
        symbols = pd.Series(symbols, dtype=object).rename("symbol").rename_axis("id").reset_index()
    if isinstance(symbols, pd.DataFrame):
        table = as_text(with_index(symbols))
    elif isinstance(symbols, str | PathLike):
        rows = read_rows(Path(symbols).expanduser(), spaces=True)
        table = table_of(rows, heading_row(rows))
    else:
        raise InputError("symbols must be a file, a table or a mapping from ids to symbols.")
    if table.shape[1] < 2:
        raise InputError("The table of symbols needs two columns: gene ids and their symbols.")
    rest = _without_row_numbers(table)
    return rest if rest.shape[1] > 1 else table
