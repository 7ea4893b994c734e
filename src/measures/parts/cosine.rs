//! Bounds the cosine of two centred vectors from a dot product of bytes.
//!
//! Rounding turns the centred unit vector x into x + c + d, where c is constant and so at right
//! angles to y. With eₓ = ‖d‖ and fₓ = ‖c‖ + ‖d‖, Cauchy–Schwarz puts the product of two rounded
//! vectors within eₓ + e_y + fₓ f_y of x·y. So each vector has a *slack* of e + f²/2.

use fearless_simd::{dispatch, f32x16, i32x16, mask32x16, prelude::*, u32x16};

use crate::measures::{Bounds, Setup};
use crate::simd::{BYTE_OFFSET, ByteRules, LANES, Lanes, TILE, strip, strips};
use crate::{Monitor, Result};

/// Few TFs keep their bounds in the cache. With long profiles, sharing the genes matters more.
pub fn packs_at_once(long: bool) -> usize {
    if long { 16 } else { 4 }
}

/// Up to 16 vectors, rounded to bytes.
#[derive(Default)]
pub(crate) struct Rounded {
    /// Four bytes of each vector per entry, with the offset that makes them unsigned.
    words: Vec<Lanes<u32>>,
    /// What one unit of a byte is worth in the unit vector.
    step: Lanes<f32>,
    pub slack: Lanes<f32>,
}

impl AsRef<Self> for Rounded {
    fn as_ref(&self) -> &Self {
        self
    }
}

fn rules_for(setup: Setup) -> ByteRules {
    ByteRules::new(setup.level, setup.samples.div_ceil(4))
}

impl Rounded {
    /// Rounds the centred vector that `fill` writes for each profile.
    ///
    /// Neighbouring samples are often high together, which would force coarser bytes. So a word
    /// takes a value from each quarter of the vector, and the words are dealt to the runs in turn.
    pub fn new<P>(setup: Setup, profiles: &[P], fill: impl Fn(&P, &mut [f32])) -> Self {
        let (n, rules) = (setup.samples, rules_for(setup));
        let (count, runs) = (rules.words(), &rules.runs[..]);
        // Covers the rounding of this file's own arithmetic.
        let margin = (n + 64) as f32 * f32::EPSILON;
        // Each byte may move by 1: by a half in the shift, and by a half in rounding.
        let longest = rules.most_squares().sqrt() - (2.0 * runs[0].len() as f32).sqrt();
        let mut rounded = Self { words: vec![Lanes::default(); count], ..Self::default() };
        let chunks = count.div_ceil(LANES);
        let (mut vector, mut words) = (vec![0.0; 4 * count + LANES], vec![[0; LANES]; chunks]);
        let mut squares = [(); 2].map(|()| vec![[0.0; LANES]; chunks]);
        let dealt: Vec<usize> =
            (0..runs.len()).flat_map(|run| (run..count).step_by(runs.len())).collect();
        dispatch!(setup.level, simd => for (lane, profile) in profiles.iter().enumerate() {
            fill(profile, &mut vector[..n]);
            let (zero, vector) = (f32x16::splat(simd, 0.0), Quarters { values: &vector, samples: n });
            let (mut low, mut peak, mut all) = (zero, zero, zero);
            for (half, squares) in squares.iter_mut().enumerate() {
                for (chunk, squares) in squares.iter_mut().enumerate() {
                    let (a, b) = (vector.chunk(simd, 2 * half, chunk).0, vector.chunk(simd, 2 * half + 1, chunk).0);
                    let pair = if rules.limits_pairs() { a.abs() + b.abs() } else { a.abs().max(b.abs()) };
                    (low, peak, all) = (low.min(a.min(b)), peak.max(pair), all + (a * a + b * b));
                    *squares = (a * a + b * b).to_array();
                }
            }
            let mut most = 0.0f32;
            for run in runs {
                let (first, second) = (squares[0].as_flattened(), squares[1].as_flattened());
                let (mut a, mut b) = (0.0, 0.0);
                for &word in &dealt[run.clone()] {
                    (a, b) = (a + first[word], b + second[word]);
                }
                most = most.max(a.max(b));
            }
            let stretch = (126.0 / peak.reduce_max()).min(longest / most.sqrt());
            // The lowest value, which in sparse data is most values, rounds without error.
            let lowest = low.reduce_min() * stretch;
            let (shift, mut errors) = (lowest.round_ties_even() - lowest, zero);
            for (chunk, words) in words.iter_mut().enumerate() {
                let mut word = u32x16::splat(simd, 0);
                for byte in 0..4 {
                    let (values, real) = vector.chunk(simd, byte, chunk);
                    let exact = real.select(values * stretch + shift, zero);
                    let near = exact.round_ties_even();
                    errors += (exact - near) * (exact - near);
                    let unsigned = near.to_int::<i32x16<_>>() + i32::from(BYTE_OFFSET);
                    word |= unsigned.cast_unsigned() << (8 * byte as u32);
                }
                *words = word.to_array();
            }
            for (stored, &word) in rounded.words.iter_mut().zip(&dealt) {
                stored[lane] = words.as_flattened()[word];
            }
            let step = (all.reduce_sum().sqrt() * stretch).recip();
            let error = errors.reduce_sum().sqrt() * step;
            let moved = error + shift.abs() * (n as f32).sqrt() * step;
            (rounded.step[lane], rounded.slack[lane]) = (step, error + moved * moved / 2.0 + margin);
        });
        rounded
    }
}

