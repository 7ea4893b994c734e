"""What every analysis that can be saved has in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from .._base.options import allowed_threads
from .._core import __version__
from .storable import as_json, storable

BINARY = {"suffix": ".npz"}
"""Field metadata for a table that is never worth saving as text."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Saved:
    """An analysis that saves, loads, pickles and compares by its dataclass fields.

    A field that holds a DataFrame is saved as ``<field>.tsv`` or ``.npz``, and any other in
    run.json. Values take their saved form on construction, so a loaded analysis equals the
    original. A field added later needs a default, so that older folders still load.
    """

    package_version: str = __version__
    parameters: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, Any] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            is_table = isinstance(value, pd.DataFrame)
            object.__setattr__(self, name, storable(value) if is_table else as_json(value))

    @classmethod
    def _from_stored(cls, values: dict[str, Any]) -> Self:
        """From tables that have their saved form already, which takes long to confirm."""
        tables = {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}
        others: dict[str, Any] = values | dict.fromkeys(tables)
        analysis = cls(**others)
        vars(analysis).update(tables)
        return analysis

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return all(_equal(value, getattr(other, name)) for name, value in vars(self).items())

    def save(
        self,
        path: str | PathLike[str],
        *,
        overwrite: bool = False,
        extras: Iterable[Callable[[Path], object]] = (),
        threads: int | None = None,
    ) -> Path:
        """Write a folder of tables and run.json, which :func:`tfcollab.load` reads back.

        The folder holds whole results or none.

        Parameters
        ----------
        path
            A new or empty folder.
        overwrite
            Also accept a folder of earlier results, and replace those. Tables that were edited,
            inputs and all other files are kept; standard error says if one gets a new name.
        extras
            Functions that write further files into the folder they are given, before it appears.
        threads
            How many threads to use. By default, all that this process may use.

        Returns
        -------
        The folder.
        """
        from .._output.saving import save

        return save(
            self, path, overwrite=overwrite, extras=extras, threads=allowed_threads(threads)
        )


def _equal(a: object, b: object) -> bool:
    if isinstance(a, pd.DataFrame) and isinstance(b, pd.DataFrame):
        return a.equals(b)
    return not isinstance(a, pd.DataFrame) and not isinstance(b, pd.DataFrame) and a == b
