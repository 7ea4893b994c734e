//! Null copies of the TFs: rows that follow no gene, but share the design of the samples.
//!
//! Components on which a typical gene varies about equally form a band. A null row keeps its TF's
//! sum of squares in each band, and points anywhere within it. Medians over the genes keep a
//! module, which is a minority of them, from getting a band of its own.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use crate::random::{Purpose, Random};
use crate::simd::{Factor, dot, from_sort_key, sort_key};
use crate::whitening::{Dense, damp, each_chunk, rows_mut};
use crate::{Monitor, Result, Rows, Selection, Whitening};

/// How a typical gene lies along each component.
pub(crate) struct Bands {
    onto: Factor,
    back: Factor,
    components: Vec<Typical>,
    count: usize,
}

struct Typical {
    /// The median of the genes' scores.
    centre: f32,
    /// Their median absolute deviation.
    spread: f32,
    band: usize,
}

impl Bands {
    pub fn new(matrix: &dyn Rows, whitening: &Whitening, monitor: &Monitor) -> Result<Self> {
        let (level, axes) = (whitening.level, &whitening.components.axes);
        let (onto, back) = (Factor::new(level, axes.view()), Factor::new(level, axes.t()));
        let varies = |&gene: &usize| whitening.rows.row(gene).iter().any(|&value| value != 0.0);
        let genes: Vec<usize> = (0..matrix.size().0).filter(varies).collect();
        let varying = Selection::new(matrix, Some(&genes), None)?;
        let mut scores = Array2::zeros((genes.len(), axes.ncols()));
        each_chunk(&mut scores, &monitor.part(0.6), |first, scores| {
            let mut damped = Array2::zeros((scores.nrows(), axes.nrows()));
            damp(level, &varying, first, damped.view_mut())?;
            onto.add_to(scores, damped.view(), false);
            Ok(())
        })?;
        let (centres, spreads) = centres_and_spreads(scores.view(), &monitor.part(0.4))?;

        // Wider bands would find larger modules, but call weak batch effects significant.
        let usual = median(&mut Vec::from_iter(spreads.iter().copied().map(sort_key)));
        let octave = |spread: &f32| libm::log2(f64::from(spread / usual)).round() as i32;
        let octaves: Vec<i32> = spreads.iter().map(octave).collect();
        let lowest = octaves.iter().copied().min().unwrap_or(0);
        let typical = |((centre, spread), octave): ((f32, f32), i32)| Typical {
            centre,
            spread,
            band: (octave - lowest) as usize,
        };
        let components: Vec<_> =
            centres.into_iter().zip(spreads).zip(octaves).map(typical).collect();
        let count = components.iter().map(|own| own.band + 1).max().unwrap_or(0);
        Ok(Self { onto, back, components, count })
    }

    /// At most, beside the whitening.
    pub fn bytes_needed((genes, samples): (usize, usize)) -> usize {
        size_of::<f32>() * (genes + 3 * samples) * Whitening::most_components(samples)
    }

    /// The sum of squared standard scores in each band.
    fn squares(&self, scores: &[f32]) -> Vec<f64> {
        let mut squares = vec![0.0; self.count];
        let mut scores = scores.iter();
        // Neighbours mostly share their band, and a sum in a register is the quicker.
        for run in self.components.chunk_by(|a, b| a.band == b.band) {
            let standard =
                run.iter().zip(&mut scores).map(|(own, score)| (score - own.centre) / own.spread);
            squares[run[0].band] += f64::from(standard.map(|score| score * score).sum::<f32>());
        }
        squares
    }

    /// Rescales each band of `scores` to the sums of squares in `target`.
    fn fit(&self, scores: &mut [f32], target: &[f64]) {
        let gain = |(has, wants): (f64, &f64)| (wants / has.max(1e-12)).sqrt() as f32;
        let gains: Vec<f32> = self.squares(scores).into_iter().zip(target).map(gain).collect();
        for (own, score) in self.components.iter().zip(scores) {
            *score = own.centre + (*score - own.centre) * gains[own.band];
        }
    }
}

