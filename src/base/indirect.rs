//! Indexes for rows that are not all one stride apart: the rows that a mask keeps, and rows that lie in
//! several chunks. An [`Array`](super::array::Array) reads through either index, so masked or chunked
//! input is never copied.

use std::ops::Range;

use crate::base::buffer;
use crate::base::error::Result;

/// Rows are divided into *stretches* of this many, so that a row's offset within its stretch takes two
/// bytes.
const STRETCH: usize = 1 << u16::BITS;

/// The rows that a mask keeps, in ascending order, at two bytes each.
#[derive(Debug, Default)]
pub(crate) struct Kept {
    /// Each kept row's offset within its stretch. The row that it names is always below `all`.
    places: Vec<u16>,
    /// For each complete stretch, the number of rows kept in it and in all earlier ones.
    ends: Vec<usize>,
    /// The number of rows seen so far, kept or not.
    all: usize,
}

impl Kept {
    /// Creates an empty list with room for `rows` rows. Pages that stay untouched cost nothing.
    pub(crate) fn with_capacity(rows: usize) -> Result<Self> {
        let (places, ends) = (buffer::with_capacity(rows)?, buffer::with_capacity(rows / STRETCH)?);
        Ok(Self { places, ends, all: 0 })
    }

    /// Appends one row for each of `marks`, and keeps those that are marked 1. The new rows must all
    /// lie in one stretch.
    pub(crate) fn extend(&mut self, marks: &[u8]) -> Result<()> {
        let (first, before) = (self.all % STRETCH, self.places.len());
        assert!(first + marks.len() <= STRETCH);
        let room = &mut buffer::scratch(&mut self.places, before + marks.len())?[before..];
        let mut kept = 0;
        for (row, &mark) in (first..).zip(marks) {
            room[kept] = row as u16;
            kept += usize::from(mark == 1);
        }
        self.places.truncate(before + kept);
        self.all += marks.len();
        if first + marks.len() == STRETCH {
            buffer::push(&mut self.ends, self.places.len())?;
        }
        Ok(())
    }

    /// The number of rows that are kept.
    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    /// How many rows there are, kept or not.
    pub(crate) fn all(&self) -> usize {
        self.all
    }

    /// Finds the stretch that holds kept row number `kept`. Returns the stretch's first row, and the
    /// offsets of its kept rows from that one on.
    #[inline]
    pub(super) fn rest_of_stretch(&self, kept: usize) -> (usize, &[u16]) {
        let stretch = self.ends.partition_point(|&end| end <= kept);
        (
            stretch * STRETCH,
            &self.places[kept..self.ends.get(stretch).copied().unwrap_or(self.len())],
        )
    }

    /// The position of kept row number `kept` among all the rows.
    #[inline]
    pub(crate) fn row(&self, kept: usize) -> usize {
        let (first, places) = self.rest_of_stretch(kept);
        first + usize::from(places[0])
    }
}

/// The chunks of one array: separate blocks of memory that share a dtype, a width and strides.
#[derive(Debug)]
pub(crate) struct Chunks {
    /// For each chunk, the rows of the array that it holds and the address of the first. The ranges
    /// start at 0 and leave no gaps.
    pub(super) list: Vec<(Range<usize>, *const u8)>,
}

impl Chunks {
    /// The chunk that holds `row`.
    #[inline]
    pub(super) fn of_row(&self, row: usize) -> &(Range<usize>, *const u8) {
        &self.list[self.list.partition_point(|(rows, _)| rows.end <= row)]
    }
}
