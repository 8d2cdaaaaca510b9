//! Every public call through Rust: `cargo bench`. `compare.py` races them against other libraries.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rocauc::{
    Accumulator, Average, Goal, Method, MultiClassOptions, Options, Roc, Strategy, Study, Threads,
    metrics,
};

const MILLION: usize = 1_000_000;

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// Maps a margin, which is normal within each class, to a score.
type Shape = fn(f64) -> f64;

const SHAPES: [(&str, Shape); 6] = [
    ("smooth", |margin| sigmoid(1.5 * margin - 1.0)),
    ("margins", |margin| (margin - 0.5).powi(3)),
    ("saturated", |margin| sigmoid(30.0 * margin - 15.0)),
    ("forest", |margin| (sigmoid(margin) * 300.0).round() / 300.0),
    ("spike", |margin| (3.0 * (margin - 1.0)).exp_m1().max(0.0)),
    ("clusters", |margin| 1e3_f64.powf(margin.floor()) * (1.0 + 1e-5 * margin.fract())),
];

struct Data {
    labels: Vec<i64>,
    scores: Vec<f64>,
    weights: Vec<f64>,
    groups: Vec<i64>,
}

/// Generates rows of which about the share `positives` are positive, with scores of the given shape.
fn binary(rows: usize, positives: f64, shape: Shape, random: &mut Random) -> Data {
    let labels: Vec<i64> = (0..rows).map(|_| random.random_bool(positives).into()).collect();
    let scores = labels
        .iter()
        .map(|&label| shape(label as f64 + random.sample::<f64, _>(StandardNormal)))
        .collect();
    let weights = (0..rows).map(|_| random.random()).collect();
    Data {
        labels,
        scores,
        weights,
        groups: (0..rows).map(|_| random.random_range(0..5000)).collect(),
    }
}

/// Times `call` on inputs from `make`, each of `values` values. It rotates over many inputs, since one
/// small input would train the branch predictor.
fn measure<I, O>(
    criterion: &mut Criterion,
    name: &str,
    values: usize,
    make: impl Fn(&mut Random) -> I,
    call: impl Fn(&I) -> O,
) {
    let mut inputs = Vec::new();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(values as u64)).bench_function(
        BenchmarkId::from_parameter(values),
        |bencher| {
            let mut random = Random::seed_from_u64(0);
            inputs.resize_with((MILLION / values).clamp(1, 500), || make(&mut random));
            let mut inputs = inputs.iter().cycle();
            bencher.iter(|| inputs.next().map(|input| black_box(call(input))));
        },
    );
}

fn score(criterion: &mut Criterion) {
    let mut row = |name: &str, rows, positives, shape, threads| {
        let options = Options { threads: Threads::Count(threads), ..Options::default() };
        let make = |random: &mut Random| binary(rows, positives, shape, random);
        measure(criterion, name, rows, make, |data| {
            rocauc::score(&data.labels, &data.scores, &options).unwrap()
        });
    };
    let smooth = SHAPES[0].1;
    (2..8).for_each(|power| row("score", 10_usize.pow(power), 0.5, smooth, 1));
    SHAPES[1..]
        .iter()
        .for_each(|&(name, shape)| row(&format!("score/{name}"), 2 * MILLION, 0.5, shape, 1));
    row("score/rare", MILLION, 0.01, smooth, 1);
    row("score/two threads", 10 * MILLION, 0.5, smooth, 2);
}

fn multi_class(criterion: &mut Criterion) {
    for (rows, classes) in [(1000, 3), (100_000, 10), (20_000, 300)] {
        let make = |random: &mut Random| {
            let mut scores: Vec<f64> = (0..rows * classes)
                .map(|_| random.sample::<f64, _>(StandardNormal).exp())
                .collect();
            for row in scores.chunks_mut(classes) {
                let sum: f64 = row.iter().sum();
                row.iter_mut().for_each(|score| *score /= sum);
            }
            ((0..rows).map(|_| random.random_range(0..classes as i64)).collect::<Vec<_>>(), scores)
        };
        let logits = MultiClassOptions {
            class_count: Some(classes),
            from_logits: true,
            ..Default::default()
        };
        measure(
            criterion,
            &format!("from_logits/{classes} classes"),
            rows * classes,
            make,
            |(labels, scores)| rocauc::multi_class(labels, scores, &logits).unwrap(),
        );
        for strategy in [Strategy::OneVsRest, Strategy::OneVsOne] {
            let options =
                MultiClassOptions { class_count: Some(classes), strategy, ..Default::default() };
            measure(
                criterion,
                &format!("{strategy:?}/{classes} classes"),
                rows * classes,
                make,
                |(labels, scores)| rocauc::multi_class(labels, scores, &options).unwrap(),
            );
        }
    }
}

fn the_rest(criterion: &mut Criterion) {
    fn roc(data: &Data) -> Roc {
        Roc::new(&data.labels, &data.scores, &Options::default()).unwrap()
    }
    type Call = fn(&Data) -> rocauc::Result<()>;
    let calls: [(&str, Call); 9] = [
        ("weighted", |d| {
            let options =
                Options { sample_weight: Some((&d.weights).into()), ..Options::default() };
            rocauc::score(&d.labels, &d.scores, &options).map(drop)
        }),
        ("roc_curve", |d| metrics::roc_curve(&d.labels, &d.scores, &Default::default()).map(drop)),
        ("precision_recall_curve", |d| {
            metrics::precision_recall_curve(&d.labels, &d.scores, &Default::default()).map(drop)
        }),
        ("average_precision", |d| {
            metrics::average_precision_score(
                &d.labels,
                &d.scores,
                Average::Macro,
                &Default::default(),
            )
            .map(drop)
        }),
        ("Roc", |d| Roc::new(&d.labels, &d.scores, &Default::default()).map(drop)),
        ("compare", |d| {
            rocauc::compare(
                &d.labels,
                &d.scores,
                &d.weights,
                &Default::default(),
                &Default::default(),
            )
            .map(drop)
        }),
        ("interval with clusters", |d| {
            let study = rocauc::Study { cluster: Some((&d.groups).into()), ..Default::default() };
            rocauc::interval(&d.labels, &d.scores, &Options::default(), &study).map(drop)
        }),
        ("by_group", |d| {
            rocauc::by_group(&d.labels, &d.scores, &d.groups, &Default::default()).map(drop)
        }),
        ("Accumulator", |d| {
            let mut accumulator = Accumulator::default();
            for (labels, scores) in d.labels.chunks(1000).zip(d.scores.chunks(1000)) {
                accumulator.update(labels, scores, &Default::default())?;
            }
            accumulator.score().map(drop)
        }),
    ];
    let smooth = |rows| move |random: &mut Random| binary(rows, 0.5, SHAPES[0].1, random);
    for (name, call) in calls {
        for rows in [1000, MILLION] {
            measure(criterion, name, rows, smooth(rows), |data| call(data).unwrap());
        }
    }
    let curve = |rows| move |random: &mut Random| roc(&smooth(rows)(random));
    measure(criterion, "Roc::at", MILLION, curve(MILLION), |roc| {
        roc.at(Goal::Tpr(black_box(0.8))).unwrap()
    });
    for method in [Method::Robust, Method::Logit, Method::Bootstrap] {
        let options = Study { method, ..Default::default() };
        measure(criterion, &format!("interval/{method:?}"), 10_000, curve(10_000), |roc| {
            roc.interval(&options).unwrap()
        });
    }
}

criterion::criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = score, multi_class, the_rest
}
criterion::criterion_main!(benches);
