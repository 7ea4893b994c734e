"""Whether a cluster's activity goes with a column of the sample sheet, or with depth."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base import fdr
from .._base.chunks import Floats
from .._base.fdr import SIGNIFICANT
from .._base.tails import f_tail
from .._prepare.pooling import SHARE
from ..io._names import plain
from .activity import DIGITS

FOLLOWS = 0.25
"""The least share of variance that a column explains if a cluster follows it."""
DEPTH = "sequencing depth"
FEW_BLOCKS_PER_GROUP = 1.5

METHOD = (
    "A cluster's activity is the first principal component of its standardised TFs. It was "
    "related to each sample attribute by an F-test on ranks in which replicates count "
    "once (unless the attribute names the groups of replicates), and said to follow one at "
    f"a Benjamini-Hochberg q ≤ {SIGNIFICANT} with at least {FOLLOWS:.0%} of its variance "
    "explained."
)

_BATCH_NAME = re.compile(
    r"(seq|sequencing|lib|library|prep)?(batch|run|lane|flowcell|plate|chip)(id|no|number)?"
)
_DEPTH_NAME = re.compile(r"lib(rary)?size|(sequencing|read)depth|(total|n)counts|ncountrna")
_TYPES: dict[str, Any] = {
    "cluster": np.int64,
    "column": object,
    "kind": object,
    "technical": bool,
    "explained": float,
    "highest": object,
    "p_value": float,
}


@dataclass(frozen=True, eq=False)
class Trait:
    """Something known of the samples: a ``trend``, ``groups``, or the ``spread`` within groups."""

    name: str
    values: pd.Series[Any]
    kind: str
    technical: bool


def traits_of(
    samples: pd.DataFrame, scaling: pd.DataFrame | None, batch: str | None
) -> Iterator[Trait]:
    depth = None if scaling is None else scaling.get("depth")
    if depth is not None:
        yield Trait(DEPTH, depth, "trend", technical=True)
    for name, values in samples.items():
        if str(name).endswith(SHARE) and str(name).removesuffix(SHARE) in samples:
            continue
        is_batch = bool(_BATCH_NAME.fullmatch(plain(name)))
        if name == batch:
            # Its means were removed. A cluster can still vary in some groups only, which for a
            # tissue is biology.
            yield Trait(batch or "", values, "spread", technical=is_batch)
        elif is_batch:
            yield Trait(str(name), values, "groups", technical=True)
        elif values.dtype.kind in "iuf":
            is_depth = bool(_DEPTH_NAME.fullmatch(plain(name)))
            yield Trait(str(name), values, "trend", technical=is_depth)
        else:
            yield Trait(str(name), values, "groups", technical=False)


def associations(
    activity: pd.DataFrame, traits: list[Trait], blocks: NDArray[np.int64]
) -> pd.DataFrame:
    """One row per cluster and trait that can be tested, each cluster's strongest first."""
    parts = [pd.DataFrame(columns=list(_TYPES)).astype(_TYPES)]
    for trait in traits if len(activity) else []:
        if found := _test(activity.to_numpy(), trait, blocks):
            about = {"column": trait.name, "kind": trait.kind, "technical": trait.technical}
            parts.append(pd.DataFrame({"cluster": activity.index, **about, **found}))
    table = pd.concat(parts[1:] or parts, ignore_index=True)
    table["q_value"] = fdr.from_p_values(table["p_value"].to_numpy())
    table["follows"] = (table["q_value"] <= SIGNIFICANT) & (table["explained"] >= FOLLOWS)
    return table.sort_values(
        ["cluster", "follows", "explained"], ascending=[True, False, False], ignore_index=True
    )


def _test(scores: Floats, trait: Trait, blocks: NDArray[np.int64]) -> dict[str, Any] | None:
    """An F-test on ranks in which a block of replicates counts once, or None if there is none.

    A block's samples that agree in the trait are averaged into one unit. If a block has several
    units, they divide its weight between them and add no degree of freedom.
    """
    codes, levels = pd.factorize(trait.values, sort=True)
    known = codes >= 0
    block = np.unique(blocks[known], return_inverse=True)[1]
    if trait.kind == "groups" and block.max(initial=-1) + 1 <= FEW_BLOCKS_PER_GROUP * len(levels):
        # The groups are about as fine as the blocks, so only replicates can show the noise.
        block = np.arange(len(block))
    fitted = 1 if trait.kind == "trend" else len(levels) - 1
    left = block.max(initial=-1) - fitted
    if len(levels) < 2 or left < 2:
        return None

    keys, unit, sizes = np.unique(
        block * len(levels) + codes[known], return_inverse=True, return_counts=True
    )
    unit_block, level = np.divmod(keys, len(levels))
    weights = sizes / np.bincount(block)[unit_block]
    scores = np.abs(scores[:, known]) if trait.kind == "spread" else scores[:, known]
    means = (_sums(scores, unit) / sizes).round(DIGITS + 3)
    ranks = _centred(_ranks(means), weights)

    if trait.kind == "trend":
        other = _centred(_ranks(level[None, :]), weights)[0]
        slope = ranks @ (weights * other)
        tested = explained = _share(slope**2 / (weights @ other**2), ranks, weights)
        highest = np.where(slope > 0, "high values", "low values")
    else:
        tested = _between(ranks, level, weights)[0]
        # Ranks would understate a cluster that is active in one small group.
        explained, group_means = _between(_centred(means, weights), level, weights)
        highest = np.array([str(name) for name in levels], object)[group_means.argmax(axis=1)]
    with np.errstate(divide="ignore"):
        p_value = f_tail(tested / (1 - tested) * left / fitted, fitted, left)
    # Many groups explain much by chance alone; that part is taken off.
    adjusted = (1 - (1 - explained) * (fitted + left) / left).clip(0)
    return {"explained": adjusted.round(DIGITS), "highest": highest, "p_value": p_value}


def _ranks(rows: NDArray[Any]) -> Floats:
    return pd.DataFrame(rows).rank(axis=1).to_numpy()


def _sums(rows: Floats, groups: NDArray[np.intp]) -> Floats:
    sizes = np.bincount(groups)
    return np.add.reduceat(rows[:, groups.argsort(kind="stable")], sizes.cumsum() - sizes, axis=1)


def _centred(rows: Floats, weights: Floats) -> Floats:
    return np.asarray(rows - np.average(rows, axis=1, weights=weights, keepdims=True))


def _between(rows: Floats, level: NDArray[np.intp], weights: Floats) -> tuple[Floats, Floats]:
    """The share of variance that lies between groups, and the groups' means."""
    totals = np.bincount(level, weights)
    means = _sums(rows * weights, level) / totals
    return _share(means**2 @ totals, rows, weights), means


def _share(part: Floats, rows: Floats, weights: Floats) -> Floats:
    whole = rows**2 @ weights
    return np.asarray((part / np.where(whole > 1e-12, whole, np.inf)).clip(0, 1).round(12))
