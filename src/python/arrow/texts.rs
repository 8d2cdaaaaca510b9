//! Factorizes Arrow's strings and bytes, in any of their layouts. Each distinct value first gets a
//! *number* as it is met, and at the end the numbers are replaced by *codes*, the values' ranks.

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowDictionaryKeyType, ByteArrayType, ByteViewType};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, FixedSizeBinaryArray, GenericByteArray, GenericByteViewArray,
    downcast_dictionary_array,
};
use arrow_buffer::{ArrowNativeType, Buffer, ScalarBuffer};
use arrow_schema::DataType;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use super::super::detach::detached;
use super::super::strings::{Coded, MISSING, Text, as_objects};
use crate::Result;
use crate::internal::{AT_ONCE, Factorizer, buffer, pace};

/// A string view holds a string of up to this many bytes itself, after its length.
const MAX_INLINE_BYTES: usize = 12;
const VIEW_BYTES: usize = size_of::<u128>();
/// This marks a dictionary entry that no row has referred to yet.
const UNSEEN: i32 = MISSING - 1;

pub(super) fn is_string(kind: &DataType) -> bool {
    matches!(kind, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)
}

pub(super) fn is_binary(kind: &DataType) -> bool {
    use DataType::*;
    matches!(kind, Binary | LargeBinary | BinaryView | FixedSizeBinary(_))
}

/// Evaluates `$body` with `$text` bound to a closure that returns the [`Text`] at a row of `$array`.
/// The body is compiled once for each layout.
macro_rules! with_texts {
    ($array:expr, $text:ident => $body:expr) => {
        match StringBuffers::of($array.as_ref()) {
            StringBuffers::Offsets((offsets, bytes)) => {
                let $text = between_offsets(offsets, bytes);
                $body
            }
            StringBuffers::LargeOffsets((offsets, bytes)) => {
                let $text = between_offsets(offsets, bytes);
                $body
            }
            StringBuffers::Views((views, buffers)) => {
                let $text = in_views(views, buffers);
                $body
            }
            StringBuffers::Fixed(array) => {
                let $text = of_one_length(array);
                $body
            }
        }
    };
}

/// The buffers of an Arrow array of strings or bytes. Both kinds use the same layouts.
enum StringBuffers<'a> {
    Offsets((&'a [i32], &'a [u8])),
    LargeOffsets((&'a [i64], &'a [u8])),
    Views((&'a ScalarBuffer<u128>, &'a [Buffer])),
    Fixed(&'a FixedSizeBinaryArray),
}

impl<'a> StringBuffers<'a> {
    fn of(array: &'a dyn Array) -> Self {
        fn offsets<T: ByteArrayType>(array: &GenericByteArray<T>) -> (&[T::Offset], &[u8]) {
            (array.value_offsets(), array.value_data())
        }
        fn views<T: ByteViewType>(
            array: &GenericByteViewArray<T>,
        ) -> (&ScalarBuffer<u128>, &[Buffer]) {
            (array.views(), array.data_buffers())
        }
        match array.data_type() {
            DataType::Utf8 => Self::Offsets(offsets(array.as_string::<i32>())),
            DataType::Binary => Self::Offsets(offsets(array.as_binary::<i32>())),
            DataType::LargeUtf8 => Self::LargeOffsets(offsets(array.as_string::<i64>())),
            DataType::LargeBinary => Self::LargeOffsets(offsets(array.as_binary::<i64>())),
            DataType::Utf8View => Self::Views(views(array.as_string_view())),
            DataType::BinaryView => Self::Views(views(array.as_binary_view())),
            _ => Self::Fixed(array.as_fixed_size_binary()),
        }
    }
}

/// Returns a reader of rows for the layout in which row `i` is `bytes[offsets[i]..offsets[i + 1]]`.
fn between_offsets<'a>(
    offsets: &'a [impl ArrowNativeType],
    bytes: &'a [u8],
) -> impl Fn(usize) -> Text<'a> {
    #[inline(always)]
    move |row| {
        let (start, end) = (offsets[row].as_usize(), offsets[row + 1].as_usize());
        Text::at_start_of(&bytes[start..], end - start)
    }
}

/// Returns a reader of rows for the view layout, in which a short string lies in its view and a long
/// one in one of `buffers`.
fn in_views<'a>(
    views: &'a ScalarBuffer<u128>,
    buffers: &'a [Buffer],
) -> impl Fn(usize) -> Text<'a> {
    let (views, bytes) = (&views[..], views.inner().as_slice());
    #[inline(always)]
    move |row| {
        let view = views[row];
        let [len, _, buffer, offset] =
            [0, 1, 2, 3].map(|word| (view >> (32 * word)) as u32 as usize);
        match len <= MAX_INLINE_BYTES {
            true => Text::at_start_of(&bytes[VIEW_BYTES * (row + 1) - MAX_INLINE_BYTES..], len),
            false => Text::at_start_of(&buffers[buffer][offset..], len),
        }
    }
}

