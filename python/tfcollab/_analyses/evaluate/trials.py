"""Running the settings, and measuring the clusters of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._base.progress import OnProgress, part_of, watching
from ..._core import edge_flags
from ..._method.pipeline import SEARCHING, Outcome, Pipeline
from ..._prepare import Prepared
from ..fields import cluster_tables
from .agreement import Labels
from .indices import CORRELATIONS, Floats, Indices, indices, similarities, terms
from .settings import Setting


@dataclass(frozen=True, eq=False)
class Trial:
    """One setting's clusters, and its rows of the evaluation's tables."""

    setting: Setting
    labels: Labels
    tables: dict[str, pd.DataFrame]
    warnings: list[str]


def pipeline_for(data: Prepared, settings: list[Setting]) -> Pipeline:
    """One search serves all settings with one measure, if its lists are as long as any."""
    longest = max(settings, key=lambda setting: setting.options["k"])
    return Pipeline(data.matrix, data.tfs, longest.options)


def run_trials(
    data: Prepared, leading: int, jobs: Sequence[list[Setting]], on_progress: OnProgress
) -> list[list[Trial]]:
    """Run each job, which is the settings that share a measure."""
    trials: list[list[Trial]] = [[] for _ in jobs]
    for done, settings in enumerate(jobs):
        part = part_of(on_progress, done, 1, len(jobs))
        outcomes = pipeline_for(data, settings).variants(
            [one.options for one in settings], watch=watching(SEARCHING, part_of(part, 0, 1, 2))
        )
        for setting, outcome in zip(settings, outcomes, strict=True):
            trials[done].append(_trial(data, setting, outcome, leading))
            part((1 + len(trials[done]) / len(settings)) / 2)
    return trials


def _trial(data: Prepared, setting: Setting, outcome: Outcome, leading: int) -> Trial:
    found, threads = outcome.found, setting.options["threads"]
    clusters, members = cluster_tables(found, data.labels)
    profiles, sizes = data.matrix.dense_rows(found.tfs[found.positions]), found.sizes
    within = [
        similarities(profiles[end - size : end], np.array([size]), "spearman", threads).item()
        for size, end in zip(sizes, np.cumsum(sizes), strict=True)
    ]
    inside, outward = _links_per_tf(outcome)
    clusters = clusters.drop(columns="members").assign(
        mean_correlation=np.array(within),
        links_inside=inside,
        links_outward=outward,
        members=clusters["members"],
    )
    counts = {"clusters": len(clusters), "clustered_tfs": len(members), "note": found.note or ""}
    tables = {
        "settings": pd.DataFrame([setting.choices | counts]).astype({"min_link_share": float}),
        "clusters": clusters,
        "members": members,
        **_validity(profiles[: sizes[:leading].sum()], sizes[:leading], threads),
    }
    for table in tables.values():
        table.insert(0, "setting", setting.name)
    lists = f"With {setting.options['measure']} and k = {setting.options['k']}:"
    return Trial(setting, found.labels, tables, [f"{lists} {said}" for said in outcome.warnings])


def _links_per_tf(outcome: Outcome) -> tuple[Floats, Floats]:
    """Each cluster's authentic edges per member: to other members, and to any other TF."""
    network, found = outcome.network, outcome.found
    authentic, labels = edge_flags(network, outcome.options)[1], found.labels
    a, b = (labels[end[authentic]] for end in network.ends())
    ends, inside = np.concatenate([a, b]), np.tile(a == b, 2)
    count = len(found.sizes) + 1
    return (
        np.bincount(ends[inside], minlength=count)[1:] / found.sizes,
        np.bincount(ends[~inside], minlength=count)[1:] / found.sizes,
    )


def _validity(
    profiles: Floats, sizes: NDArray[np.int64], threads: int | None
) -> dict[str, pd.DataFrame]:
    numbers = np.arange(1, len(sizes) + 1)
    per_cluster, cumulative = [], []
    for name in CORRELATIONS:
        square = similarities(profiles, sizes, name, threads) if len(sizes) else np.empty((0, 0))
        db, db_star = terms(square)
        columns = {"mean_correlation": square.diagonal(), "db": db, "db_star": db_star}
        per_cluster.append(pd.DataFrame({"correlation": name, "cluster": numbers, **columns}))
        rows = np.array([indices(square[:n, :n], sizes[:n]) for n in numbers[1:]]).reshape(-1, 4)
        columns = dict(zip(Indices._fields, rows.T, strict=True))
        cumulative.append(pd.DataFrame({"correlation": name, "clusters": numbers[1:], **columns}))
    return {
        "terms": pd.concat(per_cluster),
        "cumulative": pd.concat(cumulative),
        "indices": pd.concat(table.tail(1) for table in cumulative),
    }
