//! What a null copy keeps of a row, and what it does not.

use std::collections::BTreeMap;

use ndarray::{Array2, arr2};
use tfcollab::{Blocks, Instructions, Monitor, Rows};

/// Row 0 of each of the numbered copies.
fn copies(row: &[f64], runs: &[Vec<Vec<usize>>], seed: u64, numbers: &[u64]) -> Vec<Vec<f64>> {
    let rows = Array2::from_shape_vec((1, row.len()), row.to_vec()).unwrap();
    let (blocks, instructions) = (Blocks::new(runs).unwrap(), Instructions::chosen().unwrap());
    let copies = blocks.null_copies(&rows, seed, numbers, instructions, &Monitor::default());
    copies.unwrap().iter().map(|copy| copy.values(0).to_vec()).collect()
}

fn tally(row: &[f64], runs: &[Vec<Vec<usize>>], count: u64) -> BTreeMap<Vec<i32>, usize> {
    let mut seen = BTreeMap::new();
    for copy in copies(row, runs, 0, &Vec::from_iter(0..count)) {
        *seen.entry(copy.iter().map(|&value| value as i32).collect()).or_default() += 1;
    }
    seen
}

fn singles(samples: std::ops::Range<usize>) -> Vec<Vec<usize>> {
    samples.map(|sample| vec![sample]).collect()
}

#[test]
fn without_blocks_all_orders_are_equally_likely() {
    let seen = tally(&[0.0, -2.0, 0.0, 7.0], &[singles(0..4)], 12_000);
    assert_eq!(seen.len(), 12);
    assert!(seen.values().all(|count| (880..1120).contains(count)), "{seen:?}");
}

#[test]
fn replicates_stay_alike() {
    let seen = tally(&[1.0, 11.0, 2.0, 12.0], &[vec![vec![0, 2], vec![1, 3]]], 400);
    assert_eq!(seen.len(), 8);
    assert!(seen.keys().all(|row| (row[0] - row[2]).abs() == 1 && (row[1] - row[3]).abs() == 1));
}

#[test]
fn values_stay_in_their_run() {
    let seen = tally(&[1.0, 4.0, 2.0, 3.0, 5.0], &[singles(0..2), singles(2..5)], 400);
    assert_eq!(seen.len(), 2 * 6);
    assert!(seen.keys().all(|row| row[0] * row[1] == 4));
}

#[test]
fn a_copy_depends_only_on_the_seed_and_its_number() {
    let (row, runs) = (Vec::from_iter((0..8).map(f64::from)), [singles(0..8)]);
    let together = copies(&row, &runs, 1, &[0, 1, 2]);
    assert_eq!(copies(&row, &runs, 1, &[2])[0], together[2]);
    assert_ne!(copies(&row, &runs, 2, &[2])[0], together[2]);
    // Saved results can be repeated only while this stays as it is.
    assert_eq!(together[0], [3.0, 4.0, 7.0, 2.0, 0.0, 5.0, 1.0, 6.0]);
}

#[test]
fn a_design_must_cover_the_samples() {
    assert!(Blocks::new(&[vec![vec![0, 2]]]).is_err());
    assert!(Blocks::new(&[vec![vec![0], vec![]]]).is_err());
    let (blocks, rows) = (Blocks::new(&[singles(0..2)]).unwrap(), arr2(&[[1.0, 2.0, 3.0]]));
    let instructions = Instructions::chosen().unwrap();
    assert!(blocks.null_copies(&rows, 0, &[0], instructions, &Monitor::default()).is_err());
}
