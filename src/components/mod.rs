//! The method for single cells: genes are compared along the few components that stand out from
//! noise, so that the search does not grow with the cells.
//!
//! Each gene is ranked, weighted by cell, rid of its trend with depth, and scaled to length 1. With
//! L as a gene's correlations with the components of the most detected genes, less the
//! background, and λ as their variances,
//! a TF t and a gene g score Σⱼ L_tj L_gj / √λⱼ.

mod axes;
mod background;
mod lists;
mod projector;
mod ranks;
mod shuffle;
mod trend;

use fearless_simd::Level;
use ndarray::{Array2, ArrayView2};

use crate::error::require;
use crate::simd::LANES;
use crate::whitening::rows_mut;
use crate::{Expression, Monitor, Result, Rows};
use axes::Axes;
use background::{Background, sensitivity};
use projector::Projector;
use ranks::{Detection, Entry, Ranker};
pub(crate) use shuffle::Shuffler;
use trend::Trend;

/// How many of the most detected genes the components are taken from.
const BASIS: usize = 4000;

/// The components of some cells, and their genes along them.
pub(crate) struct Space {
    projector: Projector,
    /// Each cell's number of detected genes.
    depths: Vec<u32>,
    background: Background,
    /// For each gene.
    sensitivities: Vec<f32>,
    /// Genes by components: their correlations less the background, padded to whole vectors.
    pub loadings: Array2<f32>,
    pub tfs: Vec<usize>,
}

/// Each gene's loadings as a sum over sets of cells, from which those of a half are quickly had.
pub(crate) struct Folded {
    /// Genes by folds and components.
    parts: Array2<f32>,
    sizes: Vec<usize>,
}

impl Space {
    /// `tfs` take no part in the components, so that a shuffled TF is a fair null.
    pub fn new(
        expression: &Expression,
        tfs: &[usize],
        level: Level,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (genes, cells) = expression.matrix.size();
        let batches = expression.batches.map_or_else(|| vec![0; cells], Vec::from);
        require!(
            batches.len() == cells && batches.iter().all(|&batch| batch < u32::MAX as usize),
            "There must be one batch for each of the {cells} cells."
        );
        let ranker = Ranker::new(expression.matrix);
        let Detection { by_gene, by_cell: depths } = ranker.detection(&monitor.part(0.05))?;
        let mut chosen = vec![true; genes];
        tfs.iter().for_each(|&tf| chosen[tf] = false);
        let mut chosen: Vec<_> = (0..genes).filter(|&g| chosen[g] && by_gene[g] > 0).collect();
        require!(
            !chosen.is_empty(),
            "The components come from genes that are not TFs, and the data has none. Give all genes."
        );
        chosen.sort_by_key(|&gene| std::cmp::Reverse(by_gene[gene]));
        chosen.truncate(BASIS);

        let basis = ranker.rows(&chosen, &monitor.part(0.15))?;
        let even = Trend::new(&depths, &batches, vec![1.0; cells]);
        let trend = Trend::new(&depths, &batches, even.weights_against_noise(&basis));
        let axes = Axes::of(level, basis, &trend, &monitor.part(0.55))?;
        let projector = Projector { level, trend, axes };
        let mut loadings =
            projector.project(genes, |gene| ranker.row(gene), &monitor.part(0.25))?;
        let sensitivities = Vec::from_iter(by_gene.iter().map(|&seen| sensitivity(seen, cells)));
        let background = Background::of(loadings.view(), &sensitivities);
        background.remove(&mut loadings, &sensitivities);
        Ok(Self { projector, depths, background, sensitivities, loadings, tfs: tfs.into() })
    }

    /// At most, for so many genes and cells with so many values that are not zero.
    pub fn bytes_needed((genes, cells): (usize, usize), values: usize) -> usize {
        let basis = size_of::<Entry>() * values.min(BASIS * cells);
        basis + Axes::bytes_needed(BASIS.min(genes), cells) + 3 * Self::bytes_for_loadings(genes)
    }

    pub fn bytes_for_loadings(genes: usize) -> usize {
        size_of::<f32>() * genes * axes::MOST.next_multiple_of(LANES)
    }

    pub fn components(&self) -> usize {
        self.projector.axes.variances.len()
    }

    /// The loadings of other rows over the same cells.
    pub fn of_others(&self, others: &dyn Rows, monitor: &Monitor) -> Result<Array2<f32>> {
        let ((rows, ours), theirs) = (others.size(), self.depths.len());
        require!(
            ours == theirs,
            "Both sides need the same samples, but they have {ours} and {theirs}."
        );
        let ranker = Ranker::new(others);
        let seen = ranker.detection(&monitor.part(0.2))?.by_gene.into_iter();
        let mut loadings =
            self.projector.project(rows, |row| ranker.row(row), &monitor.part(0.8))?;
        self.background
            .remove(&mut loadings, &Vec::from_iter(seen.map(|seen| sensitivity(seen, ours))));
        Ok(loadings)
    }

    /// `folds` share out the cells.
    pub fn folded(
        &self,
        matrix: &dyn Rows,
        folds: &[Vec<usize>],
        monitor: &Monitor,
    ) -> Result<Folded> {
        let mut fold_of = vec![0; self.depths.len()];
        for (fold, cells) in folds.iter().enumerate() {
            cells.iter().for_each(|&cell| fold_of[cell] = fold);
        }
        let ranker = Ranker::new(matrix);
        let (genes, ranks) = (matrix.size().0, |gene| ranker.row(gene));
        let parts =
            self.projector.project_in(folds.len(), |cell| fold_of[cell], genes, ranks, monitor)?;
        Ok(Folded { parts, sizes: folds.iter().map(Vec::len).collect() })
    }

    /// The loadings that the cells of some folds alone give, and their share of all cells.
    pub fn loadings_in(
        &self,
        Folded { parts, sizes }: &Folded,
        folds: &[usize],
    ) -> (Array2<f32>, f64) {
        let (genes, width) = self.loadings.dim();
        let share =
            folds.iter().map(|&fold| sizes[fold]).sum::<usize>() as f64 / self.depths.len() as f64;
        let mut loadings = Array2::zeros((genes, width));
        for (sums, parts) in rows_mut(&mut loadings.view_mut()).zip(rows(parts.view())) {
            for part in folds.iter().map(|fold| &parts[fold * width..][..width]) {
                sums.iter_mut().zip(part).for_each(|(sum, term)| *sum += term);
            }
        }
        loadings /= share as f32;
        self.background.remove(&mut loadings, &self.sensitivities);
        (loadings, share)
    }
}

fn rows(matrix: ArrayView2<'_, f32>) -> impl Iterator<Item = &[f32]> {
    matrix.into_outer_iter().map(|row| row.to_slice().expect("the rows lie end to end"))
}

/// A product and a sum, which round alike on every processor.
#[inline(always)]
fn add_scaled(sums: &mut [f32; LANES], terms: &[f32; LANES], factor: f32) {
    *sums = std::array::from_fn(|lane| sums[lane] + terms[lane] * factor);
}
