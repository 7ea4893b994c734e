"""Gene sets, from a GMT file or from a table that gives each gene's terms."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.matrix import text_ids
from ._files import read_text
from ._names import MISSING
from ._tables import rows_of

# Annotation tools list a gene's terms in one cell. Only ids are split: a name can hold a comma.
_TERM_ID = r"[A-Za-z]+[:_]?[A-Za-z]*\d{4,}"
_SEVERAL_TERMS = re.compile(rf"{_TERM_ID}([,;| ]+{_TERM_ID})+[,;| ]*")
_NO_TERM = {*MISSING, "-", "--", "---"}
_MOST_COLUMNS = 20


@dataclass(frozen=True)
class GeneSets:
    """The ``genes`` of each term, as the source spells them, and the ``descriptions`` it gives."""

    genes: Mapping[str, list[str]]
    descriptions: Mapping[str, str]


def read_gene_sets(source: Any, is_gene: Callable[[str], bool]) -> GeneSets:
    """From a file, a table or a mapping of terms to genes. ``is_gene`` finds a table's genes."""
    if isinstance(source, Mapping):
        for term, genes in source.items():
            if isinstance(genes, str) or not isinstance(genes, Iterable):
                raise InputError(f"The gene set {term!r} must be a list of ids, not {genes!r}.")
        return GeneSets({str(term): _texts(genes) for term, genes in source.items()}, {})
    if isinstance(source, pd.Series) or (isinstance(source, pd.DataFrame) and source.shape[1] < 2):
        source = source.reset_index(allow_duplicates=True)
    if isinstance(source, pd.DataFrame):
        return _from_table([_texts(column) for _, column in source.items()], "gene_sets", is_gene)
    if not isinstance(source, str | PathLike):
        raise InputError("gene_sets must be a file, a table or a mapping from terms to genes.")

    path = Path(source).expanduser()
    text = read_text(path)[0].decode()
    if ".gmt" in path.name.lower() or _is_gmt(text, is_gene):
        return _from_gmt(text)
    rows = rows_of(text, path, spaces=True)
    width = max(map(len, rows))
    columns = [
        [row[at] if at < len(row) else "" for row in rows]
        for at in range(min(width, _MOST_COLUMNS))
    ]
    return _from_table(columns, str(path), is_gene)


def _texts(ids: Iterable[Any]) -> list[str]:
    return text_ids(pd.Index(list(ids))).tolist()


def _is_gmt(text: str, is_gene: Callable[[str], bool]) -> bool:
    """Whether it is wide, unless each line names one gene, perhaps by both id and symbol."""
    lines = text.split("\n", 1000)[:1000]
    rows = [line.rstrip().split("\t", 200) for line in lines if not line.startswith("#")]
    wide = any(len(row) > 3 for row in rows)
    return wide and max(sum(map(is_gene, set(row))) for row in rows) not in (1, 2)


def _from_gmt(text: str) -> GeneSets:
    genes: dict[str, list[str]] = defaultdict(list)
    descriptions = {}
    for line in text.split("\n"):
        cells = line.split("\t")
        if len(cells) > 2 and (term := _unquoted(cells[0])):
            genes[term] += cells[2:]
            # MSigDB has a link here, and other sources a placeholder.
            about = _unquoted(cells[1])
            if about.casefold() not in _NO_TERM and not about.startswith(("http:", "https:")):
                descriptions[term] = about
    return GeneSets(genes, descriptions)


def _unquoted(cell: str) -> str:
    return cell.strip().strip('"')


def _holds_term_ids(column: list[str], is_gene: Callable[[str], bool]) -> bool:
    cells = [cell for cell in column[:1000] if cell.casefold() not in _NO_TERM]
    coded = [c for c in cells if re.fullmatch(_TERM_ID, c) or _SEVERAL_TERMS.fullmatch(c)]
    return 2 * len(coded) > len(cells) and not any(map(is_gene, coded))


def _from_table(columns: list[list[str]], name: str, is_gene: Callable[[str], bool]) -> GeneSets:
    """Genes and terms in any order, and perhaps a column that describes the terms."""
    columns = [column for column in columns if any(column)]
    known = [sum(map(is_gene, set(column))) for column in columns]
    ids = columns.pop(known.index(max(known))) if columns else []
    coded = [at for at, column in enumerate(columns) if _holds_term_ids(column, is_gene)]
    if not columns or (len(columns) > 2 and len(coded) != 1):
        raise InputError(
            f"{name} must be a GMT file, or a table with a column of genes, a column of terms "
            "and at most one more, which describes the terms."
        )
    terms = columns.pop(coded[0] if len(coded) == 1 else 0)
    if len(columns) > 1:  # Of several, only one with a text for each term can describe them.
        columns = [c for c in columns if len(set(zip(terms, c, strict=True))) == len(set(terms))]
    abouts = max(columns, key=lambda column: len(set(column)), default=terms)
    genes: dict[str, list[str]] = defaultdict(list)
    descriptions = {}
    for gene, cell, about in zip(ids, terms, abouts, strict=True):
        if _SEVERAL_TERMS.fullmatch(cell):
            for term in re.findall(_TERM_ID, cell):
                genes[term].append(gene)
        elif cell.casefold() not in _NO_TERM:
            genes[cell].append(gene)
            if about != cell:
                descriptions[cell] = about
    return GeneSets(genes, descriptions)
