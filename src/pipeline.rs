//! The chain from expression to clusters. The real search, null copies and halves all follow it.

use std::sync::Arc;

use ndarray::Array2;

use crate::clusters::describe;
use crate::components::Space;
use crate::{
    Bar, Cluster, ClusterOptions, Error, Expression, Levels, Links, Measure, Monitor, Network,
    Result, Rows, Search, TopGenes, Whitening, decompose,
};

/// What the measure is applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profiles {
    /// The values as they are given, as in the papers.
    Prepared,
    /// Their [`Whitening`].
    Whitened,
    /// For single cells: their correlations with the components that stand out from noise. These
    /// have a score of their own, which takes the place of the measure.
    Components,
}

/// A caller's own way from a network to groups of TFs that do not overlap.
pub type Grouping<'a> = &'a (dyn Fn(&Network) -> Result<Vec<Vec<u32>>> + Sync);

/// Profiles → lists → network → clusters. The default is the whitened method.
#[derive(Clone)]
pub struct Pipeline<'a> {
    pub profiles: Profiles,
    pub search: Search,
    pub links: Links,
    pub clustering: ClusterOptions,
    /// Takes the place of the algorithm, and is called for one network at a time. Its groups are
    /// ordered by falling cohesion.
    pub grouping: Option<Grouping<'a>>,
}

/// What each stage of a [`Pipeline`] gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub top: TopGenes,
    pub network: Network,
    pub levels: Levels,
    pub clusters: Vec<Cluster>,
}

/// Why the chain is followed.
#[derive(Clone, Copy)]
pub(crate) enum Pass<'a> {
    Real,
    /// At its own, lower levels a null copy would be measured by another rule than the data.
    Null(&'a Levels),
    Half,
}

impl Default for Pipeline<'_> {
    fn default() -> Self {
        Self {
            profiles: Profiles::Whitened,
            links: Links::Ranked,
            ..Self::published(Measure::Pearson)
        }
    }
}

impl Pipeline<'_> {
    /// The method for single cells.
    pub fn components() -> Self {
        Self { profiles: Profiles::Components, ..Self::default() }
    }

    /// The papers' method, with one of their measures.
    pub fn published(measure: Measure) -> Self {
        Self {
            profiles: Profiles::Prepared,
            search: Search { measure, ..Search::default() },
            links: Links::Counted,
            clustering: ClusterOptions::default(),
            grouping: None,
        }
    }

    /// The whole chain, for the TFs in the rows `tfs`. A cluster's members are positions in those.
    pub fn run(&self, expression: &Expression, tfs: &[usize], monitor: &Monitor) -> Result<Found> {
        self.clustering.check()?;
        let top = self.top_genes(expression, tfs, &monitor.part(0.9))?;
        self.cluster(top, tfs, Pass::Real, &monitor.part(0.1))
    }

    /// The chain as far as the lists.
    pub fn top_genes(
        &self,
        expression: &Expression,
        tfs: &[usize],
        monitor: &Monitor,
    ) -> Result<TopGenes> {
        self.search.setup_for_lists(expression.matrix, tfs)?;
        if self.profiles == Profiles::Components {
            let space = self.space(expression, tfs, &monitor.part(0.9))?;
            return space.top_genes(&self.search, (space.loadings.view(), 1.0), &monitor.part(0.1));
        }
        let share = self.share_of_profiles(expression);
        let profiles = self.profiles(expression, &monitor.part(share))?;
        self.search.top_genes(profiles, tfs, &monitor.part(1.0 - share))
    }

    /// [`Search::associate`] on profiles. Those of `tfs` are made by the map that `genes` give.
    pub fn associate(
        &self,
        tfs: &dyn Rows,
        genes: &Expression,
        monitor: &Monitor,
    ) -> Result<Array2<f64>> {
        if self.profiles == Profiles::Prepared {
            return self.search.associate(tfs, genes.matrix, monitor);
        }
        let after_tfs = |error| match error {
            Error::NotFinite { row, column } => {
                Error::NotFinite { row: tfs.size().0 + row, column }
            }
            other => other,
        };
        if self.profiles == Profiles::Components {
            let space = self.space(genes, &[], &monitor.part(0.9)).map_err(after_tfs)?;
            return Ok(space.associate(space.of_others(tfs, &monitor.part(0.1))?.view()));
        }
        let whitening =
            genes.whitening(self.search.instructions, &monitor.part(0.4)).map_err(after_tfs)?;
        let tfs = whitening.of_others(tfs, &monitor.part(0.1))?;
        self.search.associate(&tfs, whitening, &monitor.part(0.5))
    }

    /// At most, for the profiles of a matrix of this size, with so many values that are not zero.
    pub fn bytes_for_profiles(&self, size: (usize, usize), values: usize) -> usize {
        match self.profiles {
            Profiles::Prepared => 0,
            Profiles::Whitened => Whitening::bytes_needed(size),
            Profiles::Components => Space::bytes_needed(size, values),
        }
    }

    pub(crate) fn space(
        &self,
        expression: &Expression,
        tfs: &[usize],
        monitor: &Monitor,
    ) -> Result<Arc<Space>> {
        expression.space(tfs, self.search.instructions, monitor)
    }

    /// What the measure is applied to, or the components are taken from.
    pub(crate) fn profiles<'e>(
        &self,
        expression: &'e Expression,
        monitor: &Monitor,
    ) -> Result<&'e dyn Rows> {
        Ok(match self.profiles {
            Profiles::Prepared | Profiles::Components => expression.matrix,
            Profiles::Whitened => expression.whitening(self.search.instructions, monitor)?,
        })
    }

    /// Whether a gene's score is Pearson's r of the whitened profiles, as by default.
    pub(crate) fn scores_whitened_r(&self) -> bool {
        (self.profiles, self.search.measure) == (Profiles::Whitened, Measure::Pearson)
    }

    /// About how much of a search's time goes into its profiles.
    fn share_of_profiles(&self, expression: &Expression) -> f64 {
        let ready =
            self.profiles == Profiles::Prepared || expression.derived.whitening.get().is_some();
        if ready { 0.0 } else { 0.6 }
    }

    /// The chain from the lists on.
    pub(crate) fn cluster(
        &self,
        top: TopGenes,
        tfs: &[usize],
        pass: Pass,
        monitor: &Monitor,
    ) -> Result<Found> {
        let keep_shared = matches!(pass, Pass::Real);
        let network = Network::of_lists(
            self.links,
            top.k,
            (&top.offsets, &top.genes),
            tfs,
            keep_shared,
            &monitor.part(0.5),
        )?
        .discounted(&top.reliability)?;
        let levels = match pass {
            Pass::Null(levels) => *levels,
            Pass::Real | Pass::Half => Levels::of(&network, &self.clustering),
        };
        let clusters = match self.grouping {
            Some(group) => {
                let bar = Bar::authentic(&network, &self.clustering, &levels);
                describe(&network, group(&network)?, &self.clustering, &bar, true)?
            }
            None => decompose(&network, &self.clustering, &levels, &monitor.part(0.5))?,
        };
        Ok(Found { top, network, levels, clusters })
    }
}
