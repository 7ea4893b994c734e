//! Rounds profiles so that their dot products fit 16 bits, which is quicker than 32.
//!
//! The samples fall into groups. Each group's product is taken alone and shifted right, before the
//! groups are added up. By Cauchy–Schwarz, short enough vectors can overflow neither.

use fearless_simd::dispatch;

use crate::measures::{Moments, Row, Setup, Sorter};
use crate::search::panel::Source;
use crate::simd::{LANES, dot, prefetch};
use crate::{Error, Measure, Result};

/// The most that a sum of squared bytes may be, with room for what shifts round off.
const MOST_SQUARES: i32 = 32_000;
/// The length that vectors aim at, which rounding seldom takes past that.
const LENGTH: f32 = 176.0;
/// With more samples than this for each, so short a vector would round too coarsely.
const SAMPLES_PER_LENGTH: usize = 1024;
pub(super) const MOST_GROUPS: usize = 64;
/// The share of the variance of a TF's scores that may go with its last coordinates.
const TRIMMED: f32 = 0.01;

/// Half of the groups: those whose number shares an even count of bits with `split`, or an `odd` one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Side {
    pub split: usize,
    pub odd: bool,
}

impl Side {
    const WHOLE: Self = Self { split: 0, odd: false };

    pub fn holds(self, group: usize) -> bool {
        ((group & self.split).count_ones() % 2 == 1) == self.odd
    }
}

/// How the samples of a row are laid out.
pub(super) struct Layout {
    pub setup: Setup,
    /// For Spearman's rho.
    sorter: Option<Sorter>,
    /// Group after group. Each is filled up to an even length, with a sample past the last.
    order: Vec<usize>,
    /// Group `g` has the places `starts[g]..starts[g + 1]` of the order.
    pub starts: Vec<usize>,
    pub sides: Vec<Side>,
    /// One over the root of each side's number of samples.
    per_root: Vec<f32>,
    pub shift: u32,
    /// If the values are coordinates, which are not centred: the genes' mean square on each.
    variances: Option<Vec<f32>>,
}

pub(super) struct Rounded {
    /// In the layout's order; zeros for a constant row.
    pub bytes: Vec<i8>,
    /// Their sum in each group.
    pub totals: Vec<i32>,
    pub on_sides: Vec<OnSide>,
}

/// Both are on the scale of the shifted products.
pub(super) struct OnSide {
    /// The sum over √n, in 256ths. Centring takes the product of two of these off the dot product.
    pub level: i16,
    /// The length once centred, or 0 if too little is left of it.
    pub length: f32,
}

impl Layout {
    pub fn whole(setup: Setup, measure: Measure) -> Self {
        let n = setup.samples;
        // Twice as many as the shift needs, so that a row need not be spread evenly.
        let count = match n.div_ceil(SAMPLES_PER_LENGTH) {
            1 => 1,
            needed => (2 * needed).next_power_of_two().min(MOST_GROUPS),
        };
        let groups: Vec<_> = (0..count).map(|first| (first..n).step_by(count).collect()).collect();
        Self::new(setup, measure, &groups, vec![Side::WHOLE])
    }

    pub fn of_coordinates(setup: Setup, variances: &[f32]) -> Self {
        let all = [Vec::from_iter(0..setup.samples)];
        let layout = Self::new(setup, Measure::Pearson, &all, vec![Side::WHOLE]);
        Self { per_root: vec![0.0], variances: Some(variances.into()), ..layout }
    }

