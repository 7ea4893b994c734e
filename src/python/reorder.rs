//! Chooses a matrix's rows in place. Fresh memory for a copy costs more than moving them.

use numpy::{PyReadonlyArray1, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// Makes these distinct `rows` the first ones, in this order.
#[pyfunction]
pub(super) fn move_rows_up(
    mut values: PyReadwriteArray2<'_, f64>,
    rows: PyReadonlyArray1<'_, usize>,
) -> PyResult<()> {
    let (height, width) = (values.shape()[0], values.shape()[1]);
    let cells = values.as_slice_mut()?;
    let mut row_at: Vec<usize> = (0..height).collect();
    let mut place_of = row_at.clone();
    for (place, &row) in rows.as_array().iter().enumerate() {
        let from = place_of[row];
        if from != place {
            let (above, below) = cells.split_at_mut(from * width);
            above[place * width..][..width].swap_with_slice(&mut below[..width]);
            row_at[from] = row_at[place];
            place_of[row_at[from]] = from;
        }
    }
    Ok(())
}
