//! A *ramp*: a cheap map from keys to places `0..=steps` that never falls, fitted to a sample.
//!
//! A straight ramp is linear in the key, which for floats is logarithmic in the score. That spreads
//! scores that crowd toward zero, but not those that crowd toward any other limit, as confident
//! probabilities do toward 1. A bent ramp is linear in the logarithm of the distance to such a limit.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x16, u8x32, u32x8};

use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Bounds, Clamp, Key, LOG_BITS};

/// A ramp has at most this many steps, which is as many as `f32` arithmetic keeps apart.
const MAX_STEPS: u32 = (1 << 24) - 2;
/// Positions before scaling have this many bits, so that sums of two stay within `i32`.
const POSITION_BITS: u32 = 30;
/// The high halves of 64-bit keys are fine enough if they span this much: a binade of `f64`.
const MIN_HIGH_HALF_SPAN: i128 = 1 << 20;
/// The ramp goes on past its sample by this fraction of the sample's span, for the keys missed.
const MARGIN_DIVISOR: i128 = 8;
/// A gap of fewer margins than this would save too few steps to matter.
const MIN_GAP_MARGINS: i128 = 4;

/// A ramp is judged, and evened out, by how its sample falls into this many equal *cells*. One byte
/// for each fits a vector register, where a lookup costs next to nothing.
const CELLS: usize = 16;
/// One cell spans 2 to the power of this many steps.
const CELL_BITS: u32 = 20;
/// The cells share out this many parts of the places, so that a cell's start and width fit a byte.
const PARTS: u32 = 255;
/// Every cell gets this many parts, since a cell that the sample missed may still hold keys.
const MIN_PARTS: u32 = 2;
/// A cell with this many times its even share is worth trying a bent ramp for.
const LOPSIDED: u32 = 4;
/// If all but one key in this many lie in this few cells, the ramp is fitted to those alone. The
/// outliers then share its end places.
const MIN_KEYS_PER_OUTLIER: u32 = 100;
const MAX_ZOOMED_CELLS: usize = CELLS / 2;
/// A bent ramp reaches this many powers of two nearer to its limit than its sample does.
const NEARER_BINADES: i32 = 5;

/// How many keys of a sample fall into each cell of a ramp.
#[derive(Clone, Copy)]
pub(crate) struct CellCounts([u32; CELLS]);

impl CellCounts {
    fn total(self) -> u32 {
        self.0.iter().sum()
    }

    /// Counts the keys, but no more than twice the even share from any cell. Unlike a sum of
    /// squares, this is not swamped by one huge tie, which no ramp can spread.
    fn well_spread(self) -> u32 {
        let limit = (2 * self.total()).div_ceil(CELLS as u32);
        self.0.iter().map(|&count| count.min(limit)).sum()
    }

    /// Finds the cells that hold all keys but a few outliers, if those cells are so few that the
    /// rest of the ramp is wasted.
    fn without_outliers(self) -> Option<RangeInclusive<usize>> {
        let is_common = |count: &u32| count * MIN_KEYS_PER_OUTLIER > self.total();
        let (first, last) =
            (self.0.iter().position(is_common)?, self.0.iter().rposition(is_common)?);
        let outliers = self.total() - self.0[first..=last].iter().sum::<u32>();
        (last - first < MAX_ZOOMED_CELLS && outliers > 0 && !is_common(&outliers))
            .then_some(first..=last)
    }

    /// Tells how many times more often two keys share a cell than evenly spread keys would.
    pub(crate) fn crowding(self) -> f32 {
        let sharing: u32 = self.0.iter().map(|&count| count * count.saturating_sub(1)).sum();
        (sharing as f32 * CELLS as f32) / (self.total() as f32).powi(2)
    }
}

