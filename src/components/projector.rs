//! From a gene's ranks to its correlations with the components.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;

use super::add_scaled;
use super::axes::Axes;
use super::ranks::Entry;
use super::trend::Trend;
use crate::simd::{Factor, LANES, Lanes};
use crate::whitening::{each_chunk, rows_mut};
use crate::{Monitor, Result};

/// Rows visit the cells in no order, and all components of many cells would not stay in the cache.
/// So a team of rows takes 16 components at a time, once it has this many values for each cell.
const VISITS: usize = 16;

pub(super) struct Projector {
    pub level: Level,
    pub trend: Trend,
    pub axes: Axes,
}

impl Projector {
    pub fn project(
        &self,
        rows: usize,
        ranks: impl Fn(usize) -> Result<Vec<Entry>> + Sync,
        monitor: &Monitor,
    ) -> Result<Array2<f32>> {
        self.project_in(1, |_| 0, rows, ranks, monitor)
    }

    /// Each row's loadings, with the terms of each fold of cells summed apart.
    pub fn project_in(
        &self,
        folds: usize,
        fold_of: impl Fn(usize) -> usize + Sync,
        rows: usize,
        ranks: impl Fn(usize) -> Result<Vec<Entry>> + Sync,
        monitor: &Monitor,
    ) -> Result<Array2<f32>> {
        let width = self.axes.width();
        // Taking the trend off a row would fill its zeros, so its share is taken off the sums.
        // Over all cells there is none, as the axes are free of the trend.
        let of_trend = (folds > 1).then(|| {
            let sums = self.trend.sums(folds, width, |cell| (fold_of(cell), self.axes.at(cell)));
            Factor::new(self.level, (-sums).view())
        });
        let mut loadings = Array2::zeros((rows, folds * width));
        each_chunk(&mut loadings, monitor, |first, mut loadings| {
            let mut trends = Array2::zeros((loadings.nrows(), self.trend.terms()));
            let (mut team, mut entries) = (Vec::new(), 0);
            for (at, sums) in rows_mut(&mut loadings).enumerate() {
                let mut row = ranks(first + at)?;
                let trend = self.trend.standardise(&mut row);
                trends.row_mut(at).iter_mut().zip(trend).for_each(|(to, term)| *to = term as f32);
                entries += row.len();
                team.push((row, sums));
                if entries > VISITS * self.trend.cells() || at + 1 == trends.nrows() {
                    self.sum(&mut team, folds, &fold_of);
                    (team, entries) = (Vec::new(), 0);
                }
            }
            drop(team);
            of_trend.iter().for_each(|sums| sums.add_to(loadings.view_mut(), trends.view(), false));
            Ok(())
        })?;
        Ok(loadings)
    }

    /// Writes each row's sums, by fold and component.
    fn sum(
        &self,
        team: &mut [(Vec<Entry>, &mut [f32])],
        folds: usize,
        fold_of: impl Fn(usize) -> usize,
    ) {
        let mut by_fold = vec![Lanes::default(); folds];
        for (at, axes) in self.axes.blocks.iter().enumerate() {
            for (row, sums) in &mut *team {
                by_fold.fill(Lanes::default());
                dispatch!(self.level, _ => add_terms(&mut by_fold, &fold_of, axes, row));
                for (sums, own) in sums.chunks_mut(self.axes.width()).zip(&by_fold) {
                    sums[at * LANES..][..LANES].copy_from_slice(&own[..]);
                }
            }
        }
    }
}

#[inline(always)]
fn add_terms(
    sums: &mut [Lanes<f32>],
    fold_of: impl Fn(usize) -> usize,
    axes: &[Lanes<f32>],
    row: &[Entry],
) {
    if let [only] = sums {
        let mut sums = only.0;
        row.iter().for_each(|&(cell, value)| add_scaled(&mut sums, &axes[cell as usize], value));
        only.0 = sums;
    } else {
        for &(cell, value) in row {
            add_scaled(&mut sums[fold_of(cell as usize)], &axes[cell as usize], value);
        }
    }
}
