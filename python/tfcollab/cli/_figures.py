"""``tfcollab figures``."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ._flags import Command, Flag, Several
from ._terminal import printable

# fmt: off
FLAGS = [
    Flag("Content", "--genes", "Also draw the TFs that go with a file of genes, a gene set, or "
         "names with commas between them.", metavar="FILE_OR_TERM"),
    Flag("Content", "--clusters", "The clusters that get figures of their own.",
         type=Several(click.INT), metavar="N,...", show_default="the leading 3"),
    Flag("Content", "--by", "The column of the sample sheet that groups the samples.",
         metavar="COLUMN", show_default="one that the cluster follows"),
    Flag("Output", "--out", "The folder for the figures.",
         metavar="DIR", show_default="RESULTS/figures"),
    Flag("Output", "--format", "SVG and PDF keep their text editable.",
         type=click.Choice(["svg", "pdf", "png"]), default="svg"),
    Flag("Output", "--overwrite", "Replace figures of the same names.", is_flag=True),
]
# fmt: on


@click.command(cls=Command, params=[click.Argument(["results"]), *FLAGS])
def figures(results: str, out: str | None, **options: Any) -> None:
    """Draw figures for a paper from a results folder.

    \b
    Examples:
      tfcollab figures results --genes "lignin biosynthetic process"
      tfcollab figures results --format pdf --clusters 2,5 --by tissue
    """
    from .._output.saving import load
    from .._output.saving.folder import FIGURES
    from ..figures import save_all

    folder = Path(results, FIGURES) if out is None else out
    for file in save_all(load(results), folder, **options):
        click.echo(printable(str(file)))
