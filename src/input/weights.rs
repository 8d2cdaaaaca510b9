//! Sample weights: checked once, then read as `f64`.

use super::values::{self, read_floats};
use crate::base::array::{Array, Pick};
use crate::base::error::{Error, Result};
use crate::kernel::cpu::vectorized;

/// Weights that could overflow a sum are multiplied by this power of two. That rounds only
/// weights below 1e-287, which are then 570 decades below the largest.
pub(crate) const SHRINK: f64 = 1.0 / (1_u128 << 70) as f64;
/// Below this, even 2^64 weights sum to a finite number.
pub(crate) const SAFE_WEIGHT: f64 = f64::MAX * SHRINK;

#[derive(Clone, Copy)]
pub(crate) struct Weights<'a> {
    pub(super) array: Array<'a>,
    /// How many rows in a row share each weight.
    repeat: usize,
    /// The greatest magnitude, which is not finite if any weight is not.
    pub(crate) largest: f64,
    pub(crate) has_negative: bool,
}

impl<'a> Weights<'a> {
    /// Looks the weights over without judging them, since not every path goes on to use them.
    pub(crate) fn survey(array: Array<'a>) -> Result<Self> {
        // As integers, magnitudes order with NaN on top.
        let (mut largest, mut negative) = (0, 0);
        values::for_floats(&array, |block| {
            (largest, negative) = vectorized!(_ => block.iter().fold((largest, negative), |(most, any), &weight| {
                (most.max(weight.abs().to_bits().cast_signed()), any | -i64::from(weight < 0.0))
            }));
        })?;
        Ok(Self {
            array,
            repeat: 1,
            largest: f64::from_bits(largest.cast_unsigned()),
            has_negative: negative != 0,
        })
    }

    pub(crate) fn finite(&self) -> Result<()> {
        if self.largest.is_finite() {
            return Ok(());
        }
        values::finite(&self.array, "sample_weight").and(Err(Error::InputChanged))
    }

    /// The checks that scikit-learn makes before it draws a curve.
    pub(crate) fn check(&self) -> Result<()> {
        self.finite()?;
        if self.largest == 0.0 { Err(Error::AllWeightsZero) } else { Ok(()) }
    }

    /// What `read` multiplies each weight by.
    pub(crate) fn scale(&self) -> f64 {
        if self.largest > SAFE_WEIGHT { SHRINK } else { 1.0 }
    }

    pub(crate) fn repeated(self, repeat: usize) -> Self {
        Self { repeat, ..self }
    }

    pub(crate) fn read(&self, pick: Pick, out: &mut [f64]) {
        match pick {
            Pick::From(start) if self.repeat > 1 => {
                let rows: Vec<usize> =
                    (start..start + out.len()).map(|cell| cell / self.repeat).collect();
                read_floats(&self.array, Pick::At(&rows), out);
            }
            _ => read_floats(&self.array, pick, out),
        }
        if self.scale() != 1.0 {
            out.iter_mut().for_each(|weight| *weight *= SHRINK);
        }
    }
}
