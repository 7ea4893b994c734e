//! Simulated expression, whose samples may come in groups.

use ndarray::Array2;

/// The rows of the TFs. The first `PLANTED` follow a module, if there is one.
pub const TFS: usize = 60;
pub const PLANTED: usize = 6;
const MODULE: usize = 70;

pub struct Noise(pub u64);

impl Noise {
    /// About standard normal.
    pub fn next(&mut self) -> f64 {
        let mut uniform = || {
            self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (self.0 >> 11) as f64 / (1u64 << 53) as f64
        };
        (uniform() + uniform() + uniform() - 1.5) * 2.0
    }

    /// Each run of `together` samples shares a shift.
    fn profile(&mut self, samples: usize, together: usize) -> Vec<f64> {
        let shifts: Vec<f64> = (0..samples.div_ceil(together)).map(|_| self.next()).collect();
        (0..samples).map(|sample| shifts[sample / together] + 0.5 * self.next()).collect()
    }
}

pub fn expression(
    (genes, samples): (usize, usize),
    together: usize,
    planted: bool,
    seed: u64,
) -> Array2<f64> {
    let mut noise = Noise(seed);
    let programme = noise.profile(samples, together);
    let values = (0..genes).flat_map(|gene| {
        let follows = planted && (gene < PLANTED || (TFS..TFS + MODULE).contains(&gene));
        let own = noise.profile(samples, together).into_iter().zip(programme.clone());
        own.map(move |(own, shared)| if follows { shared + 0.5 * own } else { own })
    });
    Array2::from_shape_vec((genes, samples), values.collect()).unwrap()
}
