//! The cosine of two lists, in which the gene of rank r counts k + 1 − r, and the TF itself k.

use super::listers::Listers;
use super::{Edges, Weigher};
use crate::simd::{positions, prefetch};

/// A cosine of 1. Whole numbers let the algorithms compare weights exactly.
pub(super) const FULL: u16 = 10_000;
/// A sum holds the dot product, and below it this many bits that count the shared genes.
const COUNT_BITS: u32 = 16;

pub(super) struct Ranker {
    k: usize,
    /// Of the lists, each headed by its TF.
    offsets: Vec<usize>,
    /// A TF, and its [`mark`] for the gene.
    listers: Listers<(u32, u16)>,
    /// One over the length of each list, as a vector.
    scales: Vec<f64>,
    keep_shared: bool,
}

/// Twice what the gene of this rank counts, plus 1 unless it is the TF itself.
fn mark(k: usize, rank: usize) -> u16 {
    (2 * (k + 1 - rank.max(1)) + rank.min(1)) as u16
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
        let listers = Listers::new(&offsets, &headed, |tf, rank| (tf, mark(k, rank)));
        let scale = |list: &[usize]| {
            let counts = (0..list[1] - list[0]).map(|rank| u64::from(mark(k, rank) >> 1));
            (counts.map(|count| count * count).sum::<u64>() as f64).sqrt().recip()
        };
        let scales = offsets.windows(2).map(scale).collect();
        Self { k, offsets, listers, scales, keep_shared }
    }
}

impl Weigher for Ranker {
    type Sum = u64;

    fn add_row(&self, tf: usize, sums: &mut [u64], edges: &mut Edges, shared: &mut Vec<u16>) {
        let entries = self.offsets[tf]..self.offsets[tf + 1];
        entries.clone().for_each(|entry| prefetch(&self.listers.after(entry)[..0]));
        for (rank, entry) in entries.enumerate() {
            let own = u64::from(mark(self.k, rank));
            let (count, listed) = (own >> 1 << COUNT_BITS, own & 1);
            for &(other, mark) in self.listers.after(entry) {
                sums[other as usize] += count * u64::from(mark >> 1) + (listed & u64::from(mark));
            }
        }
        let runs = sums[tf + 1..].chunks_mut(64).zip(self.scales[tf + 1..].chunks(64));
        for ((run, scales), start) in runs.zip((tf as u32 + 1..).step_by(64)) {
            let mut weights = [0; 64];
            for ((weight, &sum), scale) in weights.iter_mut().zip(&*run).zip(scales) {
                *weight = weight_of(sum >> COUNT_BITS, self.scales[tf] * scale);
            }
            let linked = positions(&weights, |&weight| weight > 0);
            edges.partners.extend(linked.clone().map(|at| start + at));
            edges.weights.extend(linked.clone().map(|at| FULL.min(weights[at as usize] as u16)));
            if self.keep_shared {
                shared.extend(linked.map(|at| run[at as usize] as u16));
            }
            run.fill(0);
        }
    }
}

/// Written so that the compiler makes vector instructions of it.
#[inline(always)]
fn weight_of(product: u64, scale: f64) -> u32 {
    // From here on the lowest bits of a float are a whole number.
    const WHOLE: f64 = (1u64 << 52) as f64;
    let cosine = (f64::from_bits(WHOLE.to_bits() | product) - WHOLE) * scale;
    (cosine * f64::from(FULL) + WHOLE).to_bits() as u32
}
