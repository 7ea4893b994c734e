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
from .charts import HIDDEN, LEGEND, Spec, lines
from .methods import methods
from .parts import Column, Section, card, chart, grid, literal, note, page, panels, table, tag
from .result import preparation, title_of

if TYPE_CHECKING:
    from ..._analyses.evaluate import Evaluation

_PAIR = [Column("setting_a", "Setting"), Column("setting_b", "Against")]


def evaluation_page(evaluation: Evaluation) -> str:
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
        verdict=f"{agreed} {pairs} of TFs.",
        explanation="A pair that is clustered together under every setting does not depend on "
        "these choices. The clusters here are not tested against chance: tfcollab run does that.",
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
        Column("note", "Note"),
    ]
    return [note(about), table(settings, columns)]


def _consensus_groups(pairs: pd.DataFrame) -> pd.DataFrame:
    ends = (pairs[["group", f"tf_{end}", f"symbol_{end}"]] for end in "ab")
    tfs = pd.concat(end.set_axis(["group", "tf", "symbol"], axis="columns") for end in ends)
    tfs = tfs.drop_duplicates("tf").set_index("tf")
    names = tfs.assign(name=shown_names(tfs)).groupby("group")["name"]
    groups = names.agg(size="size", members=lambda group: some(group, 30))
    return groups.reset_index().sort_values("size", ascending=False, kind="stable")


def _consensus(groups: pd.DataFrame) -> list[Markup]:
    if groups.empty:
        return [tag("p", "No two TFs are clustered together under every setting.")]
    columns = [Column("group", "Group", "d"), Column("size", "TFs", ",d")]
    listed = table(groups, [*columns, Column("members", "Members")])
    return [note("TFs that stay together under every setting."), listed]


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
        "thicker the more they share. Split and merge read from top to bottom."
    )
    dice = Column("dice", "Agreement", ".2f", "The Dice overlap of the pairs that they cluster")
    agreement = table(_shortened(evaluation.agreement, evaluation), [*_PAIR, dice])
    pairs = card("TF pairs in common, from 0 (none) to 1 (all)", agreement)
    return [note(about + _left_out(evaluation)), panels("Settings", contents), pairs]


def _overlap_chart(overlap: Overlap, upper: str, lower: str) -> Markup:
    traces: list[Spec] = []
    for relation, colour in reversed(RELATIONS.items()):
        links = overlap.links[overlap.links["relation"] == relation]
        for at, width in enumerate(np.unique(links["width"])):
            alike = links[links["width"] == width].assign(top=1.0, bottom=0.0)
            ends = alike[["place_a", "top", "place_b", "bottom"]]
            line = lines(ends.to_numpy().reshape(-1, 2, 2), colour, width)
            traces.append(line | {"name": relation, "legendgroup": relation, "showlegend": not at})
    for height, row in ((1, overlap.upper), (0, overlap.lower)):
        members = (some(names.split(", "), 6) for names in row["members"])
        traces.append(
            {
                "x": row["place"].to_numpy(),
                "y": [height] * len(row),
                "text": row["cluster"].astype(str).tolist(),
                "hovertext": [literal(names) for names in members],
                "hoverinfo": "text",
                "mode": "markers+text",
                "marker": {"size": 25, "color": "#fff", "line": {"color": colours.INK, "width": 1}},
                "showlegend": False,
            }
        )
    rows = {"tickvals": [0, 1], "ticktext": [lower, upper], "range": [-0.12, 1.12]}
    axes = {"xaxis": HIDDEN, "yaxis": rows | {"showgrid": False}}
    return chart(traces, {"height": 320, **axes, **LEGEND})


def _indices(evaluation: Evaluation) -> list[Markup]:
    if evaluation.cumulative.empty:
        return []
    cumulative = evaluation.cumulative.query("correlation == 'spearman'")
    clusters = comparisons.per_cluster(evaluation)
    curves = [
        card(f"Cumulative {label}", _series(evaluation, cumulative, "clusters", name))
        for name, label in INDICES.items()
    ]
    bars = [
        card(label, _series(evaluation, clusters, "cluster", name))
        for name, label in PER_CLUSTER.items()
    ]
    about = (
        "How alike the TFs are within clusters, against how alike across clusters, by Spearman's "
        "correlation. Larger is better. The tables have three more correlations."
    )
    blocks = [note(about + _left_out(evaluation)), grid(*curves), *bars]
    if len(tests := evaluation.tests.query("correlation == 'spearman'")):
        columns = [
            *_PAIR,
            Column("quantity", "Quantity"),
            Column("mean_a", "Mean", ".2f"),
            Column("mean_b", "Its mean", ".2f"),
            Column("p_value", "p", ".2g"),
        ]
        tests = _shortened(tests, evaluation).assign(quantity=tests["quantity"].map(PER_CLUSTER))
        caution = note("Not corrected, and clusters are not independent: a rough guide.")
        blocks.append(card("t-tests between algorithms", table(tests, columns), caution))
    return blocks


def _series(evaluation: Evaluation, values: pd.DataFrame, x: str, y: str) -> Markup:
    """A bar for each ``cluster``, or a curve over the number of ``clusters``."""
    traces = []
    for at, (setting, name) in enumerate(comparisons.drawn_settings(evaluation).items()):
        own = values[values["setting"] == setting]
        look = {"type": "bar"} if x == "cluster" else {"mode": "lines+markers"}
        points = {"x": own[x].to_numpy(), "y": own[y].to_numpy(float), "name": name}
        traces.append(points | look | {"marker": {"color": colours.category(at), "size": 4}})
    title = {"text": "Cluster" if x == "cluster" else "Leading clusters"}
    across = {"title": title, "showgrid": False, "dtick": -(-values[x].max() // 15)}
    # The first few values of a curve are far above the rest.
    upward = {} if x == "cluster" else {"type": "log", "minorloglabels": "complete"}
    if upward and values[y].max() > 5 * values[y].min():
        upward["dtick"] = "D2"  # Only 1, 2 and 5, or the labels collide.
    return chart(traces, {"height": 260, "xaxis": across, "yaxis": upward, **LEGEND})


def _shortened(pairs: pd.DataFrame, evaluation: Evaluation) -> pd.DataFrame:
    names = comparisons.short_names(evaluation)
    return pairs.assign(**{column.name: pairs[column.name].map(names) for column in _PAIR})


def _left_out(evaluation: Evaluation) -> str:
    most = comparisons.MOST_SETTINGS
    return f" Only the first {most} settings are drawn." * (len(evaluation.settings) > most)