/// Returns a reader of rows for the fixed-size layout.
fn of_one_length<'a>(array: &'a FixedSizeBinaryArray) -> impl Fn(usize) -> Text<'a> {
    let (bytes, len) = (array.value_data(), array.value_length().as_usize());
    #[inline(always)]
    move |row| Text::at_start_of(&bytes[row * len..], len)
}

/// Numbers the strings at `rows`, and writes the results to `numbers` in the same order. A null gets
/// [`MISSING`].
fn number_rows<'a>(
    factorizer: &mut Factorizer<Text<'a>>,
    strings: &'a ArrayRef,
    mut rows: impl Iterator<Item = usize>,
    numbers: &mut [i32],
) -> Result<()> {
    let (mut texts, mut places, mut found) =
        ([Text::default(); AT_ONCE], [0; AT_ONCE], [0; AT_ONCE]);
    let nulls = strings.nulls().filter(|nulls| nulls.null_count() > 0);
    with_texts!(strings, text => for (block, numbers) in numbers.chunks_mut(AT_ONCE).enumerate() {
        pace(block * AT_ONCE, AT_ONCE)?;
        let Some(nulls) = nulls else {
            let texts = &mut texts[..numbers.len()];
            texts.iter_mut().zip(&mut rows).for_each(|(out, row)| *out = text(row));
            factorizer.encode(texts, numbers)?;
            continue;
        };
        let mut len = 0;
        for (place, row) in (0..numbers.len()).zip(&mut rows).filter(|&(_, row)| nulls.is_valid(row)) {
            (texts[len], places[len]) = (text(row), place);
            len += 1;
        }
        factorizer.encode(&texts[..len], &mut found)?;
        numbers.fill(MISSING);
        places[..len].iter().zip(found).for_each(|(&place, number)| numbers[place] = number);
    });
    Ok(())
}

/// The numbers of a dictionary's entries, kept from chunk to chunk while they share that dictionary.
/// Only the entries that some row refers to are ever read.
#[derive(Default)]
struct DictionaryNumbers<'a> {
    /// The dictionary of the last chunk.
    strings: Option<&'a ArrayRef>,
    /// The number of each entry, or [`UNSEEN`].
    numbers: Vec<i32>,
}

impl<'a> DictionaryNumbers<'a> {
    /// Writes the number of each row of a dictionary-encoded chunk to `numbers`. A null gets
    /// [`MISSING`].
    fn number_chunk<K: ArrowDictionaryKeyType>(
        &mut self,
        factorizer: &mut Factorizer<Text<'a>>,
        chunk: &'a DictionaryArray<K>,
        numbers: &mut [i32],
    ) -> Result<()> {
        let strings = chunk.values();
        if !self
            .strings
            .replace(strings)
            .is_some_and(|last| last.to_data().ptr_eq(&strings.to_data()))
        {
            self.numbers = buffer::filled(strings.len(), UNSEEN)?;
        }
        // A null's key may be any number.
        let (keys, known, mut new) = (chunk.keys().values(), &mut self.numbers[..], Vec::new());
        for (row, key) in keys.iter().enumerate() {
            pace(row, 1)?;
            if let Some(number @ &mut UNSEEN) = known.get_mut(key.as_usize()) {
                *number = MISSING;
                buffer::push(&mut new, key.as_usize())?;
            }
        }
        let mut found = buffer::filled(new.len(), 0)?;
        number_rows(factorizer, strings, new.iter().copied(), &mut found)?;
        new.iter().zip(found).for_each(|(&entry, number)| known[entry] = number);
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = known.get(key.as_usize()).copied().unwrap_or(MISSING);
        }
        if let Some(nulls) = chunk.keys().nulls() {
            (!nulls.inner()).set_indices().for_each(|row| numbers[row] = MISSING);
        }
        Ok(())
    }
}

/// Factorizes a column of `rows` strings or bytes, of type `kind`, whose chunks may be
/// dictionary-encoded. Returns each row's code, and the distinct values as `str` or `bytes`.
pub(super) fn coded<'py>(
    py: Python<'py>,
    kind: &DataType,
    chunks: &[ArrayRef],
    rows: usize,
) -> PyResult<Coded<'py>> {
    let (codes, distinct) = detached(py, rows, || {
        let (mut factorizer, mut entries) = (Factorizer::default(), DictionaryNumbers::default());
        let mut numbers = buffer::filled(rows, 0)?;
        let mut rest = &mut numbers[..];
        for chunk in chunks {
            let own = rest.split_off_mut(..chunk.len()).unwrap_or_default();
            downcast_dictionary_array!(
                chunk => entries.number_chunk(&mut factorizer, chunk, own),
                _ => number_rows(&mut factorizer, chunk, 0..chunk.len(), own)
            )?;
        }
        factorizer.rank(&mut numbers).map(|distinct| (numbers, distinct))
    })??;
    as_objects(py, codes, &distinct, |bytes| match is_binary(kind) {
        // `new` would panic if memory ran out.
        true => PyBytes::new_with(py, bytes.len(), |out| {
            out.copy_from_slice(bytes);
            Ok(())
        })
        .map(Bound::into_any),
        false => PyString::from_bytes(py, bytes).map(Bound::into_any),
    })
}
