//! The lists turned round: for each gene, the TFs that list it.

use std::ops::Range;

pub(super) struct Listers {
    /// Gene after gene, each gene's TFs rising.
    pub tfs: Vec<u32>,
    /// Where each gene's TFs end.
    ends: Vec<usize>,
    /// For each entry of the lists, how many later TFs list the same gene.
    later: Vec<u32>,
}

impl Listers {
    pub fn new(offsets: &[usize], genes: &[u32]) -> Self {
        let gene_count = genes.iter().max().map_or(0, |&last| last as usize + 1);
        let mut counts = vec![0u32; gene_count];
        let mut later = vec![0; genes.len()];
        for (later, &gene) in later.iter_mut().zip(genes).rev() {
            *later = counts[gene as usize];
            counts[gene as usize] += 1;
        }
        let ends = counts.iter().scan(0, |end, &count| {
            *end += count as usize;
            Some(*end)
        });
        let ends: Vec<usize> = ends.collect();
        let mut tfs = vec![0; genes.len()];
        for (tf, list) in offsets.windows(2).enumerate() {
            for entry in list[0]..list[1] {
                tfs[ends[genes[entry] as usize] - 1 - later[entry] as usize] = tf as u32;
            }
        }
        Self { tfs, ends, later }
    }

    /// The part of `tfs` that follows the TF whose list has `gene` at `entry`.
    pub fn after(&self, entry: usize, gene: u32) -> Range<usize> {
        let end = self.ends[gene as usize];
        end - self.later[entry] as usize..end
    }

    /// Each gene's TFs.
    pub fn by_gene(&self) -> impl Iterator<Item = &[u32]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.tfs[std::mem::replace(start, end)..end]))
    }
}
