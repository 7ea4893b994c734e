//! What a gene that follows no programme still shows of the components.
//!
//! Counts are shares of a cell's total. Where a strong programme is on, every other gene is
//! diluted, and with enough cells all well detected TFs would seem to follow it, together.

use ndarray::{Array1, Array2, ArrayView2, Axis};

/// The loadings of the median gene, for a gene that is seen once per cell.
pub(super) struct Background(Array1<f32>);

/// How plainly a gene detected in so many cells shows a change: the root of its mean count, by Poisson.
pub(super) fn sensitivity(detected: usize, cells: usize) -> f32 {
    (-libm::log1p(-(detected as f64) / (cells + 1) as f64)).sqrt() as f32
}

impl Background {
    /// Fitted by least absolute deviations, so that a programme's genes, as a minority, stay out.
    pub fn of(loadings: ArrayView2<f32>, sensitivities: &[f32]) -> Self {
        let half = sensitivities.iter().map(|&own| f64::from(own)).sum::<f64>() / 2.0;
        Self(loadings.map_axis(Axis(0), |loadings| {
            let genes = loadings.iter().zip(sensitivities).filter(|&(_, &own)| own > 0.0);
            let mut ratios: Vec<_> = genes.map(|(loading, &own)| (loading / own, own)).collect();
            ratios.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            // From both ends, since the sign of a component must not matter.
            let middle = |ratios: &mut dyn Iterator<Item = &(f32, f32)>| {
                let mut passed = 0.0;
                let mut beyond = ratios.skip_while(|(_, own)| {
                    passed += f64::from(*own);
                    passed < half
                });
                beyond.next().map_or(0.0, |&(ratio, _)| ratio)
            };
            (middle(&mut ratios.iter()) + middle(&mut ratios.iter().rev())) / 2.0
        }))
    }

    pub fn remove(&self, loadings: &mut Array2<f32>, sensitivities: &[f32]) {
        for (mut loadings, &own) in loadings.rows_mut().into_iter().zip(sensitivities) {
            loadings.scaled_add(-own, &self.0);
        }
    }

    /// The sum of squares that is taken off a gene.
    pub fn size(&self, sensitivity: f32) -> f64 {
        self.0.iter().map(|&loading| f64::from(loading * sensitivity).powi(2)).sum()
    }
}
