//! The papers' weight: the number of genes on both lists.

use super::listers::Listers;
use super::{Edges, Weigher};
use crate::simd::positions;

pub(super) struct Counter<'a> {
    offsets: &'a [usize],
    genes: &'a [u32],
    listers: Listers<u32>,
    /// A flag per TF for each gene that many TFs list, since flags add up by vector instructions.
    flags: Vec<Option<Box<[u8]>>>,
}

impl<'a> Counter<'a> {
    pub fn new(offsets: &'a [usize], genes: &'a [u32]) -> Self {
        let (tf_count, listers) = (offsets.len() - 1, Listers::new(offsets, genes, |tf, _| tf));
        let flags = listers.by_gene().map(|tfs| {
            (tfs.len() > tf_count / 8).then(|| {
                let mut flags = vec![0; tf_count];
                tfs.iter().for_each(|&tf| flags[tf as usize] = 1);
                flags.into()
            })
        });
        Self { offsets, genes, flags: flags.collect(), listers }
    }
}

impl Weigher for Counter<'_> {
    type Sum = u16;

    fn add_row(&self, tf: usize, shared: &mut [u16], edges: &mut Edges, _: &mut Vec<u16>) {
        let list = self.offsets[tf]..self.offsets[tf + 1];
        for (entry, &gene) in list.clone().zip(&self.genes[list]) {
            if let Some(flags) = &self.flags[gene as usize] {
                let pairs = shared[tf + 1..].iter_mut().zip(&flags[tf + 1..]);
                pairs.for_each(|(count, &flag)| *count += u16::from(flag));
            } else {
                for &other in self.listers.after(entry) {
                    shared[other as usize] += 1;
                }
            }
        }
        for (run, start) in shared[tf + 1..].chunks_mut(64).zip((tf as u32 + 1..).step_by(64)) {
            let known = edges.partners.len();
            edges.partners.extend(positions(run, |&sum| sum != 0).map(|at| start + at));
            let found = edges.partners[known..].iter();
            edges.weights.extend(found.map(|&tf| std::mem::take(&mut run[(tf - start) as usize])));
        }
    }
}
