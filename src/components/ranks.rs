//! Ranks that leave a gene's zeros at zero, so that sparse data stays sparse.

use rayon::prelude::*;

use crate::rows::{Nonzeros, without_zeros};
use crate::{Error, Monitor, Result, Rows};

/// A cell, and a gene's value there.
pub(super) type Entry = (u32, f32);

/// In how many cells each gene is detected, and how many genes in each cell.
pub(super) struct Detection {
    pub by_gene: Vec<usize>,
    pub by_cell: Vec<u32>,
}

pub(super) struct Ranker<'a> {
    nonzeros: Nonzeros<'a>,
    genes: usize,
    cells: usize,
}

impl<'a> Ranker<'a> {
    pub fn new(matrix: &'a dyn Rows) -> Self {
        let (genes, cells) = matrix.size();
        Self { nonzeros: matrix.nonzeros(), genes, cells }
    }

    /// Zeros stand for a gene that was not detected, even where removing batch means has put a few
    /// values below them. If scaling has moved them, the lowest value does.
    fn detected(&self, row: usize) -> Result<Vec<(u32, f64)>> {
        let values = (self.nonzeros)(row);
        if let Some(&(column, _)) = values.iter().find(|(_, value)| !value.is_finite()) {
            return Err(Error::NotFinite { row, column: column as usize });
        }
        let zeros = self.cells - values.len();
        if 4 * zeros <= self.cells {
            let least = values.iter().fold(f64::INFINITY, |least, &(_, value)| least.min(value));
            if zeros == 0 || least < 0.0 {
                let mut all = vec![-least; self.cells];
                values.iter().for_each(|&(cell, value)| all[cell as usize] += value);
                return Ok(without_zeros(&all));
            }
        }
        Ok(values)
    }

    pub fn detection(&self, monitor: &Monitor) -> Result<Detection> {
        const PARTS: usize = 16;
        monitor.plan(self.genes);
        let size = self.genes.div_ceil(PARTS).max(1);
        let part = |first: usize| {
            let mut part = Detection { by_gene: Vec::new(), by_cell: vec![0; self.cells] };
            for gene in first..self.genes.min(first + size) {
                let values = self.detected(gene)?;
                values.iter().for_each(|&(cell, _)| part.by_cell[cell as usize] += 1);
                part.by_gene.push(values.len());
                monitor.advance(1)?;
            }
            Ok(part)
        };
        let parts: Vec<Result<_>> =
            (0..self.genes).into_par_iter().step_by(size).map(part).collect();
        let mut all = Detection { by_gene: Vec::new(), by_cell: vec![0; self.cells] };
        for part in parts {
            let Detection { by_gene, by_cell } = part?;
            all.by_gene.extend(by_gene);
            all.by_cell.iter_mut().zip(by_cell).for_each(|(sum, count)| *sum += count);
        }
        Ok(all)
    }

    /// A gene's mid-ranks less that of its zeros, by rising rank and then cell. Values that are
    /// equal in single precision, as cells are stored, are tied.
    pub fn row(&self, gene: usize) -> Result<Vec<Entry>> {
        let narrow = |(cell, value)| (cell, value as f32);
        let mut row = Vec::from_iter(self.detected(gene)?.into_iter().map(narrow));
        if !row.is_sorted_by_key(|&(cell, _)| cell) {
            radsort::sort_by_key(&mut row, |&(cell, _)| cell);
        }
        radsort::sort_by_key(&mut row, |&(_, value)| value);
        let (zeros, mut below) = ((self.cells - row.len()) as f64, 0);
        for tied in row.chunk_by_mut(|a, b| a.1.to_bits() == b.1.to_bits()) {
            let rank = (below as f64 + (tied.len() as f64 + zeros) / 2.0) as f32;
            tied.iter_mut().for_each(|(_, value)| *value = rank);
            below += tied.len();
        }
        Ok(row)
    }

    /// Each by rising cell.
    pub fn rows(&self, genes: &[usize], monitor: &Monitor) -> Result<Vec<Vec<Entry>>> {
        monitor.plan(genes.len());
        let ranks = |&gene: &usize| {
            let mut row = self.row(gene)?;
            radsort::sort_by_key(&mut row, |&(cell, _)| cell);
            monitor.advance(1).map(|()| row)
        };
        genes.par_iter().map(ranks).collect()
    }
}

#[test]
fn ranks_are_counted_from_that_of_the_zeros() {
    let values = ndarray::array![[0.0, 5.0, -1.0, 0.0, 5.0, 2.0], [3.0, 3.0, 4.0, 3.0, 3.0, 3.0]];
    let ranker = Ranker::new(&values);
    assert_eq!(ranker.row(0).unwrap(), [(2, 1.5), (5, 2.5), (1, 4.0), (4, 4.0)]);
    assert_eq!(ranker.row(1).unwrap(), [(2, 3.0)]);
}
