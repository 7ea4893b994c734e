import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tfcollab import InputError
from tfcollab._base.matrix import as_matrix

VALUES = np.array([[1.0, 0, 2], [0, 0, 3]])


def test_float64_is_not_copied():
    assert as_matrix(VALUES).values is VALUES
    assert np.shares_memory(as_matrix(pd.DataFrame(VALUES, copy=False)).values, VALUES)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32", "Int32", "Float64", "O"])
def test_any_numeric_dtype(dtype):
    values = as_matrix(pd.DataFrame(VALUES).astype(dtype)).values
    assert values.dtype == np.float64
    np.testing.assert_array_equal(values, VALUES)


def test_masked_and_nullable_values_are_missing():
    masked = np.ma.masked_equal(VALUES, 0)
    for given in (masked, pd.DataFrame(masked).astype("Int64")):
        np.testing.assert_array_equal(np.isnan(as_matrix(given).values), VALUES == 0)


@pytest.mark.parametrize(
    "form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_array]
)
def test_sparse_stays_sparse_also_through_a_frame(form):
    matrix = as_matrix(form(VALUES.astype(np.int32)))
    for values in (matrix.values, as_matrix(matrix.to_frame()).values):
        assert isinstance(values, sparse.csr_array) and values.dtype == np.float64
        np.testing.assert_array_equal(values.toarray(), VALUES)
    np.testing.assert_array_equal(matrix.to_frame().to_numpy(), VALUES)


def test_sparse_is_made_canonical_without_touching_the_original():
    given = sparse.csr_array(([1.0, 0, 1, 1], [2, 1, 0, 2], [0, 4]), shape=(1, 3))
    values = as_matrix(given).values
    assert (values.indices.tolist(), values.data.tolist()) == ([0, 2], [1, 2])
    assert (given.indices.tolist(), given.data.tolist()) == ([2, 1, 0, 2], [1, 0, 1, 1])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_anndata_has_its_cells_in_rows(form):
    cells = anndata.AnnData(form(VALUES.T), var=pd.DataFrame(index=["a", "b"]))
    frame = as_matrix(cells).to_frame()
    assert list(frame.index) == ["a", "b"]
    np.testing.assert_array_equal(frame.to_numpy(), VALUES)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pd.DataFrame({"s": [1, "oops"]}, index=["a", "b"]), "row b, column s is 'oops'"),
        (pd.DataFrame({"s": pd.to_datetime(["2020-01-01"])}), "row 0, column s"),
        (pd.DataFrame({"s": pd.arrays.SparseArray([1, np.nan, np.nan])}), r"fillna\(0\)"),
        (VALUES * 1j, "real numbers"),
        (VALUES[0], "2 dimensions"),
        ([[1, 2], [3]], "only numbers"),
        ("counts.tsv", "read_expression"),
    ],
)
def test_what_is_no_matrix(given, message):
    with pytest.raises(InputError, match=message):
        as_matrix(given)
