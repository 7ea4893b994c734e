//! Multiplies a block of TFs with strips of genes, and lists the few genes that reach a TF's bar.

use fearless_simd::{dispatch, i16x32, prelude::*};

use super::best::{Best, Finished};
use super::rounding::{Layout, MOST_GROUPS, hadamard};
use crate::search::panel::Source;
use crate::simd::{
    BYTE_OFFSET, Lanes, SHORTS, Shorts, TILE, Twice, each_bit, prefetch, short_products, tiled,
    upper_products,
};
use crate::{Monitor, Result};

/// Up to 32 genes side by side.
pub(super) struct Strip {
    ids: [u32; SHORTS],
    /// Two bytes of each gene per entry, so a word holds two genes.
    pairs: Vec<Lanes<u32>>,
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
                let unsigned = pair(*bytes) as u16 ^ u16::from_le_bytes([BYTE_OFFSET; 2]);
                pairs[lane / 2] |= u32::from(unsigned) << (lane % 2 * 16);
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
    /// The TFs as they were given, by the number of bytes that they use.
    order: Vec<usize>,
    pairs: Vec<[u32; TILE]>,
    /// For each tile, the pairs up to the last that is not zero.
    used: Vec<usize>,
    /// What takes the genes' offset off each group's product again.
    offsets: Vec<[u32; TILE]>,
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
        let mut rows = layout.round(tfs, Twice::BYTE_LIMIT)?;
        let used: Vec<usize> = rows.iter_mut().map(|row| layout.trim(row).div_ceil(2)).collect();
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by_key(|&tf| used[tf]);
        let row = |at: usize| &rows[order[at.min(rows.len() - 1)]];
        let (mut gates, mut lists) = (Vec::new(), Vec::new());
        for &tf in &order {
            for (own, &side) in rows[tf].on_sides.iter().zip(&layout.sides) {
                let bar = if own.length > 0.0 { 0 } else { i16::MAX };
                gates.push(Gate { level: Twice::new(own.level), bar: Twice::new(bar) });
                lists.push(Best::new(
                    tfs[tf].id,
                    k,
                    2.0 / (layout.least_length(side) * own.length),
                ));
            }
        }
        Ok(Self {
            layout,
            pairs: tiled(rows.len(), layout.pairs(), |tf, at| {
                Twice::new(pair(row(tf).bytes.as_chunks().0[at])).0
            }),
            used: order.chunks(TILE).map(|tile| used[tile[tile.len() - 1]]).collect(),
            offsets: tiled(rows.len(), layout.groups(), |tf, group| {
                Twice::new((-i32::from(BYTE_OFFSET) * row(tf).totals[group]) as i16).0
            }),
            order,
            gates,
            lists,
        })
    }

    /// Offers the genes to every list. If they are `shuffled`, the bars may run ahead.
    pub fn meet(&mut self, strips: &[Strip], shuffled: bool, monitor: &Monitor) -> Result<()> {
        let mut hits = Hits::new(self.gates.len());
        for (seen, strip) in (1..).zip(strips) {
            monitor.check()?;
            if let Some(next) = strips.get(seen) {
                prefetch(&next.pairs);
                prefetch(&next.on_sides);
            }
            // Known numbers of groups let the compiler unroll the transform.
            match self.layout.groups() {
                1 => self.multiply::<1>(strip, &mut hits),
                16 => self.multiply::<16>(strip, &mut hits),
                32 => self.multiply::<32>(strip, &mut hits),
                _ => self.multiply::<0>(strip, &mut hits),
            }
            let share = if shuffled { seen as f32 / strips.len() as f32 } else { 1.0 };
            let (lists, gates, keys) = (&mut self.lists[..], &mut self.gates[..], &hits.keys[..]);
            dispatch!(self.layout.setup.level, _ => each_bit(&hits.passed, #[inline(always)] |list, lane| {
                let best = &mut lists[list];
                best.push(strip.ids[lane], keys[list][lane]);
                if best.is_full() && let Some(needed) = best.thin(share) {
                    gates[list].bar = Twice::new(needed - 1);
                }
            }));
        }
        Ok(())
    }

    /// Notes which genes pass each gate.
    fn multiply<const GROUPS: usize>(&self, strip: &Strip, hits: &mut Hits) {
        let Self { layout, pairs, used, offsets, gates, .. } = self;
        dispatch!(layout.setup.level, simd => {
            let (sides, shift, absolute) = (&layout.sides[..], layout.shift, layout.setup.absolute);
            let groups = if GROUPS > 0 { GROUPS } else { layout.groups() };
            let (starts, sums) = (&layout.starts[..=groups], &mut hits.sums[..TILE * groups]);
            let (genes, on_sides) = (&strip.pairs[..], &strip.on_sides[..]);
            let mut of_tfs = gates.chunks_exact(sides.len()).zip(
                hits.keys.chunks_exact_mut(sides.len()).zip(hits.passed.chunks_exact_mut(sides.len())),
            );
            let tiles = pairs.chunks_exact(layout.pairs()).zip(offsets.chunks_exact(groups));
            for ((pairs, offsets), &used) in tiles.zip(used) {
                for (group, ends) in starts.windows(2).enumerate() {
                    let span = ends[0] / 2..used.min(ends[1] / 2);
                    let found = short_products(simd, &offsets[group], &pairs[span.clone()], &genes[span]);
                    for (tf, found) in found.into_iter().enumerate() {
                        sums[tf * groups + group] = Lanes::of(if shift > 0 { found >> shift } else { found });
                    }
                }
                for (sums, (gates, (keys, passed))) in sums.chunks_exact_mut(groups).zip(&mut of_tfs) {
                    hadamard(sums, #[inline(always)] |a, b| {
                        let (a, b): (i16x32<_>, i16x32<_>) = (a.load(simd), b.load(simd));
                        [Lanes::of(a + b), Lanes::of(a - b)]
                    });
                    let mean = sums[0].load::<_, i16x32<_>>(simd) >> 1;
                    for (at, ((side, [levels, scales]), gate)) in sides.iter().zip(on_sides).zip(gates).enumerate() {
                        let lead = sums[side.split % groups].load::<_, i16x32<_>>(simd) >> 1;
                        let product = if side.odd { mean - lead } else { mean + lead };
                        let centred = product - upper_products(simd, levels.load(simd), gate.level.splat(simd));
                        let own = upper_products(simd, centred, scales.load(simd));
                        let passes = if absolute { own.abs() } else { own }.simd_gt(gate.bar.splat(simd));
                        (keys[at], passed[at]) = (Lanes::of(own), passes.to_bitmask() as u32);
                    }
                }
            }
        })
    }

    /// TF after TF, the list of each side.
    pub fn finish(self) -> Vec<Vec<Finished>> {
        let (sides, mut lists) = (self.layout.sides.len(), self.lists.into_iter());
        let mut of_tfs = Vec::from_iter(self.order.iter().map(|_| Vec::new()));
        for &tf in &self.order {
            of_tfs[tf].extend(lists.by_ref().take(sides).map(Best::finished));
        }
        of_tfs
    }
}

/// Room for what one strip gives.
struct Hits {
    sums: Vec<Shorts>,
    /// For each list, the genes' keys, and a bit for each gene that passes the gate.
    keys: Vec<Shorts>,
    passed: Vec<u32>,
}

impl Hits {
    fn new(lists: usize) -> Self {
        Self {
            sums: vec![Shorts::default(); TILE * MOST_GROUPS],
            keys: vec![Shorts::default(); lists],
            passed: vec![0; lists],
        }
    }
}
