//! A column from any library that offers the Arrow PyCapsule interface. Python asks for its kind,
//! and then for its contents as NumPy arrays or as further columns.

mod decimals;
mod import;
mod texts;

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait, make_array};
use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use numpy::ndarray::ArrayView1;
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

pub(super) use self::decimals::Decimals;
use self::texts::{is_binary, is_string};
use super::results::{Object, array};
use super::strings::Coded;
use crate::internal::buffer;

/// How a column is to be read. Each kind but `Flat` needs steps that depend on the argument's role.
#[pyclass(frozen, eq, rename_all = "UPPERCASE", module = "rocauc._core")]
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArrowKind {
    Flat,
    Null,
    Decimal,
    Dictionary,
    List,
    Struct,
    Extension,
}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct ArrowColumn {
    field: FieldRef,
    /// The column's chunks, none of which is empty.
    chunks: Vec<ArrayRef>,
}

impl ArrowColumn {
    fn new(field: impl Into<FieldRef>, chunks: impl IntoIterator<Item = ArrayRef>) -> Self {
        Self { field: field.into(), chunks: chunks.into_iter().filter(|c| !c.is_empty()).collect() }
    }

    fn of_type(kind: &DataType, chunks: impl IntoIterator<Item = ArrayRef>) -> Self {
        Self::new(Field::new("", kind.clone(), true), chunks)
    }

    /// Collects one value for each row. `extend` appends those of a chunk.
    fn by_row<T>(&self, extend: impl Fn(&dyn Array, &mut Vec<T>)) -> PyResult<Vec<T>> {
        let mut values = buffer::with_capacity(self.__len__())?;
        self.chunks.iter().for_each(|chunk| extend(chunk, &mut values));
        Ok(values)
    }
}

fn unit_name(unit: &TimeUnit) -> &'static str {
    match unit {
        TimeUnit::Second => "s",
        TimeUnit::Millisecond => "ms",
        TimeUnit::Microsecond => "us",
        TimeUnit::Nanosecond => "ns",
    }
}

#[pymethods]
impl ArrowColumn {
    #[staticmethod]
    fn from_stream(stream: &Bound<PyCapsule>) -> PyResult<Self> {
        import::stream(stream).map(|(field, chunks)| Self::new(field, chunks))
    }

    /// Takes over the schema and the array of each chunk, of which there is at least one.
    #[staticmethod]
    fn from_arrays(chunks: Vec<(Bound<PyCapsule>, Bound<PyCapsule>)>) -> PyResult<Self> {
        let chunks = chunks.iter().map(|(schema, array)| import::array(schema, array));
        let (mut fields, chunks): (Vec<_>, Vec<_>) = chunks.collect::<PyResult<_>>()?;
        Ok(Self::new(fields.swap_remove(0), chunks))
    }

    fn __len__(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum()
    }

    #[getter]
    fn name(&self) -> &str {
        self.field.name()
    }

    #[getter]
    fn kind(&self) -> ArrowKind {
        use DataType::*;
        match self.field.data_type() {
            Dictionary(..) => ArrowKind::Dictionary,
            _ if self.field.extension_type_name().is_some() => ArrowKind::Extension,
            Null => ArrowKind::Null,
            Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => ArrowKind::Decimal,
            List(_) | LargeList(_) | FixedSizeList(..) => ArrowKind::List,
            Struct(_) => ArrowKind::Struct,
            _ => ArrowKind::Flat,
        }
    }

    /// Whether [`strings`](Self::strings) can read the column: it holds strings, a dictionary of them, or
    /// bytes.
    #[getter]
    fn is_text(&self) -> bool {
        let is_text = match self.field.data_type() {
            DataType::Dictionary(_, values) => is_string(values),
            other => is_string(other) || is_binary(other),
        };
        is_text && self.field.extension_type_name().is_none()
    }

    /// The name of an extension type, and its parameters as the type has serialized them.
    fn extension(&self) -> (&str, &str) {
        let field = &self.field;
        (
            field.extension_type_name().unwrap_or_default(),
            field.extension_type_metadata().unwrap_or_default(),
        )
    }

    /// The values of an extension type as they are stored.
    fn storage(&self) -> Self {
        Self::of_type(self.field.data_type(), self.chunks.iter().cloned())
    }

