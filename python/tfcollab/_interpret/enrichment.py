"""Gene sets that hold more of a cluster's genes than chance would give them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from itertools import chain, pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base import fdr
from .._base.chunks import Floats
from .._base.digests import file_checksum
from .._base.errors import InputError
from .._base.fdr import SIGNIFICANT
from .._base.wording import count, some
from .._prepare.matching import AMBIGUOUS, Lookup, gene_key
from ..io._gene_sets import read_gene_sets
from .names import shown_names
from .shared import SHARED_BY

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Counts = NDArray[np.int64]
SMALLEST_SET = 3
FEW_ANNOTATED = 0.1
METHOD = (
    f"To describe a cluster, its shared genes (those listed by at least {SHARED_BY:.0%} of its "
    "TFs, and by two or more) and its TFs were compared with gene sets by the one-sided "
    "hypergeometric test, against all genes and all TFs analysed respectively, with "
    "Benjamini-Hochberg correction within each cluster. This was not taken as evidence for it."
)


@dataclass(frozen=True, eq=False)
class Annotation:
    """Gene sets among the genes that were analysed: ``holds`` is 1 for a term's genes."""

    terms: pd.DataFrame
    holds: csr_array
    source: dict[str, Any]
    step: str
    warnings: list[str]


def annotate(gene_sets: Any, labels: pd.DataFrame) -> Annotation:
    """Read gene sets, and find their genes in ``labels`` by id or else by symbol."""
    ids = labels.index.astype(str).tolist()
    by_id, by_symbol = Lookup(ids, gene_key), Lookup(labels["symbol"].tolist(), gene_key, ids)

    def find(name: str) -> str:
        return by_id.find(name) or by_symbol.find(name)

    sets = read_gene_sets(gene_sets, lambda name: find(name) not in ("", AMBIGUOUS))
    terms = sorted(sets.genes)
    sizes = [len(sets.genes[term]) for term in terms]
    listed = np.fromiter(chain(*map(sets.genes.__getitem__, terms)), object, sum(sizes))
    codes, names = pd.factorize(listed)
    rows = pd.Index(ids).get_indexer(pd.Index([find(name) for name in names]))[codes]
    known = rows >= 0
    holds = _ones(np.arange(len(terms)).repeat(sizes)[known], rows[known], len(terms), len(ids))

    usable = np.diff(holds.indptr) >= SMALLEST_SET
    if not usable.any():
        raise InputError(
            f"No gene set holds {SMALLEST_SET} genes of the matrix. The sets name "
            f"{some(names, 3) or 'no gene'}; the matrix has {some(ids, 3)}. Give a GMT file or "
            "a table of genes and terms with these ids, or add a table of symbols."
        )
    table = pd.DataFrame({"term": terms})[usable].reset_index(drop=True)
    table["description"] = [sets.descriptions.get(term, "") for term in table["term"]]
    holds = holds[np.flatnonzero(usable)]
    annotated = np.count_nonzero(np.bincount(holds.indices))
    covered = f"{annotated:,} of the {len(ids):,} genes analysed"
    few = [f"The gene sets cover only {covered}, so enrichment can miss much."]
    step = f"Using {count(len(table), 'gene set')} of {len(terms):,}, which cover {covered}."
    warnings = few if annotated < FEW_ANNOTATED * len(ids) else []
    return Annotation(table, holds, _checksum(gene_sets, table, holds), step, warnings)


def _checksum(source: Any, terms: pd.DataFrame, holds: csr_array) -> dict[str, Any]:
    if isinstance(source, str | PathLike) and (path := Path(source).expanduser()).is_file():
        return file_checksum(path)
    as_used = repr((terms.to_numpy().tolist(), holds.indptr.tolist(), holds.indices.tolist()))
    return {"file": None, "sha256": hashlib.sha256(as_used.encode()).hexdigest()}


