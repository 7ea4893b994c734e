//! Multiplies a block of TFs with strips of genes, and lists the few genes that reach a TF's bar.

use fearless_simd::{dispatch, i16x32, prelude::*};

use super::best::Best;
use super::rounding::{Layout, hadamard};
use crate::search::panel::Source;
use crate::simd::{Lanes, SHORTS, Shorts, TILE, Twice, pair_products, tiled, upper_products};
use crate::{Monitor, Result};

/// Makes a gene's bytes unsigned.
const OFFSET: u8 = 128;

/// Up to 32 genes side by side.
pub(super) struct Strip {
    ids: [u32; SHORTS],
    pairs: Vec<Shorts>,
    /// For each side: the genes' levels, and what turns their centred products into keys.
    on_sides: Vec<[Shorts; 2]>,
}

impl Strip {
    pub fn new(layout: &Layout, genes: &[Source]) -> Result<Self> {
        let mut strip = Self {
            ids: std::array::from_fn(|lane| genes.get(lane).map_or(0, |gene| gene.id)),
            pairs: vec![Lanes::default(); layout.pairs()],
            on_sides: vec![Default::default(); layout.sides.len()],
        };
        let least = Vec::from_iter(layout.sides.iter().map(|&side| layout.least_length(side)));
        for (lane, gene) in layout.round(genes, i8::MAX)?.into_iter().enumerate() {
            for (pairs, bytes) in strip.pairs.iter_mut().zip(gene.bytes.as_chunks().0) {
                pairs[lane] = pair(*bytes) ^ i16::from_le_bytes([OFFSET; 2]);
            }
            let sides = strip.on_sides.iter_mut().zip(gene.on_sides).zip(&least);
            for (([levels, scales], own), least) in sides.filter(|((_, own), _)| own.length > 0.0) {
                (levels[lane], scales[lane]) = (own.level, (32768.0 * least / own.length) as i16);
            }
        }
        Ok(strip)
    }
}

fn pair(bytes: [i8; 2]) -> i16 {
    i16::from_le_bytes(bytes.map(i8::cast_unsigned))
}

/// Some TFs, with a list for each TF and side.
pub(super) struct Block<'a> {
    layout: &'a Layout,
    ids: Vec<u32>,
    pairs: Vec<[Twice; TILE]>,
    /// What takes the genes' offset off each group's product again.
    offsets: Vec<[Twice; TILE]>,
    gates: Vec<Gate>,
    lists: Vec<Best>,
}

struct Gate {
    level: Twice,
    /// A key must exceed this.
    bar: Twice,
}

impl<'a> Block<'a> {
    pub fn new(layout: &'a Layout, tfs: &[Source], k: usize) -> Result<Self> {
        let rows = layout.round(tfs, Twice::BYTE_LIMIT)?;
        let row = |tf: usize| &rows[tf.min(rows.len() - 1)];
        let (mut gates, mut lists) = (Vec::new(), Vec::new());
        for (own, &side) in rows.iter().flat_map(|row| row.on_sides.iter().zip(&layout.sides)) {
            let bar = if own.length > 0.0 { 0 } else { i16::MAX };
            gates.push(Gate { level: Twice::new(own.level), bar: Twice::new(bar) });
            lists.push(Best::new(k, 2.0 / (layout.least_length(side) * own.length)));
        }
        Ok(Self {
            layout,
            ids: tfs.iter().map(|tf| tf.id).collect(),
            pairs: tiled(rows.len(), layout.pairs(), |tf, at| {
                Twice::new(pair(row(tf).bytes.as_chunks().0[at]))
            }),
            offsets: tiled(rows.len(), layout.groups(), |tf, group| {
                Twice::new((-i32::from(OFFSET) * row(tf).totals[group]) as i16)
            }),
            gates,
            lists,
        })
    }

    /// Offers the genes to every list. If they are `shuffled`, the bars may run ahead.
    pub fn meet(&mut self, strips: &[Strip], shuffled: bool, monitor: &Monitor) -> Result<()> {
        // Known numbers of groups let the compiler unroll the transform.
        match self.layout.groups() {
            1 => self.meet_in::<1>(strips, shuffled, monitor),
            16 => self.meet_in::<16>(strips, shuffled, monitor),
            _ => self.meet_in::<0>(strips, shuffled, monitor),
        }
    }

