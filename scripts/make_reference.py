"""Writes docs/reference.md from the commands, their options, and the signatures and docstrings."""

import inspect
import re
from collections import Counter, defaultdict
from pathlib import Path

import click

import tfcollab as tfc
from tfcollab._base import checks, keywords, options
from tfcollab.cli import main

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRO = """\
<!-- Written by scripts/make_reference.py -->
# Reference

`tfcollab run --help` and `help(tfc.run)` say more, and `cargo doc --open` shows the Rust API.
`--version` and `--help` (`-h`) print and exit."""
ABOUT_OPTIONS = """\
In Python, `--min-size 4` is `min_size=4`, `--no-scaled` is `scaled=False`, and `--scheduler` is
`executor`. Lists take commas. Defaults are in brackets, and an option's commands, where they are
not its group's, in italics."""
ABOUT_PYTHON = """\
With `import tfcollab as tfc`. `__version__` is the version, and `tfcollab.io.perl` handles
[TF-Cluster's files](from-tf-cluster.md)."""

DECLARED = [
    (name, option)
    for group in vars(options).values()
    if isinstance(group, type) and issubclass(group, dict)
    for name, option in keywords.declared(group).items()
]
LARGEST_STATED = 10**6
"""A greater limit is only that of the number's type."""


def page():
    parts = [INTRO, "## Commands", commands(), "## Options", ABOUT_OPTIONS, *topics()]
    return "\n\n".join([*parts, "## Python", ABOUT_PYTHON, *module(tfc)]) + "\n"


def commands():
    def line(command):
        usage = command.collect_usage_pieces(click.Context(command))[1:]
        return f"- `{' '.join(['tfcollab', command.name, *usage])}`: {summary(command.help)}"

    return "\n".join(map(line, main.commands.values()))


def topics():
    """Each option once, under its heading in --help, with the commands that take it."""
    takers = defaultdict(lambda: defaultdict(list))
    for command in main.commands.values():
        for flag in command.params:
            if isinstance(flag, click.Option):
                takers[flag.heading][entry(flag)].append(command.name)
    for heading, entries in takers.items():
        counts = Counter(map(tuple, entries.values()))
        usual = max(counts, key=lambda taken: counts[taken] * len(taken))
        yield f"### {heading}\n\nFor {names(usual)}."
        yield "\n".join(
            f"- {text}" + ("" if tuple(taken) == usual else f" *({', '.join(taken)})*")
            for text, taken in entries.items()
        )


def entry(flag):
    spelled = names(flag.opts + flag.secondary_opts)
    default = flag.show_default if isinstance(flag.show_default, str) else flag.default
    if isinstance(default, bool):
        default = "on" if default else None
    shown = f" [{default}]" if isinstance(default, str | int | float) else ""
    kind = next((o.kind for name, o in DECLARED if (name, o.help) == (flag.name, flag.help)), None)
    said = re.sub(r"--[\w-]+", r"`\g<0>`", flag.help).replace("*", r"\*")
    if isinstance(kind, checks.Whole) and kind.most <= LARGEST_STATED:
        said += f" At most {kind.most:,}."
    elif kind is None and isinstance(flag.type, click.Choice):
        said += f" One of {', '.join(flag.type.choices)}."
    return f"{spelled}{shown}: {said}"


def module(package):
    items = {name: getattr(package, name) for name in package.__all__}
    lines = [function(name, item) for name, item in items.items() if inspect.isfunction(item)]
    yield "\n".join(lines)
    yield from (a_class(name, item) for name, item in items.items() if inspect.isclass(item))
    for name, item in items.items():
        if not inspect.ismodule(item):
            continue
        if all(getattr(item, inner) is items.get(inner) for inner in item.__all__):
            yield f"`{name}` also has {names(item.__all__)}."
        else:
            yield f"### `{name}`"
            yield from module(item)


def function(name, item):
    return f"- `{name}({parameters(name, item)})`: {summary(item.__doc__)}"


def parameters(name, item):
    """An analysis has the options of its command, and these are not repeated."""
    is_analysis = name in main.commands and "expression" in inspect.signature(item).parameters
    signature = inspect.signature(item.__wrapped__ if is_analysis else item)

    def spelled(parameter):
        if parameter.kind is parameter.VAR_KEYWORD:
            return f"**{parameter.name}"
        return parameter.name + "=" * (parameter.default is not parameter.empty)

    return ", ".join(spelled(p) for p in signature.parameters.values() if p.name != "self")


def a_class(name, item):
    members = [*getattr(item, "__dataclass_fields__", ()), *dir(item)]
    attributes, methods = [], []
    for member in dict.fromkeys(members):
        if member[0] == "_" or hasattr(ValueError, member):
            continue
        if callable(value := getattr(item, member, None)):
            methods.append(f"{member}({parameters(member, value)})")
        else:
            attributes.append(member)
    has = f" Has {names(attributes + methods)}." if attributes else ""
    return f"**`{name}`**: {summary(item.__doc__)}{has}"


def summary(docstring):
    """Its first sentence, with reStructuredText's code as Markdown's."""
    first = re.split(r"(?<=[a-z`)]\.)\s+(?=[A-Z])|\n\n", inspect.cleandoc(docstring))[0]
    return re.sub(r":\w+:(?=`)", "", " ".join(first.split())).replace("``", "`")


def names(words):
    return ", ".join(f"`{word}`" for word in words)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
