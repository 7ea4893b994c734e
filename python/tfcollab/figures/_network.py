"""Figures of the whole network."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from .._base.checks import Whole
from .._base.errors import InputError
from .._interpret.names import shown_names
from .._interpret.shared import edge_ends
from .._output.views import colours
from .._output.views.network import central_first, network_map
from ._canvas import PAGE_WIDTH, Figure, canvas, colour_map, literal, styled

if TYPE_CHECKING:
    from .._analyses.result import Result

LEADING = 30
SMALLEST_TEXT = 4.5
MOST_IN_SCCM, MOST_NAMED = 2_000, 70


@styled
def network(result: Result, *, leading: int = LEADING) -> Figure:
    """Draw the clusters as rings of TFs, with their strongest links.

    Parameters
    ----------
    result
        From :func:`tfcollab.run` or :func:`tfcollab.load`.
    leading
        How many clusters to draw, the most credible first. TFs are named if there is room.
    """
    drawn = network_map(result, _checked(result, leading))
    tfs, clusters = drawn.tfs, drawn.clusters
    width, height = (np.ptp(tfs[axis]) + 3 for axis in "xy")
    inches = min(PAGE_WIDTH / width, PAGE_WIDTH / height, 0.5)
    figure = canvas(max(width * inches, 3.4), height * inches + 0.45)
    axes = figure.add_subplot(aspect="equal")
    axes.set_axis_off()
    axes.set_title(_title(result, len(clusters)))
    for inside in (False, True):
        links = list(drawn.segments(inside=inside))
        axes.add_collection(LineCollection(links, colors=colours.PALE, linewidths=0.5, zorder=1))
    spacing = 72 * inches
    axes.scatter(tfs["x"], tfs["y"], s=min(0.6 * spacing, 7) ** 2, c=tfs["colour"], linewidths=0)
    numbers = {"ha": "center", "va": "center_baseline", "weight": "bold"}
    for x, y, number in clusters[["x", "y", "cluster"]].itertuples(index=False):
        axes.text(x, y, str(number), numbers, size=np.clip(0.9 * spacing, 4, 10))
    size = min(spacing / (0.6 * tfs["name"].str.len().clip(upper=12).quantile(0.75)), 7)
    named = tfs[["x", "y", "name", "upper"]] if size >= SMALLEST_TEXT else tfs.iloc[:0]
    for x, y, name, upper in named.itertuples(index=False):
        offset, anchor = (4, "bottom") if upper else (-4.5, "top")
        axes.text(x, y + offset / spacing, literal(name, 12), ha="center", va=anchor, size=size)
    axes.set_xlim(tfs["x"].min() - 1, tfs["x"].max() + 1)
    axes.set_ylim(tfs["y"].min() - 1, tfs["y"].max() + 1)
    keys = [Line2D([], [], marker="o", ls="", color=c, label=t) for c, t in drawn.legend.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=4, handletextpad=0.1)
    return figure


@styled
def sccm(result: Result, *, leading: int = LEADING) -> Figure:
    """Draw the matrix of shared genes (the papers' SCCM), ordered by cluster.

    Parameters
    ----------
    result
        From :func:`tfcollab.run` or :func:`tfcollab.load`.
    leading
        How many clusters to draw, the most credible first, up to 2,000 TFs.
    """
    clusters = result.ranked[["cluster"]].head(_checked(result, leading))
    tfs = clusters.merge(central_first(result.members), on="cluster").head(MOST_IN_SCCM)
    ends = edge_ends(result.edges, tfs["tf"])
    drawn = (ends >= 0).all(axis=0)
    (a, b), square = ends[:, drawn], np.zeros((len(tfs), len(tfs)))
    square[a, b] = square[b, a] = result.edges["weight"].to_numpy()[drawn]

    figure = canvas(6.2, 5.5)
    figure.set_layout_engine("compressed")
    axes = figure.add_subplot()
    image = axes.imshow(square, cmap=colour_map(colours.NONE_TO_MUCH), interpolation="none")
    label = f"Weight, of {result.parameters['k']:,}"
    figure.colorbar(image, label=label, shrink=0.4, aspect=15, ticks=MaxNLocator(5, integer=True))
    sizes = tfs.groupby("cluster", sort=False).size()
    starts = sizes.cumsum() - sizes - 0.5
    for start, size in zip(starts, sizes, strict=True):
        axes.add_patch(Rectangle((start, start), size, size, fill=False, color=colours.INK, lw=0.5))
    centres = _spaced(starts + sizes / 2, len(tfs) / 45)
    axes.set_xticks(centres, centres.index.astype(str), rotation=90 * (len(centres) > 12), size=7)
    axes.set_xlabel("Cluster")
    if len(tfs) <= MOST_NAMED:
        names = [literal(name, 20) for name in shown_names(result.labels, tfs["tf"])]
        axes.set_yticks(range(len(tfs)), names, size=min(8, 330 / len(tfs)))
    else:
        axes.set_yticks(centres, centres.index.astype(str), size=7)
    axes.spines[:].set_visible(True)
    axes.set_title(f"{_title(result, len(sizes))}: {len(tfs):,} TFs")
    return figure


def _spaced(places: pd.Series[float], least: float) -> pd.Series[float]:
    """Without those that would be too close to the one before for both to be labelled."""
    kept = [0]
    for at, place in enumerate(places):
        if place - places.iloc[kept[-1]] >= least:
            kept.append(at)
    return places.iloc[kept]


def _checked(result: Result, leading: int) -> int:
    if result.clusters.empty:
        raise InputError(f"There is no cluster to draw. {result.note}")
    return Whole(1, 2**32)("leading", leading)


def _title(result: Result, drawn: int) -> str:
    total = len(result.clusters)
    return "All clusters" if drawn == total else f"The leading {drawn:,} of {total:,} clusters"
