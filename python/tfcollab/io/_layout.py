"""Works out, from its first rows, how a matrix is laid out as text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._base.errors import InputError
from .._base.wording import some
from ._delimited import Line, delimiter_of, lines_from, split
from ._files import row_at
from ._names import MISSING, names_ids, names_symbols, plain, sample_columns

# Looser than what is read: a column of "1,234.5" or "12%" is a sample with a fault to report,
# and not a column of notes to pass over.
_NUMBER = re.compile(r"[-+\u2212(]?[.,]?\d[\d.,'\xa0\u202f]*([eE][-+]?\d+)?[-%)]?|[-+]?[iI]nf")
_PROBE_ROWS, _TYPING_ROWS = 100, 25


@dataclass(frozen=True)
class Layout:
    """Where the rows start, what parts them, and what each column holds."""

    start: int
    delimiter: str
    names: list[str]
    is_sample: list[bool]
    is_label: list[bool]
    id_column: int = 0
    decimal_comma: bool = False
    thousands_comma: bool = False
    notes: tuple[str, ...] = ()


def is_number(field: str) -> bool:
    return field.isdigit() or bool(_NUMBER.fullmatch(field))


def find_layout(data: bytes, path: Path, columns: Sequence[str] | None, start: int = 0) -> Layout:
    lines = _probe(data, start)
    delimiter = delimiter_of([line.text for line in lines[-8:]])
    rows = [split(line.text, delimiter) for line in lines]
    numbered = [row for row in rows if not _is_comment(row[0]) and any(map(is_number, row[1:]))]
    if not numbered:
        raise InputError(
            f"{path} has no rows of numbers. An expression matrix has a row for each gene: its "
            "id, then a value for each sample, parted by tabs, commas, semicolons or spaces."
        )
    fields = Counter(map(len, numbered)).most_common(1)[0][0]
    body = [row for row in numbered if len(row) == fields]
    width = max(map(_used, body))
    typical = body[-_TYPING_ROWS:]
    numeric = [_mostly_numbers(column) for column in zip(*typical, strict=True)]

    headers = _header_rows(lines, rows, delimiter, numeric, width, body)
    notes = []
    if headers:
        # Groups may stand above the names and units below them, but both repeat themselves.
        chosen = max(headers, key=lambda position: len(set(headers[position][1:])))
        names, begin = headers[chosen], lines[max(headers)].end
        joined = [" ".join(filter(None, cells)) for cells in zip(*headers.values(), strict=False)]
        if len(set(names[1:])) < len(set(joined[1:])) == len(names) - 1:
            # Or a sample's name stands above each of its quantities, and it takes both.
            names = [names[0], *joined[1:]]
        elif others := [row_at(data, lines[at].start) for at in headers if at != chosen]:
            notes.append(
                f"Took the names from row {row_at(data, lines[chosen].start)}, and passed over "
                f"the header's other rows ({some(others)})."
            )
    else:
        first = rows.index(body[0])
        above = _used(rows[first - 1]) if first and not _is_comment(rows[first - 1][0]) else 0
        if above > width / 2:
            raise InputError(
                f"{path}, row {row_at(data, lines[first - 1].start)}, column "
                f"{min(above, width) + 1}: this row has {above:,} fields, "
                f"but the rows below it have {width:,}."
            )
        names, begin = ["", *(f"sample_{n}" for n in range(1, width))], lines[first].start
        notes.append("The file has no header row, so its samples were numbered.")
    id_column = _id_column(names, numeric[: len(names)], body, path)
    # If the ids are not in the first column, that one numbers the rows or is a sample.
    numeric[0] = numeric[0] and not names_ids(names[0]) and id_column > 1
    numeric[id_column] = False
    is_sample = sample_columns(names, numeric[: len(names)], columns)
    is_sample[id_column] = False
    # Samples that were not chosen are not read at all.
    is_label = [
        not (a or b)
        for a, b in zip(
            is_sample,
            sample_columns(names, numeric[: len(names)]) if columns else is_sample,
            strict=True,
        )
    ]
    return Layout(begin, delimiter, names, is_sample, is_label, id_column, notes=tuple(notes))


def _probe(data: bytes, start: int) -> list[Line]:
    """Enough lines to get past any preamble, but few of a very wide file."""
    lines, rows, size = [], 0, 0
    for line in lines_from(data, start):
        lines.append(line)
        if not _is_comment(line.text):
            rows, size = rows + 1, size + len(line.text)
        if rows >= _PROBE_ROWS or (rows >= 12 and size > 60_000):
            break
    while lines and _is_comment(lines[-1].text):
        lines.pop()
    return lines


def _header_rows(
    lines: list[Line],
    rows: list[list[str]],
    delimiter: str,
    numeric: list[bool],
    width: int,
    body: list[list[str]],
) -> dict[int, list[str]]:
    """The rows above the data that have a name for every column, by position."""
    samples = [column for column in range(1, width) if numeric[column]]
    found: dict[int, list[str]] = {}
    comment: dict[int, list[str]] = {}
    for position, row in enumerate(rows):
        if commented := _is_comment(row[0]):
            row = split(lines[position].text.replace("#", "", 1), delimiter)
        if (names := _aligned(row, numeric, width, body)) is None:
            continue
        cells = [names[column] for column in samples]
        words = not _mostly_numbers(cells)
        if commented:
            comment = {position: names} if words or names_ids(names[0]) else {}
        elif found and not (words and (not row[0] or all(map(_could_be_name, cells)))):
            break
        elif words or _names_by_number(names, row, body):
            found[position] = names
        elif 2 * sum(map(is_number, cells)) >= len(cells):
            break
    return found or comment


def _could_be_name(cell: str) -> bool:
    """Whether a cell below a header may belong to it, unlike a spreadsheet's #DIV/0! or a dash."""
    return not cell.startswith("#") and cell.casefold() not in ("na", "-", ".", "?")


