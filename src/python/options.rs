//! Options, read from Python's one dictionary of them. A missing key is an error, never a default.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::{
    Algorithm, ClusterOptions, Instructions, Links, Measure, Pipeline, Search, StatsOptions,
};

pub(super) type Options<'py> = Bound<'py, PyDict>;

fn get<'py, T: FromPyObjectOwned<'py>>(options: &Options<'py>, name: &str) -> PyResult<T> {
    options.as_any().get_item(name)?.extract().map_err(Into::into)
}

/// Python names our own methods as it does the papers' measures.
const WHITENED: &str = "whitened";
const COMPONENTS: &str = "components";

pub(super) fn method(measure: &str) -> PyResult<Pipeline<'static>> {
    Ok(match measure {
        WHITENED => Pipeline::default(),
        COMPONENTS => Pipeline::components(),
        _ => Pipeline::published(measure.parse()?),
    })
}

/// The links that go with a measure.
#[pyfunction]
fn usual_links(measure: &str) -> PyResult<&'static str> {
    Ok(method(measure)?.links.name())
}

/// For all scores, which have no use for `k`.
pub(super) fn scoring(options: &Options<'_>) -> PyResult<Pipeline<'static>> {
    let mut pipeline = method(&get::<String>(options, "measure")?)?;
    pipeline.search.scaled = get(options, "scaled")?;
    pipeline.search.absolute = get(options, "absolute")?;
    // Read while the GIL is held, as Python threads may change the environment.
    pipeline.search.instructions = Some(Instructions::chosen()?);
    Ok(pipeline)
}

/// As far as the lists.
pub(super) fn listing(options: &Options<'_>) -> PyResult<Pipeline<'static>> {
    let mut pipeline = scoring(options)?;
    pipeline.search.k = get(options, "k")?;
    Ok(pipeline)
}

/// `grouped` says that Python finds the groups.
pub(super) fn pipeline(options: &Options<'_>, grouped: bool) -> PyResult<Pipeline<'static>> {
    let mut pipeline = listing(options)?;
    if let Some(links) = get::<Option<String>>(options, "links")? {
        pipeline.links = links.parse()?;
    }
    let algorithm = if grouped { Algorithm::default() } else { algorithm(options)? };
    Ok(Pipeline { clustering: clustering(options, algorithm)?, ..pipeline })
}

pub(super) fn stats(
    options: &Options<'_>,
    replicates: Option<Vec<usize>>,
) -> PyResult<StatsOptions> {
    Ok(StatsOptions {
        permutations: get(options, "permutations")?,
        resamples: get(options, "resamples")?,
        seed: get(options, "seed")?,
        replicates,
    })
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
        edge_level: get(options, "edge_level")?,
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
    defaults.set_item("edge_level", clustering.edge_level)?;
    defaults.set_item("weight_share", clustering.weight_share)?;
    defaults.set_item("inflation", clustering.inflation)?;
    let stats = StatsOptions::default();
    defaults.set_item("permutations", stats.permutations)?;
    defaults.set_item("resamples", stats.resamples)?;
    defaults.set_item("seed", stats.seed)?;
    Ok(defaults)
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("DEFAULTS", defaults(module.py())?)?;
    module.add("MAX_K", Search::MAX_K)?;
    module.add("MEASURES", Measure::ALL.map(Measure::name))?;
    module.add("WHITENED", WHITENED)?;
    module.add("COMPONENTS", COMPONENTS)?;
    module.add("LINKS", Links::ALL.map(Links::name))?;
    module.add_function(wrap_pyfunction!(usual_links, module)?)?;
    module.add("ALGORITHMS", Algorithm::ALL.map(Algorithm::name))?;
    module.add_function(wrap_pyfunction!(check_cluster_options, module)?)
}
