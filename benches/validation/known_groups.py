"""Whether groups of Arabidopsis TFs that are known to work together come back as clusters.

In known_groups_arabidopsis.tsv, those marked "paper" are from the text of Nie et al. 2011. The
others are model-labelled, and were written down before any run.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import tfcollab as tfc

GROUPS = Path(__file__).with_name("known_groups_arabidopsis.tsv")


def groups_in(data: tfc.Prepared) -> dict[str, np.ndarray]:
    """For each group, which of the data's TFs are in it, by id or symbol."""
    symbols = data.labels.loc[data.tfs, "symbol"].str.upper().to_numpy()
    rows = (line.split("\t") for line in GROUPS.read_text("utf-8").splitlines())
    named = {name: tfs.upper().split() for name, tfs in rows}
    return {name: data.tfs.isin(tfs) | np.isin(symbols, tfs) for name, tfs in named.items()}


def best_clusters(clusters: np.ndarray, groups: dict[str, np.ndarray]) -> pd.DataFrame:
    """For each group, the ``cluster`` of highest ``f1``, its ``size``, and the TFs ``held``."""
    sizes, rows = np.bincount(clusters), {}
    for name, group in groups.items():
        held = np.bincount(clusters[group], minlength=len(sizes))
        f1 = 2 * held / (sizes + group.sum())
        best = 1 + f1[1:].argmax()
        rows[name] = best, f1[best], sizes[best], held[best], group.sum()
    return pd.DataFrame(rows.values(), rows.keys(), ["cluster", "f1", "size", "held", "named"])
