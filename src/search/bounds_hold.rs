//! Holds every bound to its score. The tests of whole searches meet only the bounds near a bar.

#[path = "../../tests/search/data.rs"]
mod data;

use super::list::List;
use super::panel::{Panel, Source};
use crate::measures::{Block, Bounds, Row, Scorer, Setup, cosine, with_scorer};
use crate::simd::{LANES, Lanes};
use crate::{Instructions, Measure, Monitor, Result, Rows, TopGenes};

fn check<M: Scorer>(scorer: &M, setup: Setup, matrix: &dyn Rows, case: &str) {
    let (monitor, mut bounds, mut scratch) =
        (Monitor::default(), Bounds::default(), M::Scratch::default());
    let panel = Panel::new(scorer, setup, &Source::all(matrix), true, &monitor).unwrap();
    let (profiles, packs) = (&panel.profiles[..], &panel.packs[..]);
    bounds.reshape(profiles.len(), profiles.len());
    let cosines = M::as_cosines(packs);
    match cosines {
        Some(packs) => cosine::screen(setup, packs, packs, &mut bounds, &monitor).unwrap(),
        None => scorer.screen(Block { profiles, packs }, packs, &mut bounds, &monitor).unwrap(),
    }
    for (tf, x) in profiles.iter().enumerate() {
        let scores = profiles.iter().map(|y| scorer.score(x, y, &mut scratch));
        let scores: Vec<_> =
            scores.map(|score| if setup.absolute { score.abs() } else { score }).collect();
        // A screen that needs a bar gets one gene's own score, the highest that must not exclude it.
        let bar = scores[(tf + 3) % scores.len()].max(0.0);
        let mut row: Vec<Lanes<f32>> = bounds.row(tf).to_vec();
        scorer.narrow(x, packs, bar, &mut row, &monitor).unwrap();
        let guessed = case.contains("theil_sen");
        for (gene, &score) in scores.iter().enumerate() {
            let bound = row[gene / LANES][gene % LANES];
            let note = bounds.noted_row(tf).1.map(|notes| notes[gene / LANES][gene % LANES]);
            if note.is_some() {
                let noted = scorer.score_screened(note, 0.0, x, &profiles[gene], &mut scratch);
                assert_eq!(if setup.absolute { noted.abs() } else { noted }, score, "{case}");
            }
            let holds = f64::from(bound) >= score || score <= 0.0 || guessed && score < bar;
            assert!(holds, "{case}: rows {tf} and {gene} score {score}, above their bound {bound}");
            if let Some(packs) = cosines {
                let slack = |row: usize| packs[row / LANES].slack[row % LANES];
                let least = f64::from(bound - 2.0 * (slack(tf) + slack(gene)));
                assert!(
                    least <= score,
                    "{case}: rows {tf} and {gene} score {score}, below {least}"
                );
            }
        }
    }
}

#[test]
fn no_score_exceeds_its_bound() {
    for (seed, samples) in (0..).zip([5, 6, 9, 17, 33, 70, 131, 300, 700, 1500, 3000]) {
        let genes = if samples < 100 {
            24
        } else if samples < 1000 {
            11
        } else {
            3
        };
        // Long profiles are slow to score, so they take the kinds in turn.
        let kinds = (usize::from(seed)..).zip(data::KINDS);
        for (turn, kind) in kinds.filter(|(turn, _)| samples < 1000 || turn % (samples / 500) == 0)
        {
            let matrix = data::matrix(kind, genes, samples, seed);
            for instructions in Instructions::available() {
                let setup = Setup {
                    level: instructions.level,
                    samples,
                    scaled: turn % 3 > 0,
                    absolute: turn % 2 > 0,
                };
                for measure in Measure::ALL {
                    let case =
                        format!("{measure}, {kind:?}, {samples} samples, {}", instructions.name());
                    with_scorer!(measure, setup, scorer => check(scorer, setup, &matrix, &case));
                }
            }
        }
    }
}

/// Another measure, with every bound raised by an uneven amount.
struct Loose<'m, M>(&'m M);

