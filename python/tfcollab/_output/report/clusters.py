"""The table of clusters, and a panel of details for each."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..._base.fdr import SIGNIFICANT
from ..._interpret.names import shown_names
from ..._interpret.standing import explanations, stabilities, standing
from ..views.expression import Expression, followed
from ..views.network import MOST_CLUSTERS, central_first
from ..views.terms import SOURCES, TERMS_DESCRIBE, distinct_terms
from . import charts as _charts
from .parts import Column, card, grid, literal, note, panels, table, tables_by, tag

if TYPE_CHECKING:
    from ..._analyses.result import Result

MOST_MEMBERS, MOST_GENES, MOST_TERMS, MOST_COLUMNS = 200, 30, 10, 2
SAMPLES_IN_ALL_PANELS = 45_000

_GOES_WITH = "What the activity goes with"

TF = Column("name", "TF", css="name")
ID = Column("id", "Id", css="quiet brief")
FAMILY = Column("family", "Family")
Q_VALUE = Column("q_value", "q", ".2g", "The false discovery rate")
STABILITY = Column(
    "stability", "Stability", help="How often its TFs pair up in half the samples", css="number"
)
SUPPORT = Column("support", "Support", ".2f", "How often it keeps its partners in half the samples")
CENTRALITY = Column(
    "centrality", "Centrality", ".2f", "How far its list overlaps the other members'"
)
VERDICT = Column("standing", "Verdict", css="verdict")
TERM = Column("term", "Name", help="The term that fits its shared genes best")
OVERVIEW = [
    Column("cluster", "Cluster", "d"),
    Column("size", "TFs", ",d"),
    VERDICT,
    Q_VALUE,
    STABILITY,
    Column("mean_weight", "Mean weight", ".1f", "How far the lists of two members overlap"),
    Column("central", "Most central TFs"),
    TERM,
    Column("explained_by", "Explained by", help="The column that explains most of its activity"),
    Column("highest", "Most active in", help="Of the columns that it follows, the coarsest"),
]
_GENES = [
    Column("name", "Gene", css="name"),
    ID,
    Column("count", "Lists", "d", "How many members have it among their top genes"),
    Column("negative", "Negative", "d", "How many of those with a negative score"),
    Column("mean_score", "Mean score", ".2f"),
]
_TERMS = [
    Column("name", "Term"),
    ID,
    Column("overlap", "Genes", "d", "How many of the cluster's genes have the term"),
    Column("set_size", "Of", ",d", "How many of all that were analysed have it"),
    Column("fold_enrichment", "Fold", ".1f", "How many times as common as among all genes"),
]
_ASSOCIATIONS = [
    Column("column", "Column"),
    Column("explained", "Explains", ".0%", "The share of the activity's variance"),
    Q_VALUE,
    Column("outcome", "Follows it", help="If significant, and a quarter of the variance"),
    Column("highest", "Highest in"),
]


def named(frame: pd.DataFrame, ids: str) -> pd.DataFrame:
    """With the ``name`` to show, and the ``id`` where that differs."""
    names = frame["symbol"].where(frame["symbol"] != "", frame[ids])
    return frame.assign(name=names, id=frame[ids].where(frame[ids] != names, ""))


def overview(result: Result) -> pd.DataFrame:
    """The ranked clusters, each with a few words on what it is."""
    clusters, members = result.ranked, central_first(result.members)
    names, rows = shown_names(result.labels, members["tf"]), members.groupby("cluster").indices
    numbers = clusters["cluster"]
    clusters["central"] = [", ".join(names[rows[number][:3]]) for number in numbers]
    clusters["standing"] = standing(clusters)
    clusters["stability"], clusters["explained_by"] = stabilities(clusters), explanations(clusters)
    if result.enrichment is not None:
        clusters["term"] = clusters["name"]
    if (tests := result.associations) is not None and result.samples is not None:
        best = followed(tests, result.samples).drop_duplicates("cluster").set_index("cluster")
        clusters["highest"] = numbers.map(best["column"] + ": " + best["highest"])
    return clusters


def listing(clusters: pd.DataFrame) -> list[Markup]:
    hint = "The most credible come first. Click a heading to sort, or a row for its details."
    if len(clusters) > MOST_CLUSTERS:
        hint += f" Only the first {MOST_CLUSTERS:,} have details here; the tables have all."
    about = [note(TERMS_DESCRIBE)] if "term" in clusters else []
    return [note(hint), table(clusters, OVERVIEW, select="cluster"), *about]


def details(result: Result, clusters: pd.DataFrame, expression: Expression | None) -> Markup:
    leading = clusters.head(MOST_CLUSTERS)
    maker = _Details(result, leading["cluster"], expression)
    contents = {
        row.cluster: (f"Cluster {row.cluster}: {row.central}", maker.panel(row))
        for row in leading.itertuples()
    }
    return panels("Cluster", contents)


class _Details:
    """The tables are made for all clusters at once, which is far quicker than one by one."""

    def __init__(
        self,
        result: Result,
        numbers: pd.Series[int],
        expression: Expression | None,
    ) -> None:
        self.expression, self.k = expression, result.parameters["k"]
        self.most_samples = int(np.clip(SAMPLES_IN_ALL_PANELS / len(numbers), 150, 600))
        if expression is not None:
            self.sample_names = np.array([literal(s) for s in expression.sample_names], object)
        self.cards: dict[str, dict[int, Markup]] = defaultdict(dict)

        def add(title: str, frame: pd.DataFrame, columns: Any, most: int, otherwise: str) -> None:
            shown = frame[frame["cluster"].isin(numbers)]
            made = tables_by(shown, columns, by="cluster", most=most)
            self.cards[title] = {n: card(title, made.get(n) or note(otherwise)) for n in numbers}

        members = named(central_first(result.members), "tf")
        add("Members", members, [TF, ID, FAMILY, SUPPORT, CENTRALITY], MOST_MEMBERS, "")
        if (genes := result.shared_genes) is not None:
            genes = named(
                genes if genes["negative"].any() else genes.drop(columns="negative"), "gene"
            )
            add("Shared genes", genes, _GENES, MOST_GENES, "No gene is on enough members' lists.")
        if result.enrichment is not None:
            terms = distinct_terms(result.enrichment)
            for of, words in SOURCES.items():
                title = f"What the {words} are known for"
                add(title, terms[terms["of"] == of], _TERMS, MOST_TERMS, "No term stands out.")
        if (tests := result.associations) is not None and len(tests):
            outcome = np.where(tests["technical"], "yes: confounded", "yes")
            otherwise = np.where(tests["q_value"] <= SIGNIFICANT, "only weakly", "no")
            tests = tests.assign(outcome=np.where(tests["follows"], outcome, otherwise))
            tests["highest"] = tests["highest"].where(tests["follows"], "")
            add(_GOES_WITH, tests, _ASSOCIATIONS, MOST_TERMS, "")

    def panel(self, cluster: Any) -> Markup:
        number = cluster.cluster
        tables = {title: made[number] for title, made in self.cards.items()}
        goes_with = tables.pop(_GOES_WITH, "")
        heading = [
            tag("h3", f"Cluster {number}: {cluster.standing}"),
            tag("p", self._summary(cluster)),
        ]
        if self.expression is None:
            return tag("div", *heading, *tables.values())
        profiles = self.expression.profiles(number, self.most_samples)
        heat_map = _charts.heat_map(profiles, self.sample_names)
        by_group = []
        for column in self.expression.columns(number)[:MOST_COLUMNS]:
            groups = self.expression.groups(number, column, self.most_samples)
            chart = _charts.activity(groups, self.sample_names)
            about = note(f"Dots are samples and bars are means. {groups.left_out}")
            by_group.append(card(f"Activity by {column}", chart, about))
        return tag(
            "div",
            *heading,
            grid(*tables.values()),
            card("Expression", heat_map, note(profiles.left_out)),
            grid(*by_group, goes_with),
        )

    def _summary(self, cluster: Any) -> str:
        said = (
            f"On average, the lists of two of its {cluster.size:,} TFs overlap by "
            f"{cluster.mean_weight:.0f} of {self.k:,}."
        )
        if pd.notna(q_value := getattr(cluster, "q_value", None)):
            said += f" Against unrelated TFs with the same design of samples, q = {q_value:.2g}."
        if cluster.stability:
            said += f" In half the samples, a share of {cluster.stability} of its pairs comes back."
        return said
