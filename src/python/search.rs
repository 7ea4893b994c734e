use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::job;
use super::options::{self, Options};
use crate::{Instructions, Measure, Rows, Selection, SparseRows, TopGenes};

/// A matrix and the rows and columns of it to use, as Python's `View` holds them.
#[derive(FromPyObject)]
pub(super) struct View<'py> {
    values: Values<'py>,
    rows: Option<PyReadonlyArray1<'py, usize>>,
    columns: Option<PyReadonlyArray1<'py, usize>>,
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

/// The offsets, genes and scores of [`TopGenes`].
pub(super) type Lists<'py> =
    (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<f64>>);

pub(super) fn lists(py: Python<'_>, top: TopGenes) -> Lists<'_> {
    (top.offsets.into_pyarray(py), top.genes.into_pyarray(py), top.scores.into_pyarray(py))
}

#[pyfunction]
fn top_genes<'py>(
    py: Python<'py>,
    matrix: View<'py>,
    tfs: PyReadonlyArray1<'py, usize>,
    options: Options<'py>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Lists<'py>> {
    let (search, tfs) = (options::search(&options)?, tfs.as_slice()?);
    let top = matrix.with(|matrix| {
        job::run(py, threads, report, |monitor| search.top_genes(matrix, tfs, monitor))
    })?;
    Ok(lists(py, top))
}

#[pyfunction]
fn associate<'py>(
    py: Python<'py>,
    tfs: View<'py>,
    genes: View<'py>,
    options: Options<'py>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let search = options::scoring(&options)?;
    let scores = tfs.with(|tfs| {
        genes.with(|genes| {
            job::run(py, threads, report, |monitor| search.associate(tfs, genes, monitor))
        })
    })?;
    Ok(scores.into_pyarray(py))
}

#[pyfunction]
fn bytes_to_list(
    tfs: usize,
    size: (usize, usize),
    options: Options<'_>,
    threads: usize,
) -> PyResult<usize> {
    Ok(options::search(&options)?.bytes_to_list(tfs, size, threads)?)
}

#[pyfunction]
fn bytes_to_associate(tfs: usize, size: (usize, usize), options: Options<'_>) -> PyResult<usize> {
    Ok(options::scoring(&options)?.bytes_to_associate(tfs, size)?)
}

#[pyfunction]
fn fewest_samples(measure: &str) -> PyResult<usize> {
    Ok(*measure.parse::<Measure>()?.samples().start())
}

/// The names of this processor's instruction sets, fastest first.
#[pyfunction]
fn instruction_sets() -> Vec<&'static str> {
    Instructions::available().into_iter().map(Instructions::name).collect()
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(top_genes, module)?)?;
    module.add_function(wrap_pyfunction!(associate, module)?)?;
    module.add_function(wrap_pyfunction!(bytes_to_list, module)?)?;
    module.add_function(wrap_pyfunction!(bytes_to_associate, module)?)?;
    module.add_function(wrap_pyfunction!(fewest_samples, module)?)?;
    module.add_function(wrap_pyfunction!(instruction_sets, module)?)
}
