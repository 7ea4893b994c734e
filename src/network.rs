//! The network of TFs, weighted by the genes that their lists share (the papers' SCCM).

use std::ops::Range;

use rayon::prelude::*;

use crate::error::require;
use crate::{Monitor, Result, TopGenes};

/// How many top genes each pair of TFs shares. TFs are numbered in id order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    k: usize,
    edges: Edges,
}

/// Sparse rows of weights: TF `t` has the entries `offsets[t]..offsets[t + 1]`, by rising partner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edges {
    pub offsets: Vec<usize>,
    pub partners: Vec<u32>,
    pub weights: Vec<u16>,
}

impl Edges {
    fn empty() -> Self {
        Self { offsets: vec![0], partners: Vec::new(), weights: Vec::new() }
    }

    pub fn tf_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The partners of `tf`, each with its weight.
    pub fn of(&self, tf: u32) -> impl ExactSizeIterator<Item = (u32, u16)> + Clone + '_ {
        let span = self.span(tf);
        let weights = self.weights[span.clone()].iter().copied();
        self.partners[span].iter().copied().zip(weights)
    }

    pub(crate) fn span(&self, tf: u32) -> Range<usize> {
        self.offsets[tf as usize]..self.offsets[tf as usize + 1]
    }

    pub(crate) fn tfs(&self) -> Range<u32> {
        0..self.tf_count() as u32
    }

    /// Adds the next row from its weights to the TFs `first..`, and sets those to zero.
    fn drain_row(&mut self, first: usize, weights: &mut [u16]) {
        for (run, start) in weights.chunks_mut(64).zip((first as u32..).step_by(64)) {
            let mut filled = nonzero_bits(run);
            let positions = (0..filled.count_ones()).map(|_| {
                let at = filled.trailing_zeros();
                filled &= filled - 1;
                at
            });
            let known = self.partners.len();
            self.partners.extend(positions.map(|at| start + at));
            let found = self.partners[known..].iter();
            self.weights.extend(found.map(|&tf| std::mem::take(&mut run[(tf - start) as usize])));
        }
        self.offsets.push(self.partners.len());
    }

    fn append(&mut self, later: Self) {
        let shift = self.partners.len();
        self.offsets.extend(later.offsets[1..].iter().map(|offset| offset + shift));
        self.partners.extend(later.partners);
        self.weights.extend(later.weights);
    }
}

/// Bit `i` says whether `run[i]` is not zero, for up to 64 weights. No branch depends on them.
fn nonzero_bits(run: &[u16]) -> u64 {
    let mut flags = [0u8; 64];
    flags.iter_mut().zip(run).for_each(|(flag, &weight)| *flag = u8::from(weight != 0));
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, &bytes| bits << 8 | gather(bytes))
}

impl Network {
    /// A network of lists of up to `k` genes, from each TF's edges to later TFs.
    pub fn new(k: usize, edges: Edges) -> Result<Self> {
        let Edges { offsets, partners, weights } = &edges;
        require!((1..=u32::MAX as usize).contains(&k), "k cannot be {k}.");
        require!(
            divides(offsets, partners.len()) && weights.len() == partners.len(),
            "The offsets of the network do not match its edges."
        );
        for tf in edges.tfs() {
            let row = &partners[edges.span(tf)];
            require!(
                row.iter().zip(row.iter().skip(1)).fold(true, |rising, (a, b)| rising & (a < b))
                    && row.first().is_none_or(|&first| first > tf)
                    && row.last().is_none_or(|last| edges.tfs().contains(last)),
                "The partners of TF {tf} must be later TFs, in rising order."
            );
        }
        let most = k.min(u16::MAX.into()) as u16;
        require!(
            weights.iter().fold(true, |valid, weight| valid & (1..=most).contains(weight)),
            "Weights must lie between 1 and k."
        );
        Ok(Self { k, edges })
    }

    /// Counts, for every pair of TFs, the genes on both their lists.
    pub fn from_top_genes(top: &TopGenes, monitor: &Monitor) -> Result<Self> {
        Self::from_lists(top.k, &top.offsets, &top.genes, monitor)
    }

    pub(crate) fn from_lists(
        k: usize,
        offsets: &[usize],
        genes: &[u32],
        monitor: &Monitor,
    ) -> Result<Self> {
        const ROWS_PER_TASK: usize = 64;
        require!(divides(offsets, genes.len()), "The offsets of the lists do not match them.");
        let most = k.min(u16::MAX.into());
        require!(
            offsets.windows(2).all(|list| list[1] - list[0] <= most),
            "Lists of more than {most} genes cannot be made into a network. Lower k."
        );
        let tf_count = offsets.len() - 1;
        let listers = Listers::new(offsets, genes);
        monitor.plan(tf_count);
        let count_rows = |first: usize| {
            let (mut rows, mut shared) = (Edges::empty(), vec![0; tf_count]);
            for tf in first..tf_count.min(first + ROWS_PER_TASK) {
                for (entry, &gene) in (offsets[tf]..).zip(&genes[offsets[tf]..offsets[tf + 1]]) {
                    listers.count_later(tf, entry, gene, &mut shared);
                }
                rows.drain_row(tf + 1, &mut shared[tf + 1..]);
            }
            monitor.advance(rows.tf_count()).map(|()| rows)
        };
        let tasks = (0..tf_count).into_par_iter().step_by(ROWS_PER_TASK);
        let parts: Vec<Edges> = tasks.map(count_rows).collect::<Result<_>>()?;

        let mut edges = Edges::empty();
        let edge_count = parts.iter().map(|part| part.partners.len()).sum();
        edges.partners.reserve_exact(edge_count);
        edges.weights.reserve_exact(edge_count);
        for part in parts {
            monitor.check()?;
            edges.append(part);
        }
        Ok(Self { k, edges })
    }

