"""A comparison, from the data to its tables."""

from __future__ import annotations

from typing import Any, Unpack

import pandas as pd

from ..._base.errors import InputError
from ..._base.journal import Journal
from ..._base.keywords import only, recorded, takes
from ..._base.options import CompareOptions, PrepareOptions
from ..._base.wording import count, some
from ..._method.pipeline import LEAST_ZEROS
from ..._prepare import prepare, require_network
from ..._prepare.pooling import check_pooling
from ..checksums import checksums
from ..fields import annotation_of
from . import joining
from .changes import wiring_tables
from .comparison import Comparison
from .conditions import Groups, Pair, pairs_of, split_samples
from .design import design_of
from .responses import overall_pipeline, response_tables


@takes(CompareOptions)
def compare(expression: Any, tfs: Any = None, **options: Unpack[CompareOptions]) -> Comparison:
    """Find which TF clusters respond to a condition, and which are rewired in it.

    Parameters
    ----------
    expression
        One matrix, as for :func:`run`. Or one per condition, the reference first: a mapping from
        names to matrices, or a list of files.
    tfs
        As for :func:`run`.
    **options

    Examples
    --------
    >>> import tfcollab as tfc
    >>> before = tfc.datasets.simulate(clusters=2, seed=1)
    >>> after = tfc.datasets.simulate(clusters=1, seed=2)
    >>> matrices = {"before": before.expression, "after": after.expression}
    >>> comparison = tfc.compare(matrices, before.tfs)
    >>> comparison.ranked[["found_in", "against", "status"]].head(1)
      found_in against status
    0   before   after   lost
    """
    check_pooling(options)
    wanted, matrices = options["conditions"], joining.named_matrices(expression)
    if wanted and len(set(wanted)) < len(wanted):
        raise InputError(f"conditions must name each condition once, not {wanted!r}.")
    column = _column(options["by"], several=matrices is not None)

    journal = Journal()
    source = joining.join(matrices, tfs, options, journal) if matrices else expression
    data = prepare(source, tfs, **_apart(options, column))
    require_network(data)
    del source
    journal.steps += data.steps
    journal.warnings += data.warnings
    journal.methods += data.methods
    groups = split_samples(data, column, wanted or (matrices and list(matrices)) or None, journal)
    pairs = pairs_of(groups, all_pairs=options["all_pairs"])
    journal.steps.append(_described(groups, pairs))
    annotation = annotation_of(data, options)
    are_cells = bool(options["metacells"] or 1 - data.matrix.detection.mean() > LEAST_ZEROS)
    design = design_of(data.samples, column, groups, pairs, are_cells, options, journal)

    pipeline = overall_pipeline(data, options, journal)
    tables = response_tables(data, design, pipeline, annotation, options, journal)
    options = only(CompareOptions, options, **pipeline.options)
    tables |= wiring_tables(data, design, options, journal)

    inputs = checksums(data, None if matrices else expression, tfs, options)
    for name, matrix in (matrices or {}).items():
        inputs[f"expression of {name}"] = checksums(data, matrix, None, options)["expression"]
    return Comparison(
        **tables,
        set_aside=pd.concat([data.set_aside, journal.table()], ignore_index=True),
        parameters=recorded(CompareOptions, options),
        inputs=inputs | ({"gene_sets": annotation.source} if annotation else {}),
        steps=journal.steps,
        warnings=journal.warnings,
        methods=journal.methods,
    )


def _described(groups: Groups, pairs: list[Pair]) -> str:
    each = [f"{name} ({count(len(own), 'sample')})" for name, own in groups.items()]
    seen_from = "the earlier of each two" if len(pairs) >= len(groups) else pairs[0][0]
    return f"Compared {some(each, 20)}. All changes are seen from {seen_from}."


def _column(by: object, *, several: bool) -> str:
    if several and by is not None:
        raise InputError("With one matrix per condition, leave out by.")
    if not several and not isinstance(by, str):
        raise InputError(
            "Say what to compare: by must name one column of the sample sheet, or else give one "
            "matrix per condition."
        )
    return by if isinstance(by, str) else joining.COLUMN


def _apart(options: CompareOptions, column: str) -> PrepareOptions:
    """Pools mix neither conditions nor batches. Batch means are removed later."""
    fixed, changed = [column, *filter(None, [options["batch"]])], {}
    if options["metacells"]:
        changed["metacells_within"] = [*(options["metacells_within"] or ()), *fixed]
    elif pooled_by := options["pseudobulk"]:
        changed["pseudobulk"] = [*pooled_by, *fixed]
    return only(PrepareOptions, options, batch=None, **changed)
