"""The cluster validity indices of Ji et al. 2017. They use similarities, so larger is better."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._method.search import associate

Floats = NDArray[np.float64]

CORRELATIONS = ("spearman", "pearson", "kendall", "weighted_rank")
_SCORES_AT_ONCE = 4_000_000


class Indices(NamedTuple):
    db: float
    db_star: float
    xb: float
    xb_star: float


def similarities(
    profiles: Floats, sizes: NDArray[np.int64], correlation: str, threads: int | None = None
) -> Floats:
    """Mean absolute correlations: within clusters (S) on the diagonal, across them (d) off it.

    ``profiles`` holds the members of one cluster after another.
    """
    starts = np.cumsum(sizes) - sizes
    step = max(_SCORES_AT_ONCE // len(profiles), 1)
    sums = []
    for first in range(0, len(profiles), step):
        rows = profiles[first : first + step]
        scores = associate(
            rows, profiles, measure=correlation, absolute=True, threads=threads, progress=False
        )
        np.fill_diagonal(scores[:, first:], 0)
        sums.append(np.add.reduceat(scores, starts, axis=1))
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    means: Floats = np.add.reduceat(np.vstack(sums), starts) / pairs
    return means


def terms(similarity: Floats) -> tuple[Floats, Floats]:
    """Each cluster's term of DB and of DB*. A lone cluster has none."""
    count = len(similarity)
    if count < 2:
        return np.full(count, np.nan), np.full(count, np.nan)
    within = similarity.diagonal()
    sums, across = _others(within[:, None] + within), _others(similarity)
    with np.errstate(divide="ignore", invalid="ignore"):
        return (sums / across).min(axis=1), sums.min(axis=1) / across.max(axis=1)


def indices(similarity: Floats, sizes: NDArray[np.int64]) -> Indices:
    """The four indices of two clusters or more."""
    db, db_star = terms(similarity)
    squares, closest = similarity.diagonal() ** 2, _others(similarity).max() ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        xb = (sizes * squares).sum() / (sizes.sum() * closest)
        return Indices(db.mean(), db_star.mean(), xb, squares.min() / closest)


def _others(square: Floats) -> Floats:
    """Each row without its diagonal element."""
    return square[~np.eye(len(square), dtype=bool)].reshape(len(square), -1)
