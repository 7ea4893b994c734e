"""The result of a search."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class TopGenes:
    """Each TF's most associated genes, best first.

    Attributes
    ----------
    tfs, genes
        The TFs and all genes that were searched, both in id order.
    measure, k
        How genes were scored, and the most that a list can hold.
    offsets, rows, scores
        TF ``t`` lists ``genes[rows[offsets[t]:offsets[t + 1]]]``, with the same slice of scores.
    reliability
        For ``"components"``, how far each TF stands out from noise, from 0 (it has no list) to 1.
        Ranked links are multiplied by that of both TFs.
    """

    tfs: pd.Index
    genes: pd.Index
    measure: str
    k: int
    offsets: NDArray[np.uintp]
    rows: NDArray[np.uint32]
    scores: NDArray[np.float64]
    reliability: NDArray[np.float64] | None = None

    @property
    def lengths(self) -> NDArray[np.intp]:
        """How many genes each TF lists: fewer than ``k`` if too few score above 0."""
        return np.diff(self.offsets).astype(np.intp)

    def to_frame(self) -> pd.DataFrame:
        """One row per listed gene: ``tf``, ``gene``, ``rank`` (from 1) and ``score``."""
        starts = self.offsets[:-1].astype(np.int64).repeat(self.lengths)
        return pd.DataFrame(
            {
                "tf": self.tfs.repeat(self.lengths),
                "gene": self.genes.take(self.rows.astype(np.intp)),
                "rank": np.arange(1, len(self.rows) + 1) - starts,
                "score": self.scores,
            }
        )

    def __repr__(self) -> str:
        return f"TopGenes({len(self.tfs):,} TFs, {len(self.genes):,} genes, k={self.k})"


def shortened(top: TopGenes, k: int) -> TopGenes:
    """What a search with a lower ``k`` gives: the start of each list."""
    if k == top.k:
        return top
    kept = np.arange(len(top.rows)) - top.offsets[:-1].astype(np.intp).repeat(top.lengths) < k
    offsets = np.append(0, np.minimum(top.lengths, k).cumsum()).astype(np.uintp)
    return replace(top, k=k, offsets=offsets, rows=top.rows[kept], scores=top.scores[kept])
