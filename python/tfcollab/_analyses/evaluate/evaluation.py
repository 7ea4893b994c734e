"""What an evaluation finds, as tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..._base.wording import count
from ..saved import Saved


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Evaluation(Saved):
    """Several ways to cluster one data set, side by side. It saves and loads as a Result does.

    A setting is named by its choices, such as ``ssga/spearman/100/0.6``. For all four validity
    indices, larger is better.

    Attributes
    ----------
    settings
        One row per setting: its choices, and how many ``clusters`` and ``clustered_tfs`` it has.
    clusters, members
        Each setting's clusters, as in a :class:`Result`, with their ``mean_correlation`` and the
        links per TF that stay inside (``links_inside``) or lead out (``links_outward``).
    terms
        Each leading cluster's ``mean_correlation`` and its terms of ``db`` and ``db_star``, under
        each ``correlation``.
    cumulative
        ``db``, ``db_star``, ``xb`` and ``xb_star`` of the first 2, 3, ... ``clusters``.
    indices
        The same for all leading clusters: one row per setting and correlation.
    tests
        Student's t-tests on ``terms``, between settings that differ only in their algorithm.
    agreement
        For every two settings, the ``dice`` overlap of the TF pairs that they cluster together.
    overlaps
        For settings that differ in one choice, which clusters are the same, overlap, split or
        merge.
    consensus
        The TF pairs that every setting clusters together.
    set_aside, steps, warnings, parameters, inputs, package_version
        As in a :class:`Result`.
    """

    settings: pd.DataFrame
    clusters: pd.DataFrame
    members: pd.DataFrame
    terms: pd.DataFrame
    cumulative: pd.DataFrame
    indices: pd.DataFrame
    tests: pd.DataFrame
    agreement: pd.DataFrame
    overlaps: pd.DataFrame
    consensus: pd.DataFrame
    set_aside: pd.DataFrame

    def summary(self) -> dict[str, Any]:
        """The main counts, as plain values."""
        counts = zip(self.settings["setting"], self.settings["clusters"].tolist(), strict=True)
        return {"clusters": dict(counts), "consensus_pairs": len(self.consensus)}

    def __repr__(self) -> str:
        settings, pairs = count(len(self.settings), "setting"), count(len(self.consensus), "pair")
        return f"Evaluation({settings}, {pairs} of TFs in common)"
