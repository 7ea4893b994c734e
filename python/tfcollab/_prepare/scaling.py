"""Telling counts from logged values, and scaling and logging the former."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.chunks import Floats, Rows, column_sums, dense_rows, row_blocks, stored
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import Matrix, Values
from .._base.wording import count, some
from ..io._glance import LARGEST_LOGGED, LONGEST_LOGGED_TAIL, USUAL_LOGGED, Glance

LEAST_DEPTH = 0.05
LEAST_SHARED_GENES = 100
_MOST_STRAYS = 3
_SETTLE = "or settle it with normalize=none or normalize=log"


@dataclass(frozen=True)
class Survey:
    """What kind of numbers a matrix holds, and so whether to scale and log them."""

    lowest: float
    highest: float
    has_gaps: bool
    unlogged: bool
    to_log: bool


def survey(matrix: Matrix, name: str, normalize: str, journal: Journal) -> Survey:
    if not (samples := len(matrix.samples)):
        raise InputError(f"{name} has no samples or cells.")
    cells = stored(matrix.values).ravel(order="K")
    lowest, has_gaps = cells.min(initial=0), False
    if np.isnan(lowest):
        lowest, has_gaps = np.fmin.reduce(cells, initial=0), True
    highest = np.fmax.reduce(cells, initial=0) if has_gaps else cells.max(initial=0)
    if np.isinf([lowest, highest]).any():
        raise InputError(
            f"{name}: {_first(matrix, np.isinf(stored(matrix.values)))} is infinite. "
            "If it is the log of 0, give the unlogged values."
        )
    if normalize == "log" and lowest < 0:
        raise InputError(
            f"{name}: {_first(matrix, stored(matrix.values) < 0)} is negative, so it cannot be "
            "logged. The data may be logged or centred already: leave out normalize=log."
        )
    columns = np.arange(0, samples, 1 + samples // 2000)
    glance = Glance.at(matrix, columns)
    strays = highest > LARGEST_LOGGED and _only_strays_are_high(matrix.values, glance)
    unlogged = bool(lowest >= 0 and not strays and (highest > LARGEST_LOGGED or _whole(cells)))
    if normalize == "auto":
        _check_one_scale(matrix, columns, glance, name, journal)
        if lowest < 0 and not strays and highest > LARGEST_LOGGED:
            _check_negatives(matrix, glance, highest, name, journal)
    if normalize == "auto" and strays:
        high = stored(matrix.values) > LARGEST_LOGGED
        journal.warnings.append(
            f"The data was taken as logged, apart from {count(int(high.sum()), 'value')} above "
            f"{LARGEST_LOGGED}. Check {_first(matrix, high)}, and write NA if it is a fault."
        )
    if normalize == "log" and not unlogged:
        journal.warnings.append(
            f"The values look logged already (the largest is {highest:.3g}), "
            "but were logged as normalize=log asks."
        )
    to_log = normalize == "log" or (normalize == "auto" and unlogged)
    return Survey(float(lowest), float(highest), has_gaps, unlogged or to_log, to_log)


def _only_strays_are_high(values: Values, glance: Glance) -> bool:
    """Whether the samples look logged, and a gap parts them from the values that do not."""
    top = np.median(glance.top)
    if len(glance.values) < 10 or top > USUAL_LOGGED or not top or glance.whole.mean() > 0.95:
        return False
    between = (values > min(max(25, 1.25 * top), 40)).sum(axis=1) > (values > LARGEST_LOGGED).sum(
        axis=1
    )
    return bool(np.median(glance.tail) < LONGEST_LOGGED_TAIL and between.sum() <= _MOST_STRAYS)


def _check_one_scale(
    matrix: Matrix, columns: Rows, glance: Glance, name: str, journal: Journal
) -> None:
    """Refuse logged samples beside unlogged ones, and counts beside CPM or the like."""
    names, seen = matrix.samples[columns], glance.filled * len(glance.values) >= 20
    counts = seen & (glance.whole == 1) & (glance.top > 3) & (glance.negative == 0)
    fractions = seen & (glance.whole < 0.5)
    high = counts | (fractions & (glance.top > 2 * LARGEST_LOGGED))
    # Single cells say little one by one, and scaling leaves some of them whole by chance.
    least = max(1, len(names) // 10) if np.median(glance.filled) < 0.5 else 1
    if high.sum() < least:
        _check_one_base(names, glance, journal)
        return
    # A shallow sample is low too, but keeps the long tail that a logarithm takes away.
    short = glance.tail < min(np.median(glance.tail[high]) ** 0.65, LONGEST_LOGGED_TAIL)
    logged = seen & (glance.whole < 0.9) & (glance.top <= USUAL_LOGGED)
    logged &= (short | (glance.negative > 0.05)) & (
        glance.filled > np.median(glance.filled[high]) / 2
    )
    if logged.any():
        logged[logged] = (matrix.values[:, columns[logged]] > LARGEST_LOGGED).sum(
            axis=0
        ) <= _MOST_STRAYS
    if logged.sum() >= least:
        raise InputError(
            f"{name} mixes scales: {some(names[logged], 3)} look logged, and "
            f"{some(names[high], 3)} do not. Give all samples on one scale, choose some with the "
            f"option columns, {_SETTLE}."
        )
    rates = seen & (glance.whole < 0.2)
    if counts.sum() < max(2, least) or rates.sum() < least:
        return
    mixed = (
        f"{some(names[counts], 3)} hold counts, and {some(names[rates], 3)} fractions such as CPM "
        "or FPKM. Give all samples in one unit"
    )
    depths = sorted(np.median((glance.mean * glance.filled)[kind]) for kind in (counts, rates))
    if rates.sum() > 1 and depths[1] > 2.5 * depths[0]:
        raise InputError(
            f"{name} mixes units: {mixed}, choose some with the option columns, {_SETTLE}."
        )
    journal.warnings.append(f"The units may differ: {mixed}.")


def _check_one_base(names: pd.Index, glance: Glance, journal: Journal) -> None:
    """Depth moves logarithms up or down, but only another base shrinks them severalfold."""
    plain = (glance.filled > 0.5) & (glance.negative == 0) & (glance.tail < LONGEST_LOGGED_TAIL)
    if len(glance.values) >= 100 and plain.all():
        low = (2.5 * glance.top < glance.top.max()) & (2.5 * glance.mean < glance.mean.max())
        if low.any():
            journal.warnings.append(
                f"The scales may differ, as log10 does from log2: {some(names[low], 3)} are far "
                f"lower than {some(names[~low], 3)}. Give all samples on one scale."
            )


def _check_negatives(
    matrix: Matrix, glance: Glance, highest: float, name: str, journal: Journal
) -> None:
    """A mark such as -1 for a missing count must not switch off scaling and logging."""
    negative = stored(matrix.values) < 0
    high = np.median(glance.top) > LARGEST_LOGGED
    if high and (negative.sum() <= _MOST_STRAYS or np.ptp(stored(matrix.values)[negative]) == 0):
        raise InputError(
            f"{name} looks unlogged, but {_first(matrix, negative)} is negative. Write NA if it "
            "marks a missing value, or take the values as they are with normalize=none."
        )
    if high or highest > 20 * LARGEST_LOGGED:
        journal.warnings.append(
            f"Values up to {highest:,.0f} look unlogged, but some are negative, so they were "
            "neither scaled nor logged. If depth differs between samples, normalise them first."
        )


def _whole(cells: Floats) -> bool:
    """Whether the values are counts, in which a few may have been filled in or mistyped."""
    fractions = 0
    for block in row_blocks(len(cells), 1):
        fractions += int(np.count_nonzero(np.floor(cells[block]) < cells[block]))
        if fractions > _MOST_STRAYS:
            return False
    return not fractions or bool(300 * fractions <= np.count_nonzero(cells))


def _first(matrix: Matrix, flagged: NDArray[np.bool_]) -> str:
    values, at = matrix.values, int(flagged.argmax())
    if isinstance(values, np.ndarray):
        row, column = divmod(at, values.shape[1])
    else:
        row, column = (int(axis[at]) for axis in values.tocoo(copy=False).coords)
    return f"the value in row {matrix.genes[row]}, column {matrix.samples[column]}"


def totals_of(values: Values, has_gaps: bool) -> Floats:
    return column_sums(values, np.nan_to_num(stored(values)) if has_gaps else None)


def shallow(totals: Floats) -> NDArray[np.bool_]:
    """Empty samples, and those far below the median (of the others, if most are empty)."""
    filled = totals > 0
    usual = np.median(totals) or (np.median(totals[filled]) if filled.any() else 0)
    return np.asarray(~filled | (totals < LEAST_DEPTH * usual))


def usable_samples(
    matrix: Matrix, kind: Survey, normalize: str, journal: Journal
) -> tuple[NDArray[np.bool_], Floats | None]:
    """Which samples are not empty or nearly so, and the totals of unlogged ones."""
    values = matrix.values
    totals = totals_of(values, kind.has_gaps) if kind.unlogged else None
    if totals is not None and kind.to_log:
        empty, reason = shallow(totals), f"total under {LEAST_DEPTH:.0%} of the median total"
    else:
        cells = stored(values)
        measured = (cells > 0) | (cells < 0) if kind.has_gaps else cells != 0
        empty, reason = shallow(column_sums(values, measured)), "nearly all values are 0 or missing"
        # A reference in log ratios is all zeros, and normalize=none keeps whatever has values.
        if kind.lowest < 0 or normalize == "none":
            empty &= column_sums(values, np.isnan(cells)) > 0 if kind.has_gaps else False
        if totals is not None and len(low := matrix.samples[shallow(totals) & ~empty]):
            journal.warnings.append(
                f"Kept {count(len(low), 'nearly empty sample')}, since the values are taken as "
                f"given: {some(low)}."
            )
    journal.set_aside("sample", matrix.samples[empty], reason)
    if 15 * empty.sum() > len(empty):  # A large collection always has a few.
        journal.warnings.append(
            f"Left out {empty.sum():,} of {len(empty):,} samples ({reason}): "
            f"{some(matrix.samples[empty])}."
        )
    if empty.any():
        journal.methods.append(
            f"Of {len(empty):,} samples, {empty.sum():,} were left out ({reason})."
        )
    return ~empty, totals


def scale_and_log(values: Values, depth: Floats, threads: int | None, journal: Journal) -> Floats:
    """Turn values into log2(value / factor + 1) in place, and return the size factors."""
    sizes, basis = _sizes(values, depth)
    unit = _core.geometric_means(sizes[np.newaxis])[0]
    # Dividing by the size itself keeps 1 in 1,000 and 3 in 3,000 equal, as ranks need.
    if isinstance(values, np.ndarray):
        _core.scale_and_log(values, sizes, unit, threads)
    else:
        for block in row_blocks(values.nnz, 1):
            values.data[block] /= sizes[values.indices[block]]
        _core.scale_and_log(values.data[:, np.newaxis], np.ones(1), unit, threads)
    factors: Floats = sizes / unit
    journal.steps.append(
        f"Scaled the samples by {basis} (factors {factors.min():.2f} to {factors.max():.2f}), "
        "and took log2(value + 1)."
    )
    journal.methods.append(f"Samples were scaled by {basis}, and values became log2(x + 1).")
    return factors


def _sizes(values: Values, depth: Floats) -> tuple[Floats, str]:
    samples = values.shape[1]
    if isinstance(values, np.ndarray):
        shared = np.flatnonzero(values.min(axis=1) > 0)
    else:
        shared = np.flatnonzero(np.diff(values.indptr) == samples)
    if len(shared) < LEAST_SHARED_GENES:
        totals = column_sums(values)
        # A sample can have all its counts in genes that were set aside.
        return np.where(totals > 0, totals, depth), "their totals"
    ratios = np.empty((samples, len(shared)))
    for block in row_blocks(len(shared), samples):
        rows = dense_rows(values, shared[block])
        rows /= _core.geometric_means(rows)[:, np.newaxis]
        ratios[:, block] = rows.T
    half = len(shared) // 2
    ratios.partition(half, axis=1)
    below = ratios[:, half] if len(shared) % 2 else ratios[:, :half].max(axis=1)
    return (below + ratios[:, half]) / 2, f"their median ratio over {len(shared):,} genes"


def why_unscaled(kind: Survey, normalize: str) -> str:
    if normalize == "none":
        return "Took the values as given, without scaling or logging (normalize=none)."
    reason = "some are negative" if kind.lowest < 0 else "small fractions"
    return f"Left the values as they are: they look logged or centred already ({reason})."
