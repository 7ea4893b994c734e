"""The figures of a comparison between conditions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.lines import Line2D

from .._base.errors import InputError
from .._base.wording import some
from .._output.views import colours, conditions
from .._output.views.conditions import RESPONSE_COLOURS, STATUS_COLOURS
from ._canvas import PAGE_WIDTH, Figure, canvas, literal, styled

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from .._analyses.compare import Comparison

MOST_CLUSTERS = 30


@styled
def responses(comparison: Comparison, a: str | None = None, b: str | None = None) -> Figure:
    """Draw the leading clusters' change in activity, and their TFs' fold change beside it.

    Parameters
    ----------
    comparison
        From :func:`tfcollab.compare` or :func:`tfcollab.load`.
    a, b
        The conditions; by default the first two.
    """
    a, b = conditions.find_pair(comparison, a, b)
    if comparison.responses is None or comparison.responses.empty:
        raise InputError("This comparison has no responses to draw.")
    every = conditions.between(comparison.responses, a, b)
    rows = every.head(MOST_CLUSTERS)
    labels = [
        literal(label, 32) + f" ({literal(name, 34)})" * bool(name)
        for label, name in zip(conditions.labelled(rows, 3), rows["name"], strict=True)
    ]
    figure, axes = _beside_levels(rows, labels)
    places, colour = range(len(rows)), rows["status"].map(RESPONSE_COLOURS).tolist()
    axes.axvline(0, color=colours.INK, lw=0.6)
    if rows["low"].notna().all():
        axes.hlines(places, rows["low"], rows["high"], colour, lw=1.2)
    axes.scatter(rows["change"], places, 22, colour, lw=0, zorder=3)
    axes.set(title=f"From {literal(a, 16)} to {literal(b, 16)}", xlabel="Change in activity (SD)")
    keys = _keys(every["status"], RESPONSE_COLOURS)
    about = "Lines are 95% intervals" if rows["low"].notna().all() else "No test was possible"
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), title=about)
    return figure


@styled
def changes(comparison: Comparison, a: str | None = None, b: str | None = None) -> Figure:
    """Draw the leading clusters' strength in two conditions, and their fold change beside it.

    Parameters
    ----------
    comparison
        From :func:`tfcollab.compare` or :func:`tfcollab.load`.
    a, b
        The conditions; by default the first two.
    """
    a, b = conditions.find_pair(comparison, a, b)
    every = conditions.between(conditions.with_sides(comparison.ranked), a, b)
    if every.empty:
        raise InputError(f"Neither {a} nor {b} has a cluster to draw.")
    rows = conditions.leading(every, MOST_CLUSTERS)
    named = zip(rows["found_in"], rows["cluster"], rows["members"], strict=True)
    labels = [
        f"{literal(name, 14)} {number}: {literal(some(members.split(', '), 2), 38)}"
        for name, number, members in named
    ]
    figure, axes = _beside_levels(rows, labels)
    places, colour = range(len(rows)), rows["status"].map(STATUS_COLOURS).tolist()
    axes.hlines(places, rows["before"], rows["after"], colour, lw=1.5)
    axes.scatter(rows["before"], places, 26, "white", edgecolors=colour, lw=1.1, zorder=2)
    axes.scatter(rows["after"], places, 26, colour, lw=0, zorder=3)
    axes.set(title="Wiring", xlabel="Strength: the overlap of two TFs' top genes")
    axes.set_xlim(left=-0.02 * axes.get_xlim()[1])
    keys = [
        Line2D([], [], marker="o", ls="", ms=5, color=colours.INK, mfc=face, label=f"in {name}")
        for face, name in (("white", literal(a, 16)), (colours.INK, literal(b, 16)))
    ]
    keys += _keys(every["status"], STATUS_COLOURS)
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), columnspacing=1.2)
    return figure


def _beside_levels(rows: pd.DataFrame, labels: list[str]) -> tuple[Figure, Axes]:
    """Empty axes with a line for each row, and the rows' fold changes to their right."""
    figure, places = canvas(PAGE_WIDTH, 1.4 + 0.17 * len(rows)), range(len(rows))
    main, level = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    main.set_yticks(places, labels, size=7)
    main.set_ylim(len(rows) - 0.4, -0.6)
    level.barh(places, rows["log_fold_change"], 0.6, color=colours.GREY)
    level.axvline(0, color=colours.INK, lw=0.6)
    reach = max(1.1 * rows["log_fold_change"].abs().max(), 1)
    level.set(title="Level of the TFs", xlabel="log2 fold change", xlim=(-reach, reach))
    level.spines["left"].set_visible(False)
    for axes in (main, level):
        axes.tick_params(axis="y", length=0)
    return figure, main


def _keys(statuses: pd.Series[str], shades: dict[str, str]) -> list[Line2D]:
    counts = statuses.value_counts()
    return [
        Line2D([], [], color=shade, lw=2, label=f"{status} ({counts[status]:,})")
        for status, shade in shades.items()
        if status in counts
    ]
