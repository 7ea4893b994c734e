//! Rows in single precision, and work on them in chunks that do not depend on the threads.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayViewMut2, Axis};
use rayon::prelude::*;

use crate::measures::{Moments, Row};
use crate::simd::{asinh, sum_of};
use crate::{Error, Monitor, Result, Rows};

/// The rows that one task takes.
const CHUNK: usize = 128;

/// Rows that lie end to end. Single precision halves their memory, and is far finer than the data.
pub(crate) struct Dense(pub Array2<f32>);

impl Dense {
    pub fn row(&self, row: usize) -> &[f32] {
        self.0.row(row).to_slice().expect("the rows lie end to end")
    }
}

impl Rows for Dense {
    fn size(&self) -> (usize, usize) {
        self.0.dim()
    }

    fn values(&self, row: usize) -> Cow<'_, [f64]> {
        self.row(row).iter().map(|&value| f64::from(value)).collect()
    }

    fn values_in(&self, row: usize, columns: &[usize]) -> Vec<f64> {
        let values = self.row(row);
        columns.iter().map(|&column| f64::from(values[column])).collect()
    }
}

pub(crate) fn rows_mut<'a>(
    matrix: &'a mut ArrayViewMut2<f32>,
) -> impl Iterator<Item = &'a mut [f32]> {
    matrix.rows_mut().into_iter().map(|row| row.into_slice().expect("the rows lie end to end"))
}

/// Calls `work` with the number of each chunk's first row, and the chunk. Of several errors, that
/// of the first chunk is returned.
pub(crate) fn each_chunk(
    matrix: &mut Array2<f32>,
    monitor: &Monitor,
    work: impl Fn(usize, ArrayViewMut2<f32>) -> Result<()> + Sync,
) -> Result<()> {
    let chunks: Vec<_> = matrix.axis_chunks_iter_mut(Axis(0), CHUNK).collect();
    monitor.plan(chunks.len());
    let run = |(at, chunk)| monitor.advance(1).and_then(|()| work(at * CHUNK, chunk));
    chunks.into_par_iter().enumerate().map(run).find_first(Result::is_err).unwrap_or(Ok(()))
}

/// Centres each row and scales it to length 1. A row of zeros stays one.
pub(crate) fn unit(level: Level, mut rows: ArrayViewMut2<f32>) {
    dispatch!(level, _ => for row in rows_mut(&mut rows) {
        let mean = sum_of(row, row, |value, _| value) / row.len() as f32;
        let length = sum_of(row, row, |value, _| (value - mean) * (value - mean)).sqrt();
        let stretch = length.max(1e-9).recip();
        for value in row {
            *value = (*value - mean) * stretch;
        }
    });
}

/// Writes unit(asinh(z / 2)) of the matrix's rows from `first` on, where z is a row's z-scores.
/// Constant rows are left as they are.
pub(crate) fn damp(
    level: Level,
    matrix: &dyn Rows,
    first: usize,
    mut damped: ArrayViewMut2<f32>,
) -> Result<()> {
    for (at, damped) in (first..).zip(rows_mut(&mut damped)) {
        let row = Row::new(level, matrix.values(at));
        let Some(row) = row.map_err(|column| Error::NotFinite { row: at, column })? else {
            continue;
        };
        dispatch!(level, simd => {
            let (Moments { shift, sum, scatter }, n) = (Moments::new(simd, &row), damped.len() as f64);
            let (scale, mean, stretch) = (row.scale, sum / n, n / scatter.sqrt() / 2.0);
            for (damped, value) in damped.iter_mut().zip(&row.values[..]) {
                *damped = asinh(((value * scale - shift - mean) * stretch) as f32);
            }
        });
    }
    unit(level, damped);
    Ok(())
}
