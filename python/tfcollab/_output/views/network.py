"""A map of the network: each cluster is rings of TFs, and linked clusters lie close together.

Nothing in it is random, so a result always gives the same map.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._base.columns import positions
from ..._interpret.names import shown_names
from ..._interpret.shared import edge_ends
from ..._interpret.standing import DOUBTS, doubts, standing
from .colours import BY_DOUBT

if TYPE_CHECKING:
    from ..._analyses.result import Result

Points = NDArray[np.complex128]
MOST_TFS, MOST_PER_CLUSTER, LINKS_DRAWN = 4_000, 100, 2
# In units of the distance between neighbouring TFs.
FIRST_RING, GAP = 1.3, 1.7
MOST_IN_ONE_RING, PER_RADIUS = 14, 5.5
WIDTH_TO_HEIGHT, GRID_POINTS = 1.7, 8_000


@dataclass(frozen=True, eq=False)
class NetworkMap:
    """``clusters`` and ``tfs`` have places ``x`` and ``y``; a link is two rows of ``tfs``."""

    clusters: pd.DataFrame
    tfs: pd.DataFrame
    links: NDArray[np.intp]

    @property
    def legend(self) -> dict[str, str]:
        """The meaning of each colour that is used."""
        first = self.clusters.sort_values("doubts").drop_duplicates("doubts")
        rows = zip(first["colour"], first["doubts"], first["standing"], strict=True)
        return {colour: DOUBTS[doubt] if doubt > 1 else said for colour, doubt, said in rows}


def network_map(result: Result, most: int) -> NetworkMap:
    """The leading clusters of a result that has any."""
    ranked = result.ranked
    fitting = ranked["size"].clip(upper=MOST_PER_CLUSTER).cumsum() <= MOST_TFS
    clusters = ranked[fitting].head(most)
    clusters = clusters.assign(doubts=doubts(clusters), standing=standing(clusters))
    clusters["colour"] = np.array(BY_DOUBT)[clusters["doubts"]]

    tfs = central_first(result.members).groupby("cluster").head(MOST_PER_CLUSTER)
    tfs = clusters[["cluster", "colour"]].merge(tfs, on="cluster")
    tfs["name"] = shown_names(result.labels, tfs["tf"])
    home = pd.Index(clusters["cluster"]).get_indexer(pd.Index(tfs["cluster"]))

    edges = result.links
    ends = edge_ends(edges, tfs["tf"])
    drawn = (ends >= 0).all(axis=0)
    ends, weights = ends[:, drawn], edges["weight"].to_numpy()[drawn]
    between = np.zeros((len(clusters), len(clusters)))
    np.add.at(between, tuple(home[ends]), weights)

    inside = home[ends[0]] == home[ends[1]]
    links = np.flatnonzero(inside)[_heaviest(ends[:, inside], weights[inside])]
    rings = [_rings(size) for size in np.bincount(home)]
    radii = np.array([np.abs(ring).max() for ring in rings])
    centres = _pack(radii, between + between.T)
    places = centres[home] + np.concatenate(rings)
    return NetworkMap(
        clusters.assign(x=centres.real, y=centres.imag, radius=radii),
        tfs.assign(x=places.real, y=places.imag),
        ends.T[links],
    )


def leading_links(
    result: Result, most: int
) -> tuple[NDArray[np.intp], NDArray[Any], NDArray[np.bool_]]:
    """The links' ends in ``result.tfs``, their weights, and whether they are inside a cluster.

    Of too many, those inside clusters and then the heaviest stay, in the order that they had.
    """
    members, weights = result.members, result.links["weight"].to_numpy()
    home = np.zeros(len(result.tfs), np.int32)
    home[positions(members["tf"], result.tfs["tf"])] = members["cluster"]
    ends = edge_ends(result.links, result.tfs["tf"])
    a, b = home[ends]
    inside = (a == b) & (a > 0)
    kept = np.zeros(len(weights), bool)
    for group in (inside, ~inside):
        kept[group] = _greatest(weights[group], most - int(kept.sum()))
    return ends[:, kept], weights[kept], inside[kept]


def _greatest(values: NDArray[Any], most: int) -> NDArray[np.bool_]:
    """Flags so many of the values, and of equal ones the first."""
    if not 0 < most < len(values):
        return np.full(len(values), most > 0)
    bar = np.partition(values, -most)[-most]
    above: NDArray[np.bool_] = values > bar
    above[np.flatnonzero(values == bar)[: most - above.sum()]] = True
    return above


def central_first(members: pd.DataFrame) -> pd.DataFrame:
    return members.sort_values(["cluster", "centrality", "tf"], ascending=[True, False, True])


def _rings(size: int) -> Points:
    """Places around an empty middle."""
    radii = [max(FIRST_RING, size / PER_RADIUS) if size <= MOST_IN_ONE_RING else FIRST_RING]
    while PER_RADIUS * sum(radii) < size:
        radii.append(radii[-1] + 1)
    filled = np.round(np.cumsum([0, *radii]) / sum(radii) * size).astype(int)
    turns = [(np.arange(n) + ring / 2) / n + 0.25 for ring, n in enumerate(np.diff(filled))]
    return np.concatenate([r * np.exp(2j * np.pi * t) for r, t in zip(radii, turns, strict=True)])


def _pack(radii: NDArray[np.float64], linked: NDArray[np.float64]) -> Points:
    """Place discs one by one, each at the free point of a grid that is nearest to its partners."""
    reach = 0.9 * np.sqrt(((2 * radii + GAP) ** 2).sum()) + 2 * radii.max()
    side = np.linspace(-reach, reach, int(np.sqrt(GRID_POINTS)) | 1)
    points = (side + 1j * side[:, None] / WIDTH_TO_HEIGHT).ravel()
    # Higher powers than squares fill the corners of the page too.
    off_centre = np.hypot((points.real / WIDTH_TO_HEIGHT) ** 2, points.imag**2)
    room, centres = np.full(len(points), np.inf), np.zeros(len(radii), dtype=complex)
    placed, pull = np.zeros(len(radii), dtype=bool), np.zeros(len(radii))
    for _ in radii:
        disc = np.where(placed, -1, pull + 1e-3 * radii).argmax()
        free = np.flatnonzero(room >= min(radii[disc] + GAP, room.max()))
        cost = off_centre[free]
        if pull[disc]:
            ties = (linked[disc] * placed) ** 2
            cost = cost + 0.3 * np.abs(points[free] - ties @ centres / ties.sum()) ** 2
        centres[disc], placed[disc] = points[free[cost.round(6).argmin()]], True
        room = np.minimum(room, np.abs(points - centres[disc]) - radii[disc])
        pull += linked[disc]
    return centres


def _heaviest(ends: NDArray[np.intp], weights: NDArray[np.int64]) -> NDArray[np.intp]:
    """The edges that are among the heaviest few of either end."""
    tf, edge = ends.ravel(), np.tile(np.arange(len(weights)), 2)
    order = np.lexsort((edge, -weights[edge], tf))
    rank = np.arange(len(tf)) - np.searchsorted(tf[order], tf[order])
    return np.unique(edge[order][rank < LINKS_DRAWN])
