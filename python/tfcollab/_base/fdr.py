"""False discovery rates."""

from __future__ import annotations

import numpy as np

from .chunks import Floats

SIGNIFICANT = 0.05
"""The greatest q-value that is called significant."""


def q_values(evidence: Floats, by_chance: Floats, copies: int = 1) -> Floats:
    """For each test, the least false discovery rate of a bar that its evidence reaches.

    ``by_chance`` is how many tests reach that evidence by chance, in so many ``copies``. With the
    p-values times their number, this is Benjamini and Hochberg's correction.
    """
    order = np.argsort(evidence)
    called = len(order) - evidence[order].searchsorted(evidence[order])
    rates = np.empty(len(order))
    rates[order] = np.minimum.accumulate(by_chance[order] / (copies * called))
    return np.minimum(rates, 1)


def from_p_values(p_values: Floats, tests: int | None = None) -> Floats:
    """Of ``tests`` in all, those that are not given count as p = 1."""
    return q_values(-p_values, p_values * (tests or len(p_values)))


def from_null(observed: Floats, null: Floats, copies: int) -> Floats:
    """Against the evidence in so many null copies, to which the data itself adds one."""
    reaching = len(null) - np.sort(null).searchsorted(observed)
    return q_values(observed, (1 + reaching).astype(np.float64), copies)
