//! Sample weights: checked once, then read as `f64`.

use super::values::{self, read_floats};
use crate::base::array::{Array, Pick};
use crate::base::error::{Argument, Error, Result};
use crate::base::scale::WeightScale;
use crate::kernel::{Payloads, Weight, vectorized};

/// An array of sample weights, with the range of its values.
#[derive(Clone, Copy)]
pub(crate) struct Weights<'a> {
    pub(super) array: Array<'a>,
    /// How many consecutive rows share each weight.
    repeat: usize,
    /// The greatest magnitude, which is not finite if any weight is not.
    pub(crate) largest: f64,
    /// Whether any weight is less than zero.
    pub(crate) has_negative: bool,
}

impl<'a> Weights<'a> {
    /// Finds the range of the weights. It refuses nothing, because some calls return before they would
    /// use the weights.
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

    /// Refuses weights that are not all finite.
    pub(crate) fn finite(&self) -> Result<()> {
        if self.largest.is_finite() {
            return Ok(());
        }
        values::finite(&self.array, Argument::SampleWeight).and(Err(Error::InputChanged))
    }

    /// Makes scikit-learn's checks for a curve: the weights must be finite, and not all zero.
    pub(crate) fn check(&self) -> Result<()> {
        self.finite()?;
        if self.largest == 0.0 { Err(Error::AllWeightsZero) } else { Ok(()) }
    }

    /// Refuses weights of which any is negative.
    pub(crate) fn not_negative(&self) -> Result<()> {
        if self.has_negative { Err(Error::NegativeWeight) } else { Ok(()) }
    }

    /// Returns the scale in which [`read`](Self::read) gives the weights.
    pub(crate) fn scale(&self) -> WeightScale {
        WeightScale::for_weights_up_to(self.largest)
    }

    /// Returns the greatest magnitude, in the scale in which [`read`](Self::read) gives the weights.
    pub(crate) fn largest_stored(&self) -> f64 {
        self.scale().stored(self.largest)
    }

    /// Returns the weights for the cells of a row-major matrix of `repeat` columns, where each cell
    /// has its row's weight.
    pub(crate) fn repeated(self, repeat: usize) -> Self {
        Self { repeat, ..self }
    }

    /// Writes the picked weights. If the largest is so great that a sum could overflow, all are scaled
    /// down. The repeats apply only to [`Pick::From`].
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
