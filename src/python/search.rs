use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use super::expression::{self, View};
use super::job;
use super::options::{self, Options};
use crate::{Instructions, TopGenes};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The offsets, genes, scores and reliability of [`TopGenes`].
pub(super) type Lists<'py> =
    (Array<'py, usize>, Array<'py, u32>, Array<'py, f64>, Option<Array<'py, f64>>);

pub(super) fn lists(py: Python<'_>, top: TopGenes) -> Lists<'_> {
    let reliability = (!top.reliability.is_empty()).then(|| top.reliability.into_pyarray(py));
    (
        top.offsets.into_pyarray(py),
        top.genes.into_pyarray(py),
        top.scores.into_pyarray(py),
        reliability,
    )
}

#[pyfunction]
fn top_genes<'py>(
    py: Python<'py>,
    data: &Bound<'py, PyAny>,
    tfs: PyReadonlyArray1<'py, usize>,
    options: Options<'py>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Lists<'py>> {
    let (pipeline, tfs) = (options::listing(&options)?, tfs.as_slice()?);
    let top = expression::with(data, |expression| {
        job::run(py, threads, report, |monitor| pipeline.top_genes(expression, tfs, monitor))
    })?;
    Ok(lists(py, top))
}

#[pyfunction]
fn associate<'py>(
    py: Python<'py>,
    tfs: View<'py>,
    genes: &Bound<'py, PyAny>,
    options: Options<'py>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let pipeline = options::scoring(&options)?;
    let scores = tfs.with(|tfs| {
        expression::with(genes, |genes| {
            job::run(py, threads, report, |monitor| pipeline.associate(tfs, genes, monitor))
        })
    })?;
    Ok(scores.into_pyarray(py))
}

#[pyfunction]
fn bytes_to_list(
    tfs: usize,
    size: (usize, usize),
    values: usize,
    options: Options<'_>,
    threads: usize,
) -> PyResult<usize> {
    let pipeline = options::listing(&options)?;
    Ok(pipeline.bytes_for_profiles(size, values)
        + pipeline.search.bytes_to_list(tfs, size, threads)?)
}

#[pyfunction]
fn bytes_to_associate(
    tfs: usize,
    size: (usize, usize),
    values: usize,
    options: Options<'_>,
) -> PyResult<usize> {
    let pipeline = options::scoring(&options)?;
    let profiles = pipeline.bytes_for_profiles((tfs + size.0, size.1), values);
    Ok(profiles + pipeline.search.bytes_to_associate(tfs, size)?)
}

#[pyfunction]
fn fewest_samples(measure: &str) -> PyResult<usize> {
    Ok(*options::method(measure)?.search.measure.samples().start())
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
