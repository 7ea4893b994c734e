"""The tables that every result has, whether it comes from a search or from a network alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.matrix import Matrix
from .._base.options import ClusterOptions
from .._core import edge_flags
from .._interpret.annotation import Annotation, annotate
from .._interpret.names import shown_names
from .._method.clusters import Clustering
from .._method.network import Network
from .._method.top_genes import TopGenes
from .._prepare import Prepared


def network_fields(
    network: Network, found: Clustering, labels: pd.DataFrame, options: ClusterOptions
) -> dict[str, Any]:
    """The fields of a result that describe the network."""
    edges = replace(network, tfs=network.tfs.astype(str)).edges()
    return {
        "note": found.note,
        "edges": edges,
        "links": edges[edge_flags(network, options)[0]].reset_index(drop=True),
        "levels": found.levels._asdict(),
        "link_level": found.link_level,
        "labels": labels.set_axis(labels.index.astype(str).rename("gene")),
    }


def annotation_of(data: Prepared, options: Mapping[str, Any]) -> Annotation | None:
    """The gene sets that were given, or else those of the species or annotation."""
    if options["gene_sets"] is not None:
        return annotate(options["gene_sets"], data.labels, options["ontology"])
    return annotate(data.gene_sets, data.labels) if data.gene_sets else None


def cluster_tables(found: Clustering, labels: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The clusters and their members, with the TFs' symbols."""
    members = found.members.join(labels[["symbol", "family"]], on="tf").astype({"tf": str})
    names = shown_names(members.set_index("tf")).tolist()
    spans = zip(found.sizes.cumsum(), found.sizes, strict=True)
    listed = pd.Series([", ".join(names[end - size : end]) for end, size in spans], dtype=object)
    return found.clusters.assign(members=listed), members


def tf_table(top: TopGenes, matrix: Matrix) -> pd.DataFrame:
    """What a search tells of each TF."""
    table = pd.DataFrame({"tf": top.tfs.astype(str), "list_length": top.lengths.astype(np.int64)})
    table["detection"] = matrix.detection[matrix.genes.get_indexer(top.tfs)]
    return table if top.reliability is None else table.assign(reliability=top.reliability)


def with_columns(clusters: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """The long text of ``members`` stays last."""
    return clusters.drop(columns="members").join(more).assign(members=clusters["members"])
