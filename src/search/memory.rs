//! What a search takes, so that a caller can refuse one that would not fit.

use super::Search;
use super::panel::Panel;
use super::sift::MOST_SHORTLISTED;
use crate::Result;
use crate::measures::{Scorer, Setup, cosine, with_scorer};
use crate::simd::LANES;

/// An entry while its list grows, and in the result.
const BYTES_PER_LISTED_GENE: usize = 44;

impl Search {
    /// At most, for the lists of `tfs` TFs in a matrix of this size. Fails as the search would.
    pub fn bytes_to_list(&self, tfs: usize, size: (usize, usize), threads: usize) -> Result<usize> {
        let (setup, genes) = (self.setup(size)?, size.0);
        let lists = self.bytes_for_lists(tfs, genes);
        Ok(with_scorer!(self.measure, setup, scorer => {
            lists + panels(scorer, setup, [tfs, genes]) + bounds(scorer, setup, tfs, genes, threads)
        }))
    }

    pub(crate) fn bytes_for_lists(&self, tfs: usize, genes: usize) -> usize {
        tfs * self.k.min(genes) * BYTES_PER_LISTED_GENE
    }

    /// At most, for every score of `tfs` rows with a matrix of this size.
    pub fn bytes_to_associate(&self, tfs: usize, size: (usize, usize)) -> Result<usize> {
        let (setup, genes) = (self.setup(size)?, size.0);
        let scores = size_of::<f64>() * tfs * genes;
        Ok(
            with_scorer!(self.measure, setup, scorer => scores + panels(scorer, setup, [tfs, genes])),
        )
    }
}

/// With a quarter more for what the allocator rounds up.
fn panels<M: Scorer>(_: &M, setup: Setup, rows: [usize; 2]) -> usize {
    let held: usize = rows.map(|rows| Panel::<M>::size(setup, rows)).iter().sum();
    held * setup.samples * M::BYTES_PER_SAMPLE * 5 / 4
}

fn bounds<M: Scorer>(_: &M, setup: Setup, tfs: usize, genes: usize, threads: usize) -> usize {
    let genes = Panel::<M>::size(setup, genes);
    if M::as_cosines(&[]).is_some() {
        let screened = tfs.min(cosine::packs_at_once(M::is_long(setup)) * LANES * threads);
        // A grade for each pair. One on a shortlist takes 4 bytes there, and 8 in a growing visit.
        let shortlisted = (tfs * genes).min(threads * MOST_SHORTLISTED + screened * genes);
        return screened * genes + 12 * shortlisted;
    }
    // A bound, and perhaps a note.
    2 * size_of::<f32>() * tfs.min(M::packs_at_once(setup) * LANES * threads) * genes
}
