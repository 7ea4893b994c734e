//! Counts bits in the words of a tile of TFs and a strip of genes.
//!
//! AVX2 cannot count the bits of a vector, but it looks 32 bytes up in a table of 16 at once. There,
//! the genes' words are spread out to a nibble per byte, and the nibbles of two TFs pick the table.

use fearless_simd::{Level, prelude::*, u8x16, u8x64, u16x32, u32x16};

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

    /// The same, from zero.
    #[inline(always)]
    fn counts<S: Simd>(simd: S, tfs: &[[Self; TILE]], genes: &[Words]) -> Counts<S>
    where
        Self: Sized,
    {
        let mut counts = [[u32x16::splat(simd, 0); TILE]; TILE];
        Self::add_counts(simd, &mut counts, tfs, genes);
        counts
    }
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

/// With AVX2: a byte for each nibble, in the order of [`lay_out`], that says what the TF asks of it.
/// Unless the TF `FLIPS`, its own bits are all 0.
pub(crate) struct Tables<const FLIPS: bool>(u64);

impl<const FLIPS: bool> Question for Tables<FLIPS> {
    #[inline(always)]
    fn new(bits: u32, among: u32) -> Self {
        const LOW: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let nibbles = |word: u32| (u64::from(word >> 4) << 32 | u64::from(word)) & LOW;
        Self(nibbles(bits) << 4 | nibbles(among))
    }

    #[inline(always)]
    fn add_counts<S: Simd>(simd: S, counts: &mut Counts<S>, tfs: &[[Self; TILE]], genes: &[Words]) {
        let genes = genes.chunks(WORDS_PER_BYTE * NIBBLES / TILE);
        for (tfs, genes) in tfs.chunks(WORDS_PER_BYTE).zip(genes) {
            let more = Self::few_counts(simd, tfs, genes);
            for (count, &more) in counts.as_flattened_mut().iter_mut().zip(more.as_flattened()) {
                *count += more;
            }
        }
    }

    #[inline(always)]
    fn counts<S: Simd>(simd: S, tfs: &[[Self; TILE]], genes: &[Words]) -> Counts<S> {
        let (first, rest) = tfs.split_at(tfs.len().min(WORDS_PER_BYTE));
        let mut counts = Self::few_counts(simd, first, genes);
        Self::add_counts(simd, &mut counts, rest, &genes[first.len() * NIBBLES / TILE..]);
        counts
    }
}

impl<const FLIPS: bool> Tables<FLIPS> {
    /// For words whose counts fit a byte.
    ///
    /// A lookup gives one TF's count in the lower half of a byte, and another's in the upper. Three
    /// such add up without a carry. They go into one sum as they are, and into another shifted down.
    #[inline(always)]
    fn few_counts<S: Simd>(simd: S, tfs: &[[Self; TILE]], genes: &[Words]) -> Counts<S> {
        let zero = u8x64::splat(simd, 0);
        let (mut sums, mut shifted) = ([zero; TILE / 2], [zero; TILE / 2]);
        for (tfs, genes) in tfs.iter().zip(genes.as_flattened().as_chunks::<NIBBLES>().0) {
            for nibbles in [0..3, 3..6, 6..NIBBLES] {
                for (pair, [low, high]) in tfs.as_chunks().0.iter().enumerate() {
                    let mut three = zero;
                    for nibble in nibbles.clone() {
                        let genes: u8x64<S> = genes[nibble].load::<S, u32x16<S>>(simd).bitcast();
                        three +=
                            Self::table(simd, low, high, nibble).swizzle_dyn_within_blocks(genes);
                    }
                    sums[pair] += three;
                    shifted[pair] += (three.bitcast::<u16x32<S>>() >> 4).bitcast::<u8x64<S>>();
                }
            }
        }
        let mut counts = [[u32x16::splat(simd, 0); TILE]; TILE];
        for (pair, counts) in counts.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            // The shift also brought each odd byte's lower count into the even byte beside it. That
            // count's last four bits are all that is left of it, and the plain sum has them too.
            let strayed = (sums[pair].bitcast::<u16x32<S>>() >> 4 & 0xf0).bitcast::<u8x64<S>>();
            let high = shifted[pair] - strayed;
            for (counts, bytes) in counts.iter_mut().zip([sums[pair] - (high << 4), high]) {
                for (group, count) in (0..).zip(counts) {
                    *count = bytes.bitcast::<u32x16<S>>() >> (8 * group) & 0xff;
                }
            }
        }
        counts
    }

    #[inline(always)]
    fn table<S: Simd>(simd: S, low: &Self, high: &Self, nibble: usize) -> u8x64<S> {
        let table = |tables: &Lanes<[u8; 16], 256>, choices: u64| {
            let choice = (choices >> (8 * nibble)) as u8;
            u8x64::block_splat(u8x16::load_array_ref(simd, &tables[usize::from(choice)]))
        };
        if FLIPS {
            table(&LOW, low.0) + table(&HIGH, high.0)
        } else {
            table(&BOTH, high.0 << 4 | low.0)
        }
    }
}

/// By the byte of a TF that flips, with its count in the lower half or in the upper.
static LOW: Lanes<[u8; 16], 256> = tables(Some(0));
static HIGH: Lanes<[u8; 16], 256> = tables(Some(4));
/// By the nibbles of two TFs that do not.
static BOTH: Lanes<[u8; 16], 256> = tables(None);

const fn tables(shift: Option<u32>) -> Lanes<[u8; 16], 256> {
    let (mut tables, mut at) = ([[0; 16]; 256], 0usize);
    while at < 256 * 16 {
        let (upper, lower, nibble) = (at >> 8, at >> 4 & 15, at & 15);
        tables[at >> 4][nibble] = match shift {
            Some(shift) => ((nibble ^ upper) & lower).count_ones() << shift,
            None => (nibble & upper).count_ones() << 4 | (nibble & lower).count_ones(),
        } as u8;
        at += 1;
    }
    Lanes(tables)
}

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
