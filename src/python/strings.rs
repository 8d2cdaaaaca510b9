//! Factorizes a column of strings. Each row gets a *code*: its string's rank among the distinct strings.
//! A Python object is made only for each distinct string, and not for each row.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::results::{Object, array};
use crate::internal::{AT_ONCE, Factorizer, buffer, prefetch};

/// Signal handlers run once per this many rows. Hashing that many strings takes some hundredths of a
/// second.
const ROWS_PER_SIGNAL_CHECK: usize = 1 << 20;
/// The code of a null.
pub(super) const MISSING: i32 = -1;

/// A factorized column, as two NumPy arrays: each row's code, and the distinct strings in sorted order.
pub(super) type Coded<'py> = (Object<'py>, Object<'py>);

/// A borrowed string or byte string. Strings are UTF-8, whose bytes sort as Python's strings do. Most
/// labels and ids are short, and those are hashed and compared as one 128-bit number, with no branch on
/// their length.
#[derive(Clone, Copy, Default)]
pub(super) struct Text<'a> {
    /// The 128-bit number that stands for the string, high half first. From the top it holds up to 15
    /// leading bytes, padded with zeros, and then one byte of length, capped at `LONG`.
    head: [u64; 2],
    bytes: &'a [u8],
}

/// A string of at least this many bytes does not fit in its `head`.
const LONG: usize = size_of::<u128>();

impl<'a> Text<'a> {
    /// Views the first `len` bytes of `buffer`. Pass a buffer that runs on past the string if there is
    /// one, so that the head can be loaded in one piece.
    #[inline(always)]
    pub(super) fn at_start_of(buffer: &'a [u8], len: usize) -> Self {
        /// For each length, a mask of the head's bits that belong to the string.
        const KEPT_BITS: [u128; LONG + 1] = {
            let (mut masks, mut len) = ([u128::MAX << 8; LONG + 1], 0);
            while len < LONG {
                masks[len] = !(u128::MAX >> (8 * len));
                len += 1;
            }
            masks
        };
        let first = buffer.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; LONG];
            padded[..buffer.len()].copy_from_slice(buffer);
            padded
        });
        let head = u128::from_be_bytes(first) & KEPT_BITS[len.min(LONG)] | len.min(LONG) as u128;
        Self { head: [(head >> 64) as u64, head as u64], bytes: &buffer[..len] }
    }

    #[inline(always)]
    fn is_long(&self) -> bool {
        self.bytes.len() >= LONG
    }
}

impl Hash for Text<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_long() {
            return state.write(self.bytes);
        }
        state.write_u64(self.head[0]);
        state.write_u64(self.head[1]);
    }
}

impl PartialEq for Text<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && (!self.is_long() || self.bytes == other.bytes)
    }
}

impl Eq for Text<'_> {}

impl Ord for Text<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let number = |text: &Self| u128::from(text.head[0]) << 64 | u128::from(text.head[1]);
        number(self).cmp(&number(other)).then_with(|| self.bytes.cmp(other.bytes))
    }
}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Builds the NumPy arrays of a factorized column. `object` makes the Python object for each distinct
/// string.
pub(super) fn as_objects<'py>(
    py: Python<'py>,
    codes: Vec<i32>,
    distinct: &[Text],
    object: impl Fn(&[u8]) -> PyResult<Object<'py>>,
) -> PyResult<Coded<'py>> {
    let mut objects = buffer::with_capacity(distinct.len())?;
    for (i, text) in distinct.iter().enumerate() {
        check_signals_at(py, i)?;
        // A short string is read from its head, which is in the cache. Its bytes may be anywhere in the
        // column.
        let head = text.head.map(u64::to_be_bytes);
        let bytes = head.as_flattened()[..LONG - 1].get(..text.bytes.len()).unwrap_or(text.bytes);
        objects.push(object(bytes)?.unbind());
    }
    Ok((codes_array(py, codes, distinct.len())?, array(py, objects)))
}

