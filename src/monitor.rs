use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// Lets another thread follow a computation and stop it.
#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    work: Arc<Work>,
}

#[derive(Debug, Default)]
struct Work {
    planned: AtomicU64,
    done: AtomicU64,
    /// Each part, after its share of this work.
    parts: Mutex<Vec<(f64, Arc<Work>)>>,
}

impl Work {
    fn parts(&self) -> MutexGuard<'_, Vec<(f64, Arc<Work>)>> {
        self.parts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn progress(&self) -> f64 {
        let own = self.done.load(Relaxed) as f64 / self.planned.load(Relaxed).max(1) as f64;
        // A part whose monitor is gone is finished.
        let of = |part| if Arc::strong_count(part) == 1 { 1.0 } else { Self::progress(part) };
        let parts = self.parts();
        (own + parts.iter().map(|(share, part)| share * of(part)).sum::<f64>()).min(1.0)
    }
}

impl Monitor {
    /// Makes the computation return [`Error::Cancelled`] soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.work.progress()
    }

    /// The monitor of one step, which is `share` of the work and ends when it is dropped.
    pub(crate) fn part(&self, share: f64) -> Self {
        let part = Self { cancelled: self.cancelled.clone(), work: Arc::default() };
        self.work.parts().push((share, part.work.clone()));
        part
    }

    /// Announces work, in the units that `advance` will report.
    pub(crate) fn plan(&self, work: usize) {
        self.work.planned.fetch_add(work as u64, Relaxed);
    }

    pub(crate) fn advance(&self, work: usize) -> Result<()> {
        self.work.done.fetch_add(work as u64, Relaxed);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.cancelled.load(Relaxed) {
            true => Err(Error::Cancelled),
            false => Ok(()),
        }
    }
}
