//! The three steps of an [`Assessor`], between which Python may deal the repeats out.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::options::{self, Options};
use super::{InputError, clusters, expression, job, pipeline};
use crate::{Assessment, Assessor, Cluster, NullCluster, Outcome, Plan, Repeat, TopGenes};

type Array<'py, T> = PyReadonlyArray1<'py, T>;

/// The attributes of what Python tests.
#[derive(FromPyObject)]
struct Subject<'py> {
    data: Bound<'py, PyAny>,
    tfs: Array<'py, usize>,
    options: Options<'py>,
    replicates: Option<Array<'py, usize>>,
    grouping: Option<Bound<'py, PyAny>>,
}

impl Subject<'_> {
    fn with<T>(&self, work: impl FnOnce(Assessor) -> PyResult<T>) -> PyResult<T> {
        let replicates = self.replicates.as_ref().map(|labels| labels.as_array().to_vec());
        let (options, tfs) = (&options::stats(&self.options, replicates)?, self.tfs.as_slice()?);
        pipeline::with(&self.options, self.grouping.clone().map(Bound::unbind), |pipeline| {
            expression::with(&self.data, |expression| {
                work(Assessor { pipeline, expression, tfs, options })
            })
        })
    }
}

/// A kind and a number.
type PyRepeat = (String, u32);

fn name(repeat: Repeat) -> PyRepeat {
    match repeat {
        Repeat::Null(number) => ("null".into(), number),
        Repeat::Half(number) => ("half".into(), number),
    }
}

fn parse(repeats: Vec<PyRepeat>) -> PyResult<Vec<Repeat>> {
    let parse = |(kind, number): PyRepeat| match kind.as_str() {
        "null" => Ok(Repeat::Null(number)),
        "half" => Ok(Repeat::Half(number)),
        _ => Err(InputError::new_err(format!("A repeat is null or half, not {kind:?}."))),
    };
    repeats.into_iter().map(parse).collect()
}

/// An [`Outcome`] in tuples and lists, which can be pickled.
#[derive(FromPyObject, IntoPyObject)]
enum Plain {
    Null(u32, Vec<(usize, f64, f64)>, Vec<u64>),
    Half(u32, Vec<u32>),
}

impl From<Outcome> for Plain {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Null { number, clusters, weight_counts } => {
                let clusters = clusters.iter().map(|c| (c.size, c.mean_weight, c.statistic));
                Self::Null(number, clusters.collect(), weight_counts)
            }
            Outcome::Half { number, labels } => Self::Half(number, labels),
        }
    }
}

impl From<Plain> for Outcome {
    fn from(plain: Plain) -> Self {
        match plain {
            Plain::Null(number, clusters, weight_counts) => {
                let of = |(size, mean_weight, statistic)| NullCluster {
                    copy: number,
                    size,
                    mean_weight,
                    statistic,
                };
                Self::Null {
                    number,
                    clusters: clusters.into_iter().map(of).collect(),
                    weight_counts,
                }
            }
            Plain::Half(number, labels) => Self::Half { number, labels },
        }
    }
}

#[pyfunction]
fn plan_repeats(
    py: Python<'_>,
    subject: Subject<'_>,
    threads: Option<usize>,
) -> PyResult<(Vec<PyRepeat>, Option<String>, Option<String>)> {
    let Plan { repeats, why_no_q, why_no_stability } =
        subject.with(|assessor| job::run(py, threads, None, |monitor| assessor.plan(monitor)))?;
    Ok((repeats.into_iter().map(name).collect(), why_no_q, why_no_stability))
}

#[pyfunction]
fn bytes_to_repeat(
    subject: Subject<'_>,
    repeats: Vec<PyRepeat>,
    edges: usize,
    threads: usize,
) -> PyResult<usize> {
    subject.with(|assessor| Ok(assessor.bytes_needed(&parse(repeats)?, edges, threads)?))
}

