"""False discovery rates over all clusters, TFs and conditions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..._base.chunks import Floats
from ..._core import q_values

Evidence = Sequence[Floats]
"""The evidence for each test under the true labels, and then under each shuffle."""


def joint_q_values(families: Sequence[Evidence]) -> tuple[list[Floats], float]:
    """Each family's q-values, and the p-value of there being any change at all.

    Tests on one network rise and fall together, so chance alone gives small q-values more often
    than they say. Each shuffle is therefore judged against the others as the true labels are, and
    no q-value is less than the share of labellings that do as well.
    """
    best = np.min([_best_rates(family) for family in families], axis=0)
    overall = float(np.mean(best <= best[0]))
    found = []
    for observed, *nulls in families:
        rates = q_values(observed, np.concatenate(nulls), len(nulls))
        found.append(np.where(observed > 0, np.maximum(rates, overall), 1.0))
    return found, overall


def _best_rates(family: Evidence) -> Floats:
    """The least q-value of each labelling, with all others as its null."""
    best = np.ones(len(family))
    for at, own in enumerate(family):
        others = np.concatenate([*family[:at], *family[at + 1 :]])
        best[at] = q_values(own[own > 0], others, len(family) - 1).min(initial=1)
    return best
