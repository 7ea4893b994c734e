"""The steps of preparation, in order."""

from __future__ import annotations

from os import PathLike
from typing import Any, Unpack

import numpy as np
import pandas as pd

from .._base.chunks import Rows, copy_rows, keep_columns, keep_rows, stored
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.keywords import takes
from .._base.matrix import Matrix, Values
from .._base.memory import require_memory
from .._base.options import PrepareOptions
from .._base.wording import count
from ..io._files import TOO_LARGE
from ..io._samples import LEAST_SAMPLES
from ..io._sheets import read_samples
from ..io._source import Source
from .batch import remove_batch
from .genes import ADVISED_SAMPLES, one_row_per_gene, scoreable
from .pooling import check_pooling, pool
from .prepared import Prepared
from .reading import genes_by_samples
from .scaling import scale_and_log, survey, usable_samples, why_unscaled
from .sheet import sample_sheet
from .tfs import Lists, labels_of, usable_tfs

DOUBTFUL_SAMPLES = 30


@takes(PrepareOptions)
def prepare(expression: Any, tfs: Any = None, **options: Unpack[PrepareOptions]) -> Prepared:
    """Match the TFs, set aside what cannot be scored, and scale and log unlogged data.

    The data that was given is never changed. ``k`` serves only to warn of too few genes.

    Parameters
    ----------
    expression
        A file (see :func:`read_expression`), a DataFrame with its genes along either axis, an
        AnnData, or an array or sparse matrix with its genes in rows.
    tfs
        A file with one id per line or a table of TFs, or the ids (row numbers for an array).
        By default, those of ``species`` or ``annotation``.
    **options

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.DataFrame(
    ...     {"a": [10, 5, 0], "b": [40, 20, 0], "c": [5, 80, 0], "d": [9, 3, 0]},
    ...     index=["MYB46", "CESA4", "silent"],
    ... )
    >>> data = prepare(counts, ["Myb46", "VND7"])
    >>> list(data.tfs)
    ['MYB46']
    >>> data.set_aside
       kind      id             reason
    0  gene  silent           constant
    1    tf    VND7  not in the matrix
    """
    check_pooling(options)
    try:
        return _prepare(expression, tfs, options)
    except MemoryError as error:
        raise InputError(f"The data does not fit in memory ({error}). {TOO_LARGE}") from None


def _prepare(expression: Any, tfs: Any, options: PrepareOptions) -> Prepared:
    journal, k, lists = Journal(), options["k"], Lists.read(tfs, options)
    table = None if options["samples"] is None else read_samples(options["samples"])
    source, found = genes_by_samples(expression, lists, table, options, journal)
    sheet = sample_sheet(source.matrix.samples, source.sample_info, table, journal)
    rows, genes = one_row_per_gene(source, journal)
    kind = survey(source.matrix, source.name, options["normalize"], journal)

    # From here on the values are our own and in id order, and the steps may change them.
    values: Values
    pools = None
    if options["pseudobulk"] or options["metacells"]:
        values, sheet, pools = pool(source.matrix.values, rows, sheet, kind, options, journal)
    else:
        values = _own_rows(source, rows, was_read=isinstance(expression, str | PathLike))
    del source
    matrix = Matrix(values, genes, sheet.index)
    del values
    keep, depth = usable_samples(matrix, kind, options["normalize"], journal)
    if not keep.all():
        sheet, depth = sheet[keep], None if depth is None else depth[keep]
        matrix = Matrix(keep_columns(matrix.values, np.flatnonzero(keep)), genes, sheet.index)
    _check_samples(len(sheet), options, journal)
    matrix = scoreable(matrix, kind.has_gaps, journal)

    factors = None
    if kind.to_log and depth is not None:
        factors = scale_and_log(matrix.values, depth, options["threads"], journal)
    else:
        journal.steps.append(why_unscaled(kind, options["normalize"]))
    if options["batch"]:
        matrix = remove_batch(matrix, sheet, options["batch"], journal)

    usable = usable_tfs(found, matrix.genes, journal)
    if len(matrix.genes) < 10 * k:
        journal.warnings.append(
            f"With only {count(len(matrix.genes), 'gene')}, lists of k = {k:,} overlap by chance. "
            "Give all genes, not a selection, or keep k under a tenth of their number."
        )
    journal.methods.append(
        f"This left {count(len(matrix.genes), 'gene')}, {len(usable):,} of them TFs, in "
        f"{count(len(sheet), 'sample')}."
    )
    return Prepared(
        matrix=matrix,
        tfs=usable.rename("tf"),
        samples=sheet,
        labels=labels_of(matrix.genes, found),
        size_factors=None
        if factors is None
        else pd.Series(factors, sheet.index, name="size_factor"),
        depth=None if depth is None else pd.Series(depth, sheet.index, name="depth"),
        steps=tuple(journal.steps),
        methods=tuple(journal.methods),
        warnings=tuple(journal.warnings),
        set_aside=journal.table(),
        pools=pools,
        gene_sets=lists.reference.gene_sets(found.gene_sets, matrix.genes)
        if lists.reference and found.gene_sets
        else None,
    )


def _own_rows(source: Source, rows: Rows, *, was_read: bool) -> Values:
    """What was read from a file belongs to nobody else, and needs no copy."""
    values = source.matrix.values
    size = f"Preparing {len(rows):,} genes by {values.shape[1]:,} samples"
    copies = 3 if isinstance(values, np.ndarray) else 4.5  # Sparse values have indices too.
    require_memory(copies * stored(values).nbytes, size, TOO_LARGE)
    return keep_rows(values, rows) if was_read else copy_rows(values, rows)


def _check_samples(samples: int, options: PrepareOptions, journal: Journal) -> None:
    finer = " Pool by more columns, or use metacells." if options["pseudobulk"] else ""
    if samples < LEAST_SAMPLES:
        raise InputError(
            f"Too few samples: the data has {samples} that can be used, and comparing profiles "
            f"takes {LEAST_SAMPLES}. The method's authors advise {ADVISED_SAMPLES} or more."
            + (finer or " Put all samples in one matrix, each in a column of its own.")
        )
    if samples < ADVISED_SAMPLES:
        doubt = f", and doubt results from {DOUBTFUL_SAMPLES} or fewer"
        journal.warnings.append(
            f"There are only {samples} samples. The method's authors advise {ADVISED_SAMPLES} or "
            f"more{doubt if samples <= DOUBTFUL_SAMPLES else ''}.{finer}"
        )
