"""P-values. SciPy's statistics take longer to import than a small run takes to compute."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .chunks import Floats


def hypergeometric_tail(
    least: ArrayLike, total: ArrayLike, marked: ArrayLike, drawn: ArrayLike
) -> Floats:
    """The chance that ``least`` or more of the ``drawn`` items are among the ``marked``."""
    cases = np.stack(np.broadcast_arrays(least, total, marked, drawn), axis=-1, dtype=float)
    return _core.hypergeometric_tails(cases.reshape(-1, 4)).reshape(cases.shape[:-1])


def f_tail(ratios: Floats, fitted: int, left: int) -> Floats:
    """The chance of these F or greater. With one degree fitted, F is the square of Student's t."""
    return _core.f_tails(ratios.ravel(), fitted, left).reshape(ratios.shape)
