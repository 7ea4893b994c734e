//! Pearson's r: the cosine of the centred values.

use fearless_simd::dispatch;

use super::parts::cosine::{self, Rounded};
use super::parts::row::Moments;
use super::{Block, Bounds, Row, Scorer, Setup};
use crate::simd::{prefetch, sum_over};
use crate::{Monitor, Result};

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

    fn packs_at_once(setup: Setup) -> usize {
        cosine::packs_at_once(Self::is_long(setup))
    }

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
            #[inline(always)]
            |[a, b]| (a * a_scale - a_shift) * (b * b_scale - b_shift),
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

    fn screen(
        &self,
        tfs: Block<Self>,
        genes: &[Rounded],
        bounds: &mut Bounds,
        monitor: &Monitor,
    ) -> Result<()> {
        cosine::screen(self.setup, tfs.packs, genes, bounds, monitor)
    }
}
