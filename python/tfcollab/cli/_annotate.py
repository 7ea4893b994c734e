"""``tfcollab annotate``."""

from __future__ import annotations

import warnings
from pathlib import Path

import click

from .._base.errors import InputError
from ._flags import Command, Flag
from ._questions import result_in
from ._terminal import printable

# fmt: off
FLAGS = [
    Flag("Input", "--layer", "The layer to score (raw for .raw).", metavar="LAYER"),
    Flag("Input", "--normalize", "As for run.", type=click.Choice(("auto", "log", "none")),
         default="auto", metavar="NAME"),
    Flag("Output", "--out", "A new h5ad file.", metavar="FILE", required=True),
    Flag("Output", "--overwrite", "Replace that file, unless it is CELLS itself.", is_flag=True),
]
# fmt: on


@click.command(cls=Command, params=[click.Argument(["results"]), click.Argument(["cells"]), *FLAGS])
def annotate(
    results: str, cells: str, layer: str | None, normalize: str, out: str, overwrite: bool
) -> None:
    """Write a copy of single cells with each cluster's scores.

    CELLS is an h5ad, loom or 10x file: that of the results, or another.

    \b
    Example:
      tfcollab annotate results cells.h5ad --out scored.h5ad
    """
    from .._base.matrix import is_anndata
    from .._output.saving.folder import drafted_in, flush
    from ..io import read_expression
    from ..io._cells import write_h5ad

    source, target = Path(cells).expanduser(), Path(out).expanduser().resolve()
    if target.suffix.lower() != ".h5ad" or target.is_dir():
        raise InputError(f"--out must name a file that ends in .h5ad, not {out}.")
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError(f"{out} is the input, which is never changed. Name a new file.")
    if target.exists() and not overwrite:
        raise InputError(f"{out} exists. Name a new file, or replace it with --overwrite.")
    result = result_in(results, ["clusters", "members", "labels", "top_genes"])
    # An h5ad file is read whole. Of the others, only the chosen layer is.
    is_whole = source.suffix.lower() == ".h5ad"
    if not is_anndata(data := read_expression(source, layer=None if is_whole else layer)):
        raise InputError(f"{cells} is a table, and annotate takes an h5ad, loom or 10x file.")
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", UserWarning)
        result.annotate(data, layer=layer if is_whole else None, normalize=normalize)
    for doubt in doubts:
        click.echo(printable(f"Warning: {doubt.message}"), err=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    with drafted_in(target.parent) as draft:
        write_h5ad(data, draft / target.name)
        flush(draft)
        (draft / target.name).replace(target)
    click.echo(printable(f"Wrote {out}, with the scores in obsm['score_tfcollab']."))
