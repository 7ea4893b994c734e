"""The arithmetic that turns repeated searches into q-values and support."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._method.clusters import Clustering
from .._method.network import Network
from .._method.top_genes import TopGenes

Floats = NDArray[np.float64]


def cluster_statistic(top: TopGenes, found: Clustering) -> Floats:
    """Each cluster's mean weight, times the mean magnitude of the scores on its members' lists."""
    listing = top.lengths > 0
    by_tf = np.add.reduceat(np.abs(top.scores), top.offsets[:-1][listing].astype(np.intp))
    labels, bins = found.labels[listing], len(found.sizes) + 1
    total = np.bincount(labels, by_tf, bins)[1:]
    listed = np.bincount(labels, top.lengths[listing], bins)[1:]
    return np.asarray(found.mean_weight * total / np.maximum(listed, 1))


def partners_kept(found: Clustering, runs: Sequence[NDArray[np.int32]]) -> NDArray[np.int64]:
    """For each member, how often it is clustered with another member of its own, over all runs."""
    own = found.labels[found.positions].astype(np.int64)
    kept = np.zeros(len(own), dtype=np.int64)
    for labels in runs:
        theirs = labels[found.positions]
        groups = own * (len(labels) + 1) + theirs
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        kept += np.where(theirs > 0, sizes[group] - 1, 0)
    return kept


def weight_counts(network: Network) -> NDArray[np.intp]:
    """How many pairs of TFs have each weight from 0 to k."""
    counts = np.zeros(network.k + 1, dtype=np.intp)
    # In pieces, since counting makes a copy of eight bytes per edge.
    for start in range(0, len(network.weights), 2**16):
        counts += np.bincount(network.weights[start : start + 2**16], minlength=len(counts))
    counts[0] = len(network.tfs) * (len(network.tfs) - 1) // 2 - len(network.weights)
    return counts
