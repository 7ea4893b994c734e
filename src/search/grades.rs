//! Estimated cosines, kept in a byte each.

use fearless_simd::{dispatch, i8x64, i32x16, prelude::*};

use crate::measures::Setup;
use crate::measures::cosine::{self, Rounded};
use crate::simd::{LANES, Lanes, TILE, each_bit};
use crate::{Monitor, Result};

/// Its steps are much finer than the slack of an estimate.
const GRADES_PER_UNIT: f32 = 200.0;
/// The grade of an estimate of 0.
const ZERO: f32 = -103.0;
pub const STRIP: usize = TILE * LANES;
pub type Grades = Lanes<i8, STRIP>;

/// The grade that an estimate gets.
pub fn grade_of(estimate: f32) -> i8 {
    (estimate * GRADES_PER_UNIT + ZERO) as i8
}

/// No estimate of this grade is less, unless the grade is the lowest. Grades are cut towards 0.
pub fn estimate_of(grade: i8) -> f32 {
    (f32::from(grade) - f32::from(grade <= 0) - ZERO) / GRADES_PER_UNIT
}

/// A gene's place in its panel, and its grade.
pub type Graded = (u16, i8);

/// Writes, TF after TF, the grades of all genes in whole strips.
pub fn grade(
    setup: Setup,
    [tfs, genes]: [&[Rounded]; 2],
    grades: &mut [Grades],
    monitor: &Monitor,
) -> Result<()> {
    let (width, scale) = (genes.len().div_ceil(TILE), (GRADES_PER_UNIT, ZERO));
    dispatch!(setup.level, simd => {
        cosine::estimate((simd, setup), [tfs, genes], scale, monitor, #[inline(always)] move |tf, group, estimates| {
            let (low, high) = estimates.to_int::<i32x16<_>>().split();
            let (low, high) = low.saturating_narrow(high).split();
            let strip = grades[tf * width + group / TILE].as_chunks_mut().0;
            strip[group % TILE] = low.saturating_narrow(high).to_array();
        })
    })
}

/// A grade that `count` genes reach, and few more, or else the lowest.
///
/// The grades are dealt into several times `count` piles, and only each pile's best is looked at.
#[inline(always)]
pub fn threshold<S: Simd>(simd: S, grades: &[Grades], count: usize) -> i8 {
    let depth = (grades.len() * STRIP / (count * 8)).max(1);
    let mut maxima = Vec::with_capacity(grades.len().div_ceil(depth));
    for piles in grades.chunks(depth) {
        let mut best = i8x64::splat(simd, i8::MIN);
        for grades in piles {
            best = best.max(grades.load::<_, i8x64<_>>(simd));
        }
        maxima.push(best);
    }
    let mut found = i8::MIN;
    for bit in (0..8).rev() {
        let (trial, mut reached) = (found.wrapping_add_unsigned(1 << bit), 0);
        for best in &maxima {
            reached += best.simd_ge(trial).to_bitmask().count_ones() as usize;
        }
        found = std::hint::select_unpredictable(reached >= count, trial, found);
    }
    found
}

/// The genes that reach `floor`.
#[inline(always)]
pub fn reaching<S: Simd>(simd: S, grades: &[Grades], floor: i8) -> Vec<Graded> {
    let (mut masks, mut count) = (vec![0; grades.len()], 0);
    for (mask, grades) in masks.iter_mut().zip(grades) {
        *mask = grades.load::<_, i8x64<_>>(simd).simd_ge(floor).to_bitmask();
        count += mask.count_ones() as usize;
    }
    let mut found = Vec::with_capacity(count);
    each_bit(
        &masks,
        #[inline(always)]
        |strip, lane| found.push(((strip * STRIP + lane) as u16, grades[strip][lane])),
    );
    found
}
