//! Whitening, ranked links, null copies, halves, single cells and motifs, on one thread.

#[allow(dead_code)]
#[path = "../tests/method/data.rs"]
mod data;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use data::Noise;
use tfcollab::{
    Assessor, Expression, Instructions, Monitor, Motif, Network, Pipeline, Promoters, Repeat,
    SparseRows, StatsOptions, Whitening, motif_targets,
};

const TFS: usize = 1500;
const GENES: usize = 20_000;

fn time<T>(
    criterion: &mut Criterion,
    (size, name): (&str, &str),
    work: impl Fn(&Monitor) -> tfcollab::Result<T> + Sync,
) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut group = criterion.benchmark_group(size);
    group.sample_size(10).sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
        bencher.iter(|| pool.install(|| drop(work(&Monitor::default()).unwrap())))
    });
}

fn time_repeats(criterion: &mut Criterion, size: &str, pipeline: &Pipeline, data: &Expression) {
    let (options, tfs) = (&StatsOptions::default(), &Vec::from_iter(0..TFS));
    let found = pipeline.run(data, tfs, &Monitor::default()).unwrap();
    let assessor = Assessor { pipeline, expression: data, tfs, options };
    time(criterion, (size, "ranked links"), |monitor| {
        Network::from_ranks(&found.top, tfs, monitor)
    });
    for (name, repeats) in [
        ("two null copies", Vec::from_iter((0..2).map(Repeat::Null))),
        ("thirty halves", Vec::from_iter((0..30).map(Repeat::Half))),
    ] {
        time(criterion, (size, name), |monitor| assessor.repeat(&repeats, &found.levels, monitor));
    }
}

fn bulk(criterion: &mut Criterion) {
    let instructions = Instructions::chosen().unwrap();
    for samples in [100, 600, 2000] {
        let values = data::expression((GENES, samples), 3, true, 0);
        let size = &format!("{samples} samples");
        time(criterion, (size, "whiten"), |monitor| Whitening::new(&values, instructions, monitor));
        time_repeats(criterion, size, &Pipeline::default(), &Expression::new(&values));
    }
}

/// Each gene follows one of 31 programmes, and is seen in about a twentieth of the cells.
fn cells(criterion: &mut Criterion) {
    let (pipeline, tfs) = (&Pipeline::components(), &Vec::from_iter(0..TFS));
    for cells in [2000, 20_000] {
        let mut noise = Noise(0);
        let programmes = Vec::from_iter((0..31 * cells).map(|_| 0.5 * noise.next()));
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for programme in programmes.chunks(cells).cycle().take(GENES) {
            let excesses = (0..).zip(programme).map(|(cell, on)| (cell, on + noise.next() - 1.85));
            for (cell, excess) in excesses.filter(|&(_, excess)| excess > 0.0) {
                columns.push(cell);
                values.push(excess);
            }
            offsets.push(values.len());
        }
        let matrix = SparseRows::new(cells, &offsets, &columns, &values).unwrap();
        let size = &format!("{cells} cells");
        // An `Expression` keeps its components, so each turn gets a new one.
        time(criterion, (size, "components"), |monitor| {
            pipeline.top_genes(&Expression::new(&matrix), tfs, monitor)
        });
        time_repeats(criterion, size, pipeline, &Expression::new(&matrix));
    }
}

fn motifs(criterion: &mut Criterion) {
    let mut noise = Noise(0);
    let mut position = || [(); 4].map(|()| noise.next().powi(4));
    let counts = (0..64).map(|motif| Vec::from_iter((0..6 + motif % 16).map(|_| position())));
    let motifs = Vec::from_iter(counts.map(|counts| Motif::new(&counts).unwrap()));
    for length in [500, 5000] {
        let mut base = || b"ACGT"[(1e6 * noise.next().abs()) as usize % 4];
        let texts = Vec::from_iter((0..GENES).map(|_| Vec::from_iter((0..length).map(|_| base()))));
        time(criterion, (&format!("{length} bases"), "64 motifs"), |monitor| {
            motif_targets(&motifs, &Promoters::new(&texts), 0.05, monitor)
        });
    }
}

criterion_group!(benches, bulk, cells, motifs);
criterion_main!(benches);
