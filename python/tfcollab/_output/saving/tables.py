"""Tables as files that read back exactly, and that a spreadsheet shows as they are."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._analyses.storable import TEXT, is_matrix, storable
from ..._base.spreadsheets import as_text_cell

Layout = dict[str, Any]
"""What a file does not say about its table, kept in run.json."""

_CELLS_AT_ONCE = 500_000


def write_table(table: pd.DataFrame, path: Path) -> Layout:
    """Write a storable table as tab-separated UTF-8, or one of floats as NumPy's ``.npz``."""
    indexed = not isinstance(table.index, pd.RangeIndex)
    layout: Layout = {"file": path.name, "indexed": indexed, "index_name": table.index.name}
    if path.suffix == ".npz":
        rows, names = (np.array(labels.tolist(), dtype=str) for labels in table.axes)
        np.savez(path, values=table.to_numpy(np.float64), rows=rows, columns=names)
        return layout

    columns = [table.index.to_series(name=table.index.name or "")] if indexed else []
    matrix = table.to_numpy() if is_matrix(table) else None
    columns += [column for _, column in table.items()] if matrix is None else []
    described = [_describe(column) for column in columns]
    if matrix is not None:
        described += [{"name": name, "type": "float64"} for name in table.columns]
    step = max(_CELLS_AT_ONCE // max(len(described), 1), 1)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(as_text_cell(about["name"]) for about in described) + "\n")
        for start in range(0, len(table) if described else 0, step):
            parts = (column.iloc[start : start + step] for column in columns)
            cells = list(map(_cells, parts, described))
            if matrix is not None:
                lines = ("\t".join(map(repr, row)) for row in matrix[start : start + step].tolist())
                cells.append([row.replace("nan", "") for row in lines])
            file.write("\n".join(map("\t".join, zip(*cells, strict=True))) + "\n")
    return {**layout, "columns": described}


def _describe(column: pd.Series[Any]) -> Layout:
    if column.dtype.kind in "biuf":
        return {"name": column.name, "type": str(column.dtype)}
    about: Layout = {"name": column.name, "type": "text", "gaps": column.hasnans}
    if isinstance(column.dtype, pd.CategoricalDtype):
        about |= {"categories": column.cat.categories.tolist(), "ordered": column.cat.ordered}
    return about


def _cells(column: pd.Series[Any], about: Layout) -> list[str]:
    """Each distinct value is formatted once. A gap has code -1, and becomes an empty cell."""
    codes, distinct = pd.factorize(column)
    if about["type"] != "text":
        cells = list(map(repr, distinct.tolist()))
    else:
        empty_text = "'" if about["gaps"] else ""
        cells = [as_text_cell(text) or empty_text for text in distinct.tolist()]
    formatted: list[str] = np.array([*cells, ""], dtype=object)[codes].tolist()
    return formatted


def read_table(path: Path, layout: Layout) -> pd.DataFrame:
    """Undo :func:`write_table`."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            rows = pd.Index(arrays["rows"].tolist(), dtype=TEXT, name=layout["index_name"])
            return pd.DataFrame(arrays["values"], index=rows, columns=arrays["columns"].tolist())

    described = layout["columns"]
    if not described:
        return storable(pd.DataFrame())
    cells = pd.read_csv(
        path,
        sep="\t",
        header=0,
        names=range(len(described)),
        # As "category", pandas 3.1 would read the id 007 as 7.
        dtype={n: np.int64 if c["type"] == "int64" else object for n, c in enumerate(described)},
        na_filter=False,
        skip_blank_lines=False,
    )
    first = int(layout["indexed"])
    own = described[first:]
    if {about["type"] for about in own} == {"float64"}:
        texts = cells.iloc[:, first:].to_numpy()
        table = pd.DataFrame(np.where(texts == "", "nan", texts).astype(float))
    else:
        parsed = {n: _parse(cells[n], about) for n, about in enumerate(own, first)}
        table = pd.DataFrame(parsed, index=pd.RangeIndex(len(cells)), copy=False)
    if first:
        table.index = pd.Index(_parse(cells[0], described[0])).rename(layout["index_name"])
    table.columns = pd.Index([about["name"] for about in own], dtype=TEXT)
    return table


def _parse(cells: pd.Series[Any], about: Layout) -> pd.Series[Any]:
    kind = about["type"]
    if kind == "int64":
        return cells
    codes, distinct = pd.factorize(cells)
    if kind == "text":
        empty = np.nan if about["gaps"] else ""
        values = pd.Series([c.removeprefix("'") if c else empty for c in distinct], dtype=TEXT)
        if "categories" in about:
            values = values.astype(pd.CategoricalDtype(about["categories"], about["ordered"]))
    else:
        parse = {"b": "True".__eq__, "f": float}.get(pd.api.types.pandas_dtype(kind).kind, int)
        values = pd.Series([parse(cell) if cell else None for cell in distinct], dtype=kind)
    return pd.Series(values.array.take(codes), dtype=values.dtype, copy=False)
