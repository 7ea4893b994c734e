//! Null copies: each TF's values change places among cells of one batch and about the same depth.

use ndarray::Array2;

use super::Space;
use super::ranks::{Entry, Ranker};
use crate::random::{Purpose, Random};
use crate::{Monitor, Result, Rows};

/// So many cells of neighbouring depth trade their values.
const RUN: usize = 20;
/// A real TF keeps a trace of the background, which a shuffled one lacks. Copies are made so much
/// stronger, or the rate of false clusters would lie just above the one that is promised.
const ALLOWANCE: f32 = 1.1;

pub(crate) struct Shuffler<'a> {
    space: &'a Space,
    /// The cells of each run.
    runs: Vec<Vec<u32>>,
    /// Each TF's ranks, with their runs in place of their cells, by rising run.
    rows: Vec<Vec<Entry>>,
    seed: u64,
}

impl<'a> Shuffler<'a> {
    pub fn new(space: &'a Space, matrix: &dyn Rows, seed: u64, monitor: &Monitor) -> Result<Self> {
        let batch = |&cell: &u32| space.projector.trend.batch(cell as usize);
        let mut order: Vec<u32> = (0..space.depths.len() as u32).collect();
        // Among many cells, equal depths are common. In the order of their names, such cells would
        // trade values only within their sample or condition.
        Random::new(Purpose::Runs, &[seed]).shuffle(&mut order);
        order.sort_by_key(|cell| (batch(cell), space.depths[*cell as usize]));
        let batches = order.chunk_by(|a, b| batch(a) == batch(b));
        let runs: Vec<_> = batches.flat_map(|cells| cells.chunks(RUN)).map(Vec::from).collect();
        let mut run_of = vec![0; order.len()];
        for (run, cells) in (0..).zip(&runs) {
            cells.iter().for_each(|&cell| run_of[cell as usize] = run);
        }
        let mut rows = Ranker::new(matrix).rows(&space.tfs, monitor)?;
        for row in &mut rows {
            row.iter_mut().for_each(|(cell, _)| *cell = run_of[*cell as usize]);
            row.sort_by_key(|&(run, _)| run);
        }
        Ok(Self { space, runs, rows, seed })
    }

    /// The loadings of all genes, with the TFs shuffled, which rids them of the background too.
    pub fn copy(&self, number: u32, monitor: &Monitor) -> Result<Array2<f32>> {
        let shuffled = |tf: usize| {
            let mut random = Random::new(Purpose::NullRow, &[self.seed, number.into(), tf as u64]);
            let (mut row, mut free) = (self.rows[tf].clone(), Vec::new());
            for values in row.chunk_by_mut(|a, b| a.0 == b.0) {
                free.clone_from(&self.runs[values[0].0 as usize]);
                for (cell, _) in values {
                    *cell = free.swap_remove(random.below(free.len()));
                }
            }
            Ok(row)
        };
        let own = self.space.projector.project(self.rows.len(), shuffled, monitor)? * ALLOWANCE;
        let mut loadings = self.space.loadings.clone();
        for (&tf, own) in self.space.tfs.iter().zip(own.rows()) {
            loadings.row_mut(tf).assign(&own);
        }
        Ok(loadings)
    }
}
