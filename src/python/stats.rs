use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::expression::View;
use super::job;
use super::options::{self, Options};
use super::search::{Lists, lists};
use crate::{Blocks, Instructions, Rows, Selection};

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

/// The runs of a [`Blocks`], a seed, and the numbers of the copies to make.
type Shuffles = (Vec<Vec<Vec<usize>>>, u64, Vec<u64>);

/// The top genes of each null copy.
#[pyfunction]
fn null_top_genes<'py>(
    py: Python<'py>,
    matrix: View<'py>,
    tfs: PyReadonlyArray1<'py, usize>,
    options: Options<'py>,
    shuffles: Shuffles,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Vec<Lists<'py>>> {
    let (search, tfs, instructions) =
        (options::listing(&options)?.search, tfs.as_slice()?, Instructions::chosen()?);
    let (runs, seed, numbers) = shuffles;
    let tops = matrix.with(|matrix| {
        job::run(py, threads, report, |monitor| {
            let (blocks, rows) = (Blocks::new(&runs)?, Selection::new(matrix, Some(tfs), None)?);
            let copies = blocks.null_copies(&rows, seed, &numbers, instructions, monitor)?;
            let copies: Vec<&dyn Rows> = copies.iter().map(|copy| copy as _).collect();
            search.top_genes_of_copies(matrix, tfs, &copies, monitor)
        })
    })?;
    Ok(tops.into_iter().map(|top| lists(py, top)).collect())
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(find_replicates, module)?)?;
    module.add_function(wrap_pyfunction!(null_top_genes, module)?)
}
