//! Null copies as a pipeline searches them, and the statistic that they calibrate.

use ndarray::Array2;

use super::Assessor;
use super::bands::Coordinates;
use super::null::Null;
use crate::simd::{asinh, dot};
use crate::whitening::{Dense, each_chunk};
use crate::{Cluster, Measure, Monitor, Profiles, Result, Rows, Selection, TopGenes, Whitening};

/// Makes the copies of one pipeline's TFs.
pub(super) struct Copier<'a> {
    whitening: &'a Whitening,
    null: Null<'a>,
    /// The genes', if Pearson's r of the profiles is the cosine of these.
    coordinates: Option<&'a Coordinates>,
    /// For prepared profiles: each TF's values, rising.
    values: Option<Vec<Vec<f64>>>,
    measure: Measure,
    seed: u64,
}

/// A row for each TF.
pub(super) struct Copied {
    pub whitened: Dense,
    prepared: Option<Array2<f64>>,
}

impl Copied {
    pub fn profiles(&self) -> &dyn Rows {
        self.prepared.as_ref().map_or(&self.whitened, |prepared| prepared as &dyn Rows)
    }
}

impl<'a> Copier<'a> {
    pub fn new(assessor: &Assessor<'a>, monitor: &Monitor) -> Result<Self> {
        let Assessor { pipeline, expression, tfs, options } = *assessor;
        let whitening = expression.whitening(pipeline.search.instructions, &monitor.part(0.5))?;
        let bands = expression.bands(whitening, &monitor.part(0.5))?;
        let rows = Selection::new(expression.matrix, Some(tfs), None)?;
        let sorted = |tf| {
            let mut values = rows.values(tf).into_owned();
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let values =
            (pipeline.profiles == Profiles::Prepared).then(|| (0..tfs.len()).map(sorted).collect());
        Ok(Self {
            whitening,
            null: Null::new(whitening, bands, &rows)?,
            coordinates: bands.coordinates.as_ref().filter(|_| pipeline.scores_whitened_r()),
            values,
            measure: pipeline.search.measure,
            seed: options.seed,
        })
    }

    /// What a copy holds for each TF and sample.
    pub fn bytes_per_value(profiles: Profiles) -> usize {
        size_of::<f32>() + if profiles == Profiles::Prepared { size_of::<f64>() } else { 0 }
    }

    pub fn coordinates(&self) -> Option<&'a Coordinates> {
        self.coordinates
    }

    /// The whitened copy, in the basis of the genes' [`coordinates`](Self::coordinates).
    pub fn coordinates_of_copy(&self, number: u32, monitor: &Monitor) -> Result<Dense> {
        self.null.draw_coordinates(self.seed, number.into(), monitor).map(Dense)
    }

    pub fn copy(&self, number: u32, monitor: &Monitor) -> Result<Copied> {
        let mut rows = Dense(self.null.draw(self.seed, number.into(), &monitor.part(0.8))?);
        let deal = |values: &Vec<Vec<f64>>| {
            let mut dealt = Array2::zeros(rows.size());
            // Dealt out, an outlying sample's value may go to an ordinary one. Pearson's r then
            // finds weaker clusters in the copies than in noise.
            if self.measure == Measure::Pearson {
                for (tf, (values, mut dealt)) in values.iter().zip(dealt.rows_mut()).enumerate() {
                    dealt
                        .iter_mut()
                        .zip(undamped(rows.row(tf), values))
                        .for_each(|(to, value)| *to = value);
                }
            } else {
                for (tf, rising) in self.null.rising(rows.0.view()).into_iter().enumerate() {
                    rising
                        .into_iter()
                        .zip(&values[tf])
                        .for_each(|(sample, &value)| dealt[[tf, sample as usize]] = value);
                }
            }
            dealt
        };
        let prepared = self.values.as_ref().map(deal);
        each_chunk(&mut rows.0, &monitor.part(0.2), |_, rows| {
            self.whitening.apply(rows);
            Ok(())
        })?;
        Ok(Copied { whitened: rows, prepared })
    }
}

/// Undoes on `row` the damping that a TF with these `values` had, up to a shift and a scale.
fn undamped(row: &[f32], values: &[f64]) -> impl Iterator<Item = f64> {
    let moments = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt())
    };
    let (mean, length) = moments(values);
    let stretch = (values.len() as f64).sqrt() / length / 2.0;
    let damped = values.iter().map(|value| asinh(((value - mean) * stretch) as f32).into());
    let (mean, length) = Some(moments(&Vec::from_iter(damped)))
        .filter(|(_, length)| length.is_finite())
        .unwrap_or((0.0, 1.0));
    row.iter().map(move |&value| libm::sinh(f64::from(value) * length + mean))
}

impl Assessor<'_> {
    /// Each cluster's mean weight, times the mean whitened correlation of its members with the genes
    /// on their lists. `copy` replaces the TFs' whitened rows, which only other scores need.
    ///
    /// A correlation counts in the direction of the gene's score, or by its magnitude if the
    /// measure has no direction.
    pub(super) fn statistics(
        &self,
        top: &TopGenes,
        clusters: &[Cluster],
        copy: Option<&Dense>,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let search = &self.pipeline.search;
        let whitening = self.expression.whitening(search.instructions, monitor)?;
        let mut rows: Vec<_> = (0..whitening.size().0).map(|row| whitening.rows.row(row)).collect();
        if let Some(copy) = copy {
            self.tfs.iter().enumerate().for_each(|(at, &tf)| rows[tf] = copy.row(at));
        }
        let scored = self.pipeline.scores_whitened_r();
        let strength = |tf: usize, (gene, score): (u32, f64)| {
            let correlation =
                if scored { score } else { dot(rows[self.tfs[tf]], rows[gene as usize]).into() };
            if search.measure.is_signed() {
                correlation * score.signum()
            } else {
                correlation.abs()
            }
        };
        let statistic = |cluster: &Cluster| {
            let (mut sum, mut count) = (0.0, 0);
            for tf in cluster.members.iter().map(|&tf| tf as usize) {
                monitor.check()?;
                count += top.of(tf).len();
                sum += top.of(tf).map(|entry| strength(tf, entry)).sum::<f64>();
            }
            Ok(cluster.mean_weight * sum / count.max(1) as f64)
        };
        clusters.iter().map(statistic).collect()
    }
}
