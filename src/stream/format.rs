//! An accumulator as bytes. `docs/formats.md` defines the format, and every release must go
//! on reading every version of it.

use super::accumulator::Accumulator;
use super::any_store::{AnyStore, with_store};
use super::envelope::{Format, Reader, code_of, seal};
use super::header::{Header, MAX_ROWS};
use super::rounding::Rounding;
use super::store::Store;
use crate::base::buffer;
use crate::base::dtype::FloatWidth;
use crate::base::error::Result;
use crate::base::interrupt::{in_stretches, pace};
use crate::base::label::Label;
use crate::base::number::Number;
use crate::base::scale::WeightScale;
use crate::curve::roc::Roc;
use crate::kernel::{Domain, Key, TallySteps};

const FORMAT: Format = Format { magic: b"ROCAUC", version: 2, noun: "accumulator" };
/// The byte that stands for `mantissa_bits` if scores are not rounded.
const EXACT: u8 = 255;
// The tag byte that begins a stored label.
const NO_LABEL: u8 = 0;
const INTEGER_LABEL: u8 = 1;
const FLOAT_LABEL: u8 = 2;
const TEXT_LABEL: u8 = 3;
/// A domain's code is its position here.
const DOMAINS: [Domain; 6] =
    [Domain::F16, Domain::F32, Domain::F64, Domain::I32, Domain::I64, Domain::U64];
/// A width's code is its position here.
const FLOAT_WIDTHS: [FloatWidth; 3] = [FloatWidth::Half, FloatWidth::Single, FloatWidth::Double];
/// Room for the fields of fixed size that come with a header, a label or a store.
const FIXED_BYTES: usize = 64;

impl Accumulator {
    /// Writes the state in a versioned format with a checksum, the same on every platform.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = FORMAT.begin();
        self.write(&mut out).and_then(|()| seal(out))
    }

    /// Appends the body, which is all that lies between the version and the checksum.
    pub(super) fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        write_header(out, &self.header)?;
        buffer::push(out, self.stores.len() as u8)?;
        for store in &self.stores {
            with_store!(store, store => {
                let compacted = store.compacted(self.header.weight_scale)?;
                write_store(out, compacted.as_ref().unwrap_or(store))?
            });
        }
        Ok(())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// [`Error::Format`](crate::Error::Format) if the bytes are something else, cut short, damaged,
    /// or of a newer version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = FORMAT.open(bytes)?;
        let version = reader.version;
        let read = Self::read(&mut reader, version)?;
        reader.finish(read.is_consistent()).map(|()| read)
    }

    /// Reads a body in this `version` of the format. The caller must still check that the result
    /// [is consistent](Self::is_consistent).
    pub(super) fn read(reader: &mut Reader, version: u16) -> Result<Self> {
        let mut read = Self::without_rows(read_header(reader, version)?);
        for _ in 0..reader.byte()? {
            let domain = reader.coded(&DOMAINS)?;
            if read.header.rounding.is_some() && domain != Rounding::DOMAIN {
                return Err(reader.damaged("rounded scores are not float64"));
            }
            let mut store = AnyStore::new(domain);
            let scale = read.header.weight_scale;
            with_store!(&mut store, store => read_store(reader, store, scale))?;
            match read.find_store(domain) {
                Ok(_) => return Err(reader.damaged("a score type is listed twice")),
                Err(at) => read.stores.insert(at, store),
            }
        }
        if version == 1 {
            read.upgrade_from_version_1();
        }
        Ok(read)
    }

    /// Fills in what version 1 did not store. The scores' float width is taken from the stores' types,
    /// and every rounded score is marked as having lost bits, since any may have.
    fn upgrade_from_version_1(&mut self) {
        for store in &mut self.stores {
            self.header.float_width = self.header.float_width.max(match store.domain() {
                Domain::F16 => FloatWidth::Half,
                Domain::F32 => FloatWidth::Single,
                _ => FloatWidth::Double,
            });
            if let (Some(rounding), AnyStore::Wide(store)) = (self.header.rounding, store) {
                for side in &mut store.sides {
                    let keys = side.singles.iter_mut().chain(&mut side.pooled);
                    keys.for_each(|key| *key = rounding.stored(*key, true));
                }
            }
        }
    }

    /// Whether real rows could have led to this row count and total weight. Later arithmetic relies
    /// on that.
    pub(super) fn is_consistent(&self) -> bool {
        let (total, rows) = (self.total_weight(), self.rows() as f64);
        self.rows() <= MAX_ROWS
            && match self.header.weight_scale {
                WeightScale::Unweighted => total == rows,
                // The limit is doubled, to allow for the rounding of the sum.
                _ => total <= 2.0 * WeightScale::MAX_STORED * rows,
            }
    }
}

