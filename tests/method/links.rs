use tfcollab::{
    Algorithm, Bar, ClusterOptions, Expression, Found, Levels, Monitor, Network, Pipeline, Search,
    decompose,
};

use crate::data::{PLANTED, TFS, expression};

const K: usize = 80;
const GENES: usize = 1500;

fn found() -> Found {
    let pipeline =
        Pipeline { search: Search { k: K, ..Pipeline::default().search }, ..Pipeline::default() };
    let (values, tfs) = (expression((GENES, 40), 2, true, 6), Vec::from_iter(0..TFS));
    pipeline.run(&Expression::new(&values), &tfs, &Monitor::default()).unwrap()
}

/// The two TFs and the weight of each edge.
fn edges(network: &Network) -> Vec<(usize, usize, f64)> {
    let of = |a: usize| {
        network.edges().of(a as u32).map(move |(b, w)| (a, b as usize, network.weight(w)))
    };
    (0..TFS).flat_map(of).collect()
}

#[test]
fn ranked_weights_are_cosines_and_keep_the_shared_genes() {
    let Found { top, network, .. } = found();
    let vector = |tf: usize| {
        let mut counts = ndarray::Array1::<f64>::zeros(GENES);
        top.of(tf)
            .enumerate()
            .for_each(|(place, (gene, _))| counts[gene as usize] = (K - place) as f64);
        counts[tf] = K as f64;
        &counts / counts.dot(&counts).sqrt()
    };
    let (mut expected, mut shared) = (Vec::new(), Vec::new());
    for (a, b) in (0..TFS).flat_map(|a| (a + 1..TFS).map(move |b| (a, b))) {
        let whole = (vector(a).dot(&vector(b)) * 1e4).round();
        if whole > 0.0 {
            expected.push((a, b, whole * K as f64 / 1e4));
            shared.push(top.of(a).filter(|x| top.of(b).any(|y| x.0 == y.0)).count() as u16);
        }
    }
    assert_eq!((edges(&network), network.shared()), (expected.clone(), Some(&shared[..])));
    let rounding_to =
        |weight| expected.iter().filter(|edge| edge.2.round() == weight as f64).count() as u64;
    assert_eq!(network.weight_counts()[1..], Vec::from_iter((1..=K).map(rounding_to)));
    assert_eq!(network.weight_counts().iter().sum::<u64>() as usize, TFS * (TFS - 1) / 2);
}

#[test]
fn an_authentic_edge_matters_to_both_its_tfs_unless_a_threshold_is_given() {
    let network = found().network;
    let edges = edges(&network);
    let second = |tf: usize| {
        let mut own = Vec::from_iter(edges.iter().filter(|e| e.0 == tf || e.1 == tf).map(|e| e.2));
        own.sort_by(|a, b| b.total_cmp(a));
        own[1]
    };
    let flags = |edge_threshold| {
        let options = ClusterOptions { edge_threshold, ..Default::default() };
        Bar::authentic(&network, &options, &Levels::of(&network, &options)).each(&network)
    };
    assert_eq!(
        flags(None),
        Vec::from_iter(edges.iter().map(|&(a, b, w)| 2.0 * w >= second(a).max(second(b))))
    );
    for &(_, _, threshold) in &edges[..100] {
        assert_eq!(flags(Some(threshold)), Vec::from_iter(edges.iter().map(|e| e.2 > threshold)));
    }
}

#[test]
fn every_algorithm_finds_the_planted_cluster_from_saved_weights() {
    let network = found().network;
    let (stored, weights) =
        (network.edges().clone(), Vec::from_iter(edges(&network).iter().map(|e| e.2)));
    let saved = Network::of_ranked_weights(K, stored.offsets, stored.partners, &weights).unwrap();
    assert_eq!(saved.edges(), network.edges());
    for algorithm in Algorithm::ALL {
        let options = ClusterOptions { algorithm, ..Default::default() };
        let clusters =
            decompose(&saved, &options, &Levels::of(&saved, &options), &Monitor::default())
                .unwrap();
        let mut members = clusters[0].members.clone();
        members.sort_unstable();
        assert_eq!(members, Vec::from_iter(0..PLANTED as u32), "{algorithm:?}");
        assert!(clusters[0].mean_weight <= K as f64 && clusters[0].cohesion <= 100.0);
    }
}
