use ndarray::Array2;
use tfcollab::{Monitor, Pipeline, StatsOptions, analyse};

fn main() -> tfcollab::Result<()> {
    // 2,000 genes over 60 samples. Of the first 300, each follows one of three programmes.
    let noise = |row: usize, sample: usize| ((row * 60 + sample).pow(2) as f64).sin();
    let expression = Array2::from_shape_fn((2000, 60), |(gene, sample)| match gene {
        0..300 => noise(2000 + gene % 3, sample) + 0.5 * noise(gene, sample),
        _ => noise(gene, sample),
    });
    // So these TFs are three groups of five, and 45 that follow nothing.
    let tfs: Vec<usize> = (285..345).collect();

    // `Pipeline::published(Measure::Spearman)` would give the method of the papers.
    let (pipeline, options) = (Pipeline::default(), StatsOptions::default());
    let (found, assessment, _) =
        analyse(&expression, &tfs, &pipeline, &options, &Monitor::default())?;

    let q_values =
        assessment.significance.expect("the data is dense, with enough samples").q_values;
    let stability = assessment.stability.expect("there are enough samples").clusters;
    for (at, cluster) in found.clusters.iter().enumerate() {
        // Members are positions in `tfs`.
        println!("{:?}: q = {:.3}, stability {:.2}", cluster.members, q_values[at], stability[at]);
    }
    assert_eq!(q_values.iter().filter(|&&q| q <= 0.05).count(), 3);
    Ok(())
}
