"""Which clusters are more or less active in a condition."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._base import fdr
from ..._base.blas import one_thread
from ..._base.chunks import Floats, Rows
from ..._base.fdr import SIGNIFICANT
from ..._base.journal import Journal
from ..._base.options import CompareOptions
from ..._base.progress import progress_of
from ..._base.wording import some
from ..._interpret import enrichment
from ..._interpret.activity import DIGITS, activity
from ..._interpret.annotation import Annotation
from ..._interpret.names import cluster_names
from ..._interpret.shared import centrality, shared_genes
from ..._method.pipeline import Pipeline
from ..._prepare import Prepared
from ..._prepare.batch import remove_batch
from ..fields import cluster_tables
from .design import FEWEST_UNITS, Design
from .levels import fold_changes

SLIGHT = 0.1
"""The change, in standard deviations, that a response must be shown to exceed."""


def overall_pipeline(data: Prepared, options: CompareOptions, journal: Journal) -> Pipeline:
    """That of ``run``, which sees all samples and none of their conditions."""
    matrix = data.matrix
    if (batch := options["batch"]) is not None:
        # A sample that is in no condition needs no batch.
        sheet = data.samples.filter([batch]).astype(str).fillna("")
        matrix = remove_batch(replace(matrix, values=matrix.values.copy()), sheet, batch, journal)
    return Pipeline(matrix, data.tfs[data.tfs.isin(matrix.genes)], options)


def response_tables(
    data: Prepared,
    design: Design,
    pipeline: Pipeline,
    annotation: Annotation | None,
    options: CompareOptions,
    journal: Journal,
) -> dict[str, Any]:
    outcome = pipeline.run(watch=lambda task: progress_of(task, options["progress"]))
    journal.steps += pipeline.steps(outcome)
    journal.warnings += outcome.warnings
    journal.methods += outcome.methods(own_levels=False)
    clusters, members = cluster_tables(outcome.found, data.labels)
    members["centrality"] = centrality(members, outcome.network)
    labels = data.labels.set_axis(data.labels.index.astype(str))
    top_genes = outcome.top.to_frame().astype({"tf": str, "gene": str})
    shared, terms = shared_genes(members, top_genes, labels), None
    if annotation is not None:
        journal.steps.append(annotation.step)
        journal.warnings += annotation.warnings
        journal.methods.append(enrichment.METHOD)
        tfs = outcome.top.tfs.astype(str).to_series()
        terms = enrichment.enrichment(annotation, shared, members, tfs, labels)

    # Batches that coincide with the conditions would take the response away with their means.
    matrix = pipeline.search.matrix if design.stratum_column == options["batch"] else data.matrix
    tfs, samples = outcome.found.members["tf"], matrix.samples.astype(str).rename("sample")
    profiles = pd.DataFrame(matrix.dense_rows(pd.Index(tfs)), members["tf"], samples)
    rows, numbers = data.matrix.dense_rows(pd.Index(tfs)), members["cluster"].to_numpy()
    journal.methods.append(
        "These clusters were found on all samples, without their conditions. A cluster's activity "
        "is the first principal component of its standardised TFs."
    )
    with one_thread():
        scores = activity(members, profiles)
        parts = []
        for a, b in design.pairs:
            sides = design.groups[a], design.groups[b]
            levels = pd.Series(fold_changes(data, rows, *sides, design.strata)).groupby(numbers)
            found = {"cluster": scores.index, "reference": a, "condition": b}
            found |= _change(scores.to_numpy(), *sides, design)
            parts.append(pd.DataFrame(found).assign(log_fold_change=levels.mean().to_numpy()))
    responses = _judged(pd.concat(parts, ignore_index=True), design, journal)
    about = clusters[["cluster", "size"]].assign(name=cluster_names(clusters, terms))
    return {
        "responses": responses.merge(about.assign(members=clusters["members"]), how="left"),
        "response_members": members,
        "activity": scores,
        "shared_genes": shared,
        "enrichment": terms,
    }


def _judged(table: pd.DataFrame, design: Design, journal: Journal) -> pd.DataFrame:
    """With q-values and a status; the responses first, and then by size."""
    known, q_values = table["p_value"].notna().to_numpy(), np.full(len(table), np.nan)
    q_values[known] = fdr.from_p_values(table["p_value"].to_numpy()[known])
    unit = design.unit_column or "sample"
    if known.any():
        journal.methods.append(
            f"Whether it changes by more than {SLIGHT} standard deviations was decided by a "
            f"t-test in which each {unit} "
            "counts once (a cluster-robust error, with Satterthwaite's degrees of freedom), "
            f"at a Benjamini-Hochberg q ≤ {SIGNIFICANT}."
        )
    if design.are_cells and design.unit_column is None:
        journal.warnings.append(
            "The responses have no q-values, since cells are not replicates and the sample sheet "
            "shows no donors; and any rewiring holds for these cells alone. If the sheet has a "
            "column of donors, name it with the option replicates."
        )
    elif not known.all():
        few = (table["reference"] + " against " + table["condition"])[~known].unique()
        journal.warnings.append(
            f"The responses of {some(few)} have no q-values: a test takes {FEWEST_UNITS} "
            f"independent units on each side, and a unit here is one {unit!r}. A difference may "
            "be one between those, and not between the conditions."
        )
    responds = q_values <= SIGNIFICANT
    status = np.where(responds, np.where(table["change"] > 0, "up", "down"), "undetermined")
    table.insert(3, "status", status)
    table.insert(5, "q_value", q_values)
    return table.iloc[np.lexsort((-table["change"].abs(), ~responds))]


def _change(scores: Floats, a: Rows, b: Rows, design: Design) -> dict[str, Any]:
    """Each row's difference of the units' means within strata, and its t-test.

    The error is the two-sample one for separate units, and the paired one for units on both sides.
    """
    from scipy.special import stdtr, stdtrit

    samples = np.append(a, b)
    keys = [design.strata[samples], design.units[samples], np.repeat([0, 1], [len(a), len(b)])]
    means = pd.DataFrame(scores[:, samples].T).groupby(keys).mean()
    stratum, unit, side = (np.asarray(codes, np.intp) for codes in means.index.codes)  # type: ignore[attr-defined]
    sizes = np.bincount(stratum)[stratum]
    x = side - np.bincount(stratum, side)[stratum] / sizes
    y = (means - means.groupby(stratum).transform("mean")).to_numpy()
    weights = x / (x @ x)
    change = weights @ y
    units = min(len(np.unique(unit[(side == one) & (x != 0)])) for one in (0, 1))
    units *= not design.are_cells or design.unit_column is not None

    tests = [(change * np.nan, np.nan)]
    if units >= FEWEST_UNITS:
        residuals = y - np.outer(x, change)
        basis = np.c_[np.eye(stratum.max() + 1)[stratum] / np.c_[sizes] ** 0.5, x / (x @ x) ** 0.5]
        tests = [_robust_variance(residuals, weights, basis, unit)]
        if unit.max() + 1 == len(x):  # The smaller side can look steady by chance, so pool too.
            freedom = len(x) - basis.shape[1]
            tests.append(((residuals**2).sum(axis=0) / freedom, freedom))
    errors = np.sqrt([variance * (weights @ weights) for variance, _ in tests]).clip(1e-9)
    freedoms = np.c_[[freedom for _, freedom in tests]]
    tails = [stdtr(freedoms, (at - abs(change)) / errors) for at in (SLIGHT, -SLIGHT)]
    reach = (stdtrit(freedoms, 0.975) * errors).max(axis=0)
    return {
        "change": change.round(DIGITS),
        "p_value": (tails[0] + tails[1]).max(axis=0).clip(max=1),
        "low": (change - reach).round(DIGITS),
        "high": (change + reach).round(DIGITS),
        "units": units,
    }


def _robust_variance(
    residuals: Floats, weights: Floats, basis: Floats, unit: Rows
) -> tuple[Floats, float]:
    """A row's variance as the units' sums show it, and Satterthwaite's degrees of freedom."""
    pull = np.c_[weights / np.sqrt((1 - (basis**2).sum(axis=1)).clip(1e-12))]
    # Were all rows independent, the sums would have the covariance diag(own) - fitted @ fitted.T.
    own, fitted = _sums(pull**2, unit).ravel(), _sums(pull * basis, unit)
    taken = (fitted**2).sum(axis=1)
    expected = (own - taken).sum()
    freedom = expected**2 / (own @ (own - 2 * taken) + ((fitted.T @ fitted) ** 2).sum())
    return (_sums(pull * residuals, unit) ** 2).sum(axis=0) / expected, freedom


def _sums(rows: Floats, groups: Rows) -> Floats:
    return pd.DataFrame(rows).groupby(groups).sum().to_numpy()
