//! The pipeline again: on null copies of the TFs, and on halves of the samples.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::bands::Coordinates;
use super::copies::{Copied, Copier};
use super::halves::Units;
use super::{NullCluster, Repeat, StatsOptions};
use crate::pipeline::Pass;
use crate::search::Rough;
use crate::whitening::Dense;
use crate::{
    Cluster, Error, Expression, Found, Levels, Monitor, Pipeline, Profiles, Result, Rows,
    Selection, TopGenes,
};

/// Tests what a pipeline found for some TFs: [`plan`](Self::plan), [`repeat`](Self::repeat) and
/// [`combine`](Self::combine). The repeats may be made in any order, and in other processes.
#[derive(Clone, Copy)]
pub struct Assessor<'a> {
    pub pipeline: &'a Pipeline<'a>,
    pub expression: &'a Expression<'a>,
    pub tfs: &'a [usize],
    pub options: &'a StatsOptions,
}

/// What one [`Repeat`] found.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Null {
        number: u32,
        clusters: Vec<NullCluster>,
        weight_counts: Vec<u64>,
    },
    /// `labels` has each TF's cluster, from 1, or 0 for none.
    Half {
        number: u32,
        labels: Vec<u32>,
    },
}

impl Outcome {
    pub fn repeat(&self) -> Repeat {
        match *self {
            Self::Null { number, .. } => Repeat::Null(number),
            Self::Half { number, .. } => Repeat::Half(number),
        }
    }

    pub(super) fn of_null(number: u32, found: &Found, statistics: Vec<f64>) -> Self {
        let brief = |(cluster, statistic): (&Cluster, f64)| NullCluster {
            copy: number,
            size: cluster.members.len(),
            mean_weight: cluster.mean_weight,
            statistic,
        };
        let clusters = found.clusters.iter().zip(statistics).map(brief).collect();
        Self::Null { number, clusters, weight_counts: found.network.weight_counts() }
    }

    pub(super) fn of_half(number: u32, found: &Found) -> Self {
        let mut labels = vec![0; found.network.edges().tf_count()];
        for (label, cluster) in (1..).zip(&found.clusters) {
            cluster.members.iter().for_each(|&tf| labels[tf as usize] = label);
        }
        Self::Half { number, labels }
    }
}

