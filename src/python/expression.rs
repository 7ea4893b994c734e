//! Matrices from Python, and the handle that keeps a matrix's whitening between calls.

use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::expression::Derived;
use crate::{Expression, Rows, Selection, SparseRows};

/// A matrix and the rows and columns of it to use, as Python's `View` holds them.
#[derive(FromPyObject)]
pub(super) struct View<'py> {
    values: Values<'py>,
    rows: Option<PyReadonlyArray1<'py, usize>>,
    columns: Option<PyReadonlyArray1<'py, usize>>,
    batches: Option<PyReadonlyArray1<'py, usize>>,
    zeros: Option<f64>,
}

#[derive(FromPyObject)]
enum Values<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    Sparse(
        usize,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, u32>,
        PyReadonlyArray1<'py, f64>,
    ),
}

impl View<'_> {
    /// Lends the matrix to `work`, without a copy.
    pub fn with<T>(&self, work: impl FnOnce(&dyn Rows) -> PyResult<T>) -> PyResult<T> {
        let matrix: &dyn Rows = match &self.values {
            Values::Dense(values) => &values.as_array(),
            Values::Sparse(samples, offsets, columns, values) => &SparseRows::new(
                *samples,
                offsets.as_slice()?,
                columns.as_slice()?,
                values.as_slice()?,
            )?,
        };
        let [rows, columns] = [&self.rows, &self.columns]
            .map(|chosen| chosen.as_ref().map(|chosen| chosen.as_slice()));
        work(&Selection::new(matrix, rows.transpose()?, columns.transpose()?)?)
    }
}

#[pyclass(frozen, name = "Expression", module = "tfcollab._core")]
pub(super) struct Handle {
    #[pyo3(get)]
    view: Py<PyAny>,
    derived: Arc<Derived>,
}

#[pymethods]
impl Handle {
    #[new]
    fn new(view: Py<PyAny>) -> Self {
        Self { view, derived: Arc::default() }
    }

    /// A copy in another process whitens again.
    fn __getnewargs__(&self) -> (&Py<PyAny>,) {
        (&self.view,)
    }

    #[getter]
    fn is_whitened(&self) -> bool {
        self.derived.whitening.get().is_some()
    }

    #[getter]
    fn components(&self) -> Option<usize> {
        self.derived.space.get().map(|space| space.components())
    }
}

/// Lends `data`, a [`Handle`] or a bare [`View`], to `work`.
pub(super) fn with<T>(
    data: &Bound<'_, PyAny>,
    work: impl FnOnce(&Expression) -> PyResult<T>,
) -> PyResult<T> {
    let (view, derived) = match data.cast::<Handle>().map(Bound::get) {
        Ok(handle) => (handle.view.bind(data.py()), handle.derived.clone()),
        Err(_) => (data, Arc::default()),
    };
    let view = view.extract::<View>()?;
    let batches = view.batches.as_ref().map(|labels| labels.as_slice()).transpose()?;
    view.with(|matrix| work(&Expression { matrix, derived, batches, zeros: view.zeros }))
}
