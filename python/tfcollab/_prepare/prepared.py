"""The result of preparation."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from .._base.matrix import Matrix
from .._base.wording import count
from ..io._gene_sets import GeneSets


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """Expression data that is ready to search, and what was done to get there.

    Attributes
    ----------
    matrix
        The ``values`` (an array, or sparse) with their ``genes`` and ``samples``.
    tfs
        The TFs that can be scored, spelled as in the matrix, in id order.
    samples
        The sample sheet, one row per column of the matrix. It has no columns if none was given.
    labels
        The ``symbol`` and ``family`` of every gene, by id; empty text where unknown. If genes
        have other names, ``aliases`` has them, joined by "|".
    size_factors
        What each sample was divided by, or None if the values were not scaled.
    depth
        Each sample's total before scaling, or None if the data came logged.
    steps, warnings, methods
        What was done, what deserves a second look, and what a paper would say, as sentences.
    set_aside
        Every dropped or merged gene, TF, sample and cell: ``kind``, ``id`` and ``reason``.
    pools
        If cells were pooled, the ``sample`` that each ``cell`` went into.
    gene_sets
        Those of ``species`` or ``annotation``, in a form that the option of that name takes.
    """

    matrix: Matrix
    tfs: pd.Index
    samples: pd.DataFrame
    labels: pd.DataFrame
    size_factors: pd.Series[float] | None
    depth: pd.Series[float] | None
    steps: tuple[str, ...]
    warnings: tuple[str, ...]
    methods: tuple[str, ...]
    set_aside: pd.DataFrame
    pools: pd.DataFrame | None = None
    gene_sets: GeneSets | None = None

    @property
    def expression(self) -> pd.DataFrame:
        """Genes (in id order) by samples. Sparse data has sparse columns."""
        return self.matrix.to_frame()

    def __repr__(self) -> str:
        genes, samples = self.matrix.values.shape
        return f"Prepared({genes:,} genes, {samples:,} samples, {count(len(self.tfs), 'TF')})"
