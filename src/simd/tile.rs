//! The inner loop of a matrix product, with the multiplication left open.

use fearless_simd::{prelude::*, u32x16};

/// A tile is 4 TFs by a strip of 4 groups of genes; its sums fill half of AVX-512's registers.
pub(crate) const TILE: usize = 4;

pub(crate) fn strips(groups: usize) -> usize {
    groups.div_ceil(TILE)
}

/// The groups of one strip. The last strip repeats a group to fill up.
#[inline(always)]
pub(crate) fn strip<T>(groups: &[T], index: usize) -> [&T; TILE] {
    std::array::from_fn(|i| &groups[(index * TILE + i).min(groups.len() - 1)])
}

/// Lays out `word(tf, index)` in the order that `tile` reads: `words` entries for each 4 TFs.
pub(crate) fn tiled<T>(
    tfs: usize,
    words: usize,
    word: impl Fn(usize, usize) -> T,
) -> Vec<[T; TILE]> {
    let mut tiles = Vec::with_capacity(tfs.div_ceil(TILE) * words);
    for first in (0..tfs).step_by(TILE) {
        tiles.extend((0..words).map(|index| std::array::from_fn(|tf| word(first + tf, index))));
    }
    tiles
}

/// Folds `step(sum, tf_word, word, group)` into `sums[tf][group]`, word by word.
#[inline(always)]
pub(crate) fn tile<S: Simd, T>(
    mut sums: [[u32x16<S>; TILE]; TILE],
    tfs: &[[T; TILE]],
    step: impl Fn(u32x16<S>, &T, usize, usize) -> u32x16<S>,
) -> [[u32x16<S>; TILE]; TILE] {
    if S::u32s::LEN == 16 {
        for (word, tfs) in tfs.iter().enumerate() {
            for (sums, tf) in sums.iter_mut().zip(tfs) {
                for (group, sum) in sums.iter_mut().enumerate() {
                    *sum = step(*sum, tf, word, group);
                }
            }
        }
    } else {
        // Narrower registers hold the sums of one group only. A compiler that knew which would keep
        // the others' in registers too, and push the busy ones out.
        for group in (0..TILE).map(|group| std::hint::black_box(group) % TILE) {
            let mut own = [sums[0][group], sums[1][group], sums[2][group], sums[3][group]];
            for (word, tfs) in tfs.iter().enumerate() {
                for (sum, tf) in own.iter_mut().zip(tfs) {
                    *sum = step(*sum, tf, word, group);
                }
            }
            for (sums, own) in sums.iter_mut().zip(own) {
                sums[group] = own;
            }
        }
    }
    sums
}
