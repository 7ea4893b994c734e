"""Flags, made from the declarations of the options that Python has."""

from __future__ import annotations

from typing import Any

import click
from click.core import ParameterSource

from .._base import checks, keywords


class Flag(click.Option):
    """An option that ``--help`` lists under a heading."""

    def __init__(self, heading: str, flags: str, help: str, **settings: Any) -> None:
        super().__init__(flags.split(), help=help, **settings)
        self.heading = heading


class Command(click.Command):
    """A command whose help groups its options by stage."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (row := param.get_help_record(ctx)):
                sections.setdefault(getattr(param, "heading", "Running"), []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


class Several(click.ParamType):  # type: ignore[type-arg]  # Not generic in older click.
    """Values separated by commas."""

    name = "list"

    def __init__(self, item: click.ParamType[Any]) -> None:
        self.item = item

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        return tuple(self.item.convert(part.strip(), param, ctx) for part in value.split(","))


def chosen(values: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed; the others keep their defaults in Python."""
    source = click.get_current_context().get_parameter_source
    return {name: v for name, v in values.items() if source(name) is ParameterSource.COMMANDLINE}


def flags_of(group: type) -> list[Flag]:
    return [_flag(name, option) for name, option in keywords.declared(group).items()]


def _flag(name: str, option: keywords.Option) -> Flag:
    kind, flag = option.kind, "--" + name.replace("_", "-")
    if isinstance(kind, checks.Workers):
        help = "Run the repeated searches on this Dask cluster."
        return Flag(option.topic, "--scheduler", help, metavar="ADDRESS")
    if isinstance(kind, checks.Flag):
        flags = f"{flag}/--no-{flag[2:]}" if option.default else flag
        return Flag(option.topic, flags, option.help, is_flag=True, default=option.default)
    if isinstance(kind, checks.File) and kind.several:  # Repeated, as a path can hold a comma.
        each = {"multiple": True, "callback": lambda _context, _flag, files: files or None}
        return Flag(option.topic, flag, option.help, metavar="FILE", **each)
    reads, metavar = _typed(kind)
    return Flag(
        option.topic,
        f"{flag} -{name}" if len(name) == 1 else flag,
        option.help,
        type=reads,
        metavar=metavar,
        default=",".join(map(str, option.default))
        if isinstance(option.default, tuple)
        else option.default,
        show_default=option.otherwise or True,
    )


def _typed(kind: checks.Kind) -> tuple[click.ParamType[Any], str]:
    """How to read a value of this kind, and what to call it."""
    match kind:
        case checks.Several(item):
            reads, metavar = _typed(item)
            return Several(reads), f"{metavar},..."
        case checks.OneOf(names):
            return click.Choice(names), "NAME"
        case checks.Whole():
            return click.INT, "N"
        case checks.Number():
            return click.FLOAT, "X"
        case checks.Name(of):
            return click.STRING, of.upper()
    return click.STRING, "FILE" if isinstance(kind, checks.Data) else "NAME"


def output_flags(**out: Any) -> list[Flag]:
    return [
        Flag("Output", "--out", "A new folder for the results.", metavar="DIR", **out),
        Flag(
            "Output", "--overwrite", "Replace earlier results. Other files are kept.", is_flag=True
        ),
        Flag("Output", "--json as_json", "Print a summary as JSON, not as a table.", is_flag=True),
    ]


def tfs_flag() -> Flag:
    help = "The TFs: one id per line, or a table that has their ids. Or give --species."
    return Flag("Input", "--tfs", help, metavar="FILE")


PERL_FILES = Flag(
    "Output", "--perl-files", "Also write the matrix and clusters as TF-Cluster does.", is_flag=True
)
