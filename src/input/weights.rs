//! Sample weights: checked once, then read as `f64`.

use super::values::{self, read_floats};
use crate::base::array::{Array, Pick};
use crate::base::error::{Argument, Error, Result};
use crate::base::scale::WeightScale;
use crate::kernel::cpu::vectorized;
use crate::kernel::payload::{Payloads, Weight};

#[derive(Clone, Copy)]
pub(crate) struct Weights<'a> {
    pub(super) array: Array<'a>,
    /// How many consecutive rows share each weight.
    repeat: usize,
    /// The greatest magnitude, which is not finite if any weight is not.
    pub(crate) largest: f64,
    pub(crate) has_negative: bool,
}

impl<'a> Weights<'a> {
    /// Finds their range but refuses nothing, since not every path goes on to use them.
    pub(crate) fn measure(array: Array<'a>) -> Result<Self> {
        // Compared by their bits, magnitudes keep their order and NaN is the greatest.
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
        values::finite(&self.array, Argument::SampleWeight).and(Err(Error::InputChanged))
    }

    /// The checks that scikit-learn makes before it draws a curve.
    pub(crate) fn check(&self) -> Result<()> {
        self.finite()?;
        if self.largest == 0.0 { Err(Error::AllWeightsZero) } else { Ok(()) }
    }

    pub(crate) fn not_negative(&self) -> Result<()> {
        if self.has_negative { Err(Error::NegativeWeight) } else { Ok(()) }
    }

    /// The scale in which `read` gives them.
    pub(crate) fn scale(&self) -> WeightScale {
        WeightScale::for_weights_up_to(self.largest)
    }

    /// The largest, as `read` gives it.
    pub(crate) fn largest_stored(&self) -> f64 {
        self.scale().stored(self.largest)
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
        if let scale @ WeightScale::Shrunk = self.scale() {
            out.iter_mut().for_each(|weight| *weight = scale.stored(*weight));
        }
    }
}

impl Payloads<Weight> for Weights<'_> {
    fn read_payloads(&self, start: usize, out: &mut [Weight]) -> Result<()> {
        self.read(Pick::From(start), out);
        Ok(())
    }
}
