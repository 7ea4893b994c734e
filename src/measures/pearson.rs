//! Pearson's r: the cosine of the centred values.

use fearless_simd::{dispatch, prelude::*};

use super::parts::cosine::Rounded;
use super::parts::row::Moments;
use super::{Row, Scorer, Setup};
use crate::simd::{prefetch, sum_over};

pub(crate) struct Pearson {
    setup: Setup,
}

pub(crate) struct Profile<'a> {
    row: Row<'a>,
    moments: Moments,
}

impl Pearson {
    pub fn new(setup: Setup) -> Self {
        Self { setup }
    }
}

impl Scorer for Pearson {
    type Profile<'a> = Profile<'a>;
    type Pack = Rounded;
    type Scratch = ();

    const BYTES_PER_SAMPLE: usize = 9;

    fn profiles<'a>(&self, rows: Vec<Row<'a>>) -> Vec<Profile<'a>> {
        let moments = |row: &Row| dispatch!(self.setup.level, simd => Moments::new(simd, row));
        rows.into_iter().map(|row| Profile { moments: moments(&row), row }).collect()
    }

    fn score(&self, x: &Profile, y: &Profile, (): &mut ()) -> f64 {
        let ((a_scale, a_shift), (b_scale, b_shift)) =
            ((x.row.scale, x.moments.shift), (y.row.scale, y.moments.shift));
        let products = dispatch!(self.setup.level, simd => sum_over(
            simd,
            [&x.row.values, &y.row.values],
            // A scale is a power of two, so it makes no difference whether the steps are fused.
            #[inline(always)]
            |[a, b]| a.mul_add(a_scale, -a_shift) * b.mul_add(b_scale, -b_shift),
        ));
        let (x, y) = (&x.moments, &y.moments);
        let scatter = self.setup.samples as f64 * products - x.sum * y.sum;
        // Squared, the quotient is of exact numbers when the values are counts.
        (scatter * scatter / (x.scatter * y.scatter)).min(1.0).sqrt().copysign(scatter)
    }

    fn prefetch(gene: &Profile) {
        prefetch(&gene.row.values);
    }

    fn pack(&self, profiles: &[Profile]) -> Rounded {
        Rounded::new(
            self.setup,
            profiles,
            #[inline(always)]
            |Profile { row, moments }, vector| moments.centre(row, vector),
        )
    }

    fn as_cosines(packs: &[Rounded]) -> Option<&[Rounded]> {
        Some(packs)
    }
}
