"""Which samples belong to which condition, and which of them belong together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._base.chunks import Rows
from ..._base.errors import InputError
from ..._base.journal import Journal
from ..._base.matrix import Matrix, id_order, text_ids
from ..._base.wording import count, some
from ..._prepare import Prepared
from ..._prepare.batch import remove_batch
from ..._prepare.sheet import groups_of
from ..._stats import find_replicates

FEWEST_SAMPLES, ADVISED_SAMPLES = 8, 30
MOST_CONDITIONS = 20
SMALL_BATCH = 12
CONTROLS = {"control", "ctrl", "mock", "normal", "healthy", "untreated", "unstimulated"}
CONTROLS |= {"vehicle", "wt", "wildtype", "wild type", "wild-type", "wild_type"}


@dataclass(frozen=True, eq=False)
class Condition:
    """A condition's samples, as positions in the matrix in id order.

    ``blocks`` holds them again by replicate group. A key that two conditions have in common is a
    group with samples in both, such as a donor.
    """

    name: str
    samples: Rows
    blocks: dict[tuple[str, object], list[int]]

    def unblocked(self) -> Condition:
        return replace(self, blocks={("single", at): [at] for at in self.samples.tolist()})


def split_samples(
    data: Prepared, by: str, wanted: Sequence[str] | None, journal: Journal
) -> dict[str, Rows]:
    """The samples of each condition that is large enough, the reference first."""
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
        groups = {name: groups[name] for name in _natural_order(data.samples[by], names)}
    elif len(wanted) == 1:
        (name,) = wanted
        others = "others" if name == "other" else "other"
        groups = {others: known[codes != names.index(name)], name: groups[name]}
    else:
        groups = {name: groups[name] for name in wanted}
    return _large_enough(groups, by, journal)


def _natural_order(column: pd.Series[str], names: list[str]) -> list[str]:
    """Numbers and ordered categories rise; other names go by the alphabet, after a control."""
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    if is_ordered or column.dtype.kind in "iuf":
        return text_ids(pd.Index(column.dropna().sort_values())).unique().tolist()
    return sorted(names, key=lambda name: (name.casefold() not in CONTROLS, name.casefold()))


def _large_enough(groups: dict[str, Rows], by: str, journal: Journal) -> dict[str, Rows]:
    def listed(names: list[str]) -> str:
        return some([f"{name} ({len(groups[name]):,})" for name in names], 12)

    kept = {name: samples for name, samples in groups.items() if len(samples) >= FEWEST_SAMPLES}
    if len(kept) < 2:
        raise InputError(
            f"Comparing takes two conditions of {FEWEST_SAMPLES} samples or more, but {by!r} has "
            f"{listed(list(groups)) or 'no value'}."
        )
    if len(kept) > MOST_CONDITIONS:
        raise InputError(
            f"{by!r} has {len(kept):,} conditions, and at most {MOST_CONDITIONS} can be compared. "
            "Choose some with the option conditions."
        )
    if small := [name for name in groups if name not in kept]:
        journal.warnings.append(
            f"Left out the conditions with fewer than {FEWEST_SAMPLES} samples: {listed(small)}."
        )
    if few := [name for name in kept if len(kept[name]) < ADVISED_SAMPLES]:
        journal.warnings.append(
            f"With fewer than {ADVISED_SAMPLES} samples, clusters are unsure and few changes can "
            f"be shown: {listed(few)}."
        )
    return kept


def without_batches(
    data: Prepared, groups: dict[str, Rows], batch: str, journal: Journal
) -> Matrix:
    """A copy without batch means. Taken within each condition, they cannot mix the conditions."""
    parts = np.full(len(data.samples), "(not compared)", dtype=object)
    for name, samples in groups.items():
        own = text_ids(pd.Index(data.samples[batch].iloc[samples]))
        parts[samples] = [f"{one} in {name}" for one in own]
    copy = replace(data.matrix, values=data.matrix.values.copy())
    return remove_batch(copy, pd.DataFrame({batch: parts}), batch, journal)


def find_blocks(
    name: str,
    samples: Rows,
    matrix: Matrix,
    replicates: NDArray[np.intp] | None,
    batches: NDArray[np.intp],
    threads: int | None,
) -> Condition:
    """``replicates`` and ``batches`` label all samples of the matrix; -1 is no batch."""
    keys: list[tuple[str, object]]
    if replicates is None:
        # Among all samples, a strong difference between the conditions would hide the replicates.
        found = find_replicates(matrix, samples, threads, None)
        keys = [("found", (name, label)) for label in found.tolist()]
    else:
        keys = [("named", label) for label in replicates[samples].tolist()]
    sizes = np.bincount(batches[samples] + 1)
    blocks = defaultdict(list)
    for sample, key, batch in zip(samples.tolist(), keys, batches[samples].tolist(), strict=True):
        # Without their mean, the few samples of a small batch depend on each other.
        is_small = batch >= 0 and sizes[batch + 1] <= SMALL_BATCH
        blocks[("batch", batch) if is_small else key].append(sample)
    return Condition(name, samples, dict(blocks))


def describe(conditions: Sequence[Condition]) -> str:
    each = [
        f"{one.name} ({count(len(one.samples), 'sample')} in {count(len(one.blocks), 'block')})"
        for one in conditions
    ]
    order = "it" if len(each) == 2 else "the earlier of each two"
    return (
        f"Compared {', '.join(each)}. The reference is {conditions[0].name}: lost, gained and "
        f"fold changes are seen from {order}."
    )
