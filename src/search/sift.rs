//! The search for measures that are cosines, whose scores are bounded on both sides.
//!
//! The bounds alone then tell which genes may reach a TF's list. Reading those from memory costs
//! more than scoring them, so many TFs first get their shortlists, and then visit the genes together.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::grades::{Graded, Grades, STRIP, estimate_of, grade, grade_of, reaching, threshold};
use super::list::List;
use super::select::{BYTES_PER_VISIT, PREFETCH_AHEAD, Selector};
use crate::Result;
use crate::measures::Scorer;
use crate::measures::cosine::{self, Rounded};
use crate::simd::{LANES, TILE, positions, prefetch};

/// The most packs of TFs that visit the genes together.
pub(super) const PACKS_PER_TEAM: usize = 128;
/// Shortlists are long where many genes tie. A team sets out early once it holds so many genes.
pub(super) const MOST_SHORTLISTED: usize = 1 << 20;

/// The genes that may reach one TF's list, in the panel's order.
struct Shortlist {
    tf: usize,
    slack: f32,
    genes: Vec<Graded>,
    /// The grades to score next. At first, those below will hardly be needed.
    due: Range<i16>,
}

impl<M: Scorer> Selector<'_, '_, M> {
    /// Offers all genes to the lists of the TFs from `first` on.
    pub fn sift(
        &self,
        first: usize,
        lists: &mut [List],
        [tfs, genes]: [&[Rounded]; 2],
    ) -> Result<()> {
        let width = genes.len().div_ceil(TILE);
        let at_once = cosine::packs_at_once(M::is_long(self.setup)) * LANES;
        let mut grades =
            vec![Grades::default(); at_once.min(lists.len().next_multiple_of(LANES)) * width];
        let (mut team, mut end) = (Vec::new(), 0);
        while end < lists.len() {
            let block = end..lists.len().min(end + at_once);
            end = block.end;
            let packs = &tfs[(first + block.start) / LANES..(first + end).div_ceil(LANES)];
            grade(self.setup, [packs, genes], &mut grades, self.monitor)?;
            for (at, grades) in block.clone().zip(grades.chunks_mut(width)) {
                let tf = first + at;
                if !self.tfs.is_constant(tf) {
                    let own = (tf, tfs[tf / LANES].slack[tf % LANES]);
                    team.push(dispatch!(self.setup.level, simd => self.shortlist(simd, own, &lists[at], grades, genes)));
                }
            }
            let shortlisted: usize = team.iter().map(|own| own.genes.len()).sum();
            if end == lists.len() || shortlisted > MOST_SHORTLISTED {
                self.score_team(first, std::mem::take(&mut team), lists)?;
            }
            self.monitor.advance(block.len() * self.genes.ids.len())?;
        }
        Ok(())
    }

    #[inline(always)]
    fn shortlist<S: Simd>(
        &self,
        simd: S,
        (tf, slack): (usize, f32),
        list: &List,
        grades: &mut [Grades],
        genes: &[Rounded],
    ) -> Shortlist {
        let padding = self.genes.ids.len()..grades.len() * STRIP;
        for gene in self.genes.constant.iter().copied().chain(padding) {
            grades[gene / STRIP][gene % STRIP] = i8::MIN;
        }
        // One more than k, as the TF itself may be among them.
        let leading =
            reaching(simd, grades, threshold(simd, grades, list.k() + 1).max(i8::MIN + 1));
        let mut guesses = Vec::with_capacity(leading.len());
        for (gene, grade) in leading.into_iter().map(|(gene, grade)| (usize::from(gene), grade)) {
            if self.genes.ids[gene] != self.tfs.ids[tf] {
                let slack = genes[gene / LANES].slack[gene % LANES];
                guesses.push((estimate_of(grade) - slack, slack));
            }
        }
        // What the list's last gene will probably score, and what it will at least.
        let (mut likely, mut certain) = (list.bar as f32, list.bar as f32);
        if guesses.len() >= list.k() {
            let (_, last, _) =
                guesses.select_nth_unstable_by(list.k() - 1, |a, b| b.0.total_cmp(&a.0));
            likely = likely.max(last.0);
            let least = guesses[..list.k()].iter().map(|(guess, own)| guess - own - slack);
            certain = certain.max(least.fold(f32::INFINITY, f32::min));
        }
        let needed = grade_of(certain - slack);
        let mut genes = reaching(simd, grades, needed);
        if needed == i8::MIN {
            let is_real =
                |gene: usize| gene < self.genes.ids.len() && !self.genes.is_constant(gene);
            genes.retain(|&(gene, _)| is_real(gene.into()));
        }
        Shortlist { tf, slack, genes, due: grade_of(likely - slack).into()..i16::MAX }
    }

    /// Scores the likely genes, and then those that can still reach the bar which these have set.
    fn score_team(&self, first: usize, mut team: Vec<Shortlist>, lists: &mut [List]) -> Result<()> {
        let (profiles, mut scratch) = (&self.genes.profiles[..], M::Scratch::default());
        let visit = BYTES_PER_VISIT.div_ceil(M::BYTES_PER_SAMPLE * self.setup.samples).ilog2();
        for _round in 0..2 {
            let mut visits = vec![Vec::new(); profiles.len().div_ceil(1 << visit)];
            for own in &team {
                for run in own.genes.chunks(64) {
                    for at in positions(run, |(_, grade)| own.due.contains(&i16::from(*grade))) {
                        let gene = run[at as usize].0;
                        visits[usize::from(gene) >> visit].push((own.tf as u16, gene));
                    }
                }
            }
            for pairs in visits {
                for (turn, &(tf, gene)) in pairs.iter().enumerate() {
                    if let Some(&(_, later)) = pairs.get(turn + 3 * PREFETCH_AHEAD) {
                        prefetch(&profiles[usize::from(later)..][..1]);
                    }
                    if let Some(&(_, soon)) = pairs.get(turn + PREFETCH_AHEAD) {
                        M::prefetch(&profiles[usize::from(soon)]);
                    }
                    self.monitor.check()?;
                    let (tf, gene) = (usize::from(tf), usize::from(gene));
                    let (id, own) = (self.genes.ids[gene], &self.tfs.profiles[tf]);
                    if id != self.tfs.ids[tf] {
                        lists[tf - first]
                            .offer(id, self.scorer.score(own, &profiles[gene], &mut scratch));
                    }
                }
            }
            for own in &mut team {
                let list = &mut lists[own.tf - first];
                list.settle();
                own.due = grade_of(list.bar as f32 - own.slack).into()..own.due.start;
            }
        }
        Ok(())
    }
}
