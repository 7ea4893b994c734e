//! Scores and lists from loadings. With so few components, every pair is simply scored.

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::{Space, rows};
use crate::simd::{Factor, LANES, dot, positions};
use crate::{Monitor, Result, Search, TopGenes};

/// The standard normal's 99th percentile.
const NORMAL_99: f64 = 2.326_347_874;
/// The scores of this many TFs stay in the cache.
const TFS_AT_ONCE: usize = 8;

impl Space {
    /// The TFs' lists among genes with these loadings, which this `share` of the cells gave.
    /// A TF that follows the components no more than noise would has none.
    pub fn top_genes(
        &self,
        search: &Search,
        (loadings, share): (ArrayView2<f32>, f64),
        monitor: &Monitor,
    ) -> Result<TopGenes> {
        let all: Vec<_> = rows(loadings).collect();
        let cells = share * self.projector.trend.freedom as f64;
        let reliability: Vec<_> =
            self.tfs.iter().map(|&tf| self.reliability(tf, all[tf], cells)).collect();
        let listing = self.tfs.iter().zip(&reliability).filter(|&(_, &own)| own > 0.0);
        let listing: Vec<usize> = listing.map(|(&tf, _)| tf).collect();
        let genes = self.factor(loadings);
        monitor.plan(listing.len());
        let some_lists = |tfs: &[usize]| {
            let mut scores = self.scores(loadings.select(Axis(0), tfs).view(), &genes);
            (0..).zip(tfs).for_each(|(at, &tf)| scores[[at, tf]] = 0.0);
            let lists = rows(scores.view())
                .map(|row| dispatch!(self.projector.level, _ => best(row, search)));
            monitor.advance(tfs.len()).map(|()| Vec::from_iter(lists))
        };
        let lists: Vec<_> =
            listing.par_chunks(TFS_AT_ONCE).map(some_lists).collect::<Result<_>>()?;
        let mut lists = lists.into_iter().flatten();
        let (mut offsets, mut genes, mut scores) = (vec![0], Vec::new(), Vec::new());
        for &own in &reliability {
            for (gene, score) in (own > 0.0).then(|| lists.next()).flatten().unwrap_or_default() {
                genes.push(gene);
                scores.push(score.into());
            }
            offsets.push(genes.len());
        }
        Ok(TopGenes { k: search.k, offsets, genes, scores, reliability })
    }

    /// The score of every row with these loadings with every gene; NaN where either is constant.
    pub fn associate(&self, loadings: ArrayView2<f32>) -> Array2<f64> {
        let scores = self.scores(loadings, &self.factor(self.loadings.view()));
        let [ours, theirs] = [loadings, self.loadings.view()].map(|loadings| {
            Vec::from_iter(rows(loadings).map(|row| row.iter().any(|&value| value != 0.0)))
        });
        let score = |(tf, gene)| {
            if ours[tf] && theirs[gene] { scores[[tf, gene]].into() } else { f64::NAN }
        };
        Array2::from_shape_fn(scores.dim(), score)
    }

    /// (1 − d/s)², where s = n‖L‖² is about χ² with d degrees of freedom for noise. It is 0 below
    /// the 99th percentile of that, by Wilson and Hilferty's approximation. The background differs a
    /// little from gene to gene, so the bar is higher by as much as was taken off for it.
    fn reliability(&self, tf: usize, loadings: &[f32], cells: f64) -> f64 {
        let (signal, d) = (cells * f64::from(dot(loadings, loadings)), self.components() as f64);
        let spread = 2.0 / (9.0 * d);
        let noise = d * (1.0 - spread + NORMAL_99 * spread.sqrt()).powi(3);
        let background = cells * self.background.size(self.sensitivities[tf]);
        if d > 0.0 && signal > noise + background { (1.0 - d / signal).powi(2) } else { 0.0 }
    }

    fn factor(&self, genes: ArrayView2<f32>) -> Factor {
        Factor::new(self.projector.level, genes.slice(s![.., ..self.components()]).t())
    }

    fn scores(&self, tfs: ArrayView2<f32>, genes: &Factor) -> Array2<f32> {
        let gains =
            self.projector.axes.variances.iter().map(|variance| variance.sqrt().recip() as f32);
        genes.after((&tfs.slice(s![.., ..self.components()]) * &Array1::from_iter(gains)).view())
    }
}

/// The `k` strongest scores above 0, each after its gene, best first.
#[inline(always)]
fn best(scores: &[f32], &Search { k, absolute, .. }: &Search) -> Vec<(u32, f32)> {
    // The bits of positive numbers are ordered as they are, and above those of the others.
    let kept_bits = if absolute { i32::MAX } else { -1 };
    let strength = |score: f32| score.to_bits() as i32 & kept_bits;
    // Among the maxima of some sets of genes, the k-th is a bar that few more than k genes reach.
    let mut maxima = vec![1; (4 * k).next_multiple_of(LANES)];
    for scores in scores.chunks(maxima.len()) {
        maxima.iter_mut().zip(scores).for_each(|(most, &score)| *most = strength(score).max(*most));
    }
    let kth = maxima.len() - k;
    let bar = *maxima.select_nth_unstable(kth).1;
    let mut keys = Vec::with_capacity(2 * k);
    for (first, run) in (0..).step_by(64).zip(scores.chunks(64)) {
        for at in positions(run, |&score| strength(score) >= bar) {
            keys.push(i64::from(-strength(run[at as usize])) << 32 | i64::from(first + at));
        }
    }
    if keys.len() > k {
        keys.select_nth_unstable(k);
        keys.truncate(k);
    }
    keys.sort_unstable();
    keys.iter().map(|&key| (key as u32, scores[key as u32 as usize])).collect()
}
