//! Arrow's strings, in any of their layouts, as codes.

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, GenericStringArray, OffsetSizeTrait, downcast_dictionary_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;
use pyo3::prelude::*;

use super::super::detach::detached;
use super::super::strings::{Coded, MISSING, Text, as_objects};
use crate::Result;
use crate::internal::{Numbering, buffer, in_stretches};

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

/// Appends `number(row)` for each row of `chunk` that is not null.
#[inline(always)]
fn append(
    chunk: &dyn Array,
    numbers: &mut Vec<i32>,
    mut number: impl FnMut(usize) -> Result<i32>,
) -> Result<()> {
    let (before, nulls) = (numbers.len(), chunk.nulls());
    in_stretches(0..chunk.len(), |rows| {
        numbers.resize(before + rows.end, MISSING);
        for (out, row) in numbers[before + rows.start..].iter_mut().zip(rows) {
            if nulls.is_none_or(|nulls| nulls.is_valid(row)) {
                *out = number(row)?;
            }
        }
        Ok(())
    })
}

pub(super) fn coded<'py>(
    py: Python<'py>,
    chunks: &[ArrayRef],
    rows: usize,
) -> PyResult<Coded<'py>> {
    let (codes, distinct) = detached(py, rows, || {
        let (mut numbering, mut numbers) = (Numbering::default(), buffer::with_capacity(rows)?);
        // The numbers of a dictionary's entries. Only those that occur are ever read.
        let (mut known, mut last_dictionary) = (Vec::new(), None);
        for chunk in chunks {
            let Some(dictionary) = chunk.as_any_dictionary_opt() else {
                with_texts!(chunk, text => append(chunk, &mut numbers, |row| numbering.number(text(row))))?;
                continue;
            };
            let (entries, data) = (dictionary.values(), dictionary.values().to_data());
            if !last_dictionary.replace(data.clone()).is_some_and(|last| last.ptr_eq(&data)) {
                known = buffer::filled(entries.len(), UNSEEN)?;
            }
            let first_look: &mut dyn FnMut(usize) -> Result<i32> =
                &mut |entry| match entries.is_null(entry) {
                    true => Ok(MISSING),
                    false => with_texts!(entries, text => numbering.number(text(entry))),
                };
            downcast_dictionary_array!(
                chunk => {
                    let (keys, known) = (&chunk.keys().values()[..], &mut known[..]);
                    append(chunk, &mut numbers, |row| {
                        let entry = keys[row].as_usize();
                        if known[entry] == UNSEEN {
                            known[entry] = first_look(entry)?;
                        }
                        Ok(known[entry])
                    })?
                }
                _ => unreachable!("it is a dictionary")
            );
        }
        numbering.rank(&mut numbers).map(|distinct| (numbers, distinct))
    })??;
    as_objects(py, codes, &distinct)
}
