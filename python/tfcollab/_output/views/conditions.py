"""Two conditions of a comparison, as the report and the figure show them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from ..._base.errors import InputError
from ..._base.wording import some
from .colours import BLUE, GREEN, GREY, VERMILION

if TYPE_CHECKING:
    from ..._analyses.compare import Comparison

STATUS_COLOURS = {"lost": VERMILION, "gained": GREEN, "kept": BLUE, "undetermined": GREY}


def find_pair(comparison: Comparison, a: str | None, b: str | None) -> tuple[str, str]:
    """The two conditions with the reference first; by default the first two."""
    names = comparison.conditions["condition"].tolist()
    wanted = {str(name) for name in (a, b) if name is not None}
    if not wanted <= set(names) or (a is not None and a == b):
        raise InputError(f"Name two different conditions out of {some(names, 20)}.")
    chosen = sorted(names, key=lambda name: name not in wanted)[:2]
    first, second = sorted(chosen, key=names.index)
    return first, second


def between(ranked: pd.DataFrame, reference: str, condition: str) -> pd.DataFrame:
    """The ranked changes of two conditions, with the strength ``before`` and ``after``."""
    both = [reference, condition]
    rows = ranked[ranked["found_in"].isin(both) & ranked["against"].isin(both)]
    at_home = rows["found_in"] == reference
    return rows.assign(
        before=rows["strength"].where(at_home, rows["strength_against"]),
        after=rows["strength_against"].where(at_home, rows["strength"]),
    )


def leading(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """The first rows of each status, shared evenly. Undetermined ones fill what room is left."""
    turn = rows.groupby("status").cumcount() + len(rows) * (rows["status"] == "undetermined")
    chosen = rows.loc[turn.sort_values(kind="stable").index[:most]]
    order = {status: at for at, status in enumerate(STATUS_COLOURS)}
    return chosen.sort_values("status", key=lambda column: column.map(order), kind="stable")
