//! `cargo run --example quickstart`

use rocauc::{Goal, Options, Roc, Study};

fn main() -> rocauc::Result<()> {
    let y_true = [0, 0, 1, 0, 1, 1, 0, 1];
    let y_score = [0.1, 0.4, 0.35, 0.2, 0.8, 0.7, 0.5, 0.9];
    println!("AUC {}", rocauc::score(&y_true, &y_score, &Options::default())?.value);

    let roc = Roc::new(&y_true, &y_score, &Options::default())?;
    let interval = roc.interval(&Study::default())?.value;
    println!("95% interval {:.2} to {:.2}", interval.low, interval.high);
    let point = roc.at(Goal::Alerts(4.0))?;
    println!("a threshold of {} catches {} positives", point.threshold, point.tp);
    Ok(())
}