    pub fn new(setup: Setup, measure: Measure, groups: &[Vec<usize>], sides: Vec<Side>) -> Self {
        let (mut order, mut starts) = (Vec::new(), vec![0]);
        for group in groups {
            order.extend(group);
            order.resize(order.len().next_multiple_of(2), setup.samples);
            starts.push(order.len());
        }
        let per_root = |side: &Side| {
            let held = groups.iter().enumerate().filter(|&(group, _)| side.holds(group));
            (held.map(|(_, samples)| samples.len()).sum::<usize>() as f32).sqrt().recip()
        };
        let lengths = setup.samples.div_ceil(SAMPLES_PER_LENGTH).next_power_of_two();
        Self {
            setup,
            sorter: (measure == Measure::Spearman).then(|| Sorter::new(setup)),
            order,
            starts,
            per_root: sides.iter().map(per_root).collect(),
            sides,
            shift: lengths.min(groups.len()).ilog2(),
            variances: None,
        }
    }

    pub fn groups(&self) -> usize {
        self.starts.len() - 1
    }

    /// The pairs of bytes in a row.
    pub fn pairs(&self) -> usize {
        self.order.len() / 2
    }

    /// Few genes are shorter than this on a side. Those that are get lower scores than they should.
    pub fn least_length(&self, side: Side) -> f32 {
        self.shrink() * if side == Side::WHOLE { 120.0 } else { 20.0 }
    }

    /// What the shift does to the length of each of two vectors.
    fn shrink(&self) -> f32 {
        ((1 << self.shift) as f32).sqrt().recip()
    }

    /// No byte exceeds `limit` in magnitude.
    pub fn round(&self, sources: &[Source], limit: i8) -> Result<Vec<Rounded>> {
        let mut rounded = Vec::with_capacity(sources.len());
        for sources in sources.chunks(LANES) {
            let centred = self.centred(sources)?;
            dispatch!(self.setup.level, _ => for centred in &centred {
                rounded.push(self.round_one(centred, limit));
            });
        }
        Ok(rounded)
    }

    /// Zeroes the last coordinates of a TF, as far as they hardly move its scores, and returns how
    /// many bytes are left.
    pub fn trim(&self, tf: &mut Rounded) -> usize {
        let Some(variances) = &self.variances else {
            return tf.bytes.len();
        };
        let share = |(&byte, variance): (&i8, &f32)| f32::from(byte).powi(2) * variance;
        let shares: Vec<f32> = tf.bytes.iter().zip(variances).map(share).collect();
        let (all, mut lost, mut kept) = (shares.iter().sum::<f32>(), 0.0, shares.len());
        while kept > 0 && lost + shares[kept - 1] < TRIMMED * all {
            kept -= 1;
            lost += shares[kept];
            tf.totals[0] -= i32::from(std::mem::take(&mut tf.bytes[kept]));
        }
        kept
    }

    /// Each row's values or ranks, less their mean, and with a 0 past the last.
    fn centred(&self, sources: &[Source]) -> Result<Vec<Vec<f32>>> {
        let Setup { level, samples, .. } = self.setup;
        let mut centred = vec![vec![0.0; samples + 1]; sources.len()];
        let (mut rows, mut places) = (Vec::new(), Vec::new());
        let values = Vec::from_iter(sources.iter().map(|source| source.matrix.values(source.row)));
        if self.variances.is_some() {
            for (place, values) in centred.iter_mut().zip(values) {
                place.iter_mut().zip(&*values).for_each(|(to, &value)| *to = value as f32);
            }
            return Ok(centred);
        }
        values.iter().for_each(|values| prefetch(values));
        for ((source, values), place) in sources.iter().zip(values).zip(&mut centred) {
            let row = Row::new(level, values)
                .map_err(|column| Error::NotFinite { row: source.id as usize, column })?;
            places.extend(row.is_some().then_some(place));
            rows.extend(row);
        }
        match &self.sorter {
            Some(sorter) => {
                let ranks = sorter.map(
                    rows,
                    #[inline(always)]
                    |_, sorted| sorted.centred(),
                );
                for (place, ranks) in places.into_iter().zip(ranks) {
                    place.iter_mut().zip(ranks).for_each(|(value, rank)| *value = rank as f32);
                }
            }
            None => dispatch!(level, simd => for (place, row) in places.into_iter().zip(&rows) {
                Moments::new(simd, row).centre(row, place);
            }),
        }
        Ok(centred)
    }

