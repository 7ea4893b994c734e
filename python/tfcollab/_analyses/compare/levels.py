"""How much a TF is expressed, which is kept apart from how it is wired."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._base.chunks import Floats, Rows
from ..._prepare import Prepared
from ..._prepare.genes import LEAST_DIFFERING

RARELY = 0.1
NEARLY_TOTALS = 0.02


def least_differing(samples: int) -> int:
    """How many of its values must stand out for a gene to be scored."""
    return min(LEAST_DIFFERING, math.ceil(samples / 2))


def silent_tfs(rows: Floats, groups: Sequence[Rows]) -> NDArray[np.bool_]:
    """Conditions by TFs: whether the TF hardly ever rises above its lowest value there."""
    parts = (rows[:, samples] for samples in groups)
    seen = np.array([(part > part.min(axis=1, keepdims=True)).sum(axis=1) for part in parts])
    least = np.array([[least_differing(len(samples))] for samples in groups])
    shares = seen / [[len(samples)] for samples in groups]
    # Among many samples, even a silent gene has a few stray reads.
    return np.asarray((seen < least) | (shares < RARELY * shares.max(axis=0)))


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


def shared_depth(data: Prepared, a: Rows, b: Rows) -> Floats:
    """The samples' size factors, freed from genes that take more reads in one condition.

    Factors that are totals follow a raised programme, and scaling by them would weaken it.
    """
    if data.size_factors is None or data.depth is None:
        return np.ones(len(data.samples))
    depth = np.array(data.size_factors, dtype=np.float64)
    if np.log(np.asarray(data.depth) / depth).std() > NEARLY_TOTALS:
        return depth
    from scipy.sparse import csr_array

    amounts = csr_array(data.matrix.values)
    amounts.data = np.exp2(amounts.data) - 1
    sides = [amounts[:, samples] for samples in (a, b)]
    levels = np.array([side.sum(axis=1) / side.shape[1] for side in sides])
    shares = levels.min(axis=0) / np.where(levels > 0, levels, 1)
    for samples, side, share in zip((a, b), sides, shares, strict=True):
        # One is added to both, so that no sample is left without depth.
        depth[samples] *= (side.T @ share + 1) / (side.sum(axis=0) + 1)
    return depth
