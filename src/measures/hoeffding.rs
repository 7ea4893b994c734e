//! Hoeffding's D, times 30, with ties as in SAS and Hmisc.
//!
//! Write q = Q − 1, u = R − 2, v = S − 2 and g(u) = u(n − 3 − u). Completing the square in q,
//!
//! D = 30 / (n(n − 1)(n − 4)) · [Σ e² − n/4 − Σ g(u)g(v) / ((n − 3)²(n − 2))],
//!
//! where e = q − ½ − uv/(n − 3). The last sum varies little, and is bounded by Cauchy–Schwarz.
//!
//! The screen finds q as the size of the meet of two sets of bits, the samples below sample i in
//! x and in y. That leaves out half of each tie, which the triangle inequality allows for. Where
//! ties are many, two more meets count them exactly.

use std::ops::{AddAssign, Mul, Range};

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};

use super::parts::comparisons::{self, Recipe, Table, WORDS_AT_ONCE, Words, compare, word_of};
use super::parts::counts::{Among, Question, Tables, entries_per_word, lay_out};
use super::parts::ranked::Ranked;
use super::parts::ranks::Sorter;
use super::parts::ratio::ratio;
use super::parts::sign_tree::Nodes;
use super::parts::tally::{Tally, with_tally};
use super::{Block, Bounds, Row, Scorer, Setup};
use crate::simd::{LANES, Lanes, TILE, is_avx2, is_avx512, prefetch, strip, strips, tiled};
use crate::{Monitor, Result};

/// A TF's ties are counted if leaving them out could move √D by more than this.
const TIED_TF: f32 = 0.05;
/// A gene whose ties could move √D by this much is scored exactly for most TFs.
const TIED_GENE: f32 = 0.3;
/// Counting all ties costs about as much as scoring this share of the genes, per sample.
const COST_OF_TIES: f32 = 3e-4;
/// The largest sum is below 16n⁵.
const MOST_FOR_64_BITS: usize = 2048;

pub(crate) struct Hoeffding {
    setup: Setup,
    sorter: Sorter,
    /// The words in one set of samples.
    words: usize,
}

pub(crate) struct Pack {
    table: Table,
    /// By sample: u, or for genes v.
    ranks: Vec<Lanes<f32>>,
    /// The most that leaving out this profile's ties moves ‖e‖.
    ties: Lanes<f32>,
    /// Σg/√n and ‖g − mean g‖, over (n − 3)√(n − 2).
    g_mean: Lanes<f32>,
    g_spread: Lanes<f32>,
}

impl Hoeffding {
    pub fn new(setup: Setup) -> Self {
        Self { setup, sorter: Sorter::new(setup), words: setup.samples.div_ceil(32) }
    }

    /// The samples two by two, in whole words; then each sample twice.
    fn entries(&self) -> Vec<[usize; 2]> {
        let couples = (0..16 * self.words).map(|i| [2 * i, 2 * i + 1]);
        couples.chain((0..self.setup.samples).map(|i| [i, i])).collect()
    }

    /// For each sample: the set of those below it, and if `exact`, of those up to it and equal to it.
    #[inline(always)]
    fn sets<S: Simd>(
        &self,
        simd: S,
        strip: [&Pack; TILE],
        samples: Range<usize>,
        exact: bool,
        sets: &mut Vec<Words>,
    ) {
        let (words, size, tables) = (self.words, self.size(exact), strip.map(|pack| &pack.table));
        sets.resize(samples.len() * size, Words::default());
        for (sample, sets) in samples.zip(sets.chunks_exact_mut(size)) {
            for word in 0..words {
                let recipe: Recipe = std::array::from_fn(|bit| {
                    [(16 * word + bit) as u16, (16 * words + sample) as u16]
                });
                if exact {
                    let [below, up_to] = compare(simd, tables, &recipe);
                    (sets[word], sets[words + word]) = (below, up_to);
                    for (group, equal) in sets[2 * words + word].iter_mut().enumerate() {
                        *equal = Lanes::of(
                            below[group].load::<S, u32x16<S>>(simd)
                                ^ up_to[group].load::<S, u32x16<S>>(simd),
                        );
                    }
                } else {
                    sets[word] = compare(simd, tables, &recipe)[0];
                }
            }
        }
    }

