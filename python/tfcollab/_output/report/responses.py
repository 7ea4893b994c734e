"""The responses in a comparison's report: a table, a search box, and a panel for each cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..._base.wording import some
from ..views import colours
from ..views.conditions import labelled
from ..views.network import central_first
from ..views.terms import distinct_terms
from .charts import mean_marks, named_axis
from .clusters import ID, MOST_CLUSTERS, MOST_TERMS, Q_VALUE, SAMPLES_IN_ALL_PANELS, TERMS
from .parts import (
    Column,
    Section,
    card,
    chart,
    grid,
    literal,
    note,
    panels,
    row_finder,
    table,
    tables_by,
    tag,
)

if TYPE_CHECKING:
    from ..._analyses.compare import Comparison

NAMES_SHOWN, MOST_ROWS = 10, 40
LEVEL = Column("log_fold_change", "log2\u00a0FC", "+.2f", "The change in the TFs' expression")
_OUTCOME = [
    Column("status", "Response", css="name"),
    Column("change", "Change", "+.2f", "In its activity, as standard deviations over all samples"),
    Column("interval", "95% interval", css="quiet"),
    Q_VALUE,
    LEVEL,
]


def pair_columns(comparison: Comparison) -> list[Column]:
    """Those that tell the pairs of conditions apart, if there are several."""
    columns = Column("reference", "From"), Column("condition", "To")
    return [column for column in columns if comparison.contrasts[column.name].nunique() > 1]


def abridged(names: pd.Series[str]) -> pd.Series[str]:
    return names.map(lambda listed: some(listed.split(", "), NAMES_SHOWN))


def response_sections(comparison: Comparison) -> list[Section]:
    rows, members, activity = comparison.responses, comparison.response_members, comparison.activity
    if rows is None or members is None or activity is None or rows.empty:
        return []
    interval = [f"{a:+.2f} to {b:+.2f}" for a, b in zip(rows["low"], rows["high"], strict=True)]
    rows = rows.assign(
        interval=np.where(rows["low"].notna(), interval, ""),
        status=rows["status"].where(rows["q_value"].notna(), "not tested"),
    )
    columns = [Column("cluster", "Cluster", "d"), *pair_columns(comparison), *_OUTCOME]
    about = (
        "These clusters were found on all samples. Change is that of a cluster's activity, in "
        "standard deviations. The greatest responses come first; click one for its details."
    )
    listing = table(
        rows.assign(members=abridged(rows["members"])),
        [*columns, Column("name", "Name", css="wide"), Column("members", "Members")],
        select="cluster",
    )
    greatest = rows.drop_duplicates("cluster")
    leading = greatest.head(MOST_CLUSTERS)
    cards = _cards(comparison, rows, members)
    drawn = _activity_charts(activity.loc[leading["cluster"]], comparison.samples)
    contents = {}
    for number, label in zip(leading["cluster"], labelled(leading, 3), strict=True):
        own = (card(title, made[number]) for title, made in cards.items() if number in made)
        title = f"Cluster {label}"
        contents[number] = title, tag("div", tag("h3", title), grid(drawn[number], *own))
    finder = row_finder("Find a TF, by symbol or id, or a term")
    every_tf = [tag("h3", "Every TF"), _tfs(comparison, members, greatest)]
    return [
        Section("Responses", [note(about), finder, listing, *every_tf]),
        Section("Details", [panels("Cluster", contents)]),
    ]


def _named(rows: pd.DataFrame, ids: str, symbols: str = "symbol") -> pd.DataFrame:
    """With the ``name`` to show, and the ``id`` where that differs."""
    names = rows[symbols].where(rows[symbols] != "", rows[ids])
    return rows.assign(name=names, id=rows[ids].where(rows[ids] != names, ""))


def _cards(
    comparison: Comparison, responses: pd.DataFrame, members: pd.DataFrame
) -> dict[str, dict[int, Markup]]:
    """By title and cluster, the tables of a panel."""
    tf, name = (Column("name", label, css="name") for label in ("TF", "Gene"))
    pair = [Column("reference", "From"), Column("condition", "To")]
    central = Column("centrality", "Centrality", ".2f", "How far its list overlaps the others'")
    lists = Column("count", "Lists", "d", "How many members have it among their top genes")
    tables = {
        "Response": (responses, [*pair, *_OUTCOME], MOST_ROWS),
        "Members": (_named(central_first(members), "tf"), [tf, ID, central], 5 * MOST_ROWS),
    }
    if (genes := comparison.shared_genes) is not None:
        tables["Shared genes"] = _named(genes, "gene"), [name, ID, lists], MOST_ROWS
    if (terms := comparison.enrichment) is not None:
        terms = distinct_terms(terms).query("of == 'shared_genes'")
        tables["What the shared genes are known for"] = terms, TERMS, MOST_TERMS
    return {
        title: tables_by(rows, columns, by="cluster", most=most)
        for title, (rows, columns, most) in tables.items()
    }


def _activity_charts(activity: pd.DataFrame, samples: pd.DataFrame) -> dict[int, Markup]:
    """A dot for each unit in each condition, since those are what the test counts."""
    places, names = pd.factorize(samples["condition"])
    keys = [places, samples["unit"].to_numpy()]
    units = activity[samples["sample"]].T.groupby(keys).mean()
    means = units.groupby(level=0).mean()
    most = int(np.clip(SAMPLES_IN_ALL_PANELS / len(activity), 150, 600))
    shown = np.arange(len(units))[:: -(-len(units) // most)]
    hints = samples.groupby(keys)["sample"].agg(lambda own: literal(some(own, 1))).iloc[shown]
    dots = {
        "y": units.index.get_level_values(0).to_numpy()[shown] + (shown * 0.618034 % 1 - 0.5) / 2,
        "mode": "markers",
        "marker": {"color": colours.BLUE, "size": 6, "opacity": 0.5},
        "hovertext": hints.tolist(),
        "hoverinfo": "text",
    }
    layout = {
        "height": max(170, 70 + 21 * len(names)),
        "xaxis": {"title": {"text": "Activity"}},
        "yaxis": named_axis(names.to_numpy(object)) | {"range": [len(names) - 0.4, -0.6]},
    }
    each = "a sample" if len(units) == len(samples) else "the mean of a unit, such as a donor"
    about = f"A dot is {each}, and bars are means."
    about += f" Showing {len(shown):,} of {len(units):,}." * (len(shown) < len(units))
    charts = {}
    for number in activity.index:
        own = dots | {"x": units[number].to_numpy()[shown]}, mean_marks(means[number].to_numpy())
        charts[number] = card("Activity", chart(own, layout), note(about))
    return charts


def _tfs(comparison: Comparison, members: pd.DataFrame, greatest: pd.DataFrame) -> Markup:
    """Each TF where its level changes most, in the order of the clusters' responses."""
    tfs = comparison.tfs.sort_values("log_fold_change", key=lambda fold: -fold.abs(), kind="stable")
    tfs = tfs.drop_duplicates("tf").merge(members[["tf", "cluster"]], how="left")
    place = tfs["cluster"].map(pd.Series(range(len(greatest)), greatest["cluster"]))
    tfs = _named(tfs, "tf", "name").iloc[np.argsort(place.to_numpy(), kind="stable")]
    tfs["key"] = tfs["cluster"].fillna(0).astype(int)
    tfs["wiring"] = tfs["status"].replace("undetermined", "")
    columns = [Column("name", "TF", css="name"), ID, Column("cluster", "Cluster", ".0f")]
    columns += [*pair_columns(comparison), LEVEL, Column("wiring", "Wiring")]
    return table(tfs, columns, select="key")
