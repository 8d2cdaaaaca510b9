//! An accumulator as bytes. `docs/large-data.md` defines the format, and every release must go
//! on reading every version of it.

use super::store::{AnyStore, Store, with_store};
use super::{Accumulator, Label, MAX_ROWS, Seen};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::pace;
use crate::base::number::Number;
use crate::curve::roc::Roc;
use crate::input::weights::{SAFE_WEIGHT, SHRINK};
use crate::kernel::key::{Domain, Key};
use crate::kernel::tally::Steps;

const MAGIC: &[u8; 6] = b"ROCAUC";
const VERSION: u16 = 1;
const EXACT: u8 = 255;
/// A domain's code is its position here.
const DOMAINS: [Domain; 6] =
    [Domain::F16, Domain::F32, Domain::F64, Domain::I32, Domain::I64, Domain::U64];
/// A weight scale's code is its position here.
const WEIGHT_SCALES: [Option<f64>; 3] = [None, Some(1.0), Some(SHRINK)];

fn code_of<T: PartialEq>(table: &[T], value: &T) -> u8 {
    table.iter().position(|entry| entry == value).expect("the table has every value") as u8
}

fn damaged(what: &str) -> Error {
    Error::Format(format!("The accumulator's bytes are damaged: {what}."))
}

impl Accumulator {
    /// The state in a versioned format with a checksum, the same on every platform.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = [&MAGIC[..], &VERSION.to_le_bytes(), &self.rows.to_le_bytes()].concat();
        out.push(self.mantissa_bits.map_or(EXACT, |bits| bits as u8));
        out.extend([code_of(&WEIGHT_SCALES, &self.weight_scale), self.seen.positive.into()]);
        write_label(&mut out, Some(&self.pos_label));
        write_label(&mut out, self.seen.negative.as_ref());
        out.push(self.stores.len() as u8);
        for store in self.stores.values() {
            with_store!(store, store => write_store(&mut out, store.compacted(self.scale())?.as_ref().unwrap_or(store)))?;
        }
        let checksum = crc32fast::hash(&out);
        buffer::extend(&mut out, &checksum.to_le_bytes())?;
        Ok(out)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// [`Error::Format`] if the bytes are something else, cut short, damaged, or of a newer version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if !bytes.starts_with(&MAGIC[..MAGIC.len().min(bytes.len())]) {
            return Err(Error::Format("These bytes are not a rocauc accumulator.".into()));
        }
        let mut reader = Reader(bytes);
        reader.take(MAGIC.len())?;
        let version = u16::from_le_bytes(reader.array()?);
        if version > VERSION {
            return Err(Error::Format(format!(
                "The accumulator's bytes are in format version {version}, and this release reads up to {VERSION}. Upgrade rocauc."
            )));
        }
        let (body, checksum) = reader.0.split_last_chunk().ok_or_else(cut_short)?;
        if crc32fast::hash(&bytes[..bytes.len() - 4]) != u32::from_le_bytes(*checksum)
            || version == 0
        {
            return Err(damaged("the checksum does not match, so they were changed or cut short"));
        }
        Reader(body).accumulator()
    }

    /// Whether counts and sums are such as rows could have left. Later arithmetic relies on it.
    fn is_consistent(&self) -> bool {
        let total = self.total_weight();
        self.rows <= MAX_ROWS
            && match self.weight_scale {
                None => total == self.rows as f64,
                Some(_) => total <= 2.0 * SAFE_WEIGHT * self.rows as f64,
            }
    }
}

fn write_label(out: &mut Vec<u8>, label: Option<&Label>) {
    match label {
        None => out.push(0),
        Some(Label::Number(Number::Int(value))) => {
            out.extend([1].into_iter().chain(value.to_le_bytes()))
        }
        Some(Label::Number(Number::Float(value))) => {
            out.extend([2].into_iter().chain(value.to_le_bytes()))
        }
        Some(Label::Text(text)) => {
            out.extend([3].into_iter().chain((text.len() as u64).to_le_bytes()).chain(text.bytes()))
        }
    }
}

fn write_store<K: Key>(out: &mut Vec<u8>, store: &Store<K>) -> Result<()> {
    let pooled: usize = store.sides.iter().map(|side| side.pooled.len()).sum();
    // With room for the lengths and the checksum, so that a large buffer is allocated once.
    buffer::reserve(out, store.entries() * size_of::<K>() + pooled * 8 + 64)?;
    out.push(code_of(&DOMAINS, &store.domain));
    for side in &store.sides {
        for keys in [&side.singles, &side.pooled] {
            out.extend((keys.len() as u64).to_le_bytes());
            for (i, &key) in keys.iter().enumerate() {
                pace(i, 1)?;
                out.extend_from_slice(&key.into().to_le_bytes()[..size_of::<K>()]);
            }
        }
        out.extend(side.weights.iter().flat_map(|weight| weight.to_le_bytes()));
    }
    Ok(())
}

