"""Figures of one cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.wording import some
from .._output.views import colours
from .._output.views.expression import LIMIT, Expression
from .._output.views.terms import SOURCES, distinct_terms
from ._canvas import PAGE_WIDTH, Figure, canvas, colour_map, literal, styled

if TYPE_CHECKING:
    from .._analyses.result import Result

MOST_SAMPLES_NAMED, MOST_TERMS = 50, 10


@styled
def heatmap(result: Result, cluster: int) -> Figure:
    """Draw the standardised expression of a cluster's TFs, with the samples ordered by activity.

    Parameters
    ----------
    result
        From :func:`tfcollab.run` or :func:`tfcollab.load`.
    cluster
        The cluster's number.
    """
    expression = Expression(result)
    shown = expression.profiles(checked(result, cluster))
    named = len(shown.samples) <= MOST_SAMPLES_NAMED
    figure = canvas(PAGE_WIDTH, max(1.5, 0.6 + 0.115 * len(shown.tfs)) + 0.9 * named)
    axes = figure.add_subplot()
    cmap = colour_map(colours.LOW_TO_HIGH)
    image = axes.imshow(
        shown.values, cmap=cmap, vmin=-LIMIT, vmax=LIMIT, aspect="auto", interpolation="none"
    )
    shrink = min(1, 10 / len(shown.tfs))
    figure.colorbar(
        image, label="z-score", ticks=[-LIMIT, 0, LIMIT], shrink=shrink, aspect=10, pad=0.02
    )
    axes.set_yticks(range(len(shown.tfs)), [literal(name) for name in shown.tfs], size=7)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    _label_samples(axes, expression.sample_names[shown.samples], shown.left_out)
    axes.set_title(f"Cluster {cluster}")
    return figure


@styled
def profiles(result: Result, cluster: int) -> Figure:
    """Draw a line for each of a cluster's TFs and for its activity, in the samples' own order.

    Parameters
    ----------
    result, cluster
        As for :func:`heatmap`.
    """
    expression = Expression(result)
    shown = expression.profiles(checked(result, cluster))
    order = shown.samples.argsort()
    figure = canvas(PAGE_WIDTH, 2.4 + 0.9 * (len(order) <= MOST_SAMPLES_NAMED))
    axes = figure.add_subplot(xmargin=0.005)
    few = len(shown.tfs) <= 6
    keys: list[Line2D] = []
    for at, (name, values) in enumerate(zip(shown.tfs, shown.values, strict=True)):
        colour, alpha = (colours.category(at), 0.9) if few else (colours.SKY, 0.35)
        (line,) = axes.plot(values[order], color=colour, alpha=alpha, lw=0.6)
        if few or not at:
            line.set_label(f" {literal(name)}" if few else " TFs")  # A leading _ would hide it.
            keys.append(line)
    keys += axes.plot(shown.activity[order], color=colours.INK, lw=0.9, label=" Activity")
    figure.legend(handles=keys, loc="outside right center", handletextpad=0.3)
    _label_samples(axes, expression.sample_names[shown.samples[order]], shown.left_out, "Samples")
    axes.set(ylabel="z-score", title=f"Cluster {cluster}")
    return figure


def _label_samples(
    axes: Axes,
    names: NDArray[np.object_],
    left_out: str,
    label: str = "Samples, from least to most active",
) -> None:
    named = [literal(name, 20) for name in names] if len(names) <= MOST_SAMPLES_NAMED else []
    axes.set_xticks(range(len(named)), named, rotation=90, size=7)
    axes.set_xlabel(f"{label}. {left_out}" if left_out else label)


@styled
def activity(result: Result, cluster: int, *, by: str | None = None) -> Figure:
    """Draw a cluster's activity in each group of samples: a dot per sample, and a bar at the mean.

    Parameters
    ----------
    result, cluster
        As for :func:`heatmap`.
    by
        A column of the sample sheet; by default one that the activity follows.
    """
    expression = Expression(result)
    columns = expression.columns(checked(result, cluster))
    if not columns:
        raise InputError("This figure needs a sample sheet with a column that groups the samples.")
    if by is not None and by not in columns:
        raise InputError(f"by must name a column that groups the samples: {some(columns, 12)}.")
    groups = expression.groups(cluster, by or columns[0])
    figure = canvas(PAGE_WIDTH / 2 + 0.5, 0.9 + 0.2 * len(groups.names))
    axes, places = figure.add_subplot(), np.arange(len(groups.names))
    axes.scatter(groups.activity, groups.scattered, s=9, c=colours.BLUE, alpha=0.55, linewidths=0)
    axes.vlines(groups.means, places - 0.35, places + 0.35, color=colours.INK, lw=1.2)
    axes.set_yticks(places, [literal(name) for name in groups.names])
    axes.set(xlabel="Activity", ylabel=literal(by or columns[0]), title=f"Cluster {cluster}")
    if groups.left_out:
        figure.supxlabel(groups.left_out, size=7)
    return figure


@styled
def enrichment(result: Result, cluster: int, *, of: str = "shared_genes") -> Figure:
    """Draw a cluster's leading terms, each with how many of its genes the cluster has.

    Parameters
    ----------
    result, cluster
        As for :func:`heatmap`.
    of
        ``"shared_genes"`` or ``"tfs"``.
    """
    if result.enrichment is None:
        raise InputError("This result has no enrichment. Run again with gene_sets.")
    if of not in SOURCES:
        raise InputError(f"of must be {' or '.join(SOURCES)}, not {of!r}.")
    table = result.enrichment
    table = table[(table["cluster"] == checked(result, cluster)) & (table["of"] == of)]
    terms = distinct_terms(table).head(MOST_TERMS)
    figure = canvas(PAGE_WIDTH - 1, 0.8 + 0.2 * max(len(terms), 2))
    axes = figure.add_subplot(xmargin=0.28)
    axes.set_title(f"Cluster {cluster}: {SOURCES[of]}")
    if terms.empty:
        axes.text(0, 0.5, "No term stands out.")
        axes.set_axis_off()
        return figure
    bars = axes.barh(range(len(terms)), terms["fold_enrichment"], height=0.7, color=colours.BLUE)
    sizes = zip(terms["overlap"], terms["set_size"], strict=True)
    shares = [f"{held:,} of {size:,} {'TFs' if of == 'tfs' else 'genes'}" for held, size in sizes]
    axes.bar_label(bars, shares, padding=3, size=7)
    axes.set_yticks(range(len(terms)), [literal(name, 60) for name in terms["name"]])
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel="Fold enrichment", ylim=(len(terms) - 0.4, -0.6))
    return figure


def checked(result: Result, cluster: int) -> int:
    if cluster not in result.clusters["cluster"].tolist():
        total = len(result.clusters)
        known = f"They are numbered from 1 to {total}." if total else "None was found."
        raise InputError(f"There is no cluster {cluster!r}. {known}")
    return cluster
