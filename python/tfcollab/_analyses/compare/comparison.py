"""What a comparison finds, as tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..._base.wording import count
from ..saved import Saved

STATUSES = ("lost", "gained", "kept", "undetermined")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison(Saved):
    """The TF clusters of several conditions, and how they differ. It saves and loads as a Result.

    Of two conditions, the earlier is the ``reference``. Lost, gained and ``log_fold_change`` are
    seen from it, wherever the cluster was found.

    Attributes
    ----------
    conditions
        One row per ``condition``, in order: its ``samples``, ``blocks``, ``clusters`` and
        ``silent_tfs``.
    clusters, members
        The clusters that were ``found_in`` each condition, numbered from 1 in each, and their TFs.
    changes
        Each cluster ``against`` each other condition: its ``status`` (lost, gained, kept or
        undetermined), ``q_value`` and ``log_fold_change``, and its mean weight where it was found
        (``strength``) and in the other (``strength_against``), at equal sample size and level.
    overlaps
        The clusters of two conditions that share TFs.
    tfs
        Each TF between each two conditions: its ``status`` (rewired, silent or undetermined),
        ``q_value``, ``log_fold_change``, ``silent_in``, ``partners_lost`` and ``partners_gained``.
    partners
        The lost and gained links of the rewired TFs, with their weights.
    contrasts
        For each two conditions, how many samples and blocks were matched (no block, if there
        were too few for a test), and the weight that a link exceeds in each.
    samples
        The ``condition`` and ``block`` of each ``sample`` that was used.
    p_value
        The test of whether anything at all is rewired; None if no test was made.
    set_aside, steps, warnings, parameters, inputs, package_version
        As in a :class:`Result`.
    """

    conditions: pd.DataFrame
    clusters: pd.DataFrame
    members: pd.DataFrame
    changes: pd.DataFrame
    overlaps: pd.DataFrame
    tfs: pd.DataFrame
    partners: pd.DataFrame
    contrasts: pd.DataFrame
    samples: pd.DataFrame
    set_aside: pd.DataFrame
    p_value: float | None

    @property
    def ranked(self) -> pd.DataFrame:
        """``changes`` with each cluster's ``members``: the surest changes, then kept clusters."""
        keys = ["found_in", "cluster"]
        table = self.changes.merge(self.clusters[[*keys, "members"]], on=keys)
        changed, kept = table["status"].isin(["lost", "gained"]), table["status"] == "kept"
        difference = (table["strength"] - table["strength_against"]).abs()
        weaker = table[["strength", "strength_against"]].min(axis=1)
        order = pd.DataFrame(
            {
                "group": 2 - 2 * changed - kept,
                "q_value": table["q_value"].where(~kept, 0),
                "size": -weaker.where(kept, difference) * table["size"] ** 0.5,
            }
        )
        return table.loc[order.sort_values(list(order.columns), kind="stable").index].reset_index(
            drop=True
        )

    def summary(self) -> dict[str, Any]:
        """The main counts, as plain values. A TF counts once, in however many contrasts."""
        tfs = self.tfs.groupby("status")["tf"].nunique()
        return {
            "conditions": self.conditions["condition"].tolist(),
            **{status: int((self.changes["status"] == status).sum()) for status in STATUSES},
            **{f"{status}_tfs": int(tfs.get(status, 0)) for status in ("rewired", "silent")},
            "p_value": self.p_value,
        }

    def __repr__(self) -> str:
        return f"Comparison({verdict(self)})"


def verdict(comparison: Comparison) -> str:
    found = comparison.summary()
    names = found["conditions"]
    where = f"From {names[0]} to {names[1]}"
    if len(names) > 2:
        where = f"Counted over each two of {len(names)} conditions"
    kept = f"{count(found['kept'], 'cluster')} {'is' if found['kept'] == 1 else 'are'} kept"
    if comparison.p_value is None:
        return f"{where}, {kept}. No change was tested."
    if not found["lost"] + found["gained"] + found["rewired_tfs"]:
        return f"{where}, {kept}, and no change of wiring is significant."
    rewired = found["rewired_tfs"]
    return (
        f"{where}, {kept}, {found['lost']:,} lost and {found['gained']:,} gained. "
        f"{count(rewired, 'TF')} {'changes' if rewired == 1 else 'change'} partners."
    )
