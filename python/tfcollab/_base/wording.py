"""Counts and lists, as they appear in messages."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import islice


def count(number: int, noun: str) -> str:
    """For example "1 gene" or "1,200 genes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Collection[object], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(str(name)[:60] for name in islice(names, most))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def listed(words: Sequence[str]) -> str:
    """For example "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def examples(ids: Iterable[object]) -> str:
    """Three from across the ids, since the first ones of a file are often untypical."""
    names = sorted(set(map(str, ids)) - {""})
    spread = dict.fromkeys(names[len(names) * at // 4] for at in (1, 2, 3) if names)
    return ", ".join(repr(name[:40]) for name in spread)
