"""Tables as files that read back exactly, and that a spreadsheet shows as they are."""

from __future__ import annotations

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ... import _core
from ..._analyses.storable import TEXT, is_matrix, storable
from ..._base.columns import cells_of, coded
from ..._base.spreadsheets import as_text_cell
from ..lines import Piece, piece_of

Layout = dict[str, Any]
"""What a file does not say about its table, kept in run.json."""

MOST_ROWS_AS_TEXT = 1_000_000
"""About what a spreadsheet can show."""
# From 3.1 on, pandas reads floats exactly without being asked, and warns if it is.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_FLOATS: dict[str, Any] = {} if _IS_EXACT else {"float_precision": "round_trip"}


def write_table(table: pd.DataFrame, path: Path, threads: int | None = None) -> Layout:
    """Write a storable table as tab-separated UTF-8 or, if asked or too long, as ``.npz``."""
    if len(table) > MOST_ROWS_AS_TEXT:
        path = path.with_suffix(".npz")
    # Since pandas 3, a loaded index of consecutive clusters is a range too, but has a name.
    indexed = table.index.name is not None or not isinstance(table.index, pd.RangeIndex)
    layout: Layout = {"file": path.name, "indexed": indexed, "index_name": table.index.name}
    if path.suffix == ".npz" and is_matrix(table) and table.index.dtype == TEXT:
        return layout | _write_matrix(table, path)

    columns = [table.index.to_series(name=table.index.name or "")] if indexed else []
    matrix = table.to_numpy() if is_matrix(table) and path.suffix != ".npz" else None
    columns += [column for _, column in table.items()] if matrix is None else []
    if path.suffix == ".npz":
        return layout | {"columns": _write_arrays(columns, path)}
    described = list(map(_describe, columns))
    pieces = list(map(_piece, columns, described))
    if matrix is not None:
        described += [{"name": name, "type": "float64"} for name in table.columns]
        pieces.append(matrix)
    line = [part for piece in pieces for part in ("\t", piece)][1:]
    with path.open("wb") as file:
        file.write("\t".join(as_text_cell(about["name"]) for about in described).encode() + b"\n")
        _core.write_lines(file.write, len(table) if line else 0, [*line, "\n"], threads)
    return {**layout, "columns": described}


def _write_matrix(table: pd.DataFrame, path: Path) -> Layout:
    labels = {"rows": table.index.tolist(), "columns": table.columns.tolist()}
    arrays: dict[str, Any] = {axis: np.array(names, dtype=str) for axis, names in labels.items()}
    np.savez(path, values=table.to_numpy(np.float64), **arrays)
    # NumPy drops a NUL at the end of a name.
    return {f"exact_{a}": names for a, names in labels.items() if arrays[a].tolist() != names}


def _write_arrays(columns: list[pd.Series[Any]], path: Path) -> list[Layout]:
    """An array for each column, of numbers or else of positions in a list of its values."""
    arrays: dict[str, Any] = {}
    for n, column in enumerate(columns):
        numbers, distinct = _as_numbers(column)
        arrays[f"column_{n}"] = _narrowed(numbers)
        if distinct is not None:
            arrays[f"values_{n}"] = np.bytes_(json.dumps(distinct))
    np.savez(path, **arrays)
    return [_describe(column) for column in columns]


