//! From the bounds of a block of TFs to their lists.
//!
//! Each TF first scores the `k` genes with the highest bounds, which sets a bar near its final
//! one, and then only the genes whose bound still reaches the bar.

use super::list::List;
use super::panel::Panel;
use super::scan::Scanner;
use crate::measures::{Block, Bounds, Scorer, Setup};
use crate::simd::{LANES, Lanes, prefetch};
use crate::{Monitor, Result};

pub(super) const PREFETCH_AHEAD: usize = 3;
/// The genes that TFs with long profiles visit together, while they stay in the last-level cache.
pub(super) const BYTES_PER_VISIT: usize = 4 << 20;

/// What one thread reuses from block to block.
#[derive(Default)]
pub(super) struct Workspace<Scratch> {
    bounds: Bounds,
    scanner: Scanner,
    /// For each TF of a team, the genes that are still to be scored.
    candidates: Vec<Vec<u32>>,
    scratch: Scratch,
}

pub(super) struct Selector<'p, 'a, M: Scorer> {
    pub scorer: &'p M,
    pub setup: Setup,
    pub tfs: &'p Panel<'a, M>,
    pub genes: &'p Panel<'a, M>,
    pub monitor: &'p Monitor,
}

impl<M: Scorer> Selector<'_, '_, M> {
    /// Offers all genes to the lists of the TFs from `first` on.
    pub fn block(
        &self,
        first: usize,
        lists: &mut [List],
        workspace: &mut Workspace<M::Scratch>,
    ) -> Result<()> {
        let (end, genes) = (first + lists.len(), self.genes.ids.len());
        workspace.bounds.reshape(lists.len(), genes);
        if self.scorer.screens() {
            let tfs = Block {
                profiles: &self.tfs.profiles[first..end],
                packs: &self.tfs.packs[first / LANES..end.div_ceil(LANES)],
            };
            self.scorer.screen(tfs, &self.genes.packs, &mut workspace.bounds, self.monitor)?;
        }
        let team = if self.in_teams() { lists.len() } else { 1 };
        workspace.candidates.resize(team, Vec::new());
        for (start, lists) in (0..).step_by(team).zip(lists.chunks_mut(team)) {
            for round in [Self::most_promising, Self::still_possible] {
                let Workspace { bounds, scanner, candidates, .. } = workspace;
                for ((row, list), candidates) in (start..).zip(&*lists).zip(candidates) {
                    if !self.tfs.is_constant(first + row)
                        && let Some(floor) =
                            round(self, first + row, list, bounds.row(row), scanner)?
                    {
                        scanner.reaching(self.setup.level, bounds.row(row), floor, candidates);
                    }
                }
                self.score_candidates(first, start, lists, workspace)?;
            }
            self.monitor.advance(lists.len() * genes)?;
        }
        Ok(())
    }

    /// Reading a long profile from memory costs more than scoring it, so the TFs of a block then go
    /// through the genes as a team. Otherwise each goes alone, while its bounds are in the cache.
    fn in_teams(&self) -> bool {
        M::is_long(self.setup) && self.scorer.screens()
    }

    /// Empties the candidates of the team that begins at row `start` of the block.
    fn score_candidates(
        &self,
        first: usize,
        start: usize,
        lists: &mut [List],
        workspace: &mut Workspace<M::Scratch>,
    ) -> Result<()> {
        let Workspace { bounds, candidates, scratch, .. } = workspace;
        let genes = self.genes.ids.len();
        let visit = match self.in_teams() {
            true => BYTES_PER_VISIT.div_ceil(M::BYTES_PER_SAMPLE * self.setup.samples),
            false => genes,
        };
        let mut batch = lists[0].k();
        while candidates.iter().any(|left| !left.is_empty()) {
            let batches: Vec<_> = (start..)
                .zip(&*lists)
                .zip(&mut *candidates)
                .map(|((row, list), left)| take_likeliest(left, batch, list.bar, bounds.row(row)))
                .collect();
            let mut left: Vec<_> = batches.iter().map(Vec::as_slice).collect();
            for end in (visit..genes + visit).step_by(visit) {
                for ((row, list), left) in (start..).zip(&mut *lists).zip(&mut left) {
                    let count = left.iter().take_while(|&&gene| (gene as usize) < end).count();
                    let now = left.split_off(..count).unwrap_or_default();
                    self.score(first + row, now, bounds.noted_row(row), list, scratch)?;
                }
            }
            lists.iter_mut().for_each(List::settle);
            batch *= 2;
        }
        Ok(())
    }

