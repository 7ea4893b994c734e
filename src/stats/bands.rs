//! The design of the samples, as a typical gene shows it.
//!
//! Components on which a typical gene varies about equally form a band. Medians over the genes keep
//! a module, which is a minority of them, from getting a band of its own.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::simd::{Factor, from_sort_key, prefetch, sort_key};
use crate::whitening::{Dense, damp, each_chunk};
use crate::{Monitor, Result, Rows, Whitening};

/// How a typical gene lies along each component.
pub(crate) struct Bands {
    pub(super) onto: Factor,
    pub(super) back: Factor,
    /// The median of the genes' scores.
    pub(super) centres: Vec<f32>,
    /// Their median absolute deviation.
    pub(super) spreads: Vec<f32>,
    /// Neighbours mostly share their band. Each run of them, with its band.
    runs: Vec<(Range<usize>, usize)>,
    count: usize,
    /// Unless only the leading components were sought.
    pub(super) coordinates: Option<Coordinates>,
}

/// The whitened genes in the basis of the components.
pub(super) struct Coordinates {
    pub rows: Dense,
    /// The mean square of each column.
    pub variances: Vec<f32>,
}

impl Bands {
    pub fn new(matrix: &dyn Rows, whitening: &Whitening, monitor: &Monitor) -> Result<Self> {
        let (level, axes) = (whitening.level, &whitening.components.axes);
        let (onto, back) = (Factor::new(level, axes.view()), Factor::new(level, axes.t()));
        let mut scores = Array2::zeros((matrix.size().0, axes.ncols()));
        each_chunk(&mut scores, &monitor.part(0.6), |first, scores| {
            let mut damped = Array2::zeros((scores.nrows(), axes.nrows()));
            damp(level, matrix, first, damped.view_mut())?;
            onto.add_to(scores, damped.view(), false);
            Ok(())
        })?;
        let varies = |&gene: &usize| whitening.rows.row(gene).iter().any(|&value| value != 0.0);
        let genes: Vec<usize> = (0..matrix.size().0).filter(varies).collect();
        let (centres, spreads) = centres_and_spreads(scores.view(), &genes, &monitor.part(0.4))?;

        // Wider bands would find larger modules, but call weak batch effects significant.
        let usual = median(&mut Vec::from_iter(spreads.iter().copied().map(sort_key)));
        let octave = |spread: &f32| libm::log2(f64::from(spread / usual)).round() as i32;
        let octaves: Vec<i32> = spreads.iter().map(octave).collect();
        let lowest = octaves.iter().copied().min().unwrap_or(0);
        let run = |end: &mut usize, run: &[i32]| {
            *end += run.len();
            Some((*end - run.len()..*end, (run[0] - lowest) as usize))
        };
        let runs: Vec<_> = octaves.chunk_by(|a, b| a == b).scan(0, run).collect();
        let count = runs.iter().map(|(_, band)| band + 1).max().unwrap_or(0);
        let complete = whitening.components.rest.is_none();
        let coordinates = complete.then(|| Coordinates::new(whitening, scores, &monitor.part(0.0)));
        Ok(Self {
            onto,
            back,
            centres,
            spreads,
            runs,
            count,
            coordinates: coordinates.transpose()?,
        })
    }

    /// At most, beside the whitening.
    pub fn bytes_needed((genes, samples): (usize, usize)) -> usize {
        size_of::<f32>() * (genes + 3 * samples) * Whitening::most_components(samples)
    }

    /// The sum of squared standard scores in each band.
    pub(super) fn squares(&self, scores: &[f32]) -> Vec<f64> {
        let typical = self.centres.iter().zip(&self.spreads);
        let square =
            |(score, (centre, spread)): (&f32, (&f32, &f32))| ((score - centre) / spread).powi(2);
        let (each, mut squares) =
            (Vec::from_iter(scores.iter().zip(typical).map(square)), vec![0.0; self.count]);
        for (run, band) in &self.runs {
            squares[*band] += f64::from(each[run.clone()].iter().sum::<f32>());
        }
        squares
    }

    /// Rescales each band of `scores` to the sums of squares in `target`.
    pub(super) fn fit(&self, scores: &mut [f32], target: &[f64]) {
        let squares = self.squares(scores);
        for (run, band) in &self.runs {
            let gain = (target[*band] / squares[*band].max(1e-12)).sqrt() as f32;
            for (score, centre) in scores[run.clone()].iter_mut().zip(&self.centres[run.clone()]) {
                *score = centre + (*score - centre) * gain;
            }
        }
    }
}

impl Coordinates {
    fn new(whitening: &Whitening, mut scores: Array2<f32>, monitor: &Monitor) -> Result<Self> {
        each_chunk(&mut scores, monitor, |_, scores| {
            whitening.apply_to_scores(scores);
            Ok(())
        })?;
        let mut sums = Array1::<f32>::zeros(scores.ncols());
        for row in scores.rows() {
            sums.zip_mut_with(&row, |sum, value| *sum += value * value);
        }
        Ok(Self { variances: (sums / scores.nrows() as f32).to_vec(), rows: Dense(scores) })
    }
}

/// Each column's median over the `genes`, and median absolute deviation.
fn centres_and_spreads(
    scores: ArrayView2<f32>,
    genes: &[usize],
    monitor: &Monitor,
) -> Result<(Vec<f32>, Vec<f32>)> {
    // These share the cache lines that they are read from.
    const COLUMNS_AT_ONCE: usize = 16;
    let of_few = |scores: ArrayView2<f32>| {
        let mut columns = vec![vec![0; genes.len()]; scores.ncols()];
        for (at, &gene) in genes.iter().enumerate() {
            // Rows lie too far apart for the processor to foresee them.
            if let Some(&soon) = genes.get(at + 16) {
                prefetch(scores.row(soon).to_slice().unwrap_or_default());
            }
            columns
                .iter_mut()
                .zip(scores.row(gene))
                .for_each(|(keys, &score)| keys[at] = sort_key(score));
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
