//! Null copies of the TFs: rows that follow no gene, but share the design of the samples.
//!
//! A null row keeps its TF's sum of squares in each of the [`Bands`], and points anywhere within it.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use super::Bands;
use crate::measures::{Row, Setup, Sorter};
use crate::random::{Purpose, Random};
use crate::simd::{LANES, dot};
use crate::whitening::{Dense, damp, each_chunk, rows_mut};
use crate::{Monitor, Result, Rows, Whitening};

/// Draws null copies of some TFs.
pub(crate) struct Null<'a> {
    whitening: &'a Whitening,
    bands: &'a Bands,
    sorter: Sorter,
    /// `None` for a constant TF, which stays constant.
    tfs: Vec<Option<Kept>>,
}

/// What a null row keeps of its TF.
struct Kept {
    /// The damped values, rising.
    values: Vec<f32>,
    bands: Vec<f64>,
    /// The sum of squares outside the components.
    rest: f32,
}

impl<'a> Null<'a> {
    pub fn new(whitening: &'a Whitening, bands: &'a Bands, tfs: &dyn Rows) -> Result<Self> {
        const TFS_AT_ONCE: usize = 64;
        let (count, samples) = tfs.size();
        let of_few = |first: usize| {
            let mut damped = Array2::zeros((TFS_AT_ONCE.min(count - first), samples));
            damp(whitening.level, tfs, first, damped.view_mut())?;
            let (scores, damped) = (Dense(bands.onto.after(damped.view())), Dense(damped));
            let kept = |tf| {
                let (mut values, scores) = (damped.row(tf).to_vec(), scores.row(tf));
                let rest = outside(&values, scores);
                values.sort_unstable_by(f32::total_cmp);
                (values[0] < 0.0).then(|| Kept { values, bands: bands.squares(scores), rest })
            };
            Ok((0..damped.size().0).map(kept).collect())
        };
        let firsts = (0..count).into_par_iter().step_by(TFS_AT_ONCE);
        let tfs: Vec<Vec<_>> = firsts.map(of_few).collect::<Result<_>>()?;
        let sorter =
            Sorter::new(Setup { level: whitening.level, samples, scaled: true, absolute: false });
        Ok(Self { whitening, bands, sorter, tfs: tfs.into_iter().flatten().collect() })
    }

    /// A row for each TF, damped but not yet whitened. It depends on `seed` and `number` alone.
    pub fn draw(&self, seed: u64, number: u64, monitor: &Monitor) -> Result<Array2<f32>> {
        let partial = self.whitening.components.rest.is_some();
        let mut copy = match partial {
            true => self.blends(Random::new(Purpose::NullRest, &[seed, number]), monitor)?,
            false => Array2::zeros((self.tfs.len(), self.whitening.size().1)),
        };
        each_chunk(&mut copy, monitor, |first, mut rows| {
            let (tfs, dealt) = self.deal([seed, number], first, rows.view_mut());
            self.fit(tfs, rows, dealt.clone(), partial.then_some(Dense(dealt)));
            Ok(())
        })?;
        Ok(copy)
    }

    /// The same rows, whitened, in the basis of the components. All of those must have been sought.
    pub fn draw_coordinates(
        &self,
        seed: u64,
        number: u64,
        monitor: &Monitor,
    ) -> Result<Array2<f32>> {
        let mut copy = Array2::zeros((self.tfs.len(), self.bands.centres.len()));
        each_chunk(&mut copy, monitor, |first, mut scores| {
            let mut rows = Array2::zeros((scores.nrows(), self.whitening.size().1));
            let (tfs, dealt) = self.deal([seed, number], first, rows.view_mut());
            scores.assign(&dealt);
            self.fit_bands(tfs, scores.view_mut());
            self.whitening.apply_to_scores(scores);
            Ok(())
        })?;
        Ok(copy)
    }

    /// Draws `rows` for the TFs from `first` on, and deals out each TF's own values in their order.
    /// That brings back its zeros and spikes, but blurs the bands. Returns those TFs and the scores.
    fn deal(
        &self,
        [seed, number]: [u64; 2],
        first: usize,
        mut rows: ArrayViewMut2<f32>,
    ) -> (&[Option<Kept>], Array2<f32>) {
        let Bands { onto, centres, spreads, .. } = self.bands;
        let tfs = &self.tfs[first..][..rows.nrows()];
        let mut drawn = Array2::zeros((tfs.len(), centres.len()));
        for (tf, scores) in (first as u64..).zip(rows_mut(&mut drawn.view_mut())) {
            Random::new(Purpose::NullRow, &[seed, number, tf]).fill_normal(scores);
            let placed = scores.iter_mut().zip(centres.iter().zip(spreads));
            placed.for_each(|(score, (centre, spread))| *score = centre + spread * *score);
        }
        let blended = self.whitening.components.rest.map(|_| Dense(onto.after(rows.view())));
        self.fit(tfs, rows.view_mut(), drawn, blended);
        let orders = self.rising(rows.view());
        for ((row, kept), rising) in rows_mut(&mut rows).zip(tfs).zip(orders) {
            let values = kept.iter().flat_map(|kept| &kept.values);
            rising
                .into_iter()
                .zip(values)
                .for_each(|(sample, &value)| row[sample as usize] = value);
        }
        (tfs, onto.after(rows.view()))
    }

