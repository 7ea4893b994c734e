use numpy::{IntoPyArray, PyArray1, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::job;
use super::network::PyNetwork;
use super::options::{self, Options};
use crate::clusters::describe;
use crate::{Algorithm, Bar, Cluster, Levels};

/// Finds clusters, or only measures and orders the given `groups`.
///
/// Returns their members, sizes, mean weights, densities and cohesions, the levels used, the
/// one that makes a link, and the cap on them.
#[pyfunction]
fn decompose<'py>(
    py: Python<'py>,
    network: PyNetwork<'py>,
    options: Options<'py>,
    levels: Option<[f64; 4]>,
    groups: Option<Vec<Vec<u32>>>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let algorithm = match groups {
        Some(_) => Algorithm::default(),
        None => options::algorithm(&options)?,
    };
    let (load, options) = (network.loader()?, options::clustering(&options, algorithm)?);
    let (clusters, levels, cap) = job::run(py, threads, report, |monitor| {
        let network = load()?;
        let levels = levels.map_or_else(|| Levels::of(&network, &options), self::levels);
        let clusters = match groups {
            Some(groups) => {
                let bar = Bar::authentic(&network, &options, &levels);
                describe(&network, groups, &options, &bar, true)?
            }
            None => crate::decompose(&network, &options, &levels, monitor)?,
        };
        Ok((clusters, levels, Levels::cap(&network)))
    })?;
    columns(py, &clusters, &levels, algorithm, cap)
}

pub(super) fn levels([high, mid, low, authentic]: [f64; 4]) -> Levels {
    Levels { high, mid, low, authentic }
}

pub(super) fn columns<'py>(
    py: Python<'py>,
    clusters: &[Cluster],
    levels: &Levels,
    algorithm: Algorithm,
    cap: f64,
) -> PyResult<Bound<'py, PyTuple>> {
    let members: Vec<u32> = clusters.iter().flat_map(|c| &c.members).copied().collect();
    let column = |value: fn(&Cluster) -> f64| PyArray1::from_iter(py, clusters.iter().map(value));
    let columns = (
        members.to_pyarray(py),
        PyArray1::from_iter(py, clusters.iter().map(|c| c.members.len() as i64)),
        column(|c| c.mean_weight),
        column(|c| c.density),
        column(|c| c.cohesion),
        (levels.high, levels.mid, levels.low, levels.authentic),
        levels.link(algorithm),
        cap,
    );
    columns.into_pyobject(py)
}

type Flags<'py> = Bound<'py, PyArray1<bool>>;

/// For each edge, whether the algorithm takes it for a link, and whether it is authentic.
#[pyfunction]
fn edge_flags<'py>(
    py: Python<'py>,
    network: PyNetwork<'py>,
    options: Options<'py>,
) -> PyResult<(Flags<'py>, Flags<'py>)> {
    // For an algorithm of Python's, the links are the authentic edges.
    let algorithm = options::algorithm(&options).unwrap_or_default();
    let (load, options) = (network.loader()?, options::clustering(&options, algorithm)?);
    let [links, authentic] = py.detach(|| {
        let network = load()?;
        let levels = Levels::of(&network, &options);
        crate::Result::Ok(
            [Bar::link, Bar::authentic].map(|bar| bar(&network, &options, &levels).each(&network)),
        )
    })?;
    Ok((links.into_pyarray(py), authentic.into_pyarray(py)))
}

#[pyfunction]
fn bytes_to_cluster(tfs: usize, edges: usize, options: Options<'_>) -> PyResult<usize> {
    Ok(options::algorithm(&options)?.bytes_needed(tfs, edges))
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(decompose, module)?)?;
    module.add_function(wrap_pyfunction!(edge_flags, module)?)?;
    module.add_function(wrap_pyfunction!(bytes_to_cluster, module)?)
}
