"""Reading an expression matrix, in whichever format it comes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.checks import Name, Several
from .._base.errors import InputError
from .._base.extras import import_extra
from .._base.options import allowed_threads
from . import _cells
from ._files import reading
from ._layers import check_layer
from ._objects import from_frame, from_object
from ._samples import check_several_samples, coordinates
from ._source import Source
from ._text import read_table


def read_expression(
    path: str | PathLike[str],
    *,
    layer: str | None = None,
    columns: str | Sequence[str] | None = None,
    threads: int | None = None,
) -> Any:
    """Read an expression matrix, with its values as in the file.

    Parameters
    ----------
    path
        Delimited text (compressed or not), an Excel workbook, Parquet, GCT, a GEO series matrix
        or data set, h5ad, loom, or a 10x folder or HDF5 file.
    layer
        The layer of an h5ad file (``"raw"`` for its ``.raw``), or the sheet of a workbook.
    columns
        The columns of a table that hold expression, as names or patterns such as ``"*_TPM"``.
    threads
        How many threads to use. By default, all that this process may use.

    Returns
    -------
    pandas.DataFrame or anndata.AnnData
        A table of float64 with the file's rows and columns, less rows of totals and columns
        that are named as describing the genes; :func:`prepare` judges the others by their values.
        Symbols and sample annotations travel in its ``attrs``, where :func:`prepare` finds them.
        For h5ad, loom and 10x, an AnnData with cells in rows.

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
    chosen = None if columns is None else Several(Name("column"))("columns", columns)
    if path.suffix.lower() == ".h5ad" and chosen is None:
        return _cells.read_anndata(path, layer)
    source = read_source(path, layer, chosen, threads)
    if source.oriented:
        return _cells.to_anndata(source, path)
    if chosen is None and (moved := coordinates(source.matrix)).any():
        source = source.with_columns_as_info(moved)
    return source.without_summaries().to_frame()


def read_source(
    expression: Any, layer: str | None, columns: Sequence[str] | None, threads: int | None = None
) -> Source:
    """A path or an object, with all that it says of its genes and samples."""
    if isinstance(expression, Source):
        return expression
    source = _read(expression, layer, columns or None, allowed_threads(threads))
    if not columns:
        return check_several_samples(source)
    if source.oriented:
        raise InputError(f"{source.name} is not a table with named columns, so leave out columns.")
    return replace(source, vouched=(False, True))


def _read(
    expression: Any, layer: str | None, columns: Sequence[str] | None, threads: int | None
) -> Source:
    if not isinstance(expression, str | PathLike):
        return from_object(expression, layer, columns=columns)
    path = Path(expression).expanduser()
    suffix = path.suffix.lower()
    if suffix == ".h5ad":
        return _cells.read_h5ad(path, layer)
    if suffix == ".loom":
        return _cells.read_loom(path, layer)
    if _is_10x(path):
        check_layer(layer, [], str(path))
        return _cells.read_10x_h5(path) if suffix == ".h5" else _cells.read_10x_folder(path)
    if suffix in (".parquet", ".pq"):
        check_layer(layer, [], str(path))
        import_extra("pyarrow", "parquet", f"Reading {path}")
        with reading(path, "Parquet"):
            frame = pd.read_parquet(path)
        return from_frame(frame, str(path), columns)
    return read_table(path, layer, columns, threads)


def _is_10x(path: Path) -> bool:
    if path.suffix.lower() in (".parquet", ".pq"):
        return False
    return path.is_dir() or path.name.lower().endswith((".h5", ".mtx", ".mtx.gz"))
