"""What a result says about one TF."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.wording import count, some
from .._prepare.matching import gene_key
from .names import shown_names
from .standing import rounded_down, standing

SHOWN = 10


class Tables(NamedTuple):
    """The fields of a result that an explanation draws on."""

    clusters: pd.DataFrame
    members: pd.DataFrame
    tfs: pd.DataFrame
    edges: pd.DataFrame
    labels: pd.DataFrame
    top_genes: pd.DataFrame | None
    set_aside: pd.DataFrame | None
    links: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """One TF's place in a result. Printing it gives a short account.

    Attributes
    ----------
    tf, symbol
        Its id, and its symbol or empty text.
    cluster
        The number of its cluster, or None.
    summary
        Its cluster and how far that can be believed, or why it has none.
    partners
        The TFs that share top genes with it, closest first: ``tf``, ``symbol``, ``weight``, and
        their ``cluster`` if any.
    top_genes
        Its list: ``gene``, ``symbol``, ``rank``, ``score``.
    """

    tf: str
    symbol: str
    cluster: int | None
    summary: str
    partners: pd.DataFrame
    top_genes: pd.DataFrame

    def _paragraphs(self) -> list[str]:
        lists = {
            "Closest partners (weight)": _named(self.partners, "tf", "weight", ".0f"),
            "Top genes (score)": _named(self.top_genes, "gene", "score", ".2f"),
        }
        return [self.summary, *(f"{title}: {names}" for title, names in lists.items() if names)]

    def __repr__(self) -> str:
        return "\n".join(self._paragraphs())

    def _repr_html_(self) -> str:
        paragraphs = "".join(f"<p>{escape(text)}</p>" for text in self._paragraphs())
        return f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs}</div>'


def _named(table: pd.DataFrame, ids: str, values: str, spec: str) -> str:
    rows = zip(table[ids], table["symbol"], table[values], strict=True)
    return some([f"{symbol or id_} ({value:{spec}})" for id_, symbol, value in rows], SHOWN)


def explain(result: Tables, name: object) -> Explanation:
    tf = _identify(result, str(name))
    symbols = result.labels["symbol"]
    symbol = str(symbols.get(tf, ""))

    edges = result.edges[(result.edges["tf_a"] == tf) | (result.edges["tf_b"] == tf)]
    partners = edges.assign(tf=edges["tf_a"].where(edges["tf_a"] != tf, edges["tf_b"]))
    partners = partners.sort_values(["weight", "tf"], ascending=[False, True], ignore_index=True)
    cluster_of = result.members.set_index("tf")["cluster"].astype("Int64")
    partners = partners.join(symbols, on="tf").join(cluster_of, on="tf")
    lists = result.top_genes
    if lists is None:
        lists = pd.DataFrame(columns=["tf", "gene", "rank", "score"], dtype=object)
    genes = lists[lists["tf"] == tf].join(symbols, on="gene").reset_index(drop=True)

    cluster = int(cluster_of[tf]) if tf in cluster_of.index else None
    said = _why_none(result, tf, partners) if cluster is None else _membership(result, tf, cluster)
    return Explanation(
        tf=tf,
        symbol=symbol,
        cluster=cluster,
        summary=f"{symbol} ({tf}) {said}" if symbol not in ("", tf) else f"{tf} {said}",
        partners=partners[["tf", "symbol", "weight", "cluster"]],
        top_genes=genes[["gene", "symbol", "rank", "score"]],
    )


def _identify(result: Tables, name: str) -> str:
    """An id before a symbol, an exact spelling before a loose one, and a TF before other genes."""
    symbols = result.labels["symbol"]
    aside = [] if result.set_aside is None else _genes_set_aside(result.set_aside)["id"].tolist()
    ids = pd.Series([*symbols.index, *aside], index=[*symbols.index, *aside])
    named = symbols[symbols != ""]
    tables = [ids, pd.Series(named.index, index=named.to_numpy())]
    tfs = set(result.tfs["tf"])
    for key in (str, gene_key):
        for table in tables:
            found = set(table[table.index.map(key) == key(name)])
            found = found & tfs or found
            if len(found) > 1:
                raise InputError(f"{name!r} could be {some(sorted(found))}. Give the id.")
            if found:
                return str(found.pop())
    spelled = {gene_key(tf): tf for tf in shown_names(result.labels, result.tfs["tf"])}
    close = [spelled[key] for key in get_close_matches(gene_key(name), spelled)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise InputError(f"No gene that was analysed has the id or symbol {name!r}.{hint}")


def _genes_set_aside(set_aside: pd.DataFrame) -> pd.DataFrame:
    return set_aside[set_aside["kind"].isin(["gene", "tf"])]


def _membership(result: Tables, tf: str, number: int) -> str:
    clusters = result.clusters[result.clusters["cluster"] == number]
    cluster, member = clusters.iloc[0], result.members.set_index("tf").loc[tf]
    mates = result.members.query("cluster == @number and tf != @tf")["tf"]
    figures = [
        f"{label} {value:{spec}}"
        for label, value, spec in [
            ("q =", cluster.get("q_value"), ".2g"),
            ("stability", rounded_down(cluster.get("stability", np.nan)), ".2f"),
            ("its own support", member.get("support"), ".2f"),
        ]
        if pd.notna(value)
    ]
    evidence = f" ({', '.join(figures)})" if figures else ""
    return (
        f"is in cluster {number} with {some(shown_names(result.labels, mates), SHOWN)}. "
        f"The cluster is {standing(clusters)[0]}{evidence}."
    )


def _why_none(result: Tables, tf: str, partners: pd.DataFrame) -> str:
    if not (result.tfs["tf"] == tf).any():
        if tf in result.labels.index or result.set_aside is None:
            return "is in no cluster: it was analysed as a gene, but is not on the list of TFs."
        reason = _genes_set_aside(result.set_aside).query("id == @tf")["reason"].iloc[0]
        return f"is in no cluster, as it was set aside: {reason}."
    if partners.empty:
        return "is in no cluster: it shares no top gene with another TF."
    ends = result.links[["tf_a", "tf_b"]]
    linked = partners[partners["tf"].isin(ends[ends.eq(tf).any(axis="columns")].to_numpy().ravel())]
    if linked.empty:
        most = partners["weight"].max()
        return f"is in no cluster: it has no link, as its greatest weight is only {most:.3g}."
    links, clusters = len(linked), linked["cluster"].dropna()
    loose = f"is in no cluster: it has {count(links, 'link')}, but too few to any one group"
    if clusters.empty:
        return f"{loose}."
    nearest = clusters.mode().iloc[0]
    size = (result.members["cluster"] == nearest).sum()
    reached = (clusters == nearest).sum()
    return f"{loose}. It comes closest to cluster {nearest}, with links to {reached} of {size} TFs."
