"""One matrix per condition, joined into one."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._base.errors import InputError
from ..._base.journal import Journal
from ..._base.matrix import Matrix, Values, text_ids
from ..._base.options import PrepareOptions
from ..._base.wording import some
from ..._prepare.genes import one_row_per_gene
from ..._prepare.reading import genes_by_samples
from ..._prepare.scaling import survey
from ..._prepare.tfs import Lists
from ...io._sheets import read_samples
from ...io._source import Source

COLUMN = "compared condition"
"""The column that the sample sheet gains."""


def named_matrices(expression: Any) -> dict[str, Any] | None:
    """Each condition's matrix, or None if there is just one. Files go by their names."""
    if isinstance(expression, Mapping):
        named = [(str(name), matrix) for name, matrix in expression.items()]
    elif isinstance(expression, list | tuple) and all(
        isinstance(one, str | PathLike) for one in expression
    ):
        named = [(name_of_file(path), path) for path in expression]
    elif isinstance(expression, list | tuple) and getattr(expression[0], "ndim", 1) == 2:
        raise InputError('Name the matrices, as in {"control": first, "treated": second}.')
    else:
        return None
    if len(named) < 2 or len(dict(named)) < len(named) or "" in dict(named):
        raise InputError(
            "Give two or more matrices, each with a name of its own, not "
            f"{some([name for name, _ in named]) or 'none'}."
        )
    return dict(named)


def name_of_file(path: str | PathLike[str]) -> str:
    """The name without its format and compression, so that day1.5.tsv.gz is day1.5."""
    return re.sub(r"(\.[a-z]\w*){1,2}$", "", Path(path).name, flags=re.IGNORECASE)


def join(
    matrices: Mapping[str, Any],
    tfs: Any,
    options: PrepareOptions,
    journal: Journal,
) -> Source:
    """The genes that all matrices have, with each sample's condition in the column ``COLUMN``."""
    lists, has_sheet = Lists.read(tfs, options), options["samples"] is not None
    sheet = read_samples(options["samples"]) if has_sheet else None
    sources, rows, unlogged = {}, {}, {}
    for name, given in matrices.items():
        own = Journal()
        source = genes_by_samples(given, lists, sheet, options, own)[0]
        sources[name] = source
        positions, ids = one_row_per_gene(source, own)
        rows[name] = pd.Series(positions, ids)
        if options["normalize"] == "auto":
            unlogged[name] = survey(source.matrix, source.name, "auto", own).unlogged
        journal.steps += [f"{name}: {step}" for step in own.steps]
        journal.warnings += [f"{name}: {warning}" for warning in own.warnings]
        journal.entries += own.entries
    if len(set(unlogged.values())) > 1:
        raise InputError(
            f"The values of {some([name for name in unlogged if unlogged[name]])} look unlogged, "
            "and the others logged. Give all conditions on the same scale."
        )

    everywhere = [found.index for found in rows.values()]
    genes = reduce(lambda a, b: a.intersection(b), everywhere)
    lacking = reduce(lambda a, b: a.union(b), everywhere).difference(genes)
    journal.set_aside("gene", lacking, "not in every matrix")
    if genes.empty:
        examples = "; ".join(f"{name} has {some(rows[name].index, 2)}" for name in rows)
        raise InputError(f"No gene is in every matrix ({examples}). Use the same ids in all.")
    chosen = {name: found[genes].to_numpy() for name, found in rows.items()}
    values = _side_by_side([sources[name].matrix.values[at] for name, at in chosen.items()])
    info = pd.concat(one.sample_info.assign(**{COLUMN: name}) for name, one in sources.items())
    samples = pd.Index([n for one in sources.values() for n in text_ids(one.matrix.samples)])
    if not samples.is_unique and not has_sheet:
        samples = pd.Index([f"{a}: {b}" for a, b in zip(info[COLUMN], samples, strict=True)])
    first = next(iter(sources))
    gene_info = sources[first].gene_info.iloc[chosen[first]]
    matrix = Matrix(values, genes, samples)
    return Source.of(matrix, "The joined matrices", gene_info=gene_info, sample_info=info).settled()


def _side_by_side(parts: list[Values]) -> Values:
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.hstack(parts)  # type: ignore[arg-type]
    from scipy.sparse import csr_array, hstack

    return csr_array(hstack([csr_array(part) for part in parts], format="csr"))
