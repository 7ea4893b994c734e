//! Tail probabilities. SciPy has them, but takes longer to import than a small run takes.

use ndarray::ArrayView1;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

/// [`hypergeometric`] for each row of `least`, `total`, `marked` and `drawn`.
#[pyfunction]
pub(super) fn hypergeometric_tails<'py>(
    cases: PyReadonlyArray2<'py, f64>,
) -> Bound<'py, PyArray1<f64>> {
    let tail = |case: ArrayView1<'_, f64>| hypergeometric(case[0], case[1], case[2], case[3]);
    PyArray1::from_iter(cases.py(), cases.as_array().outer_iter().map(tail))
}

/// The chance of `least` or more marked items among those drawn, or NaN if there is no such draw.
///
/// Neighbouring terms have a simple ratio, so they are summed outwards from the mode and scaled
/// afterwards. That takes no factorial, whose logarithm would cost a far tail many digits.
fn hypergeometric(least: f64, total: f64, marked: f64, drawn: f64) -> f64 {
    /// So high that terms underflow only after the probability has.
    const AT_MODE: f64 = 1e200;
    /// A term of this share of a sum, with all that follow it, leaves the sum as it is.
    const NEGLIGIBLE: f64 = 1e-18;
    if ![marked, drawn].iter().all(|count| (0.0..=total).contains(count)) {
        return f64::NAN;
    }
    let neither = total - marked - drawn;
    let mode = ((marked + 1.0) * (drawn + 1.0) / (total + 2.0)).floor();
    let mut sums = [0.0; 2]; // Below `least`, and from it on.
    let mut add = |hits: f64, term: f64| {
        let sum = &mut sums[usize::from(hits >= least)];
        *sum += term;
        *sum
    };
    add(mode, AT_MODE);
    // Past either end of the distribution the ratio is 0, which ends the walk.
    let (mut hits, mut term) = (mode, AT_MODE);
    while term > AT_MODE * NEGLIGIBLE {
        term *= hits * (neither + hits) / ((marked - hits + 1.0) * (drawn - hits + 1.0));
        hits -= 1.0;
        add(hits, term);
    }
    let (mut hits, mut term, mut tail) = (mode, AT_MODE, 0.0);
    while term.is_normal() && (hits < least || term > tail * NEGLIGIBLE) {
        term *= (marked - hits) * (drawn - hits) / ((hits + 1.0) * (neither + hits + 1.0));
        hits += 1.0;
        tail = add(hits, term);
    }
    sums[1] / (sums[0] + sums[1])
}

/// The chance that F is at least each of `ratios`, with `fitted` and `left` degrees of freedom.
#[pyfunction]
pub(super) fn f_tails<'py>(
    ratios: PyReadonlyArray1<'py, f64>,
    fitted: f64,
    left: f64,
) -> Bound<'py, PyArray1<f64>> {
    let (a, b) = (left / 2.0, fitted / 2.0);
    let tail = |&ratio: &f64| {
        let odds = left / (fitted * ratio);
        // Either side's fraction converges quickly only up to about the mean.
        if odds < (a + 1.0) / (b + 1.0) { beta(a, b, odds) } else { 1.0 - beta(b, a, 1.0 / odds) }
    };
    PyArray1::from_iter(ratios.py(), ratios.as_array().iter().map(tail))
}

/// The regularised incomplete beta function at the x with these `odds`, x / (1 - x).
///
/// Its continued fraction is evaluated from the front, by Lentz's method.
fn beta(a: f64, b: f64, odds: f64) -> f64 {
    let x = odds / (1.0 + odds);
    let (mut fraction, mut numerators, mut denominators) = (1.0, 1.0, 0.0);
    let mut extend = |term: f64| {
        numerators = 1.0 + term / numerators;
        denominators = 1.0 / (1.0 + term * denominators);
        fraction *= numerators * denominators;
        numerators * denominators - 1.0
    };
    let mut m = 0.0;
    while extend(-(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0))).abs() > 1e-15 {
        m += 1.0;
        extend(m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m)));
    }
    let powers = -a * libm::log1p(1.0 / odds) - b * libm::log1p(odds);
    libm::exp(powers + libm::lgamma(a + b) - libm::lgamma(a + 1.0) - libm::lgamma(b)) / fraction
}
