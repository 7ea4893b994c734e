"""The small tables that come with a matrix: TF lists, sample sheets and gene symbols."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.matrix import text_ids
from ._files import read_text, reading
from ._layout import split
from ._names import MISSING, names_ids, names_symbols, numbers_rows, plain

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d+|,(\d\d?|\d{4,}))?([eE][-+]?\d+)?")
_TF_HEADING = re.compile(
    r"(tf|transcriptionfactor|regulator)s?(id|name|list|symbol|family)?|family"
)
_TARGET_HEADING = re.compile(r"(target|regulated)(gene)?s?(id|name|symbol)?")


def read_tfs(tfs: Any) -> pd.DataFrame:
    """A TF list as a table of text, any column of which may hold the ids."""
    if isinstance(tfs, pd.DataFrame):
        table = _as_text(_with_index(tfs))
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
    rows = _rows(path)
    if len(rows) == 1:  # All on one line.
        rows = [[cell] for cell in (rows[0] if rows[0][1:] else rows[0][0].split())]
    table = _frame(rows, _heading(rows))
    if table.shape[1] != 1:
        return table
    # Spaces may lie within an id, before a remark, or between columns.
    lines = table.iloc[:, 0].tolist()
    words = [split(line, " ") for line in lines]
    if len({len(row) for row in words[1:]}) == 1 and len(words[-1]) > 1:
        table = _frame(words, _heading(words))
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
        table = _as_text(_with_index(symbols))
    elif isinstance(symbols, str | PathLike):
        rows = _rows(Path(symbols).expanduser(), spaces=True)
        table = _frame(rows, _heading(rows))
    else:
        raise InputError("symbols must be a file, a table or a mapping from ids to symbols.")
    if table.shape[1] < 2:
        raise InputError("The table of symbols needs two columns: gene ids and their symbols.")
    rest = _without_row_numbers(table)
    return rest if rest.shape[1] > 1 else table


def read_samples(samples: Any) -> pd.DataFrame:
    """A sample sheet with its names in some column. From a file, every cell is still text."""
    if isinstance(samples, pd.Series):
        samples = samples.to_frame(samples.name or "group")
    if isinstance(samples, pd.DataFrame):
        if isinstance(samples.index, pd.RangeIndex) and samples.index.start:
            samples = samples.set_axis(pd.Index(samples.index.tolist(), name=samples.index.name))
        return _with_index(samples)
    if not isinstance(samples, str | PathLike):
        raise InputError("samples must be a file or a DataFrame with a row for each sample.")
    path = Path(samples).expanduser()
    rows = _rows(path, spaces=True)
    # A title fills fewer cells than the rows do; a header lacks at most its first.
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]
    wide = [
        at
        for at, row in enumerate(rows[:10])
        if filled[at] >= usual or (filled[at] == usual - 1 and (not row[0] or len(row) < usual))
    ]
    named = [at for at in wide if _is_heading(rows[at][0])]
    header = (named or wide or [0])[0]
    return _frame(rows, header, strict=path)


def typed(column: pd.Series[Any]) -> pd.Series[Any]:
    """A column of text with its missing values marked, as numbers if all of them are."""
    if pd.api.types.infer_dtype(column) != "string":
        return column
    # "None" is a treatment, and 007 is a name.
    column = column.mask(column.str.casefold().isin(set(MISSING) - {"none"}))
    cells = column.dropna()
    if all(map(_NUMBER.fullmatch, cells)):
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        if numbers.notna().all() and numbers.nunique() == cells.nunique():
            return numbers.reindex(column.index)
    return column


def _rows(path: Path, *, spaces: bool = False) -> list[list[str]]:
    return rows_of(read_text(path)[0].decode(), path, spaces=spaces)


def rows_of(text: str, path: Path, *, spaces: bool = False) -> list[list[str]]:
    """The cells of each row, without comments and empty rows. A header may start with "#"."""
    lines = [line for line in text.split("\n", 200)[:200] if line.strip() and line[0] != "#"]

    def usual_width(delimiter: str) -> int:
        widths = sorted(len(split(line, delimiter)) for line in lines)
        return widths[len(widths) // 2] if widths else 1

    delimiter = next((mark for mark in "\t;," if usual_width(mark) > 1), "\t")
    if delimiter == ";" and usual_width(",") > 1 and ";" not in lines[0]:
        delimiter = ","
    if spaces and usual_width(delimiter) == 1:
        delimiter, text = " ", re.sub(r"(?m)^ +| +$", "", text)
    with reading(path, "a table"):
        file = io.StringIO(f"{text}\n\n")
        raw = list(csv.reader(file, delimiter=delimiter, skipinitialspace=True))
    if raw[-1]:  # The blank line that was added has become part of a cell.
        opened = raw[-1][-1].split("\n")[0][:40]
        raise InputError(f"{path}: the quotation mark before {opened!r} is never closed.")
    rows = [[cell.strip() for cell in row] for row in raw]
    rows = [row for row in rows if any(row) and not row[0].startswith("sep=")]
    kept = [row for row in rows if not row[0].startswith("#")]
    if not kept:
        raise InputError(f"{path} has only comments.")
    above = rows[: rows.index(kept[0])]
    fits = above and len(above[-1]) == len(kept[0]) > 1 and all(above[-1][1:])
    if fits and not any(map(_is_heading, kept[0])):
        kept.insert(0, [above[-1][0].lstrip("# "), *above[-1][1:]])
    return kept


def _is_heading(cell: str) -> bool:
    return len(plain(cell)) > 1 and (
        names_ids(cell) or names_symbols(cell) or bool(_TF_HEADING.fullmatch(plain(cell)))
    )


def _heading(rows: list[list[str]]) -> int | None:
    """Which of the first rows, if any, names the columns."""
    for at, row in enumerate(rows[:10]):
        # "TF" is also a gene, and the value of a column that tells TFs from cofactors.
        below = [cell for other in rows[at + 1 : at + 10] for cell in other]
        if any(_is_heading(cell) and cell not in below for cell in row):
            return at
        if " " not in row[0] and sum(map(bool, row)) >= len(rows[-1]):  # No title, so data.
            break
    return 0 if rows[0] in (["x"], ["", "x"]) else None  # R calls a vector x.


def _frame(rows: list[list[str]], header: int | None, strict: Path | None = None) -> pd.DataFrame:
    body = rows if header is None else rows[header + 1 :]
    names = [] if header is None else rows[header]
    if (
        names
        and body
        and all(len(row) == len(names) + 1 for row in body)
        and any(r[-1] for r in body)
    ):
        names = ["", *names]  # R writes no name above its row names.
    width = max([len(names), *map(len, body)])
    if strict and (long := next((row for row in body if any(row[len(names) :])), None)):
        raise InputError(
            f"{strict}: the row of {long[0]!r} has {len(long)} fields, but the header has "
            f"{len(names)}. Put quotes around a value that holds the separator."
        )
    names = [*names, *[""] * (width - len(names))]
    cells = [row + [""] * (width - len(row)) for row in body]
    table = pd.DataFrame(cells, columns=_distinct(names), dtype=str)
    return table.loc[:, [bool(name) or any(table.iloc[:, at]) for at, name in enumerate(names)]]


def _distinct(names: Iterable[object]) -> list[str]:
    found: list[str] = []
    for position, name in enumerate(map(str, names), start=1):
        found.append(name if name and name not in found else f"{name or 'column'} {position}")
    return found


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    """The index as the first column, since the ids may be in either."""
    if not isinstance(table.index, pd.RangeIndex) or table.index.name is not None:
        table = table.reset_index(allow_duplicates=True)
    return table.set_axis(_distinct(table.columns), axis=1)


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: text_ids(pd.Index(column)) for name, column in table.items()})