    fn meet_in<const GROUPS: usize>(
        &mut self,
        strips: &[Strip],
        shuffled: bool,
        monitor: &Monitor,
    ) -> Result<()> {
        let Self { layout, ids, pairs, offsets, gates, lists } = self;
        let (sides, shift, absolute) = (&layout.sides[..], layout.shift, layout.setup.absolute);
        let mut sums = vec![Shorts::default(); TILE * layout.groups()];
        dispatch!(layout.setup.level, simd => {
            let groups = if GROUPS > 0 { GROUPS } else { layout.groups() };
            let (starts, sums) = (&layout.starts[..=groups], &mut sums[..TILE * groups]);
            for (seen, strip) in (1..).zip(strips) {
                monitor.check()?;
                let share = if shuffled { seen as f32 / strips.len() as f32 } else { 1.0 };
                let tiles = pairs.chunks_exact(layout.pairs()).zip(offsets.chunks_exact(groups));
                for (first, (pairs, offsets)) in (0..).step_by(TILE).zip(tiles) {
                    for (group, ends) in starts.windows(2).enumerate() {
                        let span = ends[0] / 2..ends[1] / 2;
                        let found = products(simd, &offsets[group], &pairs[span.clone()], &strip.pairs[span]);
                        for (tf, found) in found.into_iter().enumerate() {
                            sums[tf * groups + group] = Lanes::of(found >> shift);
                        }
                    }
                    for (tf, sums) in (first..ids.len()).zip(sums.chunks_exact_mut(groups)) {
                        hadamard(sums, #[inline(always)] |a, b| {
                            let (a, b): (i16x32<_>, i16x32<_>) = (a.load(simd), b.load(simd));
                            [Lanes::of(a + b), Lanes::of(a - b)]
                        });
                        let mean = sums[0].load::<_, i16x32<_>>(simd) >> 1;
                        let gates = gates[tf * sides.len()..].iter_mut().zip(tf * sides.len()..);
                        for ((side, [levels, scales]), (gate, list)) in sides.iter().zip(&strip.on_sides).zip(gates) {
                            let lead = sums[side.split].load::<_, i16x32<_>>(simd) >> 1;
                            let product = if side.odd { mean - lead } else { mean + lead };
                            let centred = product - upper_products(simd, levels.load(simd), gate.level.splat(simd));
                            let keys = upper_products(simd, centred, scales.load(simd));
                            let passed = if absolute { keys.abs() } else { keys }.simd_gt(gate.bar.splat(simd));
                            if passed.any_true() {
                                let (keys, list) = (keys.to_array(), &mut lists[list]);
                                let mut passed = passed.to_bitmask() as u32;
                                while passed != 0 {
                                    let lane = passed.trailing_zeros() as usize;
                                    passed &= passed - 1;
                                    if strip.ids[lane] != ids[tf] {
                                        list.push(strip.ids[lane], keys[lane]);
                                    }
                                }
                                if list.is_full() && let Some(needed) = list.thin(share) {
                                    gate.bar = Twice::new(needed - 1);
                                }
                            }
                        }
                    }
                }
            }
            Ok(())
        })
    }

    /// TF after TF, the list of each side.
    pub fn finish(mut self) -> Vec<Best> {
        self.lists.iter_mut().for_each(Best::finish);
        self.lists
    }
}

/// The sums may wrap round on the way, as only the last has to fit.
#[inline(always)]
fn products<S: Simd>(
    simd: S,
    offsets: &[Twice; TILE],
    tfs: &[[Twice; TILE]],
    genes: &[Shorts],
) -> [i16x32<S>; TILE] {
    let mut sums = [i16x32::splat(simd, 0); TILE];
    for (sum, offset) in sums.iter_mut().zip(offsets) {
        *sum = offset.splat(simd);
    }
    for (tfs, genes) in tfs.iter().zip(genes) {
        let genes = genes.load(simd);
        for (sum, &tf) in sums.iter_mut().zip(tfs) {
            *sum += pair_products(simd, genes, tf);
        }
    }
    sums
}
