//! The chain from expression to clusters. The real search, null copies and halves all follow it.

use ndarray::Array2;

use crate::clusters::describe;
use crate::{
    Cluster, ClusterOptions, Error, Expression, Levels, Links, Measure, Monitor, Network, Result,
    Rows, Search, TopGenes, Whitening, decompose,
};

/// What the measure is applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profiles {
    /// The values as they are given, as in the papers.
    Prepared,
    /// Their [`Whitening`].
    Whitened,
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
        let whitening = genes.whitening(self.search.instructions, &monitor.part(0.4));
        let whitening = whitening.map_err(|error| match error {
            Error::NotFinite { row, column } => {
                Error::NotFinite { row: tfs.size().0 + row, column }
            }
            other => other,
        })?;
        let tfs = whitening.of_others(tfs, &monitor.part(0.1))?;
        self.search.associate(&tfs, whitening, &monitor.part(0.5))
    }

    /// At most, for the profiles of a matrix of this size.
    pub fn bytes_for_profiles(&self, size: (usize, usize)) -> usize {
        match self.profiles {
            Profiles::Prepared => 0,
            Profiles::Whitened => Whitening::bytes_needed(size),
        }
    }

    pub(crate) fn profiles<'e>(
        &self,
        expression: &'e Expression,
        monitor: &Monitor,
    ) -> Result<&'e dyn Rows> {
        Ok(match self.profiles {
            Profiles::Prepared => expression.matrix,
            Profiles::Whitened => expression.whitening(self.search.instructions, monitor)?,
        })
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
        )?;
        let levels = match pass {
            Pass::Null(levels) => *levels,
            Pass::Real | Pass::Half => Levels::of(&network, &self.clustering),
        };
        let clusters = match self.grouping {
            Some(group) => describe(&network, group(&network)?, &self.clustering, &levels, true)?,
            None => decompose(&network, &self.clustering, &levels, &monitor.part(0.5))?,
        };
        Ok(Found { top, network, levels, clusters })
    }
}
