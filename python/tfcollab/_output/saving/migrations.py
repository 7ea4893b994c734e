"""What the folders of earlier format versions lack, worked out from what they hold."""

from __future__ import annotations

from typing import Any

from ..._analyses.fields import with_columns
from ..._interpret.names import cluster_names


def needs_all_tables(version: int) -> bool:
    """Whether some of a folder's tables are worked out from others."""
    return version == 1


def migrated(values: dict[str, Any], version: int) -> dict[str, Any]:
    """The fields of a loaded analysis, as this version has them. Nothing saved is changed."""
    if version == 1 and "levels" in values:
        is_triple_link = values["parameters"]["algorithm"] == "triple_link"
        values["link_level"] = values["levels"]["low" if is_triple_link else "authentic"]
        is_link = values["edges"]["weight"] > values["link_level"]
        values["links"] = values["edges"][is_link].reset_index(drop=True)
        if values.get("top_genes") is not None:
            names = cluster_names(values["clusters"], values.get("enrichment"))
            values["clusters"] = with_columns(values["clusters"], names.to_frame("name"))
    return values
