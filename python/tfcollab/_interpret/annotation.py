"""Gene sets among the genes that were analysed."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.digests import file_checksum
from .._base.errors import InputError
from .._base.wording import count, some
from .._prepare.matching import AMBIGUOUS, Lookup, gene_key
from ..io._gene_sets import read_gene_sets

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SMALLEST_SET = 3
FEW_ANNOTATED = 0.1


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
    holds = ones(np.arange(len(terms)).repeat(sizes)[known], rows[known], len(terms), len(ids))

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


def ones(rows: NDArray[Any], columns: NDArray[Any], height: int, width: int) -> csr_array:
    from scipy.sparse import csr_array

    present = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(height, width))
    counted: csr_array = present.astype(np.int32)
    return counted
