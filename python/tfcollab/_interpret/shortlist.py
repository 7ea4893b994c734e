"""The TFs to test first."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .standing import DOUBTS, doubts, standing

PER_CLUSTER = 3
RULE = (
    "The score is the product of stability, support and centrality, leaving out what "
    f"was not measured. The best {PER_CLUSTER} TFs of each cluster are ranked by it: first those "
    "of clusters that passed every test, then of unstable ones, of those that only follow a column "
    "of the sample sheet, and of confounded ones. Other clusters are left out."
)
_COLUMNS = ["tf", "symbol", "family", "cluster", "score"]
_EVIDENCE = ["q_value", "stability", "support", "centrality"]


def shortlist(clusters: pd.DataFrame, members: pd.DataFrame, k: int) -> pd.DataFrame:
    """Ranked by :data:`RULE`, with ties in id order."""
    judged = clusters.assign(doubts=doubts(clusters), standing=standing(clusters))
    tfs = members.merge(judged[judged["doubts"] < DOUBTS.index("not significant")], on="cluster")
    tfs = tfs.assign(**{name: np.nan for name in _EVIDENCE if name not in tfs})
    tfs["score"] = tfs[["stability", "support", "centrality"]].prod(axis="columns")
    tfs = tfs.sort_values(["doubts", "score", "tf"], ascending=[True, False, True])
    best = tfs.groupby("cluster").head(PER_CLUSTER).reset_index(drop=True)
    reasons = pd.Series([_reason(row, k) for row in best.itertuples()], dtype=object)
    ranks = pd.DataFrame({"rank": np.arange(1, len(best) + 1)})
    return ranks.join(best[_COLUMNS + _EVIDENCE]).assign(reason=reasons)


def first_to_test(shortlist: pd.DataFrame | None) -> str:
    """The names at the top of the shortlist, or empty text."""
    if shortlist is None:
        return ""
    first = shortlist.head(3 * PER_CLUSTER)
    return ", ".join(first["symbol"].where(first["symbol"] != "", first["tf"]))


def _reason(tf: Any, k: int) -> str:
    kept = (
        "" if np.isnan(tf.support) else f", and keeps {tf.support:.0%} of its partners in resamples"
    )
    return (
        f"Its cluster is {tf.standing}. Shares {tf.centrality * k:.0f} of {k:,} top genes "
        f"with the average member{kept}."
    )
