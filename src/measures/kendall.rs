//! Kendall's tau-b: S / √(NₓN_y), where S is concordant less discordant pairs of samples, and N
//! counts a profile's unequal pairs.
//!
//! The screen gives each pair of samples one bit, and counts the TF's unequal pairs on which the
//! gene's bit differs. Let that be X with the bit "a < b", and X′ with "a ≤ b". Then
//! S = Nₓ − X − X′, and X′ is within the gene's number of tied pairs of X. So where ties are few,
//! X alone gives a good bound at half the cost.

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};

use super::parts::comparisons::{self, Recipe, Table, WORDS_AT_ONCE, Words, compare, word_of};
use super::parts::counts::{Differing, Question, Tables, entries_per_word, lay_out};
use super::parts::ranked::Ranked;
use super::parts::ranks::Sorter;
use super::parts::ratio::correlation;
use super::parts::sign_tree::Nodes;
use super::parts::tally::{Tally, with_tally};
use super::{Block, Bounds, Row, Scorer, Setup};
use crate::simd::{LANES, Lanes, TILE, is_avx2, is_avx512, prefetch, strip, strips, tiled};
use crate::{Monitor, Result};

/// Counting X′ saves more than it costs once the genes' mean share of tied pairs is this much per
/// sample. With more samples, an exact score is cheaper beside the screen.
const MANY_TIES: f32 = 2e-4;

pub(crate) struct Kendall {
    setup: Setup,
    sorter: Sorter,
}

pub(crate) struct Pack {
    table: Table,
    tied_pairs: Lanes<f32>,
    unequal_pairs: Lanes<f32>,
    weight: Lanes<f32>,
}

impl Kendall {
    pub fn new(setup: Setup) -> Self {
        Self { setup, sorter: Sorter::new(setup) }
    }

    /// Samples are coupled as (a, b). A couple's entries are (a, b), (b, a) and (b, b); an odd
    /// sample out has the last entry.
    fn entries(&self) -> Vec<[usize; 2]> {
        let n = self.setup.samples;
        let couples = (1..n).step_by(2).flat_map(|b| [[b - 1, b], [b, b - 1], [b, b]]);
        couples.chain([[n - 1, n - 1]]).collect()
    }

    /// Every pair of samples once. The spare bits compare a sample with itself, and count as ties.
    fn recipes(&self) -> impl Iterator<Item = Recipe> {
        let n = self.setup.samples as u16;
        let odd_one = (n % 2 == 1).then_some(n / 2 * 3);
        let mut pairs = (0..n / 2).flat_map(move |couple| {
            let earlier = (0..couple).flat_map(|other| [3 * other, 3 * other + 1]);
            earlier.chain([3 * couple + 2]).chain(odd_one).map(move |other| [3 * couple, other])
        });
        std::iter::from_fn(move || {
            let mut recipe = [[0; 2]; 16];
            recipe[0] = pairs.next()?;
            recipe[1..].fill_with(|| pairs.next().unwrap_or_default());
            Some(recipe)
        })
    }

