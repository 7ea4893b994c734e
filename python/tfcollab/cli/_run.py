"""``tfcollab run``."""

from __future__ import annotations

from typing import Any

import click

from .._base.errors import InputError
from .._base.options import RunOptions
from ._analysis import carry_out
from ._flags import PERL_FILES, Command, Flag, chosen, flags_of, output_flags, tfs_flag
from ._terminal import show_clusters


@click.command(
    cls=Command,
    params=[
        click.Argument(["expression"], required=False),
        tfs_flag(),
        Flag(
            "Input",
            "--config",
            "Take the inputs, --out and options from a TF-Cluster SCCM_pipe.cfg.",
            metavar="FILE",
        ),
        *output_flags(),
        PERL_FILES,
        *flags_of(RunOptions),
    ],
)
def run(config: str | None, **given: Any) -> None:
    """Find TF clusters in an expression matrix.

    EXPRESSION holds genes and samples: text, Excel, Parquet, GCT, h5ad or 10x.

    \b
    Example:
      tfcollab run counts.tsv --tfs tfs.txt --out results
      tfcollab run counts.tsv --species human --out results
    """
    settings = _from_config(config) | chosen(given)
    for name, typed in {"expression": "EXPRESSION", "out": "--out"}.items():
        if settings.get(name) is None:
            raise InputError(
                f"{typed} is missing. Use: tfcollab run EXPRESSION --tfs FILE --out DIR"
            )
    from .._analyses.run import run

    carry_out(run, show_clusters, **settings)


def _from_config(path: str | None) -> dict[str, Any]:
    if path is None:
        return {}
    from ..io.perl import read_config

    config = read_config(path)
    paths = {"expression": config.expression, "tfs": config.tfs, "out": str(config.out)}
    return paths | config.options
