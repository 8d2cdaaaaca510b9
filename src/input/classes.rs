//! Multiclass labels: the distinct classes, and the rows of each class, listed tile by tile.

use std::ops::Range;

use super::shape;
use crate::base::array::{Array, Pick};
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::{buffer, parallel};
use crate::kernel::{
    Bounds, Domain, Key, Sorter, extremes, read_keys, unrolled, vectorized, with_key,
};

/// A tile has at most this many rows. Rows are sorted by class only within a tile, so that reading
/// them in that order stays in the cache.
const TILE_ROWS: usize = 16_384;

/// A range of consecutive rows, sorted by class.
pub(crate) struct Tile {
    /// Row numbers, by class and then ascending.
    pub(crate) rows: Vec<usize>,
    /// Each class that occurs in the tile, ascending, and its part of `rows`.
    pub(crate) parts: Vec<(usize, Range<usize>)>,
}

impl Tile {
    /// Sorts the rows from `start` on, whose labels are `keys`. It returns the distinct keys in
    /// ascending order, and the tile. The class in each of the tile's `parts` is 0 until the caller
    /// fills it in.
    fn new<K: Key>(
        start: usize,
        keys: &[K],
        bounds: Bounds<K>,
        sorter: &mut Sorter<K>,
    ) -> Result<(Vec<K>, Self)> {
        let (least, most) = vectorized!(_ => extremes(keys));
        let offset = |key: K| key.into().wrapping_sub(least.into()).cast_unsigned();
        let (mut distinct, mut parts, mut rows) =
            (Vec::new(), Vec::new(), buffer::filled(keys.len(), 0)?);
        let mut add_class = |key, size| {
            let first = parts.last().map_or(0, |(_, rows): &(_, Range<usize>)| rows.end);
            buffer::push(&mut distinct, key)?;
            buffer::push(&mut parts, (0, first..first + size)).map(|()| first)
        };
        if offset(most) < keys.len() as u64 {
            // Small integers, as labels nearly always are, need only be counted.
            let mut firsts = buffer::filled(offset(most) as usize + 1, 0)?;
            let mut places = buffer::filled(keys.len(), 0_u32)?;
            unrolled(keys, &mut places, |_, key, place| {
                let size = &mut firsts[offset(key) as usize];
                (*place, *size) = (*size as u32, *size + 1);
            });
            for (offset, first) in firsts.iter_mut().enumerate().filter(|(_, size)| **size > 0) {
                *first = add_class(K::truncate(least.into() + offset as i64), *first)?;
            }
            unrolled(keys, &mut places, |row, key, &mut place| {
                rows[firsts[offset(key) as usize] + place as usize] = start + row;
            });
        } else {
            let (keys, origins) = sorter.sort(keys, bounds)?;
            keys.chunk_by(K::eq).try_for_each(|ties| add_class(ties[0], ties.len()).map(drop))?;
            rows.iter_mut().zip(origins).for_each(|(row, &origin)| *row = start + origin as usize);
        }
        Ok((distinct, Self { rows, parts }))
    }

    /// Returns the row numbers that a class has in this tile, ascending.
    pub(crate) fn rows_of(&self, class: usize) -> &[usize] {
        let found = self.parts.binary_search_by_key(&class, |(class, _)| *class);
        found.map_or(&[], |part| &self.rows[self.parts[part].1.clone()])
    }
}

/// The classes of an array of labels. They are numbered in ascending order of their label.
pub(crate) struct Classes {
    /// The label of each class.
    pub(crate) labels: Vec<Number>,
    /// The number of rows of each class.
    pub(crate) sizes: Vec<usize>,
    pub(crate) tiles: Vec<Tile>,
}

impl Classes {
    /// Finds the classes of `labels`, and sorts each tile's rows by class.
    pub(crate) fn of(labels: &Array, threads: usize) -> Result<Self> {
        let domain = Domain::of(labels.dtype());
        with_key!(domain, K => Self::of_keys::<K>(labels, domain, threads))
    }

    fn of_keys<K: Key>(labels: &Array, domain: Domain, threads: usize) -> Result<Self> {
        let count = labels.len().div_ceil(TILE_ROWS);
        let mut tiles =
            parallel::map(threads, count, |(keys, sorter): &mut (Vec<K>, Sorter<K>), tile| {
                let range = parallel::share(labels.len(), count, tile);
                let keys = buffer::scratch(keys, range.len())?;
                read_keys(labels, Pick::From(range.start), keys)?;
                Tile::new(range.start, keys, domain.bounds(), sorter)
            })?;

        let mut keys = Vec::new();
        tiles.iter().try_for_each(|(distinct, _)| buffer::extend(&mut keys, distinct))?;
        keys.sort_unstable();
        keys.dedup();
        let mut sizes = buffer::filled(keys.len(), 0)?;
        for (distinct, tile) in &mut tiles {
            for (key, (class, rows)) in distinct.iter().zip(&mut tile.parts) {
                *class = keys.partition_point(|other| other < key);
                sizes[*class] += rows.len();
            }
        }
        let labels = buffer::collect(keys.iter().map(|&key| domain.number(key.into())))?;
        Ok(Self { labels, sizes, tiles: tiles.into_iter().map(|(_, tile)| tile).collect() })
    }

    /// Returns the number of classes.
    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn rows(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// Returns each class's column of the scores, which have `columns` columns. `given` is the
    /// `labels` option, which lists the label of each column, and is checked as scikit-learn checks
    /// it.
    pub(crate) fn columns(&self, given: Option<Array>, columns: usize) -> Result<Vec<usize>> {
        let Some(given) = given else {
            return if self.len() == columns {
                buffer::collect(0..columns)
            } else {
                Err(Error::ClassCount)
            };
        };
        shape::vector(&given)?;
        let mut given = buffer::collect((0..given.len()).map(|i| given.number(i)))?;
        let is_nan = |label: &Number| label.to_f64().is_nan();
        if !given.is_sorted_by(|a, b| a < b) || given.iter().any(is_nan) {
            // NaNs go last, and count as one label.
            let order = |a: &Number, b: &Number| is_nan(a).cmp(&is_nan(b)).then(a.order(b));
            given.sort_unstable_by(order);
            let repeats = given.windows(2).any(|pair| order(&pair[0], &pair[1]).is_eq());
            return Err(if repeats { Error::LabelsRepeat } else { Error::LabelsUnordered });
        }
        if given.len() != columns {
            return Err(Error::LabelCount { labels: given.len(), columns });
        }
        let column = |label| given.binary_search_by(|other| other.order(label));
        let columns = self.labels.iter().map(column);
        buffer::try_collect(columns.map(|found| found.map_err(|_| Error::LabelsIncomplete)))
    }
}
