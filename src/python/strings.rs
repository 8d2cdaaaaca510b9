//! Strings as *codes*, their ranks among the distinct ones, with no Python object made for a row.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::results::{Object, array};
use crate::internal::{AT_ONCE, Numbering, buffer, prefetch};

/// Hashing this many strings takes some hundredths of a second.
const ROWS_PER_SIGNAL_CHECK: usize = 1 << 20;
/// The code of a null.
pub(super) const MISSING: i32 = -1;

/// Each row's code, and the distinct strings.
pub(super) type Coded<'py> = (Object<'py>, Object<'py>);

/// Any bytes, or UTF-8, whose bytes order as Python's strings do. Most labels and ids are short.
/// They are hashed and compared as one number, with no branch on their length.
#[derive(Clone, Copy, Default)]
pub(super) struct Text<'a> {
    /// The first bytes from the high end, then zeros, and in the last byte the length or `LONG`.
    head: [u64; 2],
    bytes: &'a [u8],
}

const LONG: usize = size_of::<u128>();

impl<'a> Text<'a> {
    /// The first `len` bytes.
    #[inline(always)]
    pub(super) fn at_start_of(buffer: &'a [u8], len: usize) -> Self {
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

pub(super) fn as_objects<'py>(
    py: Python<'py>,
    codes: Vec<i32>,
    distinct: &[Text],
    object: impl Fn(&[u8]) -> PyResult<Object<'py>>,
) -> PyResult<Coded<'py>> {
    let mut objects = buffer::with_capacity(distinct.len())?;
    for (i, text) in distinct.iter().enumerate() {
        pause(py, i)?;
        // The head is at hand, and the bytes may be anywhere in the column.
        let head = text.head.map(u64::to_be_bytes);
        let bytes = head.as_flattened()[..LONG - 1].get(..text.bytes.len()).unwrap_or(text.bytes);
        objects.push(object(bytes)?.unbind());
    }
    Ok((narrowed(py, codes, distinct.len())?, array(py, objects)))
}

/// Few codes take a byte each, which every later pass reads faster.
fn narrowed(py: Python<'_>, codes: Vec<i32>, distinct: usize) -> PyResult<Object<'_>> {
    /// With room to spare, since Python shifts them.
    const MAX_IN_A_BYTE: usize = 100;
    Ok(match distinct <= MAX_IN_A_BYTE {
        true => array(py, buffer::collect(codes.into_iter().map(|code| code as i8))?),
        false => array(py, codes),
    })
}

#[inline(always)]
fn pause(py: Python, row: usize) -> PyResult<()> {
    if row.is_multiple_of(ROWS_PER_SIGNAL_CHECK) { py.check_signals() } else { Ok(()) }
}

/// NumPy's strings of `width` code points each. In place of the distinct ones it gives a row of each.
#[pyfunction]
pub(super) fn code_fixed_strings<'py>(
    points: PyReadonlyArray1<'py, u32>,
    width: usize,
) -> PyResult<Coded<'py>> {
    let (py, points, width) = (points.py(), points.as_slice()?, width.max(1));
    let (mut numbering, mut codes) =
        (Numbering::default(), buffer::filled(points.len() / width, 0)?);
    let mut strings = Vec::new();
    for (block, (points, codes)) in
        points.chunks(AT_ONCE * width).zip(codes.chunks_mut(AT_ONCE)).enumerate()
    {
        pause(py, block * AT_ONCE)?;
        strings.clear();
        strings.extend(points.chunks_exact(width));
        numbering.number(&strings, codes)?;
    }
    let row =
        |string: &[u32]| (string.as_ptr().addr() - points.as_ptr().addr()) / size_of_val(string);
    let rows = buffer::collect(numbering.rank(&mut codes)?.into_iter().map(row))?;
    Ok((narrowed(py, codes, rows.len())?, array(py, rows)))
}

/// An array of objects, if each is a `str` that is valid Unicode.
#[pyfunction]
pub(super) fn code_objects<'py>(
    objects: &Bound<'py, PyArray1<Py<PyAny>>>,
) -> PyResult<Option<Coded<'py>>> {
    /// Rows often share a few objects, which are then known by their address.
    const RECENT: usize = 256;
    /// Python aligns its objects to this, so the lower bits of an address say nothing.
    const ALIGNMENT: usize = 16;
    // The strings are borrowed below. A private copy of the array owns a reference to each, so neither
    // another thread nor a signal handler can free one by writing to the caller's array.
    let py = objects.py();
    let objects: PyReadonlyArray1<Py<PyAny>> = objects.call_method0("copy")?.extract()?;
    let (objects, mut recent) = (objects.as_slice()?, [(0, 0); RECENT]);
    let (mut numbering, mut codes) = (Numbering::default(), buffer::filled(objects.len(), 0)?);
    let (mut texts, mut rows, mut numbers) =
        ([Text::default(); AT_ONCE], [0; AT_ONCE], [0; AT_ONCE]);
    for (block, (objects, codes)) in
        objects.chunks(AT_ONCE).zip(codes.chunks_mut(AT_ONCE)).enumerate()
    {
        pause(py, block * AT_ONCE)?;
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
        numbering.number(&texts[..unknown], &mut numbers)?;
        for (&row, &number) in rows[..unknown].iter().zip(&numbers) {
            (codes[row], recent[address(row) / ALIGNMENT % RECENT]) =
                (number, (address(row), number));
        }
    }
    let distinct = numbering.rank(&mut codes)?;
    as_objects(py, codes, &distinct, |bytes| PyString::from_bytes(py, bytes).map(Bound::into_any))
        .map(Some)
}
