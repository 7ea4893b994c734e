//! Random splits of the samples into two halves.

use crate::Result;
use crate::error::require;
use crate::random::{Purpose, Random};

/// The sets of samples that stay together.
pub(super) struct Units(Vec<Vec<usize>>);

impl Units {
    pub fn new(samples: usize, labels: Option<&[usize]>) -> Result<Self> {
        require!(
            labels.is_none_or(|labels| labels.len() == samples),
            "replicates must have one label for each of the {samples} samples."
        );
        let label = |&sample: &usize| labels.map_or(sample, |labels| labels[sample]);
        let mut sorted: Vec<usize> = (0..samples).collect();
        sorted.sort_by_key(label);
        let mut units: Vec<_> =
            sorted.chunk_by(|a, b| label(a) == label(b)).map(Vec::from).collect();
        units.sort_unstable();
        Ok(Self(units))
    }

    /// The rising samples of a half. Halves 2s and 2s + 1 are the sides of split s.
    pub fn half(&self, seed: u64, number: u32) -> Vec<usize> {
        let random = Random::new(Purpose::Split, &[seed, u64::from(number / 2)]);
        self.dealt(random, 2).swap_remove(number as usize % 2)
    }

    /// Which of the sets that half holds.
    pub fn sets_in_half(&self, seed: u64, number: u32) -> Vec<usize> {
        let half = self.half(seed, number);
        (0..self.0.len()).filter(|&at| half.binary_search(&self.0[at][0]).is_ok()).collect()
    }

    pub fn sets(&self) -> &[Vec<usize>] {
        &self.0
    }

    /// Joined at random into at most so many sets.
    pub fn folded(&self, seed: u64, most: usize) -> Self {
        Self(self.dealt(Random::new(Purpose::Folds, &[seed]), most.min(self.0.len())))
    }

    /// The rising samples of so many piles. In a random order, each unit joins the smallest.
    fn dealt(&self, mut random: Random, piles: usize) -> Vec<Vec<usize>> {
        let (mut units, mut piles) = (Vec::from_iter(&self.0), vec![Vec::new(); piles]);
        random.shuffle(&mut units);
        for unit in units {
            piles.iter_mut().min_by_key(|pile| pile.len()).expect("there are piles").extend(unit);
        }
        piles.iter_mut().for_each(|pile| pile.sort_unstable());
        piles
    }

    /// Each unit joins the smaller side, so the sides differ by at most the largest unit.
    pub fn smallest_half(&self) -> usize {
        let sizes = || self.0.iter().map(Vec::len);
        let (all, largest) = (sizes().sum::<usize>(), sizes().max().unwrap_or(0));
        match sizes().all(|size| size == largest) {
            true => self.0.len() / 2 * largest,
            false => (all - largest).div_ceil(2),
        }
    }
}

#[test]
fn the_sides_of_a_split_share_out_the_samples_and_keep_replicates_together() {
    let labels = [7, 7, 1, 9, 1, 1, 4, 9, 5, 7, 7];
    let units = Units::new(labels.len(), Some(&labels)).unwrap();
    let mut seen = std::collections::BTreeSet::new();
    for split in 0..50 {
        let (a, b) = (units.half(3, 2 * split), units.half(3, 2 * split + 1));
        assert_eq!(a.len() + b.len(), labels.len());
        assert!(a.iter().all(|&a| b.iter().all(|&b| labels[a] != labels[b])));
        assert!(a.len().min(b.len()) >= units.smallest_half());
        seen.insert(a);
    }
    assert!(seen.len() > 8);
}
