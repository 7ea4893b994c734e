"""Expression data with a known answer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.errors import InputError

REPLICATE_NOISE = 0.4
"""Spread between replicates of one condition, relative to the spread between conditions."""


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """Simulated data and the truth behind it.

    Attributes
    ----------
    expression
        Genes by samples. The TFs are its first rows.
    tfs
        The ids of the TFs.
    clusters
        The planted clusters, each a list of TF ids.
    targets
        For each planted cluster, the other genes that follow it.
    samples
        The sample sheet, indexed by sample: ``condition``, which replicates share, and ``depth``.
    """

    expression: pd.DataFrame
    tfs: list[str]
    clusters: list[list[str]]
    targets: list[list[str]]
    samples: pd.DataFrame

    def __repr__(self) -> str:
        genes, samples = self.expression.shape
        return (
            f"Simulation({genes:,} genes, {samples:,} samples, {len(self.tfs):,} TFs, "
            f"{len(self.clusters)} planted clusters)"
        )


def simulate(
    *,
    genes: int = 2000,
    tfs: int = 60,
    samples: int = 60,
    clusters: int = 4,
    cluster_size: int = 6,
    modules: int = 0,
    module_size: int = 100,
    noise: float = 0.6,
    replicates: int = 1,
    counts: bool = False,
    depth_range: float = 1.0,
    zeros: float | None = None,
    seed: int = 0,
) -> Simulation:
    """Simulate an expression matrix with planted TF clusters.

    A cluster's TFs and a module of target genes follow one random programme. Every other gene is
    independent of the rest.

    Parameters
    ----------
    genes, tfs, samples
        The size of the matrix. The TFs count among the genes.
    clusters, cluster_size
        How many clusters to plant, and the TFs in each. With 0 clusters, no TFs are related.
    modules
        Further gene modules that no TF follows.
    module_size
        The genes in each module, TFs aside.
    noise
        The spread of a gene around its programme, whose own spread is 1.
    replicates
        Consecutive samples per condition. They resemble each other in every gene.
    counts
        Give read counts instead of log expression. ``depth_range`` and ``zeros`` imply it.
    depth_range
        The ratio of the deepest sample's sequencing depth to the shallowest's.
    zeros
        Make the counts so shallow that about this share of them is 0, as in single cells.
    seed
        The same seed gives the same data.

    Examples
    --------
    >>> from tfcollab.datasets import simulate
    >>> data = simulate(clusters=2, cluster_size=3)
    >>> data.expression.shape
    (2000, 60)
    >>> data.clusters
    [['TF01', 'TF02', 'TF03'], ['TF04', 'TF05', 'TF06']]
    """
    if min(tfs, samples, replicates, depth_range) < 1:
        raise InputError("tfs, samples, replicates and depth_range must be at least 1.")
    if min(clusters, cluster_size, modules, module_size, noise) < 0:
        raise InputError("The number and size of clusters and modules, and noise, must be >= 0.")
    if clusters * cluster_size > tfs:
        raise InputError(f"These clusters need at least {clusters * cluster_size} TFs, not {tfs}.")
    if (needed := tfs + (clusters + modules) * module_size) > genes:
        raise InputError(f"These TFs and modules need at least {needed} genes, not {genes}.")
    if zeros is not None and not 0 < zeros < 1:
        raise InputError(f"zeros must be between 0 and 1, not {zeros}.")

    rng = np.random.default_rng(seed)
    ids = np.array(_numbered("TF", tfs) + _numbered("G", genes - tfs))
    members = np.arange(clusters * cluster_size).reshape(clusters, cluster_size)
    targets = np.arange(tfs, needed).reshape(clusters + modules, module_size)
    condition = np.arange(samples) // replicates

    values = rng.standard_normal((genes, condition[-1] + 1))
    for module, rows in enumerate(targets):
        if module < clusters:
            rows = np.concatenate([members[module], rows])
        programme = rng.standard_normal(values.shape[1])
        values[rows] = (programme + noise * values[rows]) / np.hypot(1, noise)
    if replicates > 1:
        values = values[:, condition] + REPLICATE_NOISE * rng.standard_normal((genes, samples))
    values += rng.uniform(5, 9, (genes, 1))

    depth = rng.permutation(np.geomspace(depth_range**-0.5, depth_range**0.5, samples))
    matrix: NDArray[np.float64] | NDArray[np.int64] = values
    if counts or depth_range > 1 or zeros is not None:
        rates = np.exp2(values) * depth
        matrix = rng.poisson(rates if zeros is None else rates * _thinning(rates, zeros, rng))

    names = pd.Index(_numbered("S", samples), name="sample")
    conditions = np.array(_numbered("C", condition[-1] + 1))[condition]
    return Simulation(
        expression=pd.DataFrame(matrix, index=pd.Index(ids.tolist(), name="gene"), columns=names),
        tfs=ids[:tfs].tolist(),
        clusters=ids[members].tolist(),
        targets=ids[targets[:clusters]].tolist(),
        samples=pd.DataFrame({"condition": conditions.tolist(), "depth": depth}, index=names),
    )


def _numbered(prefix: str, count: int) -> list[str]:
    """Padded, so that id order is row order."""
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _thinning(rates: NDArray[np.float64], zeros: float, rng: np.random.Generator) -> float:
    """The factor on Poisson rates at which the given share of draws is 0."""
    some = rng.choice(rates.ravel(), 5000)
    factors = np.geomspace(1e-8, 1e2, 200)
    shares = np.exp(-np.outer(factors, some)).mean(axis=1)
    return float(np.interp(-zeros, -shares, factors))
