"""How tight, reproducible and functionally coherent the published methods' clusters are."""

import gzip
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import tfcollab as tfc
from tfcollab._base.options import ALGORITHMS, PUBLISHED_MEASURES
from tfcollab._stats import replicate_blocks

from . import DATA_SETS, PAPERS_ALGORITHMS, labels

HIERARCHICAL_MEASURES = ("spearman", "pearson")
MOST_GENES_IN_TERM = 100
MOST_TFS_IN_TERM = 0.1
"""A share. "Repression of transcription" can have few genes, but says little about two TFs."""
SMALLEST_CLUSTER = 3


@dataclass(frozen=True)
class Quality:
    """``scores`` has a row per data set, measure and algorithm."""

    scores: pd.DataFrame
    tests: pd.DataFrame


def measure(folder: Path, splits: int) -> Quality:
    parts = [_one_data_set(folder / "data" / name, splits) for name in DATA_SETS]
    tables = (pd.concat(kind, keys=DATA_SETS, names=["data"]) for kind in zip(*parts, strict=True))
    return Quality(*tables)


def _one_data_set(folder: Path, splits: int) -> tuple[pd.DataFrame, ...]:
    print(f"{folder.name}: all samples", file=sys.stderr)
    data = tfc.prepare(folder / "expression.tsv.gz", folder / "tfs.txt")
    evaluation, together = _cluster(data.expression, data.tfs)
    methods = pd.MultiIndex.from_tuples(together, names=["measure", "algorithm"])
    scores = pd.DataFrame({"pairs": [pairs.sum() for pairs in together.values()]}, methods)
    terms = small_terms(folder / "go_bp.gmt.gz", data)
    specific = terms[terms.mean(axis=1) <= MOST_TFS_IN_TERM]
    scores["go_fold"], _ = fold_over_chance(specific, together.values())
    scores["broad_go_fold"], _ = fold_over_chance(terms, together.values())

    agreement = []
    for first in halves(data, splits):
        a, b = (_cluster(data.expression.loc[:, half], data.tfs)[1] for half in (first, ~first))
        agreement.append([adjusted_rand(a[method], b[method]) for method in scores.index])
    scores = scores.assign(reproducibility=np.mean(agreement, 0))
    return scores.join(_tightness(evaluation)), evaluation.tests


def halves(data: tfc.Prepared, splits: int) -> Iterator[np.ndarray]:
    """Which samples are in the first half. Replicates stay on one side."""
    blocks = replicate_blocks(data)
    for split in range(splits):
        lots = np.random.default_rng(split).permutation(blocks.max() + 1)
        yield lots[blocks] < len(lots) // 2


def _cluster(expression: pd.DataFrame, tfs: pd.Index) -> tuple[tfc.Evaluation, dict]:
    """For every measure and algorithm, whether it clusters each pair of TFs together."""
    found = tfc.evaluate(
        expression,
        tfs,
        algorithms=ALGORITHMS,
        measures=PUBLISHED_MEASURES,
        normalize="none",
        progress=False,
    )
    together = {
        (row.measure, row.algorithm): pairs_of(
            labels(found.members[found.members["setting"] == row.setting], tfs)
        )
        for row in found.settings.itertuples()
    }
    profiles = expression.loc[tfs].to_numpy()
    for name in HIERARCHICAL_MEASURES:
        correlations = tfc.associate(profiles, profiles, measure=name)
        together[name, "hierarchical"] = pairs_of(
            hierarchical(correlations, together[name, "ssga"].sum())
        )
    return found, together


def hierarchical(correlations: np.ndarray, pairs: int) -> np.ndarray:
    """Average linkage, cut at the first merge that puts ``pairs`` pairs of TFs together."""
    tree = linkage(squareform(1 - np.nan_to_num(correlations), checks=False), "average")
    sizes = np.append(np.ones(len(correlations)), tree[:, 3])
    held = np.where(sizes >= SMALLEST_CLUSTER, sizes * (sizes - 1) / 2, 0)
    gained = held[len(correlations) :] - held[tree[:, :2].astype(int)].sum(axis=1)
    clusters = fcluster(tree, tree[np.searchsorted(gained.cumsum(), pairs), 2], "distance")
    return np.where(np.bincount(clusters)[clusters] >= SMALLEST_CLUSTER, clusters, 0)


def pairs_of(clusters: np.ndarray) -> np.ndarray:
    return squareform((clusters[:, None] == clusters) & (clusters > 0), checks=False)


def adjusted_rand(a: np.ndarray, b: np.ndarray) -> float:
    """The Dice overlap of two sets of pairs, less what chance gives, so size earns nothing."""
    chance = a.mean() * b.mean()
    return ((a & b).mean() - chance) / ((a.mean() + b.mean()) / 2 - chance)


def small_terms(path: Path, data: tfc.Prepared) -> np.ndarray:
    """For each GO term with few genes, which TFs have it."""
    genes = set(data.expression.index)
    with gzip.open(path, "rt") as file:
        terms = [genes.intersection(line.rstrip("\n").split("\t")[2:]) for line in file]
    return np.array([data.tfs.isin(term) for term in terms if len(term) <= MOST_GENES_IN_TERM])


def fold_over_chance(terms: np.ndarray, methods: Iterable[np.ndarray]) -> tuple[list, float]:
    """How often each method's annotated pairs share a term, over chance; and that chance."""
    has = terms.astype(np.float32)
    annotated, shares = pairs_of(terms.any(axis=0)), squareform(has.T @ has > 0, checks=False)
    chance = shares[annotated].mean()
    return [shares[pairs & annotated].mean() / chance for pairs in methods], chance


def _tightness(evaluation: tfc.Evaluation) -> pd.DataFrame:
    """The 2017 paper's criteria, on as many clusters as all three algorithms have."""
    settings = evaluation.settings[evaluation.settings["algorithm"].isin(PAPERS_ALGORITHMS)]
    cumulative, terms = (
        table[table["correlation"] == "spearman"].set_index(["setting", key])
        for table, key in [(evaluation.cumulative, "clusters"), (evaluation.terms, "cluster")]
    )
    rows = {}
    for name, group in settings.groupby("measure"):
        count = min(group["clusters"].min(), evaluation.parameters["leading"])
        for row in group.itertuples():
            rows[name, row.algorithm] = {
                "mean_correlation": terms.loc[row.setting, "mean_correlation"].head(count).mean(),
                **cumulative.loc[(row.setting, count), ["db", "db_star", "xb", "xb_star"]],
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["measure", "algorithm"])
