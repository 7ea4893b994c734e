//! Whitening: weakens the directions that many samples share, such as tissue, study and replicates.
//!
//! With z as a gene's z-scores, u = unit(asinh(z / 2)), where unit centres a row and scales it to
//! length 1. With UᵀU = VΛVᵀ and Λ scaled to a mean of 1, y = unit(u · V(Λ + 1)^−½ Vᵀ).

mod components;
mod dense;

use std::borrow::Cow;

use fearless_simd::Level;
use ndarray::{Array1, Array2, ArrayViewMut2};

use crate::error::require;
use crate::simd::{Factor, dot};
use crate::{Instructions, Monitor, Result, Rows};
pub(crate) use components::Components;
use components::{LEADING, MOST_IN_FULL, PARTS};
pub(crate) use dense::{Dense, damp, each_chunk, rows_mut, unit};

/// The whitened rows of a matrix, and the map that gave them.
///
/// With over 1,024 samples, the 256 leading components are weakened each by its own variance, and
/// all other directions by their mean. Constant rows stay constant, and equal rows equal.
pub struct Whitening {
    pub(crate) level: Level,
    pub(crate) components: Components,
    pub(crate) rows: Dense,
    map: Map,
}

enum Map {
    Full(Factor),
    /// Scales a row by `rest`, and corrects that along the leading components.
    Leading {
        onto: Factor,
        correction: Factor,
        rest: f32,
    },
}

impl Whitening {
    pub fn new(matrix: &dyn Rows, instructions: Instructions, monitor: &Monitor) -> Result<Self> {
        let level = instructions.level;
        require!(matrix.size().1 > 0, "There are no samples to whiten.");
        let mut rows = Array2::zeros(matrix.size());
        each_chunk(&mut rows, &monitor.part(0.1), |first, rows| damp(level, matrix, first, rows))?;
        let components = Components::of(level, rows.view(), &monitor.part(0.5))?;
        let map = Map::new(level, &components);
        each_chunk(&mut rows, &monitor.part(0.4), |_, rows| {
            map.apply(level, rows);
            Ok(())
        })?;
        Ok(Self { level, components, rows: Dense(rows), map })
    }

    /// Other rows over the same samples, mapped as the matrix's own were.
    pub fn of_others(&self, others: &dyn Rows, monitor: &Monitor) -> Result<impl Rows + use<>> {
        let (ours, theirs) = (others.size().1, self.size().1);
        require!(
            ours == theirs,
            "Both sides need the same samples, but they have {ours} and {theirs}."
        );
        let mut rows = Array2::zeros(others.size());
        each_chunk(&mut rows, monitor, |first, mut rows| {
            damp(self.level, others, first, rows.view_mut()).map(|()| self.apply(rows))
        })?;
        Ok(Dense(rows))
    }

    /// At most, to whiten so many genes and samples.
    pub fn bytes_needed((genes, samples): (usize, usize)) -> usize {
        // Beside the partial sums, the solver holds some matrices in double precision.
        size_of::<f32>() * samples * (genes + (PARTS + 16) * Self::most_components(samples))
    }

    pub(crate) fn most_components(samples: usize) -> usize {
        if samples > MOST_IN_FULL { LEADING } else { samples }
    }

    /// Whitens damped rows.
    pub(crate) fn apply(&self, rows: ArrayViewMut2<f32>) {
        self.map.apply(self.level, rows);
    }

    /// The same for their scores on all components, which stay in that basis.
    pub(crate) fn apply_to_scores(&self, mut scores: ArrayViewMut2<f32>) {
        let gains = Vec::from_iter(self.components.variances.iter().map(|&own| gain(own) as f32));
        for row in rows_mut(&mut scores) {
            row.iter_mut().zip(&gains).for_each(|(score, gain)| *score *= gain);
            let stretch = dot(row, row).sqrt().max(1e-9).recip();
            row.iter_mut().for_each(|score| *score *= stretch);
        }
    }
}

impl Rows for Whitening {
    fn size(&self) -> (usize, usize) {
        self.rows.size()
    }

    fn values(&self, row: usize) -> Cow<'_, [f64]> {
        self.rows.values(row)
    }

    fn values_in(&self, row: usize, columns: &[usize]) -> Vec<f64> {
        self.rows.values_in(row, columns)
    }
}

/// What is left of a direction with this variance.
fn gain(variance: f64) -> f64 {
    (variance + 1.0).sqrt().recip()
}

impl Map {
    fn new(level: Level, Components { axes, variances, rest }: &Components) -> Self {
        let flat = gain(rest.unwrap_or(0.0));
        let beyond = Array1::from_iter(variances.iter().map(|&own| (gain(own) - flat) as f32));
        let correction = Factor::new(level, (axes * &beyond).t());
        if rest.is_some() {
            let onto = Factor::new(level, axes.view());
            return Self::Leading { onto, correction, rest: flat as f32 };
        }
        let map = correction.after(axes.view()) + Array2::<f32>::eye(axes.nrows());
        Self::Full(Factor::new(level, map.view()))
    }

    fn apply(&self, level: Level, mut rows: ArrayViewMut2<f32>) {
        match self {
            Self::Full(map) => {
                let mapped = map.after(rows.view());
                rows.assign(&mapped);
            }
            Self::Leading { onto, correction, rest } => {
                let scores = onto.after(rows.view());
                rows *= *rest;
                correction.add_to(rows.view_mut(), scores.view(), false);
            }
        }
        unit(level, rows);
    }
}
