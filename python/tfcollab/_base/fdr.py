"""False discovery rates of p-values. Those against null copies are the core's ``q_values``."""

from __future__ import annotations

import numpy as np

from .chunks import Floats

SIGNIFICANT = 0.05
"""The greatest q-value that is called significant."""


def from_p_values(p_values: Floats, tests: int | None = None) -> Floats:
    """Benjamini and Hochberg's q-values. Of ``tests`` in all, those not given count as p = 1."""
    from scipy.stats import false_discovery_control

    if not len(p_values):
        return p_values
    return np.minimum(
        false_discovery_control(p_values) * (tests or len(p_values)) / len(p_values), 1
    )
