//! Triple-Link: the heaviest free pair grows by TFs that have a high, a mid and a low link to it.
//!
//! The method walks through the members anew for each candidate in each pass. Members are only
//! ever appended, so here each new member takes every candidate's walk one step further instead.

use super::graph::Graph;
use crate::{Monitor, Result};

/// A candidate's walk through the members.
#[derive(Clone, Copy, Default)]
struct Walk {
    /// How many of the first members it is linked to. When anchored, it ends at the first gap.
    steps: u32,
    /// Whether it has found its high, mid and low link.
    filled: [bool; 3],
}

/// `bars` are the high, mid and low level, and the graph holds no edge below the last.
pub(super) fn find(
    graph: &Graph,
    bars: [f64; 3],
    anchored: bool,
    monitor: &Monitor,
) -> Result<Vec<Vec<u32>>> {
    let mut free = vec![true; graph.tf_count()];
    let mut walks = vec![Walk::default(); graph.tf_count()];
    let join = |tf: u32, members: &mut Vec<u32>, free: &mut [bool], walks: &mut [Walk]| {
        free[tf as usize] = false;
        for (candidate, weight) in graph.of(tf) {
            let walk = &mut walks[candidate as usize];
            if !anchored || walk.steps as usize == members.len() {
                walk.steps += 1;
                let fits = |&level: &usize| !walk.filled[level] && f64::from(weight) > bars[level];
                if let Some(level) = (0..3).find(fits) {
                    walk.filled[level] = true;
                }
            }
        }
        members.push(tf);
        monitor.check()
    };

    let mut clusters = Vec::new();
    let starts = graph.heaviest_first(monitor)?;
    for start in starts.take_while(|edge| f64::from(edge.weight) > bars[2]) {
        if !start.ends.iter().all(|&tf| free[tf as usize]) {
            continue;
        }
        let mut members = Vec::new();
        for tf in start.ends {
            join(tf, &mut members, &mut free, &mut walks)?;
        }
        let candidates: Vec<u32> = match anchored {
            true => graph.of(members[0]).map(|(tf, _)| tf).collect(),
            false => graph.tfs().collect(),
        };
        let mut size_before = 0;
        while size_before < members.len() {
            size_before = members.len();
            for &tf in &candidates {
                let [high, mid, low] = walks[tf as usize].filled;
                let two_suffice = 2 == if anchored { size_before } else { members.len() };
                if high && mid && (low || two_suffice) && free[tf as usize] {
                    join(tf, &mut members, &mut free, &mut walks)?;
                }
            }
        }
        let reached = members.iter().flat_map(|&tf| graph.of(tf));
        reached.for_each(|(tf, _)| walks[tf as usize] = Walk::default());
        clusters.push(members);
    }
    Ok(clusters)
}
