"""Gene sets, from a GMT file, a GAF file or any table that gives each gene's terms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.matrix import text_ids
from .._base.wording import count
from ._columns import BLANK, Column, columns_of_frame, columns_of_rows, incidence, unquoted
from ._names import NO, YES, plain
from ._tables import rows_in
from ._term_tables import (
    GO_ID,
    Finder,
    gene_column,
    names_of_terms,
    negated_rows,
    term_columns,
    whole,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GAF_COLUMNS = _ID, _SYMBOL, _QUALIFIER, _TERM, _SYNONYMS = 1, 2, 3, 4, 10
_WEIGHT = re.compile(r",\d\.\d+$")  # Enrichr writes SOX2,1.0.


@dataclass(eq=False)
class GeneSets:
    """Sets as their source spells them.

    Attributes
    ----------
    genes
        A row for each gene: its ``id`` and, from some sources, a ``symbol``, and further
        ``ids`` and ``aliases`` joined by "|".
    holds
        Terms by genes. A term may have several rows.
    """

    terms: list[str]
    genes: pd.DataFrame
    holds: csr_array
    descriptions: dict[str, str] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_gene_sets(source: Any, find: Finder) -> GeneSets:
    """From a file, a table or a mapping of terms to genes. ``find`` tells a table's genes."""
    if isinstance(source, GeneSets):
        return source
    if isinstance(source, Mapping):
        for term, genes in source.items():
            if isinstance(genes, str) or not isinstance(genes, Iterable):
                raise InputError(f"The gene set {term!r} must be a list of ids, not {genes!r}.")
        lists = (text_ids(pd.Index(list(genes))).tolist() for genes in source.values())
        names, holds = incidence(lists)
        return GeneSets(list(map(str, source)), _with_ids(names), holds)
    if isinstance(source, pd.Series | pd.DataFrame):
        if source.ndim == 1 or source.shape[1] < 2 or not isinstance(source.index, pd.RangeIndex):
            source = source.reset_index(allow_duplicates=True)
        return from_table(columns_of_frame(source), "gene_sets", find)
    if not isinstance(source, str | PathLike):
        raise InputError("gene_sets must be a file, a table or a mapping from terms to genes.")

    path = Path(source).expanduser()
    is_gmt = ".gmt" in path.name.lower()
    rows = rows_in(path)
    head = list(islice(rows, 200))
    rows = chain(head, rows)
    if is_gaf(head):
        return from_gaf(rows, path.name)
    if is_gmt or _is_gmt(head, find):
        return _from_gmt(rows)
    return from_table(columns_of_rows(rows), path.name, find)


