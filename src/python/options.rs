//! Options, read from Python's one dictionary of them. A missing key is an error, never a default.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::{Algorithm, ClusterOptions, Instructions, Measure, Search};

pub(super) type Options<'py> = Bound<'py, PyDict>;

fn get<'py, T: FromPyObjectOwned<'py>>(options: &Options<'py>, name: &str) -> PyResult<T> {
    options.as_any().get_item(name)?.extract().map_err(Into::into)
}

/// For all scores, which have no use for `k`.
pub(super) fn scoring(options: &Options<'_>) -> PyResult<Search> {
    Ok(Search {
        measure: get::<String>(options, "measure")?.parse()?,
        k: 0,
        scaled: get(options, "scaled")?,
        absolute: get(options, "absolute")?,
        // Read while the GIL is held, as Python threads may change the environment.
        instructions: Some(Instructions::chosen()?),
    })
}

pub(super) fn search(options: &Options<'_>) -> PyResult<Search> {
    Ok(Search { k: get(options, "k")?, ..scoring(options)? })
}

pub(super) fn algorithm(options: &Options<'_>) -> PyResult<Algorithm> {
    Ok(get::<String>(options, "algorithm")?.parse()?)
}

/// The algorithm comes apart, since groups that Python found are only measured here.
pub(super) fn clustering(options: &Options<'_>, algorithm: Algorithm) -> PyResult<ClusterOptions> {
    Ok(ClusterOptions {
        algorithm,
        min_size: get(options, "min_size")?,
        link_levels: get(options, "link_levels")?,
        anchored: get(options, "anchored")?,
        min_link_share: get(options, "min_link_share")?,
        edge_threshold: get(options, "edge_threshold")?,
        weight_share: get(options, "weight_share")?,
        inflation: get(options, "inflation")?,
    })
}

#[pyfunction]
fn check_cluster_options(options: Options<'_>) -> PyResult<()> {
    Ok(clustering(&options, Algorithm::default())?.check()?)
}

fn defaults(py: Python<'_>) -> PyResult<Options<'_>> {
    let (search, clustering) = (Search::default(), ClusterOptions::default());
    let defaults = PyDict::new(py);
    defaults.set_item("measure", search.measure.name())?;
    defaults.set_item("k", search.k)?;
    defaults.set_item("scaled", search.scaled)?;
    defaults.set_item("absolute", search.absolute)?;
    defaults.set_item("algorithm", clustering.algorithm.name())?;
    defaults.set_item("min_size", clustering.min_size)?;
    defaults.set_item("link_levels", <(f64, f64, f64)>::from(clustering.link_levels))?;
    defaults.set_item("anchored", clustering.anchored)?;
    defaults.set_item("min_link_share", clustering.min_link_share)?;
    defaults.set_item("edge_threshold", clustering.edge_threshold)?;
    defaults.set_item("weight_share", clustering.weight_share)?;
    defaults.set_item("inflation", clustering.inflation)?;
    Ok(defaults)
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("DEFAULTS", defaults(module.py())?)?;
    module.add("MAX_K", Search::MAX_K)?;
    module.add("MEASURES", Measure::ALL.map(Measure::name))?;
    module.add("ALGORITHMS", Algorithm::ALL.map(Algorithm::name))?;
    module.add_function(wrap_pyfunction!(check_cluster_options, module)?)
}
