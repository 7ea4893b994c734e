//! Finds replicates as small groups of samples that are far more alike than their neighbours.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use fearless_simd::Level;
use kodama::{Dendrogram, Method};
use ndarray::{Array2, s};
use rayon::prelude::*;

use super::map_ranked;
use crate::simd::Factor;
use crate::whitening::rows_mut;
use crate::{Error, Instructions, Monitor, Result, Rows};

const LARGEST_BLOCK: usize = 12;
/// By how much a block's correlation exceeds both 0 and that of the group around it.
const MARGIN: f64 = 0.1;
const SAMPLES_PER_TASK: usize = 64;
const GENES_AT_ONCE: usize = 96;
const CHECK_EVERY: Duration = Duration::from_millis(50);

/// A label for each sample, which the samples of one block share.
///
/// Time and memory grow with the square of the number of samples.
pub fn find_replicates(
    matrix: &dyn Rows,
    instructions: Instructions,
    monitor: &Monitor,
) -> Result<Vec<usize>> {
    let samples = matrix.size().1;
    let ranks = map_ranked(matrix, instructions, monitor, |_, _, sorted| sorted.centred())?;
    let distances = distances(instructions.level, &ranks, samples, monitor)?;
    drop(ranks);
    Ok(blocks(&linkage(distances, samples, monitor)?))
}

/// kodama cannot be stopped, so it gets a thread that a cancelled call leaves to finish alone.
fn linkage(mut distances: Vec<f64>, samples: usize, monitor: &Monitor) -> Result<Dendrogram<f64>> {
    let (sender, receiver) = mpsc::channel();
    let link = move || drop(sender.send(kodama::linkage(&mut distances, samples, Method::Average)));
    thread::Builder::new()
        .spawn(link)
        .map_err(|error| Error::Input(format!("Cannot start a thread ({error}). Use fewer.")))?;
    loop {
        match receiver.recv_timeout(CHECK_EVERY) {
            Err(RecvTimeoutError::Timeout) => monitor.check()?,
            tree => return Ok(tree.expect("the distances are finite")),
        }
    }
}

/// One less the correlation of each column with each later one.
fn distances(
    level: Level,
    ranks: &[Vec<i32>],
    samples: usize,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let (genes, mut sums, mut squares) =
        (ranks.len() as f64, vec![0.0; samples], vec![0.0; samples]);
    for row in ranks {
        for ((sum, square), &rank) in sums.iter_mut().zip(&mut squares).zip(row) {
            (*sum, *square) = (*sum + f64::from(rank), *square + f64::from(rank).powi(2));
        }
    }
    let means = Vec::from_iter(sums.iter().map(|sum| (sum / genes) as f32));
    let lengths =
        Vec::from_iter((0..samples).map(|a| (squares[a] - sums[a] * sums[a] / genes).sqrt()));

    let mut distances = vec![0.0; samples * samples.saturating_sub(1) / 2];
    let mut rest = &mut distances[..];
    let row = |a| rest.split_off_mut(..samples - 1 - a).expect("one entry per pair");
    let mut rows: Vec<&mut [f64]> = (0..samples).map(row).collect();
    monitor.plan(rows.iter().map(|row| row.len()).sum());
    rows.par_chunks_mut(SAMPLES_PER_TASK).enumerate().with_max_len(1).try_for_each(
        |(task, rows)| {
            let first = task * SAMPLES_PER_TASK;
            let mut products = Array2::zeros((rows.len(), samples - first));
            let mut floats = Array2::zeros((GENES_AT_ONCE, samples - first));
            for ranks in ranks.chunks(GENES_AT_ONCE) {
                monitor.check()?;
                for (floats, row) in rows_mut(&mut floats.view_mut()).zip(ranks) {
                    let centred = row[first..].iter().zip(&means[first..]);
                    floats
                        .iter_mut()
                        .zip(centred)
                        .for_each(|(float, (&rank, mean))| *float = rank as f32 - mean);
                }
                let later = floats.slice(s![..ranks.len(), ..]);
                let own = later.slice(s![.., ..rows.len()]);
                Factor::new(level, later).add_to(products.view_mut(), own.t(), false);
            }
            for (a, row) in (first..).zip(rows.iter_mut()) {
                for (b, distance) in (a + 1..).zip(row.iter_mut()) {
                    let correlation =
                        f64::from(products[[a - first, b - first]]) / (lengths[a] * lengths[b]);
                    *distance = if correlation.is_finite() { 1.0 - correlation } else { 1.0 };
                }
            }
            monitor.advance(rows.iter().map(|row| row.len()).sum())
        },
    )?;
    Ok(distances)
}

/// Walks down from the root. A node is labelled as its parent if that is within a block.
fn blocks(tree: &Dendrogram<f64>) -> Vec<usize> {
    let (samples, steps) = (tree.observations(), tree.steps());
    let mut labels: Vec<Option<usize>> = vec![None; samples + steps.len()];
    for (parent, step) in steps.iter().enumerate().rev() {
        let bar = (1.0 - step.dissimilarity).max(0.0) + MARGIN;
        for node in [step.cluster1, step.cluster2] {
            let is_block = node.checked_sub(samples).is_none_or(|merge| {
                steps[merge].size <= LARGEST_BLOCK && 1.0 - steps[merge].dissimilarity >= bar
            });
            labels[node] = labels[samples + parent].or(is_block.then_some(node));
        }
    }
    labels[..samples].iter().map(|label| label.unwrap_or(0)).collect()
}
