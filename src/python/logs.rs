//! Logarithms with the same last bit everywhere. Those of NumPy and C depend on the processor.

use ndarray::{Axis, Zip};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use super::job;

const CELLS_IN_PART: usize = 1 << 16;

/// Replaces each value by log2(value / size * unit + 1), with the size of its column.
#[pyfunction]
pub fn scale_and_log(
    mut values: PyReadwriteArray2<'_, f64>,
    sizes: PyReadonlyArray1<'_, f64>,
    unit: f64,
    threads: Option<usize>,
) -> PyResult<()> {
    let (py, mut values, sizes) = (sizes.py(), values.as_array_mut(), sizes.as_array());
    let rows = CELLS_IN_PART.div_ceil(sizes.len().max(1));
    let parts: Vec<_> = values.axis_chunks_iter_mut(Axis(0), rows).collect();
    job::run(py, threads, None, |monitor| {
        parts.into_par_iter().try_for_each(|mut part| {
            Zip::from(&mut part)
                .and_broadcast(sizes)
                .for_each(|value, size| *value = *value / size * unit);
            part.mapv_inplace(|value| libm::log2(value + 1.0));
            monitor.check()
        })
    })
}

/// The geometric mean of each row of positive values.
#[pyfunction]
pub fn geometric_means<'py>(rows: PyReadonlyArray2<'py, f64>) -> Bound<'py, PyArray1<f64>> {
    let values = rows.as_array();
    let means = values.outer_iter().map(|row| {
        // A product costs far less than a logarithm, so one is taken only as the range runs out.
        let (mut logs, mut product) = (0.0, 1.0_f64);
        for &value in row {
            if (product * value).is_normal() {
                product *= value;
            } else {
                logs += libm::log2(product);
                product = value;
            }
        }
        libm::exp2((logs + libm::log2(product)) / row.len() as f64)
    });
    PyArray1::from_iter(rows.py(), means)
}
