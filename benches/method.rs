//! Whitening, ranked links, null copies and halves, on one thread.

#[allow(dead_code)]
#[path = "../tests/method/data.rs"]
mod data;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use tfcollab::{
    Assessor, Expression, Instructions, Monitor, Network, Pipeline, Repeat, StatsOptions, Whitening,
};

const TFS: usize = 1500;
const GENES: usize = 20_000;

fn method(criterion: &mut Criterion) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (pipeline, options, tfs) =
        (&Pipeline::default(), &StatsOptions::default(), &Vec::from_iter(0..TFS));
    for samples in [100, 600, 2000] {
        let values = data::expression((GENES, samples), 3, true, 0);
        let expression = &Expression::new(&values);
        let found = pipeline.run(expression, tfs, &Monitor::default()).unwrap();
        let assessor = Assessor { pipeline, expression, tfs, options };
        let mut group = criterion.benchmark_group(format!("{samples} samples"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        let mut time = |name: &str, work: &(dyn Fn(&Monitor) + Sync)| {
            group.bench_function(name, |bencher| {
                bencher.iter(|| pool.install(|| work(&Monitor::default())))
            });
        };
        let instructions = Instructions::chosen().unwrap();
        time("whiten", &|monitor| drop(Whitening::new(&values, instructions, monitor).unwrap()));
        time("ranked links", &|monitor| {
            drop(Network::from_ranks(&found.top, tfs, monitor).unwrap())
        });
        for (name, repeats) in [
            ("two null copies", Vec::from_iter((0..2).map(Repeat::Null))),
            ("thirty halves", Vec::from_iter((0..30).map(Repeat::Half))),
        ] {
            time(name, &|monitor| drop(assessor.repeat(&repeats, &found.levels, monitor).unwrap()));
        }
    }
}

criterion_group!(benches, method);
criterion_main!(benches);
