//! Numbers the distinct values of a column, which may have tens of millions of cells.

use foldhash::HashMap;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

type Codes<'py, Code> = Bound<'py, PyArray1<Code>>;

/// Each cell's position among the distinct texts, or -1 if it is no text, and those texts.
#[pyfunction]
pub(super) fn code_texts<'py>(
    cells: PyReadonlyArray1<'py, Py<PyAny>>,
) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyList>)> {
    let (py, cells) = (cells.py(), cells.as_array());
    let texts = PyDict::new(py);
    let code_at = |at: usize| {
        let cell = cells[at].bind(py);
        if !cell.is_instance_of::<PyString>() {
            return Ok(-1);
        }
        if let Some(code) = texts.get_item(cell)? {
            return code.extract();
        }
        let code = texts.len() as isize;
        texts.set_item(cell, code).map(|()| code)
    };
    // A long column repeats the same few objects, which their addresses tell apart unread.
    let addresses = || cells.iter().map(|cell| cell.as_ptr().addr() as u64);
    let codes = match codes::<i16>(py, addresses(), code_at)? {
        Some(narrow) => narrow.into_any(),
        None => codes::<i32>(py, addresses(), code_at)?
            .ok_or_else(|| PyOverflowError::new_err("too many distinct texts"))?
            .into_any(),
    };
    Ok((codes, texts.keys()))
}

/// The same for floats, bit for bit, or nothing if there are too many for codes of two bytes.
#[pyfunction]
pub(super) fn code_floats<'py>(
    cells: PyReadonlyArray1<'py, f64>,
) -> PyResult<Option<(Codes<'py, i16>, Vec<f64>)>> {
    let (py, cells, mut distinct) = (cells.py(), cells.as_array(), Vec::new());
    let codes = codes(py, cells.iter().map(|cell| cell.to_bits()), |at| {
        distinct.push(cells[at]);
        Ok(distinct.len() as isize - 1)
    })?;
    Ok(codes.map(|codes| (codes, distinct)))
}

/// Asks `code_at` only where a key first occurs, and gives up if that code does not fit.
fn codes<'py, Code: Element + Copy + TryFrom<isize>>(
    py: Python<'py>,
    keys: impl ExactSizeIterator<Item = u64>,
    mut code_at: impl FnMut(usize) -> PyResult<isize>,
) -> PyResult<Option<Codes<'py, Code>>> {
    let (codes, mut known) = (PyArray1::zeros(py, keys.len(), false), HashMap::default());
    for (at, (key, out)) in keys.zip(codes.readwrite().as_slice_mut()?).enumerate() {
        *out = match known.get(&key) {
            Some(&code) => code,
            None => {
                let Ok(code) = Code::try_from(code_at(at)?) else { return Ok(None) };
                known.insert(key, code);
                code
            }
        };
    }
    Ok(Some(codes))
}
