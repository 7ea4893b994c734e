use ndarray::Array2;
use tfcollab::{
    Assessment, Assessor, Error, Expression, Found, Instructions, Measure, Monitor, Network,
    Pipeline, Plan, StatsOptions, analyse, q_values,
};

use crate::data::{Noise, PLANTED, TFS, expression};
use crate::on_threads;

fn run(
    values: &Array2<f64>,
    pipeline: &Pipeline,
    options: &StatsOptions,
) -> (Found, Assessment, Plan) {
    let monitor = Monitor::default();
    let analysis = analyse(values, &Vec::from_iter(0..TFS), pipeline, options, &monitor).unwrap();
    assert!(monitor.progress() > 0.999);
    analysis
}

fn options(permutations: u32, resamples: u32) -> StatsOptions {
    StatsOptions { permutations, resamples, ..StatsOptions::default() }
}

fn methods() -> [Pipeline<'static>; 2] {
    [Pipeline::default(), Pipeline::published(Measure::Spearman)]
}

#[test]
fn q_values_follow_their_definition() {
    let mut noise = Noise(0);
    let [observed, null] = [(30, 2.0), (200, 0.0)].map(|(count, shift)| {
        Vec::from_iter((0..count).map(|_| (3.0 * noise.next() + shift).round()))
    });
    let reaching =
        |values: &[f64], bar: f64| values.iter().filter(|&&value| value >= bar).count() as f64;
    let rate = |&bar: &f64| (1.0 + reaching(&null, bar)) / (7.0 * reaching(&observed, bar));
    let least = |own: &f64| observed.iter().filter(|&bar| bar <= own).map(rate).fold(1.0, f64::min);
    assert_eq!(q_values(&observed, &null, 7), Ok(observed.iter().map(least).collect()));
    assert!(q_values(&[f64::NAN], &null, 7).is_err() && q_values(&observed, &null, 0).is_err());
}

#[test]
fn a_planted_cluster_is_significant_and_stable() {
    for pipeline in methods() {
        let (found, assessment, _) =
            run(&expression((1000, 60), 3, true, 7), &pipeline, &options(20, 6));
        let planted =
            found.clusters.iter().position(|cluster| cluster.members.contains(&0)).unwrap();
        assert!((0..PLANTED as u32).all(|tf| found.clusters[planted].members.contains(&tf)));
        assert!(assessment.significance.unwrap().q_values[planted] <= 0.05);
        assert!(assessment.stability.unwrap().support[planted][0] > 0.5);
    }
}

#[test]
fn the_design_of_the_samples_is_seldom_significant() {
    // The last has more sets of replicates than there are leading components.
    for (size, together, runs) in [((600, 40), 10, 10), ((1200, 1030), 2, 1)] {
        for pipeline in methods() {
            let false_alarm = |&seed: &u64| {
                let (_, assessment, _) =
                    run(&expression(size, together, false, seed), &pipeline, &options(20, 0));
                assessment.significance.unwrap().q_values.iter().any(|&q| q <= 0.05)
            };
            assert!((0..runs).filter(false_alarm).count() as u64 <= runs / 4, "{size:?}");
        }
    }
}

#[test]
fn stability_is_the_share_of_halves_that_keep_a_pair() {
    let (found, assessment, _) =
        run(&expression((500, 30), 1, true, 8), &Pipeline::default(), &options(0, 7));
    let stability = assessment.stability.unwrap();
    assert!(assessment.significance.is_none() && stability.halves.len() == 7);
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    for (at, cluster) in found.clusters.iter().enumerate() {
        let members = || cluster.members.iter().map(|&tf| tf as usize);
        let support = |a: usize, halves: &[Vec<u32>]| {
            let kept = |b: usize| {
                halves.iter().map(move |half| f64::from(half[a] > 0 && half[a] == half[b]))
            };
            mean(members().filter(|&b| b != a).flat_map(kept).collect())
        };
        let over = |halves: &[Vec<u32>]| mean(members().map(|a| support(a, halves)).collect());
        let splits = ndarray::Array1::from_iter(stability.halves.chunks(2).map(over));
        assert!(members().map(|a| support(a, &stability.halves)).eq(stability.support[at].clone()));
        assert!((stability.clusters[at] - over(&stability.halves)).abs() < 1e-12);
        assert!((stability.errors[at] - splits.std(1.0) / 2.0).abs() < 1e-12);
    }
}

