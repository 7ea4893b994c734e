//! Which edges of a network count.

use super::{Algorithm, ClusterOptions, Levels};
use crate::simd::positions;
use crate::{Edges, Links, Network};

/// What an edge must weigh to count.
///
/// With ranked links and no `edge_threshold`, that is half the second greatest weight of either of
/// its TFs. The second is the yardstick because a member needs two partners, and so that one
/// near-identical twin cannot cut a TF off.
pub struct Bar {
    least: u32,
    /// The least for each TF, if they differ.
    own: Option<Vec<u16>>,
}

impl Bar {
    /// For an authentic edge.
    pub fn authentic(network: &Network, options: &ClusterOptions, levels: &Levels) -> Self {
        let asked = options.edge_threshold.or(options.edge_level);
        let relative = network.links() == Links::Ranked && asked.is_none();
        let least = (network.stored(levels.authentic).floor() + 1.0) as u32;
        Self { least, own: relative.then(|| half_of_second_greatest(network)) }
    }

    /// For an edge that the algorithm takes for a link.
    pub fn link(network: &Network, options: &ClusterOptions, levels: &Levels) -> Self {
        let authentic = Self::authentic(network, options, levels);
        match options.algorithm {
            Algorithm::TripleLink => {
                Self { least: (network.stored(levels.low).floor() + 1.0) as u32, ..authentic }
            }
            _ => authentic,
        }
    }

    /// From the bar for an authentic edge, that for one which the algorithm looks at. Triple-Link
    /// passes over an edge that equals its low level, where a lighter one rejects a candidate.
    pub(super) fn seen(&self, network: &Network, algorithm: Algorithm, levels: &Levels) -> Self {
        let least = match algorithm {
            Algorithm::TripleLink => network.stored(levels.low).ceil() as u32,
            _ => self.least,
        };
        Self { least, own: self.own.clone() }
    }

    /// Whether each edge counts, in the order of [`Network::edges`].
    pub fn each(&self, network: &Network) -> Vec<bool> {
        let edges = network.edges();
        edges.tfs().flat_map(|tf| edges.of(tf).map(move |edge| self.passes(tf, edge))).collect()
    }

    /// The edges of `tf` to later TFs that count.
    pub(super) fn passing(&self, edges: &Edges, tf: u32) -> Vec<(u32, u16)> {
        let own = self.own.as_ref().map_or(0, |own| own[tf as usize]);
        let (least, span, mut kept) = (self.least.max(own.into()), edges.span(tf), Vec::new());
        let runs = edges.partners[span.clone()].chunks(64).zip(edges.weights[span].chunks(64));
        for (partners, weights) in runs {
            let heavy = positions(weights, |&weight| u32::from(weight) >= least);
            let heavy = heavy.map(|at| (partners[at as usize], weights[at as usize]));
            kept.extend(heavy.filter(|&edge| self.passes(tf, edge)));
        }
        kept
    }

    #[inline(always)]
    pub(super) fn passes(&self, tf: u32, (partner, weight): (u32, u16)) -> bool {
        let matters = |own: &Vec<u16>| weight >= own[tf as usize].max(own[partner as usize]);
        (u32::from(weight) >= self.least) & self.own.as_ref().is_none_or(matters)
    }
}

fn half_of_second_greatest(network: &Network) -> Vec<u16> {
    let edges = network.edges();
    let offer =
        |[first, second]: [u16; 2], weight: u16| [first.max(weight), second.max(first.min(weight))];
    let mut greatest = vec![[0; 2]; edges.tf_count()];
    for tf in edges.tfs() {
        let mut own = greatest[tf as usize];
        for (partner, weight) in edges.of(tf) {
            own = offer(own, weight);
            if weight > greatest[partner as usize][1] {
                greatest[partner as usize] = offer(greatest[partner as usize], weight);
            }
        }
        greatest[tf as usize] = own;
    }
    greatest.into_iter().map(|[_, second]| second.div_ceil(2)).collect()
}
