"""How much a TF is expressed, which is kept apart from how it is wired."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from ..._base.chunks import Floats, Rows
from ..._prepare import Prepared
from ..._prepare.genes import LEAST_DIFFERING
from .conditions import FEWEST_FOR_WIRING, Groups

RARELY = 0.1


def least_differing(samples: int) -> int:
    """How many of its values must stand out for a gene to be scored."""
    return min(LEAST_DIFFERING, math.ceil(samples / 2))


def silent_tfs(rows: Floats, groups: Groups) -> dict[str, NDArray[np.bool_]]:
    """For each condition and TF, whether it hardly ever rises above its lowest value there."""
    parts = (rows[:, samples] for samples in groups.values())
    seen = np.array([(part > part.min(axis=1, keepdims=True)).sum(axis=1) for part in parts])
    sizes = [len(samples) for samples in groups.values()]
    least = [[least_differing(size) if size >= FEWEST_FOR_WIRING else 1] for size in sizes]
    shares = seen / np.c_[sizes]
    # Among many samples, even a silent gene has a few stray reads.
    return dict(zip(groups, (seen < least) | (shares < RARELY * shares.max(axis=0)), strict=True))


def fold_changes(data: Prepared, rows: Floats, a: Rows, b: Rows, batches: Rows) -> Floats:
    """Each row's log2 fold change from ``a`` to ``b``, within the batches that have both."""
    shared = np.intersect1d(batches[a], batches[b])
    strata = [(a[batches[a] == one], b[batches[b] == one]) for one in shared] or [(a, b)]
    weights = [len(x) * len(y) / (len(x) + len(y)) for x, y in strata]
    if data.depth is None:
        changes = [rows[:, y].mean(axis=1) - rows[:, x].mean(axis=1) for x, y in strata]
    else:
        # The mean of log(count + 1) would shrink the changes of rare genes, and follow depth.
        amounts = rows if data.size_factors is None else np.exp2(rows) - 1

        def level(samples: Rows, added: float) -> Floats:
            return np.asarray(np.log2(amounts[:, samples].mean(axis=1) + added))

        added = [0.5 / min(len(x), len(y)) for x, y in strata]
        changes = [level(y, c) - level(x, c) for (x, y), c in zip(strata, added, strict=True)]
    return np.asarray(np.average(changes, axis=0, weights=weights))
