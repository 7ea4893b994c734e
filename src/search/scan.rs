//! Finds the highest of one TF's bounds.

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};

use crate::simd::{LANES, Lanes, TILE, each_bit};

#[derive(Default)]
pub(super) struct Scanner {
    maxima: Vec<Lanes<f32>>,
    masks: Vec<u64>,
}

impl Scanner {
    /// A value that `count` bounds reach, and few more; 0 if not that many are positive.
    ///
    /// The bounds are dealt into several times `count` piles, and only each pile's largest is
    /// looked at.
    pub fn threshold(&mut self, level: Level, bounds: &[Lanes<f32>], count: usize) -> f32 {
        let depth = (bounds.len() * LANES / (count * 5)).max(1);
        self.maxima.resize(bounds.len().div_ceil(depth), Lanes::default());
        dispatch!(level, simd => {
            for (largest, piles) in self.maxima.iter_mut().zip(bounds.chunks(depth)) {
                let mut top = f32x16::splat(simd, 0.0);
                for bound in piles {
                    top = top.max(bound.load::<_, f32x16<_>>(simd));
                }
                *largest = Lanes::of(top);
            }
            // Positive floats are ordered as their bits are, so the leading bits are found in turn.
            let mut bits = 0;
            for bit in (14..31).rev() {
                let trial = bits | 1 << bit;
                let mut reached = 0;
                for largest in &self.maxima {
                    let largest: i32x16<_> = largest.load::<_, f32x16<_>>(simd).bitcast();
                    reached += largest.simd_ge(trial).to_bitmask().count_ones() as usize;
                }
                bits = std::hint::select_unpredictable(reached >= count, trial, bits);
            }
            f32::from_bits(bits as u32)
        })
    }

    /// Appends the positions of the bounds that reach `floor`.
    pub fn reaching(
        &mut self,
        level: Level,
        bounds: &[Lanes<f32>],
        floor: f32,
        found: &mut Vec<u32>,
    ) {
        self.masks.resize(bounds.len() / TILE, 0);
        dispatch!(level, simd => {
            for (mask, strip) in self.masks.iter_mut().zip(bounds.as_chunks::<TILE>().0) {
                *mask = 0;
                for (group, bound) in strip.iter().enumerate() {
                    *mask |= bound.load::<_, f32x16<_>>(simd).simd_ge(floor).to_bitmask() << (group * LANES);
                }
            }
            each_bit(&self.masks, #[inline(always)] |strip, lane| found.push((strip * TILE * LANES + lane) as u32));
        });
    }
}
