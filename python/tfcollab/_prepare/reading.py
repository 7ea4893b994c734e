"""From what the user gave to a matrix of nothing but genes by samples."""

from __future__ import annotations

from typing import Any

import pandas as pd

from .._base.journal import Journal
from .._base.options import PrepareOptions
from .._base.wording import count
from ..io._expression import read_source
from ..io._names import SUMMARIES
from ..io._samples import samples_only
from ..io._source import Source
from ..io._traits import genes_only
from .sheet import named_in
from .tfs import Found, Lists, orient, rank_rows


def genes_by_samples(
    expression: Any,
    lists: Lists,
    sheet: pd.DataFrame | None,
    options: PrepareOptions,
    journal: Journal,
) -> tuple[Source, Found]:
    """The matrix with its genes in rows, less totals and annotations, and the TFs in it."""
    given = read_source(expression, options["layer"], options["columns"], options["threads"])
    journal.steps += given.notes
    journal.warnings += given.warnings
    source, found = orient(given, lists, journal)
    turned = source is not given
    for kind, ids in (("gene", source.matrix.genes), ("sample", source.matrix.samples)):
        journal.set_aside(kind, ids[ids.isin(SUMMARIES)], f"a summary, not a {kind}")
    source = source.without_summaries()
    if not source.vouched[1]:
        source = samples_only(source, named_in(sheet, source.matrix.samples), journal)
    if not source.vouched[0]:
        matched = {gene for genes in found.matches.found.values() for gene in genes}
        source = genes_only(source, matched, turned, journal)
    rank_rows(found.matches, source)
    genes, samples = source.matrix.values.shape
    journal.steps.insert(0, f"Read {count(genes, 'gene')} and {count(samples, 'sample')}.")
    return source, found
