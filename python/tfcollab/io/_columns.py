"""Long tables of annotations, in which each column's distinct cells are held once."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, islice, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.matrix import text_ids
from .._base.wording import examples
from ._names import MISSING
from ._tables import heading_row

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLANK = {*MISSING, "-", "--", "---", "."}
MOST_COLUMNS, _BATCH = 2_000, 500


@dataclass(frozen=True, eq=False)
class Column:
    """Row ``n`` holds ``cells[codes[n]]``. Without a ``heading``, it goes by its ``number``."""

    number: int
    heading: str
    cells: list[str]
    codes: NDArray[np.int32]

    @property
    def name(self) -> str:
        return self.heading or f"column {self.number}"

    def __str__(self) -> str:
        return f"{self.name} ({examples(self.sample)})"

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """Which of the distinct cells say something."""
        return np.array([cell.casefold() not in BLANK for cell in self.cells], dtype=bool)

    @cached_property
    def sample(self) -> list[str]:
        """Some hundreds of the filled cells, which the order of the rows does not decide."""
        cells = sorted(cell for cell, filled in zip(self.cells, self.filled, strict=True) if filled)
        return cells[:: len(cells) // 300 + 1]

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(cell)) for cell in self.sample) > len(self.sample)

    def pairs(self, other: Column) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The distinct pairs of codes, in the rows where this column is filled."""
        both = self.codes.astype(np.int64) * len(other.cells) + other.codes
        return np.divmod(pd.unique(both[self.filled[self.codes]]), len(other.cells))

    def decides(self, other: Column) -> bool:
        """Whether each of its cells goes with one cell of the other, bar a few slips."""
        return len(self.pairs(other)[0]) <= 1.05 * int(self.filled.sum())

    def parts(self, split: Callable[[str], Iterable[str]]) -> tuple[list[str], csr_array]:
        """The distinct parts of the cells, and which of them each row has."""
        parts, held = incidence(
            split(cell) if filled else ()
            for cell, filled in zip(self.cells, self.filled, strict=True)
        )
        return parts, held[self.codes]


def incidence(
    groups: Iterable[Iterable[str]], known: Iterable[str] = ()
) -> tuple[list[str], csr_array]:
    """The distinct names in some groups, the ``known`` ones first, and which group has which."""
    from scipy.sparse import csr_array

    numbers, columns, starts = _numbering(), array("i"), array("i", [0])
    for name in known:
        numbers[name]
    for group in groups:
        columns.extend(map(numbers.__getitem__, group))
        starts.append(len(columns))
    parts = np.ones(len(columns), bool), np.asarray(columns), np.asarray(starts)
    return list(numbers), csr_array(parts, shape=(len(starts) - 1, len(numbers)))


def _numbering() -> dict[str, int]:
    return defaultdict(count().__next__)


def unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] in "'\"" else cell


def columns_of_rows(rows: Iterator[list[str]], wanted: Sequence[int] | None = None) -> list[Column]:
    """All columns with their headings, or only the ``wanted`` ones of a table that has none."""
    head = [list(map(unquoted, row)) for row in islice(rows, 20)]
    headings: list[str] = []
    if wanted is None and (at := _header(head)) is not None:
        headings, head = head[at], head[at + 1 :]
        if head and all(len(row) == len(headings) + 1 for row in head):
            headings.insert(0, "")  # R writes no name above its row names.
    rows, done = chain(head, rows), 0
    found: dict[int, tuple[dict[str, int], array[int]]] = {}
    while batch := list(islice(rows, _BATCH)):
        if not wanted and max(map(len, batch)) > MOST_COLUMNS:
            raise InputError(
                f"A table of annotations can have {MOST_COLUMNS:,} columns at most. If each line "
                "is a gene set, end the file's name in .gmt."
            )
        cells = list(zip_longest(*batch, fillvalue=""))
        for at in wanted or range(max(len(cells), len(found))):
            if at not in found:
                found[at] = numbers, _ = _numbering(), array("i")
                found[at][1].extend([numbers[""]] * done if done else [])
            numbers, codes = found[at]
            codes.extend(
                map(numbers.__getitem__, cells[at] if at < len(cells) else [""] * len(batch))
            )
        done += len(batch)
    names = dict(enumerate(headings))
    return [
        _column(at, names.get(at, ""), map(unquoted, numbers), np.asarray(codes))
        for at, (numbers, codes) in found.items()
    ]


def _header(rows: list[list[str]]) -> int | None:
    at = heading_row(rows) if rows else None
    if at is None and rows[1:]:  # Ids have digits, and headings seldom do.
        digits = [any(re.search(r"\d", cell) for cell in row) for row in rows]
        recurs = any(a == b != "" for row in rows[1:] for a, b in zip(rows[0], row, strict=False))
        at = 0 if not digits[0] and all(digits[1:]) and not recurs and rows[5:] else None
    return None if at is None or any(re.search(r"\d{5}", cell) for cell in rows[at]) else at


def columns_of_frame(table: pd.DataFrame) -> list[Column]:
    columns = []
    for at, (heading, column) in enumerate(table.items()):
        codes, cells = pd.factorize(text_ids(pd.Index(column.map(_listed))))
        columns.append(_column(at, heading if isinstance(heading, str) else "", cells, codes))
    return columns


def _listed(cell: object) -> object:
    return "|".join(map(str, cell)) if isinstance(cell, list | tuple | set) else cell


def _column(at: int, heading: str, cells: Iterable[str], codes: NDArray[Any]) -> Column:
    numbers = _numbering()
    merged = np.array([numbers[cell] for cell in cells], dtype=np.int32)
    return Column(at + 1, heading, list(numbers), merged[codes])