def _as_numbers(column: pd.Series[Any]) -> tuple[NDArray[Any], list[Any] | None]:
    """Floats with few values, as the weights of edges are, take a quarter of the room as codes."""
    if not (isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"):
        return coded(column)
    values = column.to_numpy()
    return (values.dtype == np.float64 and _core.code_floats(values)) or (values, None)


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind != "i":
        return values
    reach = max(int(values.max(initial=0)), -int(values.min(initial=0)) - 1)
    return values.astype(np.min_scalar_type(-reach - 1), copy=False)


def _describe(column: pd.Series[Any]) -> Layout:
    if column.dtype.kind in "biuf":
        return {"name": column.name, "type": str(column.dtype)}
    about: Layout = {"name": column.name, "type": "text"}
    if isinstance(column.dtype, pd.CategoricalDtype):
        about |= {"categories": column.cat.categories.tolist(), "ordered": column.cat.ordered}
    return about


def _piece(column: pd.Series[Any], about: Layout) -> Piece:
    """Notes in ``about`` whether there are gaps, beside which empty text needs a mark."""
    if about["type"] != "text":
        about["gaps"] = column.hasnans
        return piece_of(column)
    codes, texts = coded(column)
    about["gaps"] = bool(codes.min(initial=0) < 0)
    return codes.astype(np.int32), [as_text_cell(text) or "'" * about["gaps"] for text in texts]


def read_table(path: Path, layout: Layout) -> pd.DataFrame:
    """Undo :func:`write_table`."""
    if "columns" not in layout:
        with np.load(path) as arrays:
            rows, names = (
                layout.get(f"exact_{a}", arrays[a].tolist()) for a in ("rows", "columns")
            )
            index = pd.Index(rows, dtype=TEXT, name=layout["index_name"])
            return pd.DataFrame(arrays["values"], index=index, columns=names)

    described = layout["columns"]
    if not described:
        return storable(pd.DataFrame())
    table = (_read_arrays if path.suffix == ".npz" else _read_text)(path, described)
    if layout["indexed"]:
        table = table.set_index(table.columns[0]).rename_axis(layout["index_name"])
    own = described[layout["indexed"] :]
    table.columns = pd.Index([about["name"] for about in own], dtype=TEXT)
    return table


def _read_arrays(path: Path, described: list[Layout]) -> pd.DataFrame:
    with np.load(path) as arrays:
        columns = {
            n: _decoded(arrays[f"column_{n}"], json.loads(arrays[f"values_{n}"].item()), about)
            if f"values_{n}" in arrays
            else arrays[f"column_{n}"].astype(about["type"], copy=False)
            for n, about in enumerate(described)
        }
    return pd.DataFrame(columns, copy=False)


def _read_text(path: Path, described: list[Layout]) -> pd.DataFrame:
    with path.open("rb") as file:
        has_nul = any(b"\0" in part for part in iter(lambda: file.read(2**20), b""))
    native = {n: c["type"] for n, c in enumerate(described) if c["type"] in ("int64", "float64")}
    gaps: Any = {n: [""] for n, kind in native.items() if kind == "float64"}
    with pd.read_csv(
        # The parser ends a cell at a NUL, so a byte that UTF-8 never uses stands in for it.
        io.BytesIO(path.read_bytes().replace(b"\0", b"\xff")) if has_nul else path,
        encoding_errors="surrogateescape",
        sep="\t",
        header=0,
        names=range(len(described)),
        # As "category", pandas 3.1 would read the id 007 as 7.
        dtype={n: native.get(n, object) for n in range(len(described))},
        keep_default_na=False,
        na_values=gaps,
        skip_blank_lines=False,
        chunksize=MOST_ROWS_AS_TEXT,  # Format 1 has longer tables.
        **_EXACT_FLOATS,
    ) as reader:
        parts = []
        for part in reader:
            for n in range(len(described)) - native.keys():
                part[n] = _parse(part[n], described[n]).set_axis(part.index)
            parts.append(part)
    return pd.concat(parts, ignore_index=True) if parts[1:] else parts[0].reset_index(drop=True)


def _parse(cells: pd.Series[Any], about: Layout) -> pd.Series[Any]:
    codes, distinct = coded(cells)
    if about["type"] == "text":
        empty = np.nan if about["gaps"] else ""
        texts = [c.removeprefix("'").replace("\udcff", "\0") if c else empty for c in distinct]
        return _decoded(codes, texts, about)
    kind = pd.api.types.pandas_dtype(about["type"]).kind
    parse = {"b": "True".__eq__, "f": float}.get(kind, int)
    return _decoded(codes, [parse(cell) if cell else None for cell in distinct], about)


def _decoded(codes: NDArray[Any], distinct: list[Any], about: Layout) -> pd.Series[Any]:
    if (codes < 0).any():
        distinct = [*distinct, np.nan if about["type"] == "text" else None]
    values = pd.Series(distinct, dtype=TEXT if about["type"] == "text" else about["type"])
    if "categories" in about:
        values = values.astype(pd.CategoricalDtype(about["categories"], about["ordered"]))
    return pd.Series(cells_of(values)[codes], dtype=values.dtype, copy=False)
