//! The structs that most bindings read from a call's arguments. Their `view`s are the labels and scores,
//! the [`Options`] and the [`Study`] of the Rust call.

use pyo3::prelude::*;

use super::arguments::{Plain, keywords};
use super::buffers::{Buffer, Buffers, Mask};
use crate::{
    Alternative, Array, Average, Method, MultiClassOptions, Number, Options, PosLabel, Strategy,
    Study, Threads, WeightsAre,
};

keywords! {
    /// The labels, and one array of scores.
    pub(super) struct Inputs<'py> {
        y_true: Buffer<'py>,
        y_score: Buffer<'py>,
    }

    /// The labels, and scores that may be a table.
    pub(super) struct TableInputs<'py> {
        y_true: Buffer<'py>,
        y_score: Buffers<'py>,
    }

    /// The arguments behind [`Options`].
    pub(super) struct RowOptions<'py> {
        sample_weight: Option<Buffer<'py>>,
        mask as "where": Option<Mask<'py>> = None,
        pos_label: Option<Number> = None,
        threads: Threads = Threads::default(),
    }

    /// The arguments that [`MultiClassOptions`] has beyond [`RowOptions`].
    pub(super) struct ClassOptions<'py> {
        labels: Option<Buffer<'py>>,
        average: Option<Average>,
        strategy: Strategy,
        class_count: Option<Plain<usize>> = None,
        from_logits: Plain<bool>,
        require_probabilities: Plain<bool>,
    }

    /// The arguments behind a [`Study`].
    pub(super) struct Design<'py> {
        level: Number,
        method: Method = Method::default(),
        weights_are: Option<WeightsAre> = None,
        cluster: Option<Buffer<'py>> = None,
        strata: Option<Buffer<'py>> = None,
        alternative: Alternative = Alternative::default(),
        margin: Number = 0.into(),
        resamples: usize = Study::default().resamples,
        seed: Option<u64> = None,
        bootstrap_threads: Threads = Threads::default(),
    }
}

impl Inputs<'_> {
    /// The labels and the scores, and how many values there are to work on.
    pub(super) fn views(&self) -> (Array<'_>, Array<'_>, usize) {
        (self.y_true.view(), self.y_score.view(), self.y_true.len().max(self.y_score.len()))
    }
}

impl RowOptions<'_> {
    pub(super) fn view(&self) -> Options<'_> {
        Options {
            pos_label: self.pos_label.map_or(PosLabel::Unstated, PosLabel::Stated),
            sample_weight: self.sample_weight.as_ref().map(Buffer::view),
            mask: self.mask.as_ref().map(|mask| mask.0.view()),
            threads: self.threads,
        }
    }
}

impl ClassOptions<'_> {
    pub(super) fn view<'a>(&'a self, rows: &'a RowOptions) -> MultiClassOptions<'a> {
        let Options { sample_weight, mask, threads, .. } = rows.view();
        MultiClassOptions {
            class_count: self.class_count.as_ref().map(|count| count.0),
            strategy: self.strategy,
            average: self.average.unwrap_or(Average::None),
            labels: self.labels.as_ref().map(Buffer::view),
            sample_weight,
            mask,
            from_logits: self.from_logits.0,
            require_probabilities: self.require_probabilities.0,
            threads,
        }
    }
}

impl Design<'_> {
    pub(super) fn view(&self) -> Study<'_> {
        let [cluster, strata] =
            [&self.cluster, &self.strata].map(|ids| ids.as_ref().map(Buffer::view));
        Study { cluster, strata, ..self.without_ids() }
    }

    /// The study of a curve, which has no rows to give ids to.
    pub(super) fn without_ids(&self) -> Study<'static> {
        let Self { method, weights_are, alternative, resamples, seed, bootstrap_threads, .. } =
            *self;
        Study {
            level: self.level.to_f64(),
            margin: self.margin.to_f64(),
            method,
            weights_are,
            alternative,
            resamples,
            seed,
            bootstrap_threads,
            ..Study::default()
        }
    }
}
