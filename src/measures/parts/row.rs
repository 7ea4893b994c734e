//! A row of the input, checked, and brought to a size at which its squares are safe.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::simd::sum_over;

/// Finite values that are not all equal.
pub(crate) struct Row<'a> {
    pub values: Cow<'a, [f64]>,
    /// The power of two that brings the largest magnitude near 1. Scaling by it loses no digit.
    pub scale: f64,
    /// The extremes, scaled.
    pub low: f64,
    pub high: f64,
}

impl<'a> Row<'a> {
    /// Gives `None` for a constant row, and fails with the first column that is not finite.
    pub fn new(level: Level, values: Cow<'a, [f64]>) -> Result<Option<Self>, usize> {
        let (low, high, finite) = dispatch!(level, simd => extremes(simd, &values));
        if !finite {
            return Err(values.iter().take_while(|value| value.is_finite()).count());
        }
        let scale = 1.0 / power_of_two(high.max(-low).clamp(1e-300, 1e300));
        Ok((low < high).then_some(Self { values, scale, low: low * scale, high: high * scale }))
    }

    /// Takes the place of a constant row, so that no measure has to provide for one.
    pub fn stand_in(samples: usize) -> Self {
        let values = (0..samples).map(|sample| sample as f64).collect();
        Self { values, scale: 1.0, low: 0.0, high: (samples - 1) as f64 }
    }
}

/// A row's first two moments, about a round number near its mean.
///
/// A round `shift` keeps the sums of whole numbers exact, so that on counts, scores that are
/// mathematically equal come out equal.
pub(crate) struct Moments {
    pub shift: f64,
    /// Σv, where v is the scaled value less `shift`.
    pub sum: f64,
    /// nΣv² − (Σv)², which is n² times the variance.
    pub scatter: f64,
}

impl Moments {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, row: &Row) -> Self {
        let (values, n) = ([&row.values[..]], row.values.len() as f64);
        let (scale, low) = (row.scale, row.low);
        let mean = low
            + sum_over(
                simd,
                values,
                #[inline(always)]
                |[v]| v * scale - low,
            ) / n;
        let grid = power_of_two(row.high - row.low) / 32.0;
        let shift = (mean / grid).round_ties_even() * grid;
        let sum = sum_over(
            simd,
            values,
            #[inline(always)]
            |[v]| v * scale - shift,
        );
        let squares = sum_over(
            simd,
            values,
            #[inline(always)]
            |[v]| (v * scale - shift) * (v * scale - shift),
        );
        Self { shift, sum, scatter: n * squares - sum * sum }
    }

    /// Writes the row less its mean, on a scale of its own.
    #[inline(always)]
    pub fn centre(&self, row: &Row, centred: &mut [f32]) {
        let mean = self.sum / row.values.len() as f64;
        // Squares of a narrow range would vanish in single precision.
        let stretch = (row.high - row.low).recip();
        for (centred, value) in centred.iter_mut().zip(&row.values[..]) {
            *centred = ((value * row.scale - self.shift - mean) * stretch) as f32;
        }
    }
}

/// The largest power of two that is at most `value`, a positive normal number.
pub(crate) fn power_of_two(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

#[inline(always)]
fn extremes<S: Simd>(simd: S, values: &[f64]) -> (f64, f64, bool) {
    let mut last = f64x8::splat(simd, values[0]);
    match values.last_chunk::<8>() {
        Some(chunk) => last = f64x8::load_array_ref(simd, chunk),
        None => last.as_mut_slice()[..values.len()].copy_from_slice(values),
    }
    let (mut low, mut high, mut finite) = (last, last, last.is_finite());
    for chunk in values.as_chunks().0 {
        let chunk = f64x8::load_array_ref(simd, chunk);
        (low, high, finite) = (low.min(chunk), high.max(chunk), finite & chunk.is_finite());
    }
    (low.reduce_min(), high.reduce_max(), finite.all_true())
}
