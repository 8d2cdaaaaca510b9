//! A cheap, monotone map from keys to `0..=steps`, fitted to a sample.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Bounds, Key, Reach};

/// The most steps that `f32` arithmetic keeps apart.
const MAX_STEPS: u32 = (1 << 24) - 2;

/// The high halves of 64-bit keys are fine enough if they span this much: a binade of `f64`.
const MIN_HIGH_HALF_SPAN: i128 = 1 << 20;

/// Linear in the key, which for floats is about logarithmic in the score. Keys beyond the
/// sample's range go to the ends, and the empty stretch of keys around zero takes no steps.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line<K> {
    low: K,
    high: K,
    shift: u32,
    reach: Reach,
    gap: (i32, i32),
    span: i32,
    scale: f32,
    steps: u32,
}

impl<K: Key> Line<K> {
    /// `sample` is not empty, and lies within `bounds`.
    #[inline(always)]
    pub(crate) fn fit(sample: &[K], bounds: Bounds<K>, steps: u32) -> Self {
        let zero = K::default();
        let (mut least, mut most, mut below, mut above) = (K::MAX, K::MIN, K::MIN, K::MAX);
        for &key in sample {
            least = least.min(key);
            most = most.max(key);
            below = below.max(if key <= zero { key } else { K::MIN });
            above = above.min(if key > zero { key } else { K::MAX });
        }
        let wide = |key: K| i128::from(key.into());
        let gap = if least <= zero && most > zero { wide(above) - wide(below) } else { 0 };
        // Room for the keys that the sample missed.
        let margin = (wide(most) - wide(least) - gap) / 8 + 1;
        let is_near = |end: K, bound: K| (wide(end) - wide(bound)).abs() <= margin;
        let mut low = (wide(least) - margin).max(wide(bounds.0));
        let high = (wide(most) + margin).min(wide(bounds.1));
        let mut shift = (128 - (high - low).leading_zeros()).saturating_sub(30);
        let mut reach = if is_near(least, bounds.0) && is_near(most, bounds.1) {
            Reach::Inside
        } else {
            Reach::Anywhere
        };
        if (high - low - gap) >> 32 >= MIN_HIGH_HALF_SPAN {
            (low, shift, reach) = (low >> 32 << 32, shift.max(32), Reach::HighHalf);
        }
        let position = |key: i128| ((key - low) >> shift) as i32;
        let gap = match gap > 4 * margin {
            true => (position(wide(below) + margin) + 1, position(wide(above) - margin)),
            false => (0, 0),
        };
        let gap = (gap.0.min(gap.1), gap.1);
        let span = position(high) - (gap.1 - gap.0);
        let (low, high) = (K::truncate(low as i64), K::truncate(high as i64));
        Self { low, high, shift, reach, gap, span, scale: 0.0, steps: 0 }.with_steps(steps)
    }

    #[inline(always)]
    pub(crate) fn with_steps(self, steps: u32) -> Self {
        let steps = steps.min(MAX_STEPS);
        Self { scale: (steps + 1) as f32 / (self.span + 1) as f32, steps, ..self }
    }

    pub(crate) fn steps(&self) -> u32 {
        self.steps
    }

    /// Never more than `steps`, and never less for a greater key.
    #[inline(always)]
    fn place_eight<S: Simd>(&self, simd: S, keys: &[K; 8]) -> u32x8<S> {
        let position =
            K::offsets(simd, keys, (self.low, self.high), self.shift, self.reach).cast_signed();
        let position: i32x8<S> = position.min(self.gap.0) + (position - self.gap.1).max(0);
        let place: i32x8<S> = (position.to_float::<f32x8<S>>() * self.scale).to_int();
        place.cast_unsigned().min(self.steps)
    }

    #[inline(always)]
    pub(crate) fn place_all<S: Simd>(self, simd: S, keys: &[K], out: &mut [u32]) {
        // Each case is spelled out so that it gets a loop of its own.
        match self.reach {
            Reach::Inside if size_of::<K>() == 8 => {
                Self { reach: Reach::Inside, ..self }.place_each(simd, keys, out)
            }
            Reach::HighHalf if size_of::<K>() == 8 => {
                Self { reach: Reach::HighHalf, ..self }.place_each(simd, keys, out)
            }
            _ => Self { reach: Reach::Anywhere, ..self }.place_each(simd, keys, out),
        }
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

    /// As `place_all`, for keys that may be out of bounds.
    pub(crate) fn places(self, keys: &[K]) -> Result<Vec<u32>> {
        let mut places = buffer::filled(keys.len(), 0)?;
        vectorized!(simd => Self { reach: Reach::Anywhere, ..self }.place_each(simd, keys, &mut places));
        Ok(places)
    }

    /// For each key, the least key with the same place.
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
