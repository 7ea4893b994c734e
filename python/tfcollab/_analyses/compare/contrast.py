"""One condition against another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._base.chunks import Floats
from .wiring import (
    Labels,
    Links,
    Shuffled,
    Wiring,
    cluster_changes,
    is_strong,
    own_links,
    tf_changes,
)

PARTNER_QUANTILE = 0.9


@dataclass(frozen=True, eq=False)
class Contrast:
    """What differs between two conditions, and what would by chance.

    Attributes
    ----------
    strengths
        Two conditions by clusters, those found in the first and then those of the second.
    strong
        Whether each of these clusters is strong in both.
    link_levels
        The weight that an authentic edge exceeds in each condition.
    links
        The links that are lost, and those that are gained.
    partner_bar
        For each TF, the evidence that a link needs in order to be named.
    clusters, tfs
        The evidence of change under the true labels and then under each shuffle, on a scale that
        all contrasts share.
    """

    strengths: Floats
    strong: NDArray[np.bool_]
    link_levels: Floats
    links: tuple[Links, Links]
    partner_bar: Floats
    clusters: list[Floats]
    tfs: list[Floats]


def contrast_of(
    found: Sequence[Labels],
    silent: NDArray[np.bool_],
    sides: Sequence[Wiring],
    shuffled: Sequence[Shuffled],
) -> Contrast:
    """``found`` labels each condition's clusters; ``silent`` TFs do not count."""
    a, b = sides
    of_a = cluster_changes(found[0] * ~silent, int(found[0].max()), a, b)
    of_b = cluster_changes(found[1] * ~silent, int(found[1].max()), b, a)
    strong = [
        is_strong(labels, here, home) & is_strong(labels, there, away)
        for labels, (here, there), home, away in (
            (found[0], of_a[0], a, b),
            (found[1], of_b[0], b, a),
        )
    ]
    clusters = [np.append(of_a[1], of_b[1])]
    clusters += [one.clusters for one in shuffled]
    # Few samples give a wide null, which must not drown the contrasts that have many.
    scale = np.mean([one.max(initial=0) for one in clusters]) + _unit(sides)

    links = own_links(a, b), own_links(b, a)
    total, best = tf_changes(links, len(silent))
    by_chance = [one.best_link for one in shuffled] or [best]
    return Contrast(
        strengths=np.hstack([of_a[0], of_b[0][::-1]]),
        strong=np.concatenate(strong),
        link_levels=np.array([side.level for side in sides]),
        links=links,
        partner_bar=np.minimum(np.quantile(by_chance, PARTNER_QUANTILE, axis=0), best / 2),
        clusters=[one / scale for one in clusters],
        tfs=list(_standardised(np.array([total, *(one.tfs for one in shuffled)]))),
    )


def _unit(sides: Sequence[Wiring]) -> float:
    """The evidence that one shared gene gives, which keeps a null of zeros from dividing by 0."""
    return float(np.mean([side.trust for side in sides])) or 1.0


def _standardised(evidence: Floats) -> Floats:
    """Each TF against its own shuffles, since one with many links changes many by chance.

    The usual spread is added to each TF's, or one that hardly varies would stand out for little.
    """
    spread = evidence.std(axis=0)
    usual = spread[spread > 0].mean() if spread.any() else 1
    return np.asarray((evidence - evidence.mean(axis=0)) / (spread + usual))
