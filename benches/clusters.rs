//! Counting and each algorithm, on lists like those of real data, of noise and of one huge clique.

use criterion::{Criterion, criterion_group, criterion_main};
use tfcollab::{Algorithm, ClusterOptions, Levels, Monitor, Network, TopGenes, decompose};

const K: usize = 100;

/// Each TF draws its genes around a random centre on a ring, nearer ones more often.
fn lists(tfs: usize, genes: u32, reach: f64) -> TopGenes {
    let mut state = 1u64;
    let mut uniform = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    let mut all = Vec::new();
    for _ in 0..tfs {
        let (centre, mut list) = (uniform() * f64::from(genes), Vec::new());
        while list.len() < K {
            let away = reach * ((uniform() - 0.5) * std::f64::consts::PI).tan();
            let gene = (centre + away).rem_euclid(genes.into()) as u32;
            if !list.contains(&gene) {
                list.push(gene);
            }
        }
        all.extend(list);
    }
    let offsets = (0..=tfs).map(|tf| tf * K).collect();
    TopGenes { k: K, offsets, scores: vec![1.0; all.len()], genes: all, reliability: vec![] }
}

fn clusters(criterion: &mut Criterion) {
    use Algorithm::{Mcl, Msga, Ssga, TripleLink};
    let monitor = Monitor::default();
    for (name, top, algorithms) in [
        ("2,000 TFs", lists(2000, 20_000, 20.0), &[Ssga, Msga, TripleLink, Mcl][..]),
        ("2,000 TFs of noise", lists(2000, 20_000, 1e5), &[Ssga, Msga, TripleLink]),
        ("20,000 TFs", lists(20_000, 20_000, 20.0), &[Ssga, Msga, TripleLink]),
        ("clique of 3,000 TFs", lists(3000, 110, 1e5), &[Ssga, Msga, TripleLink]),
    ] {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10);
        let count = || Network::from_top_genes(&top, &monitor).unwrap();
        group.bench_function("count", |bencher| bencher.iter(count));
        let network = count();
        for &algorithm in algorithms {
            let options = ClusterOptions { algorithm, ..Default::default() };
            let find = || decompose(&network, &options, &Levels::of(&network, &options), &monitor);
            group.bench_function(format!("{algorithm:?}"), |bencher| bencher.iter(find));
        }
    }
}

criterion_group!(benches, clusters);
criterion_main!(benches);
