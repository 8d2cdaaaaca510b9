//! The two primitives behind every metric. They see only keys and classes, and know no labels,
//! options or messages.
//!
//! - [`count`] tells how many (positive, negative) pairs the positives win and tie. That is the AUC.
//! - [`tally`] lists the distinct keys in order, with the running weight of each class. That is the
//!   curve.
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
//! | census | A count of each distinct key, in a hash table | [`layout::census`] |
//! | index | One class's keys in slot order, but for the least and the greatest, its *ends* | [`count::index`] |
//! | probe | A key that is looked up in an index | [`count::probe`] |
//! | window | The vector of keys at the start of a slot | [`count::index`] |
//! | overflow | What a crowded slot holds beyond its window | [`count::index`] |
//! | trim | To settle the probes at or beyond the ends by counting them | `count::trim` |
//! | error | A positive below a chosen key, or a negative above it | `count::errors` |
//! | run, tie | A part of a ranking: a sorted bucket, or a bucket of one key | [`tally::ranking`] |
//! | band | Neighbouring columns of a matrix, read together | [`band`] |
//!
//! # Eight keys, by hand
//!
//! The negatives are 31, 10, 38 and 90, and the positives 35, 90, 17 and 62. Index the negatives.
//! Their ends, 10 and 90, are set aside. Let the ramp be `key / 25` and a window two keys wide.
//!
//! ```text
//! slot      0     1       2     3
//! keys      -     31 38   -     -      then padding, which is greater than any probe
//! start     0     0       2     2
//! ```
//!
//! Each probe wins the keys before its slot's start, and whatever it beats in the window there:
//!
//! ```text
//! probe   slot   start   window   half wins over the slots   over the ends
//! 35      1      0       31 38    2 * 0 + 2 + 0 = 2          2
//! 17      0      0       (empty)  2 * 0         = 0          2
//! 62      2      2       (empty)  2 * 2         = 4          2
//! 90      trimmed: at the high end, so it beats both = 4     2 + 1
//! ```
//!
//! That is 10 + 9 = 19 half wins of a possible 2 * 4 * 4, so the AUC is 19 / 32.
//!
//! A tally sorts with the same slots: see [`layout::sort`].

pub(crate) mod band;
pub(crate) mod count;
pub(crate) mod cpu;
pub(crate) mod key;
pub(crate) mod layout;
pub(crate) mod payload;
pub(crate) mod rows;
pub(crate) mod tally;
#[cfg(test)]
mod testing;
