//! The promoters that match a binding motif best.
//!
//! A site's score is its log-odds under the motif against the promoters' own base composition,
//! and a promoter's score is that of its best site on either strand.

mod batch;
mod promoters;

use rayon::prelude::*;

use crate::error::require;
use crate::{Instructions, Monitor, Result};
use batch::{Batch, MOTIFS_AT_ONCE};
pub use promoters::Promoters;

/// Weights are multiples of this, so that their sums are exact and equal sites tie.
const STEP: f64 = 1.0 / 4096.0;
/// The share of each position's frequencies that is given to the background.
const SMOOTHING: f64 = 0.01;

/// How often each of A, C, G and T is found at each position of a TF's binding sites.
#[derive(Clone, Debug, PartialEq)]
pub struct Motif {
    frequencies: Vec<[f64; 4]>,
}

impl Motif {
    pub const LONGEST: usize = 100;

    /// From counts or frequencies of A, C, G and T at each position.
    pub fn new(counts: &[[f64; 4]]) -> Result<Self> {
        let (length, most) = (counts.len(), Self::LONGEST);
        require!((1..=most).contains(&length), "it has {length} positions, not 1 to {most}");
        let shares = |(at, counts): (usize, &[f64; 4])| {
            let total: f64 = counts.iter().sum();
            require!(
                counts.iter().all(|&count| count >= 0.0) && total > 0.0 && total.is_finite(),
                "position {} does not hold counts or frequencies",
                at + 1
            );
            Ok(counts.map(|count| count / total))
        };
        Ok(Self { frequencies: counts.iter().enumerate().map(shares).collect::<Result<_>>()? })
    }

    /// The log-odds, in bits, of each base at each position.
    pub fn weights(&self, background: [f64; 4]) -> Vec<[f32; 4]> {
        let weight = |frequency: f64, expected: f64| {
            let odds = (1.0 - SMOOTHING) * frequency / expected + SMOOTHING;
            ((odds.log2() / STEP).round() * STEP) as f32
        };
        let at = |found: &[f64; 4]| std::array::from_fn(|b| weight(found[b], background[b]));
        self.frequencies.iter().map(at).collect()
    }
}

/// For each motif, the rising numbers of the `share` of promoters that match it best.
///
/// Promoters that tie with the last are all included, so their order does not matter. One with no
/// room for a site is never a target.
///
/// ```
/// use tfcollab::{Monitor, Motif, Promoters, motif_targets};
///
/// let gat = Motif::new(&[[0., 0., 9., 0.], [9., 0., 0., 0.], [0., 0., 0., 9.]])?;
/// let promoters = Promoters::new(&["CCGATC", "CCCCCC", "ttatcg", "GGGNAT"]);
/// assert_eq!(motif_targets(&[gat], &promoters, 0.25, &Monitor::default())?, [[0, 2]]);
/// # Ok::<(), tfcollab::Error>(())
/// ```
pub fn motif_targets(
    motifs: &[Motif],
    promoters: &Promoters,
    share: f64,
    monitor: &Monitor,
) -> Result<Vec<Vec<u32>>> {
    require!(share > 0.0 && share <= 1.0, "The share of promoters must be above 0 and at most 1.");
    let wanted = ((share * promoters.len() as f64).round() as usize).max(1);
    scan(motifs, promoters, Instructions::chosen()?, monitor, |scores| best_of(scores, wanted))
}

/// What `summary` makes of each motif's score in every promoter.
fn scan<T: Send>(
    motifs: &[Motif],
    promoters: &Promoters,
    instructions: Instructions,
    monitor: &Monitor,
    summary: impl Fn(Vec<f32>) -> T + Sync,
) -> Result<Vec<T>> {
    let weights: Vec<_> = motifs.iter().map(|m| m.weights(promoters.composition())).collect();
    // A batch takes as long as its longest motif.
    let mut order: Vec<usize> = (0..motifs.len()).collect();
    order.sort_by_key(|&motif| weights[motif].len());
    monitor.plan(motifs.len());
    let of_batch = |members: &[usize]| {
        let batch = Batch::new(members.iter().map(|&motif| &weights[motif][..]));
        let best = |words| monitor.check().map(|()| batch.best(instructions, words));
        let scores = promoters.words().map(best).collect::<Result<Vec<_>>>()?;
        monitor.advance(members.len())?;
        let of = |(at, &motif)| (motif, summary(scores.iter().map(|s: &[_; _]| s[at]).collect()));
        Ok(members.iter().enumerate().map(of).collect::<Vec<(usize, T)>>())
    };
    let batches = order.par_chunks(MOTIFS_AT_ONCE).map(of_batch).collect::<Result<Vec<_>>>()?;
    let mut found: Vec<_> = batches.into_iter().flatten().collect();
    found.sort_by_key(|&(motif, _)| motif);
    Ok(found.into_iter().map(|(_, summary)| summary).collect())
}

fn best_of(scores: Vec<f32>, wanted: usize) -> Vec<u32> {
    if scores.is_empty() {
        return Vec::new();
    }
    let bar = *scores.clone().select_nth_unstable_by(wanted - 1, |a, b| b.total_cmp(a)).1;
    (0..).zip(scores).filter(|&(_, s)| s >= bar && s.is_finite()).map(|(at, _)| at).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn naive(weights: &[[f32; 4]], promoter: &str) -> f32 {
        let bases: Vec<_> = promoter.chars().map(|c| "ACGT".find(c.to_ascii_uppercase())).collect();
        let other: Vec<_> = bases.iter().rev().map(|base| base.map(|b| 3 - b)).collect();
        let sites = bases.windows(weights.len()).chain(other.windows(weights.len()));
        let score = |site: &[Option<usize>]| -> Option<f32> {
            site.iter().zip(weights).map(|(base, at)| Some(at[(*base)?])).sum()
        };
        sites.filter_map(score).fold(f32::NEG_INFINITY, f32::max)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn scores_are_those_of_the_definition(
            counts in prop::collection::vec(
                prop::collection::vec(prop::array::uniform4(0.01..9.0f64), 1..30), 1..20),
            sequences in prop::collection::vec("[ACGTACGTACGTacgtacgtN]{0,70}", 0..6),
        ) {
            let motifs: Vec<_> = counts.iter().map(|c| Motif::new(c).unwrap()).collect();
            let promoters = Promoters::new(&sequences);
            let expected: Vec<Vec<f32>> = motifs
                .iter()
                .map(|motif| motif.weights(promoters.composition()))
                .map(|weights| sequences.iter().map(|s| naive(&weights, s)).collect())
                .collect();
            for set in Instructions::available() {
                let found = scan(&motifs, &promoters, set, &Monitor::default(), |all| all);
                prop_assert_eq!(&found.unwrap(), &expected, "{}", set.name());
            }
        }
    }

    #[test]
    fn ties_are_kept_and_promoters_without_a_site_are_not() {
        assert_eq!(best_of(vec![1.0, 3.0, 2.0, 2.0], 2), [1, 2, 3]);
        assert_eq!(best_of(vec![f32::NEG_INFINITY, 0.0], 2), [1]);
    }
}
