//! Null copies: each TF's values change places among cells of one batch and about the same depth,
//! and it gets a typical gene's share of the components that all genes have a share in.

use ndarray::{Array2, ArrayView1};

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
    /// Along each component, how far a typical gene that is seen once per cell lies beyond noise.
    spreads: Vec<f32>,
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
            radsort::sort_by_key(row, |&(run, _)| run);
        }
        let spreads = space.loadings.columns().into_iter().map(|along| spread(space, along));
        Ok(Self { space, runs, rows, spreads: spreads.collect(), seed })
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
        let mut drawn = vec![0.0; self.spreads.len()];
        for (at, (&tf, own)) in (0..).zip(self.space.tfs.iter().zip(own.rows())) {
            Random::new(Purpose::NullRest, &[self.seed, number.into(), at]).fill_normal(&mut drawn);
            let sensitivity = ALLOWANCE * self.space.sensitivities[tf];
            for (j, loading) in loadings.row_mut(tf).iter_mut().enumerate() {
                *loading = own[j] + drawn[j] * self.spreads[j] * sensitivity;
            }
        }
        Ok(loadings)
    }
}

/// The spread that, with noise, covers half of the genes' `loadings`, if the other half bears it
/// out, as where cell types differ in all genes. A programme of some of the genes gets 0.
fn spread(space: &Space, loadings: ArrayView1<f32>) -> f32 {
    const MEDIAN_SQUARED_NORMAL: f32 = 0.4549;
    const MOST_EXCESS: f32 = 1.25;
    const LEAST_OVER_NOISE: f32 = 3.0;
    let noise = (space.depths.len() as f32).recip();
    let genes = loadings.iter().zip(&space.sensitivities).filter(|&(_, &own)| own > 0.0);
    let squares = Vec::from_iter(genes.map(|(loading, own)| (loading * loading, own * own)));
    let needed = |&(square, own): &(f32, f32)| (square / MEDIAN_SQUARED_NORMAL - noise) / own;
    let mut variances = Vec::from_iter(squares.iter().map(needed));
    let variance = variances.select_nth_unstable_by(squares.len() / 2, f32::total_cmp).1.max(0.0);
    let standardised = squares.iter().map(|(square, own)| square / (noise + variance * own));
    let is_typical = standardised.sum::<f32>() < MOST_EXCESS * squares.len() as f32;
    // Where noise prevails, it makes any component look typical.
    let plain = squares.iter().filter(|(_, own)| variance * own > LEAST_OVER_NOISE * noise).count();
    if is_typical && 2 * plain > squares.len() { variance.sqrt() } else { 0.0 }
}
