//! The top-k search, written once for all measures: panels of genes, by blocks of TFs.

use rayon::prelude::*;

use super::list::List;
use super::panel::{Panel, Source};
use super::select::{Selector, Workspace};
use super::sift::PACKS_PER_TEAM;
use crate::measures::{Scorer, Setup};
use crate::simd::LANES;
use crate::{Monitor, Result};

/// Offers `genes` to the list of each of `tfs`.
pub(super) fn extend<'a, M: Scorer>(
    scorer: &M,
    setup: Setup,
    tfs: &[Source<'a>],
    genes: &[Source<'a>],
    lists: &mut [List],
    monitor: &Monitor,
) -> Result<()> {
    let tfs_at_once = Panel::<M>::size(setup, tfs.len());
    for (sources, lists) in tfs.chunks(tfs_at_once).zip(lists.chunks_mut(tfs_at_once)) {
        let prepare = |sources| Panel::new(scorer, setup, sources, scorer.screens(), monitor);
        let tfs = prepare(sources)?;
        for genes in genes.chunks(Panel::<M>::size(setup, genes.len())) {
            // The TFs of a copy are also searched among themselves.
            let others = (!std::ptr::eq(genes, sources)).then(|| prepare(genes)).transpose()?;
            let genes = others.as_ref().unwrap_or(&tfs);
            let cosines = M::as_cosines(&tfs.packs).zip(M::as_cosines(&genes.packs));
            let packs = if cosines.is_some() { PACKS_PER_TEAM } else { M::packs_at_once(setup) };
            let size = block_size(lists.len(), packs);
            let selector = Selector { scorer, setup, tfs: &tfs, genes, monitor };
            // The bridge hands out one block at a time, and each thread keeps its workspace.
            (0..).step_by(size).zip(lists.chunks_mut(size)).par_bridge().try_for_each_init(
                Workspace::default,
                |workspace, (first, lists)| match cosines {
                    Some(packs) => selector.sift(first, lists, packs.into()),
                    None => selector.block(first, lists, workspace),
                },
            )?;
        }
    }
    Ok(())
}

/// The size that gives every thread the same number of blocks.
fn block_size(tfs: usize, most_packs: usize) -> usize {
    let packs_per_thread = tfs.div_ceil(LANES).div_ceil(rayon::current_num_threads());
    packs_per_thread.div_ceil(packs_per_thread.div_ceil(most_packs)) * LANES
}