/// A second map after the ramp's own, which gives each cell places in proportion to its keys.
#[derive(Clone, Copy)]
struct Evening {
    /// Where each cell starts. This and the widths are in units of one of the [`PARTS`].
    starts: [u8; CELLS],
    widths: [u8; CELLS],
    scale: f32,
}

/// A map from keys to places. Its shape gives a key a *position* from 0 to `span`, which is scaled
/// to a place, and perhaps evened out.
#[derive(Clone, Copy)]
pub(crate) struct Ramp<K> {
    shape: Shape<K>,
    /// The greatest position, which `scale` turns into the last place.
    span: i32,
    scale: f32,
    evening: Option<Evening>,
    steps: u32,
}

/// How a key becomes a position.
#[derive(Clone, Copy)]
enum Shape<K> {
    /// The position is linear in the key. Keys beyond `range` go to its ends. The positions within
    /// `gap`, the empty stretch of float keys around zero, take no steps.
    Straight { range: Bounds<K>, shift: u32, clamp: Clamp, gap: (i32, i32) },
    /// The position is linear in the logarithm of the distance to `limit`. Keys beyond `limit`, or
    /// whose log distance is less than `nearest`, go to the limit's end of the ramp.
    Bent { limit: K, is_upper: bool, nearest: i32 },
}

impl<K: Key> Default for Ramp<K> {
    fn default() -> Self {
        let shape = Shape::Bent { limit: K::default(), is_upper: true, nearest: 0 };
        Self { shape, span: 0, scale: 0.0, evening: None, steps: 0 }
    }
}

impl Evening {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, places: u32x8<S>) -> u32x8<S> {
        /// Looks up each lane's entry in a table of bytes.
        #[inline(always)]
        fn entries<S: Simd>(simd: S, table: [u8; CELLS], cells: u32x8<S>) -> u32x8<S> {
            let table = u8x32::block_splat(u8x16::load_array(simd, table));
            table.swizzle_dyn_within_blocks(cells.bitcast::<u8x32<S>>()).bitcast::<u32x8<S>>()
                & 0xFF
        }
        let (cells, within) = (places >> CELL_BITS, places & ((1 << CELL_BITS) - 1));
        let evened = (entries(simd, self.starts, cells) << CELL_BITS)
            + entries(simd, self.widths, cells) * within;
        (evened.cast_signed().to_float::<f32x8<S>>() * self.scale)
            .to_int::<i32x8<S>>()
            .cast_unsigned()
    }
}

fn wide<K: Key>(key: K) -> i128 {
    key.into().into()
}

/// Where a sample lies, and how far a ramp for it should go.
struct Extent {
    least: i128,
    most: i128,
    /// The nearest keys on either side of zero, if both sides have keys.
    around_zero: Option<(i128, i128)>,
    /// The distance from `least` to `most`, without the stretch around zero.
    span: i128,
    bounds: (i128, i128),
}

impl Extent {
    #[inline(always)]
    fn of<K: Key>(sample: impl Iterator<Item = K>, bounds: Bounds<K>) -> Self {
        let zero = K::default();
        let (mut least, mut most, mut below, mut above) = (K::MAX, K::MIN, K::MIN, K::MAX);
        for key in sample {
            least = least.min(key);
            most = most.max(key);
            below = below.max(if key <= zero { key } else { K::MIN });
            above = above.min(if key > zero { key } else { K::MAX });
        }
        let around_zero = (least <= zero && most > zero).then(|| (wide(below), wide(above)));
        let (least, most) = (wide(least), wide(most));
        let span = most - least - around_zero.map_or(0, |(below, above)| above - below);
        Self { least, most, around_zero, span, bounds: (wide(bounds.0), wide(bounds.1)) }
    }

    fn margin(&self) -> i128 {
        self.span / MARGIN_DIVISOR + 1
    }

