"""docs/reference.md is current, and names all that is public."""

import inspect
import re
import runpy
from pathlib import Path

import click
import pytest

import tfcollab as tfc
from tfcollab.cli import main

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "reference.md").read_text("utf-8")
WORDS = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", PAGE))))
COMMANDS = [main, *main.commands.values()]
FLAGS = {
    flag
    for command in COMMANDS
    for option in command.get_params(main.make_context("", [], resilient_parsing=True))
    if isinstance(option, click.Option)
    for flag in option.opts + option.secondary_opts
}


def names_in(item):
    """The names of a module, the members of a class, the options of a function."""
    if inspect.ismodule(item):
        members = item.__all__
    elif inspect.isclass(item):
        fields = getattr(item, "__dataclass_fields__", ())
        yield from (name for name in fields if name[0] != "_")
        data = {*fields, *dir(ValueError)}
        members = [name for name in dir(item) if name[0] != "_" and name not in data]
    else:
        members = []
        parameters = inspect.signature(item).parameters.values() if callable(item) else ()
        yield from (p.name for p in parameters if p.kind is p.KEYWORD_ONLY)
    for name in members:
        yield name
        yield from names_in(getattr(item, name))


def test_the_page_is_current():
    page = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))["page"]
    assert page() == PAGE, "Run python scripts/make_reference.py"


def test_every_public_name_is_listed():
    options = {word[2:].replace("-", "_") for word in WORDS if word.startswith("--")}
    names = set(names_in(tfc))
    assert {"run", "explain", "min_size", "heatmap"} < names
    assert names - WORDS - options == set()


@pytest.mark.parametrize("command", main.commands)
def test_every_command_is_listed(command):
    assert f"`tfcollab {command}" in PAGE


def test_every_flag_is_listed():
    assert {"--version", "--no-scaled"} < FLAGS
    assert set() == FLAGS - WORDS
