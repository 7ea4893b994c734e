//! Counting and clustering against brute force, on small networks full of ties.

mod naive;

use naive::{Growing, Square};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tfcollab::{
    Algorithm, ClusterOptions, Edges, Error, Levels, Monitor, Network, TopGenes, decompose,
};

const K: usize = 8;
const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::Ssga, Algorithm::Msga, Algorithm::TripleLink, Algorithm::Mcl];

fn network(k: usize, tfs: usize, weight: impl Fn(usize, usize) -> u16) -> Network {
    let (mut offsets, mut partners, mut weights) = (vec![0], Vec::new(), Vec::new());
    for a in 0..tfs {
        for b in (a + 1..tfs).filter(|&b| weight(a, b) > 0) {
            partners.push(b as u32);
            weights.push(weight(a, b));
        }
        offsets.push(partners.len());
    }
    Network::new(k, Edges { offsets, partners, weights }).unwrap()
}

fn squares() -> impl Strategy<Value = Square> {
    (3..22usize, 0.2..0.95, 1..=K as u16).prop_flat_map(|(n, density, heaviest)| {
        vec(prop::option::weighted(density, 1..=heaviest), n * n).prop_map(move |cells| {
            let cell = |a: usize, b: usize| cells[a.min(b) * n + a.max(b)].filter(|_| a != b);
            (0..n).map(|a| (0..n).map(|b| cell(a, b).unwrap_or(0)).collect()).collect()
        })
    })
}

fn groups(square: &Square, options: ClusterOptions, levels: Levels) -> Vec<Vec<usize>> {
    let network = network(K, square.len(), |a, b| square[a][b]);
    let options = ClusterOptions { min_size: 2, ..options };
    let clusters = decompose(&network, &options, &levels, &Monitor::default()).unwrap();
    clusters.iter().map(|c| c.members.iter().map(|&tf| tf as usize).collect()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn weights_are_the_sizes_of_intersections(
        lists in vec(btree_set(prop_oneof![0..4u32, 0..300u32], 0..=K), 0..150),
    ) {
        let genes: Vec<u32> = lists.iter().flatten().copied().collect();
        let offsets = (0..=lists.len()).map(|n| lists[..n].iter().map(|l| l.len()).sum()).collect();
        let top = TopGenes { k: K, offsets, scores: vec![1.0; genes.len()], genes, reliability: vec![] };
        let shared = |a: usize, b: usize| lists[a].intersection(&lists[b]).count() as u16;
        let counted = Network::from_top_genes(&top, &Monitor::default());
        prop_assert_eq!(counted, Ok(network(K, lists.len(), shared)));
    }

    #[test]
    fn growing_follows_its_definition(square in squares(), tenths in 3..=10usize, bar in 0..2u16) {
        let levels = Levels { high: 0.0, mid: 0.0, low: 0.0, authentic: bar.into() };
        let authentic = |row: &Vec<u16>| row.iter().map(|&w| if w > bar { w } else { 0 }).collect();
        let naive = Growing { square: square.iter().map(authentic).collect(), tenths, k: K };
        for (algorithm, expected) in [(Algorithm::Ssga, naive.ssga()), (Algorithm::Msga, naive.msga())] {
            let min_link_share = tenths as f64 / 10.0;
            let options = ClusterOptions { algorithm, min_link_share, ..Default::default() };
            prop_assert_eq!(groups(&square, options, levels), expected);
        }
    }

    #[test]
    fn triple_link_follows_its_definition(
        square in squares(), halves in [1..6u8, 0..4u8, 0..4u8], anchored: bool,
    ) {
        let [low, to_mid, to_high] = halves.map(|halves| f64::from(halves) / 2.0);
        let levels = Levels { high: low + to_mid + to_high, mid: low + to_mid, low, authentic: low };
        let options = ClusterOptions { algorithm: Algorithm::TripleLink, anchored, ..Default::default() };
        prop_assert_eq!(groups(&square, options, levels), naive::triple_link(&square, &levels, anchored));
    }
}

#[test]
fn a_huge_clique_is_one_cluster() {
    let network = network(100, 1200, |_, _| 100);
    for algorithm in &ALGORITHMS[..3] {
        let options = ClusterOptions { algorithm: *algorithm, ..Default::default() };
        let levels = Levels::of(&network, &options);
        let clusters = decompose(&network, &options, &levels, &Monitor::default()).unwrap();
        assert_eq!(clusters[0].members, Vec::from_iter(0..1200));
    }
}

#[test]
fn every_algorithm_can_be_cancelled() {
    let (network, monitor) = (network(K, 5, |_, _| 7), Monitor::default());
    monitor.cancel();
    for algorithm in ALGORITHMS {
        let options = ClusterOptions { algorithm, ..Default::default() };
        let levels = Levels::of(&network, &options);
        assert_eq!(decompose(&network, &options, &levels, &monitor), Err(Error::Cancelled));
    }
}

#[test]
fn damaged_edges_are_refused() {
    for (offsets, partners, weights) in [
        (vec![], vec![], vec![]),
        (vec![0, 2, 1], vec![1], vec![1]),
        (vec![0, 1, 1], vec![0], vec![1]),
        (vec![0, 1, 1], vec![2], vec![1]),
        (vec![0, 2, 2, 2], vec![2, 1], vec![1, 1]),
        (vec![0, 1, 1], vec![1], vec![0]),
        (vec![0, 1, 1], vec![1], vec![9]),
    ] {
        assert!(Network::new(K, Edges { offsets, partners, weights }).is_err());
    }
}
