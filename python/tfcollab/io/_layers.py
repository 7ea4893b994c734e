"""Which matrix of an AnnData to read."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._base.errors import InputError
from .._base.wording import some
from ._names import plain

CELLS_SEEN = 100
_NOT_EXPRESSION = ("unspliced", "ambiguous", "nascent")


def check_layer(layer: str | None, layers: list[str], name: str) -> None:
    if layer is not None and layer not in layers:
        others = f"Its layers are {some(layers)}." if layers else "It has only X."
        raise InputError(f"{name} has no layer {layer!r}. {others}")


def choose_layer(
    layer: str | None, x: Any, others: Mapping[str, Any], name: str
) -> tuple[str, str | None]:
    """The matrix to read, ``"X"`` or one of ``others``, and a sentence if there was a choice.

    scanpy's scaling hides which genes a cell has, and is mostly done on a few of them. So a scaled
    X gives way to the sparse matrix with the most genes, and then to counts.
    """
    if layer is not None:
        check_layer(None if layer == "X" else layer, list(others), name)
        return layer, f"Read the layer {layer!r}."
    if x is None:
        raise InputError(
            f"{name} has no X. Choose a layer: {some(list(others) or ['it has none'])}."
        )
    if not others:
        return "X", None
    merits = {}
    for key, values in others.items() if (_first_cells(x) < 0).any() else ():
        cells = _first_cells(values)
        if (
            (cells >= 0).all()
            and 0 < (cells > 0).mean() < 0.5
            and plain(key) not in _NOT_EXPRESSION
        ):
            merits[key] = (cells.shape[1], "count" in plain(key), not (cells % 1).any())
    if not merits:
        return "X", f"Read X; the option layer can choose {some(list(others))} instead."
    best = max(sorted(merits), key=merits.__getitem__)
    return best, f"X is scaled, so {best!r} was read. The option layer can choose X instead."


def _first_cells(values: Any) -> Any:
    cells = values[:CELLS_SEEN]
    return cells.toarray() if hasattr(cells, "toarray") else np.asarray(cells)
