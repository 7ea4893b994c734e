use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::expression::View;
use super::job;
use crate::Instructions;

#[pyfunction]
fn find_replicates<'py>(
    py: Python<'py>,
    matrix: View<'py>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyArray1<usize>>> {
    let instructions = Instructions::chosen()?;
    let labels = matrix.with(|matrix| {
        let find = |monitor: &_| crate::find_replicates(matrix, instructions, monitor);
        job::run(py, threads, report, find)
    })?;
    Ok(labels.into_pyarray(py))
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(find_replicates, module)?)
}
