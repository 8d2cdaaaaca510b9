//! Arrow's decimals and 128-bit integers. A column of them is stored as integers that share one scale,
//! so its values sort as those integers do.

use std::io::Write;

use arrow_array::{Array, ArrayRef};
use arrow_buffer::{ArrowNativeType, i256};
use arrow_schema::{DataType, Field};
use pyo3::prelude::*;

use super::super::detach::detached;
use super::super::results::{Object, array};
use super::import::UNSIGNED_128;
use crate::Result;
use crate::internal::{buffer, collect_paced, in_stretches};

/// Integers below this have at most 15 digits. No two such decimals have the same nearest float, and
/// each float prints as its decimal.
const SURE_LIMIT: u64 = 10_u64.pow(f64::DIGITS);
/// The greatest power of ten that a float holds exactly. Dividing by it rounds only once.
const MAX_EXACT_POWER: i32 = 22;

/// A column of decimals, which Python can ask for as integers, as floats or as ranks.
#[pyclass(frozen, module = "rocauc._core")]
pub(in crate::python) struct Decimals {
    chunks: Vec<ArrayRef>,
    /// Whether each row is to be read as zero, whatever it stores. It is empty if no row is.
    skipped: Vec<bool>,
    /// Whether the column is really of unsigned 128-bit integers, for which Arrow has no type.
    is_unsigned: bool,
    /// A value is its integer divided by ten to this power.
    #[pyo3(get)]
    scale: i32,
}

impl Decimals {
    pub(super) fn new(field: &Field, chunks: Vec<ArrayRef>, skipped: Vec<bool>) -> Self {
        use DataType::{Decimal32, Decimal64, Decimal128, Decimal256};
        let (Decimal32(_, scale)
        | Decimal64(_, scale)
        | Decimal128(_, scale)
        | Decimal256(_, scale)) = *field.data_type()
        else {
            unreachable!("they are decimals")
        };
        Self {
            chunks,
            skipped,
            is_unsigned: field.metadata().contains_key(UNSIGNED_128),
            scale: scale.into(),
        }
    }

    fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum()
    }

    /// Applies `convert` to each row's integer. It returns a value, and whether that value is exact.
    /// Returns all the values, and whether all were exact.
    #[inline(always)]
    fn map<T: Copy + Send>(
        &self,
        py: Python,
        convert: impl Fn(i256) -> (T, bool) + Sync,
    ) -> PyResult<(Vec<T>, bool)> {
        let all = || {
            let mut out = (buffer::with_capacity(self.len())?, true);
            for chunk in &self.chunks {
                let (out, convert) = (&mut out, &convert);
                match chunk.data_type().primitive_width() {
                    Some(4) => self.append(chunk, out, |v: i32| convert(i256::from_i128(v.into()))),
                    Some(8) => self.append(chunk, out, |v: i64| convert(i256::from_i128(v.into()))),
                    Some(16) if self.is_unsigned => {
                        self.append(chunk, out, |v: u128| convert(i256::from_parts(v, 0)))
                    }
                    Some(16) => self.append(chunk, out, |v: i128| convert(i256::from_i128(v))),
                    _ => self.append(chunk, out, convert),
                }?;
            }
            Result::Ok(out)
        };
        Ok(detached(py, self.len(), all)??)
    }

    /// Does the work of `map` for one chunk, whose integers have type `V`: appends their values to
    /// `out`, and clears `is_exact` if any is not exact.
    #[inline(always)]
    fn append<V: ArrowNativeType, T>(
        &self,
        chunk: &ArrayRef,
        (out, is_exact): &mut (Vec<T>, bool),
        convert: impl Fn(V) -> (T, bool),
    ) -> Result<()> {
        let data = chunk.to_data();
        let (values, skipped) =
            (data.buffer::<V>(0), self.skipped.get(out.len()..).unwrap_or_default());
        in_stretches(0..chunk.len(), |rows| {
            let mut all = true;
            out.extend(values[rows.clone()].iter().zip(rows).map(|(&value, row)| {
                let (made, exact) =
                    convert(if skipped.get(row) == Some(&true) { V::default() } else { value });
                all &= exact;
                made
            }));
            *is_exact &= all;
            Ok(())
        })
    }

    /// Returns the float nearest to the decimal that `integer` stands for, and whether the float's
    /// shortest text has the same digits as the decimal.
    fn nearest(&self, integer: i256) -> (f64, bool) {
        let (mut small, fits) = to_i64(integer);
        let mut scale = self.scale;
        while fits && small.unsigned_abs() >= SURE_LIMIT && small % 10 == 0 {
            (small, scale) = (small / 10, scale - 1);
        }
        if fits && small.unsigned_abs() < SURE_LIMIT && (0..=MAX_EXACT_POWER).contains(&scale) {
            return (small as f64 / power_of_ten(scale), true);
        }
        let mut room = [[0; MAX_TEXT_BYTES]; 2];
        let [decimal, printed] = &mut room;
        let decimal = format_into(decimal, format_args!("{integer}e{}", -self.scale));
        let float: f64 = decimal.parse().expect("that is a number");
        (float, digits(decimal).eq(digits(format_into(printed, format_args!("{float:e}")))))
    }
}

