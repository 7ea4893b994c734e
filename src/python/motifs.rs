use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::job;
use crate::{Error, Motif, Promoters};

/// For each named motif, the numbers of the promoters that match it best.
#[pyfunction]
fn motif_targets<'py>(
    py: Python<'py>,
    motifs: Vec<(String, Vec<[f64; 4]>)>,
    promoters: Vec<PyBackedBytes>,
    share: f64,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Vec<Bound<'py, PyArray1<u32>>>> {
    let checked = |(name, counts): &(String, Vec<_>)| {
        Motif::new(counts)
            .map_err(|why| Error::Input(format!("The motif {name} cannot be used: {why}.")))
    };
    let motifs = motifs.iter().map(checked).collect::<Result<Vec<_>, _>>()?;
    let scan =
        |monitor: &_| crate::motif_targets(&motifs, &Promoters::new(&promoters), share, monitor);
    let targets = job::run(py, threads, report, scan)?;
    Ok(targets.into_iter().map(|found| found.into_pyarray(py)).collect())
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(motif_targets, module)?)
}
