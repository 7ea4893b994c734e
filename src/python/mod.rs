//! The `tfcollab._core` extension module. Its files mirror those of the crate.

mod clusters;
mod codes;
mod columns;
mod expression;
mod job;
mod lines;
mod logs;
mod motifs;
mod network;
mod options;
mod pipeline;
mod reorder;
mod repeats;
mod rows;
mod search;
mod stats;
mod tails;

use pyo3::prelude::*;

use crate::Error;

pyo3::import_exception!(tfcollab._base.errors, InputError);
pyo3::import_exception!(tfcollab._base.errors, NotFiniteError);

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFinite { row, column } => NotFiniteError::new_err((row, column)),
            _ => InputError::new_err(error.to_string()),
        }
    }
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(rows::most_rows, module)?)?;
    module.add_function(wrap_pyfunction!(rows::parse_rows, module)?)?;
    module.add_function(wrap_pyfunction!(columns::describe_columns, module)?)?;
    module.add_function(wrap_pyfunction!(columns::rank_columns, module)?)?;
    module.add_function(wrap_pyfunction!(logs::scale_and_log, module)?)?;
    module.add_function(wrap_pyfunction!(logs::geometric_means, module)?)?;
    module.add_function(wrap_pyfunction!(tails::hypergeometric_tails, module)?)?;
    module.add_function(wrap_pyfunction!(tails::f_tails, module)?)?;
    module.add_function(wrap_pyfunction!(reorder::move_rows_up, module)?)?;
    module.add_function(wrap_pyfunction!(codes::code_texts, module)?)?;
    module.add_function(wrap_pyfunction!(codes::code_floats, module)?)?;
    module.add_function(wrap_pyfunction!(lines::write_lines, module)?)?;
    options::register(module)?;
    search::register(module)?;
    network::register(module)?;
    motifs::register(module)?;
    clusters::register(module)?;
    pipeline::register(module)?;
    repeats::register(module)?;
    stats::register(module)
}
