"""Enriched terms, as readers want them."""

from __future__ import annotations

import pandas as pd

from ..._interpret.names import BROAD, term_names

SOURCES = {"shared_genes": "shared genes", "tfs": "TFs"}
TERMS_DESCRIBE = (
    "Terms describe a cluster, and are no evidence for it: genes that are expressed together share "
    "terms, even if the TFs that list them met by chance."
)


def distinct_terms(enrichment: pd.DataFrame) -> pd.DataFrame:
    """Named, without terms that only repeat a better one's genes, and the broad ones last."""
    term, name = enrichment["term"], term_names(enrichment)
    named = enrichment.assign(name=name, id=term.where(name != term, ""))
    named = named.sort_values("set_size", key=lambda sizes: sizes > BROAD, kind="stable")
    return named.drop_duplicates(["cluster", "of", "genes"])


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