    #[inline(always)]
    fn round_one(&self, centred: &[f32], limit: i8) -> Rounded {
        // Adding this leaves the nearest integer in the lowest bits of a float.
        const ROUNDER: f32 = (3 << 22) as f32;
        let ordered: Vec<f32>;
        let mut values = &centred[..self.order.len().min(centred.len())];
        if self.groups() > 1 {
            ordered = self.order.iter().map(|&sample| centred[sample]).collect();
            values = &ordered;
        }
        let peak = values.iter().fold(0, |peak, value| value.abs().to_bits().max(peak));
        let mut stretch = (LENGTH / self.shrink() / dot(values, values).sqrt())
            .min(f32::from(limit) / f32::from_bits(peak))
            .min(f32::MAX);
        let mut bytes = vec![0; values.len()];
        let (mut totals, mut squares) = (vec![0; self.groups()], vec![0; self.groups()]);
        loop {
            for (byte, value) in bytes.iter_mut().zip(values) {
                *byte = (value * stretch + ROUNDER).to_bits() as i8;
            }
            for (group, ends) in self.starts.windows(2).enumerate() {
                let (mut total, mut square) = (0, 0);
                for &byte in &bytes[ends[0]..ends[1]] {
                    (total, square) = (total + i32::from(byte), square + i32::from(byte).pow(2));
                }
                (totals[group], squares[group]) = (total, square);
            }
            let all = squares.iter().sum::<i32>() >> self.shift;
            match squares.iter().copied().fold(all, i32::max) {
                ..=MOST_SQUARES => break,
                most => stretch *= LENGTH / (most as f32).sqrt(),
            }
        }

        let mut sums: Vec<_> = totals.iter().copied().zip(squares).collect();
        hadamard(&mut sums, |a, b| [(a.0 + b.0, a.1 + b.1), (a.0 - b.0, a.1 - b.1)]);
        let on_side = |(side, per_root): (&Side, &f32)| {
            let (all, own, sign) = (sums[0], sums[side.split], 1 - 2 * i32::from(side.odd));
            let level = ((all.0 + sign * own.0) / 2) as f32 * per_root;
            let squares = ((all.1 + sign * own.1) / 2) as f32 - level * level;
            let length = if squares < 0.5 { 0.0 } else { squares.sqrt() * self.shrink() };
            OnSide { level: (256.0 * level * self.shrink()) as i16, length }
        };
        Rounded {
            bytes,
            totals,
            on_sides: self.sides.iter().zip(&self.per_root).map(on_side).collect(),
        }
    }
}

/// The Walsh–Hadamard transform. Entry s becomes the sum over the groups on the even side of
/// split s, less that over the odd side.
#[inline(always)]
pub(super) fn hadamard<T: Copy>(groups: &mut [T], sum_and_difference: impl Fn(T, T) -> [T; 2]) {
    // Two steps at a time halve the stores, which are what takes the time.
    let steps = groups.len().ilog2();
    for step in (0..steps / 2).map(|pair| 2 * pair) {
        for four in 0..groups.len() / 4 {
            let (first, apart) = (four + 3 * (four >> step << step), 1 << step);
            let [a, b] = sum_and_difference(groups[first], groups[first + apart]);
            let [c, d] = sum_and_difference(groups[first + 2 * apart], groups[first + 3 * apart]);
            [groups[first], groups[first + 2 * apart]] = sum_and_difference(a, c);
            [groups[first + apart], groups[first + 3 * apart]] = sum_and_difference(b, d);
        }
    }
    if steps % 2 == 1 {
        let (low, high) = groups.split_at_mut(groups.len() / 2);
        for (a, b) in low.iter_mut().zip(high) {
            [*a, *b] = sum_and_difference(*a, *b);
        }
    }
}
