use super::{Algorithm, ClusterOptions};
use crate::network::snapped;
use crate::{Links, Network};

/// The weights that an edge must exceed to count, on the scale from 0 to k.
///
/// With ranked links and no `edge_threshold`, `authentic` is 0, and an edge must instead matter to
/// both its TFs: see [`Bar`](super::Bar).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    /// For Triple-Link's first link.
    pub high: f64,
    /// For its second link.
    pub mid: f64,
    /// For its third link.
    pub low: f64,
    /// For SSGA, MSGA and MCL, and for every cluster's density and cohesion (S).
    pub authentic: f64,
}

impl Levels {
    /// Each level is min(μ + tσ, k/2), with μ and σ taken over the weights that are not zero.
    pub fn of(network: &Network, options: &ClusterOptions) -> Self {
        let weights = &network.edges().weights;
        let (sum, squares) = weights.iter().fold((0u64, 0u64), |(sum, squares), &weight| {
            (sum + u64::from(weight), squares + u64::from(u32::from(weight).pow(2)))
        });
        let count = weights.len().max(1);
        let spread = ((count as u128 * u128::from(squares) - u128::from(sum).pow(2)) as f64).sqrt();
        let level = |t: f64| {
            let level = snapped((sum as f64 + t * spread) / count as f64);
            network.weight(level).min(Self::cap(network))
        };
        let [high, mid, low] = options.link_levels.map(level);
        let own = if network.links() == Links::Counted { level(1.0) } else { 0.0 };
        let asked = options.edge_threshold.or(options.edge_level.map(level));
        Self { high, mid, low, authentic: asked.unwrap_or(own) }
    }

    /// No level is higher, or data in which all weights are high would give no cluster.
    pub fn cap(network: &Network) -> f64 {
        network.k() as f64 / 2.0
    }

    /// The weight above which an algorithm takes an edge for a link.
    pub fn link(&self, algorithm: Algorithm) -> f64 {
        if algorithm == Algorithm::TripleLink { self.low } else { self.authentic }
    }
}
