//! Turns the rows of a delimited table into numbers, once Python has worked out its layout.
//!
//! A data frame's reader would pad short rows with missing values and round long decimals
//! loosely. This one is exact, and stops at the first cell that it cannot vouch for.

use csv::{ReaderBuilder, StringRecord};
use numpy::PyReadwriteArray2;
use pyo3::prelude::*;

/// The fields of `tfcollab.io._layout.Layout` that matter here.
#[derive(FromPyObject)]
pub(super) struct Layout {
    start: usize,
    delimiter: char,
    is_sample: Vec<bool>,
    is_label: Vec<bool>,
    decimal_comma: bool,
    thousands_comma: bool,
}

/// A bad row's byte offset, its fields, and the column of its bad cell (none if it is ragged).
type Fault = (u64, Vec<String>, Option<usize>);

/// Fills `out` from the top, and returns the labels row after row, up to the first fault.
#[pyfunction]
pub(super) fn parse_rows(
    py: Python<'_>,
    data: &[u8],
    layout: Layout,
    missing: Vec<String>,
    mut out: PyReadwriteArray2<'_, f64>,
) -> PyResult<(Vec<String>, Option<Fault>)> {
    let out = out.as_slice_mut()?;
    py.detach(|| {
        let mut reader = ReaderBuilder::new()
            .delimiter(layout.delimiter as u8)
            .has_headers(false)
            .flexible(true)
            .from_reader(&data[layout.start..]);
        let mut cells = out.iter_mut();
        let mut labels = Vec::new();
        let mut record = StringRecord::new();
        while reader
            .read_record(&mut record)
            .map_err(|error| super::InputError::new_err(error.to_string()))?
        {
            // Spaces come in runs, so between them an empty field means nothing.
            if layout.delimiter == ' ' {
                let position = record.position().cloned();
                record = record.iter().filter(|field| !field.is_empty()).collect();
                record.set_position(position);
            }
            let fault = |column| {
                let offset = record.position().map_or(0, csv::Position::byte);
                let fields = record.iter().map(str::to_owned).collect();
                Some((layout.start as u64 + offset, fields, column))
            };
            let width = layout.is_sample.len();
            let blank = record.iter().rev().take_while(|field| field.trim().is_empty());
            let used = record.len() - blank.count();
            // A full row is data even if its id is "#1".
            let comment = |first: &str| {
                first == "#" || first.starts_with("# ") || (used < width && first.starts_with('#'))
            };
            if used == 0 || comment(&record[0]) {
                continue;
            }
            if record.len() < width || used > width {
                return Ok((labels, fault(None)));
            }
            for (column, (field, &is_sample)) in record.iter().zip(&layout.is_sample).enumerate() {
                if !is_sample {
                    labels.extend(layout.is_label[column].then(|| bare(field).to_owned()));
                } else if let (Some(value), Some(cell)) =
                    (number(field, &layout, &missing), cells.next())
                {
                    *cell = value;
                } else {
                    return Ok((labels, fault(Some(column))));
                }
            }
        }
        Ok((labels, None))
    })
}

/// Without padding, and without the quotes that padding hid from the reader.
fn bare(field: &str) -> &str {
    let field = field.trim();
    let quoted = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.unwrap_or(field)
}

/// A finite number, or NaN for one of the `missing` words.
#[inline]
fn number(field: &str, layout: &Layout, missing: &[String]) -> Option<f64> {
    if let Some(value) = short_decimal(field, if layout.decimal_comma { b',' } else { b'.' }) {
        return Some(value);
    }
    if !layout.decimal_comma
        && let Ok(value) = field.parse::<f64>()
    {
        return (!value.is_infinite()).then_some(value);
    }
    unusual_number(field, layout, missing)
}

/// Up to 15 digits and their power of ten are both exact, so one division rounds rightly.
#[inline]
fn short_decimal(field: &str, point: u8) -> Option<f64> {
    const TENS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    if field.is_empty() || field.len() > TENS.len() {
        return None;
    }
    let (mut digits, mut decimals) = (0_i64, None);
    for (at, byte) in field.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
            _ if byte == point && at > 0 && decimals.is_none() => {
                decimals = Some(field.len() - at - 1);
            }
            _ => return None,
        }
    }
    Some(decimals.map_or(digits as f64, |decimals| digits as f64 / TENS[decimals]))
}

#[cold]
fn unusual_number(field: &str, layout: &Layout, missing: &[String]) -> Option<f64> {
    let field = bare(field);
    if missing.iter().any(|word| word.eq_ignore_ascii_case(field)) {
        return Some(f64::NAN);
    }
    let text = if layout.thousands_comma {
        let whole = field.split('.').next()?;
        let in_threes = whole.split(',').skip(1).all(|group| group.len() == 3);
        (in_threes && !field[whole.len()..].contains(',')).then(|| field.replace(',', ""))?
    } else if field.contains(if layout.decimal_comma { '.' } else { ',' }) {
        return None; // Beside decimal commas, a point can only mark thousands.
    } else {
        field.replace(',', ".")
    };
    let value: f64 = text.replace('−', "-").parse().ok()?;
    value.is_finite().then_some(value)
}
