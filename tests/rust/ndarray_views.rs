use ndarray::{Array1, Array2, ShapeBuilder, s};
use rocauc::{MultiClassOptions, Options, Result};

use crate::naive;

fn cell((row, column): (usize, usize)) -> f32 {
    ((row * 7 + column * 13) * (row + 3) % 23) as f32
}

#[test]
fn columns_are_read_at_any_stride() -> Result<()> {
    let labels: Array1<u8> = (0..40).map(|row| row % 3 % 2).collect();
    let matrix = Array2::from_shape_fn((40, 3), cell);
    for step in [1, 4, -1, -2] {
        let (labels, scores) = (labels.slice(s![..;step]), matrix.slice(s![..;step, 1]));
        let expected = naive::auc(&labels.to_vec(), &scores.to_vec());
        assert_eq!(rocauc::score(labels, scores, &Options::default())?.value, expected);
        assert_eq!(rocauc::score(&*labels, &*scores, &Options::default())?.value, expected);
    }
    Ok(())
}

#[test]
fn matrices_are_read_in_any_layout() -> Result<()> {
    let labels: Array1<usize> = (0..40).map(|row| row % 3).collect();
    let options = MultiClassOptions { from_logits: true, ..Default::default() };
    let by_row = Array2::from_shape_fn((40, 3), cell);
    let flat = MultiClassOptions { class_count: Some(3), ..options };
    let expected = rocauc::multi_class(&labels, by_row.as_slice().unwrap(), &flat)?;

    let by_column = Array2::from_shape_fn((40, 3).f(), cell);
    let mirrored = Array2::from_shape_fn((40, 5), |(row, column)| cell((39 - row, 4 - column)));
    for view in [by_row.view(), by_column.view(), mirrored.slice(s![..;-1, 2..;-1])] {
        assert_eq!(rocauc::multi_class(&labels, view, &options)?, expected);
    }
    assert_eq!(rocauc::multi_class(&labels, &by_column, &options)?, expected);
    Ok(())
}
