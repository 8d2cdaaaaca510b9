//! Accumulators of several columns, against one call on all the rows.

use rocauc::{
    Array, Average, Batch, ColumnAccumulator, Label, MultiClassAccumulator, MultiClassOptions,
    MultiClassSettings, Options, Result,
};

const CLASSES: [i32; 6] = [0, 1, 2, 2, 1, 0];
const LOGITS: [[f32; 3]; 6] = [
    [2.0, 1.0, 0.0],
    [0.5, 0.0, 1.0],
    [0.0, 3.0, 4.0],
    [1.0, 1.0, 0.0],
    [0.0, 2.0, 0.0],
    [0.0, 0.5, 0.0],
];

fn matrix(rows: &[[f32; 3]]) -> Array<'_> {
    Array::from(rows.as_flattened()).with_columns(3).unwrap()
}

#[test]
fn classes_merge_through_their_bytes() -> Result<()> {
    let settings = MultiClassSettings { from_logits: true, ..Default::default() };
    let mut all = MultiClassAccumulator::new(0..3, settings)?;
    for (classes, logits) in CLASSES.chunks(2).zip(LOGITS.chunks(2)) {
        let mut part = all.empty_like();
        part.update(classes, matrix(logits), &Batch::default())?;
        all.merge(&MultiClassAccumulator::from_bytes(&part.to_bytes()?)?)?;
    }
    let options = MultiClassOptions { from_logits: true, ..Default::default() };
    assert_eq!(
        all.score(Average::Macro)?,
        rocauc::multi_class(&CLASSES, matrix(&LOGITS), &options)?
    );
    Ok(())
}

#[test]
fn classes_take_named_columns_in_any_order_but_do_not_merge_across_orders() -> Result<()> {
    let names = |names: [&str; 3]| names.map(|name| Label::Text(name.into()));
    let (first, later) = (names(["x", "y", "z"]), names(["z", "x", "y"]));
    let named = |names| Batch { column_names: Some(names), ..Batch::default() };
    let rotated = LOGITS.map(|[x, y, z]| [z, x, y]);

    let settings = MultiClassSettings { from_logits: true, ..Default::default() };
    let mut all = MultiClassAccumulator::new(0..3, settings)?;
    all.update(&CLASSES[..2], matrix(&LOGITS[..2]), &named(&first))?;
    all.update(&CLASSES[2..], matrix(&rotated[2..]), &named(&later))?;
    let mut expected = all.empty_like();
    expected.update(&CLASSES, matrix(&LOGITS), &named(&first))?;
    assert_eq!(all.to_bytes()?, expected.to_bytes()?);

    let mut other = all.empty_like();
    other.update(&CLASSES, matrix(&rotated), &named(&later))?;
    assert!(all.merge(&other).is_err());
    Ok(())
}

#[test]
fn an_interrupt_at_any_moment_leaves_every_column_as_it_was() -> Result<()> {
    let (labels, mut columns) = (CLASSES.map(|class| class == 1), ColumnAccumulator::default());
    columns.update(&labels, matrix(&LOGITS), &Batch::default())?;
    let before = columns.to_bytes()?;
    for allowed in 0.. {
        let asked = std::cell::Cell::new(0);
        let should_stop = move || asked.replace(asked.get() + 1) >= allowed;
        let update = || columns.update(&labels, matrix(&LOGITS), &Batch::default());
        if rocauc::interruptible(should_stop, update).is_ok() {
            assert!(allowed > 0);
            break;
        }
        assert_eq!(columns.to_bytes()?, before);
    }
    assert_eq!(columns.rows(), 12);
    Ok(())
}

#[test]
fn a_refused_batch_leaves_every_column_as_it_was() -> Result<()> {
    let (labels, mut columns) = (CLASSES.map(|class| class == 1), ColumnAccumulator::default());
    columns.update(&labels, matrix(&LOGITS), &Batch::default())?;
    assert!(columns.update(&[true], matrix(&[[9.0, 9.0, f32::NAN]]), &Batch::default()).is_err());
    assert_eq!(
        columns.groups()?,
        rocauc::by_column(&labels, matrix(&LOGITS), &Options::default())?
    );
    Ok(())
}
