"""The report of an evaluation."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..._base.wording import count, some
from ..._interpret.names import shown_names
from ..views import colours, comparisons
from ..views.comparisons import INDICES, PER_CLUSTER, RELATIONS, Overlap
from ..views.terms import shortened
from .charts import HIDDEN, LEGEND, Spec, lines, mean_marks, named_axis
from .methods import methods
from .parts import (
    Column,
    Section,
    card,
    chart,
    grid,
    literal,
    note,
    page,
    panels,
    row_finder,
    table,
    tag,
)
from .result import preparation, title_of

if TYPE_CHECKING:
    from ..._analyses.evaluate import Evaluation

_PAIR = [Column("setting_a", "Setting"), Column("setting_b", "Against")]
_DEFINITIONS = {
    "DB": "How well each cluster stands out from its least distinct neighbour, on average: the sum "
    "of the correlations within the two, over the correlation between them.",
    "DB*": "A stricter DB, which takes the loosest other cluster for the sum, and the closest "
    "for the correlation between.",
    "XB": "The mean squared correlation within clusters, weighted by their sizes, over the squared "
    "correlation between the closest two.",
    "XB*": "A stricter XB, which takes only the loosest cluster.",
}
_QUANTITIES = {
    "mean_correlation": "Between the TFs of a cluster.",
    "links_inside": "To the other TFs of its cluster. More is better.",
    "links_outward": "To all other TFs. Fewer is better.",
    "db": "What a cluster adds to DB. Larger is better.",
    "db_star": "What a cluster adds to DB*. Larger is better.",
}


def evaluation_page(evaluation: Evaluation) -> bytes:
    settings, pairs = len(evaluation.settings), count(len(evaluation.consensus), "pair")
    groups = _consensus_groups(evaluation.consensus)
    sections = [
        Section("Settings", _settings(evaluation)),
        Section("Consensus", _consensus(groups)),
        Section("Overlap", _overlaps(evaluation)),
        Section("Indices", _indices(evaluation)),
        Section("Data checks", [grid(*preparation(evaluation.steps, evaluation.set_aside))]),
        Section("Methods", methods(evaluation)),
    ]
    agreed = f"All {settings:,} settings agree on" if settings > 1 else "The one setting clusters"
    return page(
        title=title_of("Ways to cluster the TFs", evaluation),
        verdict=f"{comparisons.best_setting(evaluation)}\n{agreed} {pairs} of TFs.".strip(),
        explanation="The best setting has the tightest and most distinct clusters, which need not "
        "be the most meaningful: small clusters are usually tighter. A pair that is together under "
        "every setting does not depend on these choices. The clusters here are not tested against "
        "chance: tfcollab run does that.",
        facts={
            "settings": settings,
            "consensus groups": len(groups),
            "TFs in them": int(groups["size"].sum()),
        },
        warnings=evaluation.warnings,
        sections=[section for section in sections if section.blocks],
        version=evaluation.package_version,
        doubtful=groups.empty,
    )


def _settings(evaluation: Evaluation) -> list[Markup]:
    settings, about = comparisons.like_for_like(evaluation)
    columns = [
        Column("setting", "Setting", css="name"),
        Column("clusters", "Clusters", ",d"),
        Column("clustered_tfs", "Clustered TFs", ",d"),
        *(Column(name, label, ".2f") for name, label in INDICES.items()),
        Column("rank", "Mean rank", ".2f", "Over the four indices, with 1 for the best"),
        Column("note", "Note", css="prose"),
    ]
    ranks = comparisons.index_ranks(evaluation).mean(axis="columns")
    settings = settings.assign(rank=settings["setting"].map(ranks))
    settings = settings.sort_values("rank", kind="stable")
    if evaluation.cumulative.empty:
        return [note(about), table(settings, columns)]
    defined = pd.DataFrame(_DEFINITIONS.items(), columns=["index", "meaning"])
    meanings = [Column("index", "Index", css="name"), Column("meaning", "Meaning", css="prose")]
    origin = (
        "DB is Davies-Bouldin and XB is Xie-Beni, as adapted by Ji et al. 2017. A correlation "
        "within or between clusters is the mean absolute one over their pairs of TFs."
    )
    definitions = card("What the indices measure", table(defined, meanings, sortable=False))
    return [note(about), table(settings, columns), definitions, note(origin)]


def _consensus_groups(pairs: pd.DataFrame) -> pd.DataFrame:
    ends = (pairs[["group", f"tf_{end}", f"symbol_{end}"]] for end in "ab")
    tfs = pd.concat(end.set_axis(["group", "tf", "symbol"], axis="columns") for end in ends)
    tfs = tfs.drop_duplicates("tf").set_index("tf")
    names = tfs.assign(name=shown_names(tfs)).groupby("group")["name"]
    groups = names.agg(size="size", members=lambda group: some(group, 100))
    return groups.reset_index().sort_values("size", ascending=False, kind="stable")


def _consensus(groups: pd.DataFrame) -> list[Markup]:
    if groups.empty:
        return [tag("p", "No two TFs are clustered together under every setting.")]
    columns = [Column("group", "Group", "d"), Column("size", "TFs", ",d")]
    listed = table(groups, [*columns, Column("members", "Members", css="prose")])
    return [note("TFs that stay together under every setting."), row_finder("Find a TF"), listed]


def _overlaps(evaluation: Evaluation) -> list[Markup]:
    names = comparisons.drawn_settings(evaluation)
    contents = {
        key: (
            f"{names[a]} against {names[b]}",
            _overlap_chart(comparisons.overlap(evaluation, a, b), names[a], names[b]),
        )
        for key, (a, b) in enumerate(combinations(names, 2))
    }
    if not contents:
        return []
    about = (
        "The leading clusters of two settings. A line joins clusters that share TFs, and is "
        "thicker the more they share. Split and merge read from left to right."
    )
    dice = Column("dice", "Agreement", ".2f", "The Dice overlap of the pairs that they cluster")
    agreement = table(_shortened(evaluation.agreement, evaluation), [*_PAIR, dice])
    pairs = card("TF pairs in common, from 0 (none) to 1 (all)", agreement)
    return [note(about + _left_out(evaluation)), panels("Settings", contents), pairs]


def _overlap_chart(overlap: Overlap, left: str, right: str) -> Markup:
    traces: list[Spec] = []
    for relation, colour in reversed(RELATIONS.items()):
        links = overlap.links[overlap.links["relation"] == relation]
        for at, width in enumerate(np.unique(links["width"])):
            alike = links[links["width"] == width].assign(left=0.0, right=1.0)
            ends = alike[["left", "place_a", "right", "place_b"]]
            line = lines(ends.to_numpy().reshape(-1, 2, 2), colour, width)
            traces.append(line | {"name": relation, "legendgroup": relation, "showlegend": not at})
    layout: Spec = {"xaxis": HIDDEN | {"range": [-0.12, 1.12]}, "annotations": []}
    rows = max(len(overlap.upper), len(overlap.lower), 1)
    sides = ((overlap.upper, left, "left", "y"), (overlap.lower, right, "right", "y2"))
    for x, (column, setting, side, axis) in enumerate(sides):
        members = [names.split(", ") for names in column["members"]]
        traces.append(
            {
                "x": [x] * len(column),
                "y": column["place"].to_numpy(),
                "yaxis": axis,
                "text": column["cluster"].astype(str).tolist(),
                "hovertext": [literal(some(names, 6)) for names in members],
                "hoverinfo": "text",
                "mode": "markers+text",
                "marker": {"size": 20, "color": "#fff", "line": {"color": colours.INK, "width": 1}},
                "textfont": {"size": 10},
                "showlegend": False,
            }
        )
        layout[axis.replace("y", "yaxis")] = {
            "tickvals": column["place"].tolist(),
            "ticktext": [literal(shortened(", ".join(names[:2]), 16)) for names in members],
            "range": [rows, -1.2],
            "side": side,
            "showgrid": False,
            "fixedrange": True,
        } | ({"overlaying": "y"} if x else {})
        title = {"text": f"<b>{literal(setting)}</b>", "x": x, "y": -0.6, "showarrow": False}
        layout["annotations"].append(title)
    return chart(traces, {"height": 90 + 23 * rows, **layout, **LEGEND}, style="max-width: 44rem")


def _indices(evaluation: Evaluation) -> list[Markup]:
    if evaluation.cumulative.empty:
        return []
    cumulative = evaluation.cumulative.query("correlation == 'spearman'")
    clusters = comparisons.per_cluster(evaluation)
    curves = [
        card(f"Cumulative {label}", _curves(evaluation, cumulative, name))
        for name, label in INDICES.items()
    ]
    strips = [
        card(label, _strips(evaluation, clusters, name), note(_QUANTITIES[name]))
        for name, label in PER_CLUSTER.items()
    ]
    about = (
        "Each index over a setting's first 2, 3, … clusters, by Spearman's correlation. Larger is "
        "better. The tables have three more correlations."
    )
    blocks = [note(about + _left_out(evaluation)), grid(*curves)]
    blocks += [
        tag("h3", "Cluster by cluster"),
        note("Dots are clusters and bars are means."),
        grid(*strips),
    ]
    if len(tests := evaluation.tests.query("correlation == 'spearman'")):
        columns = [
            *_PAIR,
            Column("quantity", "Quantity"),
            Column("mean_a", "Mean of first", ".2f"),
            Column("mean_b", "Of second", ".2f"),
            Column("p_value", "p", ".2g"),
        ]
        tests = _shortened(tests, evaluation).assign(quantity=tests["quantity"].map(PER_CLUSTER))
        caution = note("Not corrected, and clusters are not independent: a rough guide.")
        blocks.append(card("t-tests between algorithms", table(tests, columns), caution))
    return blocks


def _curves(evaluation: Evaluation, cumulative: pd.DataFrame, index: str) -> Markup:
    traces = []
    for at, (setting, name) in enumerate(comparisons.drawn_settings(evaluation).items()):
        own = cumulative[cumulative["setting"] == setting]
        points = {"x": own["clusters"].to_numpy(), "y": own[index].to_numpy(float), "name": name}
        look = {"mode": "lines+markers", "marker": {"color": colours.category(at), "size": 4}}
        traces.append(points | look)
    step = -(-cumulative["clusters"].max() // 10)
    across = {"title": {"text": "Leading clusters"}, "showgrid": False, "dtick": step}
    # The first few values of a curve are far above the rest.
    upward = {"type": "log", "minorloglabels": "complete"}
    if cumulative[index].max() > 5 * cumulative[index].min():
        upward["dtick"] = "D2"  # Only 1, 2 and 5, or the labels collide.
    return chart(traces, {"height": 280, "xaxis": across, "yaxis": upward, **LEGEND})


def _strips(evaluation: Evaluation, clusters: pd.DataFrame, quantity: str) -> Markup:
    """A row for each setting, as two settings' clusters of one number have nothing in common."""
    names, traces = comparisons.drawn_settings(evaluation), []
    for at, setting in enumerate(names):
        own = clusters[clusters["setting"] == setting].dropna(subset=quantity)
        values, about = own[quantity].to_numpy(float), own[["cluster", "members"]].to_numpy()
        dots = {
            "x": values,
            "y": at + (np.arange(len(own)) * 0.618 % 1 - 0.5) / 2,
            "mode": "markers",
            "marker": {"color": colours.category(at), "size": 7, "opacity": 0.6},
            "hovertext": [f"Cluster {n}: {literal(shortened(tfs, 50))}" for n, tfs in about],
            "hoverinfo": "text",
        }
        traces += [dots, mean_marks(values.mean(keepdims=True)) | {"y": [at]}] if len(own) else []
    rows = named_axis(list(names.values())) | {"range": [len(names) - 0.5, -0.5]}
    return chart(traces, {"height": 60 + 34 * len(names), "yaxis": rows})


def _shortened(pairs: pd.DataFrame, evaluation: Evaluation) -> pd.DataFrame:
    names = comparisons.short_names(evaluation)
    return pairs.assign(**{column.name: pairs[column.name].map(names) for column in _PAIR})


def _left_out(evaluation: Evaluation) -> str:
    most = comparisons.MOST_SETTINGS
    return f" Only the first {most} settings are drawn." * (len(evaluation.settings) > most)
