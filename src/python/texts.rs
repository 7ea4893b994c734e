//! Numbers the texts of a column, which may have tens of millions of cells.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use rustc_hash::FxHashMap;

/// Each cell's position among the distinct texts, or -1 if it is no text, and those texts.
#[pyfunction]
pub(super) fn code_texts<'py>(
    cells: PyReadonlyArray1<'py, Py<PyAny>>,
) -> PyResult<(Bound<'py, PyArray1<i32>>, Bound<'py, PyList>)> {
    let (py, cells) = (cells.py(), cells.as_array());
    let by_content = PyDict::new(py);
    let code_of = |cell: &Bound<'py, PyAny>| {
        if !cell.is_instance_of::<PyString>() {
            return Ok(-1);
        }
        if let Some(code) = by_content.get_item(cell)? {
            return code.extract();
        }
        let code = i32::try_from(by_content.len())?;
        by_content.set_item(cell, code).map(|()| code)
    };
    // A long column repeats the same few objects, which their addresses tell apart unread.
    let mut by_address = FxHashMap::default();
    let mut last = (0, -1);
    let codes = PyArray1::zeros(py, cells.len(), false);
    for (cell, code) in cells.iter().zip(codes.readwrite().as_slice_mut()?) {
        let address = cell.as_ptr().addr();
        if address != last.0 {
            last = match by_address.get(&address) {
                Some(&known) => (address, known),
                None => (address, *by_address.entry(address).or_insert(code_of(cell.bind(py))?)),
            };
        }
        *code = last.1;
    }
    Ok((codes, by_content.keys()))
}
