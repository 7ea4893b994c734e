"""Telling the genes from rows that describe the samples, such as their age or RNA quality."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from .._base.chunks import Rows, dense_rows
from .._base.journal import Journal
from .._base.matrix import Matrix
from .._base.wording import count, some
from ._glance import LONGEST_LOGGED_TAIL, USUAL_LOGGED
from ._names import names_trait, shape
from ._samples import Flags
from ._source import Source

_MOST_TRAITS = 50
_WORDS = re.compile(r"[A-Za-z][a-z]+([ ._]\S+)*")


def genes_only(source: Source, tfs: Collection[str], turned: bool, journal: Journal) -> Source:
    """With such rows moved to the sample sheet. `turned` says that they were columns."""
    matrix = source.matrix
    if len(matrix.genes) < 30:
        return source
    ids = matrix.genes.tolist()
    others = np.arange(0, len(ids), 1 + len(ids) // 100)
    coded = np.mean([bool(re.search(r"\d{3}", ids[row])) for row in others]) >= 0.85
    # Among ids such as AT1G01010 any short number stands out, and among symbols only none.
    plain = re.findall(
        r"\n(?![^\n]*\d\d)(.+)" if coded else r"\n([^\d\n]+)$", "\n" + "\n".join(ids), re.M
    )
    if coded and turned:  # Such a table often has traits, so there any rare form of name counts.
        forms = Counter(shapes := list(map(shape, ids)))
        plain += [name for name, form in zip(ids, shapes, strict=True) if forms[form] == 1]
    suspects = set(plain).difference(tfs)
    if not suspects or not len(rows := np.flatnonzero(matrix.genes.isin(suspects))):
        return source
    names = matrix.genes[rows]
    stand_out = coded and len(rows) <= min(_MOST_TRAITS, len(ids) // 8)
    worded = np.array([bool(_WORDS.fullmatch(name)) for name in names])
    foreign = _foreign(matrix, rows, others)
    is_trait = np.array(list(map(names_trait, names))) | (stand_out & turned & worded)
    if foreign.sum() <= _MOST_TRAITS:
        is_trait |= foreign & stand_out
        # Controls and RNA genes also stand out, but come in numbers.
        doubtful = (foreign | (stand_out & (worded | turned | (len(rows) <= 3)))) & ~is_trait
        if len(doubted := names[doubtful]):
            journal.warnings.append(
                f"Kept as genes, although they are unlike the others: {some(doubted)}. "
                "If they describe the samples, move them to the sample sheet."
            )
    if not is_trait.any():
        return source
    journal.set_aside("gene", names[is_trait], "describes the samples")
    journal.warnings.append(
        f"Moved {count(int(is_trait.sum()), 'variable')} to the sample sheet, since they seem to "
        f"describe the samples and to be no genes: {some(names[is_trait], 12)}."
    )
    moved = np.isin(np.arange(len(ids)), rows[is_trait])
    return source.transposed().with_columns_as_info(moved).transposed()


def _foreign(matrix: Matrix, rows: Rows, others: Rows) -> Flags:
    """Negative numbers among others, fractions among counts, and large ones among logarithms."""
    part = matrix.values[:, :: 1 + len(matrix.samples) // 16]
    these = np.nan_to_num(dense_rows(part, rows))
    usual = np.nan_to_num(dense_rows(part, np.setdiff1d(others, rows)))
    if not usual.any():
        return np.zeros(len(rows), dtype=bool)
    odd = (these < 0) & (usual >= 0).all()
    if (usual == np.floor(usual)).all():
        odd |= these != np.floor(these)
    elif (top := np.abs(usual).max()) <= USUAL_LOGGED:
        logged = top < LONGEST_LOGGED_TAIL * np.abs(usual[usual != 0]).mean()
        odd |= logged & (these > max(2 * top, 20))
    return np.asarray(odd.mean(axis=1) > 0.3)
