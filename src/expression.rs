//! A matrix, with what has been worked out from it so far.

use std::sync::{Arc, OnceLock};

use crate::components::Space;
use crate::stats::Bands;
use crate::{Instructions, Monitor, Result, Rows, Whitening};

/// Prepared expression, genes by samples. However many pipelines and repeats run on it, it is
/// whitened once, and only if one of them needs that.
pub struct Expression<'a> {
    pub(crate) matrix: &'a dyn Rows,
    pub(crate) derived: Arc<Derived>,
    /// A label for each sample. Components are found, and TFs shuffled, within these.
    pub batches: Option<&'a [usize]>,
    /// The share of zeros that the data had, if removing batch means has moved them since.
    pub zeros: Option<f64>,
}

#[derive(Default)]
pub(crate) struct Derived {
    pub whitening: OnceLock<Whitening>,
    pub bands: OnceLock<Bands>,
    pub space: OnceLock<Arc<Space>>,
}

impl<'a> Expression<'a> {
    pub fn new(matrix: &'a dyn Rows) -> Self {
        Self { matrix, derived: Arc::default(), batches: None, zeros: None }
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

    /// The components leave the TFs out, so those that are kept serve only the same TFs.
    pub(crate) fn space(
        &self,
        tfs: &[usize],
        instructions: Option<Instructions>,
        monitor: &Monitor,
    ) -> Result<Arc<Space>> {
        let make = || {
            let level = instructions.map_or_else(Instructions::chosen, Ok)?.level;
            Space::new(self, tfs, level, monitor).map(Arc::new)
        };
        let kept = once(&self.derived.space, make)?;
        if kept.tfs == tfs { Ok(kept.clone()) } else { make() }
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
