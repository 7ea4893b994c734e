"""Which samples belong to which condition, and which conditions are compared."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from ..._base.chunks import Rows
from ..._base.errors import InputError
from ..._base.journal import Journal
from ..._base.matrix import id_order, text_ids
from ..._base.wording import some
from ..._prepare import Prepared
from ..._prepare.sheet import groups_of

Groups = dict[str, Rows]
"""Each condition's samples, as positions in the matrix, in id order. The reference is first."""
Pair = tuple[str, str]

FEWEST_SAMPLES, FEWEST_FOR_WIRING, ADVISED_SAMPLES = 3, 8, 30
MOST_PAIRS = 190
CONTROLS = {"control", "ctrl", "mock", "normal", "healthy", "untreated", "unstimulated"}
CONTROLS |= {"vehicle", "wt", "wildtype", "wild type", "wild-type", "wild_type"}


def split_samples(
    data: Prepared, by: str, wanted: Sequence[str] | None, journal: Journal
) -> Groups:
    order = id_order(data.matrix.samples)
    known = order
    if by in data.samples and len(blank := data.samples.index[data.samples[by].isna()]):
        known = order[data.samples[by].notna().to_numpy()[order]]
        journal.set_aside("sample", blank, f"no value of {by!r}")
    codes, names = groups_of(data.samples.iloc[known], [by], "by")
    groups = {name: known[codes == at] for at, name in enumerate(names)}
    if unknown := [name for name in wanted or () if name not in groups]:
        raise InputError(
            f"No usable sample has the {by!r} {unknown[0]!r}. The values are {some(names, 12)}."
        )
    if wanted is None:
        groups = {name: groups[name] for name in _natural_order(data.samples[by], groups)}
    elif len(wanted) == 1:
        (name,) = wanted
        others = "others" if name == "other" else "other"
        groups = {others: known[codes != names.index(name)], name: groups[name]}
    else:
        groups = {name: groups[name] for name in wanted}
    return _large_enough(groups, by, journal)


def _natural_order(column: pd.Series[str], groups: Groups) -> list[str]:
    """Numbers and ordered categories rise. Else a control leads, and small conditions come last."""
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    if is_ordered or column.dtype.kind in "iuf":
        return text_ids(pd.Index(column.dropna().sort_values())).unique().tolist()

    def place(name: str) -> tuple[bool, bool, str]:
        folded = name.casefold()
        return folded not in CONTROLS, len(groups[name]) < FEWEST_FOR_WIRING, folded

    return sorted(groups, key=place)


def _large_enough(groups: Groups, by: str, journal: Journal) -> Groups:
    def sized(least: int, below: float) -> str:
        sizes = {name: len(samples) for name, samples in groups.items()}
        return some([f"{name} ({n:,})" for name, n in sizes.items() if least <= n < below], 12)

    kept = {name: samples for name, samples in groups.items() if len(samples) >= FEWEST_SAMPLES}
    if len(kept) < 2:
        raise InputError(
            f"Comparing takes two conditions of {FEWEST_SAMPLES} samples or more, but {by!r} has "
            f"{sized(0, float('inf')) or 'no value'}."
        )
    bands = {
        "are left out": (0, FEWEST_SAMPLES),
        "are compared by their responses alone": (FEWEST_SAMPLES, FEWEST_FOR_WIRING),
        "have unsure clusters, and show little rewiring": (FEWEST_FOR_WIRING, ADVISED_SAMPLES),
    }
    journal.warnings += [
        f"Conditions of fewer than {below} samples {fate}: {names}."
        for fate, (least, below) in bands.items()
        if (names := sized(least, below))
    ]
    return kept


def pairs_of(groups: Groups, *, all_pairs: bool) -> list[Pair]:
    """The reference with each other condition, or each two with the earlier first."""
    reference, *others = groups
    number = len(others) * len(groups) // 2 if all_pairs else len(others)
    if number > MOST_PAIRS:
        raise InputError(
            f"{len(groups):,} conditions make {number:,} pairs, and at most {MOST_PAIRS} can be "
            "compared. Choose some with the option conditions."
        )
    return list(combinations(groups, 2)) if all_pairs else [(reference, one) for one in others]
