"""The genes that stand for each cluster, and the scores that they give to any samples or cells."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .._base.checks import OneOf
from .._base.chunks import Floats, Rows, row_blocks, stored
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import Values, is_anndata
from .._base.wording import count, examples, some
from .._prepare.gene_names import GeneNames
from .._prepare.genes import one_row_per_gene
from .._prepare.scaling import survey, totals_of
from ..io._expression import read_source
from ..io._objects import from_object
from ..io._samples import samples_only
from ..io._source import Source

LEAST_BULK_DEPTH = 100_000
"""Counts are taken per million from this median total on, and per 10,000 below it, as for cells."""
_VALUES_AT_ONCE = 2**20


def signatures(members: pd.DataFrame, top_genes: pd.DataFrame, k: int) -> pd.DataFrame:
    """The genes on half of a cluster's lists or more; if there are none, those on the most lists.

    As in ranked links, the gene of rank r counts k + 1 - r, and a TF k on its own list.
    """
    own = members[["cluster"]].assign(gene=members["tf"], weight=float(k))
    listed = top_genes.merge(members[["tf", "cluster"]], on="tf")
    listed["weight"] = (k + 1 - listed["rank"]) * np.sign(listed["score"])
    entries = pd.concat([own, listed[own.columns]]).groupby(["cluster", "gene"])["weight"]
    genes = entries.agg(weight="sum", lists="size").reset_index()
    half = genes["cluster"].map(members["cluster"].value_counts()) / 2
    enough = np.minimum(half, genes.groupby("cluster")["lists"].transform("max"))
    genes = genes[(genes["lists"] >= enough) & (genes["weight"] != 0)]
    genes = genes.sort_values(["cluster", "weight", "gene"], ascending=[True, False, True])
    total = genes["weight"].abs().groupby(genes["cluster"]).transform("sum")
    columns = {"source": genes["cluster"].astype(str), "target": genes["gene"]}
    return pd.DataFrame(columns).assign(weight=genes["weight"] / total).reset_index(drop=True)


def rows_of(genes: pd.Index, labels: pd.DataFrame, ids: pd.Index, info: pd.DataFrame) -> Rows:
    """Where other data, with these ``ids``, has each of a result's genes; -1 where it lacks one."""
    if genes.isin(ids).all():
        return pd.Series(np.arange(len(ids)), ids)[~ids.duplicated()].loc[genes].to_numpy()
    names = labels.loc[genes].filter(["symbol", "aliases"]).rename_axis("id").reset_index()
    found = GeneNames.of_matrix(ids, info).identify(names)[0]
    places = dict(zip(ids[::-1], range(len(ids))[::-1], strict=True))
    return np.array([places[own[0]] if own else -1 for own in found], dtype=np.intp)


def scores(
    signatures: pd.DataFrame, labels: pd.DataFrame, data: Any, layer: str | None, normalize: str
) -> pd.DataFrame:
    """Samples by clusters: the weighted mean of the logged values that a sample has."""
    from scipy.sparse import csr_array

    journal, normalize = Journal(), OneOf(("auto", "log", "none"))("normalize", normalize)
    cluster, clusters = pd.factorize(signatures["source"])
    gene, genes = pd.factorize(signatures["target"])
    source, rows, found = _locate(data, layer, genes, labels, journal)
    matrix, known = source.matrix, found[gene] >= 0
    used, column = np.unique(found[gene][known], return_inverse=True)
    entries = signatures["weight"].to_numpy()[known], (cluster[known], column)
    weights = csr_array(entries, shape=(len(clusters), len(used)))
    covered = abs(weights).sum(axis=1)
    if len(thin := clusters[covered < 0.5]):
        journal.warnings.append(
            f"The data has under half of the signature of {count(len(thin), 'cluster')} "
            f"({some(thin)}). A score rests on the genes that are there, and is NaN if none is."
        )

    kind = survey(matrix, source.name, normalize, journal)
    factors = _factors(matrix.values, rows, kind.has_gaps) if kind.to_log else None
    means = np.empty((len(clusters), len(matrix.samples)))
    for samples, block in _blocks(matrix.values):
        values, present = block[used], covered[:, np.newaxis]
        if factors is not None:
            _scale_and_log(values, factors[samples])
        if kind.has_gaps:
            gaps = values.copy()
            stored(gaps)[:] = np.isnan(stored(values))
            present = np.round(present - _product(abs(weights), gaps), 12)
            np.nan_to_num(stored(values), copy=False)
        means[:, samples] = _product(weights, values) / np.where(present > 0, present, np.nan)
    for warning in journal.warnings:
        warnings.warn(warning, stacklevel=3)
    return pd.DataFrame(means.T, matrix.samples.astype(str).rename(None), clusters.rename(None))


