"""Simulated single cells, as (AnnData, TFs, planted groups of TFs)."""

from functools import partial

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

import tfcollab as tfc


def make(
    seed,
    *,
    planted=0,
    modules=0,
    types=0,
    batches=0,
    cells=1000,
    genes=3000,
    tfs=200,
    module_size=100,
    depth=600,
    dispersion=0.3,
    strength=0.8,
):
    """Overdispersed counts, of genes whose levels span four orders, at a tenfold range of depth.

    `planted` programmes move a module and six TFs. The other `modules`, and the markers of the cell
    `types`, hold no TF. `batches` move every gene.
    """
    rng = np.random.default_rng(seed)
    levels = rng.normal(0, 1.5, genes)
    groups = np.arange(6 * planted).reshape(planted, 6)
    levels[groups] = rng.uniform(0, 2, groups.shape)
    logs = np.repeat(levels[:, None].astype(np.float32), cells, axis=1)
    kinds, batch = (
        rng.integers(max(types, 1), size=cells),
        rng.integers(max(batches, 1), size=cells),
    )
    programmes = [*strength * rng.standard_normal((planted + modules, cells))]
    programmes += [2.0 * (kinds == kind) for kind in range(types)]
    for number, programme in enumerate(programmes):
        logs[tfs + module_size * number + np.arange(module_size)] += programme
        logs[groups[number : number + 1].ravel()] += programme
    if batches:
        logs += rng.normal(0, 0.5, (genes, batches))[:, batch]
    rates = np.exp(logs) * (depth / np.exp(levels).sum() * 10 ** rng.uniform(-0.5, 0.5, cells))
    if dispersion:
        rates *= rng.gamma(1 / dispersion, dispersion, rates.shape)
    ids = np.array([f"g{number:05}" for number in range(genes)])
    obs = pd.DataFrame({"type": kinds, "batch": batch}, [f"c{number}" for number in range(cells)])
    counts = sparse.csr_matrix(rng.poisson(rates).T, dtype=np.float32)
    data = anndata.AnnData(counts, obs=obs, var=pd.DataFrame(index=ids))
    return data, ids[:tfs].tolist(), ids[groups].tolist()


def even(seed, *, planted=0, **design):
    """The package's own simulation, in which all genes have about the same level."""
    size = {"genes": 3000, "tfs": 200, "samples": 1000, "zeros": 0.9, "depth_range": 10}
    data = tfc.datasets.simulate(clusters=planted, seed=seed, **size | design)
    return data.expression, data.tfs, data.clusters


def logged(seed, **design):
    data, tfs, groups = make(seed, **design)
    data.X = sparse.csr_matrix(data.X.multiply(1e4 / data.X.sum(axis=1)).log1p(), dtype=np.float32)
    return data, tfs, groups


# Each design, and the options to run it with.
DESIGNS = {
    "noise": (make, {}),
    "noise, even levels": (even, {}),
    "modules": (partial(make, modules=5), {}),
    "modules, even levels": (partial(even, modules=5), {}),
    "modules, log-normalised": (partial(logged, modules=5), {}),
    "modules, deep cells": (partial(make, modules=5, depth=1200, dispersion=0), {}),
    "modules, 300 cells": (partial(make, modules=5, cells=300), {}),
    "modules, 5,000 cells": (partial(make, modules=5, cells=5000), {}),
    "cell types": (partial(make, types=4), {}),
    "modules in batches": (partial(make, modules=5, batches=3), {"batch": "batch"}),
}
