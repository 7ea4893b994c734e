use std::sync::OnceLock;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::options::{self, Options};
use super::search::{Lists, lists};
use super::{clusters, expression, job, network};
use crate::{Error, Found, Grouping, Network, Pipeline};

/// Lends `work` the pipeline of these options. `grouping` is a Python function that takes the place
/// of the algorithm; what it raises is passed on.
pub(super) fn with<T>(
    options: &Options<'_>,
    grouping: Option<Py<PyAny>>,
    work: impl FnOnce(&Pipeline) -> PyResult<T>,
) -> PyResult<T> {
    let raised = &OnceLock::new();
    let group = grouping.map(|function| {
        move |found: &Network| {
            let call = |py: Python<'_>| {
                let (offsets, partners, weights, _) = network::arrays(py, found.clone());
                function.bind(py).call1((offsets, partners, weights))?.extract()
            };
            Python::attach(call).map_err(|error: PyErr| {
                raised.get_or_init(|| error);
                Error::Cancelled
            })
        }
    });
    let grouping = group.as_ref().map(|group| group as Grouping);
    let pipeline = Pipeline { grouping, ..options::pipeline(options, grouping.is_some())? };
    work(&pipeline).map_err(|error| raised.get().map_or(error, |own| own.clone_ref(options.py())))
}

/// What `top_genes`, `link_tfs` and `decompose` give in turn.
#[pyfunction]
fn run_pipeline<'py>(
    data: &Bound<'py, PyAny>,
    tfs: PyReadonlyArray1<'py, usize>,
    options: Options<'py>,
    grouping: Option<Py<PyAny>>,
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<(Lists<'py>, network::Arrays<'py>, Bound<'py, PyTuple>)> {
    let (py, tfs) = (data.py(), tfs.as_slice()?);
    with(&options, grouping, |pipeline| {
        let Found { top, network, levels, clusters } = expression::with(data, |expression| {
            job::run(py, threads, report, |monitor| pipeline.run(expression, tfs, monitor))
        })?;
        let algorithm = pipeline.clustering.algorithm;
        let clusters =
            clusters::columns(py, &clusters, &levels, algorithm, crate::Levels::cap(&network))?;
        Ok((lists(py, top), network::arrays(py, network), clusters))
    })
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<expression::Handle>()?;
    module.add_function(wrap_pyfunction!(run_pipeline, module)?)
}
