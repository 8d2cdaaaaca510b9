//! Accumulators of several columns as bytes. `docs/formats.md` defines the formats, and every
//! release must go on reading every version of them.

use super::accumulator::Accumulator;
use super::classes::{MultiClassAccumulator, MultiClassSettings};
use super::columns::ColumnAccumulator;
use super::envelope::{Format, Reader, seal};
use super::format::{read_label, write_label};
use super::header::MAX_ROWS;
use super::names::ColumnNames;
use crate::base::error::Result;
use crate::base::label::Label;
use crate::base::{buffer, interrupt};

const COLUMNS: Format = Format { magic: b"ROCCOL", version: 1, noun: "column accumulator" };
const CLASSES: Format = Format { magic: b"ROCMUL", version: 1, noun: "multiclass accumulator" };
/// Both formats hold each column in this version of the format of a single accumulator.
const COLUMN_VERSION: u16 = 2;

/// Writes the number of items in 8 bytes, and then each item.
fn write_list<T>(
    out: &mut Vec<u8>,
    items: &[T],
    write: impl Fn(&mut Vec<u8>, &T) -> Result<()>,
) -> Result<()> {
    buffer::extend(out, &(items.len() as u64).to_le_bytes())?;
    items.iter().try_for_each(|item| interrupt::checkpoint().and_then(|()| write(out, item)))
}

/// Reads what `write_list` wrote. Each item takes some bytes, so a count that is too high ends in an
/// error when the bytes run out, and never sizes an allocation.
fn read_list<T>(reader: &mut Reader, read: impl Fn(&mut Reader) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    for _ in 0..u64::from_le_bytes(reader.array()?) {
        interrupt::checkpoint()?;
        buffer::push(&mut items, read(reader)?)?;
    }
    Ok(items)
}

fn write_labels(out: &mut Vec<u8>, labels: &[Label]) -> Result<()> {
    write_list(out, labels, |out, label| write_label(out, Some(label)))
}

fn read_labels(reader: &mut Reader) -> Result<Vec<Label>> {
    read_list(reader, |reader| {
        read_label(reader)?.ok_or_else(|| reader.damaged("a label is missing"))
    })
}

impl ColumnAccumulator {
    /// Writes the state in a versioned format with a checksum, the same on every platform.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = COLUMNS.begin();
        self.write(&mut out).and_then(|()| seal(out))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// The errors are those of [`Accumulator::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = COLUMNS.open(bytes)?;
        let read = Self::read(&mut reader)?;
        reader.finish(read.is_consistent()).map(|()| read)
    }

    fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        buffer::extend(out, &self.rows.to_le_bytes())?;
        self.blank.write(out)?;
        write_labels(out, self.names().unwrap_or_default())?;
        write_list(out, &self.columns, |out, column| column.write(out))
    }

    fn read(reader: &mut Reader) -> Result<Self> {
        let rows = u64::from_le_bytes(reader.array()?);
        let blank = Accumulator::read(reader, COLUMN_VERSION)?;
        let names = Some(read_labels(reader)?).filter(|names| !names.is_empty());
        let names = names.map(ColumnNames::new).transpose()?;
        let columns = read_list(reader, |reader| Accumulator::read(reader, COLUMN_VERSION))?;
        Ok(Self { blank: blank.empty_like(), columns, names, rows })
    }

    /// Whether every column is consistent, and agrees with the shared settings, row count and names.
    fn is_consistent(&self) -> bool {
        let fits = |column: &Accumulator| {
            column.is_consistent()
                && column.rows() <= self.rows
                && self.blank.header.merged(&column.header).is_ok()
        };
        self.rows <= MAX_ROWS
            && self.columns.iter().all(fits)
            && self.names().is_none_or(|names| names.len() == self.columns.len())
    }
}

impl MultiClassAccumulator {
    /// Writes the state in a versioned format with a checksum, the same on every platform.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = CLASSES.begin();
        out.extend([self.settings.from_logits, self.settings.require_probabilities].map(u8::from));
        write_labels(&mut out, &self.labels)?;
        self.classes.write(&mut out).and_then(|()| seal(out))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// The errors are those of [`Accumulator::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = CLASSES.open(bytes)?;
        let (from_logits, require_probabilities) = (reader.flag()?, reader.flag()?);
        let (labels, classes) = (read_labels(&mut reader)?, ColumnAccumulator::read(&mut reader)?);
        let mantissa_bits = classes.settings().mantissa_bits();
        let empty = Self::of_labels(
            labels,
            MultiClassSettings { from_logits, require_probabilities, mantissa_bits },
        );
        let empty = empty.map_err(|error| match error.is_refusal() {
            true => reader.damaged("the labels are impossible"),
            false => error,
        })?;
        let is_consistent = classes.is_consistent()
            && classes.settings().pos_label() == empty.classes.settings().pos_label()
            && classes.columns.len() == if classes.rows == 0 { 0 } else { empty.labels.len() };
        reader.finish(is_consistent).map(|()| Self { classes, ..empty })
    }
}
