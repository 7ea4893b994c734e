//! Vector building blocks, written once and compiled for each instruction set.
//!
//! Kernels use 512-bit types throughout, which narrower processors split into registers of their
//! own width. So floating-point sums are taken in one order everywhere.

mod bytes;
mod instructions;
mod positions;
mod prefetch;
mod product;
mod shorts;
mod single;
mod sort;
mod sums;
mod tile;

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;

pub(crate) use bytes::{BYTE_OFFSET, ByteRules, short_products};
pub use instructions::Instructions;
pub(crate) use instructions::{is_avx2, is_avx512};
pub(crate) use positions::{each_bit, positions};
pub(crate) use prefetch::prefetch;
pub(crate) use product::Factor;
pub(crate) use shorts::{SHORTS, Shorts, Twice, upper_products};
pub(crate) use single::{asinh, dot, from_sort_key, ln, sort_key, sum_of};
pub(crate) use sort::SortingNetwork;
pub(crate) use sums::sum_over;
pub(crate) use tile::{TILE, strip, strips, tile, tiled};

/// How many profiles lie side by side in a vector.
pub(crate) const LANES: usize = 16;

/// The values of one vector, aligned for loading: mostly, one for each of 16 profiles.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Lanes<T, const N: usize = LANES>(pub [T; N]);

impl<T: Copy + Default, const N: usize> Default for Lanes<T, N> {
    fn default() -> Self {
        Self([T::default(); N])
    }
}

impl<T: Copy, const N: usize> Lanes<T, N> {
    #[inline(always)]
    pub fn load<S: Simd, V: SimdBase<S, Array = [T; N]>>(&self, simd: S) -> V {
        V::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(vector: impl SimdBase<S, Array = [T; N]>) -> Self {
        Self(vector.to_array())
    }
}

impl<T: Copy + Default> Lanes<T> {
    /// One value per item; spare lanes hold the default.
    pub fn map<I>(items: &[I], value: impl Fn(&I) -> T) -> Self {
        Self(std::array::from_fn(|lane| items.get(lane).map_or_else(T::default, &value)))
    }
}

impl<T, const N: usize> Deref for Lanes<T, N> {
    type Target = [T; N];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Lanes<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
