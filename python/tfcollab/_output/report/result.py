"""The report of a run, and its summary in a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
from markupsafe import Markup

from ..._analyses.result import headline, verdict
from ..._base.fdr import SIGNIFICANT
from ..._interpret.names import shown_names
from ..._interpret.shortlist import RULE
from ..._interpret.standing import doubts, has
from ..._stats import STABLE
from ..views.expression import MOST_TFS_IN_PCA, Expression
from . import charts as _charts
from .clusters import ID, VERDICT, details, listing, overview
from .methods import methods
from .parts import Column, Section, bullets, card, grid, note, page, table, tag
from .question import SCRIPTS, cluster_map, question

if TYPE_CHECKING:
    from ..._analyses.result import Result
    from ..._analyses.saved import Saved

SHORTLISTED = 30
_WORDS = (
    "Support is how often a TF keeps its partners in half of the samples, and centrality the share "
    "of its top genes that it has in common with them."
)


def result_page(result: Result) -> bytes:
    expression = None if result.activity is None else Expression(result)
    clusters, sections, panels = overview(result), [], {}
    if len(clusters):
        panels = details(result, clusters, expression)
        sections = [
            Section("Shortlist", _shortlist(result, clusters)),
            Section("Network", cluster_map(clusters)),
            Section("Clusters", listing(clusters)),
        ]
    if expression is not None:
        sections.append(Section("Data checks", _checks(result, expression)))
    sections.append(Section("Methods", methods(result)))
    counts = result.summary()
    facts = {"genes": "genes", "samples": "samples", "TFs": "tfs"}
    facts["cluster" if len(result.clusters) == 1 else "clusters"] = "clusters"
    if len(clusters):
        facts |= {"significant": "significant", "also stable": "significant_and_stable"}
    return page(
        title=title_of("TF clusters", result),
        verdict=_verdict(result),
        explanation=result.note or _meaning(result),
        facts={label: counts[name] for label, name in facts.items()},
        warnings=result.warnings,
        opening=question(result, clusters, panels),
        scripts=SCRIPTS,
        sections=sections,
        version=result.package_version,
        doubtful=not (
            has(result.clusters, "significant", True) & (doubts(result.clusters) == 0)
        ).any(),
    )


def title_of(subject: str, saved: Saved) -> str:
    source = (saved.inputs.get("expression") or saved.inputs.get("network") or {}).get("file")
    # A file's name need not be valid Unicode.
    return f"{subject} in {source.encode(errors='replace').decode()}" if source else subject


def _verdict(result: Result) -> str:
    return (
        f"{headline(result)}.\n{verdict(result)}"
        if len(result.clusters)
        else "No cluster was found."
    )


def _meaning(result: Result) -> str:
    said = "A cluster is a group of TFs that are co-expressed with the same genes."
    if result.summary()["significant"] is not None:
        said += " It is significant if the design of the samples seldom gives one as tight"
        said += f" (q\u00a0≤\u00a0{SIGNIFICANT})."
    if "stability" in result.clusters and result.clusters["stability"].notna().any():
        said += " Its stability is the share of its TF pairs that come back in half of the samples,"
        said += f" and from {STABLE} it is called stable."
    return f"{said} Co-expression suggests what to test; it does not prove regulation."


def _shortlist(result: Result, clusters: pd.DataFrame) -> list[Markup]:
    if result.shortlist is None or result.shortlist.empty:
        return [tag("p", "No TF is shortlisted, because no cluster is significant.")]
    best = result.shortlist.head(SHORTLISTED)
    ids, names = best["tf"].astype(str), shown_names(result.labels, best["tf"])
    best = best.assign(name=names, id=ids.where(ids != names, ""), key="gene=" + ids)
    best = best.merge(clusters[["cluster", "label", "standing"]], on="cluster")
    columns = [
        Column("rank", "Rank", "d"),
        *(Column("name", "TF", css="name"), ID, Column("label", "Cluster"), VERDICT),
        Column("reason", "Why", css="prose"),
        Column("score", "Score", ".2f"),
    ]
    more = f" shortlist.tsv has all {len(result.shortlist):,}." * (
        len(best) < len(result.shortlist)
    )
    return [
        note("With no process in mind, these are the TFs to test first."),
        table(best, columns, select="key"),
        note(f"{RULE} {_WORDS}{more}"),
    ]


def _checks(result: Result, expression: Expression) -> list[Markup]:
    tfs = f"the {MOST_TFS_IN_PCA:,} most variable" if len(result.tfs) > MOST_TFS_IN_PCA else "all"
    about = f"Principal components of {tfs} TFs. Look for outliers and for technical groups."
    if len(expression.sample_names) > _charts.MOST_POINTS:
        about += f" At most {_charts.MOST_POINTS:,} samples are drawn."
    charts = [card("Samples", _charts.components(expression), note(about))]
    if result.weight_counts is not None and len(result.edges):
        weights = _charts.weights(result.weight_counts, result.link_level)
        about = "A link is a pair to the right of the dotted line." * (result.link_level > 0)
        if result.weight_counts["null"].notna().any():
            about += " Real structure shows as more heavy pairs than in null copies."
        charts.append(card("Edge weights", weights, note(about)))
    return [grid(*preparation(result.steps, result.set_aside)), grid(*charts)]


def preparation(steps: list[str], set_aside: pd.DataFrame | None) -> list[Markup]:
    """Cards on what was done to the data, and what was dropped."""
    dropped = note("Nothing was set aside.")
    if set_aside is not None and len(set_aside):
        reasons = set_aside.groupby(["kind", "reason"])["id"]
        counts = reasons.agg(
            count="size", examples=lambda ids: ", ".join(ids.head(3))
        ).reset_index()
        columns = [Column("kind", "What"), Column("count", "Number", ",d"), Column("reason", "Why")]
        counts = counts.sort_values("count", ascending=False, kind="stable").head(50)
        listed = table(counts, [*columns, Column("examples", "Such as", css="quiet")])
        dropped = listed + note("set_aside.tsv lists each one.")
    return [card("What was done", bullets(steps)), card("What was set aside", dropped)]
