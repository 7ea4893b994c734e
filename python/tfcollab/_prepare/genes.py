"""Which rows are genes that can be scored."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pandas as pd

from .._base.chunks import Floats, Rows, dense_rows, keep_rows, row_blocks, stored
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import Matrix, Values, id_order, text_ids
from .._base.wording import count, some
from ..io._source import Source

MOST_MISSING = 0.2
ADVISED_SAMPLES = 50
# In a small study, one triplicate is a good share of the samples.
LEAST_DIFFERING, LEAST_DIFFERING_OF_FEW = 5, 3

_MONTH = "(Jan|Feb|Mar|Mrz|Mär|Apr|May|Mai|Jun|Jul|Aug|Sept?|Oct|Okt|Nov|Dec|Dez)"
# Lower case is left out for the month in front, since sep-1 and apr-1 are genes of the worm.
_DATE = re.compile(
    rf"\d\d?[-. ]+(?i:{_MONTH})([- ]\d+)?|{_MONTH}[- ]\d\d"
    r"|(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?/\d{2,4}|\d\d\.\d\d\.\d{4})([ T]00:00(:00)?)?"
)
_DAY_NUMBER = re.compile(r"(3[6-9]|4\d)\d{3}")


def distinct(names: Sequence[str]) -> pd.Index:
    """The names, with (2), (3) and so on after those that repeat."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return pd.Index(result, dtype=str)


def one_row_per_gene(source: Source, journal: Journal) -> tuple[Rows, pd.Index]:
    """The rows to use and their ids, in id order."""
    ids = text_ids(source.matrix.genes)
    wanted = np.asarray(ids != "")
    journal.set_aside("gene", ids[~wanted], "no id")
    for column in {"feature_types", "feature_type"}.intersection(source.gene_info.columns):
        if (is_gene := (source.gene_info[column] == "Gene Expression").to_numpy(bool)).any():
            journal.set_aside("gene", ids[~is_gene], "a 10x feature other than gene expression")
            wanted = wanted & is_gene
    rows = np.flatnonzero(wanted)
    ids = ids[rows]

    if dates := _dates(ids):
        journal.warnings.append(
            f"Excel seems to have turned {count(len(dates), 'gene id')} into dates: "
            f"{some(sorted(dates))}. Their rows were kept apart, as a date can stand for two "
            "genes (1-Mar for MARC1 and MARCH1). Restore the ids from the original file."
        )
    if not ids.is_unique:
        ranked = best_first(source.matrix, rows, ids)
        rows, ids = rows[ranked], ids[ranked]
        lesser = ids.duplicated() & ~ids.isin(dates)
        journal.set_aside("gene", ids[lesser], "a repeated id, of which the highest row was kept")
        rows, ids = rows[~lesser], distinct(ids[~lesser].tolist())
    # A bare array's ids are its row numbers, which as text would put 10 before 2.
    order = id_order(ids) if source.matrix.labelled else np.arange(len(ids))
    return rows[order], ids[order].rename("gene")


def _dates(ids: pd.Index) -> set[str]:
    names = [name for name in ids.tolist() if not name[0].isalpha() or name[3:4] in ("-", " ")]
    dates = set(filter(_DATE.fullmatch, names))
    numbers = [name for name in names if name.isdecimal()]
    # Dates that lost their format are day numbers, which stand out only among symbols.
    if len(numbers) < len(ids) / 20 and all(map(_DAY_NUMBER.fullmatch, numbers)):
        dates.update(numbers)
    return dates


def best_first(matrix: Matrix, rows: Rows, ids: pd.Index) -> Rows:
    """Positions that put an id's rows in order of falling mean, and equal means by their values."""
    repeated = ids.duplicated(keep=False)
    positions = np.flatnonzero(repeated)
    keys = []
    for block in row_blocks(len(positions), len(matrix.samples)):
        values = np.ascontiguousarray(dense_rows(matrix.values, rows[positions[block]])) + 0.0
        known = ~np.isnan(values)
        observed = known.sum(axis=1)
        means = np.where(known, values, 0).sum(axis=1) / np.maximum(observed, 1)
        # A row that would be set aside for its gaps must not push out one that would not.
        gappy = values.shape[1] - observed > MOST_MISSING * values.shape[1]
        digests = [blake2b(row.tobytes()).digest() for row in np.where(known, values, np.inf)]
        keys += list(zip(gappy.tolist(), (-means).tolist(), digests, strict=True))
    ranked = sorted(range(len(keys)), key=keys.__getitem__)
    return np.concatenate([np.flatnonzero(~repeated), positions[ranked]])


