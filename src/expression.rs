//! A matrix, with what has been worked out from it so far.

use std::sync::{Arc, OnceLock};

use crate::stats::Bands;
use crate::{Instructions, Monitor, Result, Rows, Whitening};

/// Prepared expression, genes by samples. However many pipelines and repeats run on it, it is
/// whitened once, and only if one of them needs that.
pub struct Expression<'a> {
    pub(crate) matrix: &'a dyn Rows,
    pub(crate) derived: Arc<Derived>,
}

#[derive(Default)]
pub(crate) struct Derived {
    pub whitening: OnceLock<Whitening>,
    pub bands: OnceLock<Bands>,
}

impl<'a> Expression<'a> {
    pub fn new(matrix: &'a dyn Rows) -> Self {
        Self { matrix, derived: Arc::default() }
    }

    /// `None` means [`Instructions::chosen`].
    pub fn whitening(
        &self,
        instructions: Option<Instructions>,
        monitor: &Monitor,
    ) -> Result<&Whitening> {
        once(&self.derived.whitening, || {
            let instructions = instructions.map_or_else(Instructions::chosen, Ok)?;
            Whitening::new(self.matrix, instructions, monitor)
        })
    }

    pub(crate) fn bands(&self, whitening: &Whitening, monitor: &Monitor) -> Result<&Bands> {
        once(&self.derived.bands, || Bands::new(self.matrix, whitening, monitor))
    }
}

/// Holds no lock while it works, as a thread that waited for one could stall the pool.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}
