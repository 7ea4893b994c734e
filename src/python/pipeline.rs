use std::sync::OnceLock;

use pyo3::prelude::*;

use super::options::{self, Options};
use super::{expression, network};
use crate::{Error, Grouping, Network, Pipeline};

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

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<expression::Handle>()
}
