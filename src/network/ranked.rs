//! The cosine of two lists, in which the gene of rank r counts k + 1 − r, and the TF itself k.

use super::listers::Listers;
use super::{Edges, Weigher};
use crate::simd::positions;

/// A cosine of 1. Whole numbers let the algorithms compare weights exactly.
pub(super) const FULL: u16 = 10_000;
/// A sum holds the dot product, and below it this many bits that count the shared genes.
const COUNT_BITS: u32 = 16;

pub(super) struct Ranker {
    /// The lists, each headed by its TF.
    offsets: Vec<usize>,
    genes: Vec<u32>,
    listers: Listers,
    /// Beside each of the listers' TFs: twice what the gene counts for it, plus 1 unless it is the TF.
    marks: Vec<u16>,
    /// One over the length of each list, as a vector.
    scales: Vec<f64>,
    keep_shared: bool,
}

impl Ranker {
    /// No list is longer than `k`, and twice `k` fits 16 bits.
    pub fn new(
        k: usize,
        offsets: &[usize],
        genes: &[u32],
        tfs: &[usize],
        keep_shared: bool,
    ) -> Self {
        let mut headed = Vec::with_capacity(genes.len() + tfs.len());
        for (list, &tf) in offsets.windows(2).zip(tfs) {
            headed.push(tf as u32);
            headed.extend(&genes[list[0]..list[1]]);
        }
        let offsets: Vec<usize> = offsets.iter().zip(0..).map(|(start, tf)| start + tf).collect();
        let (listers, mut marks) = (Listers::new(&offsets, &headed), vec![0; headed.len()]);
        let scale = |list: &[usize]| {
            let mut squares = 0;
            for (rank, entry) in (list[0]..list[1]).enumerate() {
                let count = k + 1 - rank.max(1);
                marks[listers.after(entry, headed[entry]).start - 1] =
                    (2 * count + rank.min(1)) as u16;
                squares += (count as u64).pow(2);
            }
            (squares as f64).sqrt().recip()
        };
        let scales = offsets.windows(2).map(scale).collect();
        Self { offsets, genes: headed, listers, marks, scales, keep_shared }
    }
}

impl Weigher for Ranker {
    type Sum = u64;

    fn add_row(&self, tf: usize, sums: &mut [u64], edges: &mut Edges, shared: &mut Vec<u16>) {
        for entry in self.offsets[tf]..self.offsets[tf + 1] {
            let later = self.listers.after(entry, self.genes[entry]);
            let own = u64::from(self.marks[later.start - 1]);
            let (count, listed) = (own >> 1 << COUNT_BITS, own & 1);
            for (&other, &mark) in self.listers.tfs[later.clone()].iter().zip(&self.marks[later]) {
                sums[other as usize] += count * u64::from(mark >> 1) + (listed & u64::from(mark));
            }
        }
        for (run, start) in sums[tf + 1..].chunks_mut(64).zip((tf as u32 + 1..).step_by(64)) {
            for at in positions(run, |&sum| sum != 0) {
                let (sum, other) = (std::mem::take(&mut run[at as usize]), start + at);
                let cosine =
                    (sum >> COUNT_BITS) as f64 * (self.scales[tf] * self.scales[other as usize]);
                let weight = (cosine * f64::from(FULL) + 0.5) as u16;
                if weight > 0 {
                    edges.partners.push(other);
                    edges.weights.push(weight.min(FULL));
                    shared.extend(self.keep_shared.then_some(sum as u16));
                }
            }
        }
    }
}
