//! Takes flows one step further, which is where Markov clustering spends its time.
//!
//! TFs that are linked get places side by side. A flow then fills few blocks of places, and those
//! are added in vectors. Each sum is still taken in id order, so the places change no result.

use std::collections::BinaryHeap;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::graph::Graph;
use crate::simd::positions;

const BLOCK: usize = 8;

/// The shares of one TF's flow, by rising target.
pub(super) type Flow = Vec<(u32, f32)>;
/// The same, by rising block of places.
pub(super) type Blocks = Vec<(u32, [f32; BLOCK])>;

/// At most, for the blocks of a flow to so many of the TFs.
pub(super) fn bytes_for_blocks(targets: usize, tfs: usize) -> usize {
    size_of::<(u32, [f32; BLOCK])>() * targets.min(tfs.div_ceil(BLOCK))
}

pub(super) struct Places {
    tfs: Vec<u32>,
    of_tfs: Vec<u32>,
}

impl Places {
    /// In the order of Prim's algorithm, which finishes a tight group before it goes on.
    pub fn new(graph: &Graph) -> Self {
        let count = graph.tf_count();
        let (mut tfs, mut of_tfs, mut pull) = (Vec::new(), vec![u32::MAX; count], vec![0; count]);
        let mut waiting = BinaryHeap::from_iter(graph.tfs().map(|tf| (0, tf)));
        while let Some((_, tf)) = waiting.pop() {
            if of_tfs[tf as usize] == u32::MAX {
                of_tfs[tf as usize] = tfs.len() as u32;
                tfs.push(tf);
                for (partner, weight) in graph.of(tf) {
                    if weight > pull[partner as usize] {
                        pull[partner as usize] = weight;
                        waiting.push((weight, partner));
                    }
                }
            }
        }
        Self { tfs, of_tfs }
    }
}

/// One thread's sums and marks, which are all zeros between calls.
pub(super) struct Spreader<'a> {
    places: &'a Places,
    sums: Vec<[f32; BLOCK]>,
    marks: Marks,
}

impl<'a> Spreader<'a> {
    pub fn new(places: &'a Places) -> Self {
        let count = places.tfs.len();
        let marks = Marks(vec![0; count.div_ceil(64)]);
        Self { places, sums: vec![[0.0; BLOCK]; count.div_ceil(BLOCK)], marks }
    }

    pub fn blocks(&mut self, flow: &Flow) -> Blocks {
        for &(to, share) in flow {
            let place = self.places.of_tfs[to as usize];
            self.sums.as_flattened_mut()[place as usize] = share;
            self.marks.set(place / BLOCK as u32);
        }
        self.marks.take(|block| std::mem::take(&mut self.sums[block as usize]))
    }

    /// Where `flow` is once each TF has passed its share on. Shares below `least` are dropped,
    /// unless all are.
    pub fn spread(&mut self, flow: &Flow, onward: &[Blocks], mut least: f32) -> Flow {
        let Self { places, sums, marks } = self;
        let sums = &mut sums[..];
        dispatch!(Level::new(), simd => {
            let (mut first, mut last) = (usize::MAX, 0);
            for &(via, share) in flow {
                let blocks = &onward[via as usize][..];
                for (block, parts) in blocks {
                    let sum = &mut sums[*block as usize];
                    let added = f32x8::load_array_ref(simd, parts) * share;
                    *sum = (f32x8::load_array_ref(simd, sum) + added).to_array();
                }
                first = first.min(blocks[0].0 as usize);
                last = last.max(blocks[blocks.len() - 1].0 as usize);
            }
            let (sums, reached) = (sums.as_flattened_mut(), first * BLOCK..(last + 1) * BLOCK);
            let mut spread = Flow::new();
            while spread.is_empty() {
                for (run, start) in sums[reached.clone()].chunks(64).zip(reached.clone().step_by(64)) {
                    for at in positions(run, |&share| share >= least) {
                        marks.set(places.tfs[start + at as usize]);
                    }
                }
                spread = marks.take(|tf| sums[places.of_tfs[tf as usize] as usize]);
                least /= 10.0;
            }
            sums[reached].fill(0.0);
            spread
        })
    }
}

/// A set of numbers, which come out in rising order.
struct Marks(Vec<u64>);

impl Marks {
    #[inline(always)]
    fn set(&mut self, number: u32) {
        self.0[number as usize / 64] |= 1 << (number % 64);
    }

    #[inline(always)]
    fn take<T>(&mut self, mut value: impl FnMut(u32) -> T) -> Vec<(u32, T)> {
        let count: u32 = self.0.iter().map(|word| word.count_ones()).sum();
        let mut taken = Vec::with_capacity(count as usize);
        for (word, start) in self.0.iter_mut().zip((0..).step_by(64)) {
            while *word != 0 {
                let number = start + word.trailing_zeros();
                taken.push((number, value(number)));
                *word &= *word - 1;
            }
        }
        taken
    }
}
