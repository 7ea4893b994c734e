//! The search: each TF's top genes, by screening all pairs and scoring the few that may count.

mod associate;
#[cfg(test)]
mod bounds_hold;
mod driver;
mod grades;
mod list;
mod memory;
mod panel;
mod rough;
mod scan;
mod select;
mod sift;

use ndarray::Array2;

use crate::error::require;
use crate::measures::{Setup, with_scorer};
use crate::{Instructions, Measure, Monitor, Result, Rows};
use list::List;
use panel::Source;
pub(crate) use rough::{Rough, Side};

/// Each TF's most associated genes, best first.
#[derive(Clone, Debug, PartialEq)]
pub struct TopGenes {
    /// The most genes that a list can hold.
    pub k: usize,
    /// TF `t` has the entries `offsets[t]..offsets[t + 1]` of `genes` and `scores`.
    pub offsets: Vec<usize>,
    /// Row numbers in the matrix that was searched.
    pub genes: Vec<u32>,
    pub scores: Vec<f64>,
    /// From 0 to 1 for each TF, which ranked links are multiplied by. Empty unless the search was
    /// among components, where it says how far the TF's loadings stand out from noise.
    pub reliability: Vec<f64>,
}

impl TopGenes {
    /// The genes on one TF's list, each with its score.
    pub fn of(&self, tf: usize) -> impl ExactSizeIterator<Item = (u32, f64)> + '_ {
        let list = self.offsets[tf]..self.offsets[tf + 1];
        self.genes[list.clone()].iter().copied().zip(self.scores[list].iter().copied())
    }
}

/// How to score and rank genes. The work runs on the current rayon pool.
///
/// Results are exact, and the same for any processor and any number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub measure: Measure,
    /// The most genes to list for a TF.
    pub k: usize,
    /// False gives the raw Theil-Sen slope and the distance covariance.
    pub scaled: bool,
    /// Rank by the magnitude of the score. Lists keep its sign.
    pub absolute: bool,
    /// `None` means [`Instructions::chosen`].
    pub instructions: Option<Instructions>,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            measure: Measure::default(),
            k: 100,
            scaled: true,
            absolute: false,
            instructions: None,
        }
    }
}

impl Search {
    /// The most rows that a matrix may have.
    pub const MAX_GENES: usize = 10_000_000;
    /// The largest `k`.
    pub const MAX_K: usize = 10_000;

    /// For each row in `tfs`, the `k` other rows that score highest, and above 0.
    ///
    /// Equal scores are listed by row number. A constant row has no list and enters none.
    pub fn top_genes(
        &self,
        matrix: &dyn Rows,
        tfs: &[usize],
        monitor: &Monitor,
    ) -> Result<TopGenes> {
        let setup = self.setup_for_lists(matrix, tfs)?;
        let genes = Source::all(matrix);
        let tfs: Vec<_> = tfs.iter().map(|&tf| genes[tf]).collect();
        let mut lists = self.empty_lists(tfs.len());
        monitor.plan(tfs.len() * genes.len());
        with_scorer!(self.measure, setup, scorer => {
            driver::extend(scorer, setup, &tfs, &genes, &mut lists, monitor)?
        });
        Ok(list::collect(self.k, &mut lists))
    }

    /// What [`top_genes`](Self::top_genes) gives when the TFs' rows are replaced by the rows of
    /// each copy in turn. The other genes are prepared once for all copies.
    pub fn top_genes_of_copies(
        &self,
        matrix: &dyn Rows,
        tfs: &[usize],
        copies: &[&dyn Rows],
        monitor: &Monitor,
    ) -> Result<Vec<TopGenes>> {
        let setup = self.setup_for_lists(matrix, tfs)?;
        require!(
            copies.iter().all(|copy| copy.size() == (tfs.len(), setup.samples)),
            "A copy must have one row for each TF, and the samples of the matrix."
        );
        let mut is_tf = vec![false; matrix.size().0];
        tfs.iter().for_each(|&tf| is_tf[tf] = true);
        let mut others = Source::all(matrix);
        others.retain(|gene| !is_tf[gene.row]);
        let replaced: Vec<_> = copies
            .iter()
            .flat_map(|&matrix| {
                tfs.iter().enumerate().map(move |(row, &tf)| Source { matrix, row, id: tf as u32 })
            })
            .collect();
        let mut lists = self.empty_lists(replaced.len());
        monitor.plan(replaced.len() * is_tf.len());
        with_scorer!(self.measure, setup, scorer => {
            driver::extend(scorer, setup, &replaced, &others, &mut lists, monitor)?;
            let copies = replaced.chunks(tfs.len()).zip(lists.chunks_mut(tfs.len()));
            copies
                .map(|(copy, lists)| {
                    driver::extend(scorer, setup, copy, copy, lists, monitor)?;
                    Ok(list::collect(self.k, lists))
                })
                .collect()
        })
    }

    /// The score of every row of `tfs` with every row of `genes`; NaN where either is constant.
    ///
    /// In an [`Error::NotFinite`](crate::Error::NotFinite), the rows of `genes` follow those of `tfs`.
    pub fn associate(
        &self,
        tfs: &dyn Rows,
        genes: &dyn Rows,
        monitor: &Monitor,
    ) -> Result<Array2<f64>> {
        let (ours, theirs) = (tfs.size().1, genes.size().1);
        require!(
            ours == theirs,
            "Both sides need the same samples, but they have {ours} and {theirs}."
        );
        self.setup(tfs.size())?;
        let setup = self.setup(genes.size())?;
        with_scorer!(self.measure, setup, scorer => associate::all_pairs(scorer, setup, tfs, genes, monitor))
    }

    fn setup(&self, (genes, samples): (usize, usize)) -> Result<Setup> {
        let Self { measure, scaled, absolute, .. } = *self;
        let (fewest, most) = measure.samples().into_inner();
        require!(
            samples >= fewest,
            "Too few samples: {measure} needs at least {fewest}, and the data has {samples}."
        );
        require!(
            samples <= most,
            "Too many samples: {measure} takes at most {most}, and the data has {samples}. \
             Pool cells into metacells, or take a subset."
        );
        require!(
            genes <= Self::MAX_GENES,
            "Too many genes: the limit is {}, and the data has {genes}. Leave out the least expressed.",
            Self::MAX_GENES
        );
        let level = self.instructions.map_or_else(Instructions::chosen, Ok)?.level;
        Ok(Setup { level, samples, scaled, absolute })
    }

    pub(crate) fn setup_for_lists(&self, matrix: &dyn Rows, tfs: &[usize]) -> Result<Setup> {
        let (k, genes) = (self.k, matrix.size().0);
        require!((1..=Self::MAX_K).contains(&k), "k must be from 1 to {}, not {k}.", Self::MAX_K);
        require!(!tfs.is_empty(), "No TF was given.");
        require!(
            tfs.iter().all(|&tf| tf < genes),
            "A TF's row number is outside the matrix of {genes} rows."
        );
        self.setup(matrix.size())
    }

    fn empty_lists(&self, count: usize) -> Vec<List> {
        vec![List::new(self.k, self.absolute); count]
    }
}
