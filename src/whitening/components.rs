//! The principal components of the samples: the eigenvectors of UᵀU, where U has a row per gene.

use faer::{Mat, Side};
use fearless_simd::Level;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::random::{Purpose, Random};
use crate::simd::{Factor, dot};
use crate::{Error, Monitor, Result};

/// With up to this many samples, all components are found.
pub(super) const MOST_IN_FULL: usize = 1024;
/// With more, only this many are, so that the cost grows no faster than the data.
pub(super) const LEADING: usize = 256;
/// The rounds of subspace iteration. Components that stand out settle at once, and among the
/// others it hardly matters which are taken.
const ROUNDS: usize = 2;
/// A variance below this is rounding, as where one sample repeats another.
const LEAST_VARIANCE: f64 = 1e-5;
/// Sums over genes are taken in this many parts, whatever the number of threads.
pub(super) const PARTS: usize = 16;
const GENES_AT_ONCE: usize = 384;

pub(crate) struct Components {
    /// Samples by components, orthonormal.
    pub axes: Array2<f32>,
    /// On a scale where the mean over all directions is 1.
    pub variances: Vec<f64>,
    /// The mean variance of the other directions, unless all components were sought.
    pub rest: Option<f64>,
}

impl Components {
    /// `rows` have length 1, or are zeros.
    pub fn of(level: Level, rows: ArrayView2<f32>, monitor: &Monitor) -> Result<Self> {
        let samples = rows.ncols();
        let varying = rows.rows().into_iter().filter(|row| row.iter().any(|&value| value != 0.0));
        let scale = samples as f64 / varying.count().max(1) as f64;
        let basis = (samples > MOST_IN_FULL).then(|| leading_space(level, rows, monitor.part(0.8)));
        let basis = basis.transpose()?;
        let onto = basis.as_ref().map(|basis| Factor::new(level, basis.view()));
        let width = basis.as_ref().map_or(samples, Array2::ncols);
        let monitor = monitor.part(if basis.is_some() { 0.2 } else { 1.0 });
        let gram = sum_over_genes(rows, (width, width), &monitor, |sums, rows| {
            let scores = onto.as_ref().map(|onto| onto.after(rows));
            let scores = scores.as_ref().map_or(rows.view(), |scores| scores.view());
            Factor::new(level, scores).add_to(sums.view_mut(), scores.t(), true);
        })?;

        let eigen = gram.self_adjoint_eigen(Side::Lower).map_err(|_| {
            Error::Input("The samples could not be whitened. Choose another measure.".into())
        })?;
        let falling = (0..width).rev().map(|at| eigen.S()[at] * scale);
        let variances: Vec<f64> = falling.take_while(|&value| value > LEAST_VARIANCE).collect();
        let entry = |(row, at)| eigen.U()[(row, width - 1 - at)] as f32;
        let mut axes = Array2::from_shape_fn((width, variances.len()), entry);
        if let Some(basis) = &basis {
            axes = Factor::new(level, axes.view()).after(basis.view());
        }
        orient(&mut axes);
        let left = (samples as f64 - variances.iter().sum::<f64>()).max(0.0);
        let rest = basis.map(|_| left / (samples - variances.len()) as f64);
        Ok(Self { axes, variances, rest })
    }
}

/// An orthonormal basis of about the space of the leading components.
fn leading_space(level: Level, rows: ArrayView2<f32>, monitor: Monitor) -> Result<Array2<f32>> {
    let shape = (rows.ncols(), LEADING);
    let mut random = Random::new(Purpose::Axes, &[]);
    let mut basis = Array2::from_shape_simple_fn(shape, || random.sign());
    for _ in 0..ROUNDS {
        let (onto, monitor) = (Factor::new(level, basis.view()), monitor.part(1.0 / ROUNDS as f64));
        let image = sum_over_genes(rows, shape, &monitor, |sums, rows| {
            Factor::new(level, onto.after(rows).view()).add_to(sums.view_mut(), rows.t(), false);
        })?;
        let orthonormal = image.qr().compute_thin_Q();
        basis = Array2::from_shape_fn(shape, |at| orthonormal[at] as f32);
    }
    Ok(basis)
}

/// The sum of what `add` adds for each few genes.
fn sum_over_genes(
    rows: ArrayView2<f32>,
    shape: (usize, usize),
    monitor: &Monitor,
    add: impl Fn(&mut Array2<f32>, ArrayView2<f32>) + Sync,
) -> Result<Mat<f64>> {
    let genes = rows.nrows();
    let size = genes.div_ceil(PARTS).next_multiple_of(GENES_AT_ONCE).max(1);
    monitor.plan(genes);
    let part = |first: usize| {
        let (own, mut sums) =
            (rows.slice(s![first..genes.min(first + size), ..]), Array2::zeros(shape));
        for rows in own.axis_chunks_iter(Axis(0), GENES_AT_ONCE) {
            add(&mut sums, rows);
            monitor.advance(rows.nrows())?;
        }
        Ok(sums)
    };
    let parts: Vec<_> =
        (0..genes).into_par_iter().step_by(size).map(part).collect::<Result<_>>()?;
    let mut total = Array2::<f64>::zeros(shape);
    for part in parts {
        total.zip_mut_with(&part, |total, &part| *total += f64::from(part));
    }
    Ok(Mat::from_fn(shape.0, shape.1, |row, column| total[[row, column]]))
}

/// Turns each axis towards one fixed direction. The solver's signs may differ between processors.
fn orient(axes: &mut Array2<f32>) {
    let mut direction = vec![0.0; axes.nrows()];
    Random::new(Purpose::Axes, &[]).fill_normal(&mut direction);
    for mut axis in axes.columns_mut() {
        axis *= dot(&axis.to_vec(), &direction).signum();
    }
}
