//! Tests of masks, of `by_column`'s refusals, and of groups with several keys.

use rocauc::{Array, Error, MultiClassOptions, Options, Table, Values};

#[test]
fn a_mask_equals_leaving_the_rows_out() {
    let rows = 0..150_000_u32;
    let mask: Vec<bool> =
        rows.clone().map(|row| row % 7 > 1 && !(60_000..135_000).contains(&row)).collect();
    let label = |row: u32| if mask[row as usize] { (row % 5 < 2).into() } else { 9_u8 };
    let score = |row: u32| {
        if mask[row as usize] { (row.wrapping_mul(2_654_435_761) >> 12) as f32 } else { f32::NAN }
    };
    let (y_true, y_score): (Vec<_>, Vec<_>) =
        rows.clone().map(|row| (label(row), score(row))).unzip();
    let kept = rows.filter(|&row| mask[row as usize]);
    let (labels, scores): (Vec<_>, Vec<_>) = kept.map(|row| (label(row), score(row))).unzip();
    let options = Options { mask: Some((&mask).into()), ..Options::default() };
    assert_eq!(
        rocauc::score(&y_true, &y_score, &options),
        rocauc::score(&labels, &scores, &Options::default())
    );

    let scores = [9.0, 9.0, 9.0, 0.5, 0.3, 0.2, 0.1, 0.8, 0.1, 0.2, 0.2, 0.6];
    let mask = Some((&[false, true, true, true]).into());
    let options = MultiClassOptions { class_count: Some(3), mask, ..Default::default() };
    assert_eq!(
        rocauc::multi_class(&[-1, 0, 1, 2], &scores, &options).unwrap().value.one(),
        Some(1.0)
    );
}

#[test]
fn a_mask_must_be_boolean() {
    let options = Options { mask: Some((&[1, 1]).into()), ..Options::default() };
    assert!(matches!(
        rocauc::score(&[0, 1], &[1, 2], &options),
        Err(Error::BadOption { name: "mask", .. })
    ));
}

#[test]
fn a_refusal_tells_its_column() {
    let scores = Array::from(&[1.0, 1.0, 2.0, f64::NAN]).with_columns(2).unwrap();
    let error = rocauc::by_column(&[0, 1], scores, &Options::default()).unwrap_err();
    assert_eq!(error.to_string(), "In column 1: Input contains NaN.");
    assert!(
        matches!(error, Error::InColumn { column: 1, cause } if matches!(*cause, Error::Nan { .. }))
    );
}

#[test]
fn groups_ascend_by_each_key_in_turn() {
    let keys = [(&[u64::MAX, 0, u64::MAX, 0, 0]).into(), (&[0.5, 2.0, 0.5, -1.0, 2.0]).into()];
    let groups = rocauc::by_group(
        &[0, 0, 1, 1, 1],
        &[1, 4, 2, 9, 3],
        Table::Columns(&keys),
        &Options::default(),
    )
    .unwrap();
    assert_eq!(groups.groups, Values::UInt(vec![0, 0, u64::MAX]));
    assert_eq!(groups.subgroups, [Values::Float(vec![-1.0, 2.0, 0.5])]);
    assert_eq!(groups.auc[1..], [0.0, 1.0]);
}
