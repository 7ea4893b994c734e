//! From the outcomes of repeats to q-values, stability and support.

use super::{Assessor, Outcome, Plan, StatsOptions, cells};
use crate::error::require;
use crate::{Cluster, Expression, Found, Monitor, Pipeline, Profiles, Result, Rows, TopGenes};

/// How far the clusters can be believed. A part is missing if none of its repeats were made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    pub significance: Option<Significance>,
    pub stability: Option<Stability>,
}

/// Whether each cluster is tighter than the design of the samples explains.
#[derive(Clone, Debug, PartialEq)]
pub struct Significance {
    /// Each cluster's mean weight, times the mean whitened correlation on its members' lists. Among
    /// components, the mean score takes the place of that.
    pub statistics: Vec<f64>,
    pub q_values: Vec<f64>,
    /// Every cluster of every null copy.
    pub null_clusters: Vec<NullCluster>,
    /// The mean of the copies' [`weight_counts`](crate::Network::weight_counts).
    pub null_weight_counts: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NullCluster {
    /// The number of its null copy, from 0.
    pub copy: u32,
    pub size: usize,
    pub mean_weight: f64,
    pub statistic: f64,
}

/// How often halves of the samples cluster the pairs of members together.
#[derive(Clone, Debug, PartialEq)]
pub struct Stability {
    /// For each cluster, the mean over its pairs.
    pub clusters: Vec<f64>,
    /// The standard error of that, over splits; NaN if there was only one.
    pub errors: Vec<f64>,
    /// For each cluster's members, in joining order, the mean over their own pairs.
    pub support: Vec<Vec<f64>>,
    /// For each half, each TF's cluster: from 1, or 0 for none.
    pub halves: Vec<Vec<u32>>,
}

/// The whole method: the clusters of the TFs in the rows `tfs`, and how far they can be believed.
/// The [`Plan`] says why q-values or stability are missing, if the data does not allow them.
pub fn analyse(
    matrix: &dyn Rows,
    tfs: &[usize],
    pipeline: &Pipeline,
    options: &StatsOptions,
    monitor: &Monitor,
) -> Result<(Found, Assessment, Plan)> {
    let expression = &Expression::new(matrix);
    let assessor = Assessor { pipeline, expression, tfs, options };
    let mut plan = assessor.plan(&monitor.part(0.0))?;
    let share = 3.0 / (3 + plan.repeats.len()) as f64;
    let found = pipeline.run(expression, tfs, &monitor.part(share))?;
    if found.clusters.is_empty() {
        plan.repeats.clear();
    }
    let outcomes = assessor.repeat(&plan.repeats, &found.levels, &monitor.part(1.0 - share))?;
    let assessment = assessor.combine(&found.top, &found.clusters, outcomes, &monitor.part(0.0))?;
    Ok((found, assessment, plan))
}

impl Assessor<'_> {
    /// Sums up `outcomes`, whose order does not matter.
    pub fn combine(
        &self,
        top: &TopGenes,
        clusters: &[Cluster],
        mut outcomes: Vec<Outcome>,
        monitor: &Monitor,
    ) -> Result<Assessment> {
        self.check(top, clusters)?;
        outcomes.sort_by_key(Outcome::repeat);
        let (mut null_clusters, mut counts, mut copies) = (Vec::new(), vec![0; top.k + 1], 0);
        let mut halves = Vec::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Null { clusters, weight_counts, .. } => {
                    null_clusters.extend(clusters);
                    counts.iter_mut().zip(weight_counts).for_each(|(sum, count)| *sum += count);
                    copies += 1;
                }
                Outcome::Half { number, labels } => {
                    require!(labels.len() == self.tfs.len(), "A half is of other TFs.");
                    halves.push((number, labels));
                }
            }
        }
        let significance = (copies > 0).then(|| {
            let statistics = match self.pipeline.profiles {
                Profiles::Components => cells::statistics(top, clusters),
                _ => self.statistics(top, clusters, None, monitor)?,
            };
            let null: Vec<f64> = null_clusters.iter().map(|cluster| cluster.statistic).collect();
            let q_values = q_values(&statistics, &null, copies)?;
            let null_weight_counts = counts.iter().map(|&sum| sum as f64 / copies as f64).collect();
            Ok(Significance { statistics, q_values, null_clusters, null_weight_counts })
        });
        let stability = (!halves.is_empty()).then(|| Stability::of(clusters, halves));
        Ok(Assessment { significance: significance.transpose()?, stability })
    }

    fn check(&self, top: &TopGenes, clusters: &[Cluster]) -> Result<()> {
        self.pipeline.search.setup_for_lists(self.expression.matrix, self.tfs)?;
        let (genes, tfs) = (self.expression.matrix.size().0, self.tfs.len());
        require!(
            top.offsets.len() == tfs + 1
                && top.offsets.is_sorted()
                && top.offsets[tfs] <= top.genes.len().min(top.scores.len())
                && top.genes.iter().all(|&gene| (gene as usize) < genes)
                && clusters.iter().all(|cluster| cluster.members.len() > 1)
                && clusters
                    .iter()
                    .flat_map(|cluster| &cluster.members)
                    .all(|&tf| (tf as usize) < tfs),
            "The lists or the clusters are not those of this matrix and these TFs."
        );
        Ok(())
    }
}

