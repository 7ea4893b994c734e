"""Which genes each TF binds, from a table of pairs or a set of genes per TF."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.wording import some
from ._columns import Column, columns_of_frame, columns_of_rows
from ._gene_sets import GeneSets, read_gene_sets
from ._names import describes_genes, plain
from ._tables import rows_in
from ._term_tables import Finder, whole
from ._tf_lists import names_targets, names_tfs

_SEPARATORS = re.compile(r"\s*[,;|]\s*")


def read_targets(source: Any, find: Finder, tfs: Collection[str]) -> GeneSets:
    """Sets of genes, whose terms name the TFs as the source does."""
    if isinstance(source, pd.DataFrame):
        has_ids = not pd.api.types.is_integer_dtype(source.index)
        columns = columns_of_frame(source.reset_index(allow_duplicates=True) if has_ids else source)
    elif isinstance(source, Mapping):
        return read_gene_sets(source, find)
    elif not isinstance(source, str | PathLike):
        raise InputError("targets must be a file, a table or a mapping from TFs to genes.")
    elif ".gmt" in (path := Path(source).expanduser()).name.lower():
        return read_gene_sets(path, find)
    else:
        columns = columns_of_rows(rows_in(path))
    regulators, targets = _tf_and_target(columns, find, tfs)
    (terms, of_rows), (genes, in_rows) = regulators.parts(whole), targets.parts(_SEPARATORS.split)
    return GeneSets(terms, pd.DataFrame({"id": genes}, dtype=object), of_rows.T.tocsr() @ in_rows)


def _tf_and_target(
    columns: list[Column], find: Finder, tfs: Collection[str]
) -> tuple[Column, Column]:
    """Headings decide; without them, TFs are most at home in one column and genes in another."""
    usable = [column for column in columns if not describes_genes(column.heading)]
    found = find([{p for cell in c.cells for p in _SEPARATORS.split(cell)} for c in usable])
    genes = {column: set(ids.values()) for column, ids in zip(usable, found, strict=True) if ids}
    share = {
        column: sum(any(gene in tfs for gene in ids) for ids in matched) / len(matched)
        for column, matched in genes.items()
    }

    def role(column: Column) -> int:
        name = plain(column.heading).removesuffix("genesymbol")
        return names_tfs(name) - names_targets(name)

    with_tfs = [column for column in genes if share[column] and role(column) >= 0]
    if regulators := max(with_tfs, key=lambda c: (role(c), share[c]), default=None):
        others = [c for c in genes if role(c) <= 0 and genes[c] != genes[regulators]]
        others = others or [c for c in genes if role(c) <= 0 and c is not regulators]
        if others:
            return regulators, max(others, key=lambda c: (-role(c), len(genes[c])))
    raise InputError(
        "The table of targets needs a column of TFs and a column of genes, with ids or symbols of "
        f"the matrix, but no {'other column has genes' if with_tfs else 'column has its TFs'}. "
        f"It has {some(columns, 4) or 'no rows'}."
    )
