"""How an analysis was made, in words that can go into a paper."""

from __future__ import annotations

from typing import Any

import pandas as pd
from markupsafe import Markup

from ..._analyses.saved import Saved
from .parts import Column, bullets, card, grid, table, tag

NIE = (
    "Nie J et al. (2011) TF-Cluster: a pipeline for identifying functionally coordinated "
    "transcription factors via network decomposition of the shared coexpression connectivity "
    "matrix (SCCM). BMC Systems Biology 5:53."
)
JI = (
    "Ji X et al. (2017) SSGA and MSGA: two seed-growing algorithms for constructing collaborative "
    "subnetworks. Scientific Reports 7:1446."
)


def methods(saved: Saved) -> list[Markup]:
    """The paragraph, the papers it cites, and a record of the options and inputs."""
    tool = (
        f"Groups of transcription factors (TFs) were found with tfcollab {saved.package_version}, "
        "which builds on TF-Cluster (Nie et al. 2011; Ji et al. 2017)."
    )
    # Folders of format version 1 have only their steps.
    paragraph = " ".join([tool, *(saved.methods or saved.steps)])
    options = [
        (name, _plain(value)) for name, value in saved.parameters.items() if value is not None
    ]
    inputs = [
        (name, about.get("file") or "(from Python)", (about.get("sha256") or "")[:16])
        for name, about in saved.inputs.items()
    ]
    record = grid(
        card("Options", _text_table(options, "Option", "Value")),
        card("Inputs", _text_table(inputs, "Input", "File", "SHA-256 begins")),
    )
    return [tag("p", paragraph, id="paragraph"), card("References", bullets([NIE, JI])), record]


def _text_table(rows: list[Any], *labels: str) -> Markup:
    return table(pd.DataFrame(rows, columns=list(labels)), [Column(name, name) for name in labels])


def _plain(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
