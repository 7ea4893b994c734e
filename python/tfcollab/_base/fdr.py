"""False discovery rates of p-values. Those against null copies are the core's ``q_values``."""

from __future__ import annotations

import numpy as np

from .chunks import Floats

SIGNIFICANT = 0.05
"""The greatest q-value that is called significant."""


def from_p_values(p_values: Floats, tests: int | None = None) -> Floats:
    """Benjamini and Hochberg's q-values. Of ``tests`` in all, those not given count as p = 1."""
    # scipy.stats has this, but takes longer to import than a small run takes to compute.
    falling = np.argsort(p_values)[::-1]
    rates = p_values[falling] * (tests or len(p_values)) / np.arange(len(p_values), 0, -1)
    q_values = np.empty(len(p_values))
    q_values[falling] = np.minimum.accumulate(np.minimum(rates, 1))
    return q_values
