"""The tables that set settings against each other."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from ..._base.quiet import ignoring
from ..._base.tails import f_tail
from .agreement import consensus, dice, overlaps
from .indices import CORRELATIONS, Floats
from .trials import Trial

TESTED = ("mean_correlation", "db", "db_star")
_PAIR = {"setting_a": object, "setting_b": object}


def agreement_table(trials: list[Trial]) -> pd.DataFrame:
    rows = [(*_names(a, b), dice(a.labels, b.labels)) for a, b in combinations(trials, 2)]
    return _table(rows, _PAIR | {"dice": float})


def overlap_table(trials: list[Trial]) -> pd.DataFrame:
    rows = [
        (*_names(a, b), *row)
        for a, b in combinations(trials, 2)
        if len(a.setting.differences(b.setting)) == 1
        for row in zip(*(c.tolist() for c in overlaps(a.labels, b.labels).values()), strict=True)
    ]
    counts = dict.fromkeys(["cluster_a", "cluster_b", "shared"], np.int64)
    return _table(rows, _PAIR | counts | {"jaccard": float, "relation": object})


def consensus_table(trials: list[Trial], symbols: pd.Series[str]) -> pd.DataFrame:
    """``symbols`` is indexed by the TFs, in the order of the labels."""
    tfs = list(zip(symbols.index.astype(str), symbols, strict=True))
    rows = [
        (number, tfs[a][0], tfs[b][0], tfs[a][1], tfs[b][1])
        for number, group in enumerate(consensus([trial.labels for trial in trials]), start=1)
        for a, b in combinations(group.tolist(), 2)
    ]
    names = dict.fromkeys(["tf_a", "tf_b", "symbol_a", "symbol_b"], object)
    return _table(rows, {"group": np.int64} | names)


def t_test_table(trials: list[Trial]) -> pd.DataFrame:
    """Unpaired and two-sided, as the clusters of two settings do not correspond."""
    # A trial's terms hold all its clusters under one correlation, then under the next.
    values = {
        trial: trial.tables["terms"][list(TESTED)].to_numpy().T.reshape(3, len(CORRELATIONS), -1)
        for trial in trials
        if len(trial.tables["cumulative"])
    }
    rows = []
    for a, b in combinations(values, 2):
        if a.setting.differences(b.setting) == ["algorithm"]:
            x, y = values[a], values[b]
            numbers = np.stack([x.mean(-1), y.mean(-1), *_t_test(x, y)], -1)
            cases = zip(product(TESTED, CORRELATIONS), numbers.reshape(-1, 4).tolist(), strict=True)
            rows += [(*_names(a, b), *case, *row) for case, row in cases]
    floats = dict.fromkeys(["mean_a", "mean_b", "t", "p_value"], float)
    return _table(rows, _PAIR | {"quantity": object, "correlation": object} | floats)


def _t_test(x: Floats, y: Floats) -> Floats:
    """Student's t and its p-value, along the last axis."""
    n, m = x.shape[-1], y.shape[-1]
    with ignoring(RuntimeWarning):
        pooled = (n * x.var(-1) + m * y.var(-1)) / (n + m - 2)
        t = (x.mean(-1) - y.mean(-1)) / np.sqrt(pooled * (1 / n + 1 / m))
        # Terms that are all alike, as the DB terms of two clusters are, vary only by rounding.
        varies = np.maximum(x.std(-1), y.std(-1)) > 1e-12 * np.abs(x.mean(-1))
    return np.where(varies, [t, f_tail(t**2, 1, n + m - 2)], np.nan)


def _names(a: Trial, b: Trial) -> tuple[str, str]:
    return a.setting.name, b.setting.name


def _table(rows: list[Any], types: Mapping[str, Any]) -> pd.DataFrame:
    """The columns keep their types even when there is no row."""
    return pd.DataFrame(rows, columns=list(types)).astype(types)