fn cut_short() -> Error {
    damaged("they are cut short")
}

/// The bytes not yet read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(cut_short)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| cut_short())
    }

    fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    fn coded<T: Copy>(&mut self, table: &[T]) -> Result<T> {
        table.get(usize::from(self.byte()?)).copied().ok_or_else(|| damaged("a code is unknown"))
    }

    /// A count, and that many items of `size` bytes. Only bytes that are really there come back,
    /// so no allocation is sized by the count alone.
    fn list(&mut self, size: usize) -> Result<&'a [u8]> {
        let count = usize::try_from(u64::from_le_bytes(self.array()?)).ok();
        self.take(count.and_then(|count| count.checked_mul(size)).ok_or_else(cut_short)?)
    }

    fn label(&mut self) -> Result<Option<Label>> {
        Ok(Some(match self.coded(&[0, 1, 2, 3])? {
            0 => return Ok(None),
            1 => Label::Number(Number::Int(i128::from_le_bytes(self.array()?))),
            2 => f64::from_le_bytes(self.array()?).into(),
            _ => Label::Text(
                str::from_utf8(self.list(1)?).map_err(|_| damaged("a label is not UTF-8"))?.into(),
            ),
        }))
    }

    fn accumulator(mut self) -> Result<Accumulator> {
        let rows = u64::from_le_bytes(self.array()?);
        let mantissa_bits = Some(self.byte()?).filter(|&bits| bits != EXACT).map(u32::from);
        let (weight_scale, positive) = (self.coded(&WEIGHT_SCALES)?, self.coded(&[false, true])?);
        let settings =
            self.label()?.and_then(|pos_label| Accumulator::new(pos_label, mantissa_bits).ok());
        let settings = settings.ok_or_else(|| damaged("the settings are impossible"))?;
        let seen = Seen { positive, negative: self.label()? };
        let mut read = Accumulator { seen, rows, weight_scale, ..settings };
        for _ in 0..self.byte()? {
            let domain = self.coded(&DOMAINS)?;
            let mut store = AnyStore::new(domain);
            with_store!(&mut store, store => self.store(store, weight_scale.is_some()))?;
            if read.stores.insert(domain, store).is_some() {
                return Err(damaged("a score type is listed twice"));
            }
        }
        if self.0.is_empty() && read.is_consistent() {
            Ok(read)
        } else {
            Err(damaged("the counts do not add up"))
        }
    }

    fn store<K: Key>(&mut self, store: &mut Store<K>, is_weighted: bool) -> Result<()> {
        for side in &mut store.sides {
            side.singles = self.keys(store.domain)?;
            side.pooled = self.keys(store.domain)?;
            let weights = self.take(side.pooled.len() * 8)?.as_chunks().0;
            side.weights = buffer::collect(weights.iter().map(|&bytes| f64::from_le_bytes(bytes)))?;
            if !side
                .weights
                .iter()
                .all(|&weight| weight >= 0.0 && (is_weighted || weight.fract() == 0.0))
            {
                return Err(damaged("a weight is impossible"));
            }
        }
        Ok(())
    }

    fn keys<K: Key>(&mut self, domain: Domain) -> Result<Vec<K>> {
        let keys = buffer::collect(self.list(size_of::<K>())?.chunks_exact(size_of::<K>()).map(
            |bytes| {
                let mut wide = [0; 8];
                wide[..size_of::<K>()].copy_from_slice(bytes);
                K::truncate(i64::from_le_bytes(wide))
            },
        ))?;
        let (least, most) = domain.bounds::<K>();
        if keys.iter().all(|key| (least..=most).contains(key)) {
            Ok(keys)
        } else {
            Err(damaged("a score is not finite"))
        }
    }
}

impl Roc {
    /// The curve as the bytes of an [`Accumulator`] that holds its rows.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut store = AnyStore::new(self.domain);
        let steps =
            Steps { keys: &self.points.keys[1..], tp: &self.points.tp, fp: &self.points.fp };
        with_store!(&mut store, store => store.extend(steps, 1.0, self.weight_scale.unwrap_or(1.0)))?;
        // Weights do not tell how many rows they came from.
        let rows = if self.is_weighted() {
            MAX_ROWS
        } else {
            (self.positives() + self.negatives()) as u64
        };
        let (seen, stores) =
            (Seen { positive: true, negative: Some(0.into()) }, [(self.domain, store)].into());
        Accumulator {
            seen,
            rows,
            weight_scale: self.weight_scale,
            stores,
            ..Accumulator::default()
        }
        .to_bytes()
    }
}
