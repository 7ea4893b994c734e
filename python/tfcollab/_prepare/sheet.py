"""The sample sheet: joining it by name, and grouping samples by its columns."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import text_ids
from .._base.wording import count, some
from ..io._names import names_ids, numbers_rows, plain
from ..io._sheets import typed
from ..io._tables import with_index
from .genes import distinct
from .matching import Lookup, hits, match_columns, sample_key

_OF_RUNS = re.compile(r"run|lane|fastq|file|read[12]|(fq|r)[12]$|unit")


def sample_sheet(
    names: pd.Index, info: pd.DataFrame, given: pd.DataFrame | None, journal: Journal
) -> pd.DataFrame:
    """What the data and the user's sheet say of each sample, under a name that is its own."""
    names = text_ids(names)
    sheet = info.set_axis([str(column) for column in info.columns], axis=1)
    if given is not None:
        joined = _join(names.tolist(), given, journal)
        sheet = pd.concat([sheet.drop(columns=joined.columns, errors="ignore"), joined], axis=1)
    if not names.is_unique or "" in names:
        repeated = [
            name or "(no name)" for name in names[names.duplicated() | (names == "")].unique()
        ]
        journal.warnings.append(
            f"Some samples have no name of their own ({some(repeated)}), so they were numbered."
        )
        names = distinct([name or "unnamed" for name in names])
    columns = {name: typed(column, journal) for name, column in sheet.items()}
    return pd.DataFrame(columns, index=sheet.index).set_axis(names.rename("sample"))


def named_in(sheet: pd.DataFrame | None, names: pd.Index) -> NDArray[np.bool_]:
    """Which of these columns of the matrix the user's sheet has a row for."""
    if sheet is None:
        return np.zeros(len(names), dtype=bool)
    found = _key_column(names.tolist(), _keys(_upright(sheet, names.tolist())), Journal())[1]
    return pd.Index(found or [""] * len(names)).isin(hits(found))


def _keys(table: pd.DataFrame) -> dict[str, list[str]]:
    return {column: text_ids(pd.Index(table[column])).tolist() for column in table.columns}


