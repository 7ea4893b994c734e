"""What genes, terms and clusters are called."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._prepare.gene_names import GeneNames
from .._prepare.matching import Lookup, match_columns

BROAD = 1_000
"""A term with more genes, such as "metabolic process", says little about a cluster."""


def shown_names(labels: pd.DataFrame, ids: pd.Series[str] | None = None) -> NDArray[np.object_]:
    """The symbols of these genes (by default all), or their ids where they have none."""
    symbols = labels["symbol"] if ids is None else labels["symbol"].reindex(ids, fill_value="")
    names = symbols.to_numpy(dtype=object)
    return np.where(names != "", names, symbols.index.to_numpy(dtype=object))


class Directory:
    """Finds the genes of ``labels`` by id, symbol or alias."""

    def __init__(self, labels: pd.DataFrame, tfs: pd.Index) -> None:
        self.labels, self.tfs = labels, tfs

    @cached_property
    def lookups(self) -> list[Lookup]:
        return GeneNames.of_labels(self.labels).lookups()

    @cached_property
    def _among_tfs(self) -> list[Lookup]:
        return GeneNames.of_labels(self.labels.loc[self.tfs]).lookups()

    def of_tfs(self, names: Collection[str]) -> dict[str, tuple[str, ...]]:
        """The genes of each name. Where a TF shares a nickname with other genes, it is meant."""
        (matches,) = match_columns([names], self.lookups)
        if not matches.unclear:
            return matches.found
        return matches.found | match_columns([matches.unclear], self._among_tfs)[0].found


def term_names(terms: pd.DataFrame) -> pd.Series[str]:
    """An accession such as GO:0009834 goes by its description; "fur regulon" needs none."""
    term, about = terms["term"], terms["description"]
    accessions = [name for name in term.unique() if re.fullmatch(r"\S*\d{3}\S*", name)]
    return about.where(term.isin(accessions) & (about != ""), term)


def naming_terms(enrichment: pd.DataFrame) -> pd.DataFrame:
    """By cluster, the term that gives it its ``name``: the most specific that is well supported.

    That is the term of its shared genes which overlaps them best (by the Jaccard index). The least
    p-value alone would favour broad terms, and the greatest fold those with two genes.
    """
    terms = enrichment[(enrichment["of"] == "shared_genes") & (enrichment["set_size"] <= BROAD)]
    either = terms["set_size"] + terms["query_size"] - terms["overlap"]
    terms = terms.assign(name=term_names(terms), fit=terms["overlap"] / either)
    terms = terms.sort_values(["fit", "p_value", "term"], ascending=[False, True, True])
    return terms.drop_duplicates("cluster").set_index("cluster")


def cluster_names(clusters: pd.DataFrame, enrichment: pd.DataFrame | None) -> pd.Series[str]:
    """Empty text for a cluster with no such term."""
    names = {} if enrichment is None else naming_terms(enrichment)["name"].to_dict()
    return pd.Series([names.get(n, "") for n in clusters["cluster"]], clusters.index, str)
