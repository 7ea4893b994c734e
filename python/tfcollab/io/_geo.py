"""GEO's series matrices and data sets (SOFT): a table of values amid lines about the samples."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

import pandas as pd

from .._base.errors import InputError
from .._base.wording import some
from ._delimited import lines_from, split
from ._files import row_at

_SAMPLE_FIELDS = ("title", "geo_accession", "source_name_ch1", "description")


def is_geo(data: bytes) -> bool:
    return bool(re.match(rb'(?i)\s*"?(!series_|\^(database|dataset|series|platform) =)', data))


def table_in(data: bytes, path: Path) -> tuple[bytes, int]:
    """The file up to the end of its table, and where the table starts."""
    kind = b"dataset" if data.lstrip().startswith(b"^") else b"series_matrix"
    begin, end = data.find(b"!%b_table_begin" % kind), data.rfind(b"!%b_table_end" % kind)
    if begin < 0 and re.search(rb"\^(SERIES|PLATFORM) =", data):
        raise InputError(
            f"{path} is a SOFT family file, which has a table for each sample. "
            "Download the series matrix, or the series' supplementary table, and give that."
        )
    if not 0 <= begin < end:
        raise InputError(
            f"{path}, row {row_at(data, len(data) - 1)}: the file stops before the end of its "
            "table. Download it again."
        )
    data = data[: data.rfind(b"\n", 0, end) + 1]
    lines = list(islice(lines_from(data, begin), 3))
    if len(lines) < 3 or lines[2].text.startswith("!"):
        files = re.findall(r'!Series_supplementary_file\t.*/([^"\n]+)', data.decode())
        raise InputError(
            f"{path} describes its samples but holds no values, as is usual for RNA-seq in GEO. "
            "Give it as samples, and as the matrix the table of counts from the series' "
            "supplementary files" + (f": {some(files)}." if files else ".")
        )
    return data, lines[1].start


def samples_in(data: bytes) -> pd.DataFrame:
    """What the lines above the table say, as text with a row for each sample, by accession."""
    head = data.partition(b"_table_begin")[0].decode()
    columns: dict[str, dict[int | str, str]] = defaultdict(dict)
    for line in re.findall(r'(?m)^"?!Sample_.*', head):
        label, *cells = split(line, "\t")
        field = label.removeprefix("!Sample_")
        for at, cell in enumerate(cells):
            # A sample that lacks one characteristic has its later ones a line too early.
            key, colon, value = cell.partition(": ")
            if cell and field.startswith("characteristics"):
                name = key + " (channel 2)" * field.endswith("2") if colon else field
                columns[name].setdefault(at, value.strip() if colon else cell)
            elif field in _SAMPLE_FIELDS:
                columns[field.removesuffix("_ch1")].setdefault(at, cell)
    for subset in head.split("^SUBSET")[1:]:
        said = dict(re.findall(r"(?m)^!subset_(\w+) = (.*)", subset))
        for sample in said.get("sample_id", "").split(","):
            columns["geo_accession"][sample] = sample
            columns[said.get("type", "subset")][sample] = said.get("description", "")
    table = pd.DataFrame(columns, dtype=object).fillna("")
    return table.set_index("geo_accession") if "geo_accession" in table else table