fn write_header(out: &mut Vec<u8>, header: &Header) -> Result<()> {
    buffer::reserve(out, FIXED_BYTES)?;
    out.extend(header.rows.to_le_bytes());
    out.extend([
        header.rounding.map_or(EXACT, |rounding| rounding.mantissa_bits() as u8),
        code_of(&WeightScale::ALL, &header.weight_scale),
        header.has_positive.into(),
        code_of(&FLOAT_WIDTHS, &header.float_width),
    ]);
    write_label(out, header.is_pos_label_stated.then_some(&header.pos_label))?;
    write_label(out, header.negative.as_ref())?;
    out.push(header.score_order.is_some().into());
    out.extend(header.score_order.into_iter().flat_map(u64::to_le_bytes));
    Ok(())
}

pub(super) fn write_label(out: &mut Vec<u8>, label: Option<&Label>) -> Result<()> {
    let text_bytes = if let Some(Label::Text(text)) = label { text.len() } else { 0 };
    buffer::reserve(out, text_bytes + FIXED_BYTES)?;
    match label {
        None => out.push(NO_LABEL),
        Some(Label::Number(Number::Int(value))) => {
            out.extend([INTEGER_LABEL].into_iter().chain(value.to_le_bytes()))
        }
        Some(Label::Number(Number::Float(value))) => {
            out.extend([FLOAT_LABEL].into_iter().chain(value.to_le_bytes()))
        }
        Some(Label::Text(text)) => out.extend(
            [TEXT_LABEL].into_iter().chain((text.len() as u64).to_le_bytes()).chain(text.bytes()),
        ),
    }
    Ok(())
}

fn write_store<K: Key>(out: &mut Vec<u8>, store: &Store<K>) -> Result<()> {
    let pooled: usize = store.sides.iter().map(|side| side.pooled.len()).sum();
    buffer::reserve(
        out,
        store.entries() * size_of::<K>() + pooled * size_of::<f64>() + FIXED_BYTES,
    )?;
    out.push(code_of(&DOMAINS, &store.domain));
    for side in &store.sides {
        for keys in [&side.singles, &side.pooled] {
            out.extend((keys.len() as u64).to_le_bytes());
            for (i, &key) in keys.iter().enumerate() {
                pace(i, 1)?;
                out.extend_from_slice(&key.into().to_le_bytes()[..size_of::<K>()]);
            }
        }
        in_stretches(0..side.weights.len(), |stretch| {
            out.extend(side.weights[stretch].iter().flat_map(|weight| weight.to_le_bytes()));
            Ok(())
        })?;
    }
    Ok(())
}

