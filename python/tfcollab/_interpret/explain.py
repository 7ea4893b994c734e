"""What a result says about one gene."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.wording import count, some
from .._prepare.matching import gene_key, match_columns
from .names import Directory, shown_names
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
    """One gene's place in a result. Printing it gives a short account.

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
    listed_by
        The TFs that have it on their lists, closest first: ``tf``, ``symbol``, ``rank``,
        ``score``, and their ``cluster`` if any.
    """

    tf: str
    symbol: str
    cluster: int | None
    summary: str
    partners: pd.DataFrame
    top_genes: pd.DataFrame
    listed_by: pd.DataFrame

    def _paragraphs(self) -> list[str]:
        lists = {
            "Closest partners (weight)": _named(self.partners, "tf", "weight", ".0f"),
            "Top genes (score)": _named(self.top_genes, "gene", "score", ".2f"),
            "On the lists of (score)": _named(self.listed_by, "tf", "score", ".2f"),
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

    edges = _with(result.edges, tf, "tf_a", "tf_b")
    partners = edges.assign(tf=edges["tf_a"].where(edges["tf_a"] != tf, edges["tf_b"]))
    partners = partners.sort_values(["weight", "tf"], ascending=[False, True], ignore_index=True)
    cluster_of = result.members.set_index("tf")["cluster"].astype("Int64")
    partners = partners.join(symbols, on="tf").join(cluster_of, on="tf")
    lists = result.top_genes
    if lists is None:
        lists = pd.DataFrame(columns=["tf", "gene", "rank", "score"], dtype=object)
    genes = _with(lists, tf, "tf").join(symbols, on="gene").reset_index(drop=True)
    owners = _with(lists, tf, "gene").join(symbols, on="tf").join(cluster_of, on="tf")
    owners = owners.sort_values("score", key=abs, ascending=False, kind="stable", ignore_index=True)

    cluster = int(cluster_of[tf]) if tf in cluster_of.index else None
    said = _why_none(result, tf, partners) if cluster is None else _membership(result, tf, cluster)
    said += "" if cluster else _goes_with(result, owners)
    return Explanation(
        tf=tf,
        symbol=symbol,
        cluster=cluster,
        summary=f"{symbol} ({tf}) {said}" if symbol not in ("", tf) else f"{tf} {said}",
        partners=partners[["tf", "symbol", "weight", "cluster"]],
        top_genes=genes[["gene", "symbol", "rank", "score"]],
        listed_by=owners[["tf", "symbol", "rank", "score", "cluster"]],
    )


def _with(table: pd.DataFrame, gene: str, *columns: str) -> pd.DataFrame:
    """The rows that name a gene in one of these columns. On text, == is far slower than isin."""
    return table.loc[np.any([table[column].isin([gene]) for column in columns], axis=0)]


def _identify(result: Tables, name: str) -> str:
    """An id before a symbol or an alias, and a TF before other genes of the same name."""
    labels, tfs = result.labels, pd.Index(result.tfs["tf"])
    if result.set_aside is not None:
        aside = pd.Index(_genes_set_aside(result.set_aside)["id"]).difference(labels.index)
        labels = labels.reindex(labels.index.append(aside), fill_value="")
    names = Directory(labels, tfs)
    found = set(names.of_tfs([name]).get(name, ()))
    if len(found := found.intersection(tfs) or found) == 1:
        return found.pop()
    if found or match_columns([[name]], names.lookups)[0].unclear:
        called = dict(labels.index + "|" + labels["symbol"] + "|" + labels.get("aliases", ""))
        key = gene_key(name)
        found = found or {g for g, text in called.items() if key in map(gene_key, text.split("|"))}
        raise InputError(
            f"{name!r} could be {some(sorted(found)) or 'several genes'}. Give the id."
        )
    spelled = {gene_key(gene): gene for gene in shown_names(labels)}
    close = [spelled[key] for key in get_close_matches(gene_key(name[:100]), spelled)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise InputError(f"No gene that was analysed has the id or symbol {name!r}.{hint}")


def _titled(result: Tables, number: int) -> str:
    """Such as "cluster 3 (lignin biosynthetic process)"."""
    name = result.clusters.set_index("cluster").loc[number].get("name")
    return f"cluster {number} ({name})" if name else f"cluster {number}"


def _goes_with(result: Tables, owners: pd.DataFrame) -> str:
    """The cluster whose members list a gene most, if two or more do."""
    counts = owners["cluster"].dropna().value_counts(sort=False)
    if counts.empty or counts.max() < 2:
        return ""
    return (
        f" It is on {counts.max()} lists of {_titled(result, counts.index[int(counts.argmax())])}."
    )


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
        f"is in {_titled(result, number)} with {some(shown_names(result.labels, mates), SHOWN)}. "
        f"The cluster is {standing(clusters)[0]}{evidence}."
    )


def _why_none(result: Tables, tf: str, partners: pd.DataFrame) -> str:
    if not (result.tfs["tf"] == tf).any():
        if tf in result.labels.index or result.set_aside is None:
            return "is in no cluster: it was analysed as a gene, but is not on the list of TFs."
        reason = _genes_set_aside(result.set_aside).query("id == @tf")["reason"].iloc[0]
        return f"is in no cluster, as it was set aside: {reason}."
    if "reliability" in result.tfs and not result.tfs.set_index("tf")["reliability"][tf]:
        seen = result.tfs.set_index("tf")["detection"][tf]
        return f"is in no cluster: detected in {seen:.1%} of the cells, it varies like noise."
    if partners.empty:
        return "is in no cluster: it shares no top gene with another TF."
    ends = _with(result.links, tf, "tf_a", "tf_b")[["tf_a", "tf_b"]]
    linked = partners[partners["tf"].isin(ends.to_numpy().ravel())]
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