impl<M: Scorer> Scorer for Loose<'_, M> {
    type Profile<'a> = M::Profile<'a>;
    type Pack = M::Pack;
    type Scratch = M::Scratch;

    const BYTES_PER_SAMPLE: usize = M::BYTES_PER_SAMPLE;

    fn profiles<'a>(&self, rows: Vec<Row<'a>>) -> Vec<M::Profile<'a>> {
        self.0.profiles(rows)
    }

    fn score(&self, x: &M::Profile<'_>, y: &M::Profile<'_>, scratch: &mut M::Scratch) -> f64 {
        self.0.score(x, y, scratch)
    }

    fn pack(&self, profiles: &[M::Profile<'_>]) -> M::Pack {
        self.0.pack(profiles)
    }

    fn screen(
        &self,
        Block { profiles, packs }: Block<Self>,
        genes: &[M::Pack],
        bounds: &mut Bounds,
        monitor: &Monitor,
    ) -> Result<()> {
        self.0.screen(Block { profiles, packs }, genes, bounds, monitor)?;
        for tf in 0..profiles.len() {
            let row = bounds.row(tf).iter_mut().flat_map(|lanes| &mut lanes.0);
            row.enumerate().for_each(|(gene, bound)| *bound += (gene % 7) as f32 * 0.03);
        }
        Ok(())
    }

    fn score_screened(
        &self,
        note: Option<f32>,
        bar: f64,
        x: &M::Profile<'_>,
        y: &M::Profile<'_>,
        scratch: &mut M::Scratch,
    ) -> f64 {
        self.0.score_screened(note, bar, x, y, scratch)
    }
}

fn lists<M: Scorer>(scorer: &M, setup: Setup, matrix: &dyn Rows) -> TopGenes {
    let (rows, k) = (Source::all(matrix), 5);
    let mut lists = vec![List::new(k, setup.absolute); rows.len()];
    super::driver::extend(scorer, setup, &rows, &rows, &mut lists, &Monitor::default()).unwrap();
    super::list::collect(k, &mut lists)
}

fn setup_for(samples: usize) -> Setup {
    Setup { level: Instructions::available()[0].level, samples, scaled: true, absolute: false }
}

#[test]
fn a_loose_bound_changes_no_list() {
    // The bounds of Theil-Sen are guesses already.
    let bounded = Measure::ALL.into_iter().filter(|measure| !measure.name().contains("theil_sen"));
    for (measure, kind) in bounded.flat_map(|measure| data::KINDS.map(|kind| (measure, kind))) {
        let (setup, matrix) = (setup_for(30), data::matrix(kind, 90, 30, 1));
        with_scorer!(measure, setup, scorer => {
            let (loose, tight) = (lists(&Loose(scorer), setup, &matrix), lists(scorer, setup, &matrix));
            assert_eq!(loose, tight, "{measure}, {kind:?}");
        });
    }
}

/// The least that a measure needs. docs/architecture.md gives it as the place to start.
struct DotProduct;

impl Scorer for DotProduct {
    type Profile<'a> = Row<'a>;
    type Pack = ();
    type Scratch = ();

    const BYTES_PER_SAMPLE: usize = 8;

    fn profiles<'a>(&self, rows: Vec<Row<'a>>) -> Vec<Row<'a>> {
        rows
    }

    fn score(&self, x: &Row, y: &Row, (): &mut ()) -> f64 {
        x.values.iter().zip(y.values.iter()).map(|(x, y)| x * y).sum()
    }

    fn pack(&self, _: &[Row]) {}
}

#[test]
fn a_measure_needs_no_screen() {
    let matrix =
        ndarray::array![[1.0, 0.0, 2.0], [1.0, 3.0, 0.0], [0.0, 1.0, 1.0], [-1.0, 0.0, 0.0]];
    let top = lists(&DotProduct, setup_for(3), &matrix);
    assert_eq!(
        (top.genes, top.scores),
        (vec![2, 1, 2, 0, 1, 0], vec![2.0, 1.0, 3.0, 1.0, 3.0, 2.0])
    );
}