impl Assessor<'_> {
    /// The outcomes of some of the planned `repeats`, in their order. `levels` are those found.
    pub fn repeat(
        &self,
        repeats: &[Repeat],
        levels: &Levels,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>> {
        self.pipeline.search.setup_for_lists(self.expression.matrix, self.tfs)?;
        if self.pipeline.profiles == Profiles::Components {
            return self.repeat_on_components(repeats, levels, monitor);
        }
        let (nulls, halves) = numbers(repeats);
        // In about the time of a half.
        let null_cost = 2 * nulls.len();
        let share = null_cost as f64 / (null_cost + halves.len()).max(1) as f64;
        let mut nulls = self.nulls(&nulls, levels, &monitor.part(share))?.into_iter();
        let mut halves = self.halves(&halves, &monitor.part(1.0 - share))?.into_iter();
        let next = |repeat: &Repeat| match repeat {
            Repeat::Null(_) => nulls.next(),
            Repeat::Half(_) => halves.next(),
        };
        Ok(repeats.iter().filter_map(next).collect())
    }

    fn nulls(&self, numbers: &[u32], levels: &Levels, monitor: &Monitor) -> Result<Vec<Outcome>> {
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let copier = Copier::new(self, &monitor.part(0.1))?;
        let profiles = self.pipeline.profiles(self.expression, &monitor.part(0.0))?;
        let threads = rayon::current_num_threads();
        let (search, each) = (&self.pipeline.search, 0.9 / numbers.len() as f64);
        let draw = |number: u32| copier.copy(number, &monitor.part(0.25 * each));
        let judge = |number, whitened: Option<&Dense>, top| {
            self.outcome_of_copy((number, whitened), top, levels, &monitor.part(0.1 * each))
        };
        if search.may_be_rough(profiles.size()) {
            let coordinates =
                copier.coordinates().filter(|genes| search.may_be_rough(genes.rows.size()));
            let rough = match coordinates {
                Some(Coordinates { rows, variances }) => {
                    Rough::of_coordinates(search, rows, variances, self.tfs, &monitor.part(0.0))?
                }
                None => Rough::new(search, profiles, self.tfs, &monitor.part(0.0))?,
            };
            let lists = |rows: &dyn Rows| rough.lists(rows, &monitor.part(0.65 * each));
            let lanes = self.lanes(self.bytes_for_rough_copy(), threads);
            return side_by_side(numbers.to_vec(), lanes, |number| {
                if coordinates.is_some() {
                    let copy = copier.coordinates_of_copy(number, &monitor.part(0.25 * each))?;
                    return judge(number, None, lists(&copy)?.side(0));
                }
                let copy = draw(number)?;
                judge(number, Some(&copy.whitened), lists(copy.profiles())?.side(0))
            });
        }
        let (lanes, mut outcomes) = (self.lanes(0, threads), Vec::new());
        for batch in numbers.chunks(self.copies_at_once(numbers.len())) {
            let copies = side_by_side(batch.to_vec(), lanes, draw)?;
            let rows: Vec<_> = copies.iter().map(Copied::profiles).collect();
            let searching = monitor.part(0.65 * each * batch.len() as f64);
            let tops = search.top_genes_of_copies(profiles, self.tfs, &rows, &searching)?;
            let searched = batch.iter().zip(copies).zip(tops).collect();
            let judge =
                |((&number, copy), top): ((_, Copied), _)| judge(number, Some(&copy.whitened), top);
            outcomes.extend(side_by_side(searched, lanes, judge)?);
        }
        Ok(outcomes)
    }

    fn outcome_of_copy(
        &self,
        (number, whitened): (u32, Option<&Dense>),
        top: TopGenes,
        levels: &Levels,
        monitor: &Monitor,
    ) -> Result<Outcome> {
        let found = self.pipeline.cluster(top, self.tfs, Pass::Null(levels), monitor)?;
        let statistics = self.statistics(&found.top, &found.clusters, whitened, monitor)?;
        Ok(Outcome::of_null(number, &found, statistics))
    }

    /// Whitened halves are not whitened again: the map from all samples has weakened what
    /// replicates share, which is why those need not stay together.
    fn halves(&self, numbers: &[u32], monitor: &Monitor) -> Result<Vec<Outcome>> {
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(reason) = self.why_no_halves()? {
            return Err(Error::Input(reason));
        }
        let profiles = self.pipeline.profiles(self.expression, &monitor.part(0.0))?;
        let (units, threads) = (self.units()?, rayon::current_num_threads());
        let (search, seed, each) =
            (&self.pipeline.search, self.options.seed, 1.0 / numbers.len() as f64);
        let lists = |rough: Rough, matrix: &dyn Rows, share| {
            rough.lists(&Selection::new(matrix, Some(self.tfs), None)?, &monitor.part(share))
        };
        if !self.halves_share_products(&units) {
            let lanes = self.lanes(self.bytes_for_half(threads)?, threads);
            return side_by_side(numbers.to_vec(), lanes, |number| {
                let columns = units.half(seed, number);
                let half = Selection::new(profiles, None, Some(&columns))?;
                let top = if search.may_be_rough(half.size()) {
                    let rough = Rough::new(search, &half, self.tfs, &monitor.part(0.3 * each))?;
                    lists(rough, &half, 0.6 * each)?.side(0)
                } else {
                    search.top_genes(&half, self.tfs, &monitor.part(0.9 * each))?
                };
                self.outcome_of_half(number, top, &monitor.part(0.1 * each))
            });
        }
        let mut outcomes = Vec::new();
        let deals = numbers.chunk_by(|&a, &b| units.place(a).0 == units.place(b).0);
        for batch in deals.flat_map(|deal| deal.chunks(self.halves_at_once())) {
            let groups = units.deal(seed, units.place(batch[0]).0);
            let sides = batch.iter().map(|&number| units.place(number).1).collect();
            let rough =
                Rough::of_halves(search, profiles, self.tfs, (&groups, sides), &monitor.part(0.0))?;
            let tops = lists(rough, profiles, 0.6 * each * batch.len() as f64)?;
            let judge = |(side, &number)| {
                self.outcome_of_half(number, tops.side(side), &monitor.part(0.4 * each))
            };
            outcomes.extend(side_by_side(
                batch.iter().enumerate().collect(),
                self.lanes(0, threads),
                judge,
            )?);
        }
        Ok(outcomes)
    }

    fn outcome_of_half(&self, number: u32, top: TopGenes, monitor: &Monitor) -> Result<Outcome> {
        let found = self.pipeline.cluster(top, self.tfs, Pass::Half, monitor)?;
        Ok(Outcome::of_half(number, &found))
    }

    /// Ranks differ from half to half. Prepared values may have outliers, beside which the half
    /// without them would round to nothing.
    pub(super) fn halves_share_products(&self, units: &Units) -> bool {
        self.pipeline.scores_whitened_r()
            && units.groups() > 2
            && self.pipeline.search.may_be_rough(self.expression.matrix.size())
    }
}

/// Those of the null copies, and those of the halves.
pub(super) fn numbers(repeats: &[Repeat]) -> (Vec<u32>, Vec<u32>) {
    let (mut nulls, mut halves) = (Vec::new(), Vec::new());
    for repeat in repeats {
        match *repeat {
            Repeat::Null(number) => nulls.push(number),
            Repeat::Half(number) => halves.push(number),
        }
    }
    (nulls, halves)
}

/// Maps `items` in order, with at most `lanes` under way. A parallel iterator would set no such
/// limit, as a thread that waits for its own subtasks starts further items.
pub(super) fn side_by_side<T: Send, R: Send>(
    items: Vec<T>,
    lanes: usize,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let queue = Mutex::new(items.into_iter().enumerate());
    let waiting = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let lane = |_| {
        let done = std::iter::from_fn(|| waiting().next()).map(|(at, item)| Ok((at, work(item)?)));
        done.collect::<Result<Vec<_>>>().inspect_err(|_| waiting().by_ref().for_each(drop))
    };
    let lanes: Vec<_> = (0..lanes).into_par_iter().map(lane).collect::<Result<_>>()?;
    let mut done: Vec<_> = lanes.into_iter().flatten().collect();
    done.sort_unstable_by_key(|&(at, _)| at);
    Ok(done.into_iter().map(|(_, outcome)| outcome).collect())
}
