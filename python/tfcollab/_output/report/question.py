"""The box that a run's report opens on, and what its scripts need to answer without Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from ..._base.columns import positions
from ..._base.fdr import SIGNIFICANT
from ..._interpret.names import shown_names, term_names
from ..._interpret.query import FEWEST_GENES
from ..._interpret.regulators import MOST_GENES
from ..._interpret.standing import DOUBTS, doubts
from ..views.colours import BY_DOUBT
from ..views.network import central_first, leading_links
from ..views.terms import shortened
from .parts import data, literal, note, packed, tag

if TYPE_CHECKING:
    from ..._analyses.result import Result

SCRIPTS = ("names.js", "ranking.js", "networks.js", "answers.js", "question.js")
MOST_LISTED, MOST_IN_SETS, MOST_LINKS, MOST_SHARED = 1_000_000, 5_000_000, 200_000, 200
_BOX = Markup(
    '<textarea id="search" rows="1" spellcheck="false" autocapitalize="off" role="combobox" '
    'aria-controls="hints" aria-label="{0}" placeholder="{0}"></textarea>'
)


def question(result: Result, clusters: pd.DataFrame, panels: dict[int, Markup]) -> list[Markup]:
    """``clusters`` is the overview, and ``panels`` has the details of the leading ones."""
    lists = _lists(result)
    sets = _sets(result) if lists else {}
    known = _genes(result) | _network(result, clusters) | _shared(result) | lists | sets
    samples = () if result.tf_expression is None else result.tf_expression.columns
    known |= {"panels": panels, "samples": list(map(literal, samples))}
    known["rules"] = {
        "fewestGenes": FEWEST_GENES,
        "mostGenes": MOST_GENES,
        "significant": SIGNIFICANT,
        "hasBinding": result.targets is not None,
    }
    heading, takes = "Which TFs go with your genes?", "A TF, a gene, or a list of genes"
    if sets:
        heading, takes = "Which TFs go with your process?", "A TF, gene, process or list of genes"
    elif not lists:
        heading, takes = "Which TFs go with your TF?", "A TF's name or id"
    box = tag("div", _BOX.format(takes), tag("div", id="hints", role="listbox"), css="box")
    hint = tag("p", *_examples(result, clusters, lists, sets), css="note")
    held = data({name: packed(value) for name, value in known.items()})
    return [tag("div", tag("h2", heading), box, hint, held, id="ask"), tag("div", id="answer")]


def _examples(
    result: Result, clusters: pd.DataFrame, lists: dict[str, Any], sets: dict[str, Any]
) -> list[str]:
    """Things to try, from the most credible cluster, and what the page cannot be asked."""
    tries = {}
    if len(clusters):
        members = central_first(result.members)
        tf = members["tf"][members["cluster"] == clusters["cluster"].iloc[0]].head(1)
        tries[f"gene={tf.item()}"] = shown_names(result.labels, tf)[0]
    if sets and (name := next(filter(None, clusters["name"]), "")) in sets["terms"]["names"]:
        tries[f"term={sets['terms']['ids'][sets['terms']['names'].index(name)]}"] = name
    links = (
        tag("a", shortened(name, 60), href="#", data_select=key) for key, name in tries.items()
    )
    said = ["Try ", Markup(" or ").join(links), ". "] * bool(tries)
    if lists:
        said.append("Paste a list of genes to rank the TFs that go with it. ")
    if (result.top_genes is not None and not lists) or (result.gene_sets is not None and not sets):
        what = "gene sets" if lists else "lists of top genes"
        said.append(f"The {what} are too large for this page: ask tfcollab regulators. ")
    return [*said, "The address remembers what you choose."]


def _genes(result: Result) -> dict[str, Any]:
    labels, aside = result.labels, {}
    if result.set_aside is not None:
        genes = result.set_aside[result.set_aside["kind"].isin(["gene", "tf"])]
        aside = dict(zip(map(str, genes["id"].tolist()), genes["reason"].tolist(), strict=True))
    names = labels.reindex(columns=["symbol", "aliases"], fill_value="")
    return {
        "ids": labels.index.astype(str).tolist(),
        "symbols": names["symbol"].tolist(),
        "aliases": names["aliases"].tolist(),
        "setAside": list(aside.items()),
        "tfGenes": _narrow(positions(result.tfs["tf"], labels.index)),
    }


def _network(result: Result, clusters: pd.DataFrame) -> dict[str, Any]:
    """Clusters, their members and the links, with TFs by their place in ``result.tfs``."""
    members = central_first(result.members)
    tfs = positions(members["tf"], result.tfs["tf"])
    rows = members.groupby("cluster").indices
    about = clusters[["cluster", "name", "standing"]].assign(
        colour=np.array(BY_DOUBT)[doubts(clusters)],
        members=[tfs[rows[number]].tolist() for number in clusters["cluster"]],
    )
    figures = members.set_index("tf").reindex(result.tfs["tf"], columns=["support", "centrality"])
    ends, weights, inside = leading_links(result, MOST_LINKS)
    order = np.lexsort((-weights, ~inside))
    return {
        "clusters": about.to_dict("records"),
        "families": result.labels["family"].reindex(result.tfs["tf"]).tolist(),
        "support": figures["support"].to_numpy(float),
        "centrality": figures["centrality"].to_numpy(float),
        "linkEnds": _narrow(ends[:, order].T),
        "linkWeights": weights[order].astype(float),
    }


def _shared(result: Result) -> dict[str, Any]:
    if result.shared_genes is None:
        return {}
    shared = result.shared_genes.groupby("cluster").head(MOST_SHARED)
    genes = positions(shared["gene"], result.labels.index)
    rows = shared.assign(gene=genes)[["cluster", "gene", "count", "negative"]]
    return {
        "sharedRows": _narrow(rows.to_numpy()),
        "sharedScores": [float(f"{score:.3g}") for score in shared["mean_score"].tolist()],
        "sharedTotals": result.shared_genes["cluster"].value_counts().to_dict(),
    }


def _lists(result: Result) -> dict[str, Any]:
    """Each TF's top genes. Scores keep every digit, so that the ranking is exactly Python's."""
    if (lists := result.top_genes) is None or len(lists) > MOST_LISTED:
        return {}
    owners = positions(lists["tf"], result.tfs["tf"])
    order = np.argsort(owners, kind="stable")
    return {
        "listLengths": _narrow(np.bincount(owners, minlength=len(result.tfs))),
        "listGenes": _narrow(positions(lists["gene"], result.labels.index)[order]),
        "listScores": lists["score"].to_numpy(float)[order],
    }


def _sets(result: Result) -> dict[str, Any]:
    sets, rows = result.gene_sets, result.gene_set_rows
    if sets is None or rows is None or len(rows) > MOST_IN_SETS:
        return {}
    terms = {"ids": sets["term"], "names": term_names(sets), "about": sets["description"]}
    genes = _narrow(rows["row"].to_numpy())
    return {
        "terms": {name: column.tolist() for name, column in terms.items()},
        "setSizes": _narrow(sets["size"].to_numpy()),
        # Steps from gene to gene deflate far better. One that falls wraps around.
        "setSteps": np.diff(genes, prepend=genes.dtype.type(0)),
    }


def _narrow(numbers: NDArray[Any]) -> NDArray[Any]:
    return numbers.astype(np.uint16 if numbers.max(initial=0) < 2**16 else np.uint32)


def cluster_map(clusters: pd.DataFrame) -> list[Markup]:
    """The place where networks.js draws the clusters, and the meaning of their colours."""
    ranks, first = np.unique(doubts(clusters), return_index=True)
    meanings = (
        tag(
            "span",
            tag("span", css="dot", style=f"background: {BY_DOUBT[rank]}"),
            DOUBTS[rank] if rank > 1 else clusters["standing"].iloc[at],
        )
        for rank, at in zip(ranks, first, strict=True)
    )
    about = (
        "Dots are TFs, around their cluster's number. A line leads from each cluster to the one "
        "here that it is most linked to. Click a cluster for its own network."
    )
    return [note(about), tag("p", *meanings, css="note legend"), tag("div", id="map")]
