//! Reads an array of any dtype as `f64`, and checks its values.

use crate::base::array::{Array, Pick};
use crate::base::dtype::{Dtype, Scalar, with_scalar};
use crate::base::error::{Argument, Error, Result};
use crate::kernel::{BLOCK, for_blocks, vectorized};

/// Writes the picked elements as floats. Ranks are replaced by the values that they stand for.
pub(crate) fn read_floats(array: &Array, pick: Pick, out: &mut [f64]) {
    with_scalar!(array.dtype(), T => vectorized!(_ => array.read(pick, out, T::to_f64)));
    array.resolve_ranks(out);
}

/// Calls `visit` on every value, a block at a time, in whichever order is quickest to read.
pub(crate) fn for_floats(array: &Array, mut visit: impl FnMut(&[f64])) -> Result<()> {
    let (array, _) = array.as_it_lies();
    let mut block = [0.0; BLOCK];
    for_blocks(0..array.len(), |start, len| {
        read_floats(&array, Pick::From(start), &mut block[..len]);
        visit(&block[..len]);
        Ok(())
    })
}

/// Tells whether `test` holds for any value.
pub(crate) fn any(array: &Array, test: impl Fn(f64) -> bool) -> Result<bool> {
    let mut found = false;
    for_floats(array, |block| {
        found |= vectorized!(_ => block.iter().fold(0, |hits, &value| hits | -i64::from(test(value))))
            != 0;
    })?;
    Ok(found)
}

/// Refuses an array that holds a NaN, or else one that holds an infinity. `input` names the array in
/// the refusal.
pub(crate) fn finite(array: &Array, input: Argument) -> Result<()> {
    if !array.dtype().is_float() || !any(array, |value| !value.is_finite())? {
        return Ok(());
    }
    if any(array, f64::is_nan)? {
        return Err(Error::Nan { input });
    }
    let dtype = match array.dtype() {
        // scikit-learn widens half-precision weights before it looks at them.
        Dtype::F16 if input != Argument::SampleWeight => "float16",
        Dtype::F32 => "float32",
        _ => "float64",
    };
    Err(Error::Infinite { input, dtype })
}
