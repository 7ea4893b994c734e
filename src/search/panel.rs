//! As many prepared rows as are held in memory at once.

use rayon::prelude::*;

use crate::measures::{Row, Scorer, Setup};
use crate::simd::{LANES, prefetch};
use crate::{Error, Monitor, Result, Rows};

const PANEL_BYTES: usize = 256 << 20;
/// Limits the bounds that each thread holds, and lets a place in a panel fit 16 bits.
const PANEL_ROWS: usize = 40_960;

/// A row to prepare, and the number under which results name it.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub matrix: &'a dyn Rows,
    pub row: usize,
    pub id: u32,
}

impl<'a> Source<'a> {
    pub fn all(matrix: &'a dyn Rows) -> Vec<Self> {
        (0..matrix.size().0).map(|row| Self { matrix, row, id: row as u32 }).collect()
    }
}

pub(super) struct Panel<'a, M: Scorer> {
    pub ids: Vec<u32>,
    pub profiles: Vec<M::Profile<'a>>,
    /// Empty unless they were asked for.
    pub packs: Vec<M::Pack>,
    /// The positions of constant rows, in rising order. Their profiles are stand-ins.
    pub constant: Vec<usize>,
}

impl<'a, M: Scorer> Panel<'a, M> {
    /// The size that splits `rows` into the fewest equal panels.
    pub fn size(setup: Setup, rows: usize) -> usize {
        let most = (PANEL_BYTES / (M::BYTES_PER_SAMPLE * setup.samples)).clamp(LANES, PANEL_ROWS);
        rows.div_ceil(rows.div_ceil(most).max(1)).max(1)
    }

    pub fn new(
        scorer: &M,
        setup: Setup,
        sources: &[Source<'a>],
        packed: bool,
        monitor: &Monitor,
    ) -> Result<Self> {
        let groups: Vec<Result<_>> = sources
            .par_chunks(LANES)
            .enumerate()
            .map(|(group, sources)| {
                monitor.check()?;
                let (mut rows, mut constant) = (Vec::with_capacity(LANES), Vec::new());
                let values: Vec<_> =
                    sources.iter().map(|source| source.matrix.values(source.row)).collect();
                values.iter().for_each(|values| prefetch(values));
                for ((position, source), values) in (group * LANES..).zip(sources).zip(values) {
                    let row = Row::new(setup.level, values)
                        .map_err(|column| Error::NotFinite { row: source.id as usize, column })?;
                    rows.push(row.unwrap_or_else(|| {
                        constant.push(position);
                        Row::stand_in(setup.samples)
                    }));
                }
                let profiles = scorer.profiles(rows);
                let pack = packed.then(|| scorer.pack(&profiles));
                Ok((profiles, pack, constant))
            })
            .collect();
        let mut panel = Self {
            ids: sources.iter().map(|source| source.id).collect(),
            profiles: Vec::with_capacity(sources.len()),
            packs: Vec::with_capacity(groups.len()),
            constant: Vec::new(),
        };
        for group in groups {
            let (profiles, pack, constant) = group?;
            panel.profiles.extend(profiles);
            panel.packs.extend(pack);
            panel.constant.extend(constant);
        }
        Ok(panel)
    }

    pub fn is_constant(&self, position: usize) -> bool {
        self.constant.binary_search(&position).is_ok()
    }
}

impl<M: Scorer> Drop for Panel<'_, M> {
    /// Memory is freed quickest by the thread that took it, which this mostly is.
    fn drop(&mut self) {
        std::mem::take(&mut self.profiles).into_par_iter().with_min_len(1024).for_each(drop);
    }
}
