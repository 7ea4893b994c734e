//! Random numbers that stay as they are. A library's may change with its version or the platform,
//! and saved results must stay reproducible from their seed.

use crate::simd::ln;

/// What numbers are drawn for, so that no two uses share them.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    NullRow,
    NullRest,
    Split,
    Axes,
    Runs,
    Folds,
    GeneOrder,
}

/// SplitMix64 (Steele et al. 2014).
pub(crate) struct Random(u64);

impl Random {
    pub fn new(purpose: Purpose, keys: &[u64]) -> Self {
        keys.iter().fold(Self(purpose as u64), |mut random, key| Self(random.next() ^ key))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    pub fn below(&mut self, end: usize) -> usize {
        ((u128::from(self.next()) * end as u128) >> 64) as usize
    }

    /// 1 or −1.
    pub fn sign(&mut self) -> f32 {
        if self.next() >> 63 == 0 { 1.0 } else { -1.0 }
    }

    /// Standard normal numbers, by Marsaglia's polar method.
    pub fn fill_normal(&mut self, values: &mut [f32]) {
        const POINTS: usize = 64;
        let (mut points, mut stretches) = ([[0.0; 2]; POINTS], [0.0; POINTS]);
        for values in values.chunks_mut(2 * POINTS) {
            // Points outside the circle are overwritten, which needs no branch.
            let mut inside = 0;
            while 2 * inside < values.len() {
                let bits = self.next();
                let point = [bits, bits >> 32].map(|bits| bits as i32 as f32 / i32::MAX as f32);
                let square = point[0] * point[0] + point[1] * point[1];
                (points[inside], stretches[inside]) = (point, square);
                inside += usize::from((square > 0.0) & (square < 1.0));
            }
            stretches[..inside]
                .iter_mut()
                .for_each(|square| *square = (-2.0 * ln(*square) / *square).sqrt());
            for (point, stretch) in points.iter_mut().zip(stretches) {
                *point = point.map(|along| along * stretch);
            }
            values.copy_from_slice(&points.as_flattened()[..values.len()]);
        }
    }
}

#[test]
fn normal_numbers_have_the_moments_of_a_normal_distribution() {
    let mut values = vec![0.0; 200_001];
    Random::new(Purpose::NullRow, &[1]).fill_normal(&mut values);
    for (power, expected, within) in [(1, 0.0, 0.01), (2, 1.0, 0.015), (4, 3.0, 0.1)] {
        let sum: f64 = values.iter().map(|&value| f64::from(value).powi(power)).sum();
        assert!((sum / values.len() as f64 - expected).abs() < within);
    }
}
