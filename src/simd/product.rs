//! Matrix products in single precision, with the same last bit on every processor.
//!
//! A library's product would fuse and order its sums to suit the processor. Here each entry is
//! summed in one order and always fused, wherever its row lies, so equal rows give equal results.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{LANES, Lanes, TILE, tile, tiled};

/// The columns of one strip.
const WIDE: usize = TILE * LANES;
/// This many rows of a strip stay in the first-level cache.
const DEEP: usize = 96;

/// The right side of products, laid out strip by strip.
pub(crate) struct Factor {
    level: Level,
    depth: usize,
    width: usize,
    strips: Vec<[Lanes<f32>; TILE]>,
}

impl Factor {
    pub fn new(level: Level, matrix: ArrayView2<f32>) -> Self {
        let (depth, width) = matrix.dim();
        let mut strips = vec![[Lanes::default(); TILE]; width.div_ceil(WIDE) * depth];
        for (at, row) in matrix.as_standard_layout().rows().into_iter().enumerate() {
            for (group, values) in row.to_slice().unwrap_or_default().chunks(LANES).enumerate() {
                let lanes = &mut strips[group / TILE * depth + at][group % TILE];
                lanes[..values.len()].copy_from_slice(values);
            }
        }
        Self { level, depth, width, strips }
    }

    /// `left` times this.
    pub fn after(&self, left: ArrayView2<f32>) -> Array2<f32> {
        let mut product = Array2::zeros((left.nrows(), self.width));
        self.add_to(product.view_mut(), left, false);
        product
    }

    /// Adds `left` times this to `sums`. With `lower`, what lies above the diagonal may be left out.
    pub fn add_to(&self, mut sums: ArrayViewMut2<f32>, left: ArrayView2<f32>, lower: bool) {
        let (rows, width) = (left.nrows(), self.width);
        assert_eq!((left.ncols(), sums.dim()), (self.depth, (rows, width)));
        let sums = sums.as_slice_mut().expect("the rows of the sums lie end to end");
        for top in (0..self.depth).step_by(DEEP) {
            let depth = DEEP.min(self.depth - top);
            let tiles = tiled(rows, depth, |row, at| left[[row.min(rows - 1), top + at]]);
            dispatch!(self.level, simd => for start in (0..width).step_by(WIDE) {
                let strip = &self.strips[start / WIDE * self.depth + top..][..depth];
                let tiles = (0..).step_by(TILE).zip(tiles.chunks_exact(depth));
                for (first, own) in tiles.skip(if lower { start / TILE } else { 0 }) {
                    let zeros = [[u32x16::splat(simd, 0); TILE]; TILE];
                    let found = tile(zeros, &own[..depth], #[inline(always)] |sum, &value, at, group| {
                        let column: f32x16<_> = strip[at][group].load(simd);
                        column.mul_add_precise(value, f32x16::from_bits(sum)).to_bits()
                    });
                    let mut terms = [[[0; LANES]; TILE]; TILE];
                    for (terms, found) in terms.as_flattened_mut().iter_mut().zip(found.as_flattened()) {
                        *terms = found.to_array();
                    }
                    for (sums, terms) in sums[first * width..].chunks_exact_mut(width).zip(&terms) {
                        for (sum, &term) in sums[start..].iter_mut().zip(terms.as_flattened()) {
                            *sum += f32::from_bits(term);
                        }
                    }
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Instructions;

    #[test]
    fn products_of_small_integers_are_exact_for_any_shape() {
        let matrix = |shape| Array2::from_shape_fn(shape, |(i, j)| ((7 * i + j * j) % 11) as f32);
        for set in Instructions::available() {
            for (rows, depth, width) in [(1, 1, 1), (5, 0, 3), (3, 4, 0), (70, 200, 131)] {
                let (left, right) = (matrix((depth, rows)), matrix((depth, width)));
                let product = Factor::new(set.level, right.view()).after(left.t());
                assert_eq!(product, left.t().dot(&right));
            }
        }
    }
}
