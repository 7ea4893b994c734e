"""The statistics of one clustering, as tables."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base import fdr
from .._base.fdr import SIGNIFICANT
from .._base.options import RunOptions
from .._base.progress import OnProgress, unreported
from .._base.tasks import run_jobs
from .._base.wording import count
from .._method.pipeline import Outcome, Pipeline
from .blocks import Blocks
from .repeats import HALF_COST, Job, Repeat, Repeater
from .scores import cluster_statistic, partners_kept, weight_counts

STABLE = 0.5
"""The least ``stability`` of a stable cluster."""


def searches_for(options: RunOptions) -> float:
    """About how many times as long as the first search the statistics take."""
    return options["permutations"] + HALF_COST * options["resamples"]


@dataclass(frozen=True, eq=False)
class Assessment:
    """How far the clusters can be believed. What was not measured is missing.

    Attributes
    ----------
    clusters
        For each cluster: ``statistic``, ``q_value``, ``significant``, ``stability``, ``stable``.
    members
        For each member, in joining order: ``support``.
    null_clusters
        Every cluster of every null copy: ``copy``, ``size``, ``mean_weight``, ``statistic``.
    weight_counts
        For each ``weight`` from 0, the pairs of TFs ``observed`` and the mean per ``null`` copy.
    halves
        Each TF's cluster (0 for none) in each half of the samples.
    warnings, methods
        Why something that was asked for is missing, and what was done.
    """

    clusters: pd.DataFrame
    members: pd.DataFrame
    null_clusters: pd.DataFrame | None
    weight_counts: pd.DataFrame
    halves: list[NDArray[np.int32]]
    warnings: list[str]
    methods: list[str]


def assess(
    pipeline: Pipeline,
    outcome: Outcome,
    blocks: Blocks | None,
    options: RunOptions,
    on_progress: OnProgress = unreported,
) -> Assessment:
    """Test the clusters of an outcome. Without ``blocks``, nothing is searched again."""
    top, network, found = outcome.top, outcome.network, outcome.found
    copies, resamples = options["permutations"], options["resamples"]
    nulls: list[Repeat] = []
    halves, warnings, methods = [], [], []
    if blocks is not None and len(found.sizes):
        warnings = _too_small_to_halve(blocks, options["measure"]) if resamples else []
        jobs = [Job("null", number) for number in range(copies)]
        jobs += [Job("half", number) for number in range(0 if warnings else resamples)]
        # At its own, lower levels a null copy would be measured by another rule than the data.
        repeater = Repeater(pipeline, found.levels, blocks)
        repeats = run_jobs(repeater, jobs, executor=options["executor"], on_progress=on_progress)
        nulls, halves = repeats[:copies], [repeat.labels for repeat in repeats[copies:]]
        methods = _methods(len(nulls), len(halves), blocks, options["seed"])

    statistic = cluster_statistic(top, found)
    q_value, stability = np.full((2, len(statistic)), np.nan)
    support = np.full(len(found.positions), np.nan)
    counts = pd.DataFrame({"weight": np.arange(network.k + 1), "observed": weight_counts(network)})
    counts["null"], null_clusters = np.nan, None
    if nulls:
        null_clusters = _null_clusters(nulls)
        q_value = fdr.from_null(statistic, null_clusters["statistic"].to_numpy(), len(nulls))
        counts["null"] = np.mean([null.weight_counts for null in nulls], axis=0)
    if halves:
        kept, chances = partners_kept(found, halves), (found.sizes - 1) * len(halves)
        support = kept / chances.repeat(found.sizes)
        by_cluster = np.add.reduceat(kept, found.sizes.cumsum() - found.sizes)
        stability = by_cluster / (chances * found.sizes)

    clusters = pd.DataFrame({"statistic": statistic, "q_value": q_value})
    clusters["significant"] = _verdict(q_value <= SIGNIFICANT, known=bool(nulls))
    clusters["stability"] = stability
    clusters["stable"] = _verdict(stability >= STABLE, known=bool(halves))
    members = pd.DataFrame({"support": support})
    return Assessment(clusters, members, null_clusters, counts, halves, warnings, methods)


def _methods(copies: int, halves: int, blocks: Blocks, seed: int) -> list[str]:
    said = {
        f"False discovery rates (q) came from {copies:,} copies of the data in which each TF's "
        f"profile was shuffled; q ≤ {SIGNIFICANT} was called significant.": copies,
        "Stability is the share of a cluster's TF pairs that were clustered together again in "
        f"{halves:,} random halves of the samples; {STABLE} or more was called stable.": halves,
        f"Replicates were kept together, in {len(blocks.members):,} blocks, and the random seed "
        f"was {seed}.": copies + halves,
    }
    return [sentence for sentence, done in said.items() if done]


def _verdict(holds: NDArray[np.bool_], *, known: bool) -> pd.Series[bool]:
    if known or not len(holds):
        return pd.Series(holds)
    return pd.Series([pd.NA] * len(holds), dtype="boolean")


def _null_clusters(nulls: list[Repeat]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "copy": np.arange(1, len(nulls) + 1).repeat([len(null.sizes) for null in nulls]),
            "size": np.concatenate([null.sizes for null in nulls]),
            "mean_weight": np.concatenate([null.mean_weight for null in nulls]),
            "statistic": np.concatenate([null.statistic for null in nulls]),
        }
    )


def _too_small_to_halve(blocks: Blocks, measure: str) -> list[str]:
    sizes = sorted(map(len, blocks.members))
    smallest = sum(sizes[: len(sizes) // 2])
    if smallest >= (needed := _core.fewest_samples(measure)):
        return []
    return [
        f"Stability and support are left empty: half of the {count(len(sizes), 'block')} can be "
        f"as few as {count(smallest, 'sample')}, and {measure} needs {needed}."
    ]