#[pyfunction]
fn run_repeats(
    py: Python<'_>,
    subject: Subject<'_>,
    repeats: Vec<PyRepeat>,
    levels: [f64; 4],
    threads: Option<usize>,
    report: Option<Py<PyAny>>,
) -> PyResult<Vec<Plain>> {
    let (repeats, levels) = (parse(repeats)?, clusters::levels(levels));
    let outcomes = subject.with(|assessor| {
        job::run(py, threads, report, |monitor| assessor.repeat(&repeats, &levels, monitor))
    })?;
    Ok(outcomes.into_iter().map(Plain::from).collect())
}

#[pyfunction]
fn combine_repeats<'py>(
    py: Python<'py>,
    subject: Subject<'py>,
    lists: (Array<'py, usize>, Array<'py, u32>, Array<'py, f64>),
    clusters: (Array<'py, u32>, Array<'py, i64>, Array<'py, f64>),
    outcomes: Vec<Plain>,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyDict>> {
    let (offsets, genes, scores) = (lists.0.to_vec()?, lists.1.to_vec()?, lists.2.to_vec()?);
    let mut members = clusters.0.as_slice()?.iter().copied();
    let cluster = |(&size, &mean_weight): (&i64, &f64)| {
        let members = members.by_ref().take(size as usize).collect();
        Cluster { members, mean_weight, density: f64::NAN, cohesion: f64::NAN }
    };
    let clusters: Vec<_> =
        clusters.1.as_slice()?.iter().zip(clusters.2.as_slice()?).map(cluster).collect();
    let outcomes = outcomes.into_iter().map(Outcome::from).collect();
    let Assessment { significance, stability } = subject.with(|assessor| {
        let top =
            TopGenes { k: assessor.pipeline.search.k, offsets, genes, scores, reliability: vec![] };
        job::run(py, threads, None, |monitor| assessor.combine(&top, &clusters, outcomes, monitor))
    })?;

    let columns = PyDict::new(py);
    if let Some(found) = significance {
        let null = || found.null_clusters.iter();
        columns
            .set_item("null_copy", PyArray1::from_iter(py, null().map(|c| i64::from(c.copy))))?;
        columns.set_item("null_size", PyArray1::from_iter(py, null().map(|c| c.size as i64)))?;
        columns
            .set_item("null_mean_weight", PyArray1::from_iter(py, null().map(|c| c.mean_weight)))?;
        columns.set_item("null_statistic", PyArray1::from_iter(py, null().map(|c| c.statistic)))?;
        columns.set_item("null_weight_counts", found.null_weight_counts.into_pyarray(py))?;
        columns.set_item("statistic", found.statistics.into_pyarray(py))?;
        columns.set_item("q_value", found.q_values.into_pyarray(py))?;
    }
    if let Some(found) = stability {
        let labels =
            |half: Vec<u32>| PyArray1::from_iter(py, half.into_iter().map(|label| label as i32));
        columns.set_item("halves", Vec::from_iter(found.halves.into_iter().map(labels)))?;
        columns.set_item("stability", found.clusters.into_pyarray(py))?;
        columns.set_item("stability_error", found.errors.into_pyarray(py))?;
        columns.set_item("support", found.support.concat().into_pyarray(py))?;
    }
    Ok(columns)
}

#[pyfunction]
fn q_values<'py>(
    observed: Array<'py, f64>,
    null: Array<'py, f64>,
    copies: usize,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let found = crate::q_values(&observed.as_array().to_vec(), &null.as_array().to_vec(), copies)?;
    Ok(found.into_pyarray(observed.py()))
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(plan_repeats, module)?)?;
    module.add_function(wrap_pyfunction!(bytes_to_repeat, module)?)?;
    module.add_function(wrap_pyfunction!(run_repeats, module)?)?;
    module.add_function(wrap_pyfunction!(combine_repeats, module)?)?;
    module.add_function(wrap_pyfunction!(q_values, module)?)
}
