"""TFs beside the genes that they go with. Every name has a row or a column, so none collide."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from .._base.checks import Whole
from .._base.chunks import Floats
from .._base.errors import InputError
from .._base.wording import count
from .._interpret.names import Directory, naming_terms, shown_names
from .._interpret.query import Asker, Query
from .._interpret.shared import edge_ends
from .._interpret.standing import standing
from .._output.views import colours
from .._output.views.network import central_first
from ._canvas import PAGE_WIDTH, Figure, canvas, finished, fitted, key, styled, width_of
from ._cluster import names_of, title_of

if TYPE_CHECKING:
    from .._analyses.result import Result

MOST_TFS, MOST_SHARED, MOST_ASKED = 40, 24, 30
ROW = 0.16
"""In inches."""


@styled
def cluster(result: Result, cluster: int) -> Figure:
    """Draw a cluster's TFs around their shared genes, with a line to each gene that a TF lists.

    A cluster that has no shared genes, as after :func:`tfcollab.decompose`, shows its links.

    Parameters
    ----------
    result, cluster
        As for :func:`heatmap`.
    """
    title = title_of(result, cluster)
    members = central_first(result.members[result.members["cluster"] == cluster])["tf"]
    tfs, shared = members.head(MOST_TFS), pd.Series([], dtype=object)
    if (table := result.shared_genes) is not None:
        shared = table.loc[table["cluster"] == cluster, "gene"]
    genes = shared[~shared.isin(members)].head(MOST_SHARED)
    height = max(ROW * len(genes), 1.5 * ROW * np.ceil(len(tfs) / 2), 1.2 if len(genes) else 3)
    axes = canvas(6, height + 0.1).add_subplot(xlim=(-2.95, 2.95), ylim=(-1.04, 1.04))
    axes.set_axis_off()

    # Two arcs, which take the TFs in turn from the top.
    row, right = np.divmod(np.arange(len(tfs)), 2)
    y = 1 - (2 * row + 1) / np.bincount(right)[right]
    x = 0.9 + 0.9 * np.sqrt(1 - 0.8 * y**2) if len(genes) else 1.6 * np.sqrt(1 - y**2)
    places = np.column_stack([(2 * right - 1) * x, y])
    axes.scatter(places[:, 0], y, s=70, c=colours.BLUE, edgecolors="white", lw=0.8, zorder=3)
    for (x, y), name in zip(places, shown_names(result.labels, tfs), strict=True):
        style = {"ha": "left" if x > 0 else "right", "va": "center_baseline", "style": "italic"}
        axes.text(x + 0.1 * np.sign(x), y, fitted(name, 1, 8, bold=True), style, weight="bold")

    verdict = standing(result.clusters[result.clusters["cluster"] == cluster])[0]
    note = f"Its {len(members):,} TFs"
    if len(tfs) < len(members):
        note = f"The {len(tfs)} most central of its {len(members):,} TFs"
    if len(genes):
        keys = _draw_genes(axes, result, cluster, tfs, genes, places)
        note += f", and {len(genes)} of its {len(shared):,} shared genes, the most listed first."
    else:
        ends = edge_ends(result.links, tfs)
        drawn = (ends >= 0).all(axis=0)
        weights = result.links["weight"].to_numpy()[drawn]
        lines, widths = list(places[ends.T[drawn]]), 1.5 * weights / weights.max(initial=1)
        axes.add_collection(LineCollection(lines, colors=colours.GREY, lw=widths))
        keys = [key("link: thicker if heavier", colours.GREY, marker="", ls="-")]
        note += "."
    note += f" Verdict: {verdict}."
    return finished(axes, title, note, [key("TF", colours.BLUE), *keys])


def _draw_genes(
    axes: Axes,
    result: Result,
    cluster: int,
    tfs: pd.Series[str],
    genes: pd.Series[str],
    places: Floats,
) -> list[Line2D]:
    """A column of names, at whose edges the lines from the TFs end."""
    names, y = shown_names(result.labels, genes), 1 - (2 * np.arange(len(genes)) + 1) / len(genes)
    term, held = "", ""
    if (terms := result.enrichment) is not None:
        naming = naming_terms(terms[terms["cluster"] == cluster])
        term, held = naming[["name", "genes"]].iloc[0] if len(naming) else (term, held)
    marked = np.array([f", {name}, " in f", {held}, " for name in names])
    labels = [fitted(name, 1, 7.5) for name in names]
    edge = max(width_of(label, 7.5) for label in labels) / 2 + 0.08
    fills = np.where(marked, colours.CREAM, colours.FAINT)
    axes.barh(y, 2 * edge, min(1.7 / len(genes), 0.3), -edge, color=fills, zorder=2)
    for height, label in zip(y, labels, strict=True):
        axes.text(0, height, label, size=7.5, style="italic", ha="center", va="center_baseline")

    tf, gene, score = _listed(result, tfs, genes)
    ends = np.column_stack([edge * np.sign(places[tf, 0]), y[gene]])
    # S-shaped, so that lines arrive level and can be followed.
    along = np.linspace(0, 1, 20)
    eased = np.column_stack([along, along**2 * (3 - 2 * along)])
    curves = places[tf, None] + (ends - places[tf])[:, None] * eased
    shades = np.where(score < 0, colours.VERMILION, colours.BLUE)
    alpha = np.clip(4 / np.sqrt(len(tf)), 0.15, 0.6)
    axes.add_collection(LineCollection(list(curves), colors=shades, lw=0.5, alpha=alpha, zorder=1))
    keys = [
        key(
            "among the genes most co-expressed with the TF", colours.BLUE, marker="", ls="-", lw=0.6
        )
    ]
    if (score < 0).any():
        keys.append(key("and falls as the TF rises", colours.VERMILION, marker="", ls="-", lw=0.6))
    return keys + [key(f"in “{term}”", colours.CREAM, marker="s", ms=7)] * bool(marked.any())


@styled
def regulators(result: Result, genes: Any, *, top: int = 15) -> Figure:
    """Draw the TFs that go with a set of genes: their scores, and the genes that put them there.

    Parameters
    ----------
    result
        From :func:`tfcollab.run` or :func:`tfcollab.load`.
    genes
        As for :meth:`tfcollab.Result.regulators`.
    top
        How many TFs to draw, up to 100.
    """
    query, ranking = asked(result, genes)
    rows = ranking.head(Whole(1, 100)("top", top))
    ids = pd.Series(result.labels.index[query.rows])
    tf, gene, score = _listed(result, rows["tf"], ids)
    bound = np.empty((2, 0), dtype=np.intp)
    if result.targets is not None:
        bound = np.array(_pairs(result.targets, rows["tf"], ids)[:2])
    shown = _telling(tf, gene, score, bound[1], len(ids))
    column = np.full(len(ids), -1)
    column[shown] = np.arange(len(shown))

    names = [fitted(name, 1.1, 7) for name in shown_names(result.labels, ids.iloc[shown])]
    longest = max(width_of(name, 7) for name in names)
    widths = [1.4, max(ROW * len(shown), 1)]
    height = (ROW + 0.02) * len(rows) + max(longest, 0.3) + 0.3
    figure = canvas(np.clip(sum(widths) + 1, 5, PAGE_WIDTH), height)
    bars, dots = figure.subplots(1, 2, sharey=True, width_ratios=widths)
    shades, keys = _by_cluster(result, rows["cluster"])
    combined = "combined" in rows
    bars.barh(range(len(rows)), rows["combined" if combined else "score"], 0.7, color=shades)
    tf_names = [fitted(name, 1.1, 8) for name in shown_names(result.labels, rows["tf"])]
    bars.set_yticks(range(len(rows)), tf_names, style="italic")
    bars.set(xlabel="Score with binding" if combined else "Score", ylim=(len(rows) - 0.5, -0.5))
    bars.locator_params(axis="x", nbins=4)

    kept = column[gene] >= 0
    tf, gene, strength = tf[kept], gene[kept], np.abs(score[kept])
    scale = 7.7 / strength.max(initial=1e-9)
    dots.scatter(column[gene], tf, (scale * strength).clip(1.5) ** 2, shades[tf], lw=0, zorder=3)
    note = "A dot marks a gene among those most co-expressed with the TF."
    for value in np.unique(strength[[strength.argmin(), strength.argmax()]]) if len(tf) else ():
        size = max(scale * value, 1.5)
        keys.append(key(f"association of {value:.2g}", colours.INK, ms=size, mew=0))
    if (kept := column[bound[1]] >= 0).any():
        boxes = {"marker": "s", "facecolors": "none", "edgecolors": colours.INK, "lw": 0.5}
        dots.scatter(column[bound[1, kept]], bound[0, kept], 80, zorder=4, **boxes)
        keys.append(key("evidence of binding", colours.INK, marker="s", mfc="none", mew=0.5))
    dots.set_xticks(range(len(shown)), names, rotation=90, size=7, style="italic")
    dots.set(xlim=(-0.6, len(shown) - 0.4), axisbelow=True)
    dots.grid(color=colours.FAINT, lw=0.6)
    dots.spines[:].set_visible(False)
    dots.tick_params(length=0)
    bars.tick_params(axis="y", length=0)
    if len(shown) < len(ids):
        note += f" The {len(shown)} most telling of {len(ids):,} genes are shown."
    note = " ".join([*(f"Warning: {said}" for said in ranking.attrs["warnings"]), note])
    return finished(bars, f"TFs that go with {query.name or count(len(ids), 'gene')}", note, keys)


def asked(result: Result, genes: Any) -> tuple[Query, pd.DataFrame]:
    """The genes that are meant, and a ranking that has something to draw."""
    names = Directory(result.labels, pd.Index(result.tfs["tf"]))
    query = Asker(names, result.gene_sets, result.gene_set_rows).ask(genes)
    if (ranking := result.regulators(query, quiet=True)).empty:
        raise InputError("None of these genes is on the list of a TF, so there is nothing to draw.")
    return query, ranking


def _telling(
    tf: NDArray[np.intp], gene: NDArray[np.intp], score: Floats, bound: NDArray[np.intp], size: int
) -> NDArray[np.intp]:
    """Each TF's closest gene, so that no row is empty, and those that weigh most over all."""
    weight = np.bincount(gene, score**2, size) + 1e-9 * np.bincount(bound, minlength=size)
    falling = np.argsort(-weight, kind="stable")[: np.count_nonzero(weight)]
    closest = pd.Series(np.abs(score), gene).groupby(tf).idxmax().to_numpy(np.intp)
    return falling[np.isin(falling, pd.unique(np.append(closest, falling))[:MOST_ASKED])]


