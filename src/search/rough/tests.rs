//! Rough lists against exact ones.

use ndarray::Array2;

use super::*;
use crate::{Instructions, Selection};

const TFS: [usize; 7] = [3, 0, 1, 2, 250, 5, 4];

/// Genes follow one of five programmes. Among the TFs are a constant one, a spike and its twin.
fn expression(genes: usize, samples: usize) -> Array2<f64> {
    let mut values = vec![0.0; (genes + 5) * samples];
    Random::new(Purpose::NullRow, &[samples as u64]).fill_normal(&mut values);
    let mut matrix = Array2::from_shape_fn((genes, samples), |(gene, sample)| {
        f64::from(values[gene * samples + sample] + values[(genes + gene % 5) * samples + sample])
    });
    matrix.row_mut(0).fill(2.0);
    matrix[[1, 7]] = 2.0 * (samples as f64).sqrt();
    let twin = matrix.row(1).to_owned();
    matrix.row_mut(2).assign(&twin);
    matrix
}

/// Every score is near the true one, and so is each place's score on the exact list.
fn assert_near(rough: &TopGenes, search: &Search, matrix: &dyn Rows, within: f64) {
    let monitor = Monitor::default();
    let exact = search.top_genes(matrix, &TFS, &monitor).unwrap();
    let own = Selection::new(matrix, Some(&TFS), None).unwrap();
    let all = search.associate(&own, matrix, &monitor).unwrap();
    assert_eq!(rough.offsets, exact.offsets);
    for (at, tf) in TFS.into_iter().enumerate() {
        for ((gene, score), (_, due)) in rough.of(at).zip(exact.of(at)) {
            // Beside a spike, the other samples round more coarsely.
            let within = if tf.min(gene as usize) < 3 { 2.0 * within } else { within };
            assert_ne!(gene as usize, tf);
            assert!((score - all[[at, gene as usize]]).abs() < within, "{tf} {gene} {score}");
            assert!((score.abs() - due.abs()).abs() < within, "{tf} {score} {due}");
        }
    }
}

fn on_every_processor<T: PartialEq>(search: Search, work: impl Fn(&Search) -> T) -> T {
    let on = |set| work(&Search { instructions: Some(set), ..search });
    let mut results = Instructions::available().into_iter().map(on);
    let first = results.next().unwrap();
    assert!(results.all(|other| other == first));
    first
}

#[test]
fn lists_are_near_the_exact_ones() {
    let monitor = Monitor::default();
    for (genes, samples) in [(3000, 25), (500, 200), (260, 2301)] {
        let matrix = expression(genes, samples);
        let own = Selection::new(&matrix, Some(&TFS), None).unwrap();
        for (measure, absolute) in [(Measure::Pearson, true), (Measure::Spearman, false)] {
            let search = Search { measure, absolute, k: 70, ..Search::default() };
            let lists = on_every_processor(search, |search| {
                Rough::new(search, &matrix, &TFS, &monitor)
                    .unwrap()
                    .lists(&own, &monitor)
                    .unwrap()
                    .side(0)
            });
            assert_near(&lists, &search, &matrix, 0.02);
        }
    }
}

#[test]
fn each_side_gets_the_lists_of_its_own_samples() {
    let monitor = Monitor::default();
    let search = Search { measure: Measure::Pearson, k: 30, ..Search::default() };
    let sides =
        [(1, false), (1, true), (6, true), (15, false)].map(|(split, odd)| Side { split, odd });
    for (samples, count) in [(75, 16), (130, 32), (1100, 32)] {
        let matrix = expression(400, samples);
        let own = Selection::new(&matrix, Some(&TFS), None).unwrap();
        let groups =
            Vec::from_iter((0..count).map(|first| (first..samples).step_by(count).collect()));
        let lists = on_every_processor(search, |search| {
            let rough = Rough::of_halves(search, &matrix, &TFS, (&groups, sides.into()), &monitor);
            let lists = rough.unwrap().lists(&own, &monitor).unwrap();
            [0, 1, 2, 3].map(|side| lists.side(side))
        });
        for (side, lists) in sides.into_iter().zip(lists) {
            let columns = Vec::from_iter((0..samples).filter(|sample| side.holds(sample % count)));
            let half = Selection::new(&matrix, None, Some(&columns)).unwrap();
            assert_near(&lists, &search, &half, 0.04);
        }
    }
}

#[test]
fn a_tf_loses_only_the_coordinates_that_hardly_move_its_scores() {
    let (monitor, genes, width) = (Monitor::default(), 2000, 120);
    let variances = Vec::from_iter((0..width).map(|at| 0.95f32.powi(at as i32)));
    let mut drawn = vec![0.0; genes * width];
    Random::new(Purpose::NullRow, &[]).fill_normal(&mut drawn);
    let spread = |(gene, at): (usize, usize)| drawn[gene * width + at] * variances[at].sqrt();
    let mut matrix = Array2::from_shape_fn((genes, width), |at| f64::from(spread(at)));
    // These two meet only in the last coordinate, and are all there.
    for gene in [3, 1000] {
        matrix.row_mut(gene).fill(0.0);
        matrix[[gene, width - 1]] = 1.0;
    }
    matrix.rows_mut().into_iter().for_each(|mut row| row /= row.dot(&row).sqrt());
    let search = Search { measure: Measure::Pearson, k: 40, ..Search::default() };
    let lists_of = |tfs: &[usize]| {
        on_every_processor(search, |search| {
            let rough = Rough::of_coordinates(search, &matrix, &variances, tfs, &monitor).unwrap();
            let own = Selection::new(&matrix, Some(tfs), None).unwrap();
            rough.lists(&own, &monitor).unwrap().side(0)
        })
    };
    let lists = lists_of(&TFS);
    assert_eq!(lists.of(0).next().unwrap().0, 1000);
    for (at, tf) in TFS.into_iter().enumerate().skip(1) {
        let cosines = matrix.dot(&matrix.row(tf));
        let mut falling = cosines.to_vec();
        falling.sort_by(|a, b| b.total_cmp(a));
        assert_eq!(lists.of(at).len(), 40);
        for ((gene, score), due) in lists.of(at).zip(&falling[1..]) {
            assert!((score - cosines[gene as usize]).abs() < 0.08, "{tf} {gene} {score}");
            assert!((score - due).abs() < 0.05, "{tf} {score} {due}");
        }
        // The TFs that are multiplied beside it need more coordinates, which must not show.
        assert!(lists_of(&[tf]).of(0).eq(lists.of(at)));
    }
}
