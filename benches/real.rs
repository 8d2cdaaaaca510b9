//! Times the Rust API on trained models' outputs. `python benches/outputs.py report` makes them.

use std::fs::File;
use std::hint::black_box;
use std::io::BufReader;
use std::path::PathBuf;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use half::f16;
use npyz::{Deserialize, NpyFile};
use rocauc::{Array, Element, MultiClassOptions, Strategy, metrics};

/// Small sizes rotate over this many rows, since one small input would train the branch predictor.
const ROTATED_ROWS: usize = 1_000_000;

fn open(name: &str, part: &str) -> NpyFile<BufReader<File>> {
    let path = [env!("CARGO_MANIFEST_DIR"), "benches/cache/report", &format!("{name}.{part}.npy")];
    let file =
        File::open(PathBuf::from_iter(path)).expect("run `python benches/outputs.py report`");
    NpyFile::new(BufReader::new(file)).unwrap()
}

/// Reads up to `rows` rows of a stored array, and returns their values and the number of columns.
fn load<T: Deserialize>(name: &str, part: &str, rows: usize) -> (Vec<T>, usize) {
    let file = open(name, part);
    let columns = file.shape().get(1).map_or(1, |&columns| columns as usize);
    (file.data().unwrap().take(rows * columns).map(Result::unwrap).collect(), columns)
}

fn shaped(array: Array, columns: usize) -> Array {
    if columns == 1 { array } else { array.with_columns(columns).unwrap() }
}

/// A call on labels and scores.
type Call = fn(Array, Array) -> f64;

/// Times each of `calls` on the output `name`, at each number of rows in `sizes`.
fn measure<T: Deserialize + Element>(
    criterion: &mut Criterion,
    name: &str,
    sizes: &[usize],
    calls: &[(&str, Call)],
) {
    for &rows in sizes {
        let (labels, label_columns) = load::<i64>(name, "labels", rows.max(ROTATED_ROWS));
        let (scores, columns) = load::<T>(name, "scores", rows.max(ROTATED_ROWS));
        let rows = rows.min(scores.len() / columns);
        for (call_name, call) in calls {
            let slices =
                labels.chunks_exact(rows * label_columns).zip(scores.chunks_exact(rows * columns));
            let mut slices = slices.cycle();
            let mut group = criterion.benchmark_group(format!("{call_name}/{name}"));
            group.throughput(Throughput::Elements((rows * columns) as u64));
            group.bench_function(BenchmarkId::from_parameter(rows), |bencher| {
                bencher.iter(|| {
                    let (labels, scores) = slices.next().unwrap();
                    black_box(call(
                        shaped(labels.into(), label_columns),
                        shaped(scores.into(), columns),
                    ))
                });
            });
        }
    }
}

fn multi_class(
    labels: Array,
    scores: Array,
    strategy: Strategy,
    require_probabilities: bool,
) -> f64 {
    let options = MultiClassOptions { strategy, require_probabilities, ..Default::default() };
    rocauc::multi_class(labels, scores, &options).unwrap().value.one().unwrap()
}

/// Times a network's outputs in one dtype. `CHECKED` says whether softmax rows must sum to 1, which in
/// half precision they do not do closely enough.
fn network<T: Deserialize + Element, const CHECKED: bool>(criterion: &mut Criterion, dtype: &str) {
    for output in ["probability", "logit", "confidence"] {
        measure::<T>(criterion, &format!("{output}-{dtype}"), &BINARY_SIZES, &[SCORE]);
    }
    let calls: [(_, Call); 2] = [
        ("ovr", |labels, scores| multi_class(labels, scores, Strategy::OneVsRest, CHECKED)),
        ("ovo", |labels, scores| multi_class(labels, scores, Strategy::OneVsOne, CHECKED)),
    ];
    measure::<T>(criterion, &format!("softmax-{dtype}"), &[10_000, 1_000_000], &calls);
}

const BINARY_SIZES: [usize; 3] = [1000, 100_000, 10_000_000];
const SCORE: (&str, Call) =
    ("score", |labels, scores| rocauc::score(labels, scores, &Default::default()).unwrap().value);
const ONE_VS_REST: (&str, Call) =
    ("ovr", |labels, scores| multi_class(labels, scores, Strategy::OneVsRest, true));
const MULTILABEL: (&str, Call) = ("multilabel", |labels, scores| {
    metrics::roc_auc_score(labels, scores, &Default::default()).unwrap().value.one().unwrap()
});

fn main() {
    let criterion = &mut Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for name in ["logistic", "boosting", "forest", "bayes"] {
        measure::<f64>(criterion, name, &BINARY_SIZES, &[SCORE]);
    }
    network::<f64, true>(criterion, "float64");
    network::<f32, true>(criterion, "float32");
    network::<f16, false>(criterion, "float16");
    measure::<f32>(criterion, "next-token", &[ROTATED_ROWS], &[ONE_VS_REST]);
    measure::<f32>(criterion, "tags", &[ROTATED_ROWS], &[MULTILABEL]);
}
