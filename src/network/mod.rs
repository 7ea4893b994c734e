//! The network of TFs, weighted by the genes that their lists share (the papers' SCCM).

mod counted;
mod listers;
mod ranked;

use std::ops::Range;
use std::str::FromStr;

use rayon::prelude::*;

use crate::error::require;
use crate::{Error, Monitor, Result, Search, TopGenes};
use counted::Counter;
use ranked::Ranker;

/// How the weight of two TFs follows from their lists. Either way it lies between 0 and k.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Links {
    /// The number of genes on both lists, as in the papers.
    Counted,
    /// k times the cosine of the lists, in which the gene of rank r counts k + 1 − r, and the TF
    /// itself k. [`Edges`] holds the cosine in whole ten-thousandths.
    Ranked,
}

impl Links {
    pub const ALL: [Self; 2] = [Self::Counted, Self::Ranked];

    /// The name that [`FromStr`] takes, as in Python and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Counted => "counted",
            Self::Ranked => "ranked",
        }
    }
}

impl FromStr for Links {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|links| links.name() == name)
            .ok_or_else(|| Error::Input(format!("links must be counted or ranked, not {name:?}.")))
    }
}

/// How alike the lists of each pair of TFs are. TFs are numbered in id order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    k: usize,
    links: Links,
    edges: Edges,
    /// For ranked links, the genes that each edge's lists share, if they were counted.
    shared: Option<Vec<u16>>,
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

    fn append(&mut self, later: Self) {
        let shift = self.partners.len();
        self.offsets.extend(later.offsets[1..].iter().map(|offset| offset + shift));
        self.partners.extend(later.partners);
        self.weights.extend(later.weights);
    }
}

/// One kind of [`Links`].
trait Weigher: Sync {
    type Sum: Copy + Default;

    /// Appends the partners and weights of `tf` among the later TFs, and perhaps the genes `shared`
    /// with each. `sums` has a zero for each TF, before and after.
    fn add_row(&self, tf: usize, sums: &mut [Self::Sum], edges: &mut Edges, shared: &mut Vec<u16>);

    fn all_rows(&self, tf_count: usize, monitor: &Monitor) -> Result<(Edges, Vec<u16>)> {
        const ROWS_PER_TASK: usize = 64;
        monitor.plan(tf_count);
        let some_rows = |first: usize| {
            let (mut rows, mut shared) = (Edges::empty(), Vec::new());
            let mut sums = vec![Self::Sum::default(); tf_count];
            for tf in first..tf_count.min(first + ROWS_PER_TASK) {
                self.add_row(tf, &mut sums, &mut rows, &mut shared);
                rows.offsets.push(rows.partners.len());
            }
            monitor.advance(rows.tf_count()).map(|()| (rows, shared))
        };
        let tasks = (0..tf_count).into_par_iter().step_by(ROWS_PER_TASK);
        let parts: Vec<_> = tasks.map(some_rows).collect::<Result<_>>()?;

        let (mut edges, mut shared) = (Edges::empty(), Vec::new());
        let edge_count = parts.iter().map(|(rows, _)| rows.partners.len()).sum();
        edges.partners.reserve_exact(edge_count);
        edges.weights.reserve_exact(edge_count);
        shared.reserve_exact(parts.iter().map(|(_, shared)| shared.len()).sum());
        for part in parts {
            monitor.check()?;
            edges.append(part.0);
            shared.extend(part.1);
        }
        Ok((edges, shared))
    }
}

impl Network {
    /// A network of counted links on lists of up to `k` genes, from each TF's edges to later TFs.
    pub fn new(k: usize, edges: Edges) -> Result<Self> {
        Self { k, links: Links::Counted, edges, shared: None }.checked()
    }

    /// The same for ranked links, whose `weights` lie between 0 and `k`, as [`weight`](Self::weight) gives them.
    pub fn of_ranked_weights(
        k: usize,
        offsets: Vec<usize>,
        partners: Vec<u32>,
        weights: &[f64],
    ) -> Result<Self> {
        let stretch = f64::from(ranked::FULL) / k as f64;
        let stored =
            |&weight: &f64| if weight > 0.0 { ((weight * stretch + 0.5) as u16).max(1) } else { 0 };
        let edges = Edges { offsets, partners, weights: weights.iter().map(stored).collect() };
        Self { k, links: Links::Ranked, edges, shared: None }.checked()
    }

    fn checked(self) -> Result<Self> {
        let Self { k, ref edges, .. } = self;
        let Edges { offsets, partners, weights } = edges;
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
        let most = self.full().min(u16::MAX.into()) as u16;
        require!(
            weights.iter().fold(true, |valid, weight| valid & (1..=most).contains(weight)),
            "Weights must be above 0 and at most k."
        );
        Ok(self)
    }

    /// Counts, for every pair of TFs, the genes on both their lists.
    pub fn from_top_genes(top: &TopGenes, monitor: &Monitor) -> Result<Self> {
        Self::of_lists(Links::Counted, top.k, (&top.offsets, &top.genes), &[], true, monitor)
    }

    /// Weighs every pair of TFs by ranked links. `tfs` are the rows whose lists `top` holds.
    pub fn from_ranks(top: &TopGenes, tfs: &[usize], monitor: &Monitor) -> Result<Self> {
        Self::of_lists(Links::Ranked, top.k, (&top.offsets, &top.genes), tfs, true, monitor)?
            .discounted(&top.reliability)
    }

