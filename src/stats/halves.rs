//! Random splits of the samples into two halves.
//!
//! The samples are dealt into groups, and one deal serves several splits: each takes half of the
//! groups, and any two share a quarter, as independent splits do on average. (Survey statisticians
//! call this balanced repeated replication.) Sums over the groups then give those over every half.

use crate::Result;
use crate::error::require;
use crate::random::{Purpose, Random};
use crate::search::Side;

/// A deal has as many of these groups as the samples fill evenly, and otherwise two.
const GROUPS: [usize; 2] = [32, 16];
const FEWEST_UNITS_PER_GROUP: usize = 4;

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

    /// The number of groups in a deal.
    pub fn groups(&self) -> usize {
        let (all, largest) = self.all_and_largest();
        let fill = |groups: &usize| all >= largest.max(1) * groups * FEWEST_UNITS_PER_GROUP;
        GROUPS.into_iter().find(fill).unwrap_or(2)
    }

    /// The deal of a half, and its place there. Halves 2s and 2s + 1 are the sides of split s.
    pub fn place(&self, number: u32) -> (usize, Side) {
        let (split, per_deal) = (number as usize / 2, self.groups() - 1);
        (split / per_deal, Side { split: 1 + split % per_deal, odd: number % 2 == 1 })
    }

    /// The samples of each group.
    pub fn deal(&self, seed: u64, deal: usize) -> Vec<Vec<usize>> {
        let mut random = Random::new(Purpose::Split, &[seed, deal as u64]);
        let mut groups = self.dealt(&mut random, self.groups());
        // The first groups are the largest, and would all be on one side of some split.
        random.shuffle(&mut groups);
        groups
    }

    /// The rising samples of a half.
    pub fn half(&self, seed: u64, number: u32) -> Vec<usize> {
        let (deal, side) = self.place(number);
        let groups = self.deal(seed, deal).into_iter().enumerate();
        let mut half: Vec<_> =
            groups.filter(|(at, _)| side.holds(*at)).flat_map(|(_, own)| own).collect();
        half.sort_unstable();
        half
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
        Self(self.dealt(&mut Random::new(Purpose::Folds, &[seed]), most.min(self.0.len())))
    }

    /// The rising samples of so many piles. In a random order, each unit joins the smallest.
    fn dealt(&self, random: &mut Random, piles: usize) -> Vec<Vec<usize>> {
        let (mut units, mut piles) = (Vec::from_iter(&self.0), vec![Vec::new(); piles]);
        random.shuffle(&mut units);
        for unit in units {
            piles.iter_mut().min_by_key(|pile| pile.len()).expect("there are piles").extend(unit);
        }
        piles.iter_mut().for_each(|pile| pile.sort_unstable());
        piles
    }

    /// Two groups differ by at most the largest unit.
    pub fn smallest_half(&self) -> usize {
        let ((all, largest), groups) = (self.all_and_largest(), self.groups());
        match all == self.0.len() * largest {
            true => self.0.len() / groups * (groups / 2) * largest,
            false => (all - largest * groups / 2).div_ceil(2),
        }
    }

    fn all_and_largest(&self) -> (usize, usize) {
        let sizes = || self.0.iter().map(Vec::len);
        (sizes().sum(), sizes().max().unwrap_or(0))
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

#[test]
fn the_halves_of_one_deal_overlap_as_independent_ones_do_on_average() {
    for (samples, per_deal) in [(96, 30), (160, 62)] {
        let units = Units::new(samples, None).unwrap();
        let halves: Vec<_> = (0..per_deal).map(|number| units.half(5, number)).collect();
        for (a, b) in (0..halves.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let shared = halves[a].iter().filter(|sample| halves[b].contains(sample)).count();
            assert_eq!(shared, samples / 4 * if a == b { 2 } else { usize::from(a / 2 != b / 2) });
        }
        assert!(!halves.contains(&units.half(5, per_deal)));
    }
}
