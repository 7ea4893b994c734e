"""Pooling single cells into pseudobulk samples or metacells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._base.blas import one_thread
from .._base.chunks import Floats, Rows, column_sums, row_blocks
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import Values, id_order
from .._base.memory import require_memory
from .._base.options import PrepareOptions
from .._base.quiet import ignoring
from .._base.wording import count
from .scaling import LEAST_DEPTH, Survey, shallow
from .sheet import groups_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

VARIABLE_GENES, COMPONENTS, CELLS_TO_FIT = 1000, 30, 20_000
NOISE_MARGIN = 1.05
SHARE = "_share"
"""Ends the name of the column that says how many of a pool's cells have its label."""


def check_pooling(options: PrepareOptions) -> None:
    if options["pseudobulk"] and options["metacells"]:
        raise InputError(
            "Choose pseudobulk or metacells, not both. "
            "To keep metacells inside groups of cells, use metacells_within."
        )
    if options["metacells_within"] and not options["metacells"]:
        raise InputError("metacells_within needs metacells, the number of metacells to make.")


def pool(
    values: Values,
    rows: Rows,
    sheet: pd.DataFrame,
    kind: Survey,
    options: PrepareOptions,
    journal: Journal,
) -> tuple[Floats, pd.DataFrame, pd.DataFrame]:
    """The values of `rows` in each pool, what its cells have in common, and each cell's pool."""
    from scipy.sparse import csr_array

    if kind.has_gaps:
        raise InputError("Cells cannot be pooled while values are missing. Give the raw counts.")
    if options["batch"]:
        batches, _ = groups_of(sheet, [options["batch"]], "batch")
    if options["metacells"]:
        within = [*(options["metacells_within"] or ()), *filter(None, [options["batch"]])]
        columns, how = list(dict.fromkeys(within)), "metacell"
        pools, names = _metacells(
            values, rows, sheet, kind, options["metacells"], columns, options["seed"], journal
        )
    else:
        columns, how = list(dict.fromkeys(options["pseudobulk"] or ())), "pseudobulk sample"
        pools, names = groups_of(sheet, columns, "pseudobulk")
        if options["batch"] and len(set(zip(pools, batches, strict=True))) > len(names):
            raise InputError(
                f"A pseudobulk sample would mix batches. Add {options['batch']!r} to pseudobulk."
            )
    what = f"A matrix of {len(rows):,} genes by {count(len(names), how)}"
    require_memory(24 * len(rows) * len(names), what, "Pool the cells into fewer groups.")

    cells = np.flatnonzero(pools >= 0)
    pools, sizes = pools[cells], np.bincount(pools[cells])
    membership = csr_array((np.ones(len(cells)), (cells, pools)), shape=(len(sheet), len(names)))
    pooled = np.empty((len(rows), len(names)))
    for block, genes in _sparse_blocks(values, rows):
        pooled[block] = (genes @ membership).toarray()
    if not kind.unlogged:
        pooled /= sizes
        journal.warnings.append(
            "The cells' values look logged, so they were averaged. Summed counts are more "
            "reliable: if the file has them in a layer, choose it with the option layer."
        )

    by = f" {'within' if options['metacells'] else 'by'} {', '.join(columns)}" if columns else ""
    journal.steps.append(
        f"Pooled {count(len(cells), 'cell')} into {count(len(names), how)}{by}, "
        f"of {sizes.min():,} to {sizes.max():,} cells each."
    )
    found_by = " (k-means on principal components)" if options["metacells"] else ""
    journal.methods.append(
        f"The values of {count(len(cells), 'cell')} were "
        f"{'summed' if kind.unlogged else 'averaged'} into {count(len(names), how)}{by}{found_by}."
    )
    merged = sorted(zip(sheet.index[cells], pools.tolist(), strict=True))
    journal.entries += [("cell", cell, f"merged into {names[at]}") for cell, at in merged]
    table = pd.DataFrame({"cell": sheet.index[cells], "sample": pd.Index(names)[pools]})
    return pooled, _shared(sheet.iloc[cells], pools, names).assign(cells=sizes), table


