"""The default method beside the published one and hierarchical clustering, at equal pairs."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import tfcollab as tfc

from . import known_groups, quality

DATA_SETS = (
    "arabidopsis_compendium",
    "ecoli_precise",
    "yeast_stress",
    "arabidopsis_small",
    "human_lcl_counts",
)


def prepared(folder: Path) -> tfc.Prepared:
    files = folder / "expression.tsv.gz", folder / "tfs.txt"
    return tfc.prepare(*files, symbols=folder / "symbols.tsv")


def clusterings(expression: pd.DataFrame, tfs: pd.Index) -> dict[str, np.ndarray]:
    """Each TF's cluster. The rivals are cut to put as many pairs together as the default does."""

    def network(measure: str) -> tfc.Network:
        return tfc.build_network(tfc.top_genes(expression, tfs, measure=measure, progress=False))

    default, counted = tfc.decompose(network("whitened")).labels, network("spearman")
    pairs = _pair_count(default)
    cuts = (tfc.decompose(counted, edge_threshold=weight).labels for weight in range(counted.k))
    correlations = tfc.associate(*[expression.loc[tfs].to_numpy()] * 2, measure="spearman")
    return {
        "Default": default,
        "Published": min(cuts, key=lambda cut: abs(_pair_count(cut) - pairs)),
        "Hierarchical": quality.hierarchical(correlations, pairs),
    }


def _pair_count(clusters: np.ndarray) -> int:
    sizes = np.bincount(clusters)[1:]
    return (sizes * (sizes - 1)).sum() // 2


def scores(folder: Path, splits: int) -> pd.DataFrame:
    """One row per method."""
    print(folder.name, file=sys.stderr)
    data = prepared(folder)
    found = clusterings(data.expression, data.tfs)
    table = pd.DataFrame({"pairs": map(_pair_count, found.values())}, list(found))
    terms = quality.small_terms(folder / "go_bp.gmt.gz", data)
    terms = terms[terms.mean(axis=1) <= quality.MOST_TFS_IN_TERM]
    table["go_fold"], _ = quality.fold_over_chance(terms, map(quality.pairs_of, found.values()))
    if "arabidopsis" in folder.name:
        groups = known_groups.groups_in(data)
        table["f1"] = [known_groups.best_clusters(c, groups)["f1"].mean() for c in found.values()]
    agreement = []
    for first in quality.halves(data, splits):
        a, b = (clusterings(data.expression.loc[:, half], data.tfs) for half in (first, ~first))
        pairs = [[quality.pairs_of(side[name]) for side in (a, b)] for name in found]
        agreement.append([quality.adjusted_rand(*both) for both in pairs])
    size = dict(zip(("genes", "samples"), data.expression.shape, strict=True))
    reproducibility = np.mean(agreement, axis=0) if splits else np.nan
    return table.assign(reproducibility=reproducibility, **size, tfs=len(data.tfs))


def measure(folder: Path, splits: int) -> pd.DataFrame:
    return pd.concat({name: scores(folder / "data" / name, splits) for name in DATA_SETS})


def papers_groups(folder: Path) -> pd.DataFrame:
    """The best cluster for each group of Nie et al. 2011, by both methods as they come."""
    data = prepared(folder / "data" / "arabidopsis_compendium")
    groups = {n[7:]: g for n, g in known_groups.groups_in(data).items() if n.startswith("paper: ")}
    found = {}
    for name, chosen in {"Default": "whitened", "Published": "spearman"}.items():
        top = tfc.top_genes(data.expression, data.tfs, measure=chosen, progress=False)
        clusters = tfc.decompose(tfc.build_network(top)).labels
        found[name] = known_groups.best_clusters(clusters, groups)
    return pd.concat(found)
