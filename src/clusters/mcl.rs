//! Markov clustering: flow along the edges is spread and sharpened in turn, until each TF sends
//! all of its flow to a few attractors. TFs that share attractors form a cluster.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::flows::{Flow, Places, Spreader, bytes_for_blocks};
use super::graph::Graph;
use crate::{Monitor, Result};

/// Flows are pruned as the `mcl` program's defaults do: none below this share...
const LEAST_FLOW: f32 = 1e-4;
/// ...and no more than this many from one TF.
const MOST_TARGETS: usize = 1100;
/// The flow has settled when each TF spreads its own this evenly.
const SETTLED: f32 = 1e-4;
const MOST_ROUNDS: usize = 1000;

/// The flows of two rounds, and the blocks of one.
pub(super) fn bytes_needed(tfs: usize) -> usize {
    let targets = tfs.min(MOST_TARGETS);
    tfs * (2 * size_of::<(u32, f32)>() * targets + bytes_for_blocks(targets, tfs))
}

pub(super) fn find(graph: &Graph, inflation: f64, monitor: &Monitor) -> Result<Vec<Vec<u32>>> {
    let mut flows: Vec<Flow> = graph.tfs().map(|tf| first_flow(graph, tf)).collect();
    let places = Places::new(graph);
    let spreader = || Spreader::new(&places);
    // The number of rounds is unknown, but flows thin out: each takes about a fifth of what is left.
    let mut left = 1 << 20;
    monitor.plan(left * flows.len());
    for _ in 0..MOST_ROUNDS {
        let share = left / 5;
        left -= share;
        let onward: Vec<_> = flows.par_iter().map_init(spreader, Spreader::blocks).collect();
        let step = |spreader: &mut Spreader, flow: &Flow| {
            monitor.advance(share)?;
            let mut flow = spreader.spread(flow, &onward, LEAST_FLOW);
            prune(&mut flow);
            let chaos = chaos(&flow);
            inflate(&mut flow, inflation as f32);
            Ok((flow, chaos))
        };
        let steps = flows.par_iter().map_init(spreader, step);
        let chaos: Vec<f32>;
        (flows, chaos) = steps.collect::<Result<_>>()?;
        if chaos.iter().all(|&chaos| chaos < SETTLED) {
            break;
        }
    }
    Ok(basins(&flows))
}

/// In proportion to the weights, with a loop as heavy as the heaviest edge.
fn first_flow(graph: &Graph, tf: u32) -> Flow {
    let mut flow: Flow = graph.of(tf).map(|(to, weight)| (to, weight.into())).collect();
    let heaviest = flow.iter().fold(1.0, |most, &(_, weight)| weight.max(most));
    flow.insert(flow.partition_point(|&(to, _)| to < tf), (tf, heaviest));
    prune(&mut flow);
    flow
}

fn prune(flow: &mut Flow) {
    if flow.len() > MOST_TARGETS {
        flow.select_nth_unstable_by(MOST_TARGETS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        flow.truncate(MOST_TARGETS);
        flow.shrink_to_fit();
        flow.sort_unstable_by_key(|&(to, _)| to);
    }
    normalise(flow);
}

fn inflate(flow: &mut Flow, power: f32) {
    // Relative to the largest share, so that not all of them can vanish.
    let largest = largest(flow);
    for (_, share) in flow.iter_mut() {
        let relative = *share / largest;
        *share = if power == 2.0 { relative * relative } else { relative.powf(power) };
    }
    // Shares this small cannot matter, and their products would be slow subnormal numbers.
    flow.retain(|&(_, share)| share > 1e-12);
    normalise(flow);
}

fn normalise(flow: &mut Flow) {
    let total: f32 = flow.iter().map(|&(_, share)| share).sum();
    flow.iter_mut().for_each(|(_, share)| *share /= total);
}

fn largest(flow: &Flow) -> f32 {
    flow.iter().fold(0.0, |most, &(_, share)| share.max(most))
}

/// Zero if all shares are equal.
fn chaos(flow: &Flow) -> f32 {
    largest(flow) / flow.iter().map(|&(_, share)| share * share).sum::<f32>() - 1.0
}

/// Groups the TFs by the first attractor that they flow to, each group in id order.
fn basins(flows: &[Flow]) -> Vec<Vec<u32>> {
    let first_target = |tf: u32| {
        let flow = &flows[tf as usize];
        let bar = largest(flow) / 2.0;
        flow.iter().find(|&&(_, share)| share > bar).map_or(tf, |&(to, _)| to)
    };
    let mut basins = BTreeMap::<u32, Vec<u32>>::new();
    for tf in 0..flows.len() as u32 {
        basins.entry(first_target(first_target(tf))).or_default().push(tf);
    }
    let mut basins: Vec<_> = basins.into_values().collect();
    basins.sort_unstable();
    basins
}
