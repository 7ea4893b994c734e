"""The command line.

Its modules import the rest of the package inside their functions, so that ``--help`` is instant.
"""

from __future__ import annotations

import io
import sys
from typing import Any

import click

from .._base.errors import InputError
from .._core import __version__
from ._annotate import annotate
from ._compare import compare
from ._decompose import decompose
from ._demo import demo
from ._evaluate import evaluate
from ._figures import figures
from ._questions import explain, regulators
from ._run import run
from ._terminal import printable

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class _Program(click.Group):
    """Ends each failure that is not a bug with one message and a stable exit code."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Redirected output on Windows has a code page, which lacks many letters of ids.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            code, message = BAD_INPUT, f"Error: {error}"
        except KeyboardInterrupt:
            code, message = INTERRUPTED, "Interrupted."
        except MemoryError:
            code, message = FAILED, "Error: There is not enough memory for this job."
        except BrokenPipeError:
            raise  # The reader has left, as `head` does; click exits quietly.
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            code, message = FAILED, f"Error: {error.strerror or error}{where}."
        click.echo("\n".join(map(printable, message.split("\n"))), err=True)
        ctx.exit(code)


def _show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(f"tfcollab {__version__}")
        ctx.exit()


@click.group(
    "tfcollab",
    cls=_Program,
    commands=[run, demo, regulators, explain, annotate, decompose, evaluate, compare, figures],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
    epilog="Exit codes: 0 done (also with no cluster), 1 failed, 2 bad input, 130 interrupted.",
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and exit.",
)
def main() -> None:
    """Find groups of transcription factors (TFs) that work together.

    Try `tfcollab demo` first, then `tfcollab run` on your own data.
    """
