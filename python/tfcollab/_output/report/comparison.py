"""The report of a comparison between conditions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..._analyses.compare.comparison import verdict
from ..._base.fdr import SIGNIFICANT
from ..views import colours, conditions
from ..views.conditions import STATUS_COLOURS
from ..views.terms import shortened
from .charts import LEGEND, MOST_POINTS, Spec
from .clusters import Q_VALUE
from .methods import methods
from .parts import Column, Section, card, chart, grid, literal, note, page, row_finder, table, tag
from .responses import LEVEL, abridged, pair_columns, response_sections
from .result import preparation, title_of

if TYPE_CHECKING:
    from ..._analyses.compare import Comparison


def comparison_page(comparison: Comparison) -> bytes:
    found, tfs, pair = comparison.summary(), comparison.tfs, pair_columns(comparison)
    rewiring = {
        "Clusters of each condition": _clusters(conditions.with_sides(comparison.ranked), pair),
        "Rewired TFs": _rewired(tfs[tfs["status"] == "rewired"], pair),
        "Silent TFs": _silent(tfs[tfs["status"] == "silent"], pair),
        "Overlap": _overlap(comparison.overlaps, comparison.members, pair),
    }
    blocks = [one for title, own in rewiring.items() if own for one in (tag("h3", title), *own)]
    checks = grid(*preparation(comparison.steps, comparison.set_aside))
    changes = {status: found[status] for status in ("kept", "lost", "gained")}
    changes["rewired TFs"] = found["rewired_tfs"]
    return page(
        title=title_of("Conditions compared", comparison),
        verdict="\n".join(verdict(comparison)),
        explanation="A cluster is a group of TFs that are co-expressed with the same genes. It "
        "responds if it is more or less active in a condition, and is rewired if its TFs go "
        f"together in one condition only. Both are called at q\u00a0≤\u00a0{SIGNIFICANT}.",
        facts={"responding": found["responding"]}
        | ({} if comparison.p_value is None else changes)
        | {"silent TFs": found["silent_tfs"]},
        warnings=comparison.warnings,
        sections=[
            *response_sections(comparison),
            *[Section("Rewiring", [row_finder("Find a TF"), *blocks])] * bool(blocks),
            Section("Data checks", [*_conditions(comparison), checks]),
            Section("Methods", methods(comparison)),
        ],
        version=comparison.package_version,
        doubtful=comparison.p_value is None and found["responding"] is None,
    )


def _clusters(changes: pd.DataFrame, pair: list[Column]) -> list[Markup]:
    if changes.empty:
        return []
    first, second = (
        shortened(changes[end].iloc[0], 20) if changes[end].nunique() == 1 else f"the {end}"
        for end in ("reference", "condition")
    )
    shared = "How far the top genes of two of its TFs overlap, at equal sample size and level"
    columns = [
        Column("status", "Status", css="name"),
        *pair,
        Column("found_in", "Found in"),
        Column("cluster", "No.", "d", "Its number among the clusters of that condition"),
        Column("before", f"In {first}", ".0f", shared),
        Column("after", f"In {second}", ".0f", shared),
        Q_VALUE,
        LEVEL,
        Column("silent_tfs", "Silent", ".0f", "Its TFs that are silent in either condition"),
        Column("members", "Members"),
    ]
    rows = changes.assign(
        silent_tfs=changes["silent_tfs"].where(changes["silent_tfs"] > 0),
    )
    about = (
        "Each condition was also clustered on its own, with numbers of its own. Strength is how "
        "far the top genes of a cluster's TFs overlap. A cluster that is strong in both conditions "
        "is kept. Any two sets of samples give different clusters, so most are undetermined."
    )
    return [note(about), _scatter(rows.head(MOST_POINTS), first, second), table(rows, columns)]


def _scatter(rows: pd.DataFrame, first: str, second: str) -> Markup:
    """One point for each cluster, and a dotted line where the wiring is the same."""
    traces: list[Spec] = []
    for status, colour in reversed(STATUS_COLOURS.items()):
        own = rows[rows["status"] == status]
        named = zip(own["found_in"], own["cluster"], own["members"], strict=True)
        hints = [
            f"<b>{literal(name)} {number}</b><br>{literal(shortened(members, 60))}"
            for name, number, members in named
        ]
        sizes = np.minimum(4 + 1.8 * np.sqrt(own["size"].to_numpy(float)), 20)
        points = {"x": own["before"].to_numpy(), "y": own["after"].to_numpy(), "name": status}
        look = {"mode": "markers", "marker": {"color": colour, "size": sizes, "opacity": 0.75}}
        traces += [points | look | {"hovertext": hints, "hoverinfo": "text"}] * bool(len(own))
    reach = 1.06 * max(rows["before"].max(), rows["after"].max(), 1)
    dotted = {"type": "line", "line": {"color": colours.INK, "width": 1, "dash": "dot"}}
    layout = {
        "height": 380,
        "xaxis": {"title": {"text": f"Strength in {literal(first)}"}},
        "yaxis": {"title": {"text": f"Strength in {literal(second)}"}},
        "shapes": [dotted | {"x0": 0, "y0": 0, "x1": reach, "y1": reach}],
        "showlegend": True,
        "legend": LEGEND["legend"] | {"traceorder": "reversed", "itemsizing": "constant"},
    }
    return chart(traces, layout)


def _rewired(tfs: pd.DataFrame, pair: list[Column]) -> list[Markup]:
    if tfs.empty:
        return []
    lists = {name: abridged(tfs[name]) for name in ("partners_lost", "partners_gained")}
    columns = [Column("name", "TF", css="name"), *pair, Q_VALUE, LEVEL]
    columns += [Column(name, name.replace("_", " ").capitalize()) for name in lists]
    about = "These go with other genes in one condition. partners.tsv has their links' weights."
    return [note(about), table(tfs.assign(**lists), columns)]


def _silent(tfs: pd.DataFrame, pair: list[Column]) -> list[Markup]:
    if tfs.empty:
        return []
    columns = [Column("name", "TF", css="name"), *pair, Column("silent_in", "Silent in"), LEVEL]
    about = "These are hardly expressed, or hardly vary, so their wiring cannot be compared."
    ordered = tfs.sort_values("log_fold_change", key=lambda fold: -fold.abs(), kind="stable")
    return [note(about), table(ordered, columns)]


def _overlap(overlaps: pd.DataFrame, members: pd.DataFrame, pair: list[Column]) -> list[Markup]:
    rows = overlaps[overlaps["shared"] > 1]
    if rows.empty:
        return []
    first, second = (
        members.rename(columns={"found_in": end, "cluster": f"{end}_cluster"})
        for end in ("reference", "condition")
    )
    ends = ["reference", "reference_cluster", "condition", "condition_cluster"]
    both = rows.merge(first, on=ends[:2]).merge(second, on=[*ends[2:], "tf", "name"])
    rows = rows.join(abridged(both.groupby(ends)["name"].agg(", ".join)), on=ends)
    rows = rows.sort_values("shared", ascending=False, kind="stable")
    a, b = ("reference", "condition") if pair else rows.iloc[0][["reference", "condition"]]
    columns = [
        *pair,
        Column(ends[1], f"No. in {shortened(a, 20)}", "d"),
        Column(ends[3], f"No. in {shortened(b, 20)}", "d"),
        Column("shared", "TFs in both", ",d"),
        Column("jaccard", "Jaccard", ".2f", "The TFs in both, over those in either"),
        Column("relation", "Relation"),
        Column("name", "Shared TFs"),
    ]
    about = "Clusters with two TFs or more in common. Splits and merges also happen by chance."
    return [note(about), table(rows, columns)]


def _conditions(comparison: Comparison) -> list[Markup]:
    counts = {"samples": "Samples", "blocks": "Blocks", "clusters": "Clusters"}
    each = [Column("condition", "Condition", css="name")]
    each += [Column(name, label, ",d") for name, label in counts.items()]
    matched = [
        Column("reference", "From", css="name"),
        Column("condition", "To", css="name"),
        Column("matched_samples", "Samples", ",d"),
        Column("matched_blocks", "Blocks", ",d"),
    ]
    return [
        grid(
            card("Conditions", table(comparison.conditions, each)),
            card("What wiring was compared on, per side", table(comparison.contrasts, matched)),
        )
    ]
