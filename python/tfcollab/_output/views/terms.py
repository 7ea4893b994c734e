"""Enriched terms, as readers want them."""

from __future__ import annotations

import re

import pandas as pd

SOURCES = {"shared_genes": "shared genes", "tfs": "TFs"}
TERMS_DESCRIBE = (
    "Terms describe a cluster, and are no evidence for it: genes that are expressed together share "
    "terms, even if the TFs that list them met by chance."
)
BROAD = 1_000
"""A term with more genes, such as "metabolic process", says little about a cluster."""


def distinct_terms(enrichment: pd.DataFrame) -> pd.DataFrame:
    """Named, without terms that only repeat a better one's genes, and the broad ones last."""
    term, about = enrichment["term"], enrichment["description"]
    # An accession such as GO:0009834 needs its description; a name such as "fur regulon" does not.
    accessions = [name for name in term.unique() if re.fullmatch(r"\S*\d{3}\S*", name)]
    is_accession = term.isin(accessions) & (about != "")
    named = enrichment.assign(name=about.where(is_accession, term), id=term.where(is_accession, ""))
    named = named.sort_values("set_size", key=lambda sizes: sizes > BROAD, kind="stable")
    return named.drop_duplicates(["cluster", "of", "genes"])


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
