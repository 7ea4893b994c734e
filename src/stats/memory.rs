//! What the repeats take, which decides how many are made at once.

use super::copies::Copier;
use super::repeats::numbers;
use super::{Assessor, Bands, Repeat};
use crate::search::Rough;
use crate::{Network, Pipeline, Profiles, Result, Whitening};

/// Repeats that are searched together share the work on the genes, but take memory.
const BYTES_AT_ONCE: usize = 256 << 20;
/// Repeats that run side by side fill each other's serial parts, but take memory too.
const BYTES_SIDE_BY_SIDE: usize = 1 << 30;

impl Assessor<'_> {
    /// At most, for these repeats on so many threads, if a network has about so many `edges`.
    /// What the expression holds already is not counted.
    pub fn bytes_needed(&self, repeats: &[Repeat], edges: usize, threads: usize) -> Result<usize> {
        if self.pipeline.profiles == Profiles::Components {
            return Ok(self.bytes_on_components(edges, threads));
        }
        let ((nulls, halves), size) = (numbers(repeats), self.expression.matrix.size());
        let (derived, mut kept, mut passing) = (&self.expression.derived, 0, 0);
        if !halves.is_empty() {
            kept = self.pipeline.bytes_for_profiles(size, self.expression.matrix.stored());
            passing = self.bytes_for_halves(halves.len(), edges, threads)?;
        }
        let mut bands = 0;
        if !nulls.is_empty() {
            kept = Whitening::bytes_needed(size);
            bands = if derived.bands.get().is_some() { 0 } else { Bands::bytes_needed(size) };
            passing = passing.max(self.bytes_for_nulls(nulls.len(), edges, threads)?);
        }
        Ok(passing + bands + if derived.whitening.get().is_some() { 0 } else { kept })
    }

    pub(super) fn halves_at_once(&self) -> usize {
        (BYTES_AT_ONCE / self.bytes_for_rough_lists()).max(1)
    }

    fn bytes_for_rough_lists(&self) -> usize {
        Rough::bytes_for_lists(
            &self.pipeline.search,
            self.tfs.len(),
            self.expression.matrix.size().0,
        )
    }

    /// Drawing a copy may take twice what it holds.
    pub(super) fn bytes_for_rough_copy(&self) -> usize {
        3 * self.bytes_per_copy() + self.bytes_for_rough_lists()
    }

    fn bytes_for_nulls(&self, count: usize, edges: usize, threads: usize) -> Result<usize> {
        let (search, size) = (&self.pipeline.search, self.expression.matrix.size());
        // The copier holds as much as a copy.
        if search.may_be_rough(size) {
            let lanes = self.lanes(self.bytes_for_rough_copy(), threads).min(count);
            let each = self.bytes_for_rough_copy() + self.bytes_to_cluster(edges);
            return Ok(self.bytes_per_copy() + Rough::bytes_for_genes(size, 1) + lanes * each);
        }
        let copies = self.copies_at_once(count);
        let search = search.bytes_to_list(copies * self.tfs.len(), size, threads)?;
        let clusters = self.lanes(0, threads).min(copies) * self.bytes_to_cluster(edges);
        Ok((copies + 3) * self.bytes_per_copy() + search + clusters)
    }

    fn bytes_for_halves(&self, count: usize, edges: usize, threads: usize) -> Result<usize> {
        let units = self.units()?;
        if self.halves_share_products(&units) {
            let sides = count.min(self.halves_at_once()).min(2 * units.groups());
            return Ok(Rough::bytes_for_genes(self.expression.matrix.size(), sides)
                + sides * self.bytes_for_rough_lists()
                + self.lanes(0, threads).min(sides) * self.bytes_to_cluster(edges));
        }
        let each = self.bytes_for_half(threads)?;
        Ok(self.lanes(each, threads).min(count) * (each + self.bytes_to_cluster(edges)))
    }

    fn bytes_per_copy(&self) -> usize {
        self.tfs.len()
            * self.expression.matrix.size().1
            * Copier::bytes_per_value(self.pipeline.profiles)
    }

    /// The size that splits so many copies into the fewest equal batches.
    pub(super) fn copies_at_once(&self, copies: usize) -> usize {
        let lists =
            self.pipeline.search.bytes_for_lists(self.tfs.len(), self.expression.matrix.size().0);
        let most = BYTES_AT_ONCE / (self.bytes_per_copy() + lists).max(1);
        copies.div_ceil(copies.div_ceil(most.max(1)))
    }

    pub(super) fn bytes_for_half(&self, threads: usize) -> Result<usize> {
        let (genes, samples) = self.expression.matrix.size();
        let largest = samples - self.units()?.smallest_half();
        self.pipeline.search.bytes_to_list(self.tfs.len(), (genes, largest), threads)
    }

    pub(super) fn bytes_to_cluster(&self, edges: usize) -> usize {
        let (Pipeline { search, clustering, .. }, tfs) = (self.pipeline, self.tfs.len());
        let entries = tfs * search.k.min(self.expression.matrix.size().0);
        let lists = entries * (size_of::<u32>() + size_of::<f64>());
        lists
            + Network::bytes_needed(entries, edges)
                .max(clustering.algorithm.bytes_needed(tfs, edges))
    }

    /// How many repeats run side by side, if each needs `bytes` beside a network of all pairs.
    pub(super) fn lanes(&self, bytes: usize, threads: usize) -> usize {
        let each = bytes + self.bytes_to_cluster(self.tfs.len().pow(2) / 2);
        let most = if self.pipeline.grouping.is_some() { 1 } else { threads.max(1) };
        (BYTES_SIDE_BY_SIDE / each.max(1)).clamp(1, most)
    }
}
