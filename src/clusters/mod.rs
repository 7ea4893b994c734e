//! Splits a [`Network`] into clusters of TFs that do not overlap.
//!
//! Every tie goes to the lower TF number, so a result depends on nothing but the network.

mod bar;
mod flows;
mod graph;
mod growth;
mod levels;
mod mcl;
mod msga;
mod seeds;
mod ssga;
mod tally;
mod triple_link;

use std::cmp::Reverse;
use std::str::FromStr;

use crate::error::require;
use crate::{Error, Monitor, Network, Result};
pub use bar::Bar;
use graph::Graph;
pub use levels::Levels;
use tally::{Blend, Tally, pairs_among};

/// A way to find clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Single-seed growing (Ji et al. 2017): one triangle at a time grows and is pruned.
    #[default]
    Ssga,
    /// Multi-seed growing (Ji et al. 2017): cliques are merged, then joined by the other TFs.
    Msga,
    /// Triple-Link (Nie et al. 2011): the heaviest pair grows by TFs with three strong links.
    TripleLink,
    /// Markov clustering (van Dongen 2000) of the authentic edges.
    Mcl,
}

impl Algorithm {
    pub const ALL: [Self; 4] = [Self::Ssga, Self::Msga, Self::TripleLink, Self::Mcl];

    /// The name that [`FromStr`] takes, as in Python and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ssga => "ssga",
            Self::Msga => "msga",
            Self::TripleLink => "triple_link",
            Self::Mcl => "mcl",
        }
    }

    /// At most, on top of a network of so many TFs and edges.
    pub fn bytes_needed(self, tfs: usize, edges: usize) -> usize {
        const PER_EDGE: usize = 20;
        PER_EDGE * edges + if self == Self::Mcl { mcl::bytes_needed(tfs) } else { 0 }
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|algorithm| algorithm.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::Input(format!("algorithm must be one of {names}, not {name:?}."))
        })
    }
}

/// The parameters of [`decompose`].
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterOptions {
    pub algorithm: Algorithm,
    /// Smaller clusters are dropped at the end (γ).
    pub min_size: usize,
    /// Triple-Link's levels, in standard deviations above the mean weight (θ₁ > θ₂ > θ₃).
    pub link_levels: [f64; 3],
    /// Whether, in Triple-Link, a weak link to an early member keeps a TF out.
    pub anchored: bool,
    /// The share of a cluster's members that a TF must be linked to in SSGA and MSGA (θ).
    pub min_link_share: f64,
    /// The weight that an authentic edge exceeds (S), if not the network's own rule.
    pub edge_threshold: Option<f64>,
    /// Or that weight in standard deviations above the mean, as Triple-Link's levels are.
    pub edge_level: Option<f64>,
    /// How much of a blend rests on weight rather than density (α), taken to six decimals.
    pub weight_share: f64,
    /// The power to which MCL raises flows; higher values give smaller clusters.
    pub inflation: f64,
}

impl Default for ClusterOptions {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            min_size: 3,
            link_levels: [1.5, 1.2, 0.8],
            anchored: true,
            min_link_share: 0.6,
            edge_threshold: None,
            edge_level: None,
            weight_share: 0.75,
            inflation: 2.0,
        }
    }
}

impl ClusterOptions {
    /// Says which parameter is out of range, if any.
    pub fn check(&self) -> Result<()> {
        let Self { min_size, min_link_share, weight_share, inflation, .. } = *self;
        let [high, mid, low] = self.link_levels;
        require!(min_size >= 2, "min_size must be at least 2, not {min_size}.");
        require!(
            high.is_finite() && high > mid && mid > low && low >= 0.0,
            "link_levels must each be below the last, and none below 0, not {high}, {mid}, {low}."
        );
        require!(
            min_link_share > 0.0 && min_link_share <= 1.0,
            "min_link_share must be above 0 and at most 1, not {min_link_share}."
        );
        let bars = [("edge_threshold", self.edge_threshold), ("edge_level", self.edge_level)];
        for (name, bar) in bars.map(|(name, bar)| (name, bar.unwrap_or(0.0))) {
            require!(bar >= 0.0, "{name} must be at least 0, not {bar}.");
        }
        require!(
            (0.0..=1.0).contains(&weight_share),
            "weight_share must lie between 0 and 1, not {weight_share}."
        );
        require!(
            (1.1..=10.0).contains(&inflation),
            "inflation must lie between 1.1 and 10, not {inflation}."
        );
        Ok(())
    }
}

