"""Files for other programs: Cytoscape, tools that take gene sets, and TF-Cluster."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import _core
from .._base.spreadsheets import as_text_cell
from .._interpret.names import shown_names
from .._interpret.standing import standing
from ..io import perl
from .lines import Piece, piece_of
from .views.network import leading_links

if TYPE_CHECKING:
    from .._analyses.result import Result

_OF_CLUSTER = ["q_value", "significant", "stability", "stable", "explained_by", "confounded"]
_GRAPHML_TYPES = {"b": "boolean", "i": "int", "f": "double"}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A node's id is an NMTOKEN. Other characters become _xHHHH_, and its `name` has the real id.
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9._:-]|_(?=x[0-9A-F]{4})")
_ENTITIES = {ord(character): f"&#{ord(character)};" for character in '&<>"\t\n\r'}
MOST_LINKS = 500_000


def write_graphml(result: Result, path: Path, threads: int | None) -> None:
    """Every TF, and each link once. Of too many, those inside clusters and the heaviest stay."""
    ids = result.tfs["tf"]
    judged = result.clusters.filter(["cluster", *_OF_CLUSTER])
    nodes = result.members.merge(judged, on="cluster").set_index("tf")
    # These types can hold a gap, for a TF outside the clusters.
    nodes = nodes.astype(dict.fromkeys(nodes.select_dtypes(bool), "boolean")).reindex(ids)
    nodes["cluster"] = nodes["cluster"].fillna(0).astype(np.int64)
    nodes = nodes.assign(**result.labels.loc[ids], name=ids.to_numpy())
    nodes["label"] = shown_names(result.labels, ids)
    kinds = {str(name): _type_of(column) for name, column in nodes.items() if column.count()}
    keys = [_key("node", name, kind) for name, kind in kinds.items()]
    keys += [_key("edge", "weight", _type_of(result.links["weight"]))]
    keys += [_key("edge", "within_cluster", "boolean")]
    names = [_NOT_IN_ID.sub(lambda found: f"_x{ord(found[0]):04X}_", tf) for tf in ids.tolist()]
    node: list[Piece] = ['<node id="', (np.arange(len(ids), dtype=np.int32), names), '">']
    node += [piece for name in kinds for piece in _data(nodes[name])]

    ends, weights, inside = leading_links(result, MOST_LINKS)
    a, b = ends.astype(np.int32)
    edge: list[Piece] = ['<edge source="', (a, names), '" target="', (b, names), '">']
    edge += _data(pd.Series(weights, name="weight"))
    edge += _data(pd.Series(inside, name="within_cluster"))

    head = [
        '<?xml version="1.0" encoding="UTF-8"?>\n',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n',
        *keys,
        '<graph id="tfcollab" edgedefault="undirected">\n',
        f"<desc>{len(weights):,} of {len(result.links):,} links</desc>\n",
    ]
    with path.open("wb") as file:
        file.write("".join(head).encode())
        _core.write_lines(file.write, len(ids), [*node, "</node>\n"], threads)
        _core.write_lines(file.write, len(weights), [*edge, "</edge>\n"], threads)
        file.write(b"</graph>\n</graphml>\n")


def _type_of(column: pd.Series[Any]) -> str:
    return _GRAPHML_TYPES.get(column.dtype.kind, "string")


def _key(kind: str, name: str, holds: str) -> str:
    return f'<key id="{name}" for="{kind}" attr.name="{name}" attr.type="{holds}"/>\n'


def _data(column: pd.Series[Any]) -> list[Piece]:
    """An element for each cell that is no gap."""
    tags = f'<data key="{column.name}">', "</data>"
    filled = np.asarray(column.notna(), np.int32)
    start, end = ((filled, ["", tag]) for tag in tags)
    return [start, piece_of(column, _xml if _type_of(column) == "string" else _literal), end]


def _literal(value: object) -> str:
    return str(value).lower()


def _xml(text: str) -> str:
    """Characters that XML cannot hold at all are spelled out, as in Python."""
    if text.isalnum():
        return text
    return _NOT_IN_XML.sub(lambda found: repr(found[0])[1:-1], text).translate(_ENTITIES)


def write_gmt(result: Result, path: Path) -> None:
    """One line per cluster: its name, how far it can be believed, and the ids of its TFs."""
    tfs = [as_text_cell(re.sub(r"[\t\r\n]", " ", tf)) for tf in result.members["tf"]]
    rows, clusters = result.members.groupby("cluster").indices, result.clusters
    lines = (
        "\t".join([f"cluster_{number}", said, *(tfs[at] for at in rows.get(number, []))]) + "\n"
        for number, said in zip(clusters["cluster"], standing(clusters), strict=True)
    )
    path.write_text("".join(lines), "utf-8", newline="")


def write_perl_files(result: Result, folder: Path) -> None:
    k, algorithm = result.parameters["k"], result.parameters["algorithm"]
    network = result.network
    if network.shared is not None:  # The tool's matrix counts genes, whatever our links.
        network = replace(network, weights=network.shared)
    perl.write_matrix(folder / "perl_matrix.txt", network.to_frame(), k=k)
    perl.write_clusters(
        folder / "perl_clusters.txt", result.clusters, result.members, algorithm=algorithm
    )
