"""Reading an expression matrix, in whichever format it comes."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.extras import import_extra
from . import _cells
from ._files import reading
from ._objects import check_layer, from_frame, from_object
from ._source import Source
from ._text import read_table


def read_expression(path: str | PathLike[str], *, layer: str | None = None) -> Any:
    """Read an expression matrix, with its values as in the file.

    Parameters
    ----------
    path
        Delimited text (compressed or not), an Excel workbook, Parquet, GCT, a GEO series matrix,
        h5ad, or a 10x folder or HDF5 file.
    layer
        The layer of an h5ad file (``"raw"`` for its ``.raw``), or the sheet of a workbook.

    Returns
    -------
    pandas.DataFrame or anndata.AnnData
        A table of float64 with the file's rows and columns, less columns that describe the genes
        and rows of totals. Symbols and sample annotations travel in its ``attrs``, where
        :func:`prepare` finds them. For h5ad and 10x, an AnnData with cells in rows.

    Raises
    ------
    InputError
        If the file is not a matrix of numbers. The message names the row and column.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "counts.csv")
    ...     _ = path.write_text("gene;Length;root;leaf\\nNA;900;1,5;2\\n007;450;3;4\\n")
    ...     read_expression(path).to_dict("index")
    {'NA': {'root': 1.5, 'leaf': 2.0}, '007': {'root': 3.0, 'leaf': 4.0}}
    """
    path = Path(path).expanduser()
    if path.suffix.lower() == ".h5ad":
        return _cells.read_anndata(path, layer)
    source = read_source(path, layer)
    if _is_10x(path):
        return _cells.to_anndata(source, path)
    return source.without_summaries().to_frame()


def read_source(expression: Any, layer: str | None) -> Source:
    """A path or an object, with all that it says of its genes and samples."""
    if not isinstance(expression, str | PathLike):
        return from_object(expression, layer)
    path = Path(expression).expanduser()
    suffix = path.suffix.lower()
    if suffix == ".h5ad":
        return _cells.read_h5ad(path, layer)
    if _is_10x(path):
        check_layer(layer, [], str(path))
        return _cells.read_10x_h5(path) if suffix == ".h5" else _cells.read_10x_folder(path)
    if suffix in (".parquet", ".pq"):
        check_layer(layer, [], str(path))
        import_extra("pyarrow", "parquet", f"Reading {path}")
        with reading(path, "Parquet"):
            frame = pd.read_parquet(path)
        return from_frame(frame, str(path))
    return read_table(path, layer)


def _is_10x(path: Path) -> bool:
    if path.suffix.lower() in (".parquet", ".pq"):
        return False
    return path.is_dir() or path.name.lower().endswith((".h5", ".mtx", ".mtx.gz"))
