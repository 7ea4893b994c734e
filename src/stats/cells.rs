//! Null copies and halves of single cells. Both keep the components of all cells, and change only
//! the genes' loadings on them.

use super::repeats::side_by_side;
use super::{Assessor, Outcome, Repeat};
use crate::components::{Shuffler, Space};
use crate::pipeline::Pass;
use crate::{Cluster, Error, Levels, Monitor, Result, TopGenes};

/// The cells are dealt into so many folds, and a half takes half of those. So one pass over the
/// data serves all halves.
const FOLDS: usize = 20;

impl Assessor<'_> {
    pub(super) fn repeat_on_components(
        &self,
        repeats: &[Repeat],
        levels: &Levels,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>> {
        let Self { pipeline, expression, tfs, options } = *self;
        let space = pipeline.space(expression, tfs, &monitor.part(0.0))?;
        let is_null = |repeat: &Repeat| matches!(repeat, Repeat::Null(_));
        let shuffler = repeats
            .iter()
            .any(is_null)
            .then(|| Shuffler::new(&space, expression.matrix, options.seed, &monitor.part(0.05)));
        let halves = (!repeats.iter().all(is_null)).then(|| {
            if let Some(reason) = self.why_no_halves()? {
                return Err(Error::Input(reason));
            }
            let folds = self.units()?.folded(options.seed, FOLDS);
            Ok((space.folded(expression.matrix, folds.sets(), &monitor.part(0.25))?, folds))
        });
        let (shuffler, halves) = (shuffler.transpose()?, halves.transpose()?);
        let lanes = self.lanes(self.bytes_per_repeat(), rayon::current_num_threads());
        side_by_side(repeats.to_vec(), lanes, |repeat| {
            let monitor = monitor.part(0.7 / repeats.len() as f64);
            let ((loadings, share), pass) = match (repeat, &shuffler, &halves) {
                (Repeat::Null(number), Some(shuffler), _) => {
                    ((shuffler.copy(number, &monitor.part(0.0))?, 1.0), Pass::Null(levels))
                }
                (Repeat::Half(number), _, Some((folded, folds))) => (
                    space.loadings_in(folded, &folds.sets_in_half(options.seed, number)),
                    Pass::Half,
                ),
                _ => unreachable!("what each kind of repeat needs was made"),
            };
            let lists = (loadings.view(), share);
            let top = space.top_genes(&pipeline.search, lists, &monitor.part(0.5))?;
            let found = pipeline.cluster(top, tfs, pass, &monitor.part(0.5))?;
            Ok(match repeat {
                Repeat::Null(number) => {
                    Outcome::of_null(number, &found, statistics(&found.top, &found.clusters))
                }
                Repeat::Half(number) => Outcome::of_half(number, &found),
            })
        })
    }

    /// As [`bytes_needed`](Self::bytes_needed).
    pub(super) fn bytes_on_components(&self, edges: usize, threads: usize) -> usize {
        let (matrix, derived) = (self.expression.matrix, &self.expression.derived);
        let each = self.bytes_per_repeat() + self.bytes_to_cluster(edges);
        let space = self.pipeline.bytes_for_profiles(matrix.size(), matrix.stored());
        let folds = FOLDS * Space::bytes_for_loadings(matrix.size().0);
        let tfs = size_of::<(u32, f32)>() * matrix.stored().min(self.tfs.len() * matrix.size().1);
        let repeats = folds + tfs + self.lanes(self.bytes_per_repeat(), threads) * each;
        if derived.space.get().is_some() { repeats } else { repeats + space }
    }

    fn bytes_per_repeat(&self) -> usize {
        let genes = self.expression.matrix.size().0;
        3 * Space::bytes_for_loadings(genes)
            + self.pipeline.search.bytes_for_lists(self.tfs.len(), genes)
    }
}

/// Each cluster's mean weight, times the mean size of the scores on its members' lists.
pub(super) fn statistics(top: &TopGenes, clusters: &[Cluster]) -> Vec<f64> {
    let statistic = |cluster: &Cluster| {
        let scores = cluster.members.iter().flat_map(|&tf| top.of(tf as usize));
        let (sum, count) = scores.fold((0.0, 0), |(sum, n), (_, score)| (sum + score.abs(), n + 1));
        cluster.mean_weight * sum / f64::from(count.max(1))
    };
    clusters.iter().map(statistic).collect()
}
