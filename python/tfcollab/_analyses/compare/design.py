"""Which samples are independent of each other, by the sample sheet and by the data."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from ... import _core
from ..._base.chunks import Floats, Rows, dense_rows
from ..._base.journal import Journal
from ..._base.matrix import Matrix, id_order
from ..._base.options import CompareOptions
from ..._interpret.activity import standardised
from ..._prepare.sheet import groups_of
from ...io._names import plain
from .conditions import Groups, Pair

FEWEST_UNITS = 3
FEWEST_BLOCKS = 6
"""Five blocks that span two conditions can be dealt in only 16 ways: none is as rare as 1 in 20."""
LIKENESS, ENOUGH_BLOCKS, GENES_COMPARED = (0.1, 0.2, 0.3, 0.4), 8, 4_000


def _named(words: str) -> re.Pattern[str]:
    return re.compile(f"(characteristics|geo|sra)?({words})(id|name|no|number|accession)?")


_STUDY = _named("study|series|(bio)?project|geo|gse|srp|dataset|lab|laboratory|batch")
_DONOR = _named("donor|patient|subject|individual|indiv|ind|participant|animal|mouse|litter")
_OF_CELLS = _named("(bio)?sample|specimen|origident|library|(bio|biological)?(replicate|rep)")


@dataclass(frozen=True, eq=False)
class Design:
    """What is compared, and how the samples belong together.

    Each sample has a unit, which counts once, and a stratum, within which levels are compared.
    ``unit_column`` is None if each sample is a unit.
    """

    groups: Groups
    pairs: list[Pair]
    are_cells: bool
    units: Rows
    strata: Rows
    unit_column: str | None
    stratum_column: str | None


def design_of(
    sheet: pd.DataFrame,
    by: str,
    groups: Groups,
    pairs: list[Pair],
    are_cells: bool,
    options: CompareOptions,
    journal: Journal,
) -> Design:
    """Studies that hold both conditions are strata. Of what else groups samples, the coarsest."""
    used, batch, unit = (
        np.concatenate(list(groups.values())),
        options["batch"],
        options["replicates"],
    )
    own, side = sheet.iloc[used], np.arange(len(groups)).repeat(list(map(len, groups.values())))
    for option, column in (("batch", batch), ("replicates", unit)):
        if column is not None:
            groups_of(own, [column], option)  # Refuses gaps, and columns that are not there.
    labels = {str(name): _labels(sheet[name], used) for name in sheet}
    sizes = {name: len(np.unique(codes[used])) for name, codes in labels.items()}
    grouping = [name for name in labels if name != by and 1 < sizes[name] < len(used)]

    def called(pattern: re.Pattern[str]) -> list[str]:
        return [name for name in grouping if pattern.fullmatch(plain(name))]

    def is_shared(name: str) -> bool:
        ends = [(labels[name][groups[a]], labels[name][groups[b]]) for a, b in pairs]
        return all(max(np.isin(a, b).mean(), np.isin(b, a).mean()) > 0.5 for a, b in ends)

    def is_nested(name: str) -> bool:
        """Several groups in each condition, and not just the conditions by another factor."""
        codes = labels[name][used]
        return (
            sheet[name].dtype.kind not in "iuf"
            and _combinations(side, codes) == sizes[name] <= len(used) / (10 if are_cells else 1)
            and pd.Series(codes).groupby(side).nunique().min() >= FEWEST_UNITS
            and not any(
                _combinations(side, labels[other][used]) == sizes[name] > sizes[other]
                and _combinations(codes, labels[other][used]) == sizes[name]
                for other in grouping
            )
        )

    studies = [name for name in grouping if name == batch] + called(_STUDY)
    stratum = next(filter(is_shared, studies), None)
    coarse = [name for name in studies if not is_shared(name)] + called(_DONOR)
    found = coarse + list(filter(is_nested, grouping)) or called(_OF_CELLS) * are_cells
    if unit is None and (unit := min(found, key=sizes.__getitem__, default=None)):
        journal.steps.append(
            f"Samples with the same {unit!r} count once. Choose otherwise with replicates."
        )
    if stratum is not None:
        journal.steps.append(f"Levels are compared within each {stratum!r}.")
    return Design(
        groups,
        pairs,
        are_cells,
        units=labels[unit] if unit else _labels(pd.Series(np.nan, sheet.index), used),
        strata=labels[stratum] if stratum else np.zeros(len(sheet), dtype=np.intp),
        unit_column=unit,
        stratum_column=stratum,
    )


def _labels(column: pd.Series[float], used: Rows) -> Rows:
    """Numbered in the order of ``used``. A sample without a value is a group of its own."""
    codes, labels = pd.factorize(column.iloc[used])[0], np.full(len(column), -1)
    labels[used] = pd.factorize(np.where(codes < 0, -1 - used, codes))[0]
    return labels


def _combinations(a: Rows, b: Rows) -> int:
    return len(np.unique(a * (b.max() + 1) + b))


def blocks_of(matrix: Matrix, groups: Groups, units: Rows) -> Rows:
    """Each sample's block for the test of rewiring: its unit, joined with those that are like it.

    Even known studies are joined. If one tissue drives a TF, all the others lack it together.
    """
    genes = id_order(matrix.genes)[:: -(-len(matrix.genes) // GENES_COMPARED)]
    values, blocks = matrix.values[genes], np.full(len(units), -1)
    for own in groups.values():
        ranks = standard_ranks(dense_rows(values[:, own], np.arange(len(genes))))
        unit = np.unique(units[own], return_inverse=True)[1]
        blocks[own] = (
            blocks.max() + _alike(pd.DataFrame(ranks.T).groupby(unit).mean().to_numpy())[unit]
        )
    return blocks


def standard_ranks(rows: Floats) -> Floats:
    """Each row's ranks, with a mean of 0 and a standard deviation of 1."""
    return np.asarray(_core.rank_columns(rows.T).T * np.sqrt(rows.shape[1]))


def _alike(profiles: Floats) -> Rows:
    """Groups of correlated rows, from 1. Few groups are split, if they fall into smaller groups."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(profiles) == 1:
        return np.ones(1, dtype=np.intp)
    rows = standardised(profiles)
    distances = (1 - rows @ rows.T / rows.shape[1]).round(9).clip(0)
    tree = linkage(squareform(distances, checks=False), "average")
    groups, *finer = (fcluster(tree, 1 - level, "distance") for level in LIKENESS)
    for split, further in pairwise(finer):
        # A group without inner structure crumbles into single rows soon after it splits.
        if groups.max() < ENOUGH_BLOCKS and 2 * further.max() <= len(rows):
            groups = split
    return np.asarray(groups)
