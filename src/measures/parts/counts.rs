//! Counts bits in the words of a tile of TFs and a strip of genes.
//!
//! AVX2 cannot count the bits of a vector, but it looks 32 bytes up in a table of 16 at once. There,
//! the genes' words are spread out to a nibble per byte, and each nibble of a TF picks the table.

use fearless_simd::{Level, prelude::*, u8x16, u8x64, u32x16};

use super::comparisons::Words;
use crate::simd::{Lanes, TILE, is_avx2, tile};

const NIBBLES: usize = 8;
/// The counts of this many words fit a byte.
const WORDS_PER_BYTE: usize = 7;

/// A TF's word: among some of a gene's 32 bits, it asks for those that differ from its own.
pub(crate) trait Question {
    fn new(bits: u32, among: u32) -> Self;

    /// Adds, for each TF and gene, the bits that the TF asks for in all of its words.
    fn add_counts<S: Simd>(simd: S, counts: &mut Counts<S>, tfs: &[[Self; TILE]], genes: &[Words])
    where
        Self: Sized;
}

type Counts<S> = [[u32x16<S>; TILE]; TILE];

/// For a TF whose own bits are all 0.
pub(crate) struct Among(u32);

impl Question for Among {
    fn new(_: u32, among: u32) -> Self {
        Self(among)
    }

    #[inline(always)]
    fn add_counts<S: Simd>(simd: S, counts: &mut Counts<S>, tfs: &[[Self; TILE]], genes: &[Words]) {
        count_bits(
            simd,
            counts,
            tfs,
            genes,
            #[inline(always)]
            |tf, genes| genes & tf.0,
        );
    }
}

pub(crate) struct Differing([u32; 2]);

impl Question for Differing {
    fn new(bits: u32, among: u32) -> Self {
        Self([bits, among])
    }

    #[inline(always)]
    fn add_counts<S: Simd>(simd: S, counts: &mut Counts<S>, tfs: &[[Self; TILE]], genes: &[Words]) {
        count_bits(
            simd,
            counts,
            tfs,
            genes,
            #[inline(always)]
            |&Self([bits, among]), genes| (genes ^ bits) & among,
        );
    }
}

#[inline(always)]
fn count_bits<S: Simd, Q>(
    simd: S,
    counts: &mut Counts<S>,
    tfs: &[[Q; TILE]],
    genes: &[Words],
    asked: impl Fn(&Q, u32x16<S>) -> u32x16<S>,
) {
    let genes = &genes[..tfs.len()];
    *counts = tile(
        *counts,
        tfs,
        #[inline(always)]
        |count, tf, word, group| count + asked(tf, genes[word][group].load(simd)).count_ones(),
    );
}

/// With AVX2: the table for each nibble, in the order of [`lay_out`].
pub(crate) struct Tables([u8; NIBBLES]);

impl Question for Tables {
    #[inline(always)]
    fn new(bits: u32, among: u32) -> Self {
        const LOW: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let nibbles = |word: u32| (u64::from(word >> 4) << 32 | u64::from(word)) & LOW;
        Self((nibbles(among) << 4 | nibbles(bits)).to_le_bytes())
    }

    #[inline(always)]
    fn add_counts<S: Simd>(simd: S, counts: &mut Counts<S>, tfs: &[[Self; TILE]], genes: &[Words]) {
        let genes = genes.as_flattened().as_chunks::<NIBBLES>().0;
        for (tfs, genes) in tfs.chunks(WORDS_PER_BYTE).zip(genes.chunks(WORDS_PER_BYTE)) {
            let mut bytes = [u8x64::splat(simd, 0); TILE];
            for (tfs, genes) in tfs.iter().zip(genes) {
                for (nibble, genes) in genes.iter().enumerate() {
                    let genes: u8x64<S> = genes.load::<S, u32x16<S>>(simd).bitcast();
                    for (bytes, tf) in bytes.iter_mut().zip(tfs) {
                        let table = u8x16::load_array_ref(simd, &TABLES[usize::from(tf.0[nibble])]);
                        *bytes += u8x64::block_splat(table).swizzle_dyn_within_blocks(genes);
                    }
                }
            }
            for (counts, bytes) in counts.iter_mut().zip(bytes) {
                for (group, count) in (0..).zip(counts) {
                    *count += bytes.bitcast::<u32x16<S>>() >> (8 * group) & 0xff;
                }
            }
        }
    }
}

static TABLES: Lanes<[u8; 16], 256> = {
    let (mut tables, mut at) = ([[0; 16]; 256], 0);
    while at < 256 * 16 {
        let (among, flipped, nibble) = (at >> 8, at >> 4 & 15, at & 15);
        tables[at >> 4][nibble] = ((nibble ^ flipped) & among).count_ones() as u8;
        at += 1;
    }
    Lanes(tables)
};

/// The entries that each of the genes' words takes once they are [laid out](lay_out).
#[inline(always)]
pub(crate) fn entries_per_word(level: Level) -> usize {
    if is_avx2(level) { NIBBLES / TILE } else { 1 }
}

/// Readies the genes' words for [`Question::add_counts`].
#[inline(always)]
pub(crate) fn lay_out<S: Simd>(simd: S, words: &mut Vec<Words>) {
    if !is_avx2(simd.level()) {
        return;
    }
    let count = words.len();
    words.resize(count * NIBBLES / TILE, Words::default());
    for at in (0..count).rev() {
        let groups = words[at];
        for (nibble, spread) in
            words.as_flattened_mut()[at * NIBBLES..][..NIBBLES].iter_mut().enumerate()
        {
            // The lower nibbles of the four bytes come first.
            let shift = (nibble % 4 * 8 + nibble / 4 * 4) as u32;
            // Each group gets one byte of the lanes.
            let mut bytes = u32x16::splat(simd, 0);
            for (group, word) in (0..).zip(&groups) {
                bytes |= (word.load::<S, u32x16<S>>(simd) >> shift & 15) << (8 * group);
            }
            *spread = Lanes::of(bytes);
        }
    }
}
