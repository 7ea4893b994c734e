//! Lists for null copies and halves, which nobody reads, and which so need not be exact.
//!
//! Genes are ranked by the correlation of profiles that are rounded to bytes. That is computed in
//! integers, and so is the same on every processor. Its error is about 0.002, which is at most a
//! tenth of what the choice of samples does to a correlation. Leaving out a TF's last coordinates,
//! where those are given, costs another tenth at most.

mod best;
mod kernel;
mod rounding;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use super::panel::Source;
use super::{Search, TopGenes};
use crate::random::{Purpose, Random};
use crate::simd::{SHORTS, TILE};
use crate::{Measure, Monitor, Result, Rows};
use best::Finished;
use kernel::{Block, Strip};
use rounding::Layout;
pub(crate) use rounding::Side;

/// With fewer samples many ranked genes tie, and rounding would decide what id order should.
const FEWEST_SAMPLES: usize = 24;
/// All genes are held at once, in a byte per value.
const MOST_VALUES: usize = 1 << 30;
/// These share each strip of genes while it is in the first-level cache.
const TFS_AT_ONCE: usize = 128;
/// The ends of so many lists stay in the cache too.
const LISTS_AT_ONCE: usize = 800;
/// An entry in a finished list, with what the allocator rounds up.
const BYTES_PER_ENTRY: usize = 10;

/// The genes of a matrix, ready for any number of rough searches.
pub(crate) struct Rough<'a> {
    k: usize,
    layout: Layout,
    tfs: &'a [usize],
    /// The genes that are no TFs.
    others: Vec<Strip>,
}

impl Search {
    /// Whether [`Rough`] can stand in for this search in a matrix of this size.
    pub(crate) fn may_be_rough(&self, (genes, samples): (usize, usize)) -> bool {
        matches!(self.measure, Measure::Pearson | Measure::Spearman)
            && samples >= FEWEST_SAMPLES
            && genes * samples <= MOST_VALUES
    }
}

impl<'a> Rough<'a> {
    /// For lists over all samples.
    pub fn new(
        search: &Search,
        matrix: &dyn Rows,
        tfs: &'a [usize],
        monitor: &Monitor,
    ) -> Result<Self> {
        let setup = search.setup_for_lists(matrix, tfs)?;
        Self::with(search, Layout::whole(setup, search.measure), matrix, tfs, monitor)
    }

    /// For lists of cosines. The `coordinates` are on the genes' principal components, by falling
    /// variance, so each TF can do without the last of them.
    pub fn of_coordinates(
        search: &Search,
        coordinates: &dyn Rows,
        variances: &[f32],
        tfs: &'a [usize],
        monitor: &Monitor,
    ) -> Result<Self> {
        let setup = search.setup_for_lists(coordinates, tfs)?;
        Self::with(search, Layout::of_coordinates(setup, variances), coordinates, tfs, monitor)
    }

    /// For lists of Pearson's r over each of some `sides`, at little more than the cost of one.
    /// The number of `groups`, which share out the samples, is a power of two.
    pub fn of_halves(
        search: &Search,
        matrix: &dyn Rows,
        tfs: &'a [usize],
        (groups, sides): (&[Vec<usize>], Vec<Side>),
        monitor: &Monitor,
    ) -> Result<Self> {
        let setup = search.setup_for_lists(matrix, tfs)?;
        Self::with(
            search,
            Layout::new(setup, Measure::Pearson, groups, sides),
            matrix,
            tfs,
            monitor,
        )
    }

    fn with(
        search: &Search,
        layout: Layout,
        matrix: &dyn Rows,
        tfs: &'a [usize],
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut is_tf = vec![false; matrix.size().0];
        tfs.iter().for_each(|&tf| is_tf[tf] = true);
        let mut others = Source::all(matrix);
        others.retain(|gene| !is_tf[gene.row]);
        // `Best` needs the genes so far to be a fair sample.
        Random::new(Purpose::GeneOrder, &[]).shuffle(&mut others);
        Ok(Self { k: search.k, others: strips(&layout, &others, monitor)?, layout, tfs })
    }

    /// At most, to hold so many genes and samples, for so many sides.
    pub fn bytes_for_genes((genes, samples): (usize, usize), sides: usize) -> usize {
        genes * (samples + samples / 16 + 32 + 4 * sides)
    }

    /// At most, for each side of a call of [`lists`](Self::lists).
    pub fn bytes_for_lists(search: &Search, tfs: usize, genes: usize) -> usize {
        tfs * (search.k.min(genes) + 8) * BYTES_PER_ENTRY
    }

    /// For each side, the lists that come of giving the TFs these `rows`.
    pub fn lists(&self, rows: &dyn Rows, monitor: &Monitor) -> Result<RoughLists> {
        let source = |(row, &tf): (usize, &usize)| Source { matrix: rows, row, id: tf as u32 };
        let tfs: Vec<_> = self.tfs.iter().enumerate().map(source).collect();
        let mut distinct = tfs.clone();
        distinct.sort_by_key(|tf| tf.id);
        distinct.dedup_by_key(|tf| tf.id);
        let own = strips(&self.layout, &distinct, &monitor.part(0.0))?;
        monitor.plan(tfs.len());
        let of_block = |tfs: &[Source]| {
            let mut block = Block::new(&self.layout, tfs, self.k)?;
            block.meet(&self.others, true, monitor)?;
            block.meet(&own, false, monitor)?;
            monitor.advance(tfs.len()).map(|()| block.finish())
        };
        let at_once =
            (LISTS_AT_ONCE / self.layout.sides.len()).next_multiple_of(TILE).min(TFS_AT_ONCE);
        let blocks: Vec<_> =
            tfs.par_chunks(at_once).with_max_len(1).map(of_block).collect::<Result<_>>()?;
        Ok(RoughLists { k: self.k, of_tfs: blocks.into_iter().flatten().collect() })
    }
}

/// Each TF's list on each side.
pub(crate) struct RoughLists {
    k: usize,
    of_tfs: Vec<Vec<Finished>>,
}

impl RoughLists {
    pub fn side(&self, side: usize) -> TopGenes {
        let lists = self.of_tfs.iter().map(|sides| &sides[side]);
        let total = lists.clone().map(Vec::len).sum();
        let (genes, scores) = (Vec::with_capacity(total), Vec::with_capacity(total));
        let mut top =
            TopGenes { k: self.k, offsets: vec![0], genes, scores, reliability: Vec::new() };
        for list in lists {
            top.genes.extend(list.iter().map(|&(gene, _)| gene));
            top.scores.extend(list.iter().map(|&(_, score)| f64::from(score)));
            top.offsets.push(top.genes.len());
        }
        top
    }
}

fn strips(layout: &Layout, genes: &[Source], monitor: &Monitor) -> Result<Vec<Strip>> {
    monitor.plan(genes.len());
    let strip =
        |genes: &[Source]| monitor.advance(genes.len()).and_then(|()| Strip::new(layout, genes));
    genes.par_chunks(SHORTS).map(strip).collect()
}
