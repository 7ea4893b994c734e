//! Scores equal their definitions, and searches equal brute force.

mod data;
mod naive;

use data::{KINDS, Kind, matrix};
use ndarray::{Array2, Axis, array, s};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tfcollab::{Error, Instructions, Measure, Monitor, Rows, Search, SparseRows, TopGenes};

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn brute_force(search: Search, values: &Array2<f64>, tfs: &[usize]) -> TopGenes {
    let scores =
        search.associate(&values.select(Axis(0), tfs), values, &Monitor::default()).unwrap();
    let strength = |score: f64| if search.absolute { score.abs() } else { score };
    let mut top = TopGenes {
        k: search.k,
        offsets: vec![0],
        genes: vec![],
        scores: vec![],
        reliability: vec![],
    };
    for (&tf, scores) in tfs.iter().zip(scores.rows()) {
        let mut genes: Vec<_> =
            (0..scores.len()).filter(|&gene| gene != tf && strength(scores[gene]) > 0.0).collect();
        genes.sort_by(|&a, &b| strength(scores[b]).total_cmp(&strength(scores[a])));
        genes.truncate(search.k);
        top.genes.extend(genes.iter().map(|&gene| gene as u32));
        top.scores.extend(genes.iter().map(|&gene| scores[gene]));
        top.offsets.push(top.genes.len());
    }
    top
}

/// Searches with every instruction set, and on as many different numbers of threads.
#[track_caller]
fn assert_exact(search: Search, values: &Array2<f64>, tfs: &[usize]) {
    let expected = brute_force(search, values, tfs);
    for (threads, instructions) in (1..).zip(Instructions::available()) {
        let search = Search { instructions: Some(instructions), ..search };
        let found = on_threads(threads, || search.top_genes(values, tfs, &Monitor::default()));
        assert!(found.unwrap() == expected, "{search:?} on {:?}", values.dim());
    }
}

#[track_caller]
fn assert_defined(measure: Measure, scaled: bool, values: &Array2<f64>, tfs: usize) {
    let search = Search { measure, scaled, ..Search::default() };
    let scores =
        search.associate(&values.slice(s![..tfs, ..]), values, &Monitor::default()).unwrap();
    for ((tf, gene), &found) in scores.indexed_iter() {
        let (x, y) = (values.values(tf), values.values(gene));
        let expected = naive::score(measure, scaled, &x, &y);
        let error = match measure {
            Measure::TheilSen | Measure::RankTheilSen => (found - expected) / expected,
            // The root magnifies rounding errors near 0, so the squares are compared.
            Measure::Distance => {
                let size = naive::score(measure, scaled, &x, &x).sqrt()
                    * naive::score(measure, scaled, &y, &y).sqrt();
                (found / size).powi(2) - (expected / size).powi(2)
            }
            _ => found - expected,
        };
        let agree = found == expected || error.abs() < 1e-12 || found.is_nan() && expected.is_nan();
        assert!(
            agree,
            "{measure} of rows {tf} and {gene} of {:?}: {found}, not {expected}",
            values.dim()
        );
    }
}