    /// Gives the sample's ends, each moved out to its bound if that is near, or else by `margin`.
    /// Going all the way matters where the keys thin out: all those beyond an end would share one
    /// place.
    fn ends(&self, margin: i128) -> (i128, i128) {
        let (low, high) = self.bounds;
        let near = (self.span / 2).max(margin);
        (
            if self.least - low <= near { low } else { self.least - margin },
            if high - self.most <= near { high } else { self.most + margin },
        )
    }
}

impl<K: Key> Ramp<K> {
    /// Gives the straight or the bent ramp, whichever spreads `sample` better, and how the sample
    /// falls into its cells. The ramp is yet to be given its steps.
    ///
    /// `sample` is not empty and lies within `bounds`. `places` is scratch of the same length.
    #[inline(always)]
    pub(crate) fn fit(sample: &[K], bounds: Bounds<K>, places: &mut [u32]) -> (Self, CellCounts) {
        let mut extent = Extent::of(sample.iter().copied(), bounds);
        let mut straight = Self::straight(&extent).with_cell_counts(sample, places);
        if let Some(cells) = straight.1.without_outliers() {
            let inside = sample
                .iter()
                .zip(&*places)
                .filter(|(_, place)| cells.contains(&(**place as usize >> CELL_BITS)));
            extent = Extent::of(inside.map(|(&key, _)| key), bounds);
            straight = Self::straight(&extent).with_cell_counts(sample, places);
        }
        let counts = straight.1.0.into_iter().enumerate();
        let (fullest, most) = counts.max_by_key(|&(_, count)| count).expect("there are cells");
        if most * (CELLS as u32) < LOPSIDED * straight.1.total() {
            return straight;
        }
        let bent = Self::bent(&extent, 2 * fullest >= CELLS).with_cell_counts(sample, places);
        let is_better = bent.1.well_spread() > straight.1.well_spread();
        if is_better { bent } else { straight }
    }

    /// Gives a ramp of every shape for `sample`, the cheapest first.
    pub(crate) fn candidates(sample: &[K], bounds: Bounds<K>) -> [Self; 3] {
        let extent = Extent::of(sample.iter().copied(), bounds);
        [Self::straight(&extent), Self::bent(&extent, true), Self::bent(&extent, false)]
    }

    fn straight(extent: &Extent) -> Self {
        let (margin, gap) = (extent.margin(), extent.most - extent.least - extent.span);
        let (mut low, high) = extent.ends(margin);
        let mut shift = (i128::BITS - (high - low).leading_zeros()).saturating_sub(POSITION_BITS);
        let mut clamp = if (low, high) == extent.bounds { Clamp::Needless } else { Clamp::Whole };
        if (high - low - gap) >> 32 >= MIN_HIGH_HALF_SPAN {
            (low, shift, clamp) = (low >> 32 << 32, shift.max(32), Clamp::HighHalf);
        }
        let position = |key: i128| ((key - low) >> shift) as i32;
        let gap = match extent.around_zero {
            Some((below, above)) if gap > MIN_GAP_MARGINS * margin => {
                let end = position(above - margin);
                ((position(below + margin) + 1).min(end), end)
            }
            _ => (0, 0),
        };
        let range = (K::truncate(low as i64), K::truncate(high as i64));
        let span = position(high) - (gap.1 - gap.0);
        Self { shape: Shape::Straight { range, shift, clamp, gap }, span, ..Self::default() }
    }

    /// Makes a ramp for keys that crowd toward the upper end of `extent`, or else toward its lower
    /// end.
    fn bent(extent: &Extent, is_upper: bool) -> Self {
        // The limit is one past the end, so that a tie at the end gets places apart from the keys
        // beyond it.
        let (low, high) = extent.ends(0);
        let limit =
            if is_upper { (high + 1).min(wide(K::MAX)) } else { (low - 1).max(wide(K::MIN)) };
        let (low, high) = extent.ends(extent.margin());
        let farthest = if is_upper { limit - low } else { high - limit };
        // This is the logarithm that `Key::log_distances` computes.
        let log = |distance: i128| {
            let bits = (distance as u64 as f64 + 1.0).to_bits() - 1_f64.to_bits();
            (bits >> (f64::MANTISSA_DIGITS - 1 - LOG_BITS)) as i32
        };
        let nearest = log(if is_upper { limit - extent.most } else { extent.least - limit });
        let nearest = (nearest - (NEARER_BINADES << LOG_BITS)).max(0);
        let shape = Shape::Bent { limit: K::truncate(limit as i64), is_upper, nearest };
        Self { shape, span: log(farthest) - nearest, ..Self::default() }
    }