    /// The bound that a gene needs for the first round. A list that has a bar skips it.
    fn most_promising(
        &self,
        _: usize,
        list: &List,
        bounds: &mut [Lanes<f32>],
        scanner: &mut Scanner,
    ) -> Result<Option<f32>> {
        if !self.scorer.screens() {
            bounds.fill(Lanes([f32::INFINITY; LANES]));
        }
        let padding = self.genes.ids.len()..bounds.len() * LANES;
        for gene in self.genes.constant.iter().copied().chain(padding) {
            bounds[gene / LANES][gene % LANES] = f32::NEG_INFINITY;
        }
        // One more than k, as the TF itself may be among them.
        Ok((list.bar == 0.0).then(|| scanner.threshold(self.setup.level, bounds, list.k() + 1)))
    }

    /// The bound that a gene needs for the second round.
    fn still_possible(
        &self,
        tf: usize,
        list: &List,
        bounds: &mut [Lanes<f32>],
        _: &mut Scanner,
    ) -> Result<Option<f32>> {
        self.scorer.narrow(
            &self.tfs.profiles[tf],
            &self.genes.packs,
            list.bar,
            bounds,
            self.monitor,
        )?;
        Ok(Some(rounded_down(list.bar)))
    }

    /// Offers the candidates to the list, and strikes out the bounds of those it scores.
    fn score(
        &self,
        tf: usize,
        candidates: &[u32],
        (bounds, notes): (&mut [Lanes<f32>], Option<&[Lanes<f32>]>),
        list: &mut List,
        scratch: &mut M::Scratch,
    ) -> Result<()> {
        let (own_id, own) = (self.tfs.ids[tf], &self.tfs.profiles[tf]);
        let profiles = &self.genes.profiles[..];
        for gene in candidates.iter().map(|&gene| gene as usize) {
            prefetch(&profiles[gene..=gene]);
            prefetch(&bounds[gene / LANES][..1]);
            notes.inspect(|notes| prefetch(&notes[gene / LANES][..1]));
        }
        for (turn, &gene) in candidates.iter().enumerate() {
            if let Some(&soon) = candidates.get(turn + PREFETCH_AHEAD) {
                M::prefetch(&profiles[soon as usize]);
            }
            let gene = gene as usize;
            let (id, bound) = (self.genes.ids[gene], &mut bounds[gene / LANES][gene % LANES]);
            if id != own_id && *bound >= rounded_down(list.bar) {
                self.monitor.check()?;
                *bound = f32::NEG_INFINITY;
                let note = notes.map(|notes| notes[gene / LANES][gene % LANES]);
                list.offer(
                    id,
                    self.scorer.score_screened(note, list.bar, own, &profiles[gene], scratch),
                );
            }
        }
        Ok(())
    }
}

/// Takes about `count` candidates with the highest bounds, in rising order of gene. Their scores
/// may raise the bar above the bounds of the rest.
fn take_likeliest(
    candidates: &mut Vec<u32>,
    count: usize,
    bar: f64,
    bounds: &[Lanes<f32>],
) -> Vec<u32> {
    let bound = |gene: &u32| bounds[*gene as usize / LANES][*gene as usize % LANES];
    if candidates.len() > count * 3 / 2 {
        candidates.retain(|gene| bound(gene) >= rounded_down(bar));
    }
    let mut rest = 0;
    if candidates.len() > count * 3 / 2 {
        rest = candidates.len() - count;
        candidates.select_nth_unstable_by_key(rest, |gene| bound(gene).to_bits());
    }
    candidates[rest..].sort_unstable();
    candidates.drain(rest..).collect()
}

fn rounded_down(bar: f64) -> f32 {
    (bar as f32).next_down().max(0.0)
}
