//! The leading components of sparse rows, by block Lanczos iteration. It needs only products with
//! the rows, so its time is in proportion to the values that are not zero.

use faer::{Mat, MatRef, Side};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::add_scaled;
use super::ranks::Entry;
use super::trend::Trend;
use crate::random::{Purpose, Random};
use crate::simd::{LANES, Lanes};
use crate::{Error, Monitor, Result};

/// The most components that are kept.
pub(super) const MOST: usize = 50;
/// A component's variance must exceed by this factor the most that noise gives (Marchenko-Pastur).
const MARGIN: f64 = 1.03;
/// The dimensions that are searched. Enough for a component at that margin to settle.
const SEARCHED: usize = 20 * LANES;
/// The sums of this many cells stay in the second-level cache.
const CELLS_AT_ONCE: usize = 4096;

pub(super) struct Axes {
    /// For each 16 components, their values in every cell: orthonormal, and padded with zeros.
    pub blocks: Vec<Vec<Lanes<f32>>>,
    /// Falling.
    pub variances: Vec<f64>,
}

/// Standardised genes by cells, whose trend is taken off in each product.
struct Residuals<'a> {
    level: Level,
    rows: Vec<Vec<Entry>>,
    /// For each run of `CELLS_AT_ONCE` cells, where it starts in each row; then the rows' ends.
    starts: Vec<Vec<usize>>,
    trend: &'a Trend,
}

impl Axes {
    /// `rows` are ranks, by rising cell.
    pub fn of(
        level: Level,
        mut rows: Vec<Vec<Entry>>,
        trend: &Trend,
        monitor: &Monitor,
    ) -> Result<Self> {
        rows.par_iter_mut().for_each(|row| drop(trend.standardise(row)));
        let starts = (0..=trend.cells().div_ceil(CELLS_AT_ONCE)).map(|run| {
            let is_before = |&(cell, _): &Entry| (cell as usize) < run * CELLS_AT_ONCE;
            rows.iter().map(|row| row.partition_point(is_before)).collect()
        });
        let residuals = Residuals { level, starts: starts.collect(), rows, trend };
        let (space, within) = residuals.krylov_space(monitor)?;
        let eigen = within.self_adjoint_eigen(Side::Upper).map_err(|_| {
            Error::Input("The cells' components were not found. Choose another measure.".into())
        })?;
        let shape = space.nrows() as f64 / trend.freedom.max(1) as f64;
        let bar = MARGIN * (1.0 + shape.sqrt()).powi(2);
        let falling = (0..space.ncols()).rev().take(MOST).map(|at| eigen.S()[at]);
        let variances: Vec<f64> = falling.take_while(|&variance| variance > bar).collect();
        // The solver's signs do not matter: they cancel exactly in every score.
        let entry =
            |row, at: usize| eigen.U()[(row, space.ncols() - 1 - at)] / variances[at].sqrt();
        let mixtures = &space * Mat::from_fn(space.ncols(), variances.len(), entry);

        let count = variances.len();
        let block = |first| residuals.mix(mixtures.subcols(first, LANES.min(count - first)));
        Ok(Self { blocks: (0..count.max(1)).step_by(LANES).map(block).collect(), variances })
    }

    pub fn bytes_needed(genes: usize, cells: usize) -> usize {
        2 * size_of::<f64>() * genes * SEARCHED + size_of::<f32>() * cells * (MOST + 6 * LANES)
    }

    pub fn width(&self) -> usize {
        self.blocks.len() * LANES
    }

    pub fn at(&self, cell: usize) -> impl Iterator<Item = f32> + Clone {
        self.blocks.iter().flat_map(move |block| block[cell].0)
    }
}

impl Residuals<'_> {
    /// An orthonormal basis Q of mixtures of the genes, and the upper half of QᵀCQ, where C is their
    /// correlation.
    fn krylov_space(&self, monitor: &Monitor) -> Result<(Mat<f64>, Mat<f64>)> {
        let (genes, size) = (self.rows.len(), SEARCHED.min(self.rows.len()));
        let (mut space, mut within) = (Mat::zeros(genes, size), Mat::zeros(size, size));
        let mut random = Random::new(Purpose::Axes, &[]);
        let mut next = Mat::from_fn(genes, LANES, |_, _| f64::from(random.sign()));
        monitor.plan(size);
        for first in (0..size).step_by(LANES) {
            let (width, known) = (LANES.min(size - first), space.subcols(0, first));
            // What is left of the last block may be mere rounding, which needs a second pass.
            let block = next.subcols(0, width).qr().compute_thin_Q();
            let block = (&block - known * (known.transpose() * &block)).qr().compute_thin_Q();
            space.subcols_mut(first, width).copy_from(&block);
            let (image, known) =
                (self.correlate(&self.mix(block.as_ref())), space.subcols(0, first + width));
            let along = known.transpose() * &image;
            within.submatrix_mut(0, first, first + width, width).copy_from(along.subcols(0, width));
            next = image - known * along;
            monitor.advance(width)?;
        }
        Ok((space, within))
    }

    /// Up to 16 weighted sums of the genes, with an entry per cell.
    fn mix(&self, weights: MatRef<f64>) -> Vec<Lanes<f32>> {
        let columns: Vec<_> = (0..weights.ncols()).collect();
        let of_gene = |gene| Lanes::map(&columns, |&at| weights[(gene, at)] as f32);
        let weights: Vec<_> = (0..weights.nrows()).map(of_gene).collect();
        let mut sums = vec![Lanes::default(); self.trend.cells()];
        sums.par_chunks_mut(CELLS_AT_ONCE).enumerate().for_each(|(at, sums)| {
            let first = at * CELLS_AT_ONCE;
            let spans = self.starts[at].iter().zip(&self.starts[at + 1]);
            let parts = self.rows.iter().zip(spans).map(|(row, (&start, &end))| &row[start..end]);
            dispatch!(self.level, _ => for (part, &weights) in parts.zip(&weights) {
                for &(cell, value) in part {
                    add_scaled(&mut sums[cell as usize - first], &weights, value);
                }
            });
        });
        self.trend.remove(&mut sums);
        sums
    }

    /// Each gene's products with 16 profiles that have no trend.
    fn correlate(&self, profiles: &[Lanes<f32>]) -> Mat<f64> {
        let of_row = |row: &Vec<Entry>| {
            dispatch!(self.level, _ => {
                let mut sums = [0.0; LANES];
                for &(cell, value) in row {
                    add_scaled(&mut sums, &profiles[cell as usize], value);
                }
                sums
            })
        };
        let sums: Vec<_> = self.rows.par_iter().map(of_row).collect();
        Mat::from_fn(sums.len(), LANES, |gene, at| sums[gene][at].into())
    }
}