/// A vector, followed by room for whole chunks.
struct Quarters<'a> {
    values: &'a [f32],
    samples: usize,
}

impl Quarters<'_> {
    /// Sixteen values of one quarter, with zeros past its end, and which of them are samples.
    #[inline(always)]
    fn chunk<S: Simd>(&self, simd: S, quarter: usize, chunk: usize) -> (f32x16<S>, mask32x16<S>) {
        let length = self.samples.div_ceil(4);
        let (start, end) =
            (quarter * length + chunk * LANES, self.samples.min((quarter + 1) * length));
        let real = i32x16::from_fn(simd, |lane| lane as i32).simd_lt(end as i32 - start as i32);
        let values = f32x16::from_slice(simd, &self.values[start..][..LANES]);
        (real.select(values, f32x16::splat(simd, 0.0)), real)
    }
}

/// Calls `take(tf, group, estimates)` for each TF and each group of 16 genes, in whole strips.
/// An estimate is the rounded cosine, or with `absolute` its magnitude, plus the gene's slack. It
/// comes multiplied by `gain`, and added to `base`.
#[inline(always)]
pub(crate) fn estimate<S: Simd, P: AsRef<Rounded>>(
    (simd, setup): (S, Setup),
    [tfs, genes]: [&[P]; 2],
    (gain, base): (f32, f32),
    monitor: &Monitor,
    mut take: impl FnMut(usize, usize, f32x16<S>),
) -> Result<()> {
    let rules = rules_for(setup);
    let signed =
        rules.signed(tfs.len() * LANES, |tf, at| tfs[tf / LANES].as_ref().words[at][tf % LANES]);
    let steps = tfs.iter().flat_map(|pack| pack.as_ref().step.0);
    let steps = &Vec::from_iter(steps.map(|step| step * gain))[..];
    for index in 0..strips(genes.len()) {
        monitor.check()?;
        let (genes, take) = (strip(genes, index).map(P::as_ref), &mut take);
        let mut terms = [[f32x16::splat(simd, 0.0); 2]; TILE];
        for (terms, genes) in terms.iter_mut().zip(genes) {
            *terms = [genes.step.load(simd), genes.slack.load::<_, f32x16<_>>(simd) * gain + base];
        }
        rules.multiply(
            simd,
            &signed,
            genes.map(|genes| &genes.words[..]),
            #[inline(always)]
            move |tf, group, products| {
                let products = if setup.absolute { products.abs() } else { products };
                let (products, [step, slack]) = (products.to_float::<f32x16<_>>(), terms[group]);
                take(tf, index * TILE + group, products.mul_add(step * steps[tf], slack));
            },
        );
    }
    Ok(())
}

/// Writes an upper bound on the cosine of each pair, or with `absolute` on its magnitude.
pub(crate) fn screen<P: AsRef<Rounded>>(
    setup: Setup,
    tfs: &[P],
    genes: &[P],
    bounds: &mut Bounds,
    monitor: &Monitor,
) -> Result<()> {
    dispatch!(setup.level, simd => estimate((simd, setup), [tfs, genes], (1.0, 0.0), monitor, #[inline(always)] |tf, group, estimates| {
        bounds.row(tf)[group] = Lanes::of(estimates + tfs[tf / LANES].as_ref().slack[tf % LANES]);
    }))
}
