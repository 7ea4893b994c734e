//! Writes columns as lines of text, with numbers spelled as Python spells them.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;

use super::job;

/// The cells that a thread takes at a time, and how many such parts are held before writing.
const CELLS_IN_PART: usize = 1 << 14;
const PARTS_AT_ONCE: usize = 64;

/// What Python gives for each stretch of a line.
#[derive(FromPyObject)]
pub(super) enum Given<'py> {
    Floats(PyReadonlyArray2<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Same(String),
    Coded(PyReadonlyArray1<'py, i32>, Vec<String>),
}

enum Piece<'a> {
    /// One or more columns, with tabs between them. NaN is left empty.
    Floats(ArrayView2<'a, f64>),
    Integers(ArrayView1<'a, i64>),
    /// The same text in each line.
    Same(&'a str),
    /// Positions among some texts. Any other is left empty.
    Coded(ArrayView1<'a, i32>, &'a [String]),
}

impl Given<'_> {
    fn piece(&self) -> Piece<'_> {
        match self {
            Self::Floats(values) => Piece::Floats(values.as_array()),
            Self::Integers(values) => Piece::Integers(values.as_array()),
            Self::Same(text) => Piece::Same(text),
            Self::Coded(codes, texts) => Piece::Coded(codes.as_array(), texts),
        }
    }
}

impl Piece<'_> {
    fn cells(&self) -> usize {
        match self {
            Self::Floats(values) => values.ncols(),
            Self::Same(_) => 0,
            Self::Integers(_) | Self::Coded(..) => 1,
        }
    }

    fn push(&self, row: usize, text: &mut String) {
        match self {
            Self::Floats(values) => {
                for (column, &value) in values.row(row).iter().enumerate() {
                    if column > 0 {
                        text.push('\t');
                    }
                    push_float(value, text);
                }
            }
            Self::Integers(values) => text.push_str(itoa::Buffer::new().format(values[row])),
            Self::Same(same) => text.push_str(same),
            Self::Coded(codes, texts) => {
                text.push_str(texts.get(codes[row] as usize).map_or("", String::as_str));
            }
        }
    }
}

/// Calls `write` with the bytes of so many `rows`, each of which is its `pieces` in a row.
#[pyfunction]
pub(super) fn write_lines(
    write: &Bound<'_, PyAny>,
    rows: usize,
    pieces: Vec<Given<'_>>,
    threads: Option<usize>,
) -> PyResult<()> {
    let pieces: Vec<_> = pieces.iter().map(Given::piece).collect();
    let lines = |rows: &Range<usize>| {
        let mut text = String::new();
        rows.clone().for_each(|row| pieces.iter().for_each(|piece| piece.push(row, &mut text)));
        text
    };
    let step = CELLS_IN_PART.div_ceil(pieces.iter().map(Piece::cells).sum::<usize>().max(1));
    let parts: Vec<_> = (0..rows).step_by(step).map(|row| row..rows.min(row + step)).collect();
    for parts in parts.chunks(PARTS_AT_ONCE) {
        let threads = if parts.len() == 1 { Some(1) } else { threads };
        let texts: Vec<_> =
            job::run(write.py(), threads, None, |_| Ok(parts.par_iter().map(lines).collect()))?;
        for text in texts {
            write.call1((PyBytes::new(write.py(), text.as_bytes()),))?;
        }
    }
    Ok(())
}

/// The fewest digits that read back exactly, laid out as by `repr`.
fn push_float(value: f64, text: &mut String) {
    if value.is_nan() {
        return;
    }
    let mut buffer = zmij::Buffer::new();
    let size = buffer.format(value.abs());
    if value.is_sign_negative() {
        text.push('-');
    }
    if value == 0.0 || value.is_infinite() || (1e-4..1e16).contains(&value.abs()) {
        text.push_str(size);
    } else if let Some((digits, exponent)) = size.split_once('e') {
        let sign = if exponent.starts_with('-') { '-' } else { '+' };
        text.push_str(&format!("{digits}e{sign}{:0>2}", exponent.trim_start_matches(['-', '+'])));
    } else {
        // Python takes to exponents one power of ten sooner.
        let (first, rest) = size.trim_start_matches(['0', '.']).split_at(1);
        text.extend([first, if rest.is_empty() { "" } else { "." }, rest, "e-05"]);
    }
}
