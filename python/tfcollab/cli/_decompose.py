"""``tfcollab decompose``."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import click

from .._base.options import ClusterOptions
from ._analysis import carry_out
from ._flags import PERL_FILES, Command, Flag, chosen, flags_of, output_flags
from ._terminal import show_clusters


@click.command(
    cls=Command,
    params=[
        click.Argument(["source"], metavar="NETWORK"),
        Flag(
            "Input",
            "--k -k",
            "The length of the gene lists that the weights were counted on.",
            type=int,
            metavar="N",
            show_default="the matrix's diagonal",
        ),
        *output_flags(required=True),
        PERL_FILES,
        *flags_of(ClusterOptions),
    ],
)
def decompose(source: str, k: int | None, **given: Any) -> None:
    """Cluster a network that is already built.

    NETWORK is a results folder, the matrix file of TF-Cluster, or a square table of shared-gene
    counts with the TFs' ids.
    """
    from .._analyses.recluster import recluster
    from .._output.saving import load

    path = Path(source).expanduser()
    analysis = partial(recluster, path, load(path) if path.is_dir() else None, k)
    carry_out(analysis, show_clusters, **chosen(given))
