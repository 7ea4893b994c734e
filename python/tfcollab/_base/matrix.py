"""One form for every kind of expression matrix that the stages accept."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError
from .memory import require_memory

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Values: TypeAlias = "NDArray[np.float64] | csr_array"


class Batches(NamedTuple):
    """What is left to know of a matrix whose batch means were removed, which moves its zeros."""

    labels: NDArray[np.intp]
    """Each sample's batch."""
    detection: NDArray[np.float64]
    """Each gene's :attr:`Matrix.detection` before."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """Genes by samples in float64, dense (in any memory order) or sparse.

    A bare array has a ``RangeIndex`` for its genes; all other ids are strings.
    """

    values: Values
    genes: pd.Index
    samples: pd.Index
    batches: Batches | None = None

    @property
    def labelled(self) -> bool:
        return not isinstance(self.genes, pd.RangeIndex)

    @cached_property
    def detection(self) -> NDArray[np.float64]:
        """The share of the samples in which each gene is not zero.

        Scaling moves zeros, so in a gene without any, a lowest value that repeats stands for them.
        """
        if self.batches is not None:
            return self.batches.detection
        values, samples = self.values, len(self.samples)
        found = (
            (values != 0).sum(axis=1) if isinstance(values, np.ndarray) else np.diff(values.indptr)
        )
        full, step = np.flatnonzero(found == samples), max(1, 2**16 // samples)
        for rows in np.split(full, range(step, len(full), step)):
            own = values[rows] if isinstance(values, np.ndarray) else values[rows].toarray()
            lowest = (own == own.min(axis=1, keepdims=True)).sum(axis=1)
            found[rows] -= lowest * (lowest > 1)
        return np.asarray(found / samples)

    def dense_rows(self, genes: pd.Index) -> NDArray[np.float64]:
        """A copy of these genes' rows."""
        rows = self.values[self.genes.get_indexer(genes)]
        return rows if isinstance(rows, np.ndarray) else rows.toarray()

    def to_frame(self) -> pd.DataFrame:
        """The same values with their labels. Sparse ones stay sparse, column by column."""
        if isinstance(self.values, np.ndarray):
            return pd.DataFrame(self.values, index=self.genes, columns=self.samples, copy=False)
        # DataFrame.sparse.from_spmatrix would turn the zeros into NaN in pandas 3.0.
        columns = self.values.tocsc()
        arrays = {
            at: pd.arrays.SparseArray(columns[:, [at]].toarray().ravel(), fill_value=0.0)
            for at in range(len(self.samples))
        }
        frame = pd.DataFrame(arrays, index=self.genes, copy=False)
        frame.columns = self.samples
        return frame


def as_matrix(expression: Any, *, name: str = "The expression matrix") -> Matrix:
    """Take the values as given, without a copy where their type allows.

    Accepts an array, a SciPy sparse matrix or a DataFrame with genes in rows, or an AnnData.
    Sparse values come out as CSR with sorted indices, no repeats and no stored zeros.
    """
    if isinstance(expression, Matrix):
        return expression
    if is_anndata(expression):
        return matrix_of_cells(expression.X, expression.obs_names, expression.var_names)
    if isinstance(expression, pd.DataFrame):
        genes, samples = text_ids(expression.index), text_ids(expression.columns)
        return Matrix(_frame_values(expression, name), genes, samples)
    values = _values(expression, name)
    return Matrix(values, pd.RangeIndex(values.shape[0]), pd.RangeIndex(values.shape[1]))


def is_anndata(value: object) -> bool:
    """Tells without importing anndata, which is optional and slow to load."""
    return "anndata" in sys.modules and isinstance(value, sys.modules["anndata"].AnnData)


def matrix_of_cells(
    values: Any, cells: pd.Index, genes: pd.Index, *, by_cell: bool = False
) -> Matrix:
    """From values with the cells in rows, which may still be on disk.

    For a caller that goes through them ``by_cell``, tidy sparse values are neither turned nor
    copied: they come out as CSC, in their own type.
    """
    if values is None:
        raise InputError("The AnnData has no X. Set X to one of its layers.")
    values = values.to_memory() if hasattr(values, "to_memory") else values
    values = values if _is_sparse(values) else np.asarray(values)
    genes, cells = text_ids(genes), text_ids(cells)
    if by_cell and genes.is_unique and _is_tidy(values):
        return Matrix(sys.modules["scipy.sparse"].csr_array(values).T, genes, cells)
    return Matrix(_values(values.T, "The expression matrix"), genes, cells)


def _is_tidy(values: Any) -> bool:
    is_usual = values.dtype in (np.float32, np.float64) or values.dtype.kind in "iu"
    return (
        is_usual and _is_sparse(values) and values.format == "csr" and values.T.has_canonical_format
    )


