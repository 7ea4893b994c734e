"""From what a user asks about to genes of the result."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.matrix import text_ids
from .._base.wording import count, examples, some
from .._prepare.matching import match_columns
from ..io._names import describes_genes, numbers_rows
from ..io._tables import as_text, heading_row, read_rows, table_of, with_index
from .annotation import Annotation
from .names import Directory, term_names

_BETWEEN = re.compile(r"[\s,;]+")
SUGGESTED, FEWEST_GENES = 5, 5


@dataclass(frozen=True)
class Query:
    """The rising ``rows`` of the genes in ``labels``, and how they came about, in words."""

    rows: NDArray[np.intp]
    said: str
    missing: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    name: str = ""
    """Of the gene set, if one was asked for."""


def gene_set_tables(annotation: Annotation) -> dict[str, pd.DataFrame]:
    """The gene sets as a result keeps them. They can hold millions of genes, so those are rows."""
    holds = annotation.holds
    return {
        "gene_sets": annotation.terms.assign(size=np.diff(holds.indptr).astype(np.int64)),
        "gene_set_rows": pd.DataFrame({"row": holds.indices.astype(np.int32)}),
    }


@dataclass(frozen=True, eq=False)
class Asker:
    """Knows a result's genes and, if it has them, its gene sets."""

    names: Directory
    sets: pd.DataFrame | None
    set_rows: pd.DataFrame | None

    def ask(self, genes: Any) -> Query:
        if isinstance(genes, Query):
            return genes
        if isinstance(genes, str | PathLike):
            path = os.path.expanduser(genes)  # noqa: PTH111  # Path's raise on a name too long.
            if not isinstance(genes, str) or (os.path.exists(path) and not os.path.isdir(path)):  # noqa: PTH110, PTH112
                return self._among(_columns_of(Path(path)))
            return self._of_text(genes.strip())
        if (
            isinstance(genes, pd.Series)
            and genes.dtype.kind == "f"
            and genes.index.dtype.kind == "O"
        ):
            genes = genes.to_frame()  # Fold changes, for example, by gene.
        if isinstance(genes, pd.DataFrame):
            numbered = genes.index.name is None and pd.api.types.is_integer_dtype(genes.index)
            table = genes.reset_index(drop=True) if numbered else genes
            return self._among(_naming(as_text(with_index(table))))
        if isinstance(genes, pd.Series) and pd.api.types.is_bool_dtype(genes):
            genes = genes.index[genes.fillna(False)]
        if not isinstance(genes, Iterable):
            raise InputError(f"genes must be a list, a file or a gene set's name, not {genes!r}.")
        return self._among([text_ids(pd.Index(list(genes))).tolist()])

    def _among(self, columns: list[list[str]]) -> Query:
        """The genes of the column that has most."""
        if not any(map(any, columns)):
            raise InputError("The list of genes is empty.")
        matched = list(zip(columns, match_columns(columns, self.names.lookups), strict=True))
        column, matches = max(matched, key=lambda pair: pair[1].size)
        for _, other in matched:
            taken = set(matches.found.values())
            more = [n for n, ids in other.found.items() if ids not in taken and not n.isdecimal()]
            if 2 * len(more) > other.size:
                raise InputError(
                    f"The table has different genes in two columns ({examples(matches.found)}, "
                    f"and {examples(more)}). Give one list, with a gene on each line."
                )
        genes, asked = self.names.labels.index, set(column) - {""}
        if not matches.found and not matches.unclear:
            raise InputError(
                f"None of the genes ({examples(asked)}) is among those analysed "
                f"({examples(genes)}). Use the same kind of id, or run with a table of symbols."
            )
        found = matches.found | (self.names.of_tfs(matches.unclear) if matches.unclear else {})
        missing, unclear = sorted(asked - found.keys()), sorted(matches.unclear - found.keys())
        if not found:
            raise InputError(f"Several genes go by {some(unclear)}. Give their ids.")
        said = f"Found {len(found):,} of {count(len(asked), 'gene')}."
        if absent := sorted(set(missing) - matches.unclear):
            said += f" Not among those analysed: {some(absent)}."
        warnings = matches.warnings("the list")
        warnings += [f"Left out {some(unclear)}: several genes go by each."] * bool(unclear)
        if guessed := [f"{n} for {found[n][0]}" for n in sorted(matches.unclear & found.keys())]:
            warnings.append(f"Several genes share a name, so took the TF: {some(guessed)}.")
        rows = np.unique([self._row[gene] for ids in found.values() for gene in ids])
        return Query(rows, said, missing, warnings)

    @cached_property
    def _row(self) -> dict[str, int]:
        return {gene: row for row, gene in enumerate(self.names.labels.index.tolist())}

    @cached_property
    def _terms(self) -> dict[str, list[int]]:
        """The sets that go by each accession or description."""
        terms: dict[str, list[int]] = {}
        for column in ("term", "description") if self.sets is not None else ():
            assert self.sets is not None
            for at, name in enumerate(self.sets[column].tolist()):
                terms.setdefault(_term_key(name), []).append(at)
        terms.pop("", None)
        return terms

    def _of_text(self, text: str) -> Query:
        """The name of a gene set, or else genes with commas or spaces between them."""
        if found := self._terms.get(_term_key(text)):
            return self._of_set(text, found)
        words = [word for word in _BETWEEN.split(text) if word]
        whole, split = (self.names.of_tfs(names) for names in ([text], words))
        # "cell wall" is no list of genes, though CELL is one.
        is_list = 2 * len(split) > len(words) or (split and re.search(r"[,;]", text))
        if whole or not words or (is_list and not (words[1:] and self._containing(text))):
            return self._among([[text] if whole else words])
        problem = f"{text[:100]!r} is no file, gene or gene set of this result."
        if self.sets is None:
            raise InputError(f"{problem} It has no gene sets: to ask by name, run with gene_sets.")
        close = self._containing(text) or [
            self._terms[key][0] for key in get_close_matches(_term_key(text[:200]), self._terms)
        ]
        names = term_names(self.sets.iloc[close[:SUGGESTED]]).unique()
        hint = f" Did you mean {' or '.join(map(repr, names))}?" if close else ""
        raise InputError(problem + hint)

    def _containing(self, text: str) -> list[int]:
        """The sets whose names hold all these words, the shortest names first."""
        words = _term_key(text).split()
        keys = [key for key in self._terms if all(word in key for word in words)]
        return [self._terms[key][0] for key in sorted(keys, key=len)]

    def _of_set(self, text: str, found: list[int]) -> Query:
        assert self.sets is not None and self.set_rows is not None
        terms, sizes = self.sets["term"].to_numpy(), self.sets["size"].to_numpy()
        at, *others = [at for at in found if terms[at] == text] or sorted(set(found))
        if others:
            raise InputError(f"{text!r} could be {some(terms[[at, *others]])}. Give one of these.")
        start, about = sizes[:at].sum(), self.sets["description"].iloc[at]
        rows = self.set_rows["row"].to_numpy()[start : start + sizes[at]].astype(np.intp)
        name = f"{terms[at]} ({about})" if about else terms[at]
        said = f"The gene set {name} has {len(rows):,} of the genes analysed."
        # "secondary cell wall" is a tiny set of its own, and seldom the one that was meant.
        close = self._containing(text) if sizes[at] < FEWEST_GENES else []
        if larger := [other for other in close if sizes[other] >= FEWEST_GENES][:SUGGESTED]:
            names = term_names(self.sets.iloc[larger]).unique()
            said += f" Did you mean {' or '.join(map(repr, names))}?"
        return Query(np.sort(rows), said, name=term_names(self.sets.iloc[[at]]).iloc[0])


def _term_key(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.casefold())).strip()


def _columns_of(path: Path) -> list[list[str]]:
    rows = read_rows(path, spaces=True)
    if len(rows) == 1:  # All on one line.
        return [rows[0] if rows[0][1:] else rows[0][0].split()]
    return _naming(table_of(rows, heading_row(rows)))


def _naming(table: pd.DataFrame) -> list[list[str]]:
    """The columns that could name genes: row numbers and lengths would match Entrez ids."""
    columns = {str(name): column.tolist() for name, column in table.items()}
    naming = [
        c for name, c in columns.items() if not (numbers_rows(name, c) or describes_genes(name))
    ]
    return naming or list(columns.values())
