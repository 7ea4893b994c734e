"""Which columns of an annotation table hold the genes, the terms and the terms' names.

Every tool lays its table out differently and many write no header, so the values decide.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.wording import listed, some
from ._columns import BLANK, Column
from ._names import numbers_rows, plain

Finder = Callable[[Sequence[Iterable[str]]], Sequence[Mapping[str, tuple[str, ...]]]]
"""For some lists of names, the genes of the matrix that each name stands for."""
Splitter = Callable[[str], list[str]]

GO_ID = re.compile(r"GO[:_](\d{7})(?!\d)", re.IGNORECASE)
_TERM_ID = r"[A-Za-z]+[:_-]?[A-Za-z]*-?\d{4,}"
_TERM_IDS = re.compile(rf"{_TERM_ID}([,;| ]+{_TERM_ID})*[,;| ]*")
_TERM_HEADING = re.compile(r".*(term|pathway|geneset|module|regulon)s?(id|name)?|set(name)?|gsname")
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?", re.IGNORECASE)
_NO_NAME = re.compile(
    rf"{_NUMBER.pattern}|(?-i:[A-Z]+)[:_-]?\d{{3,}}|GO:.*|https?:.*", re.IGNORECASE
)
_NEGATED = re.compile(
    r"([a-z_]+\|)?NOT([ |_][a-z_ |]+)?"
    r"|(?i:(does )?not[ |_](involved|located|enables|part|act|contrib|coloc|ha[sv])[a-z_ ]*)"
)
_GENE_SEPARATOR = re.compile(r"[,;|/ ]+")


def gene_column(columns: list[Column], find: Finder, notes: list[str]) -> tuple[Column, Splitter]:
    """The column that names most genes of the matrix, and how its cells are split into names."""
    varied = [column for column in columns if not column.mostly(GO_ID.search)] or columns
    varied = [c for c in varied if not numbers_rows(c.heading, c.cells)] or varied
    ways: list[tuple[Column, Splitter]] = [(column, whole) for column in varied]
    ways += [(c, _GENE_SEPARATOR.split) for c in varied if c.mostly(_GENE_SEPARATOR.search)]
    found = find([{name for cell in c.cells for name in split(cell)} for c, split in ways])
    # Sentences split into words can name a gene by chance, so a list has to do clearly better.
    sizes = [
        len(set(genes.values())) / (1 if split is whole else 2)
        for (_, split), genes in zip(ways, found, strict=True)
    ]
    if not max(sizes):  # The likeliest ids then, for the message that says so.
        ids = [
            c for c in varied if not c.mostly(lambda cell: " " in cell or _NUMBER.fullmatch(cell))
        ]
        most = max(len(column.cells) for column in ids or varied)
        return next(c for c in ids or varied if 4 * len(c.cells) > most), whole
    best = sizes.index(max(sizes))
    for other, (column, split) in enumerate(ways):
        if other != best and split is ways[best][1] is whole and 2 * sizes[other] > sizes[best]:
            own = ways[best][0]
            pairs = [
                (found[best].get(own.cells[a]), found[other].get(column.cells[b]))
                for a, b in zip(*own.pairs(column), strict=True)
            ]
            agree = [a == b for a, b in pairs if a and b]
            if 2 * sum(agree) < len(agree):
                best, other = sorted([best, other])
                notes.append(f"the genes from {ways[best][0]}, not from {ways[other][0]}")
                break
    return ways[best]


def term_columns(
    columns: list[Column], genes: Column, lists_genes: bool, name: str, notes: list[str]
) -> tuple[list[Column], Splitter]:
    """The columns of terms: GO ids, or else the finest way in which the table groups its genes."""
    others = [column for column in columns if column is not genes]
    go = [column for column in others if column.mostly(GO_ID.search)]
    choices = [c for c in others if c not in go and not negated_rows([c]).any()]
    if go or len(choices) > 1:
        choices = [c for c in choices if lists_genes or _groups(c, genes)]
        words = [c for c in choices if not c.mostly(_NUMBER.fullmatch)]
        choices = words if words or go else choices
    split: Splitter
    if go:
        terms, split = go, _go_ids
        choices = [c for c in choices if not c.mostly(lambda cell: len(cell) <= 3)]  # Evidence.
        if go[1:]:
            notes.append(f"GO terms from all of {some([column.name for column in go])}")
    elif choices:
        first = _named_terms(choices, name)
        known = set(first.cells)
        terms = [c for c in others if c is first or _continues(c, first, known)]
        split = _splitter(first)
    else:
        raise InputError(
            f"{name} must be a GMT file, or a table with a column of genes and a column of terms. "
            f"It seems to have genes in {genes}, but no other column groups them."
        )
    rivals = [c for c in choices if c not in terms and not _says_nothing_more(c, terms[0])]
    if rivals:
        passed = some([column.name for column in rivals])
        notes.append(f"the terms from {terms[0]}, not from {passed}")
    return terms, split


def _named_terms(choices: list[Column], name: str) -> Column:
    headed = [c for c in choices if _TERM_HEADING.fullmatch(plain(c.heading))]
    coded = [c for c in headed or choices if c.mostly(_TERM_IDS.fullmatch)]
    choices = coded or headed or choices
    for column in choices:
        known = set(column.cells)
        if all(column.decides(other) or _continues(other, column, known) for other in choices):
            return column
    raise InputError(
        f"The terms of {name} could be in {listed([str(column) for column in choices])}. "
        "Keep one of these columns, or write term above the right one and no other."
    )


def _groups(column: Column, genes: Column) -> bool:
    """Whether genes share its values, as they do not share their symbols or positions."""
    sizes = np.bincount(column.pairs(genes)[0])
    if 5 * sizes[sizes > 2].sum() > sizes.sum():
        return True
    split = _splitter(column)  # Lists of terms can all differ, though the terms recur.
    return column.mostly(lambda cell: split(cell)[1:])


def _continues(column: Column, first: Column, known: set[str]) -> bool:
    """Whether it has further terms of the same genes, in a table with a gene on each line."""
    return (
        column.number > first.number
        and not column.mostly(_NUMBER.fullmatch)
        and column.mostly(known.__contains__)
    )


def _says_nothing_more(column: Column, terms: Column) -> bool:
    return column.filled.sum() < 2 or terms.decides(column)


def _splitter(column: Column) -> Splitter:
    """Names can hold commas, so a mark parts terms only if that leaves fewer different ones."""
    if column.mostly(_TERM_IDS.fullmatch):
        return partial(_split_at, r"[,;| ]")
    ways: list[Splitter] = [whole, partial(_split_at, "[;|]"), partial(_split_at, "[,;|]")]
    cells = list(compress(column.cells, column.filled))
    return min(ways, key=lambda split: len({part for cell in cells for part in split(cell)}))


def _split_at(marks: str, cell: str) -> list[str]:
    parts = map(str.strip, re.split(marks, cell))
    return [part for part in parts if part.casefold() not in BLANK]


def whole(cell: str) -> list[str]:
    return [cell]


def _go_ids(cell: str) -> list[str]:
    return [f"GO:{number}" for number in GO_ID.findall(cell)]


def names_of_terms(columns: list[Column], terms: Column, split: Splitter) -> dict[str, str]:
    """From the first column that has a text of its own for each term."""
    alone = [found[0] if len(found := split(cell)) == 1 else "" for cell in terms.cells]
    for column in columns:
        if not column.mostly(_NO_NAME.fullmatch) and terms.decides(column):
            pairs = zip(*terms.pairs(column), strict=True)
            named = [(alone[a], column.cells[b]) for a, b in pairs if alone[a] and column.filled[b]]
            names = dict(sorted(named, reverse=True))
            # One letter is an aspect, even where each term happens to have another.
            if len({text for text in names.values() if text[1:]}) > 0.8 * len(names):
                return names
    return {}


def negated_rows(columns: list[Column]) -> NDArray[np.bool_]:
    """The rows which say that a gene does NOT have the term."""
    negated = np.zeros(len(columns[0].codes) if columns else 1, dtype=bool)
    for column in columns:
        if len(column.cells) < 200:
            says_not = np.array([bool(_NEGATED.fullmatch(cell)) for cell in column.cells])
            negated |= says_not[column.codes]
    return negated
