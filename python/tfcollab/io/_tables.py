"""The rows and headings of the tables that come with a matrix."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse, islice, takewhile
from pathlib import Path

import pandas as pd

from .._base.errors import InputError
from .._base.matrix import plain_types, text_ids
from ._delimited import delimiter_of, split
from ._files import read_text, reading
from ._names import names_ids, names_symbols, plain

# Comments, Excel's hint, Markdown's fences and rules, and rows of nothing but separators.
_NO_ROW = re.compile(r"""[ "]*([#!]|sep=|```|\|[-:| ]+$)|[\s,;"]*$""")
_END = "\uffff"
_TF_HEADING = re.compile(
    r"(tf|transcriptionfactor|regulator)s?(id|name|list|symbol|family)?|family"
)


def read_rows(path: Path, *, spaces: bool = False, data: bytes | None = None) -> list[list[str]]:
    """All rows of a small table, without padding."""
    rows = rows_in(path, data, spaces=spaces, stray_quotes=False)
    return [[cell.replace("\xa0", " ").strip() for cell in row] for row in rows]


def rows_in(
    path: Path, data: bytes | None = None, *, spaces: bool = True, stray_quotes: bool = True
) -> Iterator[list[str]]:
    """One row at a time, less comments and empty rows. A header may start with "#".

    Descriptions in tools' tables have `stray_quotes`, which between tabs are then left alone.
    """
    data = data or read_text(path)[0]
    preamble, start, lines = (map(bytes.decode, io.BytesIO(data)) for _ in range(3))
    above = [line for line in takewhile(_NO_ROW.match, preamble) if "#" in line[:3]]
    head = [line.rstrip("\n") for line in islice(filterfalse(_NO_ROW.match, start), 200)]
    if not head:
        raise InputError(f"{path} has only comments.")
    delimiter = _delimiter(head, spaces)
    first, header = split(head[0], delimiter), split(above[-1] if above else "", delimiter)
    if len(header) == len(first) > 1 and all(header[1:]) and not any(map(is_heading, first)):
        yield [header[0].lstrip("# "), *header[1:]]
    unquoted = stray_quotes and delimiter == "\t"
    with reading(path, "a table"):
        for line in filterfalse(_NO_ROW.match, lines):
            if delimiter == " ":
                line = re.sub(r"[ \t]+", " ", line.strip())
            elif delimiter == "|":
                line = line.strip()[1:-1]
            if unquoted or '"' not in line:
                yield line.rstrip("\n").split(delimiter)
                continue
            onward = chain([line], lines, [_END])  # A quoted cell can span lines.
            row = next(csv.reader(onward, delimiter=delimiter, skipinitialspace=True))
            if row[-1].endswith(_END):
                opened = row[-1].removesuffix(_END).split("\n")[0][:40]
                raise InputError(f"{path}: the quotation mark before {opened!r} is never closed.")
            yield row


def _delimiter(lines: list[str], spaces: bool) -> str:
    if all(re.fullmatch(r"\s*\|.+\|\s*", line) for line in lines[-3:]):
        return "|"
    # Genes without terms may leave most lines without a tab.
    spaced = sum(" " in line and "\t" not in line for line in lines)
    has_tabs = sum("\t" in line.strip() for line in lines) > max(len(lines) / 10, spaced)
    return "\t" if has_tabs else delimiter_of(lines, spaces=spaces)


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
