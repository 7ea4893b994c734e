"""``tfcollab compare``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .._base.errors import InputError
from .._base.options import CompareOptions
from ._analysis import carry_out
from ._flags import Command, chosen, flags_of, output_flags, tfs_flag
from ._terminal import printable, show_table

if TYPE_CHECKING:
    import pandas as pd

    from .._analyses.compare import Comparison

NAMES_SHOWN, RESPONSES_SHOWN, REWIRED_SHOWN = 6, 10, 8


@click.command(
    cls=Command,
    params=[
        click.Argument(["expression"], nargs=-1, required=True),
        tfs_flag(),
        *output_flags(required=True),
        *flags_of(CompareOptions),
    ],
)
def compare(expression: tuple[str, ...], **given: Any) -> None:
    """Find the TF clusters that respond to a condition, or are rewired in it.

    EXPRESSION is one matrix, or one for each condition as FILE or NAME=FILE, the reference first.

    \b
    Examples:
      tfcollab compare counts.tsv --tfs tfs.txt --samples samples.tsv --by tissue --out tissues
      tfcollab compare leaf=a.tsv root=b.tsv --tfs tfs.txt --out tissues
    """
    from .._analyses.compare import compare

    carry_out(compare, _show, expression=_matrices(expression), **chosen(given))


def _matrices(arguments: tuple[str, ...]) -> str | dict[str, str]:
    from .._analyses.compare.joining import name_of_file

    if len(arguments) == 1:
        return arguments[0]
    named = {}
    for argument in arguments:
        name, equals, path = argument.partition("=")
        if not equals or Path(argument).exists():
            name, path = name_of_file(argument), argument
        if name in named:
            raise InputError(f"Two matrices go by {name!r}. Name each one, as in leaf={path}.")
        named[name] = path
    return named


def _show(comparison: Comparison) -> None:
    from .._analyses.compare.comparison import verdict
    from .._base.wording import some
    from .._output.views import conditions

    def show(rows: pd.DataFrame, formats: dict[str, str], legend: str) -> None:
        """Of these columns, those that say something."""
        if rows.empty:
            return
        for name in rows.filter(regex="^(members|partners)").columns:
            rows = rows.assign(**{name: [some(one.split(", "), NAMES_SHOWN) for one in rows[name]]})
        rows = rows.rename(columns={"log_fold_change": "log2 FC"})
        filled = (rows.notna() & rows.ne("")).any()
        show_table(rows, {name: spec for name, spec in formats.items() if filled[name]})
        click.echo(legend)

    of_responses, of_wiring = map(printable, verdict(comparison))
    pair = {"reference": "", "condition": ""} if len(comparison.contrasts) > 1 else {}
    tested = {"q_value": ".2g", "log2 FC": "+.1f"}
    click.secho(f"\n{of_responses}", bold=True)
    if comparison.responses is not None:
        show(
            comparison.responses.head(RESPONSES_SHOWN),
            {"cluster": "d", **pair, "change": "+.2f", **tested, "members": "", "name": ""},
            "Change: in activity, as standard deviations. responses.tsv has every cluster.",
        )
    click.secho(f"\n{of_wiring}", bold=True)
    changed = conditions.with_sides(comparison.ranked.query("status in ('lost', 'gained')"))
    show(
        conditions.leading(changed, REWIRED_SHOWN),
        {"status": "", **pair, "before": ".0f", "after": ".0f", **tested, "members": ""},
        "Before, after: how far its TFs' top genes overlap. changes.tsv has every cluster.",
    )
    show(
        comparison.tfs.query("status == 'rewired'")
        .head(REWIRED_SHOWN)
        .rename(columns={"name": "TF"}),
        {"TF": "", **pair, "q_value": ".2g", "partners_lost": "", "partners_gained": ""},
        "tfs.tsv has every TF.",
    )
