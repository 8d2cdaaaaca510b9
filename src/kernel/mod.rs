//! The three primitives behind every metric. They see only keys and classes, and know no labels,
//! options or messages.
//!
//! - [`count`](mod@count) tells how many (positive, negative) pairs the positives win and tie. That is
//!   the AUC.
//! - [`place`](mod@place) tells the same of weighted rows, and how much of the other class each row
//!   beats. That is the AUC's variance.
//! - [`tally`] lists the distinct keys in order, with the running weight of each class. That is the
//!   curve.
//!
//! A [`sweep`] counts or places all the columns of a matrix in one pass.
//!
//! # The idea
//!
//! The usual way to an AUC sorts all the scores. But it needs only a sum of ranks, and a rank can be
//! had without a full sort. Cut the range of the keys into slots of about one key each, by
//! arithmetic, and put one class in slot order with a counting sort. A key of the other class then
//! beats every key before its slot and none after it. Only the few keys in its own slot are left,
//! and one vector compare settles those. No step has a branch that depends on the data.
//!
//! The rest keeps that fast on real input. Scores crowd, so the slots are fitted to a sample.
//! Confident models tie at both ends, so those keys are only counted. Rows that outgrow the cache
//! are first cut into buckets. A sample only ever decides the speed: every path is exact, and where
//! slots fail a comparison sort takes over, so nothing costs more than n log n.
//!
//! # Eight keys, by hand
//!
//! The negatives are 55, 10, 31 and 90, and the positives 35, 90, 17 and 62. Put the negatives in an
//! *index*. The least and the greatest, its *ends*, are set aside. The others go to slot `key / 25`:
//!
//! ```text
//! slot     0     1     2
//! keys     -     31    55     then padding, which is greater than any key that is looked up
//! start    0     0     1
//! ```
//!
//! Now look up each positive. It beats the keys before its slot's start. If the slot has keys, it is
//! compared with the *window* at that start, a vector that is two keys wide here. A window may run on
//! into later slots, which does no harm, since their keys are greater. A win counts 2 and a tie 1.
//!
//! ```text
//! key   slot   before it   window   in the window   over the ends
//! 35    1      0           31 55    2 + 0           2
//! 17    0      0           the slot is empty        2
//! 62    2      2           55 pad   2 + 0           2
//! 90    is at an end, so it beats both keys: 4      2 + 1
//! ```
//!
//! That is 4 + 2 + 6 + 7 = 19 of a possible 2 * 4 * 4, so the AUC is 19 / 32. A tally sorts with the
//! same slots: see [`layout::sort`].
//!
//! # Words
//!
//! | Word | Meaning | Where |
//! |---|---|---|
//! | key | A score as a signed integer of its own width, in the same order | [`key`] |
//! | class | 1 for a positive row, 0 for a negative one | [`rows`] |
//! | block | The 512 rows that are read at a time | [`rows`] |
//! | payload | What travels with a row through a sort, such as its weight | [`payload`] |
//! | half win | A win is two and a tie is one, so that counts stay whole | [`count::pairs`] |
//! | ramp | A cheap map from keys to numbered *places*, which never falls | [`layout::ramp`] |
//! | slot | A place that holds about one key. One with many is *crowded* | [`layout::slots`] |
//! | bucket | A range of keys whose rows fit the cache | [`layout::buckets`] |
//! | stream | The rows of one class in one bucket | [`layout::partition`] |
//! | layout | How the rows are taken: in one piece, as a histogram, or in buckets | [`layout::choice`] |
//! | histogram | A count of each distinct key, in a hash table | [`layout::histogram`] |
//! | index | One class's keys in slot order, with its two *ends* set aside | [`count::index`] |
//! | probe | A key that is looked up in an index | [`count::probe`] |
//! | window | The vector of keys at the start of a slot | [`count::index`] |
//! | overflow | What a crowded slot holds beyond its window | [`count::index`] |
//! | trim | To settle the probes at or beyond the ends by counting them | `count::trim` |
//! | misranked row | A positive at or below a chosen key, or a negative above it | `count::misranked` |
//! | amount | A count of rows, or a weight as a whole number of units | [`place`](mod@place) |
//! | placement | A row's half wins over the other class, in amounts | [`place`](mod@place) |
//! | cumulative weights | One class's distinct keys, with the amount below each | `place::cumulative` |
//! | doubled rank | A probe's half wins over some distinct keys | `place::cumulative` |
//! | run, tie | A part of a ranking: a sorted bucket, or a bucket of one key | [`tally::ranking`] |
//! | band | Neighbouring columns of a matrix, read together | [`band`] |
//! | own rows | The rows of a column's class or label. The others are its *rest* | [`sweep`] |

mod band;
mod count;
mod cpu;
mod key;
mod layout;
mod payload;
mod place;
mod rows;
mod sweep;
mod tally;
#[cfg(test)]
mod testing;

// The rest of the crate uses only what follows.

// Scores become keys, and keys become values again.
pub(crate) use self::key::{Bounds, Domain, Key, extremes, read_keys, with_key};

// A primitive reads its rows, and whatever travels with them, a block at a time.
pub(crate) use self::{
    payload::{Amount, NoPayloads, Payload, Payloads, RowNumber, RowNumbers, ScoreKey, Weight},
    rows::{BLOCK, ByClass, Rows, for_blocks, mark_by_class},
};

// A count gives the pairs of unweighted rows. A `Counter` keeps its buffers from one to the next.
pub(crate) use self::count::{Counter, count, pairs::Pairs};

// Placing gives the pairs of weighted rows, and each row's placement.
pub(crate) use self::place::{place, units::InUnits};

// A tally gives the curve. The ranking under it also serves to sort rows by an id, and to pool them.
pub(crate) use self::tally::{
    Tallier, TallySteps,
    ranking::{Part, Ranking, Run},
    tie::{Tie, TiePayloads},
};

// A sweep gives the pairs of every column of a matrix. A band reads some columns for other work.
pub(crate) use self::{
    band::Band,
    sweep::counted::{ClassTile, OneVsOneCounts, pairs_by_column},
    sweep::weighted::weighted_pairs_by_column,
    sweep::{MAX_OWN_ROWS, OwnRows},
};

// The accumulator splits and pools its rows, and labels are sorted, with the kernel's own tools.
pub(crate) use self::{
    layout::{by_class::append_by_class, sort::Sorter, table::KeyTable},
    rows::Lookahead,
};

// Any loop in the crate may use vector instructions and prefetch.
#[cfg(feature = "python")]
pub(crate) use self::cpu::level_asked_for;
pub(crate) use self::cpu::{
    CACHE_LINE_BYTES, LEVEL, LOADS_AHEAD, prefetch, set_bits, unrolled, vectorized,
};
