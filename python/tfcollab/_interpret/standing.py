"""How far each cluster can be believed, in words."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DOUBTS = ("none", "not stable", "only follows a column", "confounded", "not significant")
"""What can be said against a cluster, from least to most."""
LEAST_NAMED = 0.1
"""Beside a smaller share, "sequencing depth" would only alarm."""


def has(table: pd.DataFrame, flag: str, value: bool) -> NDArray[np.bool_]:
    """Where a test was made and came out so."""
    if flag not in table:
        return np.zeros(len(table), dtype=bool)
    return table[flag].eq(value).to_numpy(dtype=bool, na_value=False)


def rounded_down(stability: Any) -> Any:
    """To two decimals, so that a cluster just short of stable does not seem to reach the bar."""
    return np.floor(np.round(stability * 100, 9)) / 100


def only_follows(clusters: pd.DataFrame) -> NDArray[np.bool_]:
    """Where TFs respond together to a column such as a treatment, and that explains the cluster."""
    follows = has(clusters, "follows", True) & ~has(clusters, "confounded", True)
    return follows & has(clusters, "significant", False)


def doubts(clusters: pd.DataFrame) -> NDArray[np.int64]:
    """Each cluster's place in ``DOUBTS``."""
    cases = {
        "only follows a column": only_follows(clusters),
        "not significant": has(clusters, "significant", False),
        "confounded": has(clusters, "confounded", True),
        "not stable": has(clusters, "stable", False),
    }
    return np.select(list(cases.values()), list(map(DOUBTS.index, cases)), 0)


def standing(clusters: pd.DataFrame) -> NDArray[np.object_]:
    """Such as "significant, stable" or "not significant, stable, follows treatment"."""

    def words(flag: str, yes: str, no: str, unknown: str = "") -> NDArray[np.object_]:
        outcomes = [has(clusters, flag, True), has(clusters, flag, False)]
        return np.select(outcomes, [yes, no], unknown).astype(object)

    said: NDArray[np.object_] = words("significant", "significant", "not significant", "not tested")
    said += words("stable", ", stable", ", not stable") + words("confounded", ", confounded", "")
    if (following := only_follows(clusters)).any():
        said[following] += ", follows " + clusters["explained_by"].to_numpy(object)[following]
    return said


def explanations(clusters: pd.DataFrame) -> list[str]:
    """Such as "tissue (82%)", or empty text where no column explains enough to be named."""
    if "explained_by" not in clusters:
        return [""] * len(clusters)
    pairs = zip(clusters["explained_by"], clusters["explained"], strict=True)
    return [f"{column} ({share:.0%})" if share >= LEAST_NAMED else "" for column, share in pairs]


def stabilities(clusters: pd.DataFrame) -> list[str]:
    """Such as "0.62 ± 0.03", or empty text where it was not measured."""
    measured = clusters.reindex(columns=["stability", "stability_error"]).to_numpy(float)
    return [
        f"{rounded_down(value):.2f}{f' ± {error:.2f}' * (error >= 0)}" if value >= 0 else ""
        for value, error in measured.tolist()
    ]
