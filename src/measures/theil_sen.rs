//! The Theil-Sen slope, of the values or of their mid-ranks: the median of (yᵢ − yⱼ)/(xᵢ − xⱼ)
//! over the pairs with xᵢ ≠ xⱼ.
//!
//! There is no cheap bound on a median, but there is a cheap test: it is below t if y − t·x falls
//! on more than half of the pairs. So Spearman's rho guesses the best genes, their exact scores
//! set t, and `narrow` tests all other genes against it, in bytes and 64 at a time.

use std::sync::OnceLock;

use fearless_simd::{dispatch, f32x16, i8x64, i32x16, prelude::*, u8x64, u16x32, u32x16};

use super::parts::cosine::{self, Rounded};
use super::parts::median_slope::{Line, Run, Slopes};
use super::parts::ranked::Ranked;
use super::parts::ranks::Sorter;
use super::parts::row::Moments;
use super::{Block, Bounds, Row, Scorer, Setup};
use crate::simd::{Lanes, TILE, prefetch, strip, sum_over};
use crate::{Monitor, Result};

/// The bytes to one unit of spread: about three spreads fit on either side of 0.
const RESOLUTION: f64 = 44.0;

pub(crate) struct TheilSen {
    setup: Setup,
    sorter: Sorter,
    of_ranks: bool,
}

pub(crate) struct Profile {
    line: Line,
    /// What a difference of the line's values is multiplied by in the score.
    unit: f64,
    /// Made when the profile first serves as a TF.
    run: OnceLock<Run>,
}

impl Profile {
    /// The score is the standard slope times the gene's gain over the TF's.
    fn gain(&self) -> f64 {
        self.line.spread * self.unit
    }
}

pub(crate) struct Pack {
    ranks: Rounded,
    /// By sample.
    standard: Vec<Lanes<f32>>,
    gain: Lanes<f64>,
}

impl AsRef<Rounded> for Pack {
    fn as_ref(&self) -> &Rounded {
        &self.ranks
    }
}

impl TheilSen {
    pub fn of_values(setup: Setup) -> Self {
        Self { setup, sorter: Sorter::new(setup), of_ranks: false }
    }

    pub fn of_ranks(setup: Setup) -> Self {
        Self { of_ranks: true, ..Self::of_values(Setup { scaled: false, ..setup }) }
    }

    /// The signs of slope that can enter a list.
    fn signs(&self) -> &'static [f32] {
        if self.setup.absolute { &[1.0, -1.0] } else { &[1.0] }
    }
}

/// The standard slope at which a gene's score reaches `bar`. Too low a value is always safe.
fn slope_at(bar: f64, tf_gain: f64, gene_gain: f64) -> f64 {
    let factor = tf_gain / gene_gain;
    // Near the ends of the range of floats, scores are too coarse to be matched with slopes.
    let is_ordinary = |value: &f64| (1e-305..1e305).contains(value);
    match [bar, tf_gain, gene_gain, factor].iter().all(is_ordinary) {
        true => (bar * factor).min(1e30),
        false => 0.0,
    }
}

impl Scorer for TheilSen {
    type Profile<'a> = Profile;
    type Pack = Pack;
    type Scratch = Slopes;

    const BYTES_PER_SAMPLE: usize = 30;

    fn packs_at_once(_: Setup) -> usize {
        1
    }

