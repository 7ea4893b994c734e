//! The edges of a network that are heavy enough to count, seen from both ends.

use std::ops::Deref;

use super::Bar;
use crate::{Edges, Monitor, Network, Result};

pub(super) struct Graph(Edges);

impl Deref for Graph {
    type Target = Edges;

    fn deref(&self) -> &Edges {
        &self.0
    }
}

impl Graph {
    pub fn new(network: &Network, bar: &Bar, monitor: &Monitor) -> Result<Self> {
        let all = network.edges();
        let (mut later, mut next) = (Vec::new(), vec![0; all.tf_count() + 1]);
        for tf in all.tfs() {
            monitor.check()?;
            let kept = bar.passing(all, tf);
            next[tf as usize] += kept.len();
            kept.iter().for_each(|&(partner, _)| next[partner as usize] += 1);
            later.push(kept);
        }
        let total = counts_to_starts(&mut next);
        let offsets = next.clone();
        let (mut partners, mut weights) = (vec![0; total], vec![0; total]);
        for (tf, kept) in all.tfs().zip(later) {
            monitor.check()?;
            for (partner, weight) in kept {
                for (from, to) in [(tf, partner), (partner, tf)] {
                    let at = &mut next[from as usize];
                    (partners[*at], weights[*at]) = (to, weight);
                    *at += 1;
                }
            }
        }
        Ok(Self(Edges { offsets, partners, weights }))
    }

    /// Every edge once, by falling weight and then in id order. Taking them counts as progress.
    pub fn heaviest_first<'m>(
        &self,
        monitor: &'m Monitor,
    ) -> Result<impl Iterator<Item = Edge> + use<'m>> {
        let heaviest = self.weights.iter().copied().max().unwrap_or(0);
        let mut counts = vec![0; usize::from(heaviest) + 1];
        self.weights.iter().for_each(|&weight| counts[usize::from(weight)] += 1);
        let mut by_weight: Vec<_> = counts.iter().map(|n| Vec::with_capacity(n / 2)).collect();
        for a in self.tfs() {
            monitor.check()?;
            for (b, weight) in self.of(a).skip_while(|&(b, _)| b < a) {
                by_weight[usize::from(weight)].push([a, b]);
            }
        }
        monitor.plan(self.weights.len() / 2);
        Ok(by_weight.into_iter().enumerate().rev().flat_map(|(weight, pairs)| {
            // The callers look for a cancellation themselves.
            monitor.advance(pairs.len()).ok();
            pairs.into_iter().map(move |ends| Edge { weight: weight as u16, ends })
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub weight: u16,
    /// The lower TF first.
    pub ends: [u32; 2],
}

/// Replaces each count by the sum of those before it, and returns the total.
fn counts_to_starts(counts: &mut [usize]) -> usize {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start))
}
