"""How far clusterings agree. Each is an array of cluster numbers by TF, with 0 for none."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int32]
Counts = NDArray[np.int64]


def dice(a: Labels, b: Labels) -> float:
    """Twice the TF pairs that both cluster together, over the sum of the pairs that each does."""
    total = _pairs(np.bincount(a)[1:]) + _pairs(np.bincount(b)[1:])
    return 2 * _pairs(_shared(a, b)[2]) / total if total else np.nan


def overlaps(a: Labels, b: Labels) -> dict[str, NDArray[Any]]:
    """Columns that describe each pair of a cluster of ``a`` and one of ``b`` that share TFs.

    A cluster is part of another that holds most of its members. One with two parts or more is
    split, going from ``a`` to ``b``, or is a merge.
    """
    of_a, of_b, shared = _shared(a, b)
    size_a, size_b = np.bincount(a)[of_a], np.bincount(b)[of_b]

    def among_several(part: NDArray[np.bool_], whole: Counts) -> NDArray[np.bool_]:
        several: NDArray[np.bool_] = np.bincount(whole, weights=part)[whole] > 1
        return part & several

    relations = {
        "same": (shared == size_a) & (shared == size_b),
        "split": among_several(2 * shared > size_b, of_a),
        "merge": among_several(2 * shared > size_a, of_b),
    }
    return {
        "cluster_a": of_a,
        "cluster_b": of_b,
        "shared": shared,
        "jaccard": shared / (size_a + size_b - shared),
        "relation": np.select(list(relations.values()), list(relations), "overlap"),
    }


def consensus(clusterings: list[Labels]) -> list[NDArray[np.intp]]:
    """The groups of two TFs or more that every clustering keeps together, largest first."""
    labels = np.column_stack(clusterings)
    groups: dict[bytes, list[int]] = {}
    for tf in np.flatnonzero(labels.all(axis=1)).tolist():
        groups.setdefault(labels[tf].tobytes(), []).append(tf)
    return sorted((np.array(tfs) for tfs in groups.values() if len(tfs) > 1), key=len, reverse=True)


def _shared(a: Labels, b: Labels) -> tuple[Counts, Counts, Counts]:
    """The clusters of ``a`` and of ``b`` that share TFs, and how many."""
    both, width = (a > 0) & (b > 0), int(b.max()) + 1
    keys, shared = np.unique(a[both].astype(np.int64) * width + b[both], return_counts=True)
    return keys // width, keys % width, shared.astype(np.int64)


def _pairs(sizes: NDArray[np.integer[Any]]) -> int:
    return int((sizes * (sizes - 1)).sum()) // 2
