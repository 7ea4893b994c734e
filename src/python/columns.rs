//! What kind of numbers each column of a table holds, which tells samples from annotations.

use ndarray::{Array2, ArrayView1, ArrayViewMut1, aview1};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

const TRAITS: usize = 7;
/// So many of a column's largest values may be strays, if it has ten times as many.
const STRAYS: usize = 3;

/// The fields of `tfcollab._prepare.glance.Glance`, each as a row with a value per column.
#[pyfunction]
pub(super) fn describe_columns<'py>(
    values: PyReadonlyArray2<'py, f64>,
) -> Bound<'py, PyArray2<f64>> {
    let mut traits = Array2::zeros((TRAITS, values.as_array().ncols()));
    for (column, mut out) in values.as_array().columns().into_iter().zip(traits.columns_mut()) {
        out.assign(&aview1(&describe(column)));
    }
    traits.into_pyarray(values.py())
}

/// Each column's mid-ranks, centred and of length 1, so that products are correlations.
#[pyfunction]
pub(super) fn rank_columns<'py>(values: PyReadonlyArray2<'py, f64>) -> Bound<'py, PyArray2<f64>> {
    let mut ranks = Array2::zeros(values.as_array().t().raw_dim());
    for (column, out) in values.as_array().columns().into_iter().zip(ranks.rows_mut()) {
        rank(column, out);
    }
    ranks.reversed_axes().into_pyarray(values.py())
}

fn describe(column: ArrayView1<'_, f64>) -> [f64; TRAITS] {
    // The bits of positive floats sort as the floats do, and faster.
    let filled = column.iter().filter(|value| value.is_normal());
    let mut sizes: Vec<u64> = filled.map(|value| value.abs().to_bits()).collect();
    if sizes.is_empty() {
        return [0.0; TRAITS];
    }
    sizes.sort_unstable();
    let sizes: Vec<f64> = sizes.into_iter().map(f64::from_bits).collect();
    let share = |count: usize| count as f64 / sizes.len() as f64;
    let usual = &sizes[..sizes.len() - STRAYS.min(sizes.len() / 10)];
    [
        sizes.len() as f64 / column.len() as f64,
        share(column.iter().filter(|&&value| value < 0.0).count()),
        share(sizes.iter().filter(|&&size| size as i64 as f64 == size).count()),
        share(sizes.chunk_by(f64::eq).count()),
        sizes[sizes.len() / 2],
        usual.iter().sum::<f64>() / usual.len() as f64,
        usual[usual.len() - 1],
    ]
}

/// Missing values stay at 0, the middle.
fn rank(column: ArrayView1<'_, f64>, mut out: ArrayViewMut1<'_, f64>) {
    // The row takes the place of a value's last bits, so that one integer sorts both.
    let row_bits = (column.len() as u64).next_power_of_two() - 1;
    let mut keys: Vec<u64> = (column.iter().zip(0..))
        .filter(|(value, _)| !value.is_nan())
        .map(|(&value, row)| {
            let bits = value.abs().to_bits();
            (if value < 0.0 { !bits >> 1 } else { bits >> 1 | 1 << 63 }) & !row_bits | row
        })
        .collect();
    keys.sort_unstable();
    let (mut below, mut squares) = (0, 0.0);
    for ties in keys.chunk_by(|a, b| a & !row_bits == b & !row_bits) {
        let centred = (2 * below + ties.len()) as f64 - keys.len() as f64;
        ties.iter().for_each(|key| out[(key & row_bits) as usize] = centred);
        below += ties.len();
        squares += centred * centred * ties.len() as f64;
    }
    out *= 1.0 / f64::max(squares, 1.0).sqrt();
}
