//! Matrices as the search reads them: one gene's profile at a time.

use std::borrow::Cow;

use ndarray::{ArrayBase, Data, Ix2};

use crate::Result;
use crate::error::require;

/// Gives the values of a row that are not zero, each after its column, in any order.
pub type Nonzeros<'a> = Box<dyn Fn(usize) -> Vec<(u32, f64)> + Sync + 'a>;

/// A matrix of genes (rows) by samples (columns).
pub trait Rows: Sync {
    /// The numbers of rows and of columns.
    fn size(&self) -> (usize, usize);

    /// The values of one row, borrowed if they already lie side by side.
    fn values(&self, row: usize) -> Cow<'_, [f64]>;

    /// The values of one row in some columns.
    fn values_in(&self, row: usize, columns: &[usize]) -> Vec<f64> {
        let values = &self.values(row)[..];
        columns.iter().map(|&column| values[column]).collect()
    }

    /// A reader that, for a sparse matrix, spends no time on the zeros.
    fn nonzeros(&self) -> Nonzeros<'_> {
        Box::new(|row| without_zeros(&self.values(row)))
    }

    /// At most so many values are not zero.
    fn stored(&self) -> usize {
        self.size().0 * self.size().1
    }
}

pub(crate) fn without_zeros(values: &[f64]) -> Vec<(u32, f64)> {
    (0..).zip(values.iter().copied()).filter(|&(_, value)| value != 0.0).collect()
}

impl<S: Data<Elem = f64> + Sync> Rows for ArrayBase<S, Ix2> {
    fn size(&self) -> (usize, usize) {
        self.dim()
    }

    fn values(&self, row: usize) -> Cow<'_, [f64]> {
        let row = self.row(row);
        row.to_slice().map_or_else(|| row.to_vec().into(), Cow::from)
    }
}

/// A matrix in compressed sparse row form.
#[derive(Clone, Copy, Debug)]
pub struct SparseRows<'a> {
    samples: usize,
    offsets: &'a [usize],
    columns: &'a [u32],
    values: &'a [f64],
}

impl<'a> SparseRows<'a> {
    /// Row `r` has the entries `offsets[r]..offsets[r + 1]` of `columns` and `values`.
    pub fn new(
        samples: usize,
        offsets: &'a [usize],
        columns: &'a [u32],
        values: &'a [f64],
    ) -> Result<Self> {
        require!(
            offsets.is_sorted()
                && offsets.last().is_some_and(|&end| end <= values.len())
                && columns.len() == values.len()
                && columns.iter().all(|&column| (column as usize) < samples),
            "The sparse matrix is damaged: its indices do not fit its shape."
        );
        Ok(Self { samples, offsets, columns, values })
    }
}

impl Rows for SparseRows<'_> {
    fn size(&self) -> (usize, usize) {
        (self.offsets.len() - 1, self.samples)
    }

    fn values(&self, row: usize) -> Cow<'_, [f64]> {
        let mut dense = vec![0.0; self.samples];
        for entry in self.offsets[row]..self.offsets[row + 1] {
            dense[self.columns[entry] as usize] += self.values[entry];
        }
        dense.into()
    }

    fn nonzeros(&self) -> Nonzeros<'_> {
        Box::new(|row| {
            let span = self.offsets[row]..self.offsets[row + 1];
            let (columns, values) = (&self.columns[span.clone()], &self.values[span]);
            match columns.is_sorted_by(|a, b| a < b) && !values.contains(&0.0) {
                true => columns.iter().copied().zip(values.iter().copied()).collect(),
                false => without_zeros(&self.values(row)),
            }
        })
    }

    fn stored(&self) -> usize {
        self.values.len()
    }
}

/// Some rows and columns of another matrix, in a chosen order and without a copy.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    matrix: &'a dyn Rows,
    rows: Option<&'a [usize]>,
    columns: Option<&'a [usize]>,
}

impl<'a> Selection<'a> {
    /// `None` keeps all rows, or all columns.
    pub fn new(
        matrix: &'a dyn Rows,
        rows: Option<&'a [usize]>,
        columns: Option<&'a [usize]>,
    ) -> Result<Self> {
        let (height, width) = matrix.size();
        let fits = |chosen: Option<&[usize]>, end| chosen.into_iter().flatten().all(|&i| i < end);
        require!(
            fits(rows, height) && fits(columns, width),
            "A chosen row or column lies outside the matrix of {height} x {width}."
        );
        Ok(Self { matrix, rows, columns })
    }
}

impl Rows for Selection<'_> {
    fn size(&self) -> (usize, usize) {
        let (height, width) = self.matrix.size();
        (self.rows.map_or(height, <[_]>::len), self.columns.map_or(width, <[_]>::len))
    }

    fn values(&self, row: usize) -> Cow<'_, [f64]> {
        let row = self.rows.map_or(row, |rows| rows[row]);
        match self.columns {
            Some(columns) => self.matrix.values_in(row, columns).into(),
            None => self.matrix.values(row),
        }
    }

    fn nonzeros(&self) -> Nonzeros<'_> {
        const LEFT_OUT: u32 = u32::MAX;
        let mut places = vec![LEFT_OUT; self.matrix.size().1];
        for (place, &column) in (0..).zip(self.columns.unwrap_or_default()) {
            if std::mem::replace(&mut places[column], place) != LEFT_OUT {
                return Box::new(|row| without_zeros(&self.values(row)));
            }
        }
        let all = self.matrix.nonzeros();
        Box::new(move |row| {
            let mut values = all(self.rows.map_or(row, |rows| rows[row]));
            if self.columns.is_some() {
                values.iter_mut().for_each(|(column, _)| *column = places[*column as usize]);
                values.retain(|&(place, _)| place != LEFT_OUT);
            }
            values
        })
    }

    fn stored(&self) -> usize {
        self.matrix.stored().min(self.size().0 * self.size().1)
    }
}
