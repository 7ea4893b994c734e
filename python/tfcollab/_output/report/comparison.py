"""The report of a comparison between conditions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..._analyses.compare.comparison import verdict
from ..._base.fdr import SIGNIFICANT
from ..._base.wording import some
from ..views import colours, conditions
from ..views.conditions import STATUS_COLOURS
from ..views.terms import shortened
from .charts import LEGEND, Spec
from .methods import methods
from .parts import Column, Section, card, chart, grid, literal, note, page, panels, table, tag
from .result import preparation, title_of

if TYPE_CHECKING:
    from ..._analyses.compare import Comparison

NAMES_SHOWN = 10
_Q = Column("q_value", "q", ".2g", "The false discovery rate of calling this a change")
_LEVEL = Column("log_fold_change", "log2 FC", "+.2f", "The change in expression level")


def comparison_page(comparison: Comparison) -> str:
    found, ranked = comparison.summary(), comparison.ranked
    pairs = comparison.contrasts[["reference", "condition"]].to_numpy().tolist()
    contents = [_contrast(comparison, ranked, *pair) for pair in pairs]
    if len(pairs) == 1:
        sections = [Section(title, blocks) for title, blocks in contents[0].items()]
    else:
        chosen = {
            key: (f"From {a} to {b}", tag("div", *_headed(parts)))
            for key, ((a, b), parts) in enumerate(zip(pairs, contents, strict=True))
        }
        sections = [Section("Two at a time", [panels("Conditions", chosen)])]
    checks = grid(*preparation(comparison.steps, comparison.set_aside))
    return page(
        title=title_of("Conditions compared", comparison),
        verdict=verdict(comparison),
        explanation="Any two sets of samples give different clusters, so only a significant "
        f"difference (q ≤ {SIGNIFICANT}) is called lost or gained. A cluster that is strong in "
        "both is kept. Of the undetermined ones, the data says neither.",
        facts={
            **{status: found[status] for status in STATUS_COLOURS},
            "rewired TFs": found["rewired_tfs"],
            "silent TFs": found["silent_tfs"],
        },
        warnings=comparison.warnings,
        sections=[
            *sections,
            Section("Data checks", [*_conditions(comparison), checks]),
            Section("Methods", methods(comparison)),
        ],
        version=comparison.package_version,
        doubtful=comparison.p_value is None,
    )


def _headed(parts: dict[str, list[Markup]]) -> list[Markup]:
    return [block for title, blocks in parts.items() for block in (tag("h3", title), *blocks)]


def _contrast(
    comparison: Comparison, ranked: pd.DataFrame, a: str, b: str
) -> dict[str, list[Markup]]:
    def of_pair(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[(rows["reference"] == a) & (rows["condition"] == b)]

    tfs, changes = of_pair(comparison.tfs), conditions.between(ranked, a, b)
    return {
        "Clusters": _clusters(changes, a, b),
        "Rewired TFs": _rewired(tfs[tfs["status"] == "rewired"]),
        "Silent TFs": _silent(tfs[tfs["status"] == "silent"]),
        "Overlap": _overlap(of_pair(comparison.overlaps), comparison.members, a, b),
    }


def _abridged(names: pd.Series[str]) -> pd.Series[str]:
    return names.map(lambda listed: some(listed.split(", "), NAMES_SHOWN))


def _clusters(changes: pd.DataFrame, a: str, b: str) -> list[Markup]:
    if changes.empty:
        return [tag("p", "Neither condition has a cluster.")]
    rows = changes.assign(members=_abridged(changes["members"]))
    first, second = shortened(a, 20), shortened(b, 20)
    shared = "How many top genes two of its TFs share, at equal sample size and level"
    columns = [
        Column("status", "Status", css="name"),
        Column("found_in", "Found in"),
        Column("cluster", "Cluster", "d"),
        Column("before", f"In {first}", ".0f", shared),
        Column("after", f"In {second}", ".0f", shared),
        _Q,
        _LEVEL,
        Column("silent_tfs", "Silent", ".0f", "Its TFs that are silent in either condition"),
        Column("members", "Members"),
    ]
    rows = rows.assign(
        silent_tfs=rows["silent_tfs"].where(rows["silent_tfs"] > 0),
        difference=rows["after"] - rows["before"],
    )
    titles = (f"Strength in {literal(first)}", f"Strength in {literal(second)}")
    reach = 1.06 * max(rows["before"].max(), rows["after"].max(), 1)
    wiring = _scatter(rows, ("before", "after"), titles, (0, 0, reach, reach))
    titles = (f"log2 fold change, {literal(second)} over {literal(first)}", "Change in strength")
    wide = 1.1 * max(rows["log_fold_change"].abs().max(), 1)
    level = _scatter(rows, ("log_fold_change", "difference"), titles, (-wide, 0, wide, 0))
    about = (
        "Strength is how many top genes two TFs of a cluster share. A cluster looks stronger where "
        "it was found, which the test allows for. A group that is found in both has two rows."
    )
    charts = grid(card("Wiring", wiring), card("Wiring against level", level))
    return [note(about), charts, table(rows, columns)]


def _scatter(
    rows: pd.DataFrame, axes: tuple[str, str], titles: tuple[str, str], even: tuple[float, ...]
) -> Markup:
    """One point for each cluster, and a dotted line, ``even``, where the wiring is the same."""
    traces: list[Spec] = []
    for status, colour in reversed(STATUS_COLOURS.items()):
        own = rows[rows["status"] == status]
        named = zip(own["found_in"], own["cluster"], own["members"], strict=True)
        hints = [
            f"<b>{literal(name)} {number}</b><br>{literal(shortened(members, 60))}"
            for name, number, members in named
        ]
        sizes = np.minimum(4 + 1.8 * np.sqrt(own["size"].to_numpy(float)), 20)
        points = {"x": own[axes[0]].to_numpy(), "y": own[axes[1]].to_numpy(), "name": status}
        look = {"mode": "markers", "marker": {"color": colour, "size": sizes, "opacity": 0.75}}
        traces += [points | look | {"hovertext": hints, "hoverinfo": "text"}] * bool(len(own))
    dotted = {"type": "line", "line": {"color": colours.INK, "width": 1, "dash": "dot"}}
    layout = {
        "height": 380,
        "xaxis": {"title": {"text": titles[0]}},
        "yaxis": {"title": {"text": titles[1]}},
        "shapes": [dotted | dict(zip(("x0", "y0", "x1", "y1"), even, strict=True))],
        "showlegend": True,
        "legend": LEGEND["legend"] | {"traceorder": "reversed", "itemsizing": "constant"},
    }
    return chart(traces, layout)


def _rewired(tfs: pd.DataFrame) -> list[Markup]:
    if tfs.empty:
        return [tag("p", "No TF is shown to change partners.")]
    lists = {name: _abridged(tfs[name]) for name in ("partners_lost", "partners_gained")}
    columns = [Column("name", "TF", css="name"), _Q, _LEVEL]
    columns += [Column(name, name.replace("_", " ").capitalize()) for name in lists]
    about = "The test is of the TF as a whole. partners.tsv has each link with its weights."
    return [note(about), table(tfs.assign(**lists), columns)]


def _silent(tfs: pd.DataFrame) -> list[Markup]:
    if tfs.empty:
        return [tag("p", "Every TF varies in both conditions.")]
    columns = [Column("name", "TF", css="name"), Column("silent_in", "Silent in"), _LEVEL]
    about = "These are hardly expressed, or hardly vary, so their wiring cannot be compared."
    ordered = tfs.sort_values("log_fold_change", key=lambda fold: -fold.abs(), kind="stable")
    return [note(about), table(ordered, columns)]


def _overlap(overlaps: pd.DataFrame, members: pd.DataFrame, a: str, b: str) -> list[Markup]:
    rows = overlaps[overlaps["shared"] > 1]
    if rows.empty:
        return [tag("p", "No two TFs are clustered together in both conditions.")]
    ends = ["reference_cluster", "condition_cluster"]
    first, second = (
        members[members["found_in"] == name].rename(columns={"cluster": end})
        for name, end in zip((a, b), ends, strict=True)
    )
    names = first.merge(second, on=["tf", "name"]).groupby(ends)["name"].agg(", ".join)
    rows = rows.join(_abridged(names), on=ends).sort_values(
        "shared", ascending=False, kind="stable"
    )
    columns = [
        Column(ends[0], f"Cluster in {shortened(a, 20)}", "d"),
        Column(ends[1], f"Cluster in {shortened(b, 20)}", "d"),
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
            card("Where clusters were found", table(comparison.conditions, each)),
            card("What strength was measured on, per side", table(comparison.contrasts, matched)),
        )
    ]
