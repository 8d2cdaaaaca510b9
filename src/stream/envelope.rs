//! What every stored format shares: a name, a version, little-endian fields and a checksum.

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::in_stretches;

/// One kind of stored bytes, such as an accumulator's or a summary's.
pub(super) struct Format {
    /// The six bytes that the format begins with.
    pub(super) magic: &'static [u8; 6],
    /// The version that is written. Every earlier one is read too.
    pub(super) version: u16,
    /// The name that error messages give to the thing stored.
    pub(super) noun: &'static str,
}

impl Format {
    /// Gives the magic bytes and the version, to which the body is then appended.
    pub(super) fn begin(&self) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes()].concat()
    }

    /// Checks the magic bytes, the version and the checksum, and gives a reader of the body.
    pub(super) fn open<'a>(&'static self, bytes: &'a [u8]) -> Result<Reader<'a>> {
        let Self { magic, version: newest, noun } = *self;
        if !bytes.starts_with(&magic[..magic.len().min(bytes.len())]) {
            return Err(Error::Format(format!("These bytes are not a rocauc {noun}.")));
        }
        let mut reader = Reader { rest: bytes, format: self, version: 0 };
        reader.take(magic.len())?;
        let version = u16::from_le_bytes(reader.array()?);
        if version > newest {
            return Err(Error::Format(format!(
                "The {noun}'s bytes are in format version {version}, and this release reads up to {newest}. Upgrade rocauc."
            )));
        }
        let (body, checksum) = reader.rest.split_last_chunk().ok_or_else(|| reader.cut_short())?;
        let covered = &bytes[..bytes.len() - checksum.len()];
        if checksum_of(covered)? != u32::from_le_bytes(*checksum) || version == 0 {
            return Err(
                reader.damaged("the checksum does not match, so they were changed or cut short")
            );
        }
        Ok(Reader { rest: body, version, ..reader })
    }
}

fn checksum_of(bytes: &[u8]) -> Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    in_stretches(0..bytes.len(), |stretch| {
        hasher.update(&bytes[stretch]);
        Ok(())
    })?;
    Ok(hasher.finalize())
}

/// Appends the checksum.
pub(super) fn seal(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let checksum = checksum_of(&bytes)?;
    buffer::extend(&mut bytes, &checksum.to_le_bytes()).map(|()| bytes)
}

/// Gives the byte that stands for `value`, which is its position in `table`.
pub(super) fn code_of<T: PartialEq>(table: &[T], value: &T) -> u8 {
    table.iter().position(|entry| entry == value).expect("the table has every value") as u8
}

/// Reads the fields of a body in turn, and refuses to read past its end.
pub(super) struct Reader<'a> {
    rest: &'a [u8],
    format: &'static Format,
    pub(super) version: u16,
}

impl<'a> Reader<'a> {
    /// Makes the error for bytes in which `what` is wrong.
    pub(super) fn damaged(&self, what: &str) -> Error {
        Error::Format(format!("The {}'s bytes are damaged: {what}.", self.format.noun))
    }

    fn cut_short(&self) -> Error {
        self.damaged("they are cut short")
    }

    /// Ends the reading. It fails if bytes are left over, or the caller found what it read inconsistent.
    pub(super) fn finish(self, is_consistent: bool) -> Result<()> {
        match self.rest.is_empty() && is_consistent {
            true => Ok(()),
            false => Err(self.damaged("the counts do not add up")),
        }
    }

    pub(super) fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(|| self.cut_short())
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| self.cut_short())
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    /// Reads a byte that [`code_of`] gave, and gives its entry of `table`.
    pub(super) fn coded<T: Copy>(&mut self, table: &[T]) -> Result<T> {
        table
            .get(usize::from(self.byte()?))
            .copied()
            .ok_or_else(|| self.damaged("a code is unknown"))
    }

    pub(super) fn flag(&mut self) -> Result<bool> {
        self.coded(&[false, true])
    }

    /// Reads a count, and gives the bytes of that many items of `size` bytes. Only bytes that are really
    /// there come back, so no allocation is sized by the count alone.
    pub(super) fn list(&mut self, size: usize) -> Result<&'a [u8]> {
        let count = usize::try_from(u64::from_le_bytes(self.array()?)).ok();
        self.take(count.and_then(|count| count.checked_mul(size)).ok_or_else(|| self.cut_short())?)
    }
}
