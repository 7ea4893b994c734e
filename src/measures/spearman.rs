//! Spearman's rho: the cosine of the centred mid-ranks.

use fearless_simd::dispatch;

use super::parts::cosine::Rounded;
use super::parts::ranks::{Sorter, rank_product};
use super::parts::ratio::correlation;
use super::{Row, Scorer, Setup};
use crate::simd::prefetch;

pub(crate) struct Spearman {
    setup: Setup,
    sorter: Sorter,
}

pub(crate) struct Profile {
    ranks: Vec<i32>,
    squares: i64,
}

impl Spearman {
    pub fn new(setup: Setup) -> Self {
        Self { setup, sorter: Sorter::new(setup) }
    }
}

impl Scorer for Spearman {
    type Profile<'a> = Profile;
    type Pack = Rounded;
    type Scratch = ();

    const BYTES_PER_SAMPLE: usize = 5;

    fn profiles(&self, rows: Vec<Row>) -> Vec<Profile> {
        self.sorter.map(
            rows,
            #[inline(always)]
            |_, sorted| {
                let ranks = sorted.centred();
                Profile {
                    squares: dispatch!(self.setup.level, simd => rank_product(simd, &ranks, &ranks)),
                    ranks,
                }
            },
        )
    }

    fn score(&self, x: &Profile, y: &Profile, (): &mut ()) -> f64 {
        let product = dispatch!(self.setup.level, simd => rank_product(simd, &x.ranks, &y.ranks));
        correlation(product, x.squares, y.squares)
    }

    fn prefetch(gene: &Profile) {
        prefetch(&gene.ranks);
    }

    fn pack(&self, profiles: &[Profile]) -> Rounded {
        Rounded::new(
            self.setup,
            profiles,
            #[inline(always)]
            |profile, vector| {
                for (value, &rank) in vector.iter_mut().zip(&profile.ranks) {
                    *value = rank as f32;
                }
            },
        )
    }

    fn as_cosines(packs: &[Rounded]) -> Option<&[Rounded]> {
        Some(packs)
    }
}
