"""TF lists and tables of gene symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.matrix import text_ids
from .._base.wording import count, some
from ._delimited import split
from ._names import MISSING, NO, YES, describes_genes, numbers_rows, plain
from ._tables import as_text, heading_row, read_rows, table_of, with_index

_TARGET_HEADING = re.compile(r"(target|regulated)(gene)?s?(id|name|symbol)?")
_TF = r"(tf|transcription(al)?factor|regulator)s?"
_TF_HEADING = re.compile(rf"({_TF}|source|regulatory|from)(gene)?(id|name|symbol)?")
_FLAG_HEADING = re.compile(
    rf"(gene)?(is)?(?P<no>no[nt]?)?(a|known|curated)?{_TF}(gene|flag|status)?"
)
_FAMILY_HEADING = re.compile(rf"{_TF}(family|class|type)(name)?")
_BLANK = set(map(plain, MISSING))
_TICKS = dict.fromkeys("+*✓✔√", "yes")
_REGULATES = r"(?!no).*(tf|factor|regulator|chromatin).*|tr"


@dataclass
class TfList:
    """A ``table`` of text, any column of which may hold the ids, less the rows that are no TFs.

    ``marks`` are the columns of yes and no that may, or may not, say which rows are TFs.
    """

    table: pd.DataFrame
    marks: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def names_tfs(heading: str) -> bool:
    return bool(_TF_HEADING.fullmatch(plain(heading)))


def names_targets(heading: str) -> bool:
    return bool(_TARGET_HEADING.fullmatch(plain(heading)))


def read_tfs(tfs: Any) -> TfList:
    if isinstance(tfs, pd.Series) and pd.api.types.is_bool_dtype(tfs):
        tfs = tfs.to_frame("is_TF")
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
    if table.empty:
        raise InputError("The TF list is empty.")
    # Targets would match more genes than their regulators do, and lengths would match Entrez ids.
    others = [c for c in table.columns[1:] if names_targets(c) or describes_genes(c)]
    return _only_tfs(_without_row_numbers(table.drop(columns=others)))


def _only_tfs(table: pd.DataFrame) -> TfList:
    """Without the rows that some column marks as no TF."""
    found, flags, guesses = TfList(table), {}, {}
    for name in table.columns if table.shape[1] > 1 else ():
        kinds = table[name].unique()
        words = table[name].map(
            {kind: _TICKS.get(kind) or plain(kind.removesuffix(".0")) for kind in kinds}
        )
        yes, no, blank = words.isin(YES), words.isin(NO), words.isin(_BLANK)
        answers = (yes | no | blank).mean() > 0.8 and (yes | no).any()
        if answers and (heading := _FLAG_HEADING.fullmatch(plain(name))):
            flags[name] = ~yes if heading["no"] else ~(no | blank)
        elif answers and yes.any() and (no | blank).any():
            found.marks.append(name)
        elif _FAMILY_HEADING.fullmatch(plain(name)) and 0.5 < (no | blank).mean() < 1:
            guesses[name] = ~(no | blank)
        elif 2 * len(kinds) <= min(len(table), 40) and words.str.fullmatch(_TF).sum() > 1:
            guesses[name] = words.str.fullmatch(_REGULATES)
        elif len(kinds) == 2 and _FLAG_HEADING.fullmatch(plain(name)) and not names_tfs(name):
            found.marks.append(name)  # Yes and no in another language, perhaps.
    for name, is_tf in (flags or guesses).items():
        if not is_tf.all():
            (found.steps if flags else found.warnings).append(
                f"Left out {count(int((~is_tf).sum()), 'row')} of the TF list, where {name} is "
                f"{some(sorted(map(repr, set(table[name][~is_tf]))), 3)}."
            )
            found.table = found.table[is_tf[found.table.index]]
    if found.table.empty:
        raise InputError(f"No row of the TF list is a TF according to {some(flags or guesses)}.")
    found.table = found.table.drop(columns=[*flags, *found.marks], errors="ignore")
    if flags or guesses:
        found.marks = []
    elif unnamed := [name for name in found.marks if re.match(r"(column|Unnamed:) \d", name)]:
        raise InputError(
            f"The TF list says yes or no in {some(unnamed)}, which has no heading. Write is_TF "
            "above it if it marks the TFs, and otherwise delete it."
        )
    elif found.marks:
        found.warnings.append(
            f"All rows of the TF list were used, whatever they say in {some(found.marks)}. "
            "A column that marks the TFs must be called is_TF, and say yes or no."
        )
    if found.table.columns.empty:
        raise InputError("The TF list has no column of ids.")
    return found


def _tf_file(path: Path) -> pd.DataFrame:
    rows = read_rows(path)
    if len(rows) == 1:  # All on one line.
        rows = [[cell] for cell in (rows[0] if rows[0][1:] else rows[0][0].split())]
    if header := heading_row(rows):  # A heading that spans two rows stands in the upper one.
        upper = rows[header - 1]
        rows[header] = [b or a for a, b in zip_longest(upper, rows[header], fillvalue="")]
    table = table_of(rows, header)
    if table.shape[1] != 1:
        return table
    # Spaces may lie within an id, before a remark, or between columns.
    lines = table.iloc[:, 0].tolist()
    if " " not in "".join(lines):
        return table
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
