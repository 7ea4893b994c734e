"""What commands print: messages on standard error, the answer on standard output."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

    from .._analyses.result import Result

CLUSTERS_SHOWN = 15
MEMBERS_SHOWN = 12
LOG_WIDTH = 160
LEGEND = {
    "q_value": (".2g", "q value: the false discovery rate; significant up to {q}."),
    "stability": ("", "Stability: how often its TFs pair up again in half the samples."),
    "mean_weight": (".1f", "Mean weight: how far two TFs' lists overlap, from 0 to {k}."),
    "explained_by": ("", "Explained by: what explains most of its activity across the samples."),
}


def printable(text: str) -> str:
    """Users' ids may hold characters that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def present(saved: Any, out: str, show: Callable[[Any], None], *, as_json: bool) -> None:
    """OnProgress an analysis that has been saved to ``out``."""
    for step in saved.steps:
        click.echo(printable(step), err=True)
    for warning in saved.warnings:
        click.secho(f"Warning: {printable(warning)}", err=True, fg="yellow")
    if as_json:
        about = {"kind": type(saved).__name__, "out": out, "package_version": saved.package_version}
        click.echo(json.dumps(about | saved.summary() | {"warnings": saved.warnings}))
    else:
        show(saved)
    click.echo(f"Results are in {printable(out)}. Open report.html there in a browser.", err=True)


def show_table(table: pd.DataFrame, formats: dict[str, str]) -> None:
    """Print the columns that ``formats`` names; those with an empty format are text."""
    import pandas as pd
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, spec in formats.items():
        drawn.add_column(
            name.replace("_", " "), justify="right" if spec else "left", overflow="fold"
        )
    for row in table[list(formats)].itertuples(index=False):
        pairs = zip(row, formats.values(), strict=True)
        drawn.add_row(*(Text("" if pd.isna(v) else printable(format(v, f))) for v, f in pairs))
    console = Console()
    if not console.is_terminal:
        console.width = LOG_WIDTH
    with console.capture() as captured:
        console.print(drawn)
    # Without the padding, the table also reads well in a narrower window or a log.
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def show_clusters(result: Result) -> None:
    from .._analyses.result import headline, verdict
    from .._base.fdr import SIGNIFICANT
    from .._interpret.shortlist import first_to_test
    from .._interpret.standing import explanations, stabilities

    if result.note:
        click.echo(f"No cluster was found. {result.note}")
        return
    leading = result.ranked.head(CLUSTERS_SHOWN)
    click.secho(f"\n{headline(result)}. {verdict(result)}", bold=True)
    leading = leading.assign(stability=stabilities(leading), explained_by=explanations(leading))
    filled = (leading.notna() & leading.ne("")).any()
    measured = [name for name in LEGEND if filled.get(name, False)]
    formats = {"cluster": "d", "size": "d"} | {name: LEGEND[name][0] for name in measured}
    formats |= {"name": ""} if filled.get("name", False) else {}
    show_table(leading.assign(members=leading["members"].map(abridged)), formats | {"members": ""})
    for name in measured:
        click.echo(LEGEND[name][1].format(k=result.parameters["k"], q=SIGNIFICANT))
    if more := len(result.clusters) - len(leading):
        click.echo(f"{more:,} more in clusters.tsv.")
    if first := first_to_test(result.shortlist):
        click.secho(f"TFs to test first: {printable(first)} (shortlist.tsv).", bold=True)
    if result.top_genes is not None:
        click.echo("For the TFs of your own process: tfcollab regulators DIR --genes FILE_OR_TERM")


def abridged(listed: str, most: int = MEMBERS_SHOWN) -> str:
    names = listed.split(", ")
    if len(names) <= most + 1:
        return listed
    return f"{', '.join(names[:most])} and {len(names) - most} more"