def transposed(values: Values) -> Values:
    return values.T if isinstance(values, np.ndarray) else values.T.tocsr()


def text_ids(ids: pd.Index) -> pd.Index:
    """Ids as strings. A missing one is empty, and 7157.0 is 7157 again."""
    if ids.inferred_type == "string" and not ids.hasnans:
        return ids
    return pd.Index([_text(value) for value in ids], dtype=str, name=ids.name)


def plain_types(table: pd.DataFrame) -> pd.DataFrame:
    """With NumPy's usual types for float16, sparse, nullable and Arrow columns."""
    table = table.copy(deep=False)
    for at, dtype in enumerate(table.dtypes):
        if dtype == np.float16 or not isinstance(dtype, np.dtype | pd.CategoricalDtype):
            column = table.iloc[:, at]
            cells = column.astype(object).where(column.notna(), np.nan)
            kind = np.float64 if dtype.kind == "f" else None
            table.isetitem(at, pd.Series(cells.tolist(), dtype=kind).to_numpy())
    return table


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or value is pd.NA or (not isinstance(value, np.ndarray) and value != value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def _values(given: Any, name: str) -> Values:
    if isinstance(given, str | PathLike):
        raise InputError(f"{name} must be a table or an array. Read {given} with read_expression.")
    sparse = _is_sparse(given)
    if isinstance(given, np.ma.MaskedArray):
        given = np.ma.filled(given.astype(np.float64), np.nan)
    try:
        values = given if sparse else np.asarray(given)
        if values.ndim != 2:
            raise InputError(f"{name} must have 2 dimensions, not {values.ndim}.")
        if values.dtype.kind in "cmM":
            raise InputError(f"{name} must hold real numbers, not {values.dtype}.")
        if sparse:
            return _canonical(values)
        if values.dtype != np.float64:
            what = f"{name}, with {values.shape[0]:,} rows and {values.shape[1]:,} columns,"
            require_memory(8 * values.size, what, "Use more memory, or a sparse matrix.")
        return np.asarray(values, dtype=np.float64)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers: {error}.") from None


def _canonical(sparse: Any) -> csr_array:
    from scipy.sparse import csr_array

    if sparse.dtype == np.float16 and sparse.format in ("csr", "csc"):  # SciPy cannot convert it.
        parts = (sparse.data.astype(np.float64), sparse.indices, sparse.indptr)
        sparse = type(sparse)(parts, shape=sparse.shape)
    if sparse.format == "coo":  # Repeated entries are about to be added, which could overflow.
        sparse = sparse.astype(np.float64, copy=False)
    rows = sparse.tocsr()
    data = rows.data.astype(np.float64, copy=False)
    values = csr_array((data, rows.indices, rows.indptr), shape=rows.shape)
    if not (values.has_canonical_format and data.all()):
        values = values.copy() if rows is sparse else values
        values.sum_duplicates()
        values.eliminate_zeros()
    return values


def _frame_values(frame: pd.DataFrame, name: str) -> Values:
    dtypes = set(frame.dtypes)
    if dtypes and all(isinstance(dtype, pd.SparseDtype) for dtype in dtypes):
        sparse, fills = cast(Any, frame).sparse, [cast(Any, dtype).fill_value for dtype in dtypes]
        if pd.isna(fills).any() and sparse.density < 0.5:
            raise InputError(
                f"{name} is sparse and mostly NaN. If those stand for zeros, as after "
                "from_spmatrix in pandas 3.0, give frame.fillna(0)."
            )
        if not pd.isna(fills).any() and not any(fills):
            return _values(sparse.to_coo(), name)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        return _values(frame.to_numpy(), name)
    values = np.empty(frame.shape, order="F")
    for at, (sample, column) in enumerate(frame.items()):
        try:
            if column.dtype.kind in "cmM":
                raise TypeError
            values[:, at] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            words = column[
                pd.to_numeric(column.astype(str), errors="coerce").isna() & column.notna()
            ]
            gene, word = next(iter((words if len(words) else column).items()))
            raise InputError(
                f"{name} must hold only numbers, but row {gene}, column {sample} is {word!r}."
            ) from None
    return values


def id_order(ids: pd.Index) -> NDArray[np.intp]:
    """The positions that sort ids by code point (row numbers by value), which breaks all ties."""
    if ids.is_monotonic_increasing:
        return np.arange(len(ids))
    labels = ids.tolist()
    return np.array(sorted(range(len(labels)), key=labels.__getitem__), dtype=np.intp)


def sample_order(samples: pd.Index) -> NDArray[np.intp]:
    """An order of the samples that does not depend on the file's. Numbered ones go by number."""
    names = samples.astype(str)
    return id_order(pd.Index(list(map(int, names))) if names.str.isdecimal().all() else names)
