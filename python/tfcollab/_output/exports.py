"""Files for other programs: Cytoscape, tools that take gene sets, and TF-Cluster."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._base.spreadsheets import as_text_cell
from .._interpret.names import shown_names
from .._interpret.shared import edge_ends
from .._interpret.standing import standing
from ..io import perl

if TYPE_CHECKING:
    from .._analyses.result import Result

_OF_CLUSTER = ["q_value", "significant", "stability", "stable", "explained_by", "confounded"]
_GRAPHML_TYPES = {"b": "boolean", "i": "int", "f": "double"}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A node's id is an NMTOKEN. Other characters become _xHHHH_, and its `name` has the real id.
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9._:-]|_(?=x[0-9A-F]{4})")
_ENTITIES = {ord(character): f"&#{ord(character)};" for character in '&<>"\t\n\r'}
MOST_LINKS = 500_000


def write_graphml(result: Result, path: Path) -> None:
    """Every TF, and each link once. Of too many, those inside clusters and the heaviest stay."""
    ids = result.tfs["tf"]
    judged = result.clusters.filter(["cluster", *_OF_CLUSTER])
    nodes = result.members.merge(judged, on="cluster").set_index("tf").reindex(ids)
    nodes["cluster"] = nodes["cluster"].fillna(0).astype(np.int64)
    nodes = nodes.assign(**result.labels.loc[ids], name=ids.to_numpy())
    nodes["label"] = shown_names(result.labels, ids)
    attributes = {name: column.dropna().infer_objects() for name, column in nodes.items()}
    keys = [
        _key("node", str(name), _GRAPHML_TYPES.get(column.dtype.kind, "string"))
        for name, column in attributes.items()
        if len(column)
    ]
    weighs = _GRAPHML_TYPES[result.links["weight"].dtype.kind]
    keys += [_key("edge", "weight", weighs), _key("edge", "within_cluster", "boolean")]
    cells = [_data(column).reindex(ids, fill_value="").tolist() for column in attributes.values()]
    names = [_NOT_IN_ID.sub(lambda found: f"_x{ord(found[0]):04X}_", tf) for tf in ids]

    links = result.links
    ends, weights = edge_ends(links, ids), links["weight"].to_numpy()
    a, b = nodes["cluster"].to_numpy()[ends]
    inside = (a == b) & (a > 0)
    kept = np.sort(np.lexsort((-weights, ~inside))[:MOST_LINKS])
    edges = zip(*(column[kept].tolist() for column in (*ends, weights, inside)), strict=True)

    with path.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        file.writelines([*keys, '<graph id="tfcollab" edgedefault="undirected">\n'])
        file.write(f"<desc>{len(kept):,} of {len(links):,} links</desc>\n")
        for name, *data in zip(names, *cells, strict=True):
            file.write(f'<node id="{name}">{"".join(data)}</node>\n')
        file.writelines(
            f'<edge source="{names[a]}" target="{names[b]}"><data key="weight">{weight}</data>'
            f'<data key="within_cluster">{"true" if within else "false"}</data></edge>\n'
            for a, b, weight, within in edges
        )
        file.write("</graph>\n</graphml>\n")


def _key(kind: str, name: str, holds: str) -> str:
    return f'<key id="{name}" for="{kind}" attr.name="{name}" attr.type="{holds}"/>\n'


def _data(column: pd.Series[Any]) -> pd.Series[str]:
    texts = (_xml(v) if isinstance(v, str) else str(v).lower() for v in column.tolist())
    return pd.Series([f'<data key="{column.name}">{t}</data>' for t in texts], column.index, object)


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
