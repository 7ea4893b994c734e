//! Turns the rows of a delimited table into numbers, once Python has worked out its layout.
//!
//! A data frame's reader would pad short rows with missing values and round long decimals
//! loosely. This one is exact, and stops at the first cell that it cannot vouch for.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use csv::{ReaderBuilder, StringRecord};
use memchr::memchr_iter;
use numpy::{PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use super::job;

/// About how much text a thread takes at a time.
const BYTES_IN_PART: usize = 1 << 18;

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

/// What some lines held, up to the first fault.
#[derive(Default)]
struct Parsed {
    rows: usize,
    labels: Vec<String>,
    fault: Option<Fault>,
    /// Whether the last line ended within quotes.
    is_open: bool,
}

/// The rows that [`parse_rows`] needs room for.
#[pyfunction]
pub(super) fn most_rows(data: &[u8], layout: Layout) -> usize {
    parts(data, &layout).map(|part| room(&data[part], &layout)).sum()
}

/// Fills `out` from the top, and returns the labels row after row, up to the first fault.
#[pyfunction]
pub(super) fn parse_rows(
    py: Python<'_>,
    data: &[u8],
    layout: Layout,
    missing: Vec<String>,
    mut out: PyReadwriteArray2<'_, f64>,
    threads: Option<usize>,
) -> PyResult<(Vec<String>, Option<Fault>)> {
    let samples = out.shape()[1];
    let out = out.as_slice_mut()?;
    let parse = |part, out: &mut [f64]| parse_lines(data, part, &layout, &missing, out);
    let parsed = job::run(py, threads, None, |monitor| {
        let mut rest = &mut *out;
        let tasks: Vec<_> = parts(data, &layout)
            .map(|part| {
                let cells = room(&data[part.clone()], &layout) * samples;
                (part, cells, rest.split_off_mut(..cells).expect("room for most_rows"))
            })
            .collect();
        // A part may have been cut inside quotes. So from the first part that ends within them,
        // or has a fault, all the rest is read in one go.
        let unsure = AtomicUsize::new(data.len());
        let attempt = |(part, cells, out): (Range<usize>, usize, &mut [f64])| {
            let start = part.start;
            let wanted = start < unsure.load(Relaxed) && monitor.check().is_ok();
            let parsed = wanted.then(|| parse(part, out).ok()).flatten();
            let sound = parsed.filter(|parsed| parsed.fault.is_none() && !parsed.is_open);
            if sound.is_none() {
                unsure.fetch_min(start, Relaxed);
            }
            sound.map(|parsed| (parsed, cells))
        };
        let attempts: Vec<_> = tasks.into_par_iter().map(attempt).collect();
        monitor.check()?;
        let (mut labels, mut filled, mut start) = (Vec::new(), 0, 0);
        for (parsed, cells) in attempts.into_iter().map_while(|sound| sound) {
            if filled < start {
                out.copy_within(start..start + parsed.rows * samples, filled);
            }
            labels.extend(parsed.labels);
            (filled, start) = (filled + parsed.rows * samples, start + cells);
        }
        let last = parse(unsure.into_inner()..data.len(), &mut out[filled..]);
        Ok(last.map(|last| (labels.into_iter().chain(last.labels).collect(), last.fault)))
    })?;
    parsed.map_err(|error| super::InputError::new_err(error.to_string()))
}

/// Runs of whole lines. None starts with a byte order mark, which the reader would drop there.
fn parts<'a>(data: &'a [u8], layout: &Layout) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut start = layout.start;
    std::iter::from_fn(move || {
        let least = data.len().min(start + BYTES_IN_PART);
        let mut ends = memchr_iter(b'\n', &data[least..]).map(|at| least + at + 1);
        let end = ends.find(|&end| !data[end..].starts_with("\u{feff}".as_bytes()));
        let part = start..end.unwrap_or(data.len());
        start = part.end;
        (!part.is_empty()).then_some(part)
    })
}

/// A row takes a byte for each of its columns, so a run of blank lines reserves no memory.
fn room(lines: &[u8], layout: &Layout) -> usize {
    let ended = memchr_iter(b'\n', lines).count().min(lines.len() / layout.is_sample.len());
    ended + usize::from(!lines.ends_with(b"\n"))
}

fn parse_lines(
    data: &[u8],
    part: Range<usize>,
    layout: &Layout,
    missing: &[String],
    out: &mut [f64],
) -> csv::Result<Parsed> {
    let mut reader = ReaderBuilder::new()
        .delimiter(layout.delimiter as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(&data[part.clone()]);
    let (mut cells, mut parsed) = (out.iter_mut(), Parsed::default());
    let mut record = StringRecord::new();
    while reader.read_record(&mut record)? {
        parsed.is_open = record.as_slice().ends_with('\n');
        // Spaces come in runs, so between them an empty field means nothing.
        if layout.delimiter == ' ' {
            let position = record.position().cloned();
            record = record.iter().filter(|field| !field.is_empty()).collect();
            record.set_position(position);
        }
        let fault = |column| {
            let offset = record.position().map_or(0, csv::Position::byte);
            let fields = record.iter().map(str::to_owned).collect();
            Some((part.start as u64 + offset, fields, column))
        };
        if record.as_slice().contains('\n')
            && record.iter().any(|cell| holds_rows(cell, layout, missing))
        {
            return Ok(Parsed { fault: fault(None), ..parsed });
        }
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
            return Ok(Parsed { fault: fault(None), ..parsed });
        }
        for (column, (field, &is_sample)) in record.iter().zip(&layout.is_sample).enumerate() {
            if !is_sample {
                parsed.labels.extend(layout.is_label[column].then(|| bare(field).to_owned()));
            } else if let (Some(value), Some(cell)) = (number(field, layout, missing), cells.next())
            {
                *cell = value;
            } else {
                return Ok(Parsed { fault: fault(Some(column)), ..parsed });
            }
        }
        parsed.rows += 1;
    }
    Ok(parsed)
}

/// A stray quotation mark makes one cell of all lines up to the next, which would then be lost.
fn holds_rows(cell: &str, layout: &Layout, missing: &[String]) -> bool {
    let samples = layout.is_sample.iter().filter(|&&is_sample| is_sample).count();
    let is_row = |line: &str| {
        let numbers = line.split(layout.delimiter).filter_map(|part| number(part, layout, missing));
        numbers.clone().any(f64::is_finite) && numbers.count() >= samples
    };
    cell.contains('\n') && cell.lines().any(is_row)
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
