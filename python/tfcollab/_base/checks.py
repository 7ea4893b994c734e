"""What an option may be. Each kind gives a plain Python value, or an error naming the option."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from typing import Any

from .errors import InputError


@dataclass(frozen=True)
class Whole:
    """A whole number in a range. ``or_zero`` allows 0 for no test, and says why no other is."""

    least: int
    most: int
    or_zero: str = ""

    def __call__(self, name: str, value: Any) -> int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise InputError(f"{name} must be a whole number, not {value!r}.")
        if self.or_zero and 0 < int(value) < self.least:
            raise InputError(
                f"{name} must be 0 (no test) or at least {self.least}: {self.or_zero}."
            )
        _check_range(name, int(value), 0 if self.or_zero else self.least, self.most)
        return int(value)


@dataclass(frozen=True)
class Number:
    least: float = -math.inf
    most: float = math.inf

    def __call__(self, name: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(f"{name} must be a number, not {value!r}.")
        _check_range(name, float(value), self.least, self.most)
        return float(value)


class Flag:
    def __call__(self, name: str, value: Any) -> bool:
        # NumPy's truth values are no bool, and this module must load without NumPy.
        if type(value).__name__ not in ("bool", "bool_"):
            raise InputError(f"{name} must be True or False, not {value!r}.")
        return bool(value)


@dataclass(frozen=True)
class OneOf:
    names: Sequence[str]

    def __call__(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.names:
            raise InputError(f"{name} must be one of {', '.join(self.names)}, not {value!r}.")
        return str(value)


@dataclass(frozen=True)
class Name:
    """The name of something in the user's data: a ``column``, a ``layer``."""

    of: str

    def __call__(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise InputError(f"{name} must name one {self.of}, not {value!r}.")
        return value


class Level:
    """A value of a sample-sheet column, which may be a number."""

    def __call__(self, name: str, value: Any) -> str:
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True)
class Several:
    """One value or more, as a tuple; with ``count``, exactly so many."""

    item: Kind
    count: int | None = None

    def __call__(self, name: str, value: Any) -> tuple[Any, ...]:
        if isinstance(value, str) or not isinstance(value, Iterable):
            items = [value]
        else:
            items = sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
        if self.count not in (None, len(items)):
            raise InputError(f"{name} must be {self.count} values, not {value!r}.")
        return tuple(self.item(name, item) for item in items)


class Data:
    """A file or a table. Its reader checks it, and results record its checksum."""

    def __call__(self, name: str, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class File(Data):
    """A path and nothing else or, if there may be ``several``, a tuple of paths."""

    several: bool = False

    def __call__(self, name: str, value: Any) -> Any:
        files = tuple(value) if self.several and isinstance(value, list | tuple) else (value,)
        if not all(isinstance(file, str | PathLike) for file in files):
            raise InputError(f"{name} must be a file{', or a list of files' * self.several}.")
        return (files or None) if self.several else value


class Workers:
    def __call__(self, name: str, value: Any) -> Executor:
        if isinstance(value, Executor):
            return value
        hint = " Use client.get_executor()." if hasattr(value, "get_executor") else ""
        kind = type(value).__name__
        raise InputError(f"{name} must be a concurrent.futures.Executor, not a {kind}.{hint}")


Kind = Whole | Number | Flag | OneOf | Name | Level | Several | Data | Workers


def _check_range(name: str, value: float, least: float, most: float) -> None:
    if value < least:
        raise InputError(f"{name} must be at least {least:,}, not {value:,}.")
    if value > most:
        raise InputError(f"{name} must be at most {most:,}, not {value:,}.")
