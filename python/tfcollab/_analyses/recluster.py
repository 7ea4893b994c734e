"""A result from a network that is already built: what ``tfcollab decompose`` gives."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

import pandas as pd

from .._base.digests import file_checksum
from .._base.errors import InputError
from .._base.keywords import recorded, takes
from .._base.options import ClusterOptions
from .._interpret.shared import centrality
from .._interpret.shortlist import shortlist
from .._method.clusters import clustering_method, decompose
from .._method.network import Network
from ..io.perl import read_matrix
from .fields import cluster_tables, network_fields
from .result import Result
from .saved import Saved


@takes(ClusterOptions)
def recluster(
    path: Path, loaded: Saved | None, k: int | None, **options: Unpack[ClusterOptions]
) -> Result:
    """Cluster the network of what was ``loaded`` from a folder, or else that in a matrix file."""
    network, labels = _from_matrix(path, k) if loaded is None else _from_results(path, loaded, k)
    found = decompose(network, **options)
    clusters, members = cluster_tables(found, labels)
    members = members.assign(centrality=centrality(members, network))
    given = f"The input was a network of {len(network.tfs):,} TFs, from lists of {network.k:,}."
    return Result(
        **network_fields(network, found, labels, options),
        clusters=clusters,
        members=members,
        tfs=pd.DataFrame({"tf": network.tfs.astype(str)}),
        shortlist=shortlist(clusters, members),
        parameters={"k": network.k, "links": network.links, **recorded(ClusterOptions, options)},
        inputs={"network": file_checksum(path)},
        methods=[given, clustering_method(options, network.links, found)],
    )


def _from_results(folder: Path, earlier: Saved, k: int | None) -> tuple[Network, pd.DataFrame]:
    if not isinstance(earlier, Result):
        raise InputError(f"{folder} holds no network. Name the results of tfcollab run.")
    network = earlier.network
    if k not in (None, network.k):
        raise InputError(f"This network was counted with k={network.k}. For k={k}, run again.")
    return network, earlier.labels.loc[network.tfs]


def _from_matrix(file: Path, k: int | None) -> tuple[Network, pd.DataFrame]:
    weights, diagonal = read_matrix(file)
    k = diagonal if k is None else k
    if k is None:
        raise InputError(f"The diagonal of {file} is 0, so give the length of its lists with --k.")
    network = Network.from_frame(weights, k=k)
    return network, pd.DataFrame({"symbol": "", "family": ""}, index=network.tfs)