#[test]
fn only_the_seed_changes_a_result() {
    let (options, tfs, monitor) = (&options(3, 4), Vec::from_iter(0..TFS), Monitor::default());
    // With the more samples, the repeats' lists are rough.
    for (samples, mut pipeline) in [20, 70].into_iter().flat_map(|n| methods().map(|m| (n, m))) {
        let mut values = expression((400, samples), 3, true, 9);
        values.row_mut(20).fill(1.0);
        let expected = on_threads(1, || run(&values, &pipeline, options));
        let (found, assessment, plan) = &expected;
        for set in Instructions::available() {
            pipeline.search.instructions = Some(set);
            assert!(on_threads(3, || run(&values, &pipeline, options)) == expected);
        }
        let reseeded = run(&values, &pipeline, &StatsOptions { seed: 1, ..options.clone() }).1;
        assert!(
            reseeded.significance != assessment.significance
                && reseeded.stability != assessment.stability
        );

        // As an executor would: each repeat alone, from scratch, and out of order.
        let alone = |&repeat| {
            let assessor = Assessor {
                pipeline: &pipeline,
                expression: &Expression::new(&values),
                tfs: &tfs,
                options,
            };
            assessor.repeat(&[repeat], &found.levels, &monitor).unwrap()
        };
        let outcomes = plan.repeats.iter().rev().flat_map(alone).collect();
        let assessor = Assessor {
            pipeline: &pipeline,
            expression: &Expression::new(&values),
            tfs: &tfs,
            options,
        };
        assert_eq!(
            &assessor.combine(&found.top, &found.clusters, outcomes, &monitor).unwrap(),
            assessment
        );
    }
}

#[test]
fn what_the_data_does_not_allow_is_left_out_with_a_reason() {
    let (_, assessment, plan) =
        run(&expression((300, 5), 1, true, 10), &Pipeline::default(), &options(20, 2));
    assert_eq!(assessment, Assessment::default());
    assert!(plan.why_no_q.unwrap().contains("5 samples") && plan.why_no_stability.is_some());

    let sparse = expression((300, 40), 1, true, 11).mapv(|value| value.max(0.5));
    let (_, assessment, plan) =
        run(&sparse, &Pipeline::published(Measure::Spearman), &options(20, 2));
    assert!(plan.why_no_q.unwrap().contains("zeros") && assessment.stability.is_some());

    let together = StatsOptions { replicates: Some(vec![0; 40]), ..options(0, 2) };
    assert!(run(&sparse, &Pipeline::default(), &together).2.why_no_stability.is_some());
}

#[test]
fn a_grouping_serves_every_pass() {
    let grouping = |_: &Network| Ok(vec![vec![9, 8, 7]]);
    let pipeline = Pipeline { grouping: Some(&grouping), ..Pipeline::default() };
    let (found, assessment, _) =
        run(&expression((300, 20), 1, false, 12), &pipeline, &options(2, 2));
    assert_eq!(found.clusters[0].members, [9, 8, 7]);
    assert_eq!(assessment.significance.unwrap().null_clusters.len(), 2);
    assert_eq!(assessment.stability.unwrap().clusters, [1.0]);
}

#[test]
fn an_analysis_can_be_cancelled_among_its_repeats() {
    let (monitor, calls) = (Monitor::default(), std::sync::Mutex::new(0..3));
    let grouping = |_: &Network| {
        if calls.lock().unwrap().next().is_none() {
            monitor.cancel();
        }
        Ok(vec![vec![0, 1, 2]])
    };
    let pipeline = Pipeline { grouping: Some(&grouping), ..Pipeline::default() };
    let (values, tfs) = (expression((300, 20), 1, false, 13), Vec::from_iter(0..TFS));
    assert_eq!(
        analyse(&values, &tfs, &pipeline, &options(20, 50), &monitor).err(),
        Some(Error::Cancelled)
    );
}
