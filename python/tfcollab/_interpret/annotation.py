"""Gene sets among the genes that were analysed."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.digests import file_checksum
from .._base.errors import InputError
from .._base.wording import count, some
from .._prepare.gene_names import GeneNames
from ..io._gene_sets import read_gene_sets
from ..io._ontology import read_ontology, with_packed_names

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


def annotate(gene_sets: Any, labels: pd.DataFrame, ontology: Any = None) -> Annotation:
    """Read gene sets, and find their genes in ``labels`` by id, symbol or alias."""
    names = GeneNames.of_labels(labels)
    sets = read_gene_sets(gene_sets, names.find)
    if ontology is not None:
        sets = read_ontology(ontology).propagated(sets)
    sets = names.within(with_packed_names(sets), "the gene sets")
    usable = np.flatnonzero(np.diff(sets.holds.indptr) >= SMALLEST_SET)
    if not len(usable):
        raise InputError(
            f"No gene set holds {SMALLEST_SET} genes of the matrix: the largest of "
            f"{count(len(sets.terms), 'set')} ({some(sets.terms, 3)}) has "
            f"{np.diff(sets.holds.indptr).max(initial=0)}."
        )
    table = pd.DataFrame({"term": np.array(sets.terms, dtype=object)[usable]})
    table["description"] = [sets.descriptions.get(term, "") for term in table["term"]]
    holds = sets.holds[usable].astype(np.int32)
    annotated = np.count_nonzero(np.bincount(holds.indices))
    covered = f"{annotated:,} of the {len(labels):,} genes analysed"
    few = [f"The gene sets cover only {covered}, so enrichment can miss much."]
    using = f"Using {count(len(table), 'gene set')} of {len(sets.terms):,}, which cover {covered}."
    warnings = sets.warnings + few * bool(annotated < FEW_ANNOTATED * len(labels))
    source = _checksum(gene_sets, table, holds)
    return Annotation(table, holds, source, " ".join([using, *sets.steps]), warnings)


def _checksum(source: Any, terms: pd.DataFrame, holds: csr_array) -> dict[str, Any]:
    if isinstance(source, str | PathLike) and (path := Path(source).expanduser()).is_file():
        return file_checksum(path)
    digest = hashlib.sha256(repr(terms.to_numpy().tolist()).encode())
    for part in (holds.indptr, holds.indices):
        digest.update(part.astype("<i8").data)
    return {"file": None, "sha256": digest.hexdigest()}


def ones(rows: NDArray[Any], columns: NDArray[Any], height: int, width: int) -> csr_array:
    from scipy.sparse import csr_array

    present = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(height, width))
    counted: csr_array = present.astype(np.int32)
    return counted
