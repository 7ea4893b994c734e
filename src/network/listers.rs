//! The lists turned round: for each gene, the TFs that list it.

use std::ops::Range;

/// Holds a `T` for each entry of the lists, of which there are fewer than 2³².
pub(super) struct Listers<T> {
    /// Gene after gene, by rising TF.
    listings: Vec<T>,
    /// Where each gene's listings end.
    ends: Vec<u32>,
    /// For each entry of the lists, the listings of the same gene by later TFs.
    later: Vec<Range<u32>>,
}

impl<T: Copy + Default> Listers<T> {
    /// `listing` is called with a TF and a place on its list.
    pub fn new(offsets: &[usize], genes: &[u32], listing: impl Fn(u32, usize) -> T) -> Self {
        let gene_count = genes.iter().max().map_or(0, |&last| last as usize + 1);
        // For each gene, the part of the listings that is still to be filled.
        let mut open = vec![0..0; gene_count];
        genes.iter().for_each(|&gene| open[gene as usize].end += 1);
        let mut end = 0;
        for open in &mut open {
            *open = end..end + open.end;
            end = open.end;
        }
        let next = |&gene: &u32| {
            open[gene as usize].start += 1;
            open[gene as usize].clone()
        };
        let later: Vec<_> = genes.iter().map(next).collect();
        let mut listings = vec![T::default(); genes.len()];
        for (tf, list) in (0..).zip(offsets.windows(2)) {
            for (place, later) in later[list[0]..list[1]].iter().enumerate() {
                listings[later.start as usize - 1] = listing(tf, place);
            }
        }
        Self { listings, ends: open.iter().map(|open| open.end).collect(), later }
    }

    /// The listings by later TFs of the gene at `entry` of the lists.
    pub fn after(&self, entry: usize) -> &[T] {
        &self.listings[self.later[entry].start as usize..self.later[entry].end as usize]
    }

    /// Each gene's listings.
    pub fn by_gene(&self) -> impl Iterator<Item = &[T]> {
        let ends = self.ends.iter().map(|&end| end as usize);
        ends.scan(0, |start, end| Some(&self.listings[std::mem::replace(start, end)..end]))
    }
}