def _upright(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """With a row for each sample, if it has a column for each."""
    in_header = len(hits(map(Lookup(list(table.columns[1:]), sample_key).find, names)))
    if in_header < 3 or 2 * in_header < min(len(names), table.shape[1]):
        return table
    if any(len(set(names).intersection(cells)) >= in_header for cells in _keys(table).values()):
        return table
    return with_index(table.set_index(table.columns[0]).T.rename_axis("sample").infer_objects())


def _one_row_each(table: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """A sheet may have a row for each run or lane. What differs between those is dropped."""
    varies = table.astype(str).groupby(level=0).nunique() > 1
    clashing = table.columns[varies.any()]
    of_runs = [column for column in clashing if _OF_RUNS.match(plain(column))]
    if len(clashing) and not of_runs:
        samples = varies.index[varies.any(axis=1)]
        raise InputError(
            f"The sample sheet has rows that disagree about {some(samples)} "
            f"in {some(clashing)}. Keep one row for each sample."
        )
    said = "Left out the sample sheet's columns that differ between the runs of a sample: {}."
    if len(clashing):
        told = journal.warnings if len(of_runs) < len(clashing) else journal.steps
        told.append(said.format(some(clashing, 12)))
    return table.drop(columns=clashing)[~table.index.duplicated()]


def _join(names: list[str], table: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """The table's rows in the order of `names`, by the column that holds most of them."""
    if names == [str(n) for n in range(len(table))]:  # An array's samples are positions.
        table = table.assign(**{"row number": names})
    keys = _keys(table := _upright(table, names))
    key, found = _key_column(names, keys, journal)
    if key is None or not (used := hits(found)):
        first = some(next(iter(keys.values()), []), 3) or "no rows"
        raise InputError(
            f"No sample of the matrix ({some(names, 3)}) is named in the sample sheet, "
            f"which starts with {first}. Use the same names in both."
        )
    if key in names and key not in used:
        raise InputError(
            f"The sample sheet starts with the sample {key!r}. "
            "Add a first row that names its columns."
        )
    # A loose match must not take the row of a sample that is spelled exactly.
    exact = used.intersection(names)
    rows = [
        row if row == name or row not in exact else ""
        for name, row in zip(names, found, strict=True)
    ]

    table = table.drop(columns=[key, "row number"], errors="ignore").set_axis(pd.Index(keys[key]))
    extra = sorted(set(keys[key]) - used - {""})
    table = table[table.index.isin(used)]
    if not table.index.is_unique:
        table = _one_row_each(table, journal)
    lacking = [name for name, row in zip(names, rows, strict=True) if row not in used]
    if lacking:
        journal.warnings.append(
            f"The sample sheet has no row for {count(len(lacking), 'sample')}: {some(lacking)}."
        )
    if extra:
        journal.warnings.append(
            f"The matrix lacks {count(len(extra), 'sample')} of the sample sheet: {some(extra)}."
        )
    journal.steps.append(
        f"Joined the sample sheet to {count(len(names) - len(lacking), 'sample')} by name."
    )
    return table.reindex(rows).reset_index(drop=True)


def _key_column(
    names: list[str], keys: dict[str, list[str]], journal: Journal
) -> tuple[str | None, list[str]]:
    """The column that names most samples, and the cell in it for each of them."""
    found: dict[str, list[str]] = {}
    for column, cells in keys.items():
        found[column] = list(map(Lookup(cells, sample_key).find, names))
        if len(hits(found[column])) == len(names) and not cells[0].isdecimal():
            break
    if not any(2 * len(hits(cells)) > len(names) for cells in found.values()):
        for column, cells in keys.items():  # Perhaps one side has a unit, as in leaf_1_FPKM.
            (matches,) = match_columns([names], [Lookup(cells, sample_key)])
            if matches.cut and matches.size == len(matches.found) > len(names) / 2:
                found[column] = [matches.found.get(name, ("",))[0] for name in names]
                journal.warnings += matches.warnings("the sample sheet")
    matched = {column: len(hits(cells)) for column, cells in found.items()}
    # Samples named 1, 2, 3 also match row numbers, or the order in which they were run.
    named = [
        column
        for column in found
        if (names_ids(column) or "sample" in plain(column))
        and not numbers_rows(column, keys[column])
        and 2 * matched[column] > len(names)
        and all(map(str.isdecimal, hits(found[column])))
    ]
    key = max(named or found, key=matched.__getitem__, default=None)
    if key is None:
        return None, []

    def rows(column: str) -> list[int]:
        return pd.Index(keys[column]).get_indexer_for(pd.Index(found[column])).tolist()

    for other in named or found:
        if other != key and matched[other] == len(names) and rows(other) != rows(key):
            raise InputError(
                f"The sample sheet's columns {key!r} and {other!r} both match the samples' names, "
                "in different orders. Call the one that holds the names 'sample'."
            )
    return key, found[key]


def groups_of(
    sheet: pd.DataFrame, columns: Sequence[str], option: str
) -> tuple[NDArray[np.intp], list[str]]:
    """Each sample's group by these columns, as a position in the sorted names of the groups."""
    labels = []
    for column in columns:
        if column not in sheet.columns:
            raise InputError(
                f"{option} names the column {column!r}, but "
                + (
                    f"the sample sheet has only {some(sheet.columns, 12)}."
                    if len(sheet.columns)
                    else "there is no sample sheet. Give one with the option samples."
                )
            )
        if len(blank := sheet.index[sheet[column].isna()]):
            raise InputError(
                f"{option} needs a value of {column!r} for every sample, "
                f"but the sample sheet has none for {some(blank)}."
            )
        labels.append(text_ids(pd.Index(sheet[column])).tolist())
    rows = list(zip(*labels, strict=True)) if labels else [()] * len(sheet)
    positions = {group: position for position, group in enumerate(sorted(set(rows)))}
    names = distinct(["_".join(group) for group in positions])
    return np.array([positions[row] for row in rows], dtype=np.intp), names.tolist()