    /// The words of one sample's sets.
    fn size(&self, exact: bool) -> usize {
        self.words * if exact { 3 } else { 1 }
    }

    /// Σ e² for one tile. Each side has `size` words for each sample, and its u/(n − 3) or its v.
    #[inline(always)]
    fn squares<S: Simd, Q: Question>(
        &self,
        simd: S,
        (own, slopes): (&[[Q; TILE]], &[[f32; TILE]]),
        (theirs, ranks): (&[Words], &[[Lanes<f32>; TILE]]),
        size: usize,
        exact: bool,
    ) -> [[f32x16<S>; TILE]; TILE] {
        let zero = u32x16::splat(simd, 0);
        let mut squares = [[f32x16::splat(simd, 0.0); TILE]; TILE];
        // With ties, 4q + 1 is twice the first two meets, less the third.
        let (first_sets, unit, offset) =
            if exact { (2 * self.words, -0.25, 0.75) } else { (self.words, 1.0, 0.5) };
        let wide = entries_per_word(simd.level());
        let sets = own.chunks_exact(size).zip(theirs.chunks_exact(wide * size));
        for ((own, theirs), (slopes, ranks)) in sets.zip(slopes.iter().zip(ranks)) {
            let mut counts = Q::counts(simd, &own[..first_sets], theirs);
            if exact {
                for count in counts.as_flattened_mut() {
                    *count = zero - (*count + *count);
                }
                Q::add_counts(simd, &mut counts, &own[first_sets..], &theirs[wide * first_sets..]);
            }
            for tf in 0..TILE {
                for group in 0..TILE {
                    let rank: f32x16<S> = ranks[group].load(simd);
                    let count: f32x16<S> = counts[tf][group].cast_signed().to_float();
                    let e = count.mul_sub(unit, rank.mul_add(slopes[tf], offset));
                    squares[tf][group] = e.mul_add(e, squares[tf][group]);
                }
            }
        }
        squares
    }

