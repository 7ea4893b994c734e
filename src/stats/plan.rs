//! Which repeats the data allows.

use rayon::prelude::*;

use super::Assessor;
use super::halves::Units;
use crate::{Monitor, Profiles, Result, Rows};

/// With fewer samples the test finds no planted cluster, so all that it calls would be false.
const FEWEST_SAMPLES: usize = 8;
/// With more of the values at their gene's minimum, false alarms rise.
const MOST_ZEROS: f64 = 0.5;

/// How clusters are tested.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatsOptions {
    /// The number of null copies. A lone cluster's q-value is at least 1 over this.
    pub permutations: u32,
    /// The number of halves. Each two are the sides of one split.
    pub resamples: u32,
    pub seed: u64,
    /// A label for each sample. Samples with the same label stay in one half.
    pub replicates: Option<Vec<usize>>,
}

impl Default for StatsOptions {
    fn default() -> Self {
        Self { permutations: 20, resamples: 50, seed: 0, replicates: None }
    }
}

/// One more pass of the pipeline, numbered from 0. Its outcome depends on this and the seed alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repeat {
    Null(u32),
    Half(u32),
}

/// The repeats to make, and why any that were asked for are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub repeats: Vec<Repeat>,
    pub why_no_q: Option<String>,
    pub why_no_stability: Option<String>,
}

impl Assessor<'_> {
    /// Reads the matrix at most once, and does not whiten it.
    pub fn plan(&self, monitor: &Monitor) -> Result<Plan> {
        let StatsOptions { permutations, resamples, .. } = *self.options;
        let why_no_q = if permutations > 0 { self.why_no_test(monitor)? } else { None };
        let why_no_stability = if resamples > 0 { self.why_no_halves()? } else { None };
        let nulls = (0..permutations).map(Repeat::Null).filter(|_| why_no_q.is_none());
        let halves = (0..resamples).map(Repeat::Half).filter(|_| why_no_stability.is_none());
        Ok(Plan { repeats: nulls.chain(halves).collect(), why_no_q, why_no_stability })
    }

    pub(super) fn units(&self) -> Result<Units> {
        Units::new(self.expression.matrix.size().1, self.options.replicates.as_deref())
    }

    pub(super) fn why_no_halves(&self) -> Result<Option<String>> {
        let (smallest, samples) = (self.units()?.smallest_half(), self.expression.matrix.size().1);
        let needed = *self.pipeline.search.measure.samples().start();
        let together =
            if self.options.replicates.is_some() { " with replicates kept together," } else { "" };
        Ok((smallest < needed).then(|| {
            format!(
                "Stability and support are left empty:{together} a half of the {samples} samples \
                 can hold as few as {smallest}, and the search needs {needed}."
            )
        }))
    }

    fn why_no_test(&self, monitor: &Monitor) -> Result<Option<String>> {
        let matrix = self.expression.matrix;
        let samples = matrix.size().1;
        if samples < FEWEST_SAMPLES {
            return Ok(Some(format!(
                "The q-values are left empty: {samples} samples are too few to tell a real cluster \
             from chance. The test needs at least {FEWEST_SAMPLES}."
            )));
        }
        if self.pipeline.profiles == Profiles::Components {
            return Ok(None);
        }
        let zeros = self.expression.zeros.map_or_else(|| share_at_minimum(matrix, monitor), Ok)?;
        Ok((zeros > MOST_ZEROS).then(|| {
        format!(
            "The q-values are left empty: {:.0}% of the values are zeros (or their gene's lowest \
             value), and the test holds only up to {:.0}%. For single cells, use the measure \
             components. Otherwise leave out the genes that are seldom detected.",
            (100.0 * zeros).ceil(),
            100.0 * MOST_ZEROS
        )
    }))
    }
}

/// Among the rows that vary.
fn share_at_minimum(matrix: &dyn Rows, monitor: &Monitor) -> Result<f64> {
    let (genes, samples) = matrix.size();
    monitor.plan(genes);
    let of_row = |row| {
        let values = matrix.values(row);
        let least = values
            .iter()
            .fold(f64::INFINITY, |least, &value| if value < least { value } else { least });
        let count = values.iter().filter(|&&value| value == least).count();
        monitor.advance(1).map(|()| if count < samples { [count, samples] } else { [0, 0] })
    };
    let add = |[a, b]: [usize; 2], [c, d]: [usize; 2]| Ok([a + c, b + d]);
    let [lowest, all] = (0..genes).into_par_iter().map(of_row).try_reduce(|| [0, 0], add)?;
    Ok(lowest as f64 / all.max(1) as f64)
}
