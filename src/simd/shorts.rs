//! Products in 16 bits. Unlike those of `bytes.rs`, they take the same numbers on every processor.

use fearless_simd::{i16x32, prelude::*, u32x16};

use super::Lanes;

/// How many 16-bit numbers lie side by side in a vector.
pub(crate) const SHORTS: usize = 32;

pub(crate) type Shorts = Lanes<i16, SHORTS>;

/// A 16-bit number that is held twice, as 32 bits are quicker to spread over a vector.
#[derive(Clone, Copy, Default)]
pub(crate) struct Twice(pub u32);

impl Twice {
    /// The largest magnitude of a signed byte with which two products still fit 16 bits.
    pub const BYTE_LIMIT: i8 = 64;

    pub fn new(value: i16) -> Self {
        Self(u32::from(value as u16) * 0x0001_0001)
    }

    #[inline(always)]
    pub fn splat<S: Simd>(self, simd: S) -> i16x32<S> {
        u32x16::splat(simd, self.0).bitcast()
    }
}

/// In each lane, the dot product of its two unsigned bytes with the two signed ones.
#[inline(always)]
pub(crate) fn pair_products<S: Simd>(simd: S, unsigned: i16x32<S>, signed: i16x32<S>) -> i16x32<S> {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    match (simd.level(), Lanes::of(unsigned), Lanes::of(signed)) {
        (fearless_simd::Level::Avx512(avx512), a, b) => {
            return x86::with_avx512(avx512, a, b).load(simd);
        }
        (fearless_simd::Level::Avx2(avx2), a, b) => return x86::with_avx2(avx2, a, b).load(simd),
        _ => {}
    }
    let high = (unsigned.cast_unsigned() >> 8).cast_signed();
    (unsigned & i16x32::splat(simd, 0xff)) * ((signed << 8) >> 8) + high * (signed >> 8)
}

/// The upper 16 bits of each product. The compiler knows the one instruction that does this.
#[inline(always)]
pub(crate) fn upper_products<S: Simd>(simd: S, a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    let (mut a, b) = (a.to_array(), b.to_array());
    for lane in 0..SHORTS {
        a[lane] = ((i32::from(a[lane]) * i32::from(b[lane])) >> 16) as i16;
    }
    i16x32::load_array(simd, a)
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{i16x16, i16x32, kernel, prelude::*};

    use super::{Lanes, Shorts};

    kernel!(
        #[inline(always)]
        pub fn with_avx512(simd: Avx512, a: Shorts, b: Shorts) -> Shorts {
            let (a, b): (i16x32<_>, i16x32<_>) = (a.load(simd), b.load(simd));
            Lanes::of(i16x32::simd_from(simd, _mm512_maddubs_epi16(a.into(), b.into())))
        }
    );

    kernel!(
        #[inline(always)]
        pub fn with_avx2(simd: Avx2, a: Shorts, b: Shorts) -> Shorts {
            let (a, b) =
                (a.load::<_, i16x32<_>>(simd).split(), b.load::<_, i16x32<_>>(simd).split());
            let low = i16x16::simd_from(simd, _mm256_maddubs_epi16(a.0.into(), b.0.into()));
            let high = i16x16::simd_from(simd, _mm256_maddubs_epi16(a.1.into(), b.1.into()));
            Lanes::of(low.combine(high))
        }
    );
}