    /// Counts the keys of `sample` in each cell, and leaves their places in `places`.
    #[inline(always)]
    fn with_cell_counts(self, sample: &[K], places: &mut [u32]) -> (Self, CellCounts) {
        let ramp = self.with_steps(MAX_STEPS);
        ramp.place_all(sample, places);
        let mut counts = [0; CELLS];
        for &place in &places[..sample.len()] {
            counts[(place >> CELL_BITS) as usize % CELLS] += 1;
        }
        (ramp, CellCounts(counts))
    }

    /// Scales the ramp to the places `0..=steps`.
    #[inline(always)]
    pub(crate) fn with_steps(self, steps: u32) -> Self {
        let steps = steps.min(MAX_STEPS);
        Self { scale: (steps + 1) as f32 / (self.span + 1) as f32, steps, ..self }
    }

    /// Scales the ramp to the places `0..=steps`, and gives each cell places in proportion to its
    /// keys.
    #[inline(always)]
    pub(crate) fn evened(self, counts: CellCounts, steps: u32) -> Self {
        let (spare, mut end) = (PARTS - MIN_PARTS * CELLS as u32, 0);
        let parts_per_key = spare as f32 / counts.total() as f32;
        let (mut starts, mut widths) = ([0; CELLS], [0; CELLS]);
        for (cell, count) in counts.0.into_iter().enumerate() {
            let width = MIN_PARTS + (count as f32 * parts_per_key) as u32;
            (starts[cell], widths[cell], end) = (end as u8, width as u8, end + width);
        }
        let steps = steps.min(MAX_STEPS);
        let scale = (steps + 1) as f32 / (end << CELL_BITS) as f32;
        Self {
            evening: Some(Evening { starts, widths, scale }),
            steps,
            ..self.with_steps(MAX_STEPS)
        }
    }

    pub(crate) fn steps(&self) -> u32 {
        self.steps
    }

    #[cfg(test)]
    pub(crate) fn is_bent(&self) -> bool {
        matches!(self.shape, Shape::Bent { .. })
    }

    /// Gives the places of eight keys, before any evening out.
    #[inline(always)]
    fn place_eight<S: Simd>(&self, simd: S, keys: &[K; 8]) -> u32x8<S> {
        let position: i32x8<S> = match self.shape {
            Shape::Straight { range, shift, clamp, gap } => {
                let offset = K::offsets(simd, keys, range, shift, clamp).cast_signed();
                offset.min(gap.0) + (offset - gap.1).max(0)
            }
            Shape::Bent { limit, is_upper: true, nearest } => {
                (-K::log_distances::<S, true>(simd, keys, limit) + (self.span + nearest)).max(0)
            }
            Shape::Bent { limit, is_upper: false, nearest } => {
                (K::log_distances::<S, false>(simd, keys, limit) - nearest).max(0)
            }
        };
        let place: i32x8<S> = (position.to_float::<f32x8<S>>() * self.scale).to_int();
        place.cast_unsigned().min(if self.evening.is_some() { MAX_STEPS } else { self.steps })
    }

    /// Writes the place of each key. That is never more than `steps`, whatever the key, and within
    /// the bounds never less for a greater key.
    #[inline(never)]
    pub(crate) fn place_all(&self, keys: &[K], out: &mut [u32]) {
        vectorized!(simd => self.place_by_shape(simd, keys, out))
    }

