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
from ..views.network import central_first
from ..views.terms import SOURCES, TERMS_DESCRIBE, distinct_terms
from . import charts as _charts
from .parts import Column, card, grid, note, table, tables_by, tag

if TYPE_CHECKING:
    from ..._analyses.result import Result

MOST_CLUSTERS, MOST_TERMS, MOST_COLUMNS = 300, 10, 2
LEAST_EXPLAINED = 0.1
SAMPLES_IN_ALL_PANELS = 45_000

_GOES_WITH = "What the activity goes with"

ID = Column("id", "Id", css="quiet")
Q_VALUE = Column("q_value", "q", ".2g", "The false discovery rate")
STABILITY = Column(
    "stability", "Stability", help="How often its TFs pair up in half the samples", css="number"
)
VERDICT = Column("standing", "Verdict", css="verdict")
OVERVIEW = [
    Column("cluster", "Cluster", "d"),
    Column("name", "Name", help="The term that fits its shared genes best", css="name wide"),
    Column("central", "Leading TFs"),
    Column("size", "TFs", ",d"),
    VERDICT,
    Q_VALUE,
    STABILITY,
    Column("explained_by", "Explained by", help="The column that explains most of its activity"),
    Column("highest", "Most active in", help="Of the columns that it follows, the coarsest"),
]
TERMS = [
    Column("name", "Term", css="name wide"),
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


def overview(result: Result) -> pd.DataFrame:
    """The ranked clusters, each with a few words on what it is."""
    clusters, members = result.ranked, central_first(result.members)
    names, rows = shown_names(result.labels, members["tf"]), members.groupby("cluster").indices
    numbers = clusters["cluster"]
    clusters["central"] = [", ".join(names[rows[number][:3]]) for number in numbers]
    clusters["standing"] = standing(clusters)
    clusters["stability"], clusters["explained_by"] = stabilities(clusters), explanations(clusters)
    if "explained" in clusters:
        clusters.loc[clusters["explained"] < LEAST_EXPLAINED, "explained_by"] = ""
    clusters["name"] = clusters.get("name", "")
    titles = zip(numbers, clusters["name"], strict=True)
    clusters["label"] = [f"{number}: {name}" if name else str(number) for number, name in titles]
    clusters["key"] = [f"cluster={number}" for number in numbers]
    if (tests := result.associations) is not None and result.samples is not None:
        best = followed(tests, result.samples).drop_duplicates("cluster").set_index("cluster")
        clusters["highest"] = numbers.map(best["column"] + ": " + best["highest"])
    return clusters


def listing(clusters: pd.DataFrame) -> list[Markup]:
    hint = "The most credible come first. Click a heading to sort, or a row for its details."
    if len(clusters) > MOST_CLUSTERS:
        hint += f" Only the first {MOST_CLUSTERS:,} have terms and charts here."
    about = [note(TERMS_DESCRIBE)] if any(clusters["name"]) else []
    return [note(hint), table(clusters, OVERVIEW, select="key"), *about]


def details(
    result: Result, clusters: pd.DataFrame, expression: Expression | None
) -> dict[int, Markup]:
    """By cluster, the cards that follow its network, members and shared genes."""
    leading = clusters.head(MOST_CLUSTERS)
    maker = _Details(result, leading["cluster"], expression)
    return {row["cluster"]: maker.panel(row) for row in leading.to_dict("records")}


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
        self.cards: dict[str, dict[int, Markup]] = defaultdict(dict)

        def add(title: str, frame: pd.DataFrame, columns: Any, otherwise: str) -> None:
            shown = frame[frame["cluster"].isin(numbers)]
            select = "key" if "key" in shown else None
            made = tables_by(shown, columns, by="cluster", most=MOST_TERMS, select=select)
            self.cards[title] = {n: card(title, made.get(n) or note(otherwise)) for n in numbers}

        if result.enrichment is not None:
            terms = distinct_terms(result.enrichment)
            if result.gene_sets is not None:
                terms = terms.assign(key=[f"term={term}" for term in terms["term"].tolist()])
            for of, words in SOURCES.items():
                title = f"What the {words} are known for"
                add(title, terms[terms["of"] == of], TERMS, "No term stands out.")
        if (tests := result.associations) is not None and len(tests):
            outcome = np.where(tests["technical"], "yes: confounded", "yes")
            otherwise = np.where(tests["q_value"] <= SIGNIFICANT, "only weakly", "no")
            tests = tests.assign(outcome=np.where(tests["follows"], outcome, otherwise))
            tests["highest"] = tests["highest"].where(tests["follows"], "")
            add(_GOES_WITH, tests, _ASSOCIATIONS, "")

    def panel(self, cluster: dict[Any, Any]) -> Markup:
        number = cluster["cluster"]
        tables = {title: made[number] for title, made in self.cards.items()}
        goes_with = tables.pop(_GOES_WITH, "")
        heading = [tag("p", self._summary(cluster)), grid(*tables.values())]
        if self.expression is None:
            return tag("div", *heading)
        profiles = self.expression.profiles(number, self.most_samples)
        heat_map = _charts.heat_map(profiles)
        by_group = []
        for column in self.expression.columns(number)[:MOST_COLUMNS]:
            groups = self.expression.groups(number, column, self.most_samples)
            chart = _charts.activity(groups)
            about = note(f"Dots are samples and bars are means. {groups.left_out}")
            by_group.append(card(f"Activity by {column}", chart, about))
        return tag(
            "div",
            *heading,
            card("Expression", heat_map, note(profiles.left_out)),
            grid(*by_group, goes_with),
        )

    def _summary(self, cluster: dict[Any, Any]) -> str:
        said = (
            f"On average, the top genes of two of its {cluster['size']:,} TFs overlap by "
            f"{cluster['mean_weight']:.0f} of {self.k:,}."
        )
        if pd.notna(q_value := cluster.get("q_value")):
            said += f" Against unrelated TFs with the same design of samples, q = {q_value:.2g}."
        if stability := cluster["stability"]:
            said += f" In half the samples, a share of {stability} of its pairs comes back."
        return said
