//! Takes over what the capsules of the Arrow PyCapsule interface hold, with no copy.

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{ArrayRef, make_array};
use arrow_schema::{ArrowError, DataType, Field};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// Arrow has no 128-bit integers, so polars has formats of its own. They lie as decimals do.
const SIGNED_128: &str = "_pli128";
pub(super) const UNSIGNED_128: &str = "_plu128";

pub(super) fn unreadable(error: ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// A consumer takes over what a capsule holds, and nulls only its `release`. The other pointers then
/// dangle.
fn consumed() -> PyErr {
    PyValueError::new_err("its Arrow capsule has been consumed already.")
}

/// Describes a column, and keeps in the field's metadata two things that arrow's types cannot say:
/// the format of a 128-bit integer, which becomes a decimal, and the extension type of a
/// dictionary's values.
fn field_of(schema: &FFI_ArrowSchema) -> Result<Field, ArrowError> {
    if let format @ (SIGNED_128 | UNSIGNED_128) = schema.format() {
        let field =
            Field::new(schema.name().unwrap_or_default(), DataType::Decimal128(38, 0), true);
        return Ok(field.with_metadata([(format.to_owned(), String::new())]));
    }
    let mut field = Field::try_from(schema)?;
    if let Some(values) = schema.dictionary() {
        field.metadata_mut().extend(values.metadata()?);
    }
    let items = || field_of(schema.child(0)).map(Arc::new);
    let kind = match field.data_type() {
        DataType::Struct(_) => {
            DataType::Struct(schema.children().map(field_of).collect::<Result<_, _>>()?)
        }
        DataType::List(_) => DataType::List(items()?),
        DataType::LargeList(_) => DataType::LargeList(items()?),
        DataType::FixedSizeList(_, length) => DataType::FixedSizeList(items()?, *length),
        _ => return Ok(field),
    };
    Ok(field.with_data_type(kind))
}

/// # Safety
///
/// `array` follows the C data interface, and has this type.
unsafe fn chunk(array: FFI_ArrowArray, field: &Field) -> Result<ArrayRef, ArrowError> {
    // SAFETY: the caller's promise.
    unsafe { from_ffi_and_data_type(array, field.data_type().clone()) }.map(make_array)
}

pub(super) fn array(
    schema: &Bound<PyCapsule>,
    array: &Bound<PyCapsule>,
) -> PyResult<(Field, ArrayRef)> {
    let schema = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array = array.pointer_checked(Some(c"arrow_array"))?.cast::<FFI_ArrowArray>();
    // SAFETY: by the interface, capsules of these names hold a schema and an array of that type.
    // Nothing else of either is read unless its `release` shows that it is still whole. `from_raw`
    // leaves a released array behind, so the capsule will not free it again.
    unsafe {
        if schema.as_ref().release().is_none() || array.as_ref().is_released() {
            return Err(consumed());
        }
        let field = field_of(schema.as_ref()).map_err(unreadable)?;
        let chunk = chunk(FFI_ArrowArray::from_raw(array.as_ptr()), &field).map_err(unreadable)?;
        Ok((field, chunk))
    }
}

/// arrow's own reader takes only streams of tables, not those of one column.
pub(super) fn stream(capsule: &Bound<PyCapsule>) -> PyResult<(Field, Vec<ArrayRef>)> {
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: by the interface, a capsule of this name holds a stream. It is moved out as above.
    let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.cast().as_ptr()) };
    let (Some(_), Some(get_schema), Some(get_next)) =
        (stream.release(), stream.get_schema(), stream.get_next())
    else {
        return Err(consumed());
    };
    // A database runs its query in these calls, on threads that may need the GIL.
    let py = capsule.py();
    let field = py.detach(|| {
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the stream is not released, since it has its `release`.
        let status = unsafe { get_schema(&mut stream, &mut schema) };
        succeeded(&mut stream, status).and_then(|()| field_of(&schema))
    });
    let (field, mut chunks) = (field.map_err(unreadable)?, Vec::new());
    loop {
        let next = py.detach(|| {
            let mut array = FFI_ArrowArray::empty();
            // SAFETY: as for the schema.
            let status = unsafe { get_next(&mut stream, &mut array) };
            succeeded(&mut stream, status)?;
            // SAFETY: a stream's arrays have the type of its schema. A released one ends it.
            (!array.is_released()).then(|| unsafe { chunk(array, &field) }).transpose()
        });
        let Some(next) = next.map_err(unreadable)? else { return Ok((field, chunks)) };
        crate::internal::buffer::push(&mut chunks, next)?;
        py.check_signals()?;
    }
}

fn succeeded(stream: &mut FFI_ArrowArrayStream, status: c_int) -> Result<(), ArrowError> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the last call failed, so the stream may be asked why. It answers with null, or with a
    // string that lasts until the next call.
    let text = stream.get_last_error().and_then(|last_error| unsafe {
        let text = last_error(stream);
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    });
    Err(ArrowError::CDataInterface(text.unwrap_or_else(|| format!("error {status}"))))
}