def _with_ids(names: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame({"id": list(names)}, dtype=object)


def _is_gmt(rows: list[list[str]], find: Finder) -> bool:
    """Whether each line is a set of its own, and not one gene under a name or two."""
    firsts = {row[0] for row in rows}
    if len(firsts) < 0.9 * len(rows) or all(len(row) <= 3 for row in rows):
        return False
    lines = [list(map(unquoted, row[:200])) for row in rows]
    if sum(any(map(GO_ID.search, line[2:])) for line in lines) > len(lines) / 10:
        return False
    (found,) = find([set(chain(*lines))])
    if not found:
        return len(set(map(len, lines))) > 2 or len(lines) == 1
    # A table has its genes in a few columns, and a GMT file in any after the second.
    places = {at for line in lines for at, cell in enumerate(line) if cell in found}
    most = max(len({found[cell] for cell in line[2:] if cell in found}) for line in lines)
    return most > 2 and (len(places) > 5 or 2 * len(places) > max(map(len, lines)))


def _from_gmt(rows: Iterator[list[str]]) -> GeneSets:
    terms, descriptions = [], {}

    def members() -> Iterator[list[str]]:
        for row in rows:
            if len(row) > 2 and (term := unquoted(row[0])):
                terms.append(term)
                # MSigDB has a link here, and other sources a placeholder.
                about = unquoted(row[1])
                if about.casefold() not in BLANK and not about.startswith(("http:", "https:")):
                    descriptions[term] = about
                yield row[2:]

    names, holds = incidence(members())
    genes = _with_ids(_WEIGHT.sub("", unquoted(name)) for name in names)
    return GeneSets(terms, genes, holds, descriptions)


def is_gaf(rows: list[list[str]]) -> bool:
    """The Gene Ontology's own format, whose eighth column names other genes than the row's."""
    fits = [len(r) > 12 and GO_ID.search(r[_TERM]) and unquoted(r[8]) in "PFC" for r in rows]
    return 2 * sum(map(bool, fits)) > len(rows)


def from_gaf(rows: Iterator[list[str]], name: str) -> GeneSets:
    ids, symbols, qualifiers, terms, synonyms = columns_of_rows(rows, _GAF_COLUMNS)
    negated = negated_rows([qualifiers])
    sets = _sets(
        ids.parts(whole), [terms.parts(lambda cell: [cell] * bool(GO_ID.match(cell)))], negated
    )
    for heading, column in (("symbol", symbols), ("aliases", synonyms)):
        # Sorted, so that where a gene's rows disagree their order does not decide.
        pairs = zip(*ids.pairs(column), strict=True)
        named = dict(sorted((ids.cells[a], column.cells[b]) for a, b in pairs))
        sets.genes[heading] = [named[gene] for gene in sets.genes["id"]]
    sets.steps += _left_out(negated, name)
    return sets


def from_table(columns: list[Column], name: str, find: Finder, only_go: bool = False) -> GeneSets:
    columns = [column for column in columns if column.filled.any()]
    if not columns:
        raise InputError(f"{name} has no rows.")
    notes: list[str] = []
    genes, split_genes = gene_column(columns, find, notes)
    if ticks := _ticked([column for column in columns if column is not genes]):
        sets = _sets(genes.parts(split_genes), ticks, np.zeros(len(genes.codes), dtype=bool))
        return replace(sets, warnings=[f"In {name}, took {note}." for note in notes])
    terms, split = term_columns(
        columns, genes, split_genes is not whole, name, [] if only_go else notes
    )
    others = [column for column in columns if column is not genes and column not in terms]
    negated = np.broadcast_to(negated_rows(others), len(genes.codes))
    sets = _sets(genes.parts(split_genes), [column.parts(split) for column in terms], negated)
    sets.descriptions = names_of_terms(others, terms[0], split) if len(terms) == 1 else {}
    sets.warnings += [f"In {name}, took {note}." for note in notes] + _left_out(negated, name)
    return sets


def _ticked(columns: list[Column]) -> list[tuple[list[str], csr_array]]:
    """The set of each column, if all of them say yes or no under a set's name."""
    if not all(c.heading and set(map(plain, c.sample)) <= YES | NO for c in columns):
        return []

    def ticks(column: Column) -> tuple[list[str], csr_array]:
        return column.parts(lambda cell: [column.heading] * (plain(cell) in YES))

    return list(map(ticks, columns))


def _sets(
    genes: tuple[list[str], csr_array],
    terms: list[tuple[list[str], csr_array]],
    negated: NDArray[np.bool_],
) -> GeneSets:
    """From the genes and the terms that each row has."""
    from scipy.sparse import csr_array, vstack

    rows = np.flatnonzero(~negated)
    names, of_rows = genes[0], genes[1][rows]
    holds = csr_array(vstack([held[rows].T.tocsr() @ of_rows for _, held in terms], format="csr"))
    return GeneSets([term for found, _ in terms for term in found], _with_ids(names), holds)


def _left_out(negated: NDArray[np.bool_], name: str) -> list[str]:
    said = f"Left out {count(int(negated.sum()), 'annotation')} that {name} qualifies by NOT."
    return [said] if negated.any() else []
