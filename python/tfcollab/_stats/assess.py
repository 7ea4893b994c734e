"""The statistics of one clustering, as tables. The core makes and searches the repeats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.chunks import Floats, Rows
from .._base.fdr import SIGNIFICANT
from .._base.keywords import only
from .._base.matrix import sample_order
from .._base.memory import most_threads, require_room
from .._base.options import RunOptions, StatsOptions
from .._base.progress import OnProgress, unreported
from .._base.tasks import run_jobs
from .._method.affinity import Grouping
from .._method.clusters import Levels
from .._method.pipeline import Outcome, Pipeline

STABLE = 0.5
"""The least ``stability`` of a stable cluster."""


def searches_for(options: RunOptions) -> float:
    """About how many searches the statistics cost."""
    return options["permutations"] + options["resamples"] / 2


@dataclass(frozen=True, eq=False)
class Assessment:
    """How far the clusters can be believed. What was not measured is missing.

    Attributes
    ----------
    clusters, members, null_clusters, weight_counts
        Columns and tables for a :class:`Result`.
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


@dataclass(frozen=True, eq=False)
class _Repeater:
    """All that the core, here or on a worker, needs in order to make any repeat."""

    data: _core.Expression
    tfs: NDArray[np.uintp]
    options: StatsOptions
    grouping: Grouping | None
    replicates: NDArray[np.uintp] | None
    levels: Levels
    edges: int

    def __call__(self, repeats: Sequence[Any], on_progress: OnProgress) -> list[object]:
        threads = self.options["threads"]
        size = _core.bytes_to_repeat(self, repeats, self.edges, most_threads(threads))
        advice = "Use fewer threads, or set permutations and resamples to 0."
        require_room(size, "Testing the clusters", advice, threads)
        return _core.run_repeats(self, repeats, self.levels, threads, on_progress)


def assess(
    pipeline: Pipeline,
    outcome: Outcome,
    replicates: Rows | None,
    options: RunOptions,
    on_progress: OnProgress = unreported,
) -> Assessment:
    """Test an outcome's clusters. Samples that share a label of ``replicates`` stay together."""
    top, network, found, search = outcome.top, outcome.network, outcome.found, pipeline.search
    if replicates is not None:
        replicates = replicates[sample_order(search.matrix.samples)]
    repeater = _Repeater(
        search.data,
        search.tf_rows,
        only(StatsOptions, options, **pipeline.options),
        pipeline.grouping,
        None if replicates is None else replicates.astype(np.uintp),
        found.levels,
        len(network.weights),
    )
    threads, executor = options["threads"], options["executor"]
    repeats, *reasons = _core.plan_repeats(repeater, threads)
    measured: dict[str, Any] = {}
    if repeats and len(found.sizes):
        outcomes = run_jobs(repeater, repeats, executor=executor, on_progress=on_progress)
        lists, groups = (top.offsets, top.rows, top.scores), (found.positions, found.sizes)
        measured |= _core.combine_repeats(
            repeater, lists, (*groups, found.mean_weight), outcomes, threads
        )

    def column(name: str, length: int = len(found.sizes)) -> Floats:
        return np.asarray(measured.get(name, np.full(length, np.nan)))

    clusters = {
        "statistic": column("statistic"),
        "q_value": column("q_value"),
        "significant": _verdict(column("q_value") <= SIGNIFICANT, known="q_value" in measured),
        "stability": column("stability"),
        "stability_error": column("stability_error"),
        "stable": _verdict(column("stability") >= STABLE, known="stability" in measured),
    }
    counts = {"weight": np.arange(network.k + 1), "observed": _core.weight_counts(network)}
    return Assessment(
        clusters=pd.DataFrame(clusters),
        members=pd.DataFrame({"support": column("support", len(found.positions))}),
        null_clusters=_null_clusters(measured) if "q_value" in measured else None,
        weight_counts=pd.DataFrame(counts).assign(null=column("null_weight_counts", network.k + 1)),
        halves=measured.get("halves", []),
        warnings=[reason for reason in reasons if reason],
        methods=_methods(measured, options, pipeline.is_of_cells),
    )


def _verdict(holds: NDArray[np.bool_], *, known: bool) -> pd.Series[bool]:
    if known or not len(holds):
        return pd.Series(holds)
    return pd.Series([pd.NA] * len(holds), dtype="boolean")


def _null_clusters(measured: dict[str, Any]) -> pd.DataFrame:
    columns = {name: measured[f"null_{name}"] for name in ("size", "mean_weight", "statistic")}
    return pd.DataFrame({"copy": measured["null_copy"] + 1, **columns})


def _methods(measured: dict[str, Any], options: RunOptions, are_cells: bool) -> list[str]:
    said, units = [], "cells" if are_cells else "samples"
    null = "drawn anew, keeping its variance in each band of the samples' principal components"
    if are_cells:
        null = "shuffled among cells of the same batch and about the same depth"
    if "q_value" in measured:
        said.append(
            f"False discovery rates (q) came from {options['permutations']:,} copies of the data "
            f"in which each TF's profile was {null}; q ≤ {SIGNIFICANT} was called significant."
        )
    if "stability" in measured:
        kept = f", with each {options['replicates']} kept whole" if options["replicates"] else ""
        said.append(
            "Stability is the share of a cluster's TF pairs that were clustered together again in "
            f"{options['resamples']:,} random halves of the {units}{kept}."
        )
    return [*said, f"The random seed was {options['seed']}."] if said else []
