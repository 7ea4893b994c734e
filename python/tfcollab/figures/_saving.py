"""Every figure of an analysis, as files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from itertools import combinations
from os import PathLike
from pathlib import Path

from .._analyses.compare import Comparison
from .._analyses.evaluate import Evaluation
from .._analyses.result import Result
from .._analyses.saved import Saved
from .._base.errors import InputError
from .._output.saving.folder import drafted_in, flush
from .._output.views.comparisons import drawn_settings
from .._output.views.expression import Expression
from ._canvas import Figure
from ._cluster import activity, checked, enrichment, heatmap, profiles
from ._comparisons import cluster_bars, cumulative_indices, overlap
from ._conditions import changes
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
        The clusters that get figures of their own; by default the three most credible.
    overwrite
        Replace files of the same names, once all figures are drawn.

    Returns
    -------
    The files.
    """
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    folder = Path(path).expanduser()
    files = {folder / f"{name}.{format}": draw for name, draw in plan(analysis, clusters).items()}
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


@plan.register
def _of_result(result: Result, clusters: Sequence[int] | None) -> Plan:
    if result.clusters.empty:
        raise InputError(f"There is no cluster to draw. {result.note}")
    kinds: list[Callable[[Result, int], Figure]] = []
    if result.activity is not None:
        kinds += [heatmap, profiles]
        kinds += [activity] if Expression(result).groupings else []
    kinds += [] if result.enrichment is None else [enrichment]
    planned: Plan = {"network": partial(network, result), "sccm": partial(sccm, result)}
    for number in result.ranked["cluster"].head(LEADING) if clusters is None else clusters:
        checked(result, number)
        planned |= {f"cluster_{number}_{d.__name__}": partial(d, result, number) for d in kinds}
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
    if comparison.changes.empty:
        raise InputError("No condition has a cluster to draw.")
    # Conditions go by number, since their names need not suit a file.
    numbered = enumerate(comparison.conditions["condition"], 1)
    return {
        f"changes_{i}_vs_{j}": partial(changes, comparison, a, b)
        for (i, a), (j, b) in combinations(numbered, 2)
    }
