"""The TFs to test first."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .._base.wording import listed
from .names import shown_names
from .standing import DOUBTS, doubts

MOST, PER_CLUSTER, GENES_NAMED = 24, 3, 3
RULE = (
    "The score is the product of stability, support and centrality, leaving out what was not "
    f"measured. The best {PER_CLUSTER} TFs of each cluster are ranked by it: first those of "
    "significant clusters, then of those that only follow a column of the sample sheet, and of "
    "confounded ones. Other clusters are left out."
)
_COLUMNS = ["tf", "symbol", "family", "cluster", "score"]
_EVIDENCE = ["q_value", "stability", "support", "centrality"]


def shortlist(
    clusters: pd.DataFrame, members: pd.DataFrame, shared: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Ranked by :data:`RULE`, with ties in id order."""
    # Stability is in the score, so a cluster just short of stable falls no further for that.
    tiers = doubts(clusters.drop(columns="stable", errors="ignore"))
    judged = clusters.assign(tier=tiers)
    members = members.assign(shown=shown_names(members.set_index("tf")))
    tfs = members.merge(judged[tiers < DOUBTS.index("not significant")], on="cluster")
    tfs = tfs.assign(**{name: np.nan for name in _EVIDENCE if name not in tfs})
    tfs["score"] = tfs[["stability", "support", "centrality"]].prod(axis="columns")
    tfs = tfs.sort_values(["tier", "score", "tf"], ascending=[True, False, True])
    best = tfs.groupby("cluster").head(PER_CLUSTER).head(MOST).reset_index(drop=True)
    mates = {number: tfs[tfs["cluster"] == number] for number in set(best["cluster"])}
    genes = {number: _genes(own, shared) for number, own in mates.items()}
    rows = best.to_dict("records")
    reasons = [_reason(tf, mates[tf["cluster"]], genes[tf["cluster"]]) for tf in rows]
    ranks = pd.DataFrame({"rank": np.arange(1, len(best) + 1)})
    return ranks.join(best[_COLUMNS + _EVIDENCE]).assign(reason=pd.Series(reasons, dtype=object))


def first_to_test(shortlist: pd.DataFrame | None) -> str:
    """The names at the top of the shortlist, or empty text."""
    if shortlist is None:
        return ""
    return ", ".join(shown_names(shortlist.head(3 * PER_CLUSTER).set_index("tf")))


def _genes(mates: pd.DataFrame, shared: pd.DataFrame | None) -> str:
    """A cluster's first shared genes that are not its TFs, those with a symbol first."""
    if shared is None:
        return ""
    genes = shared[shared["cluster"] == mates["cluster"].iloc[0]]
    genes = genes[~genes["gene"].isin(mates["tf"])]
    shown = shown_names(genes.set_index("gene"))
    shown = shown[np.argsort(shown == genes["gene"].to_numpy(), kind="stable")]
    return listed(shown[:GENES_NAMED].tolist())


def _reason(tf: dict[Any, Any], mates: pd.DataFrame, genes: str) -> str:
    """With whom the TF goes, on what, and where."""
    partners = mates["shown"].to_numpy()[mates["tf"].to_numpy() != tf["tf"]].tolist()
    more = [f"{len(partners) - PER_CLUSTER} more"] * (len(partners) > PER_CLUSTER)
    said = [f"Goes with {listed([*partners[:PER_CLUSTER], *more])}."]
    if genes:
        process = f", and are enriched for {tf['name']}" if tf.get("name") else ""
        said.append(f"Their shared genes include {genes}{process}.")
    if tf["tier"] == DOUBTS.index("confounded"):
        said.append("The cluster is confounded, so its cause may be technical.")
    elif tf["tier"]:
        said.append(f"They may only respond to {tf['explained_by']} together.")
    if tf.get("binding_p", 1) <= 0.01:
        said.append(f"{tf['bound']} of the shared genes are its targets, more than by chance.")
    return " ".join(said)
