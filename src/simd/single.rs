//! Functions in single precision that the compiler turns into vector instructions. They use only
//! operations that round alike on every processor.

use super::LANES;

/// The natural logarithm of a positive normal number, to about seven digits.
#[inline(always)]
pub(crate) fn ln(x: f32) -> f32 {
    // x = m · 2^e, with m between √½ and √2, and ln m = 2 atanh(s).
    let e = (x.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m = f32::from_bits((x.to_bits() as i32 - (e << 23)) as u32);
    let s = (m - 1.0) / (m + 1.0);
    let t = s * s;
    let series = 2.0 + t * (2.0 / 3.0 + t * (2.0 / 5.0 + t * (2.0 / 7.0 + t * (2.0 / 9.0))));
    e as f32 * std::f32::consts::LN_2 + s * series
}

#[inline(always)]
pub(crate) fn asinh(x: f32) -> f32 {
    ln(x.abs() + (x * x + 1.0).sqrt()).copysign(x)
}

/// The sum of `term` over two equally long rows, in one order on every processor.
#[inline(always)]
pub(crate) fn sum_of(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    sums.into_iter().chain(rest).sum()
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_of(a, b, |a, b| a * b)
}

/// An integer that is ordered as the numbers are.
#[inline(always)]
pub(crate) fn sort_key(value: f32) -> i32 {
    flip(value.to_bits() as i32)
}

#[inline(always)]
pub(crate) fn from_sort_key(key: i32) -> f32 {
    f32::from_bits(flip(key) as u32)
}

#[inline(always)]
fn flip(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}

#[test]
fn asinh_is_as_precise_as_its_numbers() {
    for x in (-4000..4000).map(|step| (step as f32 / 500.0).powi(3)) {
        let exact = f64::from(x).asinh();
        assert!((f64::from(asinh(x)) - exact).abs() < 2e-7 * (1.0 + exact.abs()), "{x}");
    }
}
