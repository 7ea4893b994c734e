"""Matrices written as text: delimited tables, GCT and GEO series matrices."""

from __future__ import annotations

import re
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
from ._layout import Layout, find_layout, is_number
from ._names import MISSING, plain
from ._source import Source

_NO_THOUSANDS = "Save the numbers without thousands separators."
_JOIN_SAMPLES = (
    "Join the files of all samples into one table of genes by samples, "
    "for example with tximport or `salmon quantmerge`."
)


def read_table(path: Path, sheet: str | None) -> Source:
    data, found = read_text(path, sheet=sheet)
    if sheet is not None and not found:
        raise InputError(f"{path} has no layers or sheets, so leave out layer={sheet!r}.")
    if re.match(rb"#1\.[23]\s", data):
        source = _gct(data, path)
    elif re.match(rb'\s*"?!(Series|series)_', data):
        source = _series_matrix(data, path)
    else:
        source = _parse(data, find_layout(data, path), path)
    if found:
        source = replace(source, notes=(f"Read the sheet {found[0]!r}.", *source.notes))
    if source.matrix.values.shape[1] == 3 and "N_unmapped" in source.matrix.genes[:1]:
        raise InputError(f"{path} is STAR's output for one sample. {_JOIN_SAMPLES}")
    return source


def _gct(data: bytes, path: Path) -> Source:
    lines = lines_from(data, 0)
    head = list(islice(lines, 3))
    sizes = head[1].text.split() if len(head) == 3 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{path}, row 2: a GCT file states its numbers of rows and columns here.")
    genes, samples, gene_notes, sample_notes = (*map(int, sizes), 1, 0)[:4]
    names = split(head[2].text.rstrip(), "\t")
    is_sample = [column > gene_notes for column in range(len(names))]
    notes = list(islice(lines, sample_notes))
    source = _parse(data, Layout([*head, *notes][-1].end, "\t", names, is_sample), path)
    rows, columns = source.matrix.values.shape
    if (rows, columns) != (genes, samples):
        raise InputError(
            f"{path}, row 2: it promises {genes:,} rows and {samples:,} columns, but has {rows:,} "
            f"and {columns:,}. If it is not cut short, correct those numbers."
        )
    fields = [split(line.text, "\t") for line in notes]
    info = {row[0]: pd.Series(row[gene_notes + 1 :]) for row in fields}
    return replace(source, sample_info=pd.DataFrame(info, index=range(columns)))


def _series_matrix(data: bytes, path: Path) -> Source:
    begin, end = data.find(b"!series_matrix_table_begin"), data.rfind(b"!series_matrix_table_end")
    if not 0 <= begin < end:
        raise InputError(
            f"{path}, row {row_at(data, len(data) - 1)}: the file stops before the end of its "
            "table. Download it again."
        )
    data = data[: data.rfind(b"\n", 0, end) + 1]
    lines = list(islice(lines_from(data, begin), 3))
    if len(lines) < 3:
        files = re.findall(r'!Series_supplementary_file\t.*/([^"\n]+)', data.decode())
        raise InputError(
            f"{path} describes its samples but holds no values, as is usual for RNA-seq in GEO. "
            "Download the table of counts from the series' supplementary files and give that"
            + (f": {some(files)}." if files else ".")
        )
    return _parse(data, find_layout(data, path, lines[1].start), path)


def _parse(data: bytes, layout: Layout, path: Path) -> Source:
    if {"numreads", "estcounts", "expectedcount"} & set(map(plain, layout.names[:8])):
        raise InputError(f"{path} holds the estimates for one sample only. {_JOIN_SAMPLES}")
    samples = list(compress(layout.names, layout.is_sample))
    others = [column for column, is_sample in enumerate(layout.is_sample) if not is_sample]
    if not samples:
        raise InputError(f"{path} has no column of expression values, only {some(layout.names)}.")
    if layout.delimiter == " ":
        data = data.replace(b"\t", b" ")
    # A row takes a byte for each of its columns, so a run of blank lines reserves no memory.
    most = min(data.count(b"\n", layout.start), len(data) // len(layout.names)) + 1
    what = f"{path}, with {most - 1:,} rows and {len(samples):,} columns,"
    require_memory(len(data) + 8 * most * len(samples), what, TOO_LARGE)
    values = np.empty((most, len(samples)))

    labels, fault = _core.parse_rows(data, layout, MISSING, values)
    if fault and fault[2] is not None and _has_decimal_commas(fault[1][fault[2]], data, layout):
        layout = replace(layout, decimal_comma=True)
        labels, fault = _core.parse_rows(data, layout, MISSING, values)
    if fault:
        raise InputError(_describe(*fault, data, layout, path))
    values = values[: len(labels) // len(others)]
    if not len(values):
        raise InputError(f"{path} has a header but no rows of numbers.")
    _check_last_value(values, data, layout, path)
    _check_thousands(data, layout, path)

    columns = {column: labels[at :: len(others)] for at, column in enumerate(others)}
    genes = pd.Index(columns.pop(layout.id_column), name=layout.names[layout.id_column] or None)
    info = pd.DataFrame(
        {layout.names[column]: cells for column, cells in columns.items()}, index=range(len(genes))
    )
    matrix = Matrix(values, genes, pd.Index(samples))
    return Source.of_table(matrix, str(path), info, layout.notes)


def _has_decimal_commas(cell: str, data: bytes, layout: Layout) -> bool:
    """Whether the comma in this cell marks decimals, as it must if some number rules out 1,234."""
    if not re.fullmatch(r"[-+\u2212]?\d*,\d+([eE][-+]?\d+)?", cell.strip()):
        return False
    if layout.delimiter == ";":  # Semicolons are what spreadsheets use when commas are taken.
        return True
    number = rb'(?<=[\t "])-?(0,\d+|\d{4,},\d+|\d+,(\d{1,2}|\d{4,})([eE][-+]?\d+)?)(?=[\t "\n]|$)'
    return bool(re.compile(number).search(data, layout.start, layout.start + 2**22))


def _describe(
    offset: int, fields: list[str], column: int | None, data: bytes, layout: Layout, path: Path
) -> str:
    while data[offset : offset + 1] == b"\n":
        offset += 1
    width = len(layout.names)
    at = min(len(fields), width) if column is None else column
    gene = fields[min(layout.id_column, len(fields) - 1)].strip()[:40].split("\n")[0]
    sample = f" ({layout.names[at]})" if at < width else ""
    where = f"{path}, row {row_at(data, offset)} ({gene}), column {at + 1}{sample}"
    if column is None:
        last = next(islice(lines_from(data, offset), 1, None), None) is None
        advice = "Mend or remove the row; write NA for a missing value."
        if any("\n" in field for field in fields):
            advice = "A quotation mark opens here and is not closed."
        elif last and len(fields) < width:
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