/// Each column's median, and median absolute deviation.
fn centres_and_spreads(scores: ArrayView2<f32>, monitor: &Monitor) -> Result<(Vec<f32>, Vec<f32>)> {
    // These share the cache lines that they are read from.
    const COLUMNS_AT_ONCE: usize = 16;
    let of_few = |scores: ArrayView2<f32>| {
        let mut columns = vec![vec![0; scores.nrows()]; scores.ncols()];
        for (gene, row) in scores.rows().into_iter().enumerate() {
            columns.iter_mut().zip(row).for_each(|(keys, &score)| keys[gene] = sort_key(score));
        }
        let of_one = |mut keys: Vec<i32>| {
            let centre = median(&mut keys);
            keys.iter_mut().for_each(|key| *key = sort_key((from_sort_key(*key) - centre).abs()));
            (centre, median(&mut keys).max(1e-9))
        };
        let found: Vec<_> = columns.into_iter().map(of_one).collect();
        monitor.advance(found.len()).map(|()| found)
    };
    monitor.plan(scores.ncols());
    let groups: Vec<_> = scores.axis_chunks_iter(Axis(1), COLUMNS_AT_ONCE).collect();
    let found: Vec<_> = groups.into_par_iter().map(of_few).collect::<Result<_>>()?;
    Ok(found.into_iter().flatten().unzip())
}

fn median(keys: &mut [i32]) -> f32 {
    let count = keys.len();
    if count == 0 {
        return 0.0;
    }
    let (below, &mut upper, _) = keys.select_nth_unstable(count / 2);
    let lower = below.iter().copied().max().filter(|_| count.is_multiple_of(2)).unwrap_or(upper);
    (from_sort_key(lower) + from_sort_key(upper)) / 2.0
}

/// Draws null copies of some TFs.
pub(crate) struct Null<'a> {
    whitening: &'a Whitening,
    bands: &'a Bands,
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
        Ok(Self { whitening, bands, tfs: tfs.into_iter().flatten().collect() })
    }

    /// A row for each TF, damped but not yet whitened. It depends on `seed` and `number` alone.
    pub fn draw(&self, seed: u64, number: u64, monitor: &Monitor) -> Result<Array2<f32>> {
        let Bands { onto, components, .. } = self.bands;
        let partial = self.whitening.components.rest.is_some();
        let mut copy = match partial {
            true => self.blends(Random::new(Purpose::NullRest, &[seed, number]), monitor)?,
            false => Array2::zeros((self.tfs.len(), self.whitening.size().1)),
        };
        each_chunk(&mut copy, monitor, |first, mut rows| {
            let tfs = &self.tfs[first..][..rows.nrows()];
            let mut drawn = Array2::zeros((tfs.len(), components.len()));
            for (tf, scores) in (first as u64..).zip(rows_mut(&mut drawn.view_mut())) {
                Random::new(Purpose::NullRow, &[seed, number, tf]).fill_normal(scores);
                let placed = scores.iter_mut().zip(components);
                placed.for_each(|(score, own)| *score = own.centre + own.spread * *score);
            }
            let blended = partial.then(|| Dense(onto.after(rows.view())));
            self.fit(tfs, rows.view_mut(), drawn, blended);
            // The TF's own values in that order bring back its zeros and spikes, but blur the bands.
            for (row, kept) in rows_mut(&mut rows).zip(tfs) {
                if let Some(kept) = kept {
                    rising(row).zip(&kept.values).for_each(|(sample, &value)| row[sample] = value);
                }
            }
            let dealt = onto.after(rows.view());
            self.fit(tfs, rows, dealt.clone(), partial.then_some(Dense(dealt)));
            Ok(())
        })?;
        Ok(copy)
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
        let mut view = scores.view_mut();
        for (at, (row, scores)) in rows_mut(&mut rows).zip(rows_mut(&mut view)).enumerate() {
            let mut gain = 0.0;
            match &tfs[at] {
                None => scores.fill(0.0),
                Some(kept) => self.bands.fit(scores, &kept.bands),
            }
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

/// The samples by rising value.
pub(super) fn rising(row: &[f32]) -> impl Iterator<Item = usize> + use<> {
    let key = |(&value, sample)| i64::from(sort_key(value)) << 32 | sample;
    let mut keys: Vec<i64> = row.iter().zip(0i64..).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize)
}
