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
RESPONSE_COLOURS = {"up": VERMILION, "down": BLUE, "undetermined": GREY}


def find_pair(comparison: Comparison, a: str | None, b: str | None) -> tuple[str, str]:
    """The first two conditions that were compared and include these, with the reference first."""
    names = comparison.conditions["condition"].tolist()
    wanted = {str(name) for name in (a, b) if name is not None}
    if not wanted <= set(names) or (a is not None and a == b):
        raise InputError(f"Name two different conditions out of {some(names, 20)}.")
    for first, second in comparison.contrasts[["reference", "condition"]].to_numpy().tolist():
        if wanted <= {first, second}:
            return first, second
    raise InputError(f"{a} and {b} were not compared with each other. Use the option all_pairs.")


def labelled(responses: pd.DataFrame, tfs: int) -> list[str]:
    """Each row's cluster, by its number and first TFs."""
    rows = zip(responses["cluster"], responses["members"], strict=True)
    return [f"{number}: {', '.join(members.split(', ')[:tfs])}" for number, members in rows]


def with_sides(ranked: pd.DataFrame) -> pd.DataFrame:
    """The changes, with their other ``condition`` and their strength ``before`` and ``after``."""
    at_home = ranked["found_in"] == ranked["reference"]
    return ranked.assign(
        condition=ranked["against"].where(at_home, ranked["found_in"]),
        before=ranked["strength"].where(at_home, ranked["strength_against"]),
        after=ranked["strength_against"].where(at_home, ranked["strength"]),
    )


def between(rows: pd.DataFrame, reference: str, condition: str) -> pd.DataFrame:
    return rows[(rows["reference"] == reference) & (rows["condition"] == condition)]


def leading(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """The first rows of each status, shared evenly. Undetermined ones fill what room is left."""
    turn = rows.groupby("status").cumcount() + len(rows) * (rows["status"] == "undetermined")
    chosen = rows.loc[turn.sort_values(kind="stable").index[:most]]
    order = {status: at for at, status in enumerate(STATUS_COLOURS)}
    return chosen.sort_values("status", key=lambda column: column.map(order), kind="stable")
