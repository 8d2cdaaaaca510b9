//! A cheap, monotone map from keys to `0..=steps`, fitted to a sample.

use super::key::{Bounds, Key};

/// Adding this to a smaller `f32` leaves the rounded integer in the mantissa.
const ROUNDER: f32 = (1 << 23) as f32;

/// The most steps that `f32` arithmetic keeps apart.
pub(crate) const MAX_STEPS: u32 = (1 << 23) - 2;

/// Linear in the key, which for floats is about logarithmic in the score. Keys beyond the
/// sample's range go to the ends, and the empty stretch of keys around zero takes no steps.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line<K> {
    low: K,
    high: K,
    shift: u32,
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
        let low = (wide(least) - margin).max(wide(bounds.0));
        let high = (wide(most) + margin).min(wide(bounds.1));
        let shift = (128 - (high - low).leading_zeros()).saturating_sub(30);
        let position = |key: i128| ((key - low) >> shift) as i32;
        let gap = match gap > 4 * margin {
            true => (position(wide(below) + margin) + 1, position(wide(above) - margin)),
            false => (0, 0),
        };
        let gap = (gap.0.min(gap.1), gap.1);
        let span = position(high) - (gap.1 - gap.0);
        let (low, high) = (K::truncate(low as i64), K::truncate(high as i64));
        Self { low, high, shift, gap, span, scale: 0.0, steps: 0 }.with_steps(steps)
    }

    #[inline(always)]
    pub(crate) fn with_steps(self, steps: u32) -> Self {
        let steps = steps.min(MAX_STEPS);
        Self { scale: steps as f32 / self.span.max(1) as f32, steps, ..self }
    }

    pub(crate) fn steps(&self) -> u32 {
        self.steps
    }

    /// The number of steps at which every key has a step to itself, if there is one.
    pub(crate) fn exact_steps(&self, bounds: Bounds<K>) -> Option<u32> {
        let is_exact = self.shift == 0 && self.gap.0 == self.gap.1;
        (is_exact && (self.low, self.high) == bounds).then_some(self.span as u32)
    }

    /// Never more than `steps`, and never less for a greater key.
    #[inline(always)]
    pub(crate) fn place(&self, key: K) -> u32 {
        let position = key.max(self.low).min(self.high).steps_above(self.low, self.shift);
        let position = position.min(self.gap.0) + (position - self.gap.1).max(0);
        let rounded = (position as f32 * self.scale + ROUNDER).to_bits() - ROUNDER.to_bits();
        rounded.min(self.steps)
    }

    #[inline(always)]
    pub(crate) fn place_all(self, keys: &[K], out: &mut [u32]) {
        out.iter_mut().zip(keys).for_each(|(out, &key)| *out = self.place(key));
    }

    /// The least key with the same place as `key`.
    pub(crate) fn first_alike(&self, key: K) -> K {
        let place = self.place(key);
        let (mut low, mut high): (i64, i64) = (K::MIN.into(), key.into());
        while low < high {
            let middle = low + (high.abs_diff(low) / 2) as i64;
            if self.place(K::truncate(middle)) < place { low = middle + 1 } else { high = middle }
        }
        K::truncate(low)
    }
}