    /// Goes through the pairs of samples in rounds, whose words stay in the cache.
    #[inline(always)]
    fn bound<S: Simd, Q: Question>(
        &self,
        simd: S,
        tfs: &[Pack],
        genes: &[Pack],
        bounds: &mut Bounds,
        monitor: &Monitor,
    ) -> Result<()> {
        let pairs = self.setup.samples * (self.setup.samples - 1) / 2;
        let tied: f32 = genes.iter().flat_map(|pack| pack.tied_pairs.0).sum();
        let tied_share = tied / (genes.len() * LANES * pairs) as f32;
        let rounds = pairs.div_ceil(32 * WORDS_AT_ONCE / entries_per_word(simd.level()));
        let mut round = Round {
            first: true,
            last: false,
            both: tied_share > MANY_TIES * self.setup.samples.min(500) as f32,
            absolute: self.setup.absolute,
            margin: if pairs < 1 << 22 { 0.0 } else { (rounds + 8) as f32 * f32::EPSILON },
        };
        bounds.take_notes();
        let mut remaining = self.recipes().peekable();
        let mut planes = vec![Vec::new(); 1 + usize::from(round.both)];
        while !round.last {
            // A few bits of each word are spare.
            let recipes: Vec<_> = remaining.by_ref().take(pairs / rounds / 30 + 2).collect();
            round.last = remaining.peek().is_none();
            let own = tf_words::<S, Q>(simd, tfs, &recipes);
            for index in 0..strips(genes.len()) {
                monitor.check()?;
                let genes = strip(genes, index);
                gene_words(simd, genes, &recipes, &mut planes);
                for (first, own) in (0..).step_by(TILE).zip(own.chunks_exact(recipes.len())) {
                    // X, or with two planes of bits, X + X′.
                    let mut counts = [[u32x16::splat(simd, 0); TILE]; TILE];
                    for plane in &planes {
                        Q::add_counts(simd, &mut counts, own, plane);
                    }
                    for (tf, counts) in (first..).zip(counts) {
                        let (own, [cells, notes]) =
                            ((&tfs[tf / LANES], tf % LANES), bounds.noted_strip(tf, index));
                        for (group, count) in counts.into_iter().enumerate() {
                            round.record(
                                simd,
                                count,
                                own,
                                genes[group],
                                &mut cells[group],
                                &mut notes[group],
                            );
                        }
                    }
                }
            }
            round.first = false;
        }
        Ok(())
    }
}

struct Round {
    first: bool,
    last: bool,
    /// Whether X′ is counted as well as X.
    both: bool,
    absolute: bool,
    /// Counts too large for single precision are rounded, once in each round.
    margin: f32,
}

impl Round {
    /// Takes a count off the S that `cell` holds so far. The last round turns that into the
    /// bound, and notes S itself where the count is exact; elsewhere NaN.
    #[inline(always)]
    fn record<S: Simd>(
        &self,
        simd: S,
        count: u32x16<S>,
        (x, lane): (&Pack, usize),
        y: &Pack,
        cell: &mut Lanes<f32>,
        note: &mut Lanes<f32>,
    ) {
        let load = |lanes: &Lanes<f32>| -> f32x16<S> { lanes.load(simd) };
        let unequal = x.unequal_pairs[lane];
        let (per_count, most_tied) = if self.both { (-1.0, 0.0) } else { (-2.0, unequal) };
        let so_far = if self.first { f32x16::splat(simd, unequal) } else { load(cell) };
        let balance = count.to_float::<f32x16<S>>().mul_add(per_count, so_far);
        if !self.last {
            *cell = Lanes::of(balance);
            return;
        }
        let slack = load(&y.tied_pairs).min(most_tied) + unequal * self.margin;
        *note = Lanes::of(slack.simd_eq(0.0).select(balance, f32x16::splat(simd, f32::NAN)));
        let balance = if self.absolute { balance.abs() } else { balance };
        *cell = Lanes::of((balance + slack) * load(&y.weight) * x.weight[lane]);
    }
}

/// Fills the first plane with the bits "a < b", and the second, if there is one, with "a ≤ b".
#[inline(always)]
fn gene_words<S: Simd>(
    simd: S,
    genes: [&Pack; TILE],
    recipes: &[Recipe],
    planes: &mut [Vec<Words>],
) {
    let tables = genes.map(|pack| &pack.table);
    planes.iter_mut().for_each(|plane| plane.resize(recipes.len(), Words::default()));
    for (word, recipe) in recipes.iter().enumerate() {
        match planes {
            [below, up_to] => [below[word], up_to[word]] = compare(simd, tables, recipe),
            _ => planes[0][word] = compare(simd, tables, recipe)[0],
        }
    }
    for plane in planes {
        lay_out(simd, plane);
    }
}

/// 1 / √N, raised by more than the roundings in a bound can lower it.
fn weight(profile: &Ranked) -> f32 {
    (1.0 + 4.0 * f32::EPSILON) / (profile.unequal_pairs as f32).sqrt()
}

