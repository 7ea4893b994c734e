"""The 2017 paper's figures, which set algorithms against each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from .._analyses.evaluate.indices import CORRELATIONS
from .._base.errors import InputError
from .._output.views import colours, comparisons
from .._output.views.comparisons import INDICES, PER_CLUSTER, RELATIONS
from ._canvas import PAGE_WIDTH, Figure, canvas, finished, key, styled

if TYPE_CHECKING:
    from .._analyses.evaluate import Evaluation


@styled
def overlap(evaluation: Evaluation, a: str, b: str) -> Figure:
    """Draw which leading clusters of two settings share TFs; thicker lines share more.

    Parameters
    ----------
    evaluation
        From :func:`tfcollab.evaluate` or :func:`tfcollab.load`.
    a, b
        Settings, by full name or by the choices that set them apart, such as ``"ssga"``.
    """
    a, b = (comparisons.find_setting(evaluation, name) for name in (a, b))
    drawn, names = comparisons.overlap(evaluation, a, b), comparisons.short_names(evaluation)
    figure = canvas(PAGE_WIDTH, 2.2)
    axes = figure.add_subplot(ylim=(-0.12, 1.12), xmargin=0.025)
    for link in drawn.links.to_dict("records"):
        colour, behind = RELATIONS[link["relation"]], link["relation"] == "overlap"
        ends = [link["place_a"], link["place_b"]]
        axes.plot(ends, [1, 0], color=colour, lw=0.5 * link["width"], zorder=2 - behind)
    size = min(15, 390 / max(len(drawn.upper), len(drawn.lower), 1))
    for height, row in ((1, drawn.upper), (0, drawn.lower)):
        heights = [height] * len(row)
        axes.scatter(
            row["place"], heights, size**2, "white", edgecolors=colours.INK, lw=0.6, zorder=3
        )
        for place, number in zip(row["place"], row["cluster"], strict=True):
            axes.text(place, height, str(number), ha="center", va="center_baseline", size=size / 2)
    axes.set_xticks([])
    axes.set_yticks([1, 0], [names[a], names[b]])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    keys = [key(name, colour, marker="", ls="-", lw=2) for name, colour in RELATIONS.items()]
    note = "Circles are clusters, and a line joins two that share TFs: the more, the thicker."
    return finished(axes, "The leading clusters of two settings", note, keys)


@styled
def cluster_bars(
    evaluation: Evaluation, *, correlation: str = "spearman", settings: Sequence[str] | None = None
) -> Figure:
    """Draw bars for each leading cluster: its mean correlation, links per TF, and DB terms.

    Parameters
    ----------
    evaluation
        From :func:`tfcollab.evaluate` or :func:`tfcollab.load`.
    correlation
        ``"spearman"``, ``"pearson"``, ``"kendall"`` or ``"weighted_rank"``.
    settings
        Up to eight settings, named as for :func:`overlap`; by default the first.
    """
    if correlation not in CORRELATIONS:
        raise InputError(f"correlation must be one of {', '.join(CORRELATIONS)}.")
    names, clusters = (
        _chosen(evaluation, settings),
        comparisons.per_cluster(evaluation, correlation),
    )
    rows, step = canvas(PAGE_WIDTH, 5.5).subplots(len(PER_CLUSTER)), clusters["cluster"].max() + 2
    for axes, (quantity, label) in zip(rows, PER_CLUSTER.items(), strict=True):
        # By setting, since clusters of two settings have nothing in common but their number.
        for at, setting in enumerate(names):
            own = clusters[clusters["setting"] == setting]
            axes.bar(at * step + own["cluster"], own[quantity], color=colours.category(at))
        axes.set(ylabel=label.replace(", ", ",\n"), xmargin=0.01, xticks=[])
    rows[-1].set_xlabel("Each setting's clusters, from the first")
    rows[0].figure.align_ylabels()
    return finished(rows[0], "The quality of each leading cluster", keys=_keys(names))


@styled
def cumulative_indices(evaluation: Evaluation, *, settings: Sequence[str] | None = None) -> Figure:
    """Draw each validity index over the first 2, 3, ... clusters, under each correlation.

    Parameters
    ----------
    evaluation, settings
        As for :func:`cluster_bars`.
    """
    names, table = _chosen(evaluation, settings), evaluation.cumulative
    figure = canvas(PAGE_WIDTH, 6)
    grid = figure.subplots(len(INDICES), len(CORRELATIONS), sharex=True, sharey="row")
    for column, correlation in zip(grid.T, CORRELATIONS, strict=True):
        column[0].set_title(correlation.replace("_", " ").capitalize())
        column[-1].set_xlabel("Leading clusters")
        column[-1].xaxis.set_major_locator(MaxNLocator(4, integer=True))
        for at, setting in enumerate(names):
            own = table[(table["setting"] == setting) & (table["correlation"] == correlation)]
            for axes, index in zip(column, INDICES, strict=True):
                colour = colours.category(at)
                axes.plot(own["clusters"], own[index], ".-", color=colour, lw=1, ms=2)
    for axes, label in zip(grid[:, 0], INDICES.values(), strict=True):
        axes.set(ylabel=label, yscale="log")  # The first few values are far above the rest.
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    return finished(grid[0, 0], "", "Larger indices are better.", _keys(names))


def _keys(names: dict[str, str]) -> list[Line2D]:
    return [key(name, colours.category(at), marker="s") for at, name in enumerate(names.values())]


def _chosen(evaluation: Evaluation, settings: Sequence[str] | None) -> dict[str, str]:
    if evaluation.cumulative.empty:
        raise InputError("No setting has two clusters, so there is no index to draw.")
    if settings is None:
        return comparisons.drawn_settings(evaluation)
    if isinstance(settings, str) or not 0 < len(settings) <= comparisons.MOST_SETTINGS:
        raise InputError(f"settings must list 1 to {comparisons.MOST_SETTINGS} settings.")
    names = comparisons.short_names(evaluation)
    return {
        full: names[full] for full in (comparisons.find_setting(evaluation, s) for s in settings)
    }
