//! How far clusters can be believed: q-values from null copies, and stability from halves.

mod assessment;
mod bands;
mod cells;
mod copies;
mod halves;
mod memory;
mod null;
mod plan;
mod repeats;
mod replicates;

use rayon::prelude::*;

use crate::measures::{Row, Setup, Sorted, Sorter};
use crate::simd::LANES;
use crate::{Error, Instructions, Monitor, Result, Rows};
pub use assessment::{Assessment, NullCluster, Significance, Stability, analyse, q_values};
pub(crate) use bands::Bands;
pub use plan::{Plan, Repeat, StatsOptions};
pub use repeats::{Assessor, Outcome};
pub use replicates::find_replicates;

/// Calls `work` with the number, values and ranks of each row that is not constant, in parallel.
fn map_ranked<T: Send>(
    matrix: &dyn Rows,
    instructions: Instructions,
    monitor: &Monitor,
    work: impl Fn(usize, &[f64], &Sorted) -> T + Sync,
) -> Result<Vec<T>> {
    let ((rows, samples), level) = (matrix.size(), instructions.level);
    let sorter = Sorter::new(Setup { level, samples, scaled: true, absolute: false });
    let group = |first: usize| {
        monitor.check()?;
        let (mut numbers, mut varying) = (Vec::new(), Vec::new());
        for row in first..rows.min(first + LANES) {
            let checked = Row::new(level, matrix.values(row));
            if let Some(values) = checked.map_err(|column| Error::NotFinite { row, column })? {
                numbers.push(row);
                varying.push(values);
            }
        }
        let mut numbers = numbers.into_iter();
        let mut next_number = || numbers.next().expect("one number per row");
        Ok(sorter.map(varying, |row, sorted| work(next_number(), &row.values, sorted)))
    };
    let groups = (0..rows).into_par_iter().step_by(LANES).map(group);
    Ok(groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