    fn profiles(&self, rows: Vec<Row>) -> Vec<Profile> {
        self.sorter.map(rows, #[inline(always)] |row, sorted| dispatch!(self.setup.level, simd => {
            let (values, unit): (Vec<_>, _) = if self.of_ranks {
                (sorted.centred().into_iter().map(f64::from).collect(), 1.0)
            } else {
                let divisor = if self.setup.scaled { Moments::new(simd, &row).scatter.sqrt() } else { row.scale };
                (row.values.iter().map(|value| value * row.scale).collect(), divisor.recip())
            };
            let median = values[sorted.order[values.len() / 2] as usize];
            let spread = sum_over(simd, [&values], #[inline(always)] |[value]| (value - median).abs()) / values.len() as f64;
            let standard = values.iter().map(|value| ((value - median) / spread) as f32).collect();
            let line = Line { ranked: Ranked::new(sorted), values, standard, spread };
            Profile { line, unit, run: OnceLock::new() }
        }))
    }

    fn score(&self, tf: &Profile, gene: &Profile, slopes: &mut Slopes) -> f64 {
        self.score_screened(None, 0.0, tf, gene, slopes)
    }

    fn score_screened(
        &self,
        _: Option<f32>,
        bar: f64,
        tf: &Profile,
        gene: &Profile,
        slopes: &mut Slopes,
    ) -> f64 {
        let (x, y, order) =
            (tf.run.get_or_init(|| Run::new(&tf.line)), &gene.line, tf.line.ranked.order());
        let t = slope_at(bar, tf.gain(), gene.gain()) as f32;
        let [(a, b), (c, d)] = dispatch!(self.setup.level, simd => {
            slopes.load(order, y);
            let mut below = t > 0.0;
            for &sign in self.signs() {
                below = below && slopes.is_below(simd, x, sign, t);
            }
            let many_ties = y.ranked.tied_pairs() > y.ranked.unequal_pairs / 4;
            if below || many_ties && slopes.is_flat(simd, x, order, y) {
                [(0.0, 1.0); 2]
            } else {
                slopes.middle(simd, &tf.line, x, y)
            }
        });
        if self.of_ranks {
            // One division of exact numbers, so that equal fractions give equal scores.
            return (a * d + c * b) / (2.0 * b * d);
        }
        match (a / b + c / d) / 2.0 {
            0.0 => 0.0,
            slope => slope * (gene.unit / tf.unit),
        }
    }

    fn prefetch(gene: &Profile) {
        prefetch(&gene.line.standard);
        prefetch(&gene.line.values);
    }

    fn pack(&self, profiles: &[Profile]) -> Pack {
        let n = self.setup.samples;
        Pack {
            ranks: Rounded::new(
                self.setup,
                profiles,
                #[inline(always)]
                |profile, vector| {
                    for (value, place) in vector.iter_mut().zip(&profile.line.ranked.places) {
                        *value = place.centred(n) as f32;
                    }
                },
            ),
            standard: (0..n)
                .map(|sample| Lanes::map(profiles, |profile| profile.line.standard[sample]))
                .collect(),
            gain: Lanes::map(profiles, Profile::gain),
        }
    }

    fn screen(
        &self,
        tfs: Block<Self>,
        genes: &[Pack],
        guesses: &mut Bounds,
        monitor: &Monitor,
    ) -> Result<()> {
        cosine::screen(self.setup, tfs.packs, genes, guesses, monitor)?;
        for (tf, x) in tfs.profiles.iter().enumerate() {
            let per_gain = x.gain().recip();
            for (guesses, y) in guesses.row(tf).iter_mut().zip(genes) {
                for (guess, gain) in guesses.iter_mut().zip(y.gain.0) {
                    *guess *= ((gain * per_gain) as f32).min(1e30);
                }
            }
        }
        Ok(())
    }

    fn narrow(
        &self,
        tf: &Profile,
        genes: &[Pack],
        bar: f64,
        bounds: &mut [Lanes<f32>],
        monitor: &Monitor,
    ) -> Result<()> {
        let (x, order) = (&tf.line, tf.line.ranked.order());
        let below: Vec<_> =
            order.iter().map(|&sample| x.ranked.places[sample as usize].below as usize).collect();
        let mut positions = vec![0; order.len()];
        for (position, &sample) in order.iter().enumerate() {
            positions[sample as usize] = position;
        }
        let mut residuals = vec![Lanes::default(); order.len()];
        dispatch!(self.setup.level, simd => {
        for (index, bounds) in bounds.chunks_mut(TILE).enumerate() {
                    monitor.check()?;
                    let genes = strip(genes, index);
                    let mut fewest = [u32x16::splat(simd, u32::MAX); TILE];
                    for &sign in self.signs() {
                        // With these weights no term exceeds 2¹⁹, so rounding errors stay far below a byte.
                        let mut weights = [[f32x16::splat(simd, 0.0); 2]; TILE];
                        for ([of_y, of_x], genes) in weights.iter_mut().zip(genes) {
                            let share = genes.gain.map(|gain| RESOLUTION / (1.0 + slope_at(bar, tf.gain(), gain)));
                            *of_y = f32x16::load_array(simd, share.map(|share| share as f32)) * sign;
                            *of_x = f32x16::load_array(simd, share.map(|share| (share - RESOLUTION) as f32));
                        }
                        for (sample, (&x, &position)) in x.standard.iter().zip(&positions).enumerate() {
                            let mut z = [i32x16::splat(simd, 0); TILE];
                            for group in 0..TILE {
                                let y: f32x16<_> = genes[group].standard[sample].load(simd);
                                z[group] = y.mul_add(weights[group][0], weights[group][1] * x).to_int();
                            }
                            residuals[position] = Lanes::of(z[0].saturating_narrow(z[1]).saturating_narrow(z[2].saturating_narrow(z[3])));
                        }
                        for (fewest, falls) in fewest.iter_mut().zip(count_falls(simd, &residuals, &below)) {
                            *fewest = fewest.min(falls);
                        }
                    }
                    for (bound, falls) in bounds.iter_mut().zip(fewest) {
                        let open = bound.load::<_, f32x16<_>>(simd).simd_gt(f32::NEG_INFINITY)
                            & falls.simd_le((x.ranked.unequal_pairs / 2) as u32);
                        *bound = Lanes::of(open.select(f32x16::splat(simd, f32::INFINITY), f32x16::splat(simd, f32::NEG_INFINITY)));
                    }
                }
        Ok(())
        })
    }
}