def scoreable(matrix: Matrix, has_gaps: bool, journal: Journal) -> Matrix:
    """Without genes that vary too little or miss too much. Other gaps are filled in place."""
    values, (genes, samples) = matrix.values, matrix.values.shape
    least = LEAST_DIFFERING if samples >= ADVISED_SAMPLES else LEAST_DIFFERING_OF_FEW
    least = min(least, math.ceil(samples / 2))
    constant, rare, gappy = np.zeros((3, genes), dtype=bool)
    medians, gaps = np.zeros(genes), np.zeros(genes, dtype=np.intp)
    unsure = np.arange(genes)
    if not isinstance(values, np.ndarray) and not has_gaps:
        # With enough zeros, the number of the other values settles it.
        nonzero = np.diff(values.indptr)
        sure = samples - nonzero >= np.maximum(least, np.where(nonzero < least, nonzero, 0))
        constant[:], rare[:] = nonzero == 0, sure & (nonzero < least)
        unsure = unsure[~sure]
    elif isinstance(values, np.ndarray) and not has_gaps and samples > 8 * least:
        # Most genes vary enough within their first few samples, which spares sorting them whole.
        first = np.sort(values[:, : 3 * least], axis=1)
        unsure = unsure[(first[:, :least] == first[:, -least:]).any(axis=1)]

    for block in row_blocks(len(unsure), samples):
        rows = unsure[block]
        ordered = dense_rows(values, rows)
        ordered.sort(axis=1)
        if has_gaps:
            gaps[rows] = np.isnan(ordered).sum(axis=1)
        observed = np.maximum(samples - gaps[rows], least)[:, None]
        # Fewer than `least` differ from the commonest value if one run spans all the others.
        ends = np.take_along_axis(ordered, observed - least + np.arange(least), axis=1)
        rare[rows] = (ordered[:, :least] == ends).any(axis=1)
        constant[rows] = ordered[:, 0] == ends[:, -1]
        if has_gaps:
            middle = np.hstack([(observed - 1) // 2, observed // 2])
            medians[rows] = np.take_along_axis(ordered, middle, axis=1).mean(axis=1)
    gappy[:] = gaps > MOST_MISSING * samples

    ids, keep = matrix.genes, ~(gappy | rare)
    journal.set_aside("gene", ids[gappy], f"over {MOST_MISSING:.0%} of the values are missing")
    journal.set_aside("gene", ids[constant & ~gappy], "constant")
    reason = f"fewer than {least} values differ from the most common one"
    journal.set_aside("gene", ids[rare & ~constant & ~gappy], reason)
    if not keep.any():
        raise InputError(
            f"None of the {count(genes, 'gene')} can be scored: each has over "
            f"{MOST_MISSING:.0%} missing values, or {reason}."
        )
    rules = [f"over {MOST_MISSING:.0%} of their values were missing"] * has_gaps
    rules.append(f"fewer than {least} of their values differed from the most common one")
    journal.methods.append(
        f"Genes were left out if {' or '.join(rules)} ({genes - keep.sum():,} of {genes:,})."
    )
    if not keep.all():
        values = keep_rows(values, np.flatnonzero(keep))
    if filled := int(gaps[keep].sum()):
        _fill(values, medians[keep], gaps[keep])
        journal.steps.append(f"Filled {count(filled, 'missing value')} with their gene's median.")
        journal.methods.append("Other missing values were replaced by their gene's median.")
    return Matrix(values, ids[keep], matrix.samples)


def _fill(values: Values, medians: Floats, gaps: Rows) -> None:
    cells = stored(values)
    cells[np.isnan(cells)] = medians.repeat(gaps)
    if not isinstance(values, np.ndarray):
        values.eliminate_zeros()
