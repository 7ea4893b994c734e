//! One TF's best genes so far.

use super::TopGenes;

/// Up to this many new entries are quickest put in their places one by one.
const FEW: usize = 32;

#[derive(Clone)]
pub(super) struct List {
    k: usize,
    absolute: bool,
    /// No gene that scores below this can enter.
    pub bar: f64,
    entries: Vec<Entry>,
    /// The entries up to here are in order.
    sorted: usize,
}

/// Magnitude, gene and sign in one integer, so that the better entry is the smaller.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u128);

impl Entry {
    fn new(gene: u32, score: f64) -> Self {
        let low = u64::from(gene) << 1 | u64::from(score < 0.0);
        Self(u128::from(!score.abs().to_bits()) << 64 | u128::from(low))
    }

    fn gene(self) -> u32 {
        (self.0 >> 1) as u32
    }

    fn score(self) -> f64 {
        f64::from_bits(!(self.0 >> 64) as u64 | (self.0 as u64) << 63)
    }
}

impl List {
    pub fn new(k: usize, absolute: bool) -> Self {
        Self { k, absolute, bar: 0.0, entries: Vec::new(), sorted: 0 }
    }

    pub fn k(&self) -> usize {
        self.k
    }

    #[inline]
    pub fn offer(&mut self, gene: u32, score: f64) {
        let strength = if self.absolute { score.abs() } else { score };
        if strength > 0.0 && strength >= self.bar {
            if self.entries.capacity() == 0 {
                self.entries.reserve_exact(self.k.min(200) * 5 / 4 + 1);
            }
            self.entries.push(Entry::new(gene, score));
            // Sorting now and then costs less than keeping a heap.
            if self.entries.len() > self.k + self.k / 4 {
                self.settle();
            }
        }
    }

    /// Sorts the list, cuts it to `k` genes and raises the bar.
    pub fn settle(&mut self) {
        match self.sorted {
            0 => self.entries.sort_unstable(),

            sorted if self.entries.len() - sorted <= FEW => {
                for next in sorted..self.entries.len() {
                    let entry = self.entries[next];
                    let place = self.entries[..next].partition_point(|&better| better < entry);
                    self.entries.copy_within(place..next, place + 1);
                    self.entries[place] = entry;
                }
            }
            // The stable sort merges the new entries into the run that it finds.
            _ => self.entries.sort(),
        }
        self.entries.truncate(self.k);
        self.sorted = self.entries.len();
        if let Some(last) = self.entries.get(self.k - 1) {
            self.bar = last.score().abs();
        }
    }
}

/// Joins settled lists.
pub(super) fn collect(k: usize, lists: &mut [List]) -> TopGenes {
    let total = lists.iter().map(|list| list.entries.len()).sum();
    let mut top = TopGenes {
        k,
        offsets: vec![0],
        genes: Vec::with_capacity(total),
        scores: Vec::with_capacity(total),
        reliability: Vec::new(),
    };
    for list in lists {
        let entries = std::mem::take(&mut list.entries);
        top.genes.extend(entries.iter().map(|entry| entry.gene()));
        top.scores.extend(entries.iter().map(|entry| entry.score()));
        top.offsets.push(top.genes.len());
    }
    top
}
