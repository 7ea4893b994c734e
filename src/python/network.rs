use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use super::job;
use crate::{Edges, Links, Network};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// Offsets, partners, weights from 0 to k, and the genes shared if those differ from the weights.
pub(super) type Arrays<'py> =
    (Array<'py, usize>, Array<'py, u32>, Bound<'py, PyAny>, Option<Array<'py, u16>>);

pub(super) fn arrays(py: Python<'_>, network: Network) -> Arrays<'_> {
    let ranked = network.links() == Links::Ranked;
    let shared = network.shared().filter(|_| ranked).map(|shared| PyArray1::from_slice(py, shared));
    let scaled = network.edges().weights.iter().map(|&stored| network.weight(stored));
    let scaled = ranked.then(|| PyArray1::from_iter(py, scaled).into_any());
    let Edges { offsets, partners, weights } = network.into_edges();
    let weights = scaled.unwrap_or_else(|| weights.into_pyarray(py).into_any());
    (offsets.into_pyarray(py), partners.into_pyarray(py), weights, shared)
}

#[pyfunction]
fn link_tfs<'py>(
    k: usize,
    lists: (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>),
    tfs: PyReadonlyArray1<'py, usize>,
    reliability: Option<PyReadonlyArray1<'py, f64>>,
    links: &str,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Arrays<'py>> {
    let (py, links) = (tfs.py(), links.parse()?);
    let (lists, tfs) = ((lists.0.as_slice()?, lists.1.as_slice()?), tfs.as_slice()?);
    let reliability = reliability.map_or_else(Vec::new, |own| own.as_array().to_vec());
    let link = |monitor: &_| {
        Network::of_lists(links, k, lists, tfs, true, monitor)?.discounted(&reliability)
    };
    Ok(arrays(py, job::run(py, threads, report, link)?))
}

/// The attributes of a Python `Network`.
#[derive(FromPyObject)]
pub(super) struct PyNetwork<'py> {
    k: usize,
    offsets: PyReadonlyArray1<'py, usize>,
    partners: PyReadonlyArray1<'py, u32>,
    weights: Weights<'py>,
}

/// Their type tells the kind of links.
#[derive(FromPyObject)]
enum Weights<'py> {
    Counted(PyReadonlyArray1<'py, u16>),
    Ranked(PyReadonlyArray1<'py, f64>),
}

type Loader<'a> = Box<dyn FnOnce() -> crate::Result<Network> + Send + 'a>;

impl PyNetwork<'_> {
    /// A function that copies and checks the network, and needs no GIL for it.
    pub fn loader(&self) -> PyResult<Loader<'_>> {
        let (k, offsets, partners) = (self.k, self.offsets.to_vec()?, self.partners.as_slice()?);
        Ok(match &self.weights {
            Weights::Counted(weights) => {
                let weights = weights.as_slice()?;
                Box::new(move || {
                    Network::new(
                        k,
                        Edges { offsets, partners: partners.into(), weights: weights.into() },
                    )
                })
            }
            Weights::Ranked(weights) => {
                let weights = weights.as_slice()?;
                Box::new(move || Network::of_ranked_weights(k, offsets, partners.into(), weights))
            }
        })
    }
}

#[pyfunction]
fn weight_counts<'py>(py: Python<'py>, network: PyNetwork<'py>) -> PyResult<Array<'py, i64>> {
    let load = network.loader()?;
    let counts = py.detach(|| load().map(|network| network.weight_counts()))?;
    Ok(PyArray1::from_iter(py, counts.into_iter().map(|count| count as i64)))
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
    module.add_function(wrap_pyfunction!(link_tfs, module)?)?;
    module.add_function(wrap_pyfunction!(weight_counts, module)?)?;
    module.add_function(wrap_pyfunction!(expected_edges, module)?)?;
    module.add_function(wrap_pyfunction!(bytes_to_link, module)?)
}
