"""What a comparison finds, as tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..._base.wording import count, some
from ..saved import Saved

STATUSES = ("lost", "gained", "kept", "undetermined")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison(Saved):
    """Which TF clusters respond to conditions, and which rewire. It saves and loads as a Result.

    Of two conditions, the earlier is the ``reference``, and all changes are seen from it.

    Attributes
    ----------
    responses
        Each ``cluster`` of all samples in each ``condition``, the greatest responses first: its
        ``status`` (up, down or undetermined), the ``change`` in its activity with the ``low`` and
        ``high`` ends of its 95% interval, ``q_value``, the ``units`` on the smaller side, its TFs'
        ``log_fold_change``, and its ``name`` and ``members``. None if saved by version 0.1.
    response_members, activity, shared_genes, enrichment
        Those clusters' TFs, activity in each sample, genes and terms, as in a :class:`Result`.
    conditions
        One row per ``condition``, in order: its ``samples``, ``blocks``, ``clusters`` and
        ``silent_tfs``.
    clusters, members
        The clusters that were ``found_in`` each condition, numbered from 1 in each, and their TFs.
    changes
        Each of these ``against`` the other condition: its ``status`` (lost, gained, kept or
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
        The ``condition`` of each ``sample`` that was compared, its ``unit`` for the responses, and
        its ``block`` for rewiring (0 for none).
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
    responses: pd.DataFrame | None = None
    response_members: pd.DataFrame | None = None
    activity: pd.DataFrame | None = None
    shared_genes: pd.DataFrame | None = None
    enrichment: pd.DataFrame | None = None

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
        """The main counts, as plain values. A TF or a responding cluster counts once."""
        tfs = self.tfs.groupby("status")["tf"].nunique()
        rows, responding = self.responses, None
        if rows is not None and rows["q_value"].notna().any():
            responding = rows.loc[rows["status"] != "undetermined", "cluster"].nunique()
        return {
            "conditions": self.conditions["condition"].tolist(),
            "responding": responding,
            **{status: int((self.changes["status"] == status).sum()) for status in STATUSES},
            **{f"{status}_tfs": int(tfs.get(status, 0)) for status in ("rewired", "silent")},
            "p_value": self.p_value,
        }

    def __repr__(self) -> str:
        return f"Comparison({' '.join(verdict(self))})"


def verdict(comparison: Comparison) -> list[str]:
    """A sentence on the responses, and one on the wiring."""
    found, rows = comparison.summary(), comparison.responses
    first, *others = found["conditions"]
    where = f"From {first} to {others[0] if len(others) == 1 else f'{len(others)} conditions'}"
    if len(comparison.contrasts) > len(others):
        where = f"Over each two of {len(others) + 1} conditions"

    kept = f"{count(found['kept'], 'cluster')} {'is' if found['kept'] == 1 else 'are'} kept"
    rewired = found["rewired_tfs"]
    if comparison.p_value is None:
        wiring = "Rewiring was not tested."
    elif not found["lost"] + found["gained"] + rewired:
        wiring = f"No rewiring is significant, and {kept}."
    else:
        wiring = (
            f"In wiring, {kept}, {found['lost']:,} lost and {found['gained']:,} gained; "
            f"{count(rewired, 'TF')} {'changes' if rewired == 1 else 'change'} partners."
        )
    if rows is None or rows.empty:
        return [f"{where}:", wiring]
    lead, responding, total = rows.iloc[0], found["responding"], rows["cluster"].nunique()
    leading = f"cluster {lead['cluster']} ({some(lead['members'].split(', '), 3)})"
    leading += f" {'rises' if lead['change'] > 0 else 'falls'}"
    if responding is None:
        return [f"{where}, {leading} most; responses could not be tested.", wiring]
    if not responding:
        return [f"{where}, none of {count(total, 'cluster')} is shown to respond.", wiring]
    verb = "responds" if responding == 1 else "respond"
    return [f"{where}, {responding:,} of {count(total, 'cluster')} {verb}; {leading} most.", wiring]
