"""Every figure of an analysis, as files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any

from .._analyses.compare import Comparison
from .._analyses.evaluate import Evaluation
from .._analyses.result import Result
from .._analyses.saved import Saved
from .._base.errors import InputError
from .._output.saving.folder import drafted_in, flush
from .._output.views.comparisons import drawn_settings
from .._output.views.conditions import with_sides
from .._output.views.expression import Expression
from ._canvas import Figure
from ._cluster import activity, column_of, enrichment, heatmap, profiles, title_of
from ._comparisons import cluster_bars, cumulative_indices, overlap
from ._conditions import changes, responses
from ._genes import asked, cluster, regulators
from ._network import network, sccm

Plan = dict[str, Callable[[], Figure]]
FORMATS = ("svg", "pdf", "png")
LEADING = 3


def save_all(
    analysis: Saved,
    path: str | PathLike[str],
    *,
    format: str = "svg",
    clusters: Sequence[int] | None = None,
    genes: Any = None,
    by: str | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write every figure that an analysis has the tables for.

    Parameters
    ----------
    analysis
        A result, an evaluation or a comparison.
    path
        The folder, which is made if need be.
    format
        ``"svg"``, ``"pdf"`` or ``"png"``.
    clusters
        The clusters that get figures of their own; by default the three most credible, or those
        of the TFs that lead for ``genes``.
    genes
        Also draw the :func:`regulators` of these genes.
    by
        The column of the sample sheet that groups the samples, as for :func:`heatmap`.
    overwrite
        Replace files of the same names, once all figures are drawn.

    Returns
    -------
    The files.
    """
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    folder = Path(path).expanduser()
    if isinstance(analysis, Result):
        planned = _of_result(analysis, clusters, genes, by)
    elif genes is None and by is None:
        planned = plan(analysis, clusters)
    else:
        raise InputError("genes and by are for the results of run. Leave them out.")
    files = {folder / f"{name}.{format}": draw for name, draw in planned.items()}
    if folder.is_file():
        raise InputError(f"{path} is a file. Name a folder for the figures.")
    if not overwrite and (taken := next(filter(Path.exists, files), None)):
        raise InputError(
            f"{taken} exists. Name another folder, or replace the figures with --overwrite "
            "(overwrite=True in Python)."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with drafted_in(folder) as draft:
        for file, draw in files.items():
            draw().savefig(draft / file.name)
        flush(draft)
        for file in files:
            (draft / file.name).replace(file)
    return list(files)


@singledispatch
def plan(analysis: object, clusters: Sequence[int] | None) -> Plan:
    """How to draw each figure, by the name of its file."""
    raise InputError(f"Figures are drawn from an analysis, not from {type(analysis).__name__}.")


def _of_result(result: Result, clusters: Sequence[int] | None, genes: Any, by: str | None) -> Plan:
    planned: Plan = {}
    leading = result.ranked["cluster"].head(LEADING).tolist()
    if genes is not None:
        query, ranking = asked(result, genes)
        planned["regulators"] = partial(regulators, result, query)
        leading = [one["cluster"] for one in ranking.attrs["clusters"]]
    if len(result.clusters):
        planned |= {"network": partial(network, result), "sccm": partial(sccm, result)}
    elif not planned:
        raise InputError(f"There is no cluster to draw. {result.note}")
    expression = None if result.activity is None and by is None else Expression(result)
    terms = result.enrichment
    described = set() if terms is None else set(terms.loc[terms["of"] == "shared_genes", "cluster"])
    for number in leading if clusters is None else clusters:
        title_of(result, number)  # Refuses a wrong number before anything is written.
        kinds: dict[str, Callable[[Result, int], Figure]] = {"": cluster}
        if expression is not None:
            kinds |= {"_heatmap": partial(heatmap, by=by), "_profiles": profiles}
            if column_of(expression, number, by) is not None:
                kinds["_activity"] = partial(activity, by=by)
        if number in described:
            kinds["_enrichment"] = enrichment
        planned |= {f"cluster_{number}{k}": partial(d, result, number) for k, d in kinds.items()}
    return planned


@plan.register
def _of_evaluation(evaluation: Evaluation, clusters: Sequence[int] | None) -> Plan:
    if clusters is not None:
        raise InputError("An evaluation has no figures of single clusters. Leave out clusters.")
    planned: Plan = {}
    if len(evaluation.cumulative):
        planned |= {d.__name__: partial(d, evaluation) for d in (cluster_bars, cumulative_indices)}
    names = {name: short.replace("/", "-") for name, short in drawn_settings(evaluation).items()}
    compared = set(
        zip(evaluation.overlaps["setting_a"], evaluation.overlaps["setting_b"], strict=True)
    )
    for a, b in filter(compared.__contains__, combinations(names, 2)):
        planned[f"overlap_{names[a]}_vs_{names[b]}"] = partial(overlap, evaluation, a, b)
    if not planned:
        raise InputError("The settings have too few clusters to draw a comparison.")
    return planned


@plan.register
def _of_comparison(comparison: Comparison, clusters: Sequence[int] | None) -> Plan:
    if clusters is not None:
        raise InputError("A comparison has no figures of single clusters. Leave out clusters.")
    # Conditions go by number, since their names need not suit a file.
    number = {name: at for at, name in enumerate(comparison.conditions["condition"], 1)}
    planned: Plan = {
        f"{draw.__name__}_{number[a]}_vs_{number[b]}": partial(draw, comparison, a, b)
        for draw, rows in (
            (responses, comparison.responses),
            (changes, with_sides(comparison.changes)),
        )
        if rows is not None
        for a, b in sorted(set(zip(rows["reference"], rows["condition"], strict=True)))
    }
    if not planned:
        raise InputError("There is no cluster to draw.")
    return planned
