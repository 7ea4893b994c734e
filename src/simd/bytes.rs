//! Dot products of vectors of bytes, four of which make a word.
//!
//! AVX-512 adds a word's products to a 32-bit sum in one step. Elsewhere 16-bit sums are quicker.
//! Each half of a word then has its own, which is widened after a short run of words.

use std::ops::Range;

use fearless_simd::{Level, i16x32, i32x16, prelude::*, u32x16};

use super::shorts::pair_products;
use super::{Lanes, TILE, is_avx512, tiled};

/// Makes a byte unsigned.
pub(crate) const BYTE_OFFSET: u8 = 128;
/// Longer runs save widening, but leave room only for coarser bytes.
const WORDS_PER_RUN: usize = 16;

/// How vectors of some length are multiplied, and so what their bytes may be.
pub(crate) struct ByteRules {
    /// Whether the sums have 32 bits throughout.
    wide: bool,
    /// The words of each run.
    pub runs: Vec<Range<usize>>,
}

/// The left sides of products, tile by tile.
pub(crate) struct SignedBytes {
    words: Vec<[u32; TILE]>,
    /// What each run's sums start from, which takes the other side's offset off again.
    starts: Vec<[u32; TILE]>,
}

impl ByteRules {
    pub fn new(level: Level, words: usize) -> Self {
        let wide = is_avx512(level);
        let count = if wide { 1 } else { words.div_ceil(WORDS_PER_RUN) };
        let start = |run: usize| run * (words / count) + run.min(words % count);
        Self { wide, runs: (0..count).map(|run| start(run)..start(run + 1)).collect() }
    }

    pub fn words(&self) -> usize {
        self.runs[self.runs.len() - 1].end
    }

    /// No byte may exceed 127 in magnitude. If this holds, neither may the sum of the two
    /// magnitudes in half a word exceed 128.
    pub fn limits_pairs(&self) -> bool {
        !self.wide
    }

    /// The most that the squares of a run's first halves may add up to, and those of its second.
    /// By Cauchy–Schwarz no sum then overflows.
    pub fn most_squares(&self) -> f32 {
        if self.wide { 1e9 } else { i16::MAX.into() }
    }

    /// From `word(vector, index)`, whose bytes have the offset.
    pub fn signed(&self, vectors: usize, word: impl Fn(usize, usize) -> u32) -> SignedBytes {
        let signed = |vector, at| word(vector, at) ^ u32::from_le_bytes([BYTE_OFFSET; 4]);
        let start = |vector, run: usize| {
            let mut totals = [0; 2];
            for at in self.runs[run].clone() {
                let bytes = signed(vector, at).to_le_bytes().map(|byte| i32::from(byte as i8));
                totals = [totals[0] + bytes[0] + bytes[1], totals[1] + bytes[2] + bytes[3]];
            }
            let [low, high] =
                totals.map(|total| total.wrapping_mul(-i32::from(BYTE_OFFSET)) as u32);
            if self.wide { low.wrapping_add(high) } else { low & 0xffff | high << 16 }
        };
        SignedBytes {
            words: tiled(vectors, self.words(), signed),
            starts: tiled(vectors, self.runs.len(), start),
        }
    }

    /// Calls `take(vector, group, products)` for each signed vector and each group of unsigned
    /// ones. The sums may wrap round on the way, as only the last has to fit.
    #[inline(always)]
    pub fn multiply<S: Simd>(
        &self,
        simd: S,
        signed: &SignedBytes,
        groups: [&[Lanes<u32>]; TILE],
        mut take: impl FnMut(usize, usize, i32x16<S>),
    ) {
        let (words, runs) = (self.words(), &self.runs[..]);
        let tiles = signed.words.chunks_exact(words).zip(signed.starts.chunks_exact(runs.len()));
        let tiles = (0..).step_by(TILE).zip(tiles);
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Level::Avx512(avx512) = simd.level() {
            let [a, b, c, d] = groups;
            let groups = [&a[..words], &b[..words], &c[..words], &d[..words]];
            for (first, (signed, starts)) in tiles {
                let mut sums = [[u32x16::splat(simd, 0); TILE]; TILE];
                for (sums, &start) in sums.iter_mut().zip(&starts[0]) {
                    *sums = [u32x16::splat(simd, start); TILE];
                }
                let sums = super::tile(
                    sums,
                    &signed[..words],
                    #[inline(always)]
                    |sum, &own, at, group| {
                        x86::add_products(avx512, Lanes::of(sum), &groups[group][at], own)
                            .load(simd)
                    },
                );
                for (vector, sums) in sums.into_iter().enumerate() {
                    for (group, sum) in sums.into_iter().enumerate() {
                        take(first + vector, group, sum.cast_signed());
                    }
                }
            }
            return;
        }
        for (group, unsigned) in groups.into_iter().enumerate() {
            for (first, (signed, starts)) in tiles.clone() {
                let mut totals = [i32x16::splat(simd, 0); TILE];
                for (run, starts) in runs.iter().zip(starts) {
                    let sums =
                        short_products(simd, starts, &signed[run.clone()], &unsigned[run.clone()]);
                    for (total, sum) in totals.iter_mut().zip(sums) {
                        *total += sum.pairwise_widening_add();
                    }
                }
                for (vector, total) in totals.into_iter().enumerate() {
                    take(first + vector, group, total);
                }
            }
        }
    }
}

/// For each of a tile's signed vectors, the 16-bit sums of the products in each half of a word.
#[inline(always)]
pub(crate) fn short_products<S: Simd>(
    simd: S,
    starts: &[u32; TILE],
    signed: &[[u32; TILE]],
    unsigned: &[Lanes<u32>],
) -> [i16x32<S>; TILE] {
    let mut sums = [i16x32::splat(simd, 0); TILE];
    for (sum, &start) in sums.iter_mut().zip(starts) {
        *sum = u32x16::splat(simd, start).bitcast();
    }
    for (signed, unsigned) in signed.iter().zip(unsigned) {
        let unsigned = unsigned.load::<_, u32x16<_>>(simd).bitcast();
        for (sum, &word) in sums.iter_mut().zip(signed) {
            *sum += pair_products(simd, unsigned, u32x16::splat(simd, word).bitcast());
        }
    }
    sums
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{kernel, prelude::*, u32x16};

    use super::Lanes;

    kernel!(
        #[inline(always)]
        pub fn add_products(
            simd: Avx512,
            sums: Lanes<u32>,
            unsigned: &Lanes<u32>,
            signed: u32,
        ) -> Lanes<u32> {
            let (sums, unsigned): (u32x16<_>, u32x16<_>) = (sums.load(simd), unsigned.load(simd));
            let signed = _mm512_set1_epi32(signed as i32);
            Lanes::of(u32x16::simd_from(
                simd,
                _mm512_dpbusd_epi32(sums.into(), unsigned.into(), signed),
            ))
        }
    );
}