    #[inline(always)]
    fn place_by_shape<S: Simd>(self, simd: S, keys: &[K], out: &mut [u32]) {
        // Each case is spelled out, so that it gets a loop with no branch in it.
        match self.shape {
            Shape::Straight { clamp: Clamp::Needless, .. } if size_of::<K>() == 8 => {
                self.clamping(Clamp::Needless).place_each(simd, keys, out)
            }
            Shape::Straight { clamp: Clamp::HighHalf, .. } if size_of::<K>() == 8 => {
                self.clamping(Clamp::HighHalf).place_each(simd, keys, out)
            }
            Shape::Straight { .. } => self.clamping(Clamp::Whole).place_each(simd, keys, out),
            Shape::Bent { is_upper: true, .. } => self.place_each(simd, keys, out),
            Shape::Bent { is_upper: false, .. } => self.place_each(simd, keys, out),
        }
        self.even_out(simd, &mut out[..keys.len()]);
    }

    /// Gives the same ramp with another way of clamping its keys.
    #[inline(always)]
    fn clamping(mut self, how: Clamp) -> Self {
        if let Shape::Straight { clamp, .. } = &mut self.shape {
            *clamp = how;
        }
        self
    }

    #[inline(always)]
    fn place_each<S: Simd>(self, simd: S, keys: &[K], out: &mut [u32]) {
        let out = &mut out[..keys.len()];
        let Some(last) = keys.last_chunk() else {
            let padded = std::array::from_fn(|i| keys.get(i).copied().unwrap_or_default());
            return out.copy_from_slice(&self.place_eight(simd, &padded).as_slice()[..keys.len()]);
        };
        for (keys, out) in keys.as_chunks().0.iter().zip(out.as_chunks_mut().0) {
            self.place_eight(simd, keys).store_array(out);
        }
        self.place_eight(simd, last).store_slice(&mut out[keys.len() - 8..]);
    }

    /// Evens out `places` where they lie, if the ramp has an evening.
    #[inline(always)]
    fn even_out<S: Simd>(&self, simd: S, places: &mut [u32]) {
        let Some(evening) = self.evening else { return };
        let (blocks, rest) = places.as_chunks_mut::<8>();
        for places in blocks {
            evening
                .apply(simd, u32x8::load_array_ref(simd, places))
                .min(self.steps)
                .store_array(places);
        }
        if !rest.is_empty() {
            let padded = u32x8::from_fn(simd, |i| rest.get(i).copied().unwrap_or_default());
            let evened = evening.apply(simd, padded).min(self.steps);
            rest.iter_mut().zip(evened.as_slice()).for_each(|(place, &evened)| *place = evened);
        }
    }

    /// Gives the place of each key. Unlike [`place_all`](Self::place_all), it keeps the order of
    /// keys that are out of bounds.
    pub(crate) fn places(self, keys: &[K]) -> Result<Vec<u32>> {
        let mut places = buffer::filled(keys.len(), 0)?;
        self.clamping(Clamp::Whole).place_all(keys, &mut places);
        Ok(places)
    }

    /// Finds, for each key, the least key that has the same place.
    pub(crate) fn first_alike(self, keys: &[K]) -> Result<Vec<K>> {
        let places = self.places(keys)?;
        let mut firsts = buffer::collect(keys.iter().copied())?;
        for step in (0..8 * size_of::<K>()).rev().map(|power| 1_u64 << power) {
            let lower =
                |&key: &K| K::truncate(key.into().saturating_sub_unsigned(step).max(K::MIN.into()));
            let tried = buffer::collect(firsts.iter().map(lower))?;
            for (i, place) in self.places(&tried)?.into_iter().enumerate() {
                firsts[i] =
                    std::hint::select_unpredictable(place == places[i], tried[i], firsts[i]);
            }
        }
        Ok(firsts)
    }
}
