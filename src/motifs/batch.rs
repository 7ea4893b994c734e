//! Scoring eight motifs on both strands at once.
//!
//! Each lane of a vector is one motif on one strand. A table gives, for every word of four bases,
//! the sum of four positions' weights in all lanes. So a site of twelve bases costs three loads
//! and two additions for all sixteen, with no shuffle or gather.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::promoters::{LETTERS, WORD, WORDS};
use crate::Instructions;
use crate::simd::{LANES, Lanes};

pub(super) const MOTIFS_AT_ONCE: usize = LANES / 2;
const SITES_AT_ONCE: usize = 4;
const NO_SITE: f32 = f32::NEG_INFINITY;

pub(super) struct Batch {
    /// For the first four positions, the next four, and so on: each word's score.
    tables: Vec<[Lanes<f32>; WORDS]>,
}

impl Batch {
    pub fn new<'a>(motifs: impl Iterator<Item = &'a [[f32; 4]]>) -> Self {
        let other_strand = |motif: &[[f32; 4]]| -> Vec<_> {
            motif.iter().rev().map(|&[a, c, g, t]| [t, g, c, a]).collect()
        };
        let lanes: Vec<_> = motifs.flat_map(|m| [m.to_vec(), other_strand(m)]).collect();
        let table = |first: usize| {
            std::array::from_fn(|word| {
                Lanes::map(&lanes, |motif| {
                    let base = |at: usize| word / LETTERS.pow(at as u32) % LETTERS;
                    let covered = motif.iter().skip(first).take(WORD).enumerate();
                    covered.map(|(at, weights)| *weights.get(base(at)).unwrap_or(&NO_SITE)).sum()
                })
            })
        };
        let longest = lanes.iter().map(Vec::len).max().unwrap_or(0);
        Self { tables: (0..longest).step_by(WORD).map(table).collect() }
    }

    /// Each motif's best score in a promoter.
    pub fn best(&self, instructions: Instructions, words: &[u16]) -> [f32; MOTIFS_AT_ONCE] {
        let lanes = dispatch!(instructions.level, simd => self.best_in_lanes(simd, words));
        std::array::from_fn(|motif| lanes[2 * motif].max(lanes[2 * motif + 1]))
    }

    #[inline(always)]
    fn best_in_lanes<S: Simd>(&self, simd: S, words: &[u16]) -> [f32; LANES] {
        let mut best = f32x16::splat(simd, NO_SITE);
        let reach = (self.tables.len() - 1) * WORD + SITES_AT_ONCE;
        let mut start = 0;
        while let Some(stretch) = words.get(start..start + reach) {
            let mut sums = [f32x16::splat(simd, 0.0); SITES_AT_ONCE];
            for (table, words) in self.tables.iter().zip(stretch.as_chunks::<WORD>().0) {
                for site in 0..SITES_AT_ONCE {
                    sums[site] += table[words[site] as usize].load::<S, f32x16<S>>(simd);
                }
            }
            best = best.max(sums[0].max(sums[1]).max(sums[2].max(sums[3])));
            start += SITES_AT_ONCE;
        }
        // Near the end, only the shorter motifs still fit. Past it, every base is unknown.
        for start in start..words.len() {
            let mut sum = f32x16::splat(simd, 0.0);
            for (at, table) in self.tables.iter().enumerate() {
                let word = words.get(start + at * WORD).map_or(WORDS - 1, |&word| word as usize);
                sum += table[word].load::<S, f32x16<S>>(simd);
            }
            best = best.max(sum);
        }
        best.to_array()
    }
}
