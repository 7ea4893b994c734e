"""Enriched terms, as readers want them."""

from __future__ import annotations

import pandas as pd

from ..._interpret.names import BROAD, naming_terms, term_names

SOURCES = {"shared_genes": "shared genes", "tfs": "TFs"}
TERMS_DESCRIBE = (
    "Terms describe a cluster, and are no evidence for it: genes that are expressed together share "
    "terms, even if the TFs that list them met by chance."
)
SAME_GENES = 0.5
"""Two terms are near-synonyms if both hold this share of the genes that either holds."""


def distinct_terms(enrichment: pd.DataFrame) -> pd.DataFrame:
    """Named, without near-synonyms. A cluster's own name is first, and broad terms are last."""
    term, name = enrichment["term"], term_names(enrichment)
    names_it = term == enrichment["cluster"].map(naming_terms(enrichment)["term"])
    tier = (enrichment["set_size"] > BROAD).astype(int) - names_it
    named = enrichment.assign(name=name, id=term.where(name != term, ""), tier=tier)
    named = named.sort_values("tier", kind="stable").drop(columns="tier")
    # A cluster can have thousands of terms, so their genes are compared as the bits of a number.
    bits: dict[tuple[int, str], dict[str, int]] = {}
    kept: dict[tuple[int, str], list[int]] = {}
    distinct = []
    for at, (cluster, of, listed) in enumerate(named[["cluster", "of", "genes"]].to_numpy()):
        bit, better = bits.setdefault((cluster, of), {}), kept.setdefault((cluster, of), [])
        genes = sum(bit.setdefault(gene, 1 << len(bit)) for gene in set(listed.split(", ")))
        if all((genes & b).bit_count() < SAME_GENES * (genes | b).bit_count() for b in better):
            better.append(genes)
            distinct.append(at)
    return named.iloc[distinct]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
