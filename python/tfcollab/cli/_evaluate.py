"""``tfcollab evaluate``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .._base.options import EvaluateOptions
from ._analysis import carry_out
from ._flags import Command, chosen, flags_of, output_flags, tfs_flag
from ._terminal import show_table

if TYPE_CHECKING:
    from .._analyses.evaluate import Evaluation


@click.command(
    cls=Command,
    params=[
        click.Argument(["expression"]),
        tfs_flag(),
        *output_flags(required=True),
        *flags_of(EvaluateOptions),
    ],
)
def evaluate(**given: Any) -> None:
    """Compare algorithms, measures and k on one data set.

    \b
    Example:
      tfcollab evaluate counts.tsv --tfs tfs.txt --ks 50,100,150 --out evaluation
    """
    from .._analyses.evaluate import evaluate

    carry_out(evaluate, _show, **chosen(given))


def _show(evaluation: Evaluation) -> None:
    from .._base.wording import count
    from .._output.views.comparisons import INDICES, best_setting, like_for_like

    table, about = like_for_like(evaluation)
    formats = {"setting": "", "clusters": ",d", "TFs": ",d"} | dict.fromkeys(
        INDICES.values(), ".2f"
    )
    show_table(table.rename(columns=INDICES | {"clustered_tfs": "TFs"}), formats)
    click.echo(click.wrap_text(about, 100))
    if best := best_setting(evaluation):
        click.secho(best, bold=True)
    pairs = count(len(evaluation.consensus), "pair")
    click.secho(f"All settings agree on {pairs} of TFs (consensus.tsv).", bold=True)
