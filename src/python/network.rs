use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::job;
use crate::{Edges, Network};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The offsets, partners and weights of the network of the given lists.
#[pyfunction]
fn build_network<'py>(
    py: Python<'py>,
    k: usize,
    offsets: PyReadonlyArray1<'py, usize>,
    genes: PyReadonlyArray1<'py, u32>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<(Array<'py, usize>, Array<'py, u32>, Array<'py, u16>)> {
    let (offsets, genes) = (offsets.as_slice()?, genes.as_slice()?);
    let count = |monitor: &_| Network::from_lists(k, offsets, genes, monitor);
    let Edges { offsets, partners, weights } = job::run(py, threads, report, count)?.into_edges();
    Ok((offsets.into_pyarray(py), partners.into_pyarray(py), weights.into_pyarray(py)))
}

/// The attributes of a Python `Network`.
#[derive(FromPyObject)]
pub(super) struct PyNetwork<'py> {
    k: usize,
    offsets: PyReadonlyArray1<'py, usize>,
    partners: PyReadonlyArray1<'py, u32>,
    weights: PyReadonlyArray1<'py, u16>,
}

impl PyNetwork<'_> {
    /// A function that copies and checks the network, and needs no GIL for it.
    pub fn loader(&self) -> PyResult<impl FnOnce() -> crate::Result<Network> + Send> {
        let (k, offsets) = (self.k, self.offsets.as_slice()?.to_vec());
        let (partners, weights) = (self.partners.as_slice()?, self.weights.as_slice()?);
        Ok(move || {
            Network::new(k, Edges { offsets, partners: partners.into(), weights: weights.into() })
        })
    }
}

#[pyfunction]
fn expected_edges(
    offsets: PyReadonlyArray1<'_, usize>,
    genes: PyReadonlyArray1<'_, u32>,
) -> PyResult<usize> {
    Ok(Network::expected_edges(offsets.as_slice()?, genes.as_slice()?))
}

#[pyfunction]
fn bytes_to_link(entries: usize, edges: usize) -> usize {
    Network::bytes_needed(entries, edges)
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(build_network, module)?)?;
    module.add_function(wrap_pyfunction!(expected_edges, module)?)?;
    module.add_function(wrap_pyfunction!(bytes_to_link, module)?)
}
