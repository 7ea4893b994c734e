"""One score per cluster and sample."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .._base.chunks import Floats

DIGITS = 6
"""Linear algebra libraries differ in their last digits; rounding keeps those out of results."""


def activity(members: pd.DataFrame, tf_expression: pd.DataFrame) -> pd.DataFrame:
    """Clusters by samples: the first principal component of each cluster's standardised TFs.

    It has mean 0 and standard deviation 1, and rises when most of the TFs do.
    """
    rows = tf_expression.index.get_indexer(pd.Index(members["tf"]))
    values, groups = tf_expression.to_numpy(), members.groupby("cluster").indices
    scores = np.empty((len(groups), tf_expression.shape[1]))
    for score, positions in zip(scores, groups.values(), strict=True):
        score[:] = principal_components(standardised(values[rows[positions]]), 1)[0][0]
    clusters = pd.Index(list(groups), dtype=np.int64, name="cluster")
    return pd.DataFrame(standardised(scores).round(DIGITS), clusters, tf_expression.columns)


def standardised(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True)
    return np.asarray(centred / np.where(spread > 0, spread, 1))


def principal_components(rows: Floats, number: int) -> tuple[Floats, Floats]:
    """The samples' scores on the first components of centred rows, and their shares of variance.

    A score follows the sum of the rows or, if they cancel, the first row.
    """
    wide = rows.shape[0] <= rows.shape[1]
    variances, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    leading, largest = vectors[:, ::-1][:, :number].T, variances[::-1][:number].clip(0)
    scores = leading @ rows if wide else leading * np.sqrt(largest)[:, None]
    following = scores @ (rows.sum(axis=0) + 1e-6 * rows[0])
    return scores * np.where(following < 0, -1, 1)[:, None], largest / (variances.sum() or 1)
