//! The default method, with q-values and stability, on a matrix that benches/scale.py has prepared.
//! Prints the seconds taken.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::time::Instant;

use ndarray::ArrayView2;
use tfcollab::{Monitor, Pipeline, Rows, SparseRows, StatsOptions, analyse};

fn main() -> Result<(), Box<dyn Error>> {
    let Some(folder) = std::env::args().nth(1).filter(|first| first != "--bench") else {
        eprintln!("Run this through benches/scale.py.");
        return Ok(());
    };
    let file = |name| Path::new(&folder).join(name);
    let shape = read(&file("shape.usize"), usize::from_ne_bytes)?;
    let tfs = read(&file("tfs.usize"), usize::from_ne_bytes)?;
    let values = read(&file("values.f64"), f64::from_ne_bytes)?;
    if file("offsets.usize").exists() {
        let offsets = read(&file("offsets.usize"), usize::from_ne_bytes)?;
        let columns = read(&file("columns.u32"), u32::from_ne_bytes)?;
        let cells = SparseRows::new(shape[1], &offsets, &columns, &values)?;
        time(&cells, &tfs, &Pipeline::components())
    } else {
        time(&ArrayView2::from_shape((shape[0], shape[1]), &values)?, &tfs, &Pipeline::default())
    }
}

fn time(matrix: &dyn Rows, tfs: &[usize], pipeline: &Pipeline) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    analyse(matrix, tfs, pipeline, &StatsOptions::default(), &Monitor::default())?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

/// Reads number by number, so that the file's bytes do not count towards peak memory.
fn read<T, const N: usize>(path: &Path, parse: fn([u8; N]) -> T) -> io::Result<Vec<T>> {
    let count = path.metadata()?.len() as usize / N;
    let mut reader = BufReader::new(File::open(path)?);
    let (mut numbers, mut bytes) = (Vec::with_capacity(count), [0; N]);
    for _ in 0..count {
        reader.read_exact(&mut bytes)?;
        numbers.push(parse(bytes));
    }
    Ok(numbers)
}
