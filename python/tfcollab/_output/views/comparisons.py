"""The 2017 paper's comparisons between settings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..._base.errors import InputError
from ..._base.wording import listed, some
from .colours import BLUE, GREEN, GREY, ORANGE

if TYPE_CHECKING:
    from ..._analyses.evaluate import Evaluation

MOST_SETTINGS = 8
INDICES = {"db": "DB", "db_star": "DB*", "xb": "XB", "xb_star": "XB*"}
PER_CLUSTER = {
    "mean_correlation": "Mean correlation",
    "links_inside": "Links per TF, inside",
    "links_outward": "Links per TF, outward",
    "db": "DB term",
    "db_star": "DB* term",
}
RELATIONS = {"same": BLUE, "split": ORANGE, "merge": GREEN, "overlap": GREY}


def short_names(evaluation: Evaluation) -> dict[str, str]:
    """Each setting by only those of its choices that differ between settings."""
    parts = {name: name.split("/") for name in evaluation.settings["setting"]}
    varied = [at for at in range(4) if len({p[at] for p in parts.values() if at < len(p)}) > 1]
    return {
        name: "/".join(p[at] for at in varied if at < len(p)) or p[0] for name, p in parts.items()
    }


def drawn_settings(evaluation: Evaluation) -> dict[str, str]:
    """As many settings as there are colours to tell them apart."""
    return dict(list(short_names(evaluation).items())[:MOST_SETTINGS])


def find_setting(evaluation: Evaluation, name: str) -> str:
    names = short_names(evaluation)
    for setting, short in names.items():
        if name in (setting, short):
            return setting
    raise InputError(f"There is no setting {name!r}, only {some(names.values(), 12)}.")


def like_for_like(evaluation: Evaluation) -> tuple[pd.DataFrame, str]:
    """The settings with their indices, and how to read them.

    Indices fall as clusters are added, so all are taken at the same number of clusters.
    """
    curves = evaluation.cumulative.query("correlation == 'spearman'")
    about = "A setting is algorithm/measure/k/min_link_share."
    if len(curves):
        common = curves.groupby("setting")["clusters"].max().min()
        curves = curves[curves["clusters"] == common]
        about += (
            " Larger indices are better; they use Spearman's correlation and the first "
            f"{common} clusters of each setting."
        )
    return evaluation.settings.merge(curves.drop(columns="clusters"), "left", "setting"), about


def index_ranks(evaluation: Evaluation) -> pd.DataFrame:
    """By setting, its rank on each index, 1 for the best. Empty if fewer than two have indices."""
    table = like_for_like(evaluation)[0].set_index("setting")[list(INDICES)].dropna()
    # Settings with the same clusters may differ in the last digits.
    ranks = table.astype(float).round(9).rank(ascending=False, method="min")
    return ranks if len(ranks) > 1 else ranks.head(0)


def best_setting(evaluation: Evaluation) -> str:
    """A sentence on which setting has the best mean rank; empty if none can be compared."""
    if (ranks := index_ranks(evaluation)).empty:
        return ""
    means = ranks.mean(axis="columns")
    best = ranks[means == means.min()]
    names = best.index.map(short_names(evaluation)).tolist()
    if len(best) == len(ranks):
        return "No setting did better than another on the indices."
    if len(best) > 1:
        tied = listed(names) if len(names) < 5 else some(names, 4)
        return f"{tied} did best, with the same mean rank on the indices."
    return f"{names[0]} did best, and leads on {(best.iloc[0] == 1).sum()} of the 4 indices."


def per_cluster(evaluation: Evaluation, correlation: str = "spearman") -> pd.DataFrame:
    """Each setting's leading clusters, with the quantities of ``PER_CLUSTER``."""
    clusters = evaluation.clusters.drop(columns="mean_correlation")
    terms = evaluation.terms[evaluation.terms["correlation"] == correlation]
    return terms.merge(clusters, on=["setting", "cluster"])


@dataclass(frozen=True, eq=False)
class Overlap:
    """Two rows of clusters (``cluster``, ``size``, ``place``), and the ``links`` between them."""

    upper: pd.DataFrame
    lower: pd.DataFrame
    links: pd.DataFrame


def overlap(evaluation: Evaluation, a: str, b: str) -> Overlap:
    """The leading clusters of two settings, those of ``b`` ordered so that few links cross."""
    leading = evaluation.parameters["leading"]
    clusters, members = evaluation.clusters, evaluation.members
    upper, lower = (clusters[clusters["setting"] == s].head(leading) for s in (a, b))
    first, second = (
        members[(members["setting"] == s) & (members["cluster"] <= leading)] for s in (a, b)
    )
    ends = ["cluster_a", "cluster_b"]
    both = first.merge(second, on="tf", suffixes=("_a", "_b"))
    links = both.groupby(ends).size().rename("shared").reset_index()
    links = links.merge(_relations(evaluation, a, b), how="left", on=ends)
    links["relation"] = links["relation"].astype(object).where(links["relation"].notna(), "overlap")

    links["width"] = np.sqrt(links["shared"]).clip(1, 7).round()

    closest = links.sort_values("shared", kind="stable").groupby("cluster_b")["cluster_a"].last()
    lower = lower.iloc[np.argsort(lower["cluster"].map(closest).to_numpy(float), kind="stable")]
    width = max(len(upper), len(lower))
    upper, lower = (
        row.assign(place=(np.arange(len(row)) + 0.5) * width / max(len(row), 1))
        for row in (upper, lower)
    )
    for end, row in zip("ab", (upper, lower), strict=True):
        links[f"place_{end}"] = links[f"cluster_{end}"].map(row.set_index("cluster")["place"])
    return Overlap(upper, lower, links)


def _relations(evaluation: Evaluation, a: str, b: str) -> pd.DataFrame:
    """The table has each pair of settings one way round."""
    table = evaluation.overlaps
    swapped = {"cluster_a": "cluster_b", "cluster_b": "cluster_a"}
    forward = table[(table["setting_a"] == a) & (table["setting_b"] == b)]
    backward = table[(table["setting_a"] == b) & (table["setting_b"] == a)].rename(columns=swapped)
    backward = backward.replace({"relation": {"split": "merge", "merge": "split"}})
    return (forward if len(forward) else backward)[[*swapped, "relation"]]
