"""The figure of a comparison between conditions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.lines import Line2D

from .._base.errors import InputError
from .._base.wording import some
from .._output.views import colours, conditions
from .._output.views.conditions import STATUS_COLOURS
from ._canvas import PAGE_WIDTH, Figure, canvas, literal, styled

if TYPE_CHECKING:
    from .._analyses.compare import Comparison

MOST_CLUSTERS = 30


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
    every = conditions.between(comparison.ranked, a, b)
    if every.empty:
        raise InputError(f"Neither {a} nor {b} has a cluster to draw.")
    rows = conditions.leading(every, MOST_CLUSTERS)
    figure, places = canvas(PAGE_WIDTH, 1.3 + 0.17 * len(rows)), range(len(rows))
    wiring, level = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    colour = rows["status"].map(STATUS_COLOURS).tolist()

    wiring.hlines(places, rows["before"], rows["after"], colour, lw=1.5)
    wiring.scatter(rows["before"], places, 26, "white", edgecolors=colour, lw=1.1, zorder=2)
    wiring.scatter(rows["after"], places, 26, colour, lw=0, zorder=3)
    named = zip(rows["found_in"], rows["cluster"], rows["members"], strict=True)
    labels = [
        f"{literal(name, 14)} {number}: {literal(some(members.split(', '), 2), 38)}"
        for name, number, members in named
    ]
    wiring.set_yticks(places, labels, size=7)
    wiring.set(title="Wiring", xlabel="Top genes that two TFs share", ylim=(len(rows) - 0.4, -0.6))
    wiring.set_xlim(left=-0.02 * wiring.get_xlim()[1])

    level.barh(places, rows["log_fold_change"], 0.6, color=colours.GREY)
    level.axvline(0, color=colours.INK, lw=0.6)
    reach = max(1.1 * rows["log_fold_change"].abs().max(), 1)
    level.set(title="Level", xlabel="log2 fold change", xlim=(-reach, reach))
    level.spines["left"].set_visible(False)
    for axes in (wiring, level):
        axes.tick_params(axis="y", length=0)

    counts = every["status"].value_counts()
    keys = [
        Line2D([], [], marker="o", ls="", ms=5, color=colours.INK, mfc=face, label=f"in {name}")
        for face, name in (("white", literal(a, 16)), (colours.INK, literal(b, 16)))
    ]
    keys += [
        Line2D([], [], color=shade, lw=2, label=f"{status} ({counts[status]:,})")
        for status, shade in STATUS_COLOURS.items()
        if status in counts
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), columnspacing=1.2)
    return figure
