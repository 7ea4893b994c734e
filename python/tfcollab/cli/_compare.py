"""``tfcollab compare``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .._base.errors import InputError
from .._base.options import CompareOptions
from ._analysis import carry_out
from ._flags import Command, chosen, flags_of, output_flags, tfs_flag
from ._terminal import CLUSTERS_SHOWN, printable, show_table

if TYPE_CHECKING:
    from .._analyses.compare import Comparison

NAMES_SHOWN, TFS_SHOWN = 6, 8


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
    """Find the TF clusters that are kept, lost or gained between conditions.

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

    def abridged(names: str) -> str:
        return some(names.split(", "), NAMES_SHOWN)

    click.secho(f"\n{printable(verdict(comparison))}", bold=True)
    decided = comparison.ranked.query("status != 'undetermined'")
    leading = conditions.leading(decided, CLUSTERS_SHOWN)
    several = len(comparison.conditions) > 2
    if len(leading):
        table = leading.rename(
            columns={"strength_against": "in other", "log_fold_change": "log2 FC"}
        )
        table["members"] = table["members"].map(abridged)
        formats = {"status": "", "found_in": "", "cluster": "d"} | (
            {"against": ""} if several else {}
        )
        formats |= {"strength": ".0f", "in other": ".0f", "q_value": ".2g", "log2 FC": "+.1f"}
        show_table(table, formats | {"members": ""})
        click.echo("Strength: the top genes that two of its TFs share, at equal size and level.")
    if more := len(comparison.changes) - len(leading):
        undetermined = len(comparison.changes) - len(decided)
        click.echo(f"{more:,} more in changes.tsv, of which {undetermined:,} are undetermined.")
    rewired = comparison.tfs.query("status == 'rewired'").head(TFS_SHOWN)
    if len(rewired):
        lists = {name: rewired[name].map(abridged) for name in ("partners_lost", "partners_gained")}
        formats = dict.fromkeys(["TF", *(["reference", "condition"] if several else [])], "")
        formats |= {"q_value": ".2g"} | dict.fromkeys(lists, "")
        show_table(rewired.assign(TF=rewired["name"], **lists), formats)
    click.echo(
        f"tfs.tsv has every TF. Silent in a condition: {comparison.summary()['silent_tfs']:,}."
    )