def _shared(sheet: pd.DataFrame, pools: Rows, names: list[str]) -> pd.DataFrame:
    """The columns on which the cells of every pool agree, and other labels by their majority."""
    columns, sizes = {}, np.bincount(pools)
    for name, column in sheet.items():
        codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
        pairs, cell, counts = np.unique(
            pools * len(levels) + codes, return_index=True, return_counts=True
        )
        # Each pool's commonest label, and of equally common ones the first.
        ranked = np.lexsort((-counts, pairs // len(levels)))
        best = ranked[np.unique(pools[cell[ranked]], return_index=True)[1]]
        agreed = len(pairs) == len(names)
        if agreed or (column.dtype.kind in "Ob" and len(levels) <= len(column) / 2):
            columns[str(name)] = column.array[cell[best]]
            columns |= {} if agreed else {f"{name}{SHARE}": counts[best] / sizes}
    return pd.DataFrame(columns, index=pd.Index(names, name="sample"))


def _sparse_blocks(values: Values, rows: Rows) -> Iterator[tuple[slice, csr_array]]:
    """Copies of a few rows at a time. Dense ones go the same way, so that sums agree exactly."""
    from scipy.sparse import csr_array

    for block in row_blocks(len(rows), values.shape[1], 2**23):
        yield block, csr_array(values[rows[block]])


def _metacells(
    values: Values,
    rows: Rows,
    sheet: pd.DataFrame,
    kind: Survey,
    wanted: int,
    within: list[str],
    seed: int,
    journal: Journal,
) -> tuple[Rows, list[str]]:
    """Each cell's metacell (-1 for none) by k-means, with a share of `wanted` for each group."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    groups, group_names = groups_of(sheet, within, "metacells_within")
    cells, factors = id_order(sheet.index), None
    if kind.unlogged:
        totals = np.zeros(len(sheet))
        for _, genes in _sparse_blocks(values, rows):
            totals += column_sums(genes)
        empty = shallow(totals)
        reason = f"total under {LEAST_DEPTH:.0%} of the median total"
        journal.set_aside("cell", sheet.index[empty], reason)
        cells = cells[~empty[cells]]
        factors = np.where(empty, np.inf, totals / np.median(totals[cells]) if len(cells) else 1)
    if within and len(group_names) > len(cells) / 2:
        raise InputError(
            f"Nearly every cell has its own {', '.join(within)}, so none can be pooled."
        )
    if wanted > len(cells) / 2:
        raise InputError(
            f"metacells is the number of metacells to make, and {count(len(cells), 'cell')} are "
            f"too few for {wanted:,}. Allow 10 cells or more for each."
        )
    random = np.random.default_rng(seed)
    with one_thread():
        scores = _components(values, rows, cells, factors, random)

    pools = np.full(len(sheet), -1, dtype=np.intp)
    names: list[str] = []
    for group in np.unique(groups[cells]):
        positions = np.flatnonzero(groups[cells] == group)
        share = max(1, round(wanted * len(positions) / len(cells)))
        # Random starts follow the density of the cells. Those of k-means++ seek outliers, which
        # then make metacells of one cell.
        model = KMeans(
            share, init="random", n_init=1, max_iter=20, random_state=random.integers(2**31)
        )
        with one_thread(), ignoring(ConvergenceWarning):  # Identical cells give fewer.
            found, labels = np.unique(model.fit_predict(scores[positions]), return_inverse=True)
        pools[cells[positions]] = len(names) + labels
        prefix = f"{group_names[group]}_" if within else ""
        names += [f"{prefix}metacell_{number + 1}" for number in range(len(found))]
    return pools, names


def _components(
    values: Values, rows: Rows, cells: Rows, factors: Floats | None, random: np.random.Generator
) -> Floats:
    """The scores of `cells` on the principal components of the most variable genes."""
    from scipy.linalg import eigh

    def logged(rows: Rows) -> Iterator[tuple[slice, csr_array]]:
        for block, genes in _sparse_blocks(values, rows):
            if factors is not None:
                genes.data = np.log1p(genes.data / factors[genes.indices])
            yield block, genes

    spread = np.empty(len(rows))
    for block, genes in logged(rows):
        sums = genes.sum(axis=1)
        genes.data **= 2
        spread[block] = genes.sum(axis=1) - sums**2 / len(cells)
    variable = np.argsort(-spread, kind="stable")[:VARIABLE_GENES]
    chosen = rows[np.sort(variable[spread[variable] > 0])]
    if not len(chosen):
        raise InputError("No gene varies between the cells, so they cannot be grouped.")

    fitted = random.choice(cells, min(len(cells), CELLS_TO_FIT), replace=False)
    centred = np.vstack([genes[:, fitted].toarray() for _, genes in logged(chosen)])
    centred -= centred.mean(axis=1, keepdims=True)
    top = (max(0, len(chosen) - COMPONENTS), len(chosen) - 1)
    variances, axes = eigh(centred @ centred.T, subset_by_index=top)
    # Grouping cells along components of mere noise would blur the real ones, and make the genes
    # on them look related. Shuffling each gene shows how much variance noise reaches.
    random.permuted(centred, axis=1, out=centred)
    real = variances > NOISE_MARGIN * eigh(centred @ centred.T, eigvals_only=True)[-1]
    axes = axes[:, real] if real.any() else axes
    scores = np.zeros((values.shape[1], axes.shape[1]))
    for block, genes in logged(chosen):
        scores += genes.T @ axes[block]
    return scores[cells]
