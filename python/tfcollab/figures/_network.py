"""Figures of the whole network."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .._base.checks import Whole
from .._base.errors import InputError
from .._interpret.names import shown_names
from .._interpret.shared import edge_ends
from .._output.views import colours
from .._output.views.network import central_first, network_map
from ._canvas import (
    PAGE_WIDTH,
    Figure,
    canvas,
    colour_map,
    finished,
    fitted,
    key,
    literal,
    styled,
)
from ._cluster import names_of

if TYPE_CHECKING:
    from .._analyses.result import Result

LEADING, MOST_BRIDGES = 30, 10
CELL_WIDTH, CELL_HEIGHT, RING = 1.38, 1.25, 0.28
"""In inches: each cluster's own part of the overview, and the radius of its TFs at most."""
MOST_IN_SCCM, MOST_NAMED = 2_000, 45


@styled
def network(result: Result, *, leading: int = LEADING) -> Figure:
    """Draw the clusters as rings of TFs, each with its name and its most central TFs.

    Parameters
    ----------
    result
        From :func:`tfcollab.run` or :func:`tfcollab.load`.
    leading
        How many clusters to draw, the most credible first.
    """
    drawn = network_map(result, _checked(result, leading))
    tfs, clusters = drawn.tfs, drawn.clusters.set_index("cluster")
    columns = max(min(len(clusters), 5), round(np.sqrt(0.8 * len(clusters))))
    width, height = max(columns, 2.5) * CELL_WIDTH, -(-len(clusters) // columns) * CELL_HEIGHT
    axes = canvas(width + 0.1, height + 0.1).add_subplot(xlim=(0, width), ylim=(-height, 0))
    axes.set_axis_off()

    centres, home = (
        _on_grid(clusters, columns),
        clusters.index.get_indexer(pd.Index(tfs["cluster"])),
    )
    scales = np.minimum(RING / clusters["radius"].to_numpy(), 0.14)[home]
    places = centres[home] + scales[:, None] * (
        tfs[["x", "y"]] - clusters[["x", "y"]].to_numpy()[home]
    )
    places = places.to_numpy()
    inside = home[drawn.links[:, 0]] == home[drawn.links[:, 1]]
    axes.add_collection(
        LineCollection(list(places[drawn.links[inside]]), colors=colours.PALE, lw=0.5)
    )
    for start, end in centres[_bridges(result, tfs["tf"], home)]:
        # Bent, so as not to seem to end at a cluster that lies between.
        arc = FancyArrowPatch(start, end, shrinkA=72 * RING, shrinkB=72 * RING, arrowstyle="-")
        arc.set(connectionstyle="arc3,rad=0.1", color=colours.PALE, linewidth=0.7)
        axes.add_patch(arc)
    sizes = np.minimum(50 * scales, 6) ** 2
    axes.scatter(places[:, 0], places[:, 1], sizes, c=tfs["colour"], lw=0, zorder=3)

    names, room = names_of(result), CELL_WIDTH - 0.08
    label: dict[str, Any] = {
        "ha": "center",
        "va": "top",
        "bbox": {"fc": "white", "lw": 0, "pad": 0.5},
    }
    for (x, y), number, size in zip(centres, clusters.index, clusters["size"], strict=True):
        name = fitted(f"{number}: {names[number]}".removesuffix(": "), room, 7, 2, bold=True)
        top = y - RING - 0.07
        axes.text(x, top, name, size=7, weight="bold", **label)
        members = _leading(tfs.loc[tfs["cluster"] == number, "name"].tolist(), size, room)
        below = top - 0.125 * (name.count("\n") + 1)
        axes.text(x, below, members, size=6.5, style="italic", **label)
    note = (
        "Dots are TFs, and the most central are named. Lines are their strongest links, and arcs "
        "join the clusters that are linked most."
    )
    keys = [key(meaning, colour) for colour, meaning in drawn.legend.items()]
    return finished(axes, _title(result, len(clusters)), note, keys)


def _on_grid(clusters: pd.DataFrame, columns: int) -> NDArray[np.float64]:
    """A cell for each cluster, so that labels cannot collide, near its place on the map."""
    from scipy.optimize import linear_sum_assignment

    row, column = np.divmod(np.arange(len(clusters)), columns)
    cells = np.column_stack([(column + 0.5) * CELL_WIDTH, -row * CELL_HEIGHT - RING - 0.06])
    return cells[linear_sum_assignment(clusters[["x", "y"]].to_numpy() @ cells.T, maximize=True)[1]]


def _bridges(result: Result, tfs: pd.Series[str], home: NDArray[np.intp]) -> NDArray[np.intp]:
    """The pairs of clusters with most weight of links between them."""
    ends = edge_ends(result.links, tfs)
    a, b = np.sort(home[ends], axis=0)
    links = result.links.assign(a=a, b=b)[(ends >= 0).all(axis=0) & (a != b)]
    heaviest = links.groupby(["a", "b"])["weight"].sum().nlargest(MOST_BRIDGES)
    return np.array(heaviest.index.tolist(), dtype=np.intp).reshape(-1, 2)


def _leading(names: list[str], total: int, room: float) -> str:
    """As many whole names as fit on two lines, and how many more there are."""
    for shown in range(min(len(names), 8), 0, -1):
        said = ", ".join(names[:shown]) + (f" +{total - shown:,}" if shown < total else "")
        if not (text := fitted(said, room, 6.5, 2)).endswith("…"):
            break
    return text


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

    figure = canvas(PAGE_WIDTH, 4.8)
    figure.set_layout_engine("compressed")
    axes = figure.add_subplot()
    image = axes.imshow(square, cmap=colour_map(colours.NONE_TO_MUCH), interpolation="none")
    label = f"Overlap of two TFs' lists (weight, of {result.parameters['k']:,})"
    figure.colorbar(image, label=label, shrink=0.4, aspect=15, ticks=MaxNLocator(5, integer=True))
    sizes = tfs.groupby("cluster", sort=False).size()
    starts = sizes.cumsum() - sizes - 0.5
    for start, size in zip(starts, sizes, strict=True):
        axes.add_patch(Rectangle((start, start), size, size, fill=False, color=colours.INK, lw=0.5))
    centres = _spaced(starts + sizes / 2, len(tfs) / 36)
    axes.set_xticks(centres, centres.index.astype(str), rotation=90 * (len(centres) > 12), size=7)
    axes.set_xlabel("Cluster")
    if len(tfs) <= MOST_NAMED:
        names = [literal(name, 20) for name in shown_names(result.labels, tfs["tf"])]
        axes.set_yticks(range(len(tfs)), names, size=min(8, 240 / len(tfs)), style="italic")
    else:
        named = names_of(result)
        axes.set_yticks(
            centres, [f"{fitted(named[n], 1.8, 7)}  {n}" for n in centres.index], size=7
        )
    axes.spines[:].set_visible(True)
    note = "Rows and columns are TFs, and boxes are clusters, labelled where there is room."
    return finished(axes, f"{_title(result, len(sizes))}: {len(tfs):,} TFs", note)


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
