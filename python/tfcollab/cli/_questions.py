"""``tfcollab regulators`` and ``tfcollab explain``, which ask a saved result."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import TYPE_CHECKING

import click

from .._base.errors import InputError
from ._flags import Command, Flag
from ._terminal import abridged, printable, show_table

if TYPE_CHECKING:
    from .._analyses.result import Result

NAMES_SHOWN = 4
_BINDING = {"score_rank": "d", "bound": "d", "binding_p": ".1g"}

# fmt: off
FLAGS = [
    Flag("Input", "--genes", "A file of genes, the name of a gene set, or ids or symbols with "
         "commas between them.", metavar="FILE_OR_TERM", required=True),
    Flag("Output", "--top", "How many TFs to print.", type=click.IntRange(1), metavar="N",
         show_default="15 in the table, otherwise all"),
    Flag("Output", "--tsv", "Print all columns with tabs, for a file.", is_flag=True),
    Flag("Output", "--json as_json", "Print all columns and the notes as JSON.", is_flag=True),
]
# fmt: on


@click.command(cls=Command, params=[click.Argument(["results"]), *FLAGS])
def regulators(results: str, genes: str, top: int | None, tsv: bool, as_json: bool) -> None:
    """Rank the TFs that go with your genes.

    \b
    Examples:
      tfcollab regulators results --genes my_genes.txt
      tfcollab regulators results --genes "lignin biosynthetic process"
    """
    from .._base.spreadsheets import as_text_cell
    from .._interpret.names import shown_names
    from .._interpret.regulators import Sources, clusters_of, notes_of

    ranking = result_in(results, Sources._fields).regulators(genes, quiet=True)
    for note in notes_of(ranking):
        click.echo(printable(note), err=True)
    rows = ranking.iloc[:top].astype(object).where(lambda cells: cells.notna(), None)
    if as_json:
        click.echo(json.dumps(ranking.attrs | {"regulators": rows.to_dict("records")}))
    elif tsv:
        for row in [rows.columns, *rows.to_numpy()]:
            cells = (as_text_cell(v) if isinstance(v, str) else v for v in row)
            click.echo("\t".join("" if cell is None else str(cell) for cell in cells))
    elif ranking.empty:
        click.echo("None of these genes is on the list of a TF.")
    else:
        shown = ranking.head(top or 15)
        shown = shown.assign(
            tf=shown_names(shown.set_index("tf")),
            cluster=shown["cluster"].astype(object),
            **{
                n: [abridged(text, NAMES_SHOWN) for text in shown[n]] for n in ("partners", "genes")
            },
        )
        formats = {"rank": "d", "tf": "", "score": ".3g"} | (_BINDING if "bound" in shown else {})
        show_table(shown, formats | {"cluster": "d", "partners": "", "genes": ""})
        for sentence in clusters_of(ranking):
            click.secho(printable(sentence), bold=True)
        click.echo("These are candidates to test: co-expression does not prove regulation.")


@click.command(cls=Command, params=[click.Argument(["results"]), click.Argument(["name"])])
def explain(results: str, name: str) -> None:
    """Say what a result knows of one gene.

    NAME is its id, symbol or alias.
    """
    from .._interpret.explain import Tables

    for paragraph in result_in(results, Tables._fields).explain(name)._paragraphs():
        click.echo(printable(paragraph))


def result_in(folder: str, tables: Collection[str]) -> Result:
    """With only these tables, since the others can take seconds to read."""
    from .._analyses.result import Result
    from .._output.saving.store import load_part

    if not isinstance(saved := load_part(folder, tables), Result):
        raise InputError(f"{folder} has no lists of genes. Name the results of tfcollab run.")
    return saved