    /// About how many edges these lists give, judging by the partners of a few TFs.
    pub fn expected_edges(offsets: &[usize], genes: &[u32]) -> usize {
        const TFS_SAMPLED: usize = 64;
        let lists: Vec<_> = offsets.windows(2).map(|list| &genes[list[0]..list[1]]).collect();
        let mut listed = vec![false; genes.iter().max().map_or(0, |&last| last as usize + 1)];
        let mut partners = |own: &[u32]| {
            own.iter().for_each(|&gene| listed[gene as usize] = true);
            let sharing = lists.iter().filter(|list| list.iter().any(|&g| listed[g as usize]));
            let sharing = sharing.count();
            own.iter().for_each(|&gene| listed[gene as usize] = false);
            sharing.saturating_sub(1)
        };
        let sampled = lists.iter().step_by((lists.len() / TFS_SAMPLED).max(1));
        let count = sampled.len().max(1);
        sampled.map(|own| partners(own)).sum::<usize>() * lists.len() / (2 * count)
    }

    /// At most, to count so many edges on lists of so many `entries` in all, and to cluster them.
    pub fn bytes_needed(entries: usize, edges: usize) -> usize {
        16 * entries + 32 * edges
    }

    /// The most genes that a TF's list could hold.
    pub fn k(&self) -> usize {
        self.k
    }

    /// Each TF's edges to later TFs, so that every edge is held once.
    pub fn edges(&self) -> &Edges {
        &self.edges
    }

    pub fn into_edges(self) -> Edges {
        self.edges
    }
}

/// Whether `offsets` cuts `length` entries into consecutive rows.
fn divides(offsets: &[usize], length: usize) -> bool {
    offsets.first() == Some(&0) && offsets.last() == Some(&length) && offsets.is_sorted()
}

/// For each gene, the TFs that list it.
struct Listers {
    /// Gene after gene, each gene's TFs rising.
    tfs: Vec<u32>,
    /// Where each gene's TFs end.
    ends: Vec<usize>,
    /// For each entry of the lists, how many later TFs list the same gene.
    later: Vec<u32>,
    /// A flag per TF for each gene that many TFs list, since flags add up by vector instructions.
    flags: Vec<Option<Box<[u8]>>>,
}

impl Listers {
    fn new(offsets: &[usize], genes: &[u32]) -> Self {
        let tf_count = offsets.len() - 1;
        let gene_count = genes.iter().max().map_or(0, |&last| last as usize + 1);
        let mut counts = vec![0u32; gene_count];
        let mut later = vec![0; genes.len()];
        for (later, &gene) in later.iter_mut().zip(genes).rev() {
            *later = counts[gene as usize];
            counts[gene as usize] += 1;
        }
        let ends = counts.iter().scan(0, |end, &count| {
            *end += count as usize;
            Some(*end)
        });
        let ends: Vec<usize> = ends.collect();
        let mut tfs = vec![0; genes.len()];
        for (tf, list) in offsets.windows(2).enumerate() {
            for entry in list[0]..list[1] {
                tfs[ends[genes[entry] as usize] - 1 - later[entry] as usize] = tf as u32;
            }
        }
        let flags = ends.iter().zip(counts).map(|(&end, count)| {
            (count as usize > tf_count / 8).then(|| {
                let mut flags = vec![0; tf_count];
                tfs[end - count as usize..end].iter().for_each(|&tf| flags[tf as usize] = 1);
                flags.into()
            })
        });
        Self { flags: flags.collect(), tfs, ends, later }
    }

    /// Adds 1 to `shared` for each TF after `tf` that lists the `gene` at `entry` of its list.
    fn count_later(&self, tf: usize, entry: usize, gene: u32, shared: &mut [u16]) {
        if let Some(flags) = &self.flags[gene as usize] {
            let pairs = shared[tf + 1..].iter_mut().zip(&flags[tf + 1..]);
            pairs.for_each(|(count, &flag)| *count += u16::from(flag));
        } else {
            let end = self.ends[gene as usize];
            for &other in &self.tfs[end - self.later[entry] as usize..end] {
                shared[other as usize] += 1;
            }
        }
    }
}
