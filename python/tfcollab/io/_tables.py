"""The rows and headings of the small tables that come with a matrix."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from .._base.errors import InputError
from .._base.matrix import plain_types, text_ids
from ._delimited import delimiter_of
from ._files import read_text, reading
from ._names import names_ids, names_symbols, plain

_TF_HEADING = re.compile(
    r"(tf|transcriptionfactor|regulator)s?(id|name|list|symbol|family)?|family"
)


def read_rows(path: Path, *, spaces: bool = False) -> list[list[str]]:
    return rows_of(read_text(path)[0].decode(), path, spaces=spaces)


def rows_of(text: str, path: Path, *, spaces: bool = False) -> list[list[str]]:
    """The cells of each row, without comments and empty rows. A header may start with "#"."""
    lines = [line for line in text.split("\n", 200)[:200] if line.strip() and line[0] != "#"]
    delimiter = delimiter_of(lines, spaces=spaces)
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    with reading(path, "a table"):
        file = io.StringIO(f"{text}\n\n")
        raw = list(csv.reader(file, delimiter=delimiter, skipinitialspace=True))
    if raw[-1]:  # The blank line that was added has become part of a cell.
        opened = raw[-1][-1].split("\n")[0][:40]
        raise InputError(f"{path}: the quotation mark before {opened!r} is never closed.")
    rows = [[cell.replace("\xa0", " ").strip() for cell in row] for row in raw]
    rows = [row for row in rows if any(row) and not row[0].startswith("sep=")]
    kept = [row for row in rows if not row[0].startswith("#")]
    if not kept:
        raise InputError(f"{path} has only comments.")
    above = rows[: rows.index(kept[0])]
    fits = above and len(above[-1]) == len(kept[0]) > 1 and all(above[-1][1:])
    if fits and not any(map(is_heading, kept[0])):
        kept.insert(0, [above[-1][0].lstrip("# "), *above[-1][1:]])
    return kept


def is_heading(cell: str) -> bool:
    return len(plain(cell)) > 1 and (
        names_ids(cell) or names_symbols(cell) or bool(_TF_HEADING.fullmatch(plain(cell)))
    )


def heading_row(rows: list[list[str]]) -> int | None:
    """Which of the first rows, if any, names the columns."""
    for at, row in enumerate(rows[:10]):
        # "TF" is also a gene, and the value of a column that tells TFs from cofactors.
        below = [cell for other in rows[at + 1 : at + 10] for cell in other]
        if any(is_heading(cell) and cell not in below for cell in row):
            return at
        if " " not in row[0] and sum(map(bool, row)) >= len(rows[-1]):  # No title, so data.
            break
    return 0 if rows[0] in (["x"], ["", "x"]) else None  # R calls a vector x.


def table_of(rows: list[list[str]], header: int | None, strict: Path | None = None) -> pd.DataFrame:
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


def with_index(table: pd.DataFrame) -> pd.DataFrame:
    """The index as the first column, since the ids may be in either."""
    table = plain_types(table)
    if not isinstance(table.index, pd.RangeIndex) or table.index.name is not None:
        table = table.reset_index(allow_duplicates=True)
    return table.set_axis(_distinct(table.columns), axis=1)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: text_ids(pd.Index(column)) for name, column in table.items()})