def _by_cluster(result: Result, clusters: pd.Series[int]) -> tuple[NDArray[np.str_], list[Line2D]]:
    """Each TF's colour, and what the colours mean."""
    numbers, names = clusters.fillna(0).tolist(), names_of(result)
    leading = [number for number in dict.fromkeys(numbers) if number]
    colour = dict(zip(leading, colours.CATEGORIES[:6], strict=False))
    keys = [key(f"cluster {n}: {names[n]}".removesuffix(": "), c) for n, c in colour.items()]
    if set(numbers) - set(colour):
        rest = "another cluster, or none" if len(leading) > len(colour) else "in no cluster"
        keys.append(key(rest, colours.GREY))
    return np.array([colour.get(number, colours.GREY) for number in numbers]), keys


def _listed(
    result: Result, tfs: pd.Series[str], genes: pd.Series[str]
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Which of these TFs list which of these genes, and with what score."""
    assert result.top_genes is not None
    tf, gene, rows = _pairs(result.top_genes, tfs, genes)
    return tf, gene, rows["score"].to_numpy()


def _pairs(
    table: pd.DataFrame, tfs: pd.Series[str], genes: pd.Series[str]
) -> tuple[NDArray[np.intp], NDArray[np.intp], pd.DataFrame]:
    rows = table[table["tf"].isin(tfs) & table["gene"].isin(genes)]
    tf = pd.Index(tfs).get_indexer(pd.Index(rows["tf"]))
    return tf, pd.Index(genes).get_indexer(pd.Index(rows["gene"])), rows
