use fearless_simd::{Level, Simd};

use crate::{Error, Result};

/// A set of vector instructions that this processor has. All sets give identical results.
#[derive(Clone, Copy, Debug)]
pub struct Instructions {
    name: &'static str,
    pub(crate) level: Level,
}

impl Instructions {
    /// The sets that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let sets = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", best.as_avx512().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", best.as_avx2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Simd::level)),
            ("portable", Some(Level::baseline())),
        ];
        let usable = |(name, level): (_, Option<_>)| Some(Self { name, level: level? });
        sets.into_iter().filter_map(usable).collect()
    }

    /// The set that the environment variable `TFCOLLAB_SIMD` names, or else the fastest.
    pub fn chosen() -> Result<Self> {
        let available = Self::available();
        let wanted = std::env::var("TFCOLLAB_SIMD").unwrap_or_default();
        let found = available.iter().find(|set| wanted.is_empty() || set.name == wanted);
        found.copied().ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|set| set.name).collect();
            Error::Input(format!(
                "TFCOLLAB_SIMD is {wanted:?}, but this processor has only: {}.",
                names.join(", ")
            ))
        })
    }

    /// `avx512`, `avx2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

pub(crate) fn is_avx512(level: Level) -> bool {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => true,
        _ => false,
    }
}

#[inline(always)]
pub(crate) fn is_avx2(level: Level) -> bool {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => true,
        _ => false,
    }
}