    /// With ranked links multiplied by the [`reliability`](TopGenes::reliability) of both TFs.
    pub(crate) fn discounted(self, reliability: &[f64]) -> Result<Self> {
        if reliability.is_empty() || self.links == Links::Counted {
            return Ok(self);
        }
        require!(
            reliability.len() == self.edges.tf_count()
                && reliability.iter().all(|own| (0.0..=1.0).contains(own)),
            "Each TF needs a reliability between 0 and 1."
        );
        let (mut edges, mut shared) = (Edges::empty(), self.shared.as_ref().map(|_| Vec::new()));
        for tf in self.edges.tfs() {
            for (at, (partner, weight)) in self.edges.span(tf).zip(self.edges.of(tf)) {
                let both = reliability[tf as usize] * reliability[partner as usize];
                if let weight @ 1.. = (f64::from(weight) * both + 0.5) as u16 {
                    edges.partners.push(partner);
                    edges.weights.push(weight);
                    shared.iter_mut().zip(&self.shared).for_each(|(kept, all)| kept.push(all[at]));
                }
            }
            edges.offsets.push(edges.partners.len());
        }
        Ok(Self { edges, shared, ..self })
    }

    /// Only ranked links look at `tfs` and `keep_shared`.
    pub(crate) fn of_lists(
        links: Links,
        k: usize,
        (offsets, genes): (&[usize], &[u32]),
        tfs: &[usize],
        keep_shared: bool,
        monitor: &Monitor,
    ) -> Result<Self> {
        require!(divides(offsets, genes.len()), "The offsets of the lists do not match them.");
        let (tf_count, most) = (offsets.len() - 1, k.min(u16::MAX.into()));
        require!(
            offsets.windows(2).all(|list| list[1] - list[0] <= most),
            "Lists of more than {most} genes cannot be made into a network. Lower k."
        );
        require!(
            genes.len() + tf_count <= u32::MAX as usize,
            "The lists hold too many genes to be made into a network. Lower k."
        );
        let (edges, shared) = match links {
            Links::Counted => Counter::new(offsets, genes).all_rows(tf_count, monitor)?,
            Links::Ranked => {
                require!((1..=Search::MAX_K).contains(&k), "k cannot be {k}.");
                require!(
                    tfs.len() == tf_count && tfs.iter().all(|&tf| tf < Search::MAX_GENES),
                    "Ranked links need the row of each list's TF."
                );
                Ranker::new(k, offsets, genes, tfs, keep_shared).all_rows(tf_count, monitor)?
            }
        };
        Ok(Self {
            k,
            links,
            edges,
            shared: (links == Links::Ranked && keep_shared).then_some(shared),
        })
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
        20 * entries + 32 * edges
    }

    /// The most genes that a TF's list could hold.
    pub fn k(&self) -> usize {
        self.k
    }

    pub fn links(&self) -> Links {
        self.links
    }

    /// What a number in [`Edges::weights`], or a mean of some, is on the scale from 0 to k.
    pub fn weight(&self, stored: impl Into<f64>) -> f64 {
        match self.links {
            Links::Counted => stored.into(),
            Links::Ranked => stored.into() * self.k as f64 / self.full() as f64,
        }
    }

    /// The inverse of [`weight`](Self::weight).
    pub(crate) fn stored(&self, weight: f64) -> f64 {
        match self.links {
            Links::Counted => weight,
            Links::Ranked => snapped(weight * self.full() as f64 / self.k as f64),
        }
    }

    /// The stored number that stands for a weight of k.
    pub(crate) fn full(&self) -> usize {
        match self.links {
            Links::Counted => self.k,
            Links::Ranked => ranked::FULL.into(),
        }
    }

    /// For each edge, the number of genes on both lists. Ranked weights alone do not tell it.
    pub fn shared(&self) -> Option<&[u16]> {
        match self.links {
            Links::Counted => Some(&self.edges.weights),
            Links::Ranked => self.shared.as_deref(),
        }
    }

    /// How many pairs of TFs have each weight from 0 to k, to the nearest whole number.
    pub fn weight_counts(&self) -> Vec<u64> {
        let (mut by_stored, mut counts) = (vec![0; self.full() + 1], vec![0; self.k + 1]);
        self.edges.weights.iter().for_each(|&stored| by_stored[usize::from(stored)] += 1);
        let tfs = self.edges.tf_count() as u64;
        by_stored[0] = tfs * tfs.saturating_sub(1) / 2 - self.edges.weights.len() as u64;
        for (stored, count) in (0u32..).zip(by_stored) {
            counts[self.weight(stored).round() as usize] += count;
        }
        counts
    }

    /// Each TF's edges to later TFs, so that every edge is held once.
    pub fn edges(&self) -> &Edges {
        &self.edges
    }

    pub fn into_edges(self) -> Edges {
        self.edges
    }
}

/// The nearest whole number, if only rounding sets `level` apart from it. Rounding must not decide
/// whether a weight equal to a level exceeds it.
pub(crate) fn snapped(level: f64) -> f64 {
    let whole = (level - level.round()).abs() <= 8.0 * f64::EPSILON * level;
    if whole { level.round() } else { level }
}

/// Whether `offsets` cuts `length` entries into consecutive rows.
fn divides(offsets: &[usize], length: usize) -> bool {
    offsets.first() == Some(&0) && offsets.last() == Some(&length) && offsets.is_sorted()
}
