"""The expression and the terms of one cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.wording import some
from .._output.views import colours
from .._output.views.expression import LIMIT, Expression
from .._output.views.terms import SOURCES, distinct_terms
from ._canvas import PAGE_WIDTH, Figure, canvas, colour_map, finished, fitted, key, literal, styled

if TYPE_CHECKING:
    from .._analyses.result import Result

MOST_SAMPLES_NAMED, MOST_TERMS = 50, 10
MOST_IN_LINES, MOST_VECTOR_DOTS = 2_000, 5_000
ROW = 0.125
"""The height of a row with a label, in inches."""
ACTIVITY = "Activity is the first principal component of the cluster's TFs."


@styled
def heatmap(result: Result, cluster: int, *, by: str | None = None) -> Figure:
    """Draw the standardised expression of a cluster's TFs, with the samples ordered by activity.

    Parameters
    ----------
    result
        From :func:`tfcollab.run` or :func:`tfcollab.load`.
    cluster
        The cluster's number.
    by
        The column of the sample sheet whose groups are shown. By default it is one that the
        activity follows, and one of batches or studies only if there is no other.
    """
    title, expression = title_of(result, cluster), Expression(result)
    shown, column = expression.profiles(cluster), column_of(expression, cluster, by)
    groups = None if column is None else expression.groups(cluster, column, None)
    heights = [max(0.8, ROW * len(shown.tfs))] + ([ROW * len(groups.names)] if groups else [])
    figure = canvas(PAGE_WIDTH, sum(heights) + 0.3)
    rows = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    axes, cmap = rows[0], colour_map(colours.LOW_TO_HIGH)
    image = axes.imshow(
        shown.values, cmap=cmap, vmin=-LIMIT, vmax=LIMIT, aspect="auto", interpolation="none"
    )
    share = 0.7 / heights[0]
    scale = axes.inset_axes((1.015, 1 - share - 0.05 / heights[0], 0.015, share))
    figure.colorbar(image, scale, label="z-score", ticks=[-LIMIT, 0, LIMIT], extend="both")
    axes.set_yticks(range(len(shown.tfs)), map(literal, shown.tfs), size=7, style="italic")
    if groups:
        # A row for each group needs no colours, and leaves room for every name.
        place_of = np.empty(len(groups.samples), dtype=np.intp)
        place_of[groups.samples] = groups.places
        member = place_of[shown.samples] == np.arange(len(groups.names))[:, None]
        cmap = colour_map((colours.FAINT, colours.INK))
        rows[1].imshow(member, cmap=cmap, vmin=0, aspect="auto", interpolation="none")
        rows[1].hlines(np.arange(len(member) + 1) - 0.5, *axes.get_xlim(), "white", lw=1.5)
        rows[1].set_yticks(range(len(groups.names)), map(literal, groups.names), size=7)
        rows[1].set_ylim(-0.5, len(member) - 0.5)
    for row in rows:
        row.tick_params(length=0)
        row.spines[:].set_visible(False)
    names = expression.sample_names[shown.samples]
    _label_samples(rows[-1], names, "Samples, from least to most active")
    marks = f"Dark marks give each sample's {column}. {groups.left_out}" if groups else ""
    return finished(axes, title, f"{marks} {shown.left_out}")


@styled
def profiles(result: Result, cluster: int) -> Figure:
    """Draw a line for each of a cluster's TFs and for its activity, in the samples' own order.

    Parameters
    ----------
    result, cluster
        As for :func:`heatmap`.
    """
    title, expression = title_of(result, cluster), Expression(result)
    shown = expression.profiles(cluster, MOST_IN_LINES)
    order, few = shown.samples.argsort(), len(shown.tfs) <= 6
    axes = canvas(PAGE_WIDTH, 2.1).add_subplot(xmargin=0.005, ylabel="z-score")
    named = {colours.category(at): tf for at, tf in enumerate(shown.tfs)} if few else {}
    for at, values in enumerate(shown.values):
        colour, alpha = (colours.category(at), 0.9) if few else (colours.SKY, 0.35)
        axes.plot(values[order], color=colour, alpha=alpha, lw=0.6)
    axes.plot(shown.activity[order], color=colours.INK, lw=0.8)
    lines = (named or {colours.SKY: "TFs"}) | {colours.INK: "Activity"}
    keys = [key(name, colour, marker="", ls="-") for colour, name in lines.items()]
    names = expression.sample_names[shown.samples[order]]
    _label_samples(axes, names, "Samples, in the order of the data")
    return finished(axes, title, f"{ACTIVITY} {shown.left_out}", keys)


def _label_samples(axes: Axes, names: NDArray[np.object_], label: str) -> None:
    named = [fitted(name, 1.2, 7) for name in names] if len(names) <= MOST_SAMPLES_NAMED else []
    axes.set_xticks(range(len(named)), named, rotation=90, size=6)
    axes.set_xlabel(label)
    if named:
        figure = axes.figure.figure
        height = max(tick.get_window_extent().height for tick in axes.get_xticklabels())
        figure.set_figheight(figure.get_figheight() + height / figure.dpi)


@styled
def activity(result: Result, cluster: int, *, by: str | None = None) -> Figure:
    """Draw a cluster's activity in each group of samples: a dot per sample, and a bar at the mean.

    Parameters
    ----------
    result, cluster, by
        As for :func:`heatmap`.
    """
    title, expression = title_of(result, cluster), Expression(result)
    if (column := column_of(expression, cluster, by)) is None:
        raise InputError("This figure needs a sample sheet with a column that groups the samples.")
    groups = expression.groups(cluster, column, None)
    places, sizes = np.arange(len(groups.names)), np.bincount(groups.places)
    axes = canvas(PAGE_WIDTH / 2 + 1.5, 0.8 + 0.2 * len(places)).add_subplot()
    many = len(groups.samples) > MOST_VECTOR_DOTS
    dots = {"s": np.clip(6_000 / len(groups.samples), 3, 9), "alpha": 0.55, "rasterized": many}
    axes.scatter(groups.activity, groups.scattered, c=colours.BLUE, linewidths=0, **dots)
    axes.vlines(groups.means, places - 0.35, places + 0.35, color=colours.INK, lw=1.2)
    names = [f"{fitted(name, 2, 8)} ({n:,})" for name, n in zip(groups.names, sizes, strict=True)]
    axes.set_yticks(places, names)
    axes.set(xlabel="Activity (standard deviations)", ylim=(-0.6, len(places) - 0.4))
    axes.set_ylabel(fitted(column, 0.3 + 0.2 * len(places), 8, 2))
    note = f"Dots are samples, counted in brackets; bars are means. {ACTIVITY} {groups.left_out}"
    return finished(axes, title, note)


@styled
def enrichment(result: Result, cluster: int, *, of: str = "shared_genes") -> Figure:
    """Draw a cluster's leading terms, without those that mostly repeat a better one's genes.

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
    title, table = title_of(result, cluster), result.enrichment
    terms = distinct_terms(table[(table["cluster"] == cluster) & (table["of"] == of)])
    terms = terms.head(MOST_TERMS)
    axes = canvas(PAGE_WIDTH, 0.45 + 0.2 * len(terms)).add_subplot()
    if terms.empty:
        axes.set_axis_off()
        return finished(axes, title, "No term stands out.")
    places = range(len(terms))
    axes.barh(places, terms["fold_enrichment"], height=0.7, color=colours.BLUE)
    axes.set_yticks(places, [fitted(name, 3.2, 8) for name in terms["name"]])
    axes.set(xlabel=f"Fold enrichment among its {SOURCES[of]}", ylim=(len(terms) - 0.4, -0.6))
    counts = terms[["overlap", "set_size", "q_value"]].itertuples(index=False)
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(places, [f"{a:,} of {b:,}, q = {q:.0e}" for a, b, q in counts], size=7)
    beside.spines[:].set_visible(False)
    for side in (axes, beside):
        side.tick_params(axis="y", length=0)
    held = f"{terms['query_size'].iloc[0]:,} {SOURCES[of]}"
    note = f"Counts say how many of a term's members are among the cluster's {held}."
    return finished(axes, title, f"{note} Near-synonyms are left out.")


def title_of(result: Result, cluster: int) -> str:
    """A cluster's number and name, if there is such a cluster."""
    names = names_of(result)
    if cluster not in list(names):
        known = f"They are numbered from 1 to {len(names)}." if names else "None was found."
        raise InputError(f"There is no cluster {cluster!r}. {known}")
    return f"Cluster {cluster}: {names[cluster]}" if names[cluster] else f"Cluster {cluster}"


def names_of(result: Result) -> dict[int, str]:
    """Empty text for a cluster that has no name."""
    named = result.clusters.reindex(columns=["cluster", "name"], fill_value="")
    return dict(zip(named["cluster"].tolist(), named["name"], strict=True))


def column_of(expression: Expression, cluster: int, by: str | None) -> str | None:
    """The column that was asked for, else the most telling, if any groups the samples."""
    columns = expression.columns(cluster)
    if by is not None and by not in columns:
        known = some(columns, 12) or "this result has none"
        raise InputError(f"by must name a column that groups the samples: {known}.")
    return next(iter(columns), None) if by is None else by