/// For each TF and recipe: the pairs on which it rises, and those on which it is not tied.
#[inline(always)]
fn tf_words<S: Simd, Q: Question>(simd: S, tfs: &[Pack], recipes: &[Recipe]) -> Vec<[Q; TILE]> {
    let mut words = Vec::with_capacity(strips(tfs.len()) * recipes.len());
    for index in 0..strips(tfs.len()) {
        let tables = strip(tfs, index).map(|pack| &pack.table);
        for recipe in recipes {
            words.push(compare(simd, tables, recipe));
        }
    }
    tiled(tfs.len() * LANES, recipes.len(), |tf, word| {
        let [below, up_to] = &words[tf / (TILE * LANES) * recipes.len() + word];
        Q::new(word_of(below, tf), word_of(below, tf) | !word_of(up_to, tf))
    })
}

/// S, by a walk down the TF's values.
///
/// A sample's pairs with the samples further down are all its pairs less those seen so far, so
/// the lowest group, often the zeros, is never visited.
#[inline(always)]
fn balance<S: Simd, T: Tally<S>>(simd: S, x: &Ranked, y: &Ranked, mut seen: T) -> i64 {
    let (order, stretches, y) = (x.order(), x.stretches(), &y.places[..]);
    // Among no samples, any sample's lead is 0.
    let (mut in_all, mut in_seen) = (0, seen.lead(simd, y[0]));
    for stretch in stretches[usize::from(stretches[0].tied)..].iter().rev() {
        let places =
            order[stretch.positions.clone()].iter().rev().map(|&sample| y[sample as usize]);
        for place in places.clone() {
            in_all += i64::from(place.centred(y.len()));
            in_seen = in_seen + seen.lead(simd, place);
            if !stretch.tied {
                seen.add(simd, place);
            }
        }
        if stretch.tied {
            for place in places {
                seen.add(simd, place);
            }
        }
    }
    in_all - T::number(in_seen)
}

impl Scorer for Kendall {
    type Profile<'a> = Ranked;
    type Pack = Pack;
    type Scratch = Nodes<i32, 16>;

    const BYTES_PER_SAMPLE: usize = 18;

    fn packs_at_once(_: Setup) -> usize {
        comparisons::PACKS_AT_ONCE
    }

    fn profiles(&self, rows: Vec<Row>) -> Vec<Ranked> {
        self.sorter.map(
            rows,
            #[inline(always)]
            |_, sorted| Ranked::new(sorted),
        )
    }

    fn score(&self, x: &Ranked, y: &Ranked, nodes: &mut Nodes<i32, 16>) -> f64 {
        let balance = with_tally!(self.setup, nodes, |simd, seen| balance(simd, x, y, seen));
        correlation(balance, x.unequal_pairs, y.unequal_pairs)
    }

    fn score_screened(
        &self,
        note: Option<f32>,
        _: f64,
        x: &Ranked,
        y: &Ranked,
        nodes: &mut Nodes<i32, 16>,
    ) -> f64 {
        match note.filter(|balance| !balance.is_nan()) {
            Some(balance) => correlation(balance as i64, x.unequal_pairs, y.unequal_pairs),
            None => self.score(x, y, nodes),
        }
    }

    fn prefetch(gene: &Ranked) {
        if gene.tied_pairs() > 0 {
            prefetch(&gene.places);
        }
    }

    fn screens(&self) -> bool {
        self.setup.samples <= if is_avx512(self.setup.level) { 8192 } else { 2048 }
    }

    fn pack(&self, profiles: &[Ranked]) -> Pack {
        Pack {
            table: Table::new(profiles.iter(), &self.entries()),
            tied_pairs: Lanes::map(profiles, |profile| profile.tied_pairs() as f32),
            unequal_pairs: Lanes::map(profiles, |profile| profile.unequal_pairs as f32),
            weight: Lanes::map(profiles, weight),
        }
    }

    fn screen(
        &self,
        tfs: Block<Self>,
        genes: &[Pack],
        bounds: &mut Bounds,
        monitor: &Monitor,
    ) -> Result<()> {
        dispatch!(self.setup.level, simd => match is_avx2(simd.level()) {
            true => self.bound::<_, Tables<true>>(simd, tfs.packs, genes, bounds, monitor),
            false => self.bound::<_, Differing>(simd, tfs.packs, genes, bounds, monitor),
        })
    }
}
