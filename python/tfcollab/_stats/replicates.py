"""Which samples are replicates of each other, so that tests of samples count them once."""

from __future__ import annotations

import math

import pandas as pd

from .. import _core
from .._base.chunks import Rows
from .._base.errors import InputError
from .._base.matrix import id_order
from .._base.memory import require_room
from .._base.progress import OnProgress
from .._method.search import View
from .._prepare import Prepared
from .._prepare.pooling import SHARE
from .._prepare.sheet import groups_of

MOST_SAMPLES_COMPARED = 20_000
MOST_VALUES_RANKED = 40_000_000


def named_replicates(sheet: pd.DataFrame, column: str) -> Rows:
    """Each sample's group in this column."""
    if column + SHARE in sheet and "cells" in sheet:
        raise InputError(
            f"Some pools mix cells of several {column!r}, so that cannot name their replicates. "
            "Add it to pseudobulk or metacells_within."
        )
    labels, names = groups_of(sheet, [column], "replicates")
    if len(names) == 1:
        raise InputError(
            f"All samples have the same {column!r}, so they would all be replicates of each "
            "other. Name a column that tells the conditions apart."
        )
    return labels


def replicate_blocks(
    data: Prepared, threads: int | None = None, on_progress: OnProgress | None = None
) -> Rows:
    """Each sample's group as the data shows it, numbered from 0."""
    matrix, order = data.matrix, id_order(data.matrix.samples)
    genes, samples = len(matrix.genes), len(order)
    if samples > MOST_SAMPLES_COMPARED:
        raise InputError(
            f"Replicates can be found among {MOST_SAMPLES_COMPARED:,} samples at most, not "
            f"{samples:,}. Pool cells with metacells, or name the replicates with replicates."
        )
    rows = id_order(matrix.genes)[:: math.ceil(genes * samples / MOST_VALUES_RANKED)]
    size = 4 * samples**2 + 12 * len(rows) * samples
    require_room(size, "Finding replicates", "Name them with the option replicates.", threads)
    labels = _core.find_replicates(View.of(matrix, rows, order), threads, on_progress)
    return pd.factorize(labels[order.argsort()])[0]