/// This is room for the 77 digits of a 256-bit integer, a sign and an exponent.
const MAX_TEXT_BYTES: usize = 96;

/// Formats `text` into `room`, without allocating, and returns the part that was written.
fn format_into<'a>(room: &'a mut [u8; MAX_TEXT_BYTES], text: std::fmt::Arguments) -> &'a str {
    let mut rest = &mut room[..];
    rest.write_fmt(text).expect("there is room");
    let len = MAX_TEXT_BYTES - rest.len();
    str::from_utf8(&room[..len]).expect("it is text")
}

/// Iterates over the significant digits of a number that is written with an exponent.
fn digits(number: &str) -> impl Iterator<Item = u8> {
    let mantissa = number.split('e').next().unwrap_or_default();
    mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit)
}

/// Returns ten to the power `exponent`, which is exact for exponents from 0 to [`MAX_EXACT_POWER`].
fn power_of_ten(exponent: i32) -> f64 {
    (0..exponent).fold(1.0, |power, _| power * 10.0)
}

/// Returns the low 64 bits of `integer`, and whether they hold its whole value.
#[inline(always)]
fn to_i64(integer: i256) -> (i64, bool) {
    let low = integer.as_i128() as i64;
    (low, i256::from_i128(low.into()) == integer)
}

#[pymethods]
impl Decimals {
    /// Returns the unscaled integers as an int64 array, or `None` if any does not fit.
    fn integers<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let (integers, fit) = self.map(py, to_i64)?;
        Ok(fit.then(|| array(py, integers)))
    }

    /// Returns an array of the nearest floats, and whether every one of them prints as its decimal.
    fn floats<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, bool)> {
        let divisor = power_of_ten(self.scale);
        let is_plain = (0..=MAX_EXACT_POWER).contains(&self.scale);
        let (floats, are_twins) = self.map(
            py,
            #[inline(always)]
            |integer| match to_i64(integer) {
                (small, true) if is_plain && small.unsigned_abs() < SURE_LIMIT => {
                    (small as f64 / divisor, true)
                }
                _ => self.nearest(integer),
            },
        )?;
        Ok((array(py, floats), are_twins))
    }

    /// Returns two arrays: each row's rank among the distinct values, and for each rank one row that
    /// has it.
    fn ranks<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let (integers, _) = self.map(py, |integer| (integer, true))?;
        let (ranks, rows) = detached(py, self.len(), || {
            let mut sorted = collect_paced(integers.len(), |row| (integers[row], row))?;
            sorted.sort_unstable_by_key(|&(integer, _)| integer);
            let (mut ranks, mut rows) = (buffer::filled(sorted.len(), 0)?, Vec::new());
            for ties in sorted.chunk_by(|a, b| a.0 == b.0) {
                ties.iter().for_each(|&(_, row)| ranks[row] = rows.len().cast_signed());
                buffer::push(&mut rows, ties[0].1.cast_signed())?;
            }
            Result::Ok((ranks, rows))
        })??;
        Ok((array(py, ranks), array(py, rows)))
    }

    /// Returns the unscaled integers of `rows`, written in base ten.
    fn texts(&self, py: Python, rows: Vec<usize>) -> PyResult<Vec<String>> {
        let (integers, _) = self.map(py, |integer| (integer, true))?;
        Ok(buffer::collect(rows.iter().map(|&row| integers[row].to_string()))?)
    }
}