def _aligned(
    row: list[str], numeric: list[bool], width: int, body: list[list[str]]
) -> list[str] | None:
    """A row as the names of `width` or more columns, if it has about the right length."""
    used = _used(row)
    # R writes no name above its row names.
    ids_come_second = not numeric[1] or _counts_up([other[0] for other in body])
    if used == width - 1 and (not names_ids(row[0]) or (len(row) < width and ids_come_second)):
        return ["", *row[:used]]
    if width / 2 < used <= len(numeric) and len(row) >= width:
        return row[: max(used, width)]
    return None


def _names_by_number(names: list[str], row: list[str], body: list[list[str]]) -> bool:
    """Whether a first row of numbers names the samples (1, 2, 3, or hours), and is not a gene."""
    if names[0] != row[0]:
        return is_number(row[0])
    if names_ids(row[0]) or plain(row[0]) in ("time", "hour", "hours", "day", "days", "dose"):
        return True
    # Under any other word, it takes two signs that this is no gene.
    cells, others = row[1:], [other for other in body if other is not row]
    if not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells):
        return False
    whole = all(map(str.isdecimal, cells))
    rising = cells == sorted(cells, key=float) and len(set(cells)) > 1
    with_digits = [bool(re.search(r"\d", other[0])) for other in (row, *others)]
    if len(others) > 20 and not with_digits[0] and all(with_digits[1:]):
        return whole or rising
    above_fractions = len(others) > 3 and all("." in "".join(other[1:]) for other in others)
    return whole and len(set(cells)) == len(cells) >= 8 and (rising or above_fractions)


def _counts_up(cells: list[str]) -> bool:
    return cells in ([str(n + base) for n in range(len(cells))] for base in (0, 1))


def _id_column(names: list[str], numeric: list[bool], body: list[list[str]], path: Path) -> int:
    """The first column, unless that is empty, a sample, or a count in front of named ids."""
    if not numeric[0]:
        return 0
    first = [row[0] for row in body if row[0] != names[0]]
    text = [column for column in range(len(names)) if not numeric[column]]
    if text and not any(first):
        return text[0]
    if text and names[0] and _counts_up(first) and names_ids(second := names[text[0]]):
        return 0 if names_ids(names[0]) and names_symbols(second) else text[0]
    if names_ids(names[0]) or text[:1] == [1]:
        return 0
    if text:
        return next((column for column in text if names_ids(names[column])), text[0])
    if all(map(str.isdecimal, first)) and len(set(first)) == len(first):
        return 0
    raise InputError(
        f"{path} has no ids: its first column, {names[0]!r}, holds values like {body[-1][0]}. "
        "Put the gene ids in the first column."
    )


def _mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether at least half of the cells that are not missing are numbers."""
    words = [cell for cell in cells if not is_number(cell)]
    missing = sum(word.casefold() in MISSING for word in words)
    return len(cells) - len(words) >= len(words) - missing


def _used(row: list[str]) -> int:
    """The number of fields, less empty ones at the end."""
    return next((column + 1 for column in reversed(range(len(row))) if row[column]), 0)


def _is_comment(text: str) -> bool:
    return text.startswith(("#", '"#'))
