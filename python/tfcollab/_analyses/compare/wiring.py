"""How two networks differ, cluster by cluster and TF by TF."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.chunks import Floats, Rows
from ..._base.progress import OnProgress
from ..._core import edge_flags
from ..._method.clusters import Clustering
from ..._method.network import Network, Weights
from ..._method.pipeline import Outcome, Pipeline
from .matching import Matching

Labels = NDArray[np.int32]

FOLD = 2
"""Only what exceeds this many times the other side's weight is a sign of change."""


class Wiring(NamedTuple):
    """What one set of samples shows. ``scores`` is the mean magnitude on each TF's list.

    ``level`` is the weight that a link exceeds; with ranked links, that of a usual one.
    """

    network: Network
    found: Clustering
    scores: Floats
    level: float

    @property
    def trust(self) -> Floats:
        """By chance a TF can share many genes with others too, but it then scores low with them."""
        return self.scores**4


class Links(NamedTuple):
    """Links from TFs ``a`` to TFs ``b`` that one side has and the other all but lacks."""

    a: Rows
    b: Rows
    here: Floats
    there: Floats
    evidence: Floats


class Shuffled(NamedTuple):
    """The evidence of change under shuffled labels: for clusters, TFs and each TF's best link."""

    clusters: Floats
    tfs: Floats
    best_link: Floats


def _wiring_of(outcome: Outcome) -> Wiring:
    top = outcome.top
    listing, scores = top.lengths > 0, np.zeros(len(top.tfs))
    starts = top.offsets[:-1][listing].astype(np.intp)
    scores[listing] = np.add.reduceat(np.abs(top.scores), starts) / top.lengths[listing]
    network, level = outcome.network, outcome.found.levels.authentic
    if not level and len(network.weights):
        level = float(np.median(network.weights[edge_flags(network, outcome.options)[1]]))
    return Wiring(network, outcome.found, scores, level)


def cluster_changes(
    labels: Labels, count: int, home: Wiring, away: Wiring
) -> tuple[Floats, Floats]:
    """Each cluster's strength at home and away, and the evidence that these differ.

    Strength is the mean weight of its pairs, in which a TF counts by its squared score at home.
    """

    def summed(values: Floats) -> Floats:
        return np.bincount(labels, values, count + 1)[1:].astype(np.float64)

    shares = home.scores**2
    pairs = (summed(shares) ** 2 - summed(shares**2)) / 2
    totals = np.array([_weight_within(one.network, labels, count, shares) for one in (home, away)])
    strengths = np.divide(totals, pairs, out=np.zeros_like(totals), where=totals > 0)
    excess = np.maximum(strengths.max(axis=0) - FOLD * strengths.min(axis=0), 0)
    trust = np.where(strengths[0] >= strengths[1], summed(home.trust**2), summed(away.trust**2))
    return strengths, excess * np.sqrt(trust)


def _weight_within(network: Network, labels: Labels, count: int, shares: Floats) -> Floats:
    a, b, weights = _edges_within(network, labels)
    return np.bincount(labels[a], weights * shares[a] * shares[b], count + 1)[1:].astype(np.float64)


def is_strong(labels: Labels, strengths: Floats, side: Wiring) -> NDArray[np.bool_]:
    """Whether each cluster's strength is that of a link, and rests on more than one pair of TFs."""
    a, b, weights = _edges_within(side.network, labels)
    level, bins = side.level, len(strengths) + 1
    linked = np.union1d(a[weights > level], b[weights > level])
    needed = np.minimum(np.bincount(labels, minlength=bins), 3)
    return (strengths > level) & (np.bincount(labels[linked], minlength=bins) >= needed)[1:]


def _edges_within(network: Network, labels: Labels) -> tuple[Rows, Rows, Weights]:
    own = np.where(labels > 0, labels, -1).repeat(np.diff(network.offsets).astype(np.intp))
    inside = np.flatnonzero(own == labels.take(network.partners))
    partners = network.partners[inside].astype(np.intp)
    return _first_ends(network, inside), partners, network.weights[inside]


def _first_ends(network: Network, edges: Rows) -> Rows:
    counts = np.diff(edges.searchsorted(network.offsets.astype(np.intp)))
    return np.arange(len(counts)).repeat(counts)


def own_links(side: Wiring, other: Wiring) -> Links:
    """The authentic edges of ``side`` that weigh over ``FOLD`` times what they do in ``other``."""
    network = side.network
    strong = np.flatnonzero(network.weights > side.level)
    a, b = _first_ends(network, strong), network.partners[strong].astype(np.intp)
    here, there = network.weights[strong].astype(np.float64), _weights_of(other.network, a, b)
    evidence = (here - FOLD * there) * np.minimum(side.trust[a], side.trust[b])
    own = np.flatnonzero(evidence > 0)
    return Links(a[own], b[own], here[own], there[own], evidence[own])


def _weights_of(network: Network, a: Rows, b: Rows) -> Floats:
    if not len(network.weights):
        return np.zeros(len(a))
    count = len(network.tfs)
    edges = (np.arange(count) * count).repeat(np.diff(network.offsets).astype(np.intp))
    edges += network.partners
    wanted = a * count + b
    at = np.minimum(edges.searchsorted(wanted), len(edges) - 1)
    return np.where(edges[at] == wanted, network.weights[at], 0.0)


def tf_changes(links: Sequence[Links], count: int) -> tuple[Floats, Floats]:
    """For each TF, the evidence of all its changed links, and of the best one."""
    total, best = np.zeros((2, count))
    for one in links:
        for ends in (one.a, one.b):
            total += np.bincount(ends, one.evidence, count)
            np.maximum.at(best, ends, one.evidence)
    return np.sqrt(total), best


@dataclass(frozen=True)
class Shuffler:
    """All that a worker needs in order to repeat the comparison under shuffled labels."""

    pipeline: Pipeline
    matching: Matching

    def sides(self, shuffle: int) -> list[Wiring]:
        return [_wiring_of(self.pipeline.run(samples)) for samples in self.matching.sides(shuffle)]

    def __call__(self, shuffles: Sequence[int], on_progress: OnProgress) -> list[Shuffled]:
        outcomes = []
        for done, shuffle in enumerate(shuffles, 1):
            a, b = self.sides(shuffle)
            # Clusters are chosen anew, since they always look stronger where they were found.
            chosen = [
                cluster_changes(home.found.labels, len(home.found.sizes), home, away)[1]
                for home, away in ((a, b), (b, a))
            ]
            tfs = tf_changes([own_links(a, b), own_links(b, a)], len(a.scores))
            outcomes.append(Shuffled(np.concatenate(chosen), *tfs))
            on_progress(done / len(shuffles))
        return outcomes
