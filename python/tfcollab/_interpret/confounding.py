"""How far each cluster goes with the design of the samples."""

from __future__ import annotations

import pandas as pd

from .._base.wording import count, some


def design_columns(clusters: pd.Series[int], tests: pd.DataFrame) -> pd.DataFrame:
    """From the ``tests`` of association: what explains most of each, and if it is technical.

    A column that the cluster follows comes before one that explains more without passing its test.
    """
    best = tests.drop_duplicates("cluster").set_index("cluster")
    return pd.DataFrame(
        {
            "explained_by": clusters.map(best["column"]).astype(object).fillna(""),
            "explained": clusters.map(best["explained"]).astype(float),
            "follows": clusters.isin(best.index[best["follows"]]),
            "confounded": clusters.isin(_technical(tests)["cluster"]),
        }
    )


def confounding_warnings(tests: pd.DataFrame) -> list[str]:
    tests = _technical(tests)
    if tests.empty:
        return []
    numbers = tests["cluster"].unique()
    causes = " or ".join(sorted(set(tests["column"])))
    return [
        f"The activity of {count(len(numbers), 'cluster')} ({some(numbers, 8)}) follows {causes}, "
        "so the cause may be technical. The tables mark this as confounded."
    ]


def _technical(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["follows"] & tests["technical"]]