/// For 64 genes: on how many pairs the residual falls by 2 or more, which rounding cannot explain.
#[inline(always)]
fn count_falls<S: Simd>(
    simd: S,
    residuals: &[Lanes<i8, 64>],
    below: &[usize],
) -> [u32x16<S>; TILE] {
    const AT_ONCE: usize = 4;
    let mut totals = [u32x16::splat(simd, 0); TILE];
    for (ends, below) in residuals.chunks(AT_ONCE).zip(below.chunks(AT_ONCE)) {
        // A spare end is as high as can be, so nothing falls to it.
        let mut raised = [i8x64::splat(simd, i8::MAX); AT_ONCE];
        for (raised, end) in raised.iter_mut().zip(ends) {
            *raised = end.load::<S, i8x64<S>>(simd).saturating_add(1);
        }
        let mut sums = [u16x32::splat(simd, 0); 2];
        for starts in residuals[..below[0]].chunks(u8::MAX.into()) {
            let mut counts = [u8x64::splat(simd, 0); AT_ONCE];
            for start in starts {
                for (count, end) in counts.iter_mut().zip(raised) {
                    *count =
                        end.simd_lt(start.load::<S, i8x64<S>>(simd)).select(*count + 1, *count);
                }
            }
            for count in counts {
                add_widened(&mut sums, count);
            }
        }
        for (&end, &own) in raised.iter().zip(below).skip(1) {
            for starts in residuals[below[0]..own].chunks(u8::MAX.into()) {
                let mut count = u8x64::splat(simd, 0);
                for start in starts {
                    count = end.simd_lt(start.load::<S, i8x64<S>>(simd)).select(count + 1, count);
                }
                add_widened(&mut sums, count);
            }
        }
        for (totals, sum) in totals.as_chunks_mut().0.iter_mut().zip(sums) {
            add_widened(totals, sum);
        }
    }
    totals
}

#[inline(always)]
fn add_widened<S: Simd, V: SimdWiden<S>>(sums: &mut [V::Widened; 2], counts: V) {
    let (low, high) = counts.widen();
    sums[0] += low;
    sums[1] += high;
}
