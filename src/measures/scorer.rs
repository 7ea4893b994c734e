//! What a measure gives the search driver.

use fearless_simd::Level;

use super::Row;
use super::cosine::Rounded;
use crate::simd::{LANES, Lanes, TILE};
use crate::{Monitor, Result};

/// What is fixed for the length of one search.
#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub level: Level,
    pub samples: usize,
    pub scaled: bool,
    pub absolute: bool,
}

/// A measure scores one pair exactly, and bounds the scores of many pairs cheaply.
///
/// With `absolute`, bounds and bars concern the magnitude of the score.
pub(crate) trait Scorer: Sync + Sized {
    /// One row, prepared for exact scoring.
    type Profile<'a>: Send + Sync;
    /// Up to 16 rows side by side, prepared for screening.
    type Pack: Send + Sync;
    /// Memory that one thread reuses from score to score.
    type Scratch: Default;

    /// The size of a profile and its share of a pack, which sets how many are held at once.
    const BYTES_PER_SAMPLE: usize;

    /// How many packs of TFs to screen together: enough to repay the work on each gene.
    fn packs_at_once(_setup: Setup) -> usize {
        1
    }

    /// Whether a profile is so long that the time to read it from memory counts most.
    fn is_long(setup: Setup) -> bool {
        Self::BYTES_PER_SAMPLE * setup.samples >= 4096
    }

    /// Prepares up to 16 rows.
    fn profiles<'a>(&self, rows: Vec<Row<'a>>) -> Vec<Self::Profile<'a>>;

    fn score(
        &self,
        tf: &Self::Profile<'_>,
        gene: &Self::Profile<'_>,
        scratch: &mut Self::Scratch,
    ) -> f64;

    /// Asks for what `score` will read of a gene. Waiting for memory is most of a score's time.
    fn prefetch(_gene: &Self::Profile<'_>) {}

    /// False if there are so many samples that scoring every pair is quicker than screening.
    fn screens(&self) -> bool {
        true
    }

    fn pack(&self, profiles: &[Self::Profile<'_>]) -> Self::Pack;

    /// The packs again, if the score is the cosine of their vectors. That is bounded from below
    /// too, which allows a quicker search, with no call of `screen`.
    fn as_cosines(_packs: &[Self::Pack]) -> Option<&[Rounded]> {
        None
    }

    /// Writes a proven upper bound on the score of each pair, never NaN. A measure that
    /// overrides `narrow` may write guesses instead. By default every pair is scored.
    fn screen(
        &self,
        _tfs: Block<'_, '_, Self>,
        _genes: &[Self::Pack],
        bounds: &mut Bounds,
        _monitor: &Monitor,
    ) -> Result<()> {
        bounds.cells.fill(Lanes([f32::INFINITY; LANES]));
        Ok(())
    }

    /// For a screen that needs the score to beat: turns each of one TF's guesses into +∞, or
    /// into −∞ if the score is proven to be below `bar`. What is −∞ already stays so.
    fn narrow(
        &self,
        _tf: &Self::Profile<'_>,
        _genes: &[Self::Pack],
        _bar: f64,
        _bounds: &mut [Lanes<f32>],
        _monitor: &Monitor,
    ) -> Result<()> {
        Ok(())
    }

    /// Like `score`, with the note that `screen` left on the pair, if any. It never sees the
    /// bound. May give 0 for a score below `bar`.
    fn score_screened(
        &self,
        _note: Option<f32>,
        _bar: f64,
        tf: &Self::Profile<'_>,
        gene: &Self::Profile<'_>,
        scratch: &mut Self::Scratch,
    ) -> f64 {
        self.score(tf, gene, scratch)
    }
}

/// The TFs that are screened together: pack `p` holds profiles `16 * p` and onwards.
pub(crate) struct Block<'p, 'a, M: Scorer> {
    pub profiles: &'p [M::Profile<'a>],
    pub packs: &'p [M::Pack],
}

/// A bound for each pair of a block of TFs and a panel of genes, padded to whole tiles.
#[derive(Default)]
pub(crate) struct Bounds {
    cells: Vec<Lanes<f32>>,
    /// What a screen learned of each pair that shortens its exact score. Most leave it empty.
    notes: Vec<Lanes<f32>>,
    width: usize,
}

impl Bounds {
    /// Makes room, and leaves the contents unspecified.
    pub fn reshape(&mut self, tfs: usize, genes: usize) {
        self.width = genes.div_ceil(LANES).next_multiple_of(TILE);
        self.cells.resize(tfs.next_multiple_of(LANES) * self.width, Lanes::default());
    }

    #[inline(always)]
    pub fn row(&mut self, tf: usize) -> &mut [Lanes<f32>] {
        &mut self.cells[tf * self.width..][..self.width]
    }

    /// One TF's bounds for one strip of genes.
    #[inline(always)]
    pub fn strip(&mut self, tf: usize, strip: usize) -> &mut [Lanes<f32>] {
        &mut self.cells[tf * self.width + strip * TILE..][..TILE]
    }

    /// Makes room for a note on each pair.
    pub fn take_notes(&mut self) {
        self.notes.resize(self.cells.len(), Lanes::default());
    }

    /// One TF's bounds and notes for one strip of genes.
    #[inline(always)]
    pub fn noted_strip(&mut self, tf: usize, strip: usize) -> [&mut [Lanes<f32>]; 2] {
        let start = tf * self.width + strip * TILE;
        [&mut self.cells[start..][..TILE], &mut self.notes[start..][..TILE]]
    }

    /// One TF's bounds, and its notes if there are any.
    pub fn noted_row(&mut self, tf: usize) -> (&mut [Lanes<f32>], Option<&[Lanes<f32>]>) {
        let row = tf * self.width..(tf + 1) * self.width;
        (&mut self.cells[row.clone()], self.notes.get(row))
    }
}