def _locate(
    data: Any, layer: str | None, genes: pd.Index, labels: pd.DataFrame, journal: Journal
) -> tuple[Source, Rows, Rows]:
    """The data with its genes in rows, the rows that count as genes, and those of ``genes``."""
    if is_anndata(data):
        given = from_object(data, layer, by_cell=True)
    else:
        given = read_source(data.to_frame() if isinstance(data, pd.Series) else data, layer, None)
    given = given.without_summaries()

    def within(source: Source) -> tuple[Source, Rows, Rows]:
        rows, ids = one_row_per_gene(source, Journal())
        found = rows_of(genes, labels, ids, source.gene_info.iloc[rows])
        return source, rows, np.append(rows, -1)[found]

    ways = [within(given)]
    if not given.oriented and (ways[0][2] < 0).any():
        ways.append(within(given.transposed()))
    source, rows, found = max(ways, key=lambda way: (way[2] >= 0).sum())
    if len(genes) and (found < 0).all():
        raise InputError(
            f"No gene of the signatures is in the data. They name {examples(genes)}; the data has "
            f"{examples(given.matrix.genes)}. Use the same kind of id, or give run the symbols."
        )
    if not source.vouched[1]:
        source = samples_only(source, np.zeros(len(source.matrix.samples), dtype=bool), journal)
    return source, rows, found


def _blocks(values: Any) -> Iterator[tuple[slice, Any]]:
    """Some samples, and their values. Cells that lie one after another go a cacheful at a time."""
    if isinstance(values, np.ndarray) or values.format == "csr":
        yield slice(None), values
        return
    genes, cells = values.shape
    for block in row_blocks(cells, values.nnz / max(cells, 1), _VALUES_AT_ONCE):
        starts = values.indptr[block.start : block.stop + 1]
        own = slice(starts[0], starts[-1])
        parts = values.data[own].astype(np.float64), values.indices[own], starts - starts[0]
        yield block, type(values)(parts, shape=(genes, len(starts) - 1))


def _factors(values: Values, genes: Rows, has_gaps: bool) -> Floats:
    """What brings the samples to one total. Unlike size factors, totals are each sample's own."""
    others = np.setdiff1d(np.arange(values.shape[0]), genes)  # Such as antibodies.
    totals = np.empty(values.shape[1])
    for samples, block in _blocks(values):
        totals[samples] = totals_of(block, has_gaps) - totals_of(block[others], has_gaps)
    unit = 1e6 if np.median(totals) >= LEAST_BULK_DEPTH else 1e4
    return unit / np.where(totals > 0, totals, np.inf)


def _scale_and_log(values: Any, factors: Floats) -> None:
    if not isinstance(values, np.ndarray):
        is_by_gene = values.format == "csr"
        factors = factors[values.indices] if is_by_gene else factors.repeat(np.diff(values.indptr))
    cells = stored(values)
    cells *= factors
    np.log1p(cells, out=cells)


def _product(weights: Any, values: Any) -> Floats:
    if isinstance(values, np.ndarray):
        return np.asarray(weights @ values)
    # SciPy would bring the values into the format of the weights.
    return np.asarray((weights.asformat(values.format) @ values).toarray())
