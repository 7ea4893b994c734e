"""Clusters that may owe their existence to the design of the samples."""

from __future__ import annotations

import pandas as pd

from .._base.wording import count, some
from .._stats import LARGEST_BLOCK
from .standing import has


def confounding(
    clusters: pd.DataFrame, tests: pd.DataFrame, samples: pd.DataFrame, replicates: str | None
) -> tuple[pd.Series[bool], list[str]]:
    """Which clusters follow something technical in the ``tests`` of association, and warnings."""
    technical = tests[tests["follows"] & tests["technical"]]
    warnings = _confounded(technical) + _dominant(clusters, tests, samples, replicates)
    return clusters["cluster"].isin(technical["cluster"]), warnings


def _confounded(tests: pd.DataFrame) -> list[str]:
    if tests.empty:
        return []
    numbers = tests["cluster"].unique()
    causes = " or ".join(sorted(set(tests["column"])))
    return [
        f"The activity of {count(len(numbers), 'cluster')} ({some(numbers, 8)}) follows {causes}, "
        "so the cause may be technical. The tables mark this as confounded."
    ]


def _dominant(
    clusters: pd.DataFrame, tests: pd.DataFrame, samples: pd.DataFrame, replicates: str | None
) -> list[str]:
    """Groups too large to be found as replicates make clusters of any TFs that differ by group."""
    significant = clusters["cluster"][has(clusters, "significant", True)]
    tests = tests[tests["follows"] & ~tests["technical"] & (tests["kind"] == "groups")]
    for column, following in (
        tests["column"][tests["cluster"].isin(significant)].value_counts().items()
    ):
        large = samples[column].value_counts().mean() > LARGEST_BLOCK
        if large and 2 * following > len(significant) > 2 and column != replicates:
            return [
                f"Of {len(significant):,} significant clusters, {following:,} follow {column!r}. "
                "Their TFs may have no more in common than differing between its groups. To look "
                "within the groups, name this column with the option batch."
            ]
    return []
