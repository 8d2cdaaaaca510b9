//! Arrow's strings, in any of their layouts, as codes.

use arrow_array::cast::AsArray;
use arrow_array::types::ArrowDictionaryKeyType;
use arrow_array::{
    Array, ArrayRef, DictionaryArray, GenericStringArray, OffsetSizeTrait,
    downcast_dictionary_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;
use pyo3::prelude::*;

use super::super::detach::detached;
use super::super::strings::{Coded, MISSING, Text, as_objects};
use crate::Result;
use crate::internal::{AT_ONCE, Numbering, buffer, pace};

/// A string view holds a string of up to this many bytes itself, after its length.
const MAX_INLINE_BYTES: usize = 12;
const VIEW_BYTES: usize = size_of::<u128>();
const UNSEEN: i32 = MISSING - 1;

/// Evaluates `$body` with `$text(row)` giving the strings of an array.
macro_rules! with_texts {
    ($array:expr, $text:ident => $body:expr) => {
        match $array.data_type() {
            DataType::Utf8 => {
                let $text = between_offsets($array.as_string::<i32>());
                $body
            }
            DataType::LargeUtf8 => {
                let $text = between_offsets($array.as_string::<i64>());
                $body
            }
            _ => {
                let $text = in_views($array.as_ref());
                $body
            }
        }
    };
}

fn between_offsets<'a, O: OffsetSizeTrait>(
    array: &'a GenericStringArray<O>,
) -> impl Fn(usize) -> Text<'a> {
    let (offsets, bytes) = (array.value_offsets(), array.value_data());
    #[inline(always)]
    move |row| {
        let (start, end) = (offsets[row].as_usize(), offsets[row + 1].as_usize());
        Text::at_start_of(&bytes[start..], end - start)
    }
}

fn in_views<'a>(array: &'a dyn Array) -> impl Fn(usize) -> Text<'a> {
    let array = array.as_string_view();
    let (views, bytes) = (&array.views()[..], array.views().inner().as_slice());
    #[inline(always)]
    move |row| {
        let view = views[row];
        let [len, _, buffer, offset] =
            [0, 1, 2, 3].map(|word| (view >> (32 * word)) as u32 as usize);
        match len <= MAX_INLINE_BYTES {
            true => Text::at_start_of(&bytes[VIEW_BYTES * (row + 1) - MAX_INLINE_BYTES..], len),
            false => Text::at_start_of(&array.data_buffers()[buffer][offset..], len),
        }
    }
}

/// Writes the number of each of `rows`, unless it is null.
fn number_rows<'a>(
    numbering: &mut Numbering<Text<'a>>,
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
            numbering.number(texts, numbers)?;
            continue;
        };
        let mut len = 0;
        for (place, row) in (0..numbers.len()).zip(&mut rows).filter(|&(_, row)| nulls.is_valid(row)) {
            (texts[len], places[len]) = (text(row), place);
            len += 1;
        }
        numbering.number(&texts[..len], &mut found)?;
        numbers.fill(MISSING);
        places[..len].iter().zip(found).for_each(|(&place, number)| numbers[place] = number);
    });
    Ok(())
}

/// The numbers of a dictionary's entries. Only those that occur are ever read.
#[derive(Default)]
struct Entries<'a> {
    strings: Option<&'a ArrayRef>,
    numbers: Vec<i32>,
}

impl<'a> Entries<'a> {
    fn number_chunk<K: ArrowDictionaryKeyType>(
        &mut self,
        numbering: &mut Numbering<Text<'a>>,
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
        number_rows(numbering, strings, new.iter().copied(), &mut found)?;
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

pub(super) fn coded<'py>(
    py: Python<'py>,
    chunks: &[ArrayRef],
    rows: usize,
) -> PyResult<Coded<'py>> {
    let (codes, distinct) = detached(py, rows, || {
        let (mut numbering, mut entries) = (Numbering::default(), Entries::default());
        let mut numbers = buffer::filled(rows, 0)?;
        let mut rest = &mut numbers[..];
        for chunk in chunks {
            let own = rest.split_off_mut(..chunk.len()).unwrap_or_default();
            downcast_dictionary_array!(
                chunk => entries.number_chunk(&mut numbering, chunk, own),
                _ => number_rows(&mut numbering, chunk, 0..chunk.len(), own)
            )?;
        }
        numbering.rank(&mut numbers).map(|distinct| (numbers, distinct))
    })??;
    as_objects(py, codes, &distinct)
}