/// For each observed statistic, the least false discovery rate of a bar that it reaches.
///
/// `null` pools the statistics of so many `copies`. The rate of a bar is 1 plus the null statistics
/// that reach it, over `copies` times the observed ones that do.
pub fn q_values(observed: &[f64], null: &[f64], copies: usize) -> Result<Vec<f64>> {
    require!(copies > 0, "q-values need at least one null copy.");
    require!(!observed.iter().chain(null).any(|value| value.is_nan()), "A statistic is missing.");
    let [bars, null] = [observed, null].map(|values| {
        let mut rising = values.to_vec();
        rising.sort_unstable_by(f64::total_cmp);
        rising
    });
    let below = |values: &[f64], bar: f64| values.partition_point(|&value| value < bar);
    let least = bars.iter().scan(1.0, |least: &mut f64, &bar| {
        let (by_chance, called) = (null.len() - below(&null, bar), bars.len() - below(&bars, bar));
        *least = least.min((1 + by_chance) as f64 / (copies as f64 * called as f64));
        Some(*least)
    });
    let least: Vec<f64> = least.collect();
    Ok(observed.iter().map(|&value| least[below(&bars, value)]).collect())
}

impl Stability {
    /// `halves` come by rising number.
    fn of(clusters: &[Cluster], halves: Vec<(u32, Vec<u32>)>) -> Self {
        let mut stability =
            Self { clusters: vec![], errors: vec![], support: vec![], halves: vec![] };
        for Cluster { members, .. } in clusters {
            let (size, mut kept) = (members.len(), vec![0; members.len()]);
            let share = |kept: usize, halves: usize| kept as f64 / ((size - 1) * halves) as f64;
            let of_split = |split: &[(u32, Vec<u32>)]| {
                let pairs =
                    split.iter().map(|(_, labels)| add_partners(members, labels, &mut kept));
                share(pairs.sum(), size * split.len())
            };
            let splits: Vec<f64> =
                halves.chunk_by(|a, b| a.0 / 2 == b.0 / 2).map(of_split).collect();
            stability.errors.push(standard_error(&splits));
            stability.clusters.push(share(kept.iter().sum(), size * halves.len()));
            stability.support.push(kept.iter().map(|&kept| share(kept, halves.len())).collect());
        }
        Self { halves: halves.into_iter().map(|(_, labels)| labels).collect(), ..stability }
    }
}

/// Adds to `kept` how many other members have each member's label, and returns the sum of those.
fn add_partners(members: &[u32], labels: &[u32], kept: &mut [usize]) -> usize {
    let labelled = members.iter().enumerate().map(|(at, &tf)| (labels[tf as usize], at));
    let mut labelled: Vec<_> = labelled.filter(|&(label, _)| label > 0).collect();
    labelled.sort_unstable();
    let add = |together: &[(u32, usize)]| {
        together.iter().for_each(|&(_, at)| kept[at] += together.len() - 1);
        together.len() * (together.len() - 1)
    };
    labelled.chunk_by(|a, b| a.0 == b.0).map(add).sum()
}

fn standard_error(values: &[f64]) -> f64 {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n * (n - 1.0))).sqrt()
}
