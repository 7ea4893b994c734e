"""``tfcollab figures``."""

from __future__ import annotations

from pathlib import Path

import click

from ._flags import Command, Flag, Several
from ._terminal import printable

# fmt: off
OUTPUT = [
    Flag("Output", "--out", "The folder for the figures.",
         metavar="DIR", show_default="RESULTS/figures"),
    Flag("Output", "--format", "SVG and PDF keep their text editable.",
         type=click.Choice(["svg", "pdf", "png"]), default="svg"),
    Flag("Output", "--clusters", "The clusters that get figures of their own.",
         type=Several(click.INT), metavar="N,...", show_default="the 3 most credible"),
    Flag("Output", "--overwrite", "Replace figures of the same names.", is_flag=True),
]
# fmt: on


@click.command(cls=Command, params=[click.Argument(["results"]), *OUTPUT])
def figures(
    results: str, out: str | None, format: str, clusters: tuple[int, ...] | None, overwrite: bool
) -> None:
    """Draw figures for a paper from a results folder.

    \b
    Example:
      tfcollab figures results --format pdf --clusters 2,5
    """
    from .._output.saving import load
    from .._output.saving.folder import FIGURES
    from ..figures import save_all

    folder = Path(results, FIGURES) if out is None else out
    files = save_all(load(results), folder, format=format, clusters=clusters, overwrite=overwrite)
    for file in files:
        click.echo(printable(str(file)))
