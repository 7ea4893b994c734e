"""Gene sets that hold more of a cluster's genes than chance would give them."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import pandas as pd

from .._base import fdr
from .._base.chunks import row_blocks
from .._base.fdr import SIGNIFICANT
from .._base.tails import hypergeometric_tail
from .annotation import SMALLEST_SET, Annotation, ones
from .names import shown_names
from .shared import SHARED_BY

_PAIRS_AT_ONCE = 2**20
METHOD = (
    f"To describe a cluster, its shared genes (those listed by at least {SHARED_BY:.0%} of its "
    "TFs, and by two or more) and its TFs were compared with gene sets by the one-sided "
    "hypergeometric test, against all genes and all TFs analysed respectively, with "
    "Benjamini-Hochberg correction within each cluster. This was not taken as evidence for it."
)


def enrichment(
    annotation: Annotation,
    shared: pd.DataFrame,
    members: pd.DataFrame,
    tfs: pd.Series[str],
    labels: pd.DataFrame,
) -> pd.DataFrame:
    """The enriched terms of each cluster's shared genes, then of its TFs, best first."""
    tables = [
        _enriched(annotation, "shared_genes", shared["cluster"], shared["gene"], labels, labels),
        _enriched(
            annotation, "tfs", members["cluster"], members["tf"], labels.reindex(tfs), labels
        ),
    ]

    return pd.concat(tables).sort_values(["cluster", "of", "p_value", "term"], ignore_index=True)


def _enriched(
    annotation: Annotation,
    of: str,
    clusters: pd.Series[int],
    genes: pd.Series[str],
    background: pd.DataFrame,
    labels: pd.DataFrame,
) -> pd.DataFrame:
    total, holds = len(background), annotation.holds
    if background is not labels:
        holds = holds[:, labels.index.get_indexer(background.index)]
    numbers, columns = clusters.to_numpy(), background.index.get_indexer(pd.Index(genes))
    drawn = ones(numbers, columns, numbers.max(initial=0) + 1, total)
    set_sizes, query_sizes = (np.diff(m.indptr).astype(np.int64) for m in (holds, drawn))
    # A term that covers most genes, such as the root of an ontology, says nothing.
    tested = (set_sizes >= SMALLEST_SET) & (2 * set_sizes <= total)

    by_gene, found = holds.T.tocsr(), []
    for block in row_blocks(len(query_sizes), len(set_sizes), _PAIRS_AT_ONCE):
        overlaps = (drawn[block] @ by_gene).tocoo()
        cluster, term = overlaps.row + block.start, overlaps.col
        overlap = overlaps.data.astype(np.int64)
        # At or below its expectation an overlap has p >= 1/2, which cannot change a small q-value.
        above = tested[term] & (overlap * total > set_sizes[term] * query_sizes[cluster])
        cluster, term, overlap = cluster[above], term[above], overlap[above]
        p_value = hypergeometric_tail(overlap, total, set_sizes[term], query_sizes[cluster])
        by_cluster = np.split(p_value, np.flatnonzero(np.diff(cluster)) + 1)
        q_value = np.concatenate([fdr.from_p_values(own, tested.sum()) for own in by_cluster])
        kept = (q_value <= SIGNIFICANT) & (overlap >= 2)
        found.append([column[kept] for column in (cluster, term, overlap, p_value, q_value)])
    cluster, term, overlap, p_value, q_value = map(np.concatenate, zip(*found, strict=True))

    names, listed = shown_names(background), []
    for block in row_blocks(len(term), set_sizes[term].max(initial=0), _PAIRS_AT_ONCE):
        both = drawn[cluster[block]].multiply(holds[term[block]]).tocsr().sorted_indices()
        shown = names[both.indices].tolist()
        listed += [", ".join(shown[a:b]) for a, b in pairwise(both.indptr)]
    return pd.DataFrame(
        {
            "cluster": cluster.astype(np.int64),
            "of": of,
            **{name: column.to_numpy()[term] for name, column in annotation.terms.items()},
            "overlap": overlap,
            "query_size": query_sizes[cluster],
            "set_size": set_sizes[term],
            "background": total,
            "fold_enrichment": overlap * total / (set_sizes[term] * query_sizes[cluster]),
            "p_value": p_value,
            "q_value": q_value,
            "genes": np.array(listed, object),
        }
    )