fn read_header(reader: &mut Reader, version: u16) -> Result<Header> {
    let rows = u64::from_le_bytes(reader.array()?);
    let mantissa_bits = Some(reader.byte()?).filter(|&bits| bits != EXACT).map(u32::from);
    let (weight_scale, has_positive) = (reader.coded(&WeightScale::ALL)?, reader.flag()?);
    let float_width =
        if version == 1 { FloatWidth::default() } else { reader.coded(&FLOAT_WIDTHS)? };
    let settings = match read_label(reader)? {
        Some(pos_label) => Accumulator::new(pos_label, mantissa_bits).ok(),
        None if version == 1 => None,
        None => Accumulator::with_mantissa_bits(mantissa_bits).ok(),
    };
    let settings = settings.ok_or_else(|| reader.damaged("the settings are impossible"))?.header;
    let negative = read_label(reader)?;
    let has_order = version > 1 && reader.flag()?;
    let score_order = has_order.then(|| reader.array().map(u64::from_le_bytes)).transpose()?;
    Ok(Header { rows, weight_scale, has_positive, float_width, negative, score_order, ..settings })
}

pub(super) fn read_label(reader: &mut Reader) -> Result<Option<Label>> {
    Ok(match reader.coded(&[NO_LABEL, INTEGER_LABEL, FLOAT_LABEL, TEXT_LABEL])? {
        NO_LABEL => None,
        INTEGER_LABEL => Some(Number::Int(i128::from_le_bytes(reader.array()?)).into()),
        FLOAT_LABEL => Some(f64::from_le_bytes(reader.array()?).into()),
        _ => match str::from_utf8(reader.list(1)?) {
            Ok(text) => Some(Label::Text(text.into())),
            Err(_) => return Err(reader.damaged("a label is not UTF-8")),
        },
    })
}

fn read_store<K: Key>(reader: &mut Reader, store: &mut Store<K>, scale: WeightScale) -> Result<()> {
    let is_possible =
        |weight: &f64| *weight >= 0.0 && (scale.is_weighted() || weight.fract() == 0.0);
    for side in &mut store.sides {
        side.singles = read_keys(reader, store.domain)?;
        side.pooled = read_keys(reader, store.domain)?;
        let weights = reader.take(side.pooled.len() * size_of::<f64>())?.as_chunks().0;
        side.weights = buffer::collect(weights.iter().map(|&bytes| f64::from_le_bytes(bytes)))?;
        if !side.weights.iter().all(is_possible) {
            return Err(reader.damaged("a weight is impossible"));
        }
    }
    Ok(())
}

fn read_keys<K: Key>(reader: &mut Reader, domain: Domain) -> Result<Vec<K>> {
    let key = |bytes: &[u8]| {
        let mut wide = [0; size_of::<i64>()];
        wide[..size_of::<K>()].copy_from_slice(bytes);
        K::truncate(i64::from_le_bytes(wide))
    };
    let keys = buffer::collect(reader.list(size_of::<K>())?.chunks_exact(size_of::<K>()).map(key))?;
    let (least, most) = domain.bounds::<K>();
    match keys.iter().all(|key| (least..=most).contains(key)) {
        true => Ok(keys),
        false => Err(reader.damaged("a score is not finite")),
    }
}

impl Roc {
    /// Writes the curve as the bytes of an [`Accumulator`] that holds its rows, labelled 0 and 1.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Self { domain, float_width, weight_scale, ref points, .. } = *self;
        let mut store = AnyStore::new(domain);
        let steps = TallySteps { keys: &points.keys[1..], tp: &points.tp, fp: &points.fp };
        with_store!(&mut store, store => store.extend(steps, weight_scale, weight_scale))?;
        // Weights do not tell how many rows they came from.
        let rows = if self.is_weighted() {
            MAX_ROWS
        } else {
            (self.positives() + self.negatives()) as u64
        };
        let header = Header {
            has_positive: true,
            negative: Some(0.into()),
            rows,
            weight_scale,
            float_width,
            ..Header::new(None, None)
        };
        Accumulator { header, stores: vec![store] }.to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote: exactly without weights, and with them up to the
    /// rounding of their sums. The bytes of an accumulator give its curve.
    ///
    /// # Errors
    ///
    /// The errors are those of [`Accumulator::from_bytes`] and [`Accumulator::roc`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Accumulator::from_bytes(bytes)?.roc()
    }
}
