//! From a gene's ranks to its correlations with the components.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;

use super::add_scaled;
use super::axes::Axes;
use super::ranks::Entry;
use super::trend::Trend;
use crate::simd::Factor;
use crate::whitening::{each_chunk, rows_mut};
use crate::{Monitor, Result};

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
            for (at, sums) in rows_mut(&mut loadings).enumerate() {
                let mut row = ranks(first + at)?;
                let trend = self.trend.standardise(&mut row);
                trends.row_mut(at).iter_mut().zip(trend).for_each(|(to, term)| *to = term as f32);
                dispatch!(self.level, _ => for &(cell, value) in &row {
                    let sums = sums[fold_of(cell as usize) * width..][..width].as_chunks_mut().0;
                    for (sums, axes) in sums.iter_mut().zip(self.axes.at(cell as usize).as_chunks().0) {
                        add_scaled(sums, axes, value);
                    }
                });
            }
            of_trend.iter().for_each(|sums| sums.add_to(loadings.view_mut(), trends.view(), false));
            Ok(())
        })?;
        Ok(loadings)
    }
}
