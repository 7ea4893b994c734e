//! Null copies: each row shuffled on its own, in a way that keeps replicates alike.

use std::borrow::Cow;
use std::ops::Range;

use super::map_ranked;
use crate::error::require;
use crate::measures::Sorted;
use crate::random::{Purpose, Random};
use crate::{Instructions, Monitor, Result, Rows};

/// Ranks are held in this many parts of one, so that a mean over up to 12 samples is exact.
const PARTS: i64 = 27_720;
/// A sort key holds a sum of ranks, and below it this many bits to break ties.
const TIE_BITS: u32 = 20;

/// Which samples a shuffle may exchange.
#[derive(Clone, Debug)]
pub struct Blocks {
    /// Block after block.
    samples: Vec<usize>,
    /// Each block's part of `samples`.
    blocks: Vec<Range<usize>>,
    /// Each run's part of `blocks`.
    runs: Vec<Range<usize>>,
}

impl Blocks {
    /// Takes runs of blocks of sample numbers. Blocks trade places only within their run.
    pub fn new(runs: &[Vec<Vec<usize>>]) -> Result<Self> {
        let blocks = || runs.iter().flatten();
        let samples: Vec<usize> = blocks().flatten().copied().collect();
        let mut sorted = samples.clone();
        sorted.sort_unstable();
        require!(
            sorted.into_iter().eq(0..samples.len()) && blocks().all(|block| !block.is_empty()),
            "Every sample must be in exactly one block, and no block may be empty."
        );
        require!(samples.len() <= 1 << TIE_BITS, "There are too many samples to shuffle.");
        let (blocks, runs) = (spans(blocks().map(Vec::len)), spans(runs.iter().map(Vec::len)));
        Ok(Self { samples, blocks, runs })
    }

    /// One copy of `rows` for each of `numbers`. A copy depends on its number and the seed alone.
    pub fn null_copies(
        &self,
        rows: &dyn Rows,
        seed: u64,
        numbers: &[u64],
        instructions: Instructions,
        monitor: &Monitor,
    ) -> Result<Vec<NullCopy>> {
        let (height, samples) = rows.size();
        require!(samples == self.samples.len(), "The blocks do not match the matrix's samples.");
        let shuffled = map_ranked(rows, instructions, monitor, |row, values, sorted| {
            let parts = self.split(values, sorted);
            let copy = |&number| {
                self.deal(&parts, &mut Random::new(Purpose::NullRow, &[seed, number, row as u64]))
            };
            let wanted = numbers.iter().take_while(|_| monitor.check().is_ok());
            (row, wanted.map(copy).collect::<Vec<_>>())
        })?;
        monitor.check()?;
        // A constant row has no score whatever its value, so it is left at 0.
        let mut copies = vec![NullCopy { samples, rows: vec![Vec::new(); height] }; numbers.len()];
        for (row, versions) in shuffled {
            copies.iter_mut().zip(versions).for_each(|(copy, values)| copy.rows[row] = values);
        }
        Ok(copies)
    }

    fn split(&self, values: &[f64], sorted: &Sorted) -> Parts {
        let ranks = sorted.centred();
        let ranks = self.samples.iter().map(|&sample| i64::from(ranks[sample]) * PARTS);
        let mut residuals: Vec<i64> = ranks.collect();
        let take_mean = |block: &Range<usize>| {
            let ranks = &mut residuals[block.clone()];
            let mean = ranks.iter().sum::<i64>() / ranks.len() as i64;
            ranks.iter_mut().for_each(|rank| *rank -= mean);
            mean
        };
        let means = self.blocks.iter().map(take_mean).collect();
        let rising = sorted.order.iter().map(|&sample| values[sample as usize]).enumerate();
        Parts { means, residuals, nonzero: rising.filter(|&(_, value)| value != 0.0).collect() }
    }

    /// Shuffles means and residuals, and deals out the row's values in the order of their sums.
    fn deal(&self, parts: &Parts, random: &mut Random) -> Vec<(usize, f64)> {
        let (mut means, mut sums) = (parts.means.clone(), parts.residuals.clone());
        self.runs.iter().for_each(|run| random.shuffle(&mut means[run.clone()]));
        for (block, mean) in self.blocks.iter().zip(means) {
            random.shuffle(&mut sums[block.clone()]);
            sums[block.clone()].iter_mut().for_each(|sum| *sum += mean);
        }
        let mut lots: Vec<usize> = (0..sums.len()).collect();
        random.shuffle(&mut lots);
        let key = |(lot, &at): (usize, &usize)| sums[at] << TIE_BITS | lot as i64;
        let mut keys: Vec<i64> = lots.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        let sample = |place: usize| self.samples[lots[keys[place] as usize % (1 << TIE_BITS)]];
        parts.nonzero.iter().map(|&(place, value)| (sample(place), value)).collect()
    }
}

fn spans(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let next = |end: &mut usize, length| Some(std::mem::replace(end, *end + length)..*end);
    lengths.scan(0, next).collect()
}

/// One row, taken apart.
struct Parts {
    /// The mean rank of each block.
    means: Vec<i64>,
    /// Each sample's rank less its block's mean, block after block.
    residuals: Vec<i64>,
    /// The values that are not 0, each with its place in rising order.
    nonzero: Vec<(usize, f64)>,
}

/// Shuffled rows. Their zeros take no room.
#[derive(Clone, Debug)]
pub struct NullCopy {
    samples: usize,
    rows: Vec<Vec<(usize, f64)>>,
}

impl Rows for NullCopy {
    fn size(&self) -> (usize, usize) {
        (self.rows.len(), self.samples)
    }

    fn values(&self, row: usize) -> Cow<'_, [f64]> {
        let mut dense = vec![0.0; self.samples];
        self.rows[row].iter().for_each(|&(sample, value)| dense[sample] = value);
        dense.into()
    }
}
