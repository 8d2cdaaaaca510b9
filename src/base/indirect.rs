//! Rows that do not lie at even steps: those that a mask keeps, and those of several chunks. An
//! [`Array`](super::array::Array) reads through either, so no call has to copy its input for them.

use std::ops::Range;

use crate::base::buffer;
use crate::base::error::Result;

/// A kept row is listed by its place in a stretch of this many rows, which takes two bytes.
const STRETCH: usize = 1 << u16::BITS;

/// Some of the rows, ascending.
#[derive(Debug, Default)]
pub(crate) struct Kept {
    /// Each kept row's place in its stretch. It names a row below `all`.
    places: Vec<u16>,
    /// For each whole stretch, how many rows are kept up to its end.
    ends: Vec<usize>,
    all: usize,
}

impl Kept {
    /// With room for `rows`. Pages that stay untouched cost nothing.
    pub(crate) fn with_capacity(rows: usize) -> Result<Self> {
        let (places, ends) = (buffer::with_capacity(rows)?, buffer::with_capacity(rows / STRETCH)?);
        Ok(Self { places, ends, all: 0 })
    }

    /// Takes the next rows, and keeps those that are marked 1. They are all in one stretch.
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

    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    /// How many rows there are, kept or not.
    pub(crate) fn all(&self) -> usize {
        self.all
    }

    /// The first row of the stretch of kept row number `kept`, and the places there from that one on.
    #[inline]
    pub(super) fn rest_of_stretch(&self, kept: usize) -> (usize, &[u16]) {
        let stretch = self.ends.partition_point(|&end| end <= kept);
        (
            stretch * STRETCH,
            &self.places[kept..self.ends.get(stretch).copied().unwrap_or(self.len())],
        )
    }

    /// The position of a kept row among all.
    #[inline]
    pub(crate) fn row(&self, kept: usize) -> usize {
        let (first, places) = self.rest_of_stretch(kept);
        first + usize::from(places[0])
    }
}

/// Blocks of rows that are laid out alike.
#[derive(Debug)]
pub(crate) struct Chunks {
    /// Each chunk's rows among all, and where its first lies. They follow each other from row 0.
    pub(super) list: Vec<(Range<usize>, *const u8)>,
}

impl Chunks {
    /// The chunk that holds `row`.
    #[inline]
    pub(super) fn of_row(&self, row: usize) -> &(Range<usize>, *const u8) {
        &self.list[self.list.partition_point(|(rows, _)| rows.end <= row)]
    }
}