    /// Writes Σ e² to `sums`. `exact` says for each tile of TFs whether to count the ties.
    #[inline(always)]
    fn sum_squares<S: Simd, Q: Question>(
        &self,
        simd: S,
        tfs: &[Pack],
        genes: &[Pack],
        exact: &[bool],
        sums: &mut Bounds,
        monitor: &Monitor,
    ) -> Result<()> {
        let n = self.setup.samples;
        let any_exact = exact.contains(&true);
        let size = self.size(any_exact);
        let per_round =
            n.div_ceil((n * size * entries_per_word(simd.level())).div_ceil(WORDS_AT_ONCE));
        let (mut own, mut theirs) = (vec![Vec::new(); strips(tfs.len())], Vec::new());
        let mut ranks = Vec::new();
        for start in (0..n).step_by(per_round) {
            let samples = start..n.min(start + per_round);
            for (index, sets) in own.iter_mut().enumerate() {
                self.sets(simd, strip(tfs, index), samples.clone(), any_exact, sets);
            }
            let own = tiled(tfs.len() * LANES, samples.len() * size, |tf, word| {
                Q::new(0, word_of(&own[tf / (TILE * LANES)][word], tf))
            });
            let slopes = tiled(tfs.len() * LANES, samples.len(), |tf, sample| {
                tfs[tf / LANES].ranks[start + sample][tf % LANES] / (n - 3) as f32
            });
            for index in 0..strips(genes.len()) {
                monitor.check()?;
                let genes = strip(genes, index);
                self.sets(simd, genes, samples.clone(), any_exact, &mut theirs);
                lay_out(simd, &mut theirs);
                ranks.clear();
                ranks.extend(samples.clone().map(|sample| genes.map(|pack| pack.ranks[sample])));
                let tiles =
                    own.chunks_exact(samples.len() * size).zip(slopes.chunks_exact(samples.len()));
                for (first, ((own, slopes), &exact)) in (0..).step_by(TILE).zip(tiles.zip(exact)) {
                    let squares = self.squares(simd, (own, slopes), (&theirs, &ranks), size, exact);
                    for (tf, squares) in (first..).zip(squares) {
                        for (sum, squares) in sums.strip(tf, index).iter_mut().zip(squares) {
                            *sum = Lanes::of(if start == 0 {
                                squares
                            } else {
                                squares + sum.load::<S, f32x16<S>>(simd)
                            });
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    nodes: Nodes<i32, 16>,
    balances: Vec<i32>,
}

/// By sample: its balance in y among the samples below it in x, plus that among those up to it.
#[inline(always)]
fn find_balances<S: Simd, T: Tally<S>>(
    simd: S,
    x: &Ranked,
    y: &Ranked,
    mut seen: T,
    balances: &mut [i32],
) {
    let (order, y) = (x.order(), &y.places[..]);
    let balances = &mut balances[..y.len()];
    for stretch in x.stretches() {
        let samples = order[stretch.positions.clone()].iter().map(|&sample| sample as usize);
        if !stretch.tied {
            for sample in samples {
                balances[sample] = 2 * T::number(seen.lead(simd, y[sample])) as i32;
                seen.add(simd, y[sample]);
            }
            continue;
        }
        for sample in samples.clone() {
            balances[sample] = T::number(seen.lead(simd, y[sample])) as i32;
        }
        for sample in samples.clone() {
            seen.add(simd, y[sample]);
        }
        for sample in samples {
            balances[sample] += T::number(seen.lead(simd, y[sample])) as i32;
        }
    }
}

/// 16 D₁, 16 D₂ and 16 D₃, in a type that is wide enough for them.
#[inline(always)]
fn three_sums<T>(x: &Ranked, y: &Ranked, balances: &[i32]) -> [i128; 3]
where
    T: Copy + From<i32> + Into<i128> + AddAssign + Mul<Output = T>,
{
    let [mut d1, mut d2, mut d3] = [T::from(0); 3];
    for ((x, y), balance) in x.places.iter().zip(&y.places).zip(balances) {
        // 2u, 2v and 4q.
        let (u, v) = ((x.below + x.up_to) as i32 - 3, (y.below + y.up_to) as i32 - 3);
        let w = u + 2 + balance;
        let uv = T::from(u) * T::from(v);
        d1 += T::from(w) * T::from(w - 4);
        d2 += uv * (T::from(u + 2) * T::from(v + 2));
        d3 += uv * T::from(w);
    }
    [d1.into(), d2.into(), d3.into()]
}

impl Scorer for Hoeffding {
    type Profile<'a> = Ranked;
    type Pack = Pack;
    type Scratch = Scratch;

    const BYTES_PER_SAMPLE: usize = 22;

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

    fn score(&self, x: &Ranked, y: &Ranked, scratch: &mut Scratch) -> f64 {
        let Setup { level, samples: n, .. } = self.setup;
        let Scratch { nodes, balances } = scratch;
        balances.resize(n, 0);
        with_tally!(self.setup, nodes, |simd, seen| find_balances(simd, x, y, seen, balances));
        let [d1, d2, d3] = match n <= MOST_FOR_64_BITS {
            true => dispatch!(level, _ => three_sums::<i64>(x, y, balances)),
            false => three_sums::<i128>(x, y, balances),
        };
        let n = n as i128;
        let numerator = (n - 2) * (n - 3) * d1 + d2 - 2 * (n - 2) * d3;
        ratio(15 * numerator, 8 * n * (n - 1) * (n - 2) * (n - 3) * (n - 4))
    }

    fn prefetch(gene: &Ranked) {
        prefetch(&gene.places);
    }

    fn screens(&self) -> bool {
        self.setup.samples <= if is_avx512(self.setup.level) { 4096 } else { 1024 }
    }

    fn pack(&self, profiles: &[Ranked]) -> Pack {
        let n = self.setup.samples as f64;
        let mut pack = Pack {
            table: Table::new(profiles.iter(), &self.entries()),
            ranks: vec![Lanes::default(); self.setup.samples],
            ties: Lanes::default(),
            g_mean: Lanes::default(),
            g_spread: Lanes::default(),
        };
        for (lane, profile) in profiles.iter().enumerate() {
            let (mut ties, mut sum, mut squares) = (0.0, 0.0, 0.0);
            for (ranks, place) in pack.ranks.iter_mut().zip(&profile.places) {
                let u = f64::from(place.below + place.up_to) / 2.0 - 1.5;
                let g = u * (n - 3.0 - u);
                ranks[lane] = u as f32;
                ties += f64::from(place.up_to - place.below - 1).powi(2);
                (sum, squares) = (sum + g, squares + g * g);
            }
            let unit = (n - 3.0) * (n - 2.0).sqrt();
            pack.ties[lane] = (ties.sqrt() / 2.0) as f32;
            pack.g_mean[lane] = (sum / n.sqrt() / unit) as f32;
            pack.g_spread[lane] = ((squares - sum * sum / n).max(0.0).sqrt() / unit) as f32;
        }
        pack
    }

    fn screen(
        &self,
        tfs: Block<Self>,
        genes: &[Pack],
        bounds: &mut Bounds,
        monitor: &Monitor,
    ) -> Result<()> {
        let n = self.setup.samples as f32;
        let factor = 30.0 / (n * (n - 1.0) * (n - 4.0));
        let is_tied = |ties: &f32| ties * factor.sqrt() > TIED_TF;
        let unscreened = genes
            .iter()
            .flat_map(|pack| pack.ties.0)
            .map(|ties| ((ties / TIED_GENE).powi(2) * factor).min(1.0));
        let always =
            unscreened.sum::<f32>() > COST_OF_TIES * n.min(500.0) * (genes.len() * LANES) as f32;
        let tiles = tfs.packs.iter().flat_map(|pack| pack.ties.chunks(TILE));
        let exact: Vec<_> = tiles.map(|ties| always || ties.iter().any(is_tied)).collect();
        // Each e is off by a few roundings of numbers up to n, and their sum by n more.
        let margin = (n + 16.0) * f32::EPSILON;
        dispatch!(self.setup.level, simd => {
                    match is_avx2(simd.level()) {
                        true => self.sum_squares::<_, Tables<false>>(simd, tfs.packs, genes, &exact, bounds, monitor)?,
                        false => self.sum_squares::<_, Among>(simd, tfs.packs, genes, &exact, bounds, monitor)?,
                    }
                    for tf in 0..tfs.profiles.len() {
                        let (x, lane) = (&tfs.packs[tf / LANES], tf % LANES);
                        let ties_left_out = f32::from(!exact[tf / TILE]);
                        for (bound, y) in bounds.row(tf).iter_mut().zip(genes) {
                            let load = |lanes: &Lanes<f32>| -> f32x16<_> { lanes.load(simd) };
                            let norm = load(bound).sqrt();
                            let slack = (load(&y.ties) + x.ties[lane]) * ties_left_out + (norm + 4.0 * n.sqrt()) * margin;
                            let constant = load(&y.g_mean) * x.g_mean[lane] + n / 4.0;
                            let leeway = load(&y.g_spread) * x.g_spread[lane] + n * n * 1e-6;
                            let (most, least) = (norm + slack, (norm - slack).max(0.0));
                            let mut upper = most * most - constant;
                            if self.setup.absolute {
                                upper = upper.max(constant - least * least);
                            }
                            *bound = Lanes::of((upper + leeway) * factor);
                        }
                    }
                    Ok(())
        })
    }
}
