"""``tfcollab demo``."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from .._base.options import Running, Seed
from ._analysis import carry_out
from ._flags import Command, chosen, flags_of, output_flags
from ._terminal import show_clusters

DEFAULT_OUT = "tfcollab-demo"


@click.command(
    cls=Command, params=[*output_flags(default=DEFAULT_OUT), *flags_of(Seed), *flags_of(Running)]
)
def demo(out: str, overwrite: bool, **given: Any) -> None:
    """Run on the E. coli data that comes with the package."""
    from .._analyses.run import run
    from ..datasets import ecoli

    data = ecoli()
    overwrite = overwrite or (out == DEFAULT_OUT and _came_from(data.expression, Path(out)))
    click.echo("Example data: E. coli RNA-seq (PRECISE; Sastry et al. 2019).", err=True)
    carry_out(run, show_clusters, out=out, overwrite=overwrite, **vars(data), **chosen(given))


def _came_from(expression: Path, folder: Path) -> bool:
    """The demo may replace its own results, so that it can be run twice."""
    from .._base.digests import file_checksum
    from .._output.saving.record import find_record

    record = find_record(folder) or {}
    return bool(record.get("inputs", {}).get("expression") == file_checksum(expression))
