use ndarray::{Array2, Axis, s};
use tfcollab::{Error, Instructions, Monitor, Rows, SparseRows, Whitening};

use crate::data::expression;
use crate::on_threads;

fn dense(rows: &dyn Rows) -> Array2<f64> {
    let values = (0..rows.size().0).flat_map(|row| rows.values(row).into_owned());
    Array2::from_shape_vec(rows.size(), values.collect()).unwrap()
}

fn whiten(matrix: &dyn Rows) -> tfcollab::Result<Whitening> {
    Whitening::new(matrix, Instructions::chosen().unwrap(), &Monitor::default())
}

fn unit(mut rows: Array2<f64>) -> Array2<f64> {
    for mut row in rows.rows_mut() {
        row -= row.mean().unwrap();
        row /= row.dot(&row).sqrt();
    }
    rows
}

/// The correlations of the whitened rows, without eigenvectors: those of u(C + I)⁻¹uᵀ.
fn naive_correlations(values: &Array2<f64>) -> Array2<f64> {
    let (genes, samples) = values.dim();
    let u = unit((unit(values.clone()) * (samples as f64).sqrt() / 2.0).mapv(f64::asinh));
    // With K = uuᵀ and C = c·uᵀu, that is (cK + I)⁻¹K, which Gauss-Jordan elimination gives.
    let mut right = u.dot(&u.t());
    let mut left = &right * (samples as f64 / genes as f64) + Array2::<f64>::eye(genes);
    for pivot in 0..genes {
        let [own, theirs] = [&left, &right].map(|side| &side.row(pivot) / left[[pivot, pivot]]);
        for row in 0..genes {
            let factor = left[[row, pivot]] - f64::from(row == pivot);
            left.row_mut(row).scaled_add(-factor, &own);
            right.row_mut(row).scaled_add(-factor, &theirs);
        }
    }
    Array2::from_shape_fn(right.dim(), |(a, b)| {
        right[[a, b]] / (right[[a, a]] * right[[b, b]]).sqrt()
    })
}

#[test]
fn correlations_follow_the_definition() {
    // The last has over 1,024 samples, but so few genes that the leading components are all.
    for size in [(400, 3), (400, 70), (150, 300), (140, 1100)] {
        let values = expression(size, 3, true, 1);
        let rows = dense(&whiten(&values).unwrap());
        let errors = rows.dot(&rows.t()) - naive_correlations(&values);
        assert!(errors.iter().all(|error| error.abs() < 1e-5), "{size:?}");
    }
}

#[test]
fn leading_components_are_weakened_as_all_would_be() {
    let values = expression((600, 1100), 110, false, 2);
    let spread = |correlations: Array2<f64>| correlations.slice(s![..300, 300..]).std(0.0);
    let (raw, rows) = (unit(values.clone()), dense(&whiten(&values).unwrap()));
    let (ours, exact) = (spread(rows.dot(&rows.t())), spread(naive_correlations(&values)));
    assert!(spread(raw.dot(&raw.t())) > 5.0 * ours && ours < 1.5 * exact, "{ours} {exact}");
}

#[test]
fn threads_and_instructions_change_no_bit() {
    for size in [(900, 37), (500, 1030)] {
        let values = expression(size, 3, true, 3);
        let expected = on_threads(1, || dense(&whiten(&values).unwrap()));
        for set in Instructions::available() {
            let rows = on_threads(3, || Whitening::new(&values, set, &Monitor::default()));
            assert!(dense(&rows.unwrap()) == expected, "{}", set.name());
        }
    }
}

#[test]
fn equal_rows_stay_equal_and_constant_rows_constant() {
    let mut values = expression((301, 21), 1, false, 4);
    let first = values.row(0).to_owned();
    values.row_mut(300).assign(&first);
    values.row_mut(7).fill(0.1);
    let whitening = whiten(&values).unwrap();
    let rows = dense(&whitening);
    assert_eq!(rows.row(0), rows.row(300));
    assert!(rows.row(7).iter().all(|&value| value == 0.0));
    let others = whitening.of_others(&values.select(Axis(0), &[9, 7]), &Monitor::default());
    assert_eq!(dense(&others.unwrap()), rows.select(Axis(0), &[9, 7]));
    assert_eq!(dense(&whiten(&Array2::ones((5, 4))).unwrap()), Array2::<f64>::zeros((5, 4)));
}

#[test]
fn sparse_rows_give_what_dense_ones_do() {
    let sparse =
        SparseRows::new(4, &[0, 2, 3, 5], &[0, 2, 1, 1, 3], &[1., 5., 2., 3., 4.]).unwrap();
    assert_eq!(dense(&whiten(&sparse).unwrap()), dense(&whiten(&dense(&sparse)).unwrap()));
}

#[test]
fn the_first_missing_value_is_named() {
    let mut values = expression((900, 10), 1, false, 5);
    (values[[300, 4]], values[[800, 1]]) = (f64::NAN, f64::INFINITY);
    assert_eq!(whiten(&values).err(), Some(Error::NotFinite { row: 300, column: 4 }));
}