def enrichment(
    annotation: Annotation,
    shared: pd.DataFrame,
    members: pd.DataFrame,
    tfs: pd.Series[str],
    labels: pd.DataFrame,
) -> pd.DataFrame:
    """The enriched terms of each cluster's shared genes, then of its TFs, best first."""
    tables = [
        _enriched(annotation, "shared_genes", shared["cluster"], shared["gene"], labels, labels),
        _enriched(
            annotation, "tfs", members["cluster"], members["tf"], labels.reindex(tfs), labels
        ),
    ]

    return pd.concat(tables).sort_values(["cluster", "of", "p_value", "term"], ignore_index=True)


def _enriched(
    annotation: Annotation,
    of: str,
    clusters: pd.Series[int],
    genes: pd.Series[str],
    background: pd.DataFrame,
    labels: pd.DataFrame,
) -> pd.DataFrame:
    total, holds = len(background), annotation.holds
    if background is not labels:
        holds = holds[:, labels.index.get_indexer(background.index)]
    numbers, columns = clusters.to_numpy(), background.index.get_indexer(pd.Index(genes))
    drawn = _ones(numbers, columns, numbers.max(initial=0) + 1, total)
    set_sizes, query_sizes = (np.diff(m.indptr).astype(np.int64) for m in (holds, drawn))
    # A term that covers most genes, such as the root of an ontology, says nothing.
    tested = (set_sizes >= SMALLEST_SET) & (2 * set_sizes <= total)

    overlaps = (drawn @ holds.T).tocoo()
    cluster, term, overlap = overlaps.row, overlaps.col, overlaps.data.astype(np.int64)
    # At or below its expectation an overlap has p >= 1/2, which cannot change a small q-value.
    above = tested[term] & (overlap * total > set_sizes[term] * query_sizes[cluster])
    cluster, term, overlap = cluster[above], term[above], overlap[above]
    cases = np.stack([overlap, set_sizes[term], query_sizes[cluster]])
    starts = np.searchsorted(cluster, np.arange(len(query_sizes) + 1))
    p_value, q_value = _tails(cases, total, starts, tested.sum())

    kept = (q_value <= SIGNIFICANT) & (overlap >= 2)
    cluster, term, overlap = cluster[kept], term[kept], overlap[kept]
    both = drawn[cluster].multiply(holds[term]).tocsr().sorted_indices()
    names = shown_names(background)[both.indices].tolist()
    return pd.DataFrame(
        {
            "cluster": cluster.astype(np.int64),
            "of": of,
            **{name: column.to_numpy()[term] for name, column in annotation.terms.items()},
            "overlap": overlap,
            "query_size": query_sizes[cluster],
            "set_size": set_sizes[term],
            "background": total,
            "fold_enrichment": overlap * total / (set_sizes[term] * query_sizes[cluster]),
            "p_value": p_value[kept],
            "q_value": q_value[kept],
            "genes": np.array([", ".join(names[a:b]) for a, b in pairwise(both.indptr)], object),
        }
    )


def _tails(
    cases: Counts, total: int, starts: NDArray[np.intp], tests: int
) -> tuple[Floats, Floats]:
    """Hypergeometric p- and q-values for columns of overlap, set size and query size.

    Each cluster's cases begin at one of ``starts``. Those that cannot be significant get 1.
    """
    from scipy.stats import hypergeom

    def corrected(p_values: Floats) -> Floats:
        parts = (fdr.from_p_values(p_values[a:b], tests) for a, b in pairwise(starts))
        return np.concatenate(list(parts))

    # A tail is slow to sum, and no less than its first term, which rules out most cases.
    first_terms = np.exp(hypergeom.logpmf(cases[0], total, cases[1], cases[2]))
    possible, p_values = corrected(first_terms) <= SIGNIFICANT * 1.001, np.ones(cases.shape[1])
    (overlap, marked, drawn), case = np.unique(cases[:, possible], axis=1, return_inverse=True)
    p_values[possible] = hypergeom.sf(overlap - 1, total, marked, drawn)[case.ravel()]
    return p_values, corrected(p_values)


def _ones(rows: NDArray[Any], columns: NDArray[Any], height: int, width: int) -> csr_array:
    from scipy.sparse import csr_array

    present = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(height, width))
    ones: csr_array = present.astype(np.int32)
    return ones