    /// Each row's samples by rising value.
    pub fn rising(&self, rows: ArrayView2<f32>) -> Vec<Vec<u32>> {
        let checked = |row: ArrayView1<f32>| {
            let values = row.to_slice().unwrap_or_default().iter().map(|&value| f64::from(value));
            let varying = Row::new(self.whitening.level, values.collect()).ok().flatten();
            varying.unwrap_or_else(|| Row::stand_in(row.len()))
        };
        let sort = |few: ArrayView2<f32>| {
            self.sorter.map(few.rows().into_iter().map(checked).collect(), |_, sorted| {
                sorted.order.clone()
            })
        };
        rows.axis_chunks_iter(Axis(0), LANES).flat_map(sort).collect()
    }

    fn fit_bands(&self, tfs: &[Option<Kept>], mut scores: ArrayViewMut2<f32>) {
        for (tf, scores) in tfs.iter().zip(rows_mut(&mut scores)) {
            match tf {
                None => scores.fill(0.0),
                Some(kept) => self.bands.fit(scores, &kept.bands),
            }
        }
    }

    /// Gives `rows` the `scores`, fitted to each TF's bands. If their `present` scores are given,
    /// they keep what lies outside the components, which is fitted as one more band.
    fn fit(
        &self,
        tfs: &[Option<Kept>],
        mut rows: ArrayViewMut2<f32>,
        mut scores: Array2<f32>,
        present: Option<Dense>,
    ) {
        self.fit_bands(tfs, scores.view_mut());
        let mut view = scores.view_mut();
        for (at, (row, scores)) in rows_mut(&mut rows).zip(rows_mut(&mut view)).enumerate() {
            let mut gain = 0.0;
            if let (Some(kept), Some(present)) = (&tfs[at], &present) {
                let (present, rest) = (present.row(at), outside(row, present.row(at)));
                gain = if rest > 0.0 { (kept.rest / rest).sqrt() } else { 0.0 };
                scores.iter_mut().zip(present).for_each(|(score, had)| *score -= gain * had);
            }
            row.iter_mut().for_each(|value| *value *= gain);
        }
        self.bands.back.add_to(rows, scores.view(), false);
    }

    /// For each TF, the sum of all genes with random signs.
    ///
    /// Outside the leading components the samples still have structure, such as hundreds of sets
    /// of replicates. These sums share it, which independent noise would not. The genes are dealt
    /// into piles, and a Walsh-Hadamard transform gives as many sums as there are piles.
    fn blends(&self, mut random: Random, monitor: &Monitor) -> Result<Array2<f32>> {
        let (genes, samples) = self.whitening.size();
        let piles = self.tfs.len().next_power_of_two();
        let mut dealt: Vec<_> = (0..genes).map(|gene| (gene, random.sign())).collect();
        random.shuffle(&mut dealt);
        let mut sums = Array2::zeros((piles, samples));
        each_chunk(&mut sums, &monitor.part(0.0), |first, mut sums| {
            for (pile, sums) in (first..).zip(rows_mut(&mut sums)) {
                for &(gene, sign) in dealt.iter().skip(pile).step_by(piles) {
                    let terms = sums.iter_mut().zip(self.whitening.rows.row(gene));
                    terms.for_each(|(sum, value)| *sum += sign * value);
                }
            }
            Ok(())
        })?;
        let all = sums.as_slice_mut().expect("the rows lie end to end");
        for half in (0..piles.ilog2()).map(|step| samples << step) {
            all.par_chunks_mut(2 * half).for_each(|both| {
                let (ours, theirs) = both.split_at_mut(half);
                ours.iter_mut().zip(theirs).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            });
        }
        Ok(sums.slice(s![..self.tfs.len(), ..]).to_owned())
    }
}

/// A row's sum of squares outside the components, or 0 if that is only rounding.
fn outside(row: &[f32], scores: &[f32]) -> f32 {
    let all = dot(row, row);
    Some(all - dot(scores, scores)).filter(|&rest| rest > 1e-5 * all).unwrap_or(0.0)
}
