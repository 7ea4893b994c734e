"""What the members of a cluster have in common: genes, and edges to each other."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.columns import positions
from .._method.network import Network

SHARED_BY = 0.25
"""A shared gene is on the lists of this share of the members, and of two at least."""


def shared_genes(
    members: pd.DataFrame, top_genes: pd.DataFrame, labels: pd.DataFrame
) -> pd.DataFrame:
    """Each cluster's shared genes, those on the most lists first."""
    cluster_of = members["cluster"].to_numpy()
    member = positions(top_genes["tf"], members["tf"])
    listed = member >= 0
    rows = positions(top_genes["gene"], labels.index)[listed]
    scores = top_genes["score"].to_numpy()[listed]

    pairs, pair = np.unique(cluster_of[member[listed]] * len(labels) + rows, return_inverse=True)
    cluster, row = np.divmod(pairs, len(labels))
    lists, size = np.bincount(pair), np.bincount(cluster_of)[cluster]
    positive = np.bincount(pair, scores > 0).astype(np.int64)
    strength = np.bincount(pair, np.abs(scores))
    kept = np.flatnonzero((lists >= 2) & (lists >= SHARED_BY * size))
    kept = kept[np.lexsort((-strength[kept], -lists[kept], cluster[kept]))]
    return pd.DataFrame(
        {
            "cluster": cluster[kept],
            "gene": labels.index[row[kept]],
            "symbol": labels["symbol"].to_numpy()[row[kept]],
            "count": lists[kept],
            "share": (lists / size)[kept],
            "positive": positive[kept],
            "negative": (lists - positive)[kept],
            "mean_score": (np.bincount(pair, scores) / lists)[kept],
        }
    )


def edge_ends(edges: pd.DataFrame, tfs: pd.Series[str]) -> NDArray[np.intp]:
    """Two rows: where in ``tfs`` each edge starts and ends, or -1 for a TF that is not there."""
    return np.stack([positions(edges[end], tfs) for end in ("tf_a", "tf_b")])


def centrality(members: pd.DataFrame, network: Network) -> NDArray[np.float64]:
    """Each member's mean weight to the other members of its cluster, as a share of ``k``."""
    cluster = members["cluster"].to_numpy()
    rows = network.tfs.astype(str).get_indexer(pd.Index(members["tf"]))
    cluster_of = np.zeros(len(network.tfs), dtype=np.int32)
    cluster_of[rows] = cluster
    a, b = network.ends()
    inside = cluster_of[a] == cluster_of[b]
    ends, weights = np.append(a[inside], b[inside]), np.tile(network.weights[inside], 2)
    total = np.bincount(ends, weights, minlength=len(cluster_of))[rows]
    return np.asarray(total / ((np.bincount(cluster)[cluster] - 1) * network.k), dtype=np.float64)