/// Turns `codes` into a NumPy array: of int8 if there are few `distinct` strings, which every later
/// pass reads faster, and otherwise of int32.
fn codes_array(py: Python<'_>, codes: Vec<i32>, distinct: usize) -> PyResult<Object<'_>> {
    /// This is below `i8::MAX` with room to spare, since the Python layer may add to the codes.
    const MAX_IN_A_BYTE: usize = 100;
    Ok(match distinct <= MAX_IN_A_BYTE {
        true => array(py, buffer::collect(codes.into_iter().map(|code| code as i8))?),
        false => array(py, codes),
    })
}

/// Runs Python's signal handlers if `row` is a multiple of [`ROWS_PER_SIGNAL_CHECK`].
#[inline(always)]
fn check_signals_at(py: Python, row: usize) -> PyResult<()> {
    if row.is_multiple_of(ROWS_PER_SIGNAL_CHECK) { py.check_signals() } else { Ok(()) }
}

/// Factorizes NumPy's fixed-width strings, given as `width` code points per row. Returns each row's
/// code and, in place of the distinct strings, one row at which each occurs.
#[pyfunction]
pub(super) fn code_fixed_strings<'py>(
    points: PyReadonlyArray1<'py, u32>,
    width: usize,
) -> PyResult<Coded<'py>> {
    let (py, points, width) = (points.py(), points.as_slice()?, width.max(1));
    let (mut factorizer, mut codes) =
        (Factorizer::default(), buffer::filled(points.len() / width, 0)?);
    let mut strings = Vec::new();
    for (block, (points, codes)) in
        points.chunks(AT_ONCE * width).zip(codes.chunks_mut(AT_ONCE)).enumerate()
    {
        check_signals_at(py, block * AT_ONCE)?;
        strings.clear();
        strings.extend(points.chunks_exact(width));
        factorizer.encode(&strings, codes)?;
    }
    let row =
        |string: &[u32]| (string.as_ptr().addr() - points.as_ptr().addr()) / size_of_val(string);
    let rows = buffer::collect(factorizer.rank(&mut codes)?.into_iter().map(row))?;
    Ok((codes_array(py, codes, rows.len())?, array(py, rows)))
}

/// Factorizes a NumPy array of objects. Returns `None` unless each is exactly a `str`, and valid
/// Unicode.
#[pyfunction]
pub(super) fn code_objects<'py>(
    objects: &Bound<'py, PyArray1<Py<PyAny>>>,
) -> PyResult<Option<Coded<'py>>> {
    /// The size of a cache from an object's address to its number. Rows often share a few objects,
    /// which then need no hashing.
    const RECENT: usize = 256;
    /// Python aligns its objects to this, so the lower bits of an address say nothing.
    const ALIGNMENT: usize = 16;
    // The strings are borrowed below. A private copy of the array owns a reference to each, so neither
    // another thread nor a signal handler can free one by writing to the caller's array.
    let py = objects.py();
    let objects: PyReadonlyArray1<Py<PyAny>> = objects.call_method0("copy")?.extract()?;
    let (objects, mut recent) = (objects.as_slice()?, [(0, 0); RECENT]);
    let (mut factorizer, mut codes) = (Factorizer::default(), buffer::filled(objects.len(), 0)?);
    let (mut texts, mut rows, mut numbers) =
        ([Text::default(); AT_ONCE], [0; AT_ONCE], [0; AT_ONCE]);
    for (block, (objects, codes)) in
        objects.chunks(AT_ONCE).zip(codes.chunks_mut(AT_ONCE)).enumerate()
    {
        check_signals_at(py, block * AT_ONCE)?;
        let address = |row: usize| objects[row].as_ptr().addr();
        let mut unknown = 0;
        for (row, code) in codes.iter_mut().enumerate() {
            let known = recent[address(row) / ALIGNMENT % RECENT];
            (*code, rows[unknown]) = (known.1, row);
            unknown += usize::from(known.0 != address(row));
            prefetch(objects[row].as_ptr());
        }
        for (text, &row) in texts.iter_mut().zip(&rows[..unknown]) {
            let string = objects[row].bind(py).cast_exact::<PyString>().ok();
            let Some(string) = string.and_then(|string| string.to_str().ok()) else {
                return Ok(None);
            };
            *text = Text::at_start_of(string.as_bytes(), string.len());
        }
        factorizer.encode(&texts[..unknown], &mut numbers)?;
        for (&row, &number) in rows[..unknown].iter().zip(&numbers) {
            (codes[row], recent[address(row) / ALIGNMENT % RECENT]) =
                (number, (address(row), number));
        }
    }
    let distinct = factorizer.rank(&mut codes)?;
    as_objects(py, codes, &distinct, |bytes| PyString::from_bytes(py, bytes).map(Bound::into_any))
        .map(Some)
}