    /// Reads binary values of 8 or 16 bytes as the integers that have those bytes in memory.
    fn as_integers(&self, is_signed: bool) -> PyResult<Self> {
        let kind = match (self.field.data_type(), is_signed) {
            (DataType::FixedSizeBinary(16), _) => DataType::Decimal128(38, 0),
            (DataType::FixedSizeBinary(8), true) => DataType::Int64,
            (other, _) => return Err(PyValueError::new_err(format!("{other} holds no integers."))),
        };
        let retyped = |chunk: &ArrayRef| {
            let data = chunk.to_data().into_builder().data_type(kind.clone()).align_buffers(true);
            data.build().map(make_array).map_err(import::unreadable)
        };
        let chunks = buffer::try_collect(self.chunks.iter().map(retyped))?;
        let unsigned = (!is_signed).then(|| (import::UNSIGNED_128.to_owned(), String::new()));
        let metadata: HashMap<_, _> = unsigned.into_iter().collect();
        Ok(Self::new(Field::new("", kind, true).with_metadata(metadata), chunks))
    }

    /// For dates, times and durations: NumPy's dtype, whether they are times of day, and any zone.
    #[getter]
    fn time(&self) -> Option<(String, bool, Option<&str>)> {
        let (letter, unit, is_time_of_day, zone) = match self.field.data_type() {
            DataType::Date32 => ('M', "D", false, None),
            DataType::Date64 => ('M', "ms", false, None),
            DataType::Timestamp(unit, zone) => ('M', unit_name(unit), false, zone.as_deref()),
            DataType::Duration(unit) => ('m', unit_name(unit), false, None),
            DataType::Time32(unit) | DataType::Time64(unit) => ('m', unit_name(unit), true, None),
            _ => return None,
        };
        Some((format!("{letter}8[{unit}]"), is_time_of_day, zone))
    }

    #[getter]
    fn is_ordered(&self) -> bool {
        self.field.dict_is_ordered() == Some(true)
    }

    /// True for each null, or `None` if there is none. What a struct or a list holds has gaps of its own.
    fn gaps<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        if self.chunks.iter().all(|chunk| chunk.logical_null_count() == 0) {
            return Ok(None);
        }
        let gaps = self.by_row(|chunk, gaps| match chunk.logical_nulls() {
            Some(nulls) => gaps.extend(nulls.iter().map(|is_valid| !is_valid)),
            None => gaps.resize(gaps.len() + chunk.len(), false),
        })?;
        Ok(Some(array(py, gaps)))
    }

    /// Reads booleans, numbers or times: their NumPy dtype, and the bytes of each chunk. Only booleans
    /// are copied. Any other type is refused.
    fn numbers<'py>(this: &Bound<'py, Self>) -> PyResult<(String, Vec<Bound<'py, PyArray1<u8>>>)> {
        let (column, kind) = (this.get(), this.get().field.data_type());
        if *kind == DataType::Boolean {
            return Ok(("?".into(), vec![column.booleans()?.into_pyarray(this.py())]));
        }
        let width = kind.primitive_width().filter(|_| kind.is_numeric() || column.time().is_some());
        let Some(width) = width else {
            let text =
                format!("rocauc does not take Arrow's type {kind}. Cast it to numbers or strings.");
            return Err(PyValueError::new_err(text));
        };
        let letter = match kind {
            _ if kind.is_floating() => 'f',
            _ if kind.is_unsigned_integer() => 'u',
            _ => 'i',
        };
        let in_place = |chunk: &ArrayRef| {
            let data = chunk.to_data();
            let bytes = &data.buffers()[0][data.offset() * width..][..data.len() * width];
            // SAFETY: the bytes belong to the chunk, which never changes, and which the column holds
            // for as long as it lives. It becomes the array's base. The array is made read-only before
            // anything else can see it.
            let view = unsafe {
                PyArray1::borrow_from_array(&ArrayView1::from(bytes), this.clone().into_any())
            };
            view.readwrite().make_nonwriteable();
            view
        };
        Ok((format!("{letter}{width}"), buffer::collect(column.chunks.iter().map(in_place))?))
    }

    /// Reads text as each row's code and the distinct strings or bytes, which ascend.
    fn strings<'py>(&self, py: Python<'py>) -> PyResult<Coded<'py>> {
        texts::coded(py, self.field.data_type(), &self.chunks, self.__len__())
    }

    /// Reads decimals. The rows that are `skipped` count as 0.
    fn decimals(&self, skipped: Option<PyReadonlyArray1<bool>>) -> PyResult<Decimals> {
        let skipped = skipped.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        let skipped = buffer::collect(skipped.unwrap_or_default().iter().copied())?;
        Ok(Decimals::new(&self.field, self.chunks.clone(), skipped))
    }

    /// The positions and the categories of each run of chunks that share their categories.
    fn dictionaries(&self) -> Vec<(Self, Self)> {
        let categories = |chunk: &ArrayRef| Arc::clone(chunk.as_any_dictionary().values());
        let share =
            |a: &ArrayRef, b: &ArrayRef| categories(a).to_data().ptr_eq(&categories(b).to_data());
        let parts = |run: &[ArrayRef]| {
            let keys =
                run.iter().map(|chunk| chunk.as_any_dictionary().keys().slice(0, chunk.len()));
            let (key_type, values) =
                (run[0].as_any_dictionary().keys().data_type(), categories(&run[0]));
            // Any extension type is that of the categories.
            let field = Field::new("", values.data_type().clone(), true)
                .with_metadata(self.field.metadata().clone());
            (Self::of_type(key_type, keys), Self::new(field, [values]))
        };
        self.chunks.chunk_by(share).map(parts).collect()
    }

    /// Some rows of a column that has one chunk.
    fn pick(&self, rows: Vec<usize>) -> Self {
        Self::new(Arc::clone(&self.field), rows.into_iter().map(|row| self.chunks[0].slice(row, 1)))
    }

    /// The columns of a struct or a table.
    fn fields(&self) -> Vec<Self> {
        let DataType::Struct(fields) = self.field.data_type() else { return Vec::new() };
        let column = |(at, field): (usize, &FieldRef)| {
            let chunks = self.chunks.iter().map(|chunk| Arc::clone(chunk.as_struct().column(at)));
            Self::new(Arc::clone(field), chunks)
        };
        fields.iter().enumerate().map(column).collect()
    }

    /// The items of all the lists, and the length of each list, or the one that all have.
    fn items<'py>(&self, py: Python<'py>) -> PyResult<(Self, Object<'py>)> {
        match self.field.data_type() {
            DataType::FixedSizeList(field, length) => {
                let items =
                    self.chunks.iter().map(|chunk| Arc::clone(chunk.as_fixed_size_list().values()));
                Ok((Self::new(Arc::clone(field), items), length.into_pyobject(py)?.into_any()))
            }
            DataType::List(field) => self.listed::<i32>(py, field),
            DataType::LargeList(field) => self.listed::<i64>(py, field),
            other => unreachable!("{other} is no list"),
        }
    }
}