/// A group of TFs, and how tightly they are linked.
#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    /// TF numbers, in joining order.
    pub members: Vec<u32>,
    /// The mean weight over all pairs of members, from 0 to k.
    pub mean_weight: f64,
    /// The share of those pairs that have an authentic edge.
    pub density: f64,
    /// The blend of the authentic edges' weight and density (M), from 0 to 100.
    pub cohesion: f64,
}

/// Finds the clusters of a network at the given levels, which are usually its own.
///
/// ```
/// use tfcollab::{ClusterOptions, Edges, Levels, Monitor, Network, decompose};
///
/// // A heavy triangle of TFs 0, 1 and 2, and a light edge from 2 to 3.
/// let (offsets, partners, weights) = (vec![0, 2, 3, 4, 4], vec![1, 2, 2, 3], vec![9, 8, 7, 1]);
/// let network = Network::new(10, Edges { offsets, partners, weights })?;
/// let options = ClusterOptions::default();
/// let levels = Levels::of(&network, &options);
/// let clusters = decompose(&network, &options, &levels, &Monitor::default())?;
/// assert_eq!(clusters[0].members, [0, 1, 2]);
/// # Ok::<(), tfcollab::Error>(())
/// ```
pub fn decompose(
    network: &Network,
    options: &ClusterOptions,
    levels: &Levels,
    monitor: &Monitor,
) -> Result<Vec<Cluster>> {
    options.check()?;
    let authentic = Bar::authentic(network, options, levels);
    let graph = Graph::new(network, &authentic.seen(network, options.algorithm, levels), monitor)?;
    let blend = Blend::new(options.weight_share, network.full());
    let bars = [levels.high, levels.mid, levels.low].map(|level| network.stored(level));
    let groups = match options.algorithm {
        Algorithm::Ssga => ssga::find(&graph, options.min_link_share, monitor)?,
        Algorithm::Msga => msga::find(&graph, options.min_link_share, blend, monitor)?,
        Algorithm::TripleLink => triple_link::find(&graph, bars, options.anchored, monitor)?,
        Algorithm::Mcl => mcl::find(&graph, options.inflation, monitor)?,
    };
    let by_cohesion = matches!(options.algorithm, Algorithm::Msga | Algorithm::Mcl);
    describe(network, groups, options, &authentic, by_cohesion)
}

/// Measures the groups that are large enough, and orders them by falling cohesion if asked.
pub(crate) fn describe(
    network: &Network,
    mut groups: Vec<Vec<u32>>,
    options: &ClusterOptions,
    bar: &Bar,
    by_cohesion: bool,
) -> Result<Vec<Cluster>> {
    groups.retain(|members| members.len() >= options.min_size);
    let edges = network.edges();
    require!(
        groups.iter().flatten().all(|tf| edges.tfs().contains(tf)),
        "A cluster holds a TF that the network lacks."
    );
    let blend = Blend::new(options.weight_share, network.full());
    let mut inside = vec![false; edges.tf_count()];
    let measure = |members: Vec<u32>| {
        members.iter().for_each(|&tf| inside[tf as usize] = true);
        let (mut total, mut authentic) = (0, Tally::default());
        for &tf in &members {
            for edge @ (_, weight) in edges.of(tf).filter(|&(other, _)| inside[other as usize]) {
                total += u64::from(weight);
                if bar.passes(tf, edge) {
                    authentic += weight.into();
                }
            }
        }
        members.iter().for_each(|&tf| inside[tf as usize] = false);
        let pairs = pairs_among(members.len());
        let cohesion = blend.of(authentic, pairs);
        let cluster = Cluster {
            members,
            mean_weight: network.weight(total as f64 / pairs as f64),
            density: authentic.links as f64 / pairs as f64,
            cohesion: cohesion.percent(),
        };
        (cohesion, cluster)
    };
    let mut clusters: Vec<_> = groups.into_iter().map(measure).collect();
    if by_cohesion {
        clusters.sort_by_key(|&(cohesion, _)| Reverse(cohesion));
    }
    Ok(clusters.into_iter().map(|(_, cluster)| cluster).collect())
}
