//! What depth and batch explain of a gene: in each batch, a quadratic in log depth.

use ndarray::Array2;

use super::ranks::Entry;
use crate::simd::{LANES, Lanes};

const TERMS: usize = 3;
/// What is left of a sum of squares below this share of it is rounding.
const ROUNDING: f64 = 1e-9;
/// No cell weighs more than this many usual ones, however well the trend fits it.
const MOST_WEIGHT: f64 = 10.0;

pub(super) struct Trend {
    cells: Vec<Cell>,
    batches: usize,
    /// The number of cells, less the terms that were fitted.
    pub freedom: usize,
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Cell {
    /// Its entries in an orthonormal basis of its batch's weighted trend.
    basis: [f64; TERMS],
    weight: f32,
    batch: u32,
}

impl Cell {
    fn own<'t, T>(&self, terms: &'t mut [T]) -> &'t mut [T] {
        &mut terms[TERMS * self.batch as usize..][..TERMS]
    }

    fn fitted(&self, terms: &[f64]) -> f64 {
        terms[TERMS * self.batch as usize..].iter().zip(self.basis).map(|(a, b)| a * b).sum()
    }
}

impl Trend {
    pub fn new(depths: &[u32], batches: &[usize], weights: Vec<f32>) -> Self {
        let cell = |weight| Cell { basis: [0.0; TERMS], weight, batch: 0 };
        let cells: Vec<_> = weights.into_iter().map(cell).collect();
        let mut trend = Self { freedom: cells.len(), cells, batches: 0 };
        let mut order: Vec<usize> = (0..depths.len()).collect();
        order.sort_by_key(|&cell| batches[cell]);
        for batch in order.chunk_by(|&a, &b| batches[a] == batches[b]) {
            trend.add_batch(batch, depths);
        }
        trend
    }

    /// Gram-Schmidt. A term that the earlier ones explain, as when depths are equal, stays zero.
    fn add_batch(&mut self, cells: &[usize], depths: &[u32]) {
        let log = |cell: usize| libm::log(f64::from(depths[cell].max(1)));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for power in 0..TERMS as i32 {
            let term = |&cell: &usize| {
                f64::from(self.cells[cell].weight) * (log(cell) - log(cells[0])).powi(power)
            };
            let mut term: Vec<f64> = cells.iter().map(term).collect();
            let before = dot(&term, &term);
            for earlier in &basis {
                let along = dot(&term, earlier);
                term.iter_mut().zip(earlier).for_each(|(value, other)| *value -= along * other);
            }
            let left = dot(&term, &term);
            if left > ROUNDING * before {
                basis.push(term.iter().map(|value| value / left.sqrt()).collect());
            }
        }
        for (at, &cell) in cells.iter().enumerate() {
            let cell = &mut self.cells[cell];
            cell.batch = self.batches as u32;
            cell.basis.iter_mut().zip(&basis).for_each(|(to, term)| *to = term[at]);
        }
        self.batches += 1;
        self.freedom -= basis.len();
    }

    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    pub fn terms(&self) -> usize {
        TERMS * self.batches
    }

    pub fn batch(&self, cell: usize) -> u32 {
        self.cells[cell].batch
    }

    /// Weights a row, and scales it to have length 1 once its trend, which is returned, is taken off.
    pub fn standardise(&self, row: &mut [Entry]) -> Vec<f64> {
        let (mut terms, mut squares) = (vec![0.0; self.terms()], 0.0);
        // The sums of the batch at hand stay in registers.
        let (by_batch, mut batch, mut own) = (terms.as_chunks_mut().0, 0, [0.0; TERMS]);
        for (cell, value) in row.iter_mut() {
            let cell = &self.cells[*cell as usize];
            if self.batches > 1 {
                by_batch[batch] = own;
                batch = cell.batch as usize;
                own = by_batch[batch];
            }
            *value *= cell.weight;
            let value = f64::from(*value);
            squares += value * value;
            own = std::array::from_fn(|term| own[term] + value * cell.basis[term]);
        }
        by_batch[batch] = own;
        let left = squares - terms.iter().map(|term| term * term).sum::<f64>();
        let scale = if left > ROUNDING * squares { left.sqrt().recip() } else { 0.0 };
        row.iter_mut().for_each(|(_, value)| *value *= scale as f32);
        terms.iter_mut().for_each(|term| *term *= scale);
        terms
    }

    /// One over the length of each cell's residuals in these rows, which evens out the cells' noise.
    pub fn weights_against_noise(&self, rows: &[Vec<Entry>]) -> Vec<f32> {
        // (y − fit)² = y (y − 2 fit) + fit², and only the last term is there for a zero.
        let mut squares = vec![0.0; self.cells()];
        let mut products = vec![[0.0; TERMS]; self.terms()];
        for mut row in rows.iter().cloned() {
            let terms = self.standardise(&mut row);
            for (cell, value) in row {
                let (cell, value) = (cell as usize, f64::from(value));
                squares[cell] += value * (value - 2.0 * self.cells[cell].fitted(&terms));
            }
            for (at, sums) in products.iter_mut().enumerate() {
                let batch = &terms[at - at % TERMS..];
                sums.iter_mut().zip(batch).for_each(|(sum, other)| *sum += terms[at] * other);
            }
        }
        let usual = rows.len() as f64 / self.cells() as f64;
        let weight = |(cell, squares): (&Cell, f64)| {
            let along = |sums: &[f64; TERMS]| -> f64 {
                (0..TERMS).map(|at| sums[at] * cell.basis[at]).sum()
            };
            let own = cell.own(&mut products).iter().zip(cell.basis);
            let squares = squares + own.map(|(sums, term)| along(sums) * term).sum::<f64>();
            (usual / squares.max(usual / MOST_WEIGHT.powi(2))).sqrt() as f32
        };
        self.cells.iter().zip(squares).map(weight).collect()
    }

    /// Takes the trend off 16 profiles, which have an entry per cell.
    pub fn remove(&self, profiles: &mut [Lanes<f32>]) {
        let mut sums = self.sums(1, LANES, |cell| (0, profiles[cell].0.into_iter()));
        let sums = sums.as_slice_mut().expect("the rows lie end to end").as_chunks_mut().0;
        for (cell, values) in self.cells.iter().zip(profiles) {
            for (sums, term) in cell.own(sums).iter().zip(cell.basis) {
                super::add_scaled(values, sums, -term as f32);
            }
        }
    }

    /// Each term's products with `width` profiles, for each fold of the cells apart. `of` gives a
    /// cell's fold and values.
    pub fn sums<Values: Iterator<Item = f32> + Clone>(
        &self,
        folds: usize,
        width: usize,
        of: impl Fn(usize) -> (usize, Values),
    ) -> Array2<f32> {
        let mut sums = vec![vec![0.0; folds * width]; self.terms()];
        for (at, cell) in self.cells.iter().enumerate() {
            let (fold, values) = of(at);
            for (sums, term) in cell.own(&mut sums).iter_mut().zip(cell.basis) {
                let pairs = sums[fold * width..].iter_mut().zip(values.clone());
                pairs.for_each(|(sum, value)| *sum += term * f64::from(value));
            }
        }
        Array2::from_shape_fn((self.terms(), folds * width), |(term, at)| sums[term][at] as f32)
    }
}
