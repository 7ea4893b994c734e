"""Matrices written as text: delimited tables, GCT and GEO's files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.errors import InputError
from .._base.matrix import Matrix
from .._base.memory import require_memory
from .._base.wording import count, some
from ._delimited import lines_from, split
from ._files import TOO_LARGE, read_text, row_at
from ._geo import is_geo, samples_in, table_in
from ._layout import Layout, find_layout, is_number
from ._names import (
    MISSING,
    THOUSANDS,
    hints_at_genes,
    holds_labels,
    names_statistic,
    sample_columns,
)
from ._samples import LEAST_SAMPLES
from ._source import Source

_NO_THOUSANDS = "Save the numbers without thousands separators."
_GCT_MISSING = "-666"
_MOST_DOUBTED = 4


def read_table(
    path: Path, sheet: str | None, columns: Sequence[str] | None, threads: int | None
) -> Source:
    data, sheets = read_text(path, sheet=sheet)
    if sheet is not None and not sheets:
        raise InputError(f"{path} has no layers or sheets, so leave out layer={sheet!r}.")
    if re.match(rb"#1\.[23]\s", data):
        source = _gct(data, path, columns, threads)
    elif is_geo(data):
        data, start = table_in(data, path)
        source = _parse(data, find_layout(data, path, columns, start), path, threads)
        info = samples_in(data[:start]).reindex(source.matrix.samples).reset_index(drop=True)
        symbols = source.gene_info.rename(columns={"IDENTIFIER": "symbol"})
        source = replace(source, gene_info=symbols, sample_info=info)
    else:
        source = _parse(data, find_layout(data, path, columns), path, threads)
    if sheets[1:]:
        doubt = f"Read the sheet {sheets[0]!r}, not {some(sheets[1:])}. The option layer chooses."
        return replace(source, warnings=(doubt, *source.warnings))
    return replace(source, notes=(*(f"Read the sheet {one!r}." for one in sheets), *source.notes))


def _gct(data: bytes, path: Path, chosen: Sequence[str] | None, threads: int | None) -> Source:
    lines = lines_from(data, 0)
    head = list(islice(lines, 3))
    sizes = head[1].text.split() if len(head) == 3 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{path}, row 2: a GCT file states its numbers of rows and columns here.")
    genes, samples, gene_notes, sample_notes = (*map(int, sizes), 1, 0)[:4]
    names = split(head[2].text.rstrip(), "\t")
    is_label = [column <= gene_notes for column in range(len(names))]
    is_sample = [not label for label in is_label]
    is_sample = sample_columns(names, is_sample, chosen) if chosen else is_sample
    is_sample = [flag and not label for flag, label in zip(is_sample, is_label, strict=True)]
    notes = list(islice(lines, sample_notes))
    layout = Layout([*head, *notes][-1].end, "\t", names, is_sample, is_label)
    source = _parse(data, layout, path, threads)
    rows, columns = len(source.matrix.genes), is_label.count(False)
    if (rows, columns) != (genes, samples):
        raise InputError(
            f"{path}, row 2: it promises {genes:,} rows and {samples:,} columns, but has {rows:,} "
            f"and {columns:,}. If it is not cut short, correct those numbers."
        )
    fields = [split(line.text, "\t") for line in notes]
    info = pd.DataFrame(
        {row[0]: pd.Series(list(compress(row, is_sample)), dtype=object) for row in fields},
        index=range(len(source.matrix.samples)),
    )
    return replace(
        source,
        gene_info=source.gene_info.replace(_GCT_MISSING, ""),
        sample_info=info.mask(info.isin([_GCT_MISSING, f"{_GCT_MISSING}.0"]), ""),
    )


def _parse(data: bytes, layout: Layout, path: Path, threads: int | None) -> Source:
    if not (width := sum(layout.is_sample)):
        raise InputError(f"{path} has no column of expression values, only {some(layout.names)}.")
    if layout.delimiter == " ":
        data = data.replace(b"\t", b" ")
    most = _core.most_rows(data, layout)
    what = f"{path}, with {most:,} rows and {width:,} columns,"
    require_memory(len(data) + 8 * most * width, what, TOO_LARGE)
    room = np.empty(most * width)

    # A cell that is no number may show that the first rows gave a wrong idea of the table.
    doubted: dict[int, str] = {}
    while True:
        width = sum(layout.is_sample)
        values = room[: most * width].reshape(most, width)
        labels, fault = _core.parse_rows(data, layout, MISSING, values, threads)
        if fault is None:
            break
        message, (_, fields, column) = _describe(*fault, data, layout, path), fault
        if column is not None and (other := _with_commas(fields[column], data, layout)):
            layout = other
        elif column in (tested := _statistics(layout)):  # Tools write Inf or a dash there.
            layout = _as_labels(tested, layout)
        elif column is not None and len(doubted) < min(_MOST_DOUBTED, sum(layout.is_sample) - 1):
            doubted[column], layout = message, _as_labels([column], layout)
        else:
            raise InputError(next(iter(doubted.values()), message))

    others = list(compress(range(len(layout.names)), layout.is_label))
    columns = {column: labels[at :: len(others)] for at, column in enumerate(others)}
    samples = list(compress(layout.names, layout.is_sample))
    for column, message in doubted.items():
        if not holds_labels(layout.names[column], samples, columns[column]):
            raise InputError(f"{message} If it is no sample, choose the samples with --columns.")
    values = values[: len(labels) // len(others)]
    if not len(values):
        raise InputError(f"{path} has a header but no rows of numbers.")
    _check_last_value(values, data, layout, path)
    if not layout.thousands_comma:
        _check_thousands(data, layout, path)

    genes = pd.Index(columns.pop(layout.id_column), name=layout.names[layout.id_column] or None)
    info = pd.DataFrame(
        {layout.names[column]: cells for column, cells in columns.items()}, index=range(len(genes))
    )
    matrix = Matrix(values, genes, pd.Index(samples))
    source = Source.of_table(matrix, str(path), info, layout.notes)
    if unsure := [name for at in doubted if not hints_at_genes(name := layout.names[at])]:
        doubt = f"Left out {some(unsure)}, since there are words among the numbers."
        return replace(source, warnings=(*source.warnings, doubt))
    return source


def _statistics(layout: Layout) -> list[int]:
    """The columns that are named as the results of tests, if there are samples beside them."""
    samples = list(compress(range(len(layout.names)), layout.is_sample))
    tested = [column for column in samples if names_statistic(layout.names[column])]
    return tested if len(samples) - len(tested) >= LEAST_SAMPLES else []


def _as_labels(columns: list[int], layout: Layout) -> Layout:
    is_sample, is_label = list(layout.is_sample), list(layout.is_label)
    for column in columns:
        is_sample[column], is_label[column] = False, True
    return replace(layout, is_sample=is_sample, is_label=is_label)


def _with_commas(cell: str, data: bytes, layout: Layout) -> Layout | None:
    """The layout in which this cell's commas mark decimals or thousands, if other cells tell."""
    if layout.decimal_comma or layout.thousands_comma or "," not in cell:
        return None

    def holds(number: bytes) -> bool:
        whole_cell = re.compile(rb'(?:(?<=[\t ])|(?<="))-?(%b)(?=[\t "\n]|$)' % number)
        return bool(whole_cell.search(data, layout.start, layout.start + 2**22))

    decimal = rb"0,\d+|\d{4,},\d+|\d+,(\d{1,2}|\d{4,})([eE][-+]?\d+)?"
    # Semicolons are what spreadsheets use when commas are taken.
    if re.fullmatch(r"[-+\u2212]?\d*,\d+([eE][-+]?\d+)?", cell.strip()) and (
        layout.delimiter == ";" or holds(decimal)
    ):
        return replace(layout, decimal_comma=True)
    # With three decimals in every cell, 1,234 may be either. Beside 980, it is a thousand.
    lines = islice(lines_from(data, layout.start), 1 + 5000 // len(layout.names))
    cells = (
        c for line in lines for c in compress(split(line.text, layout.delimiter), layout.is_sample)
    )
    if THOUSANDS.fullmatch(cell.strip()) and not all(
        re.fullmatch(r"-?\d+,\d{3}|\d?\d?|\D*", other) for other in (cell, *cells)
    ):
        return replace(layout, thousands_comma=True)
    return None


def _describe(
    offset: int, fields: list[str], column: int | None, data: bytes, layout: Layout, path: Path
) -> str:
    while data[offset : offset + 1] == b"\n":
        offset += 1
    width = len(layout.names)
    at = min(len(fields), width) if column is None else column
    gene = fields[min(layout.id_column, len(fields) - 1)].strip()[:40].split("\n")[0]
    sample = f" ({layout.names[at]})" if at < width else ""
    row = f"{path}, row {row_at(data, offset)} ({gene})"
    where = f"{row}, column {at + 1}{sample}"
    if column is None:
        if any("\n" in field for field in fields):
            return f"{row}: a quotation mark opens here and is not closed in this row. Remove it."
        last = next(islice(lines_from(data, offset), 1, None), None) is None
        advice = "Mend or remove the row; write NA for a missing value."
        if last and len(fields) < width:
            advice = "It is the last row, so the file may be cut short."
        return f"{where}: this row has {count(len(fields), 'field')}, not {width:,}. {advice}"
    cell = fields[column].strip()[:40]
    if re.fullmatch(r"[-+]?(inf(inity)?|[\d.]+e\+?\d+)", cell, re.IGNORECASE):
        return f"{where}: {cell!r} is infinite. If it is the log of 0, give the unlogged values."
    if is_number(cell) and re.search(r"\d[.,'\s]\d{3}(\D|$)", cell):
        return f"{where}: {cell!r} may have a thousands separator. {_NO_THOUSANDS}"
    return f"{where}: {cell!r} is not a number. Correct it, or write NA if it is missing."


def _check_last_value(values: NDArray[np.float64], data: bytes, layout: Layout, path: Path) -> None:
    """A file cut right after its last separator would seem to have one missing value."""
    open_ended = data.endswith(layout.delimiter.encode()) and np.isnan(values[-1, -1])
    if open_ended and np.isnan(values).sum() == 1:
        raise InputError(
            f"{path}, row {row_at(data, len(data))}, column {len(layout.names)}: the file stops "
            "before its last value, so it may be cut short. If that is missing, write NA."
        )


def _check_thousands(data: bytes, layout: Layout, path: Path) -> None:
    """Counts such as 980 and 1.234 parse well, but to the wrong numbers."""
    whole, marked = [], []
    for line in islice(lines_from(data, layout.start), 1 + 5000 // len(layout.names)):
        for cell in compress(split(line.text, layout.delimiter), layout.is_sample):
            if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
                marked.append(cell)
            elif re.fullmatch(r"[1-9]\d\d", cell):
                whole.append(cell)
            elif len(cell) > 2 and is_number(cell):
                return
    if whole and len(marked) >= (1 if layout.delimiter == ";" else 20):
        raise InputError(
            f"{path} has numbers like {whole[0]} and {marked[0]}, "
            f"which seems to stand for {re.sub('[.,]', '', marked[0])}. {_NO_THOUSANDS}"
        )
