"""Affinity propagation (Frey and Dueck 2007), by scikit-learn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.memory import require_room
from .._base.quiet import ignoring
from .network import Network, Weights

MAX_TFS = 5000
MAX_ROUNDS = 1000
# With scikit-learn's 0.5, the many equal weights of a network make the messages oscillate.
DAMPING = 0.9
STEADY_ROUNDS = 50
_BYTES_PER_CELL = 56  # Seven square tables of floats.


def check_size(tfs: int) -> None:
    if tfs > MAX_TFS:
        raise InputError(
            f"Affinity propagation works on all pairs of TFs and takes at most {MAX_TFS:,} TFs, "
            f"not {tfs:,}. Choose another algorithm."
        )
    what = f"Affinity propagation on {tfs:,} TFs"
    require_room(_BYTES_PER_CELL * tfs**2, what, "Choose another algorithm.", 1)


def propagate(network: Network, seed: int) -> tuple[list[list[int]], str | None]:
    """The groups of TFs that share an exemplar, each in id order, and why if there are none."""
    check_size(len(network.tfs))
    if not len(network.weights):
        return [], None
    from sklearn.cluster import affinity_propagation
    from sklearn.exceptions import ConvergenceWarning

    weights = network.to_frame().to_numpy(dtype=np.float64)
    with ignoring(ConvergenceWarning), ignoring(Warning, "All samples have mutually equal"):
        exemplars, labels, rounds = affinity_propagation(
            weights,
            damping=DAMPING,
            max_iter=MAX_ROUNDS,
            convergence_iter=STEADY_ROUNDS,
            random_state=seed,
            return_n_iter=True,
        )
    if rounds == MAX_ROUNDS or not len(exemplars):
        return [], f"Affinity propagation did not settle in {MAX_ROUNDS:,} rounds."
    # Every TF is given an exemplar, even one that it shares no gene with.
    tfs, chosen = np.arange(len(labels)), np.asarray(exemplars)[labels]
    linked = (chosen == tfs) | (weights[tfs, chosen] > 0)
    return sorted(tfs[linked & (chosen == tf)].tolist() for tf in exemplars), None


@dataclass(frozen=True)
class Grouping:
    """What the core calls, in place of an algorithm of its own, for each null copy and half."""

    tfs: pd.Index
    k: int
    seed: int

    def __call__(
        self, offsets: NDArray[np.uintp], partners: NDArray[np.uint32], weights: Weights
    ) -> list[list[int]]:
        return propagate(Network(self.tfs, self.k, offsets, partners, weights), self.seed)[0]