fn any_search() -> impl Strategy<Value = Search> {
    (select(&Measure::ALL), 1..40usize, any::<[bool; 2]>()).prop_map(
        |(measure, k, [scaled, absolute])| Search {
            measure,
            k,
            scaled,
            absolute,
            instructions: None,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn scores_follow_their_definitions(
        search in any_search(), kind in select(&KINDS), samples in 5..80usize, seed: u8,
    ) {
        prop_assume!(!matches!(kind, Kind::Extreme));
        assert_defined(search.measure, search.scaled, &matrix(kind, 12, samples, seed), 12);
    }

    #[test]
    fn lists_equal_brute_force(
        search in any_search(), kind in select(&KINDS), genes in 1..400usize, samples in 5..140usize, seed: u8,
    ) {
        let tfs: Vec<_> = (0..genes).step_by(10).collect();
        assert_exact(search, &matrix(kind, genes, samples, seed), &tfs);
    }

    #[test]
    fn copies_equal_searches_of_the_changed_matrix(search in any_search(), kind in select(&KINDS), seed: u8) {
        let (mut values, tfs, monitor) = (matrix(kind, 70, 12, seed), [3, 4, 20, 41, 69], Monitor::default());
        let copies = [1, 2].map(|other| matrix(kind, tfs.len(), 12, seed ^ other));
        let found = search.top_genes_of_copies(&values, &tfs, &[&copies[0], &copies[1]], &monitor).unwrap();
        prop_assert_eq!(found.len(), copies.len());
        for (copy, found) in copies.iter().zip(found) {
            for (&tf, row) in tfs.iter().zip(copy.rows()) {
                values.row_mut(tf).assign(&row);
            }
            prop_assert_eq!(found, brute_force(search, &values, &tfs));
        }
    }
}

#[test]
fn every_kind_of_data_is_exact_around_word_boundaries() {
    let counts = [8, 16, 32, 64, 128, 256].into_iter().flat_map(|n| [n - 1, n, n + 1]);
    for (case, samples) in [3, 4, 5].into_iter().chain(counts).enumerate() {
        for measure in
            Measure::ALL.into_iter().filter(|measure| measure.samples().contains(&samples))
        {
            for (turn, kind) in (case..).zip(KINDS) {
                let search = Search {
                    measure,
                    k: 5,
                    scaled: turn % 3 > 0,
                    absolute: turn % 2 > 0,
                    instructions: None,
                };
                assert_exact(search, &matrix(kind, 70, samples, case as u8), &[0, 1, 2, 3, 4]);
            }
            assert_defined(measure, true, &matrix(Kind::Mixed, 7, samples, case as u8), 3);
        }
    }
}

/// Here trees gain a level, sums outgrow 53 or 64 bits, and sorts and screens change method.
#[test]
fn long_profiles_are_exact() {
    for samples in [
        512, 513, 1024, 1025, 1800, 1801, 2048, 2049, 4096, 4097, 8192, 8193, 16_384, 16_385,
        32_769, 65_537, 140_000,
    ] {
        let values = matrix(Kind::Mixed, if samples < 2000 { 24 } else { 7 }, samples, 7);
        for measure in Measure::ALL {
            let quadratic = matches!(measure, Measure::TheilSen | Measure::RankTheilSen);
            if !quadratic || samples < 2000 {
                assert_exact(Search { measure, k: 2, ..Search::default() }, &values, &[0, 3]);
            }
            if [513, 1025].contains(&samples) {
                assert_defined(measure, true, &values.slice(s![2..5, ..]).to_owned(), 1);
            }
        }
    }
}

#[test]
fn lists_carry_over_from_panel_to_panel() {
    let values = matrix(Kind::Rounded, 45_000, 9, 3);
    for measure in Measure::ALL {
        assert_exact(Search { measure, ..Search::default() }, &values, &[5, 44_999]);
    }
}

#[test]
fn shortlists_of_many_tied_genes_are_scored_in_several_teams() {
    let mut values = matrix(Kind::Noise, 6000, 7, 2);
    for gene in 400..6000 {
        let twin = values.row(gene % 2).to_owned();
        values.row_mut(gene).assign(&twin);
    }
    for measure in [Measure::Pearson, Measure::Spearman] {
        let search = Search { measure, k: 20, absolute: true, ..Search::default() };
        assert_exact(search, &values, &Vec::from_iter(0..900));
    }
}

#[test]
fn equal_fractions_give_equal_scores() {
    // Counts of few samples, where many pairs share a score without sharing their sums.
    let values = matrix(Kind::Tied, 600, 8, 1);
    for measure in Measure::ALL.into_iter().filter(|&measure| measure != Measure::TheilSen) {
        let search = Search { measure, ..Search::default() };
        let scores =
            search.associate(&values.slice(s![..5, ..]), &values, &Monitor::default()).unwrap();
        for row in scores.rows() {
            let mut row = row.to_vec();
            row.sort_by(f64::total_cmp);
            let nearly_equal =
                row.windows(2).find(|pair| pair[0] != pair[1] && pair[1] - pair[0] < 1e-13);
            assert_eq!(nearly_equal, None, "{measure}");
        }
    }
}

#[test]
fn sparse_and_transposed_matrices_give_the_same_lists() {
    let dense = array![[0.0, 1.0, 0.0, 3.0], [0.0, 0.0, 0.0, 0.0], [0.0, 2.0, 1.0, 5.0]];
    let sparse =
        SparseRows::new(4, &[0, 2, 2, 5], &[1, 3, 1, 2, 3], &[1.0, 3.0, 2.0, 1.0, 5.0]).unwrap();
    let by_column = dense.t().as_standard_layout().into_owned().reversed_axes();
    for matrix in [&sparse as &dyn Rows, &by_column] {
        let found = Search::default().top_genes(matrix, &[0, 1], &Monitor::default()).unwrap();
        assert_eq!(found, brute_force(Search::default(), &dense, &[0, 1]));
        assert_eq!(found.genes, [2]);
    }
    assert!(SparseRows::new(3, &[0, 1], &[3], &[1.0]).is_err());
}

#[test]
fn bad_input_and_cancelling_are_errors() {
    let (mut values, monitor) = (matrix(Kind::Noise, 20, 10, 0), Monitor::default());
    let search = Search::default();
    assert!(matches!(search.top_genes(&values, &[20], &monitor), Err(Error::Input(_))));
    assert!(matches!(
        Search { k: 0, ..search }.top_genes(&values, &[0], &monitor),
        Err(Error::Input(_))
    ));
    assert!(matches!(
        search.top_genes(&values.slice(s![.., ..2]), &[0], &monitor),
        Err(Error::Input(_))
    ));
    values[[17, 9]] = f64::NAN;
    assert_eq!(
        search.top_genes(&values, &[0], &monitor),
        Err(Error::NotFinite { row: 17, column: 9 })
    );
    monitor.cancel();
    assert_eq!(search.top_genes(&values, &[0], &monitor), Err(Error::Cancelled));
}
