"""Clusters of TFs in a network."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.errors import InputError
from .._base.keywords import takes
from .._base.memory import require_room
from .._base.options import ClusterOptions
from .._base.progress import OnProgress, progress_of
from .._base.wording import listed
from .affinity import propagate
from .network import Network

_IN_WORDS = {
    "ssga": "the single-seed growing algorithm (SSGA; Ji et al. 2017; θ = {min_link_share:g})",
    "msga": "the multi-seed growing algorithm (MSGA; Ji et al. 2017; θ = {min_link_share:g}, "
    "weight share {weight_share:g})",
    "triple_link": "the Triple-Link algorithm (Nie et al. 2011)",
    "mcl": "Markov clustering (inflation {inflation:g})",
    "affinity": "affinity propagation",
}


class Levels(NamedTuple):
    """Weights to exceed: for Triple-Link's three links, and for an edge to be authentic."""

    high: float
    mid: float
    low: float
    authentic: float


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """The clusters of a network, numbered from 1.

    Attributes
    ----------
    clusters
        One row per cluster: ``cluster``, ``size``, ``mean_weight`` (over all its pairs),
        ``density`` (the share of its pairs with an authentic edge) and ``cohesion``.
    members
        One row per clustered TF, in joining order: ``tf`` and ``cluster``.
    levels, link_level, level_cap
        The weights that edges had to exceed, the one that made a link, and the most they could be.
        With ranked links ``authentic`` is 0 by default, as each TF has a level of its own.
    note
        Why there is no cluster; otherwise None.
    tfs, positions, sizes, mean_weight, density, cohesion
        The same as arrays: ``tfs[positions]`` are the members of one cluster after another.
    """

    tfs: pd.Index
    positions: NDArray[np.uint32]
    sizes: NDArray[np.int64]
    mean_weight: NDArray[np.float64]
    density: NDArray[np.float64]
    cohesion: NDArray[np.float64]
    levels: Levels
    link_level: float
    level_cap: float
    note: str | None

    @cached_property
    def clusters(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "cluster": np.arange(1, len(self.sizes) + 1),
                "size": self.sizes,
                "mean_weight": self.mean_weight,
                "density": self.density,
                "cohesion": self.cohesion,
            }
        )

    @cached_property
    def members(self) -> pd.DataFrame:
        numbers = self.labels[self.positions].astype(np.int64)
        return pd.DataFrame({"tf": self.tfs[self.positions], "cluster": numbers})

    @property
    def labels(self) -> NDArray[np.int32]:
        """The cluster of each of ``tfs``, or 0 for a TF in none."""
        labels = np.zeros(len(self.tfs), dtype=np.int32)
        labels[self.positions] = np.arange(1, len(self.sizes) + 1).repeat(self.sizes)
        return labels

    def __repr__(self) -> str:
        held = f"{len(self.positions):,} of {len(self.tfs):,} TFs"
        return f"Clustering({self.note or f'{len(self.sizes):,} clusters holding {held}'})"


@takes(ClusterOptions)
def decompose(network: Network, **options: Unpack[ClusterOptions]) -> Clustering:
    """Split a network into clusters of TFs that do not overlap.

    Parameters
    ----------
    network
        From :func:`build_network` or :meth:`Network.from_frame`.
    **options

    Examples
    --------
    >>> edges = pd.DataFrame({"tf_a": list("aabc"), "tf_b": list("bccd"), "weight": [9, 8, 7, 1]})
    >>> decompose(Network.from_edges(edges, tfs="abcd", k=10)).members
      tf  cluster
    0  a        1
    1  b        1
    2  c        1
    """
    if not isinstance(network, Network):
        raise InputError(
            f"decompose takes a Network, not {type(network).__name__}. "
            "Make one with build_network or Network.from_frame."
        )
    with progress_of("Clustering", options["progress"]) as on_progress:
        return find_clusters(network, options, on_progress)


def find_clusters(network: Network, options: ClusterOptions, on_progress: OnProgress) -> Clustering:
    tfs, threads, groups, failure = len(network.tfs), options["threads"], None, None
    if options["algorithm"] == "affinity":
        groups, failure = propagate(network, options["seed"])
    else:
        size = _core.bytes_to_cluster(tfs, len(network.weights), options)
        require_room(size, f"Clustering {tfs:,} TFs", "Use a smaller k or fewer TFs.", threads)
    positions, sizes, mean_weight, density, cohesion, used, link, cap = _core.decompose(
        network, options, None, groups, threads, on_progress
    )
    note = None if len(sizes) else failure or _why_none(network, options, link)
    measured = positions, sizes, mean_weight, density, cohesion
    return Clustering(network.tfs, *measured, Levels(*used), link, cap, note)


def _why_none(network: Network, options: ClusterOptions, link: float) -> str:
    if not len(network.weights):
        return "No two TFs share a top gene, so the network has no edge."
    most, fewest = network.weights.max(), options["min_size"]
    if most <= link and options["algorithm"] != "affinity":
        return f"No weight is above {most:.3g}, and a link takes over {link:.3g}."
    return f"No group of {fewest} or more TFs is linked closely enough to be a cluster."


def clustering_method(options: ClusterOptions, links: str, found: Clustering | None) -> str:
    """With ``found``, it gives the levels that applied, and else the rule for them."""
    algorithm = options["algorithm"]
    threshold, level = options["edge_threshold"], options["edge_level"]
    said, rules = f"The network was split by {_IN_WORDS[algorithm].format(**options)}", []
    if algorithm == "triple_link":
        if not options["anchored"]:
            said += ", without anchoring a cluster to its first members"
        rules.append(f"more than {_levels_in_words(options['link_levels'], found, slice(3))}")
    if algorithm != "affinity" and (algorithm != "triple_link" or links == "ranked"):
        if threshold is not None:
            rules.append(f"more than {threshold:g}")
        elif links == "ranked" and level is None:
            rules.append("at least half the second greatest weight of both their TFs")
        else:
            spread = 1 if level is None else level
            rules.append(f"more than {_levels_in_words((spread,), found, slice(3, 4))}")
    said += f", using links that weighed {', and '.join(rules)}" if rules else ""
    return f"{said}. Clusters of fewer than {options['min_size']} TFs were dropped."


def _levels_in_words(spreads: tuple[float, ...], found: Clustering | None, which: slice) -> str:
    deviations = "standard deviation" + "s" * (spreads != (1,))
    rule = f"{listed([f'{t:g}' for t in spreads])} {deviations} above the mean weight"
    if found is None:
        return f"{rule}, or half the length of the lists if that was less"
    levels = list(found.levels)[which]
    if min(levels) >= found.level_cap:
        rule = "the cap of half the length of the lists"
    elif max(levels) >= found.level_cap:
        rule += ", capped at half the length of the lists"
    return f"{listed([f'{level:.3g}' for level in levels])} ({rule})"