impl ArrowColumn {
    /// One byte for each of Arrow's bits.
    fn booleans(&self) -> PyResult<Vec<u8>> {
        self.by_row(|chunk, bytes: &mut Vec<u8>| {
            let (end, bits) = (bytes.len() + chunk.len(), chunk.as_boolean().values());
            let words = bits.bit_chunks();
            words.iter().for_each(|word| {
                bytes.extend_from_slice(word.to_le_bytes().map(one_byte_per_bit).as_flattened())
            });
            let rest = words.remainder_bits();
            bytes.extend((0..end - bytes.len()).map(|bit| (rest >> bit) as u8 & 1));
        })
    }

    /// The items and the lengths of lists whose offsets are of type `O`.
    fn listed<'py, O: OffsetSizeTrait>(
        &self,
        py: Python<'py>,
        field: &FieldRef,
    ) -> PyResult<(Self, Object<'py>)> {
        let items = self.chunks.iter().map(|chunk| {
            let (list, offsets) = (chunk.as_list::<O>(), chunk.as_list::<O>().value_offsets());
            let (first, end) = (offsets[0].as_usize(), offsets[list.len()].as_usize());
            list.values().slice(first, end - first)
        });
        let lengths = self.by_row(|chunk, lengths| {
            lengths.extend(chunk.as_list::<O>().offsets().lengths().map(usize::cast_signed));
        })?;
        Ok((Self::new(Arc::clone(field), items), lengths.into_pyarray(py).into_any()))
    }
}

/// Spreads eight bits over eight bytes. The product has all the bits in each byte, the mask leaves byte
/// `i` only bit `i`, and the sum carries that to the byte's top.
#[inline(always)]
fn one_byte_per_bit(bits: u8) -> [u8; 8] {
    const ONES: u64 = u64::MAX / 255;
    let own_bits = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    ((own_bits + 0x7F * ONES) >> 7 & ONES).to_le_bytes()
}
