"""A comparison, from the data to its tables."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..._base.errors import InputError
from ..._base.fdr import SIGNIFICANT
from ..._base.journal import Journal
from ..._base.keywords import only, recorded, takes
from ..._base.options import CompareOptions, PrepareOptions
from ..._base.progress import part_of, progress_of
from ..._base.tasks import run_jobs
from ..._method.pipeline import Pipeline
from ..._prepare import prepare, require_network
from ..._prepare.pooling import check_pooling
from ..checksums import checksums
from . import joining
from .comparison import Comparison
from .conditions import split_samples
from .contrast import Contrast, contrast_of
from .joint import joint_q_values
from .study import Pair, equalised, labels_of, outcome_in, pairs_of, study_of
from .tables import Finding, tables_of


@takes(CompareOptions)
def compare(expression: Any, tfs: Any = None, **options: Unpack[CompareOptions]) -> Comparison:
    """Find which TF clusters are kept, lost or gained between conditions, and which TFs rewire.

    Parameters
    ----------
    expression
        One matrix, as for :func:`run`. Or one per condition, the reference first: a mapping from
        names to matrices, or a list of files.
    tfs
        As for :func:`run`.
    **options

    Notes
    -----
    Replicates change condition together in a shuffle. Their value may occur in several
    conditions, as a donor's does. Pooled cells never mix conditions.

    Examples
    --------
    >>> import tfcollab as tfc
    >>> before = tfc.datasets.simulate(clusters=2, seed=1)
    >>> after = tfc.datasets.simulate(clusters=1, seed=2)
    >>> matrices = {"before": before.expression, "after": after.expression}
    >>> tfc.compare(matrices, before.tfs).ranked[["found_in", "against", "status"]].head(1)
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
    for samples in groups.values():
        Pipeline(data.matrix, data.tfs, options, samples)  # Checks its limits, before any work.
    study = study_of(data, groups, options, journal)
    pairs = pairs_of(study, options["seed"], journal)

    found, contrasts = [], []
    with progress_of("Comparing", options["progress"]) as on_progress:
        for number, name in enumerate(groups):
            outcome = outcome_in(study, number, options)
            found.append(outcome.found)
            journal.warnings += [f"In {name}: {warning}" for warning in outcome.warnings]
        for done, pair in enumerate(pairs):
            sides, shuffler = equalised(study, pair, options)
            shuffles = range(1, 1 + options["permutations"] * pair.testable)
            part = part_of(on_progress, done, 1, len(pairs))
            shuffled = run_jobs(shuffler, shuffles, executor=options["executor"], on_progress=part)
            labels = [labels_of(study, found[number]) for number in pair.numbers]
            contrasts.append(contrast_of(labels, pair.silent, sides, shuffled))
    findings, p_value = _tested(pairs, contrasts)

    inputs = checksums(data, None if matrices else expression, tfs, options)
    for name, matrix in (matrices or {}).items():
        inputs[f"expression of {name}"] = checksums(data, matrix, None, options)["expression"]
    return Comparison(
        **tables_of(study, found, findings),  # type: ignore[arg-type]
        p_value=p_value,
        set_aside=pd.concat([data.set_aside, journal.table()], ignore_index=True),
        parameters=recorded(CompareOptions, options),
        inputs=inputs,
        steps=journal.steps,
        warnings=journal.warnings,
        methods=[
            *journal.methods,
            "Each condition was clustered on its own.",
            *outcome.methods(own_levels=False),
            *_methods(0 if p_value is None else options["permutations"]),
        ],
    )


def _methods(shuffles: int) -> list[str]:
    compared = (
        "Each two conditions were compared on sets of samples that were equal in size and in their "
        "blocks of replicates, after each gene had been given the same distribution in both."
    )
    tested = (
        f"False discovery rates (q) came from {shuffles:,} shuffles of the labels among blocks, in "
        "each of which the search and the clustering were repeated; "
        f"q ≤ {SIGNIFICANT} was called a change."
    )
    return [compared, tested] if shuffles else [compared]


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
    """Pools mix neither conditions nor batches. Batch means are removed later, by condition."""
    fixed, changed = [column, *filter(None, [options["batch"]])], {}
    if options["metacells"]:
        changed["metacells_within"] = [*(options["metacells_within"] or ()), *fixed]
    elif pooled_by := options["pseudobulk"]:
        changed["pseudobulk"] = [*pooled_by, *fixed]
    return only(PrepareOptions, options, batch=None, **changed)


def _tested(pairs: list[Pair], contrasts: list[Contrast]) -> tuple[list[Finding], float | None]:
    """The findings, with one false discovery rate over all contrasts that were shuffled."""
    findings = [
        Finding(pair, one, np.full(len(one.clusters[0]), np.nan), np.full(len(one.tfs[0]), np.nan))
        for pair, one in zip(pairs, contrasts, strict=True)
    ]
    tested = [one for one in findings if len(one.contrast.tfs) > 1]
    if not tested:
        return findings, None
    families = [one.contrast.clusters for one in tested], [one.contrast.tfs for one in tested]
    pooled = [[np.concatenate(parts) for parts in zip(*family, strict=True)] for family in families]
    (of_clusters, of_tfs), p_value = joint_q_values(pooled)
    for one in tested:
        one.cluster_q[:], of_clusters = np.split(of_clusters, [len(one.cluster_q)])
        one.tf_q[:], of_tfs = np.split(of_tfs, [len(one.tf_q)])
    return findings, p_value
