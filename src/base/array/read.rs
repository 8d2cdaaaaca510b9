//! Finds an array's elements in memory, and copies them out.

use std::mem::MaybeUninit;

use super::{Array, Pick};
use crate::base::dtype::{Scalar, with_scalar};
use crate::base::number::Number;

impl<'a> Array<'a> {
    /// The distance in bytes from one element to the next in row-major order, or `None` if it changes
    /// at the end of a row. Masks and chunks are not taken into account.
    #[inline(always)]
    fn step(&self) -> Option<isize> {
        if self.columns == 1 {
            return Some(self.row_stride);
        }
        let row_bytes = self.column_stride.wrapping_mul(self.columns as isize);
        (self.row_stride == row_bytes).then_some(self.column_stride)
    }

    /// Finds the chunk that holds `row`, which is counted before any mask. Returns the address that row
    /// 0 would have if the chunk reached back that far, and the first row after the chunk.
    #[inline(always)]
    fn chunk(&self, row: usize) -> (*const u8, usize) {
        let Some(chunks) = self.chunks else { return (self.data, usize::MAX) };
        let (rows, first) = chunks.of_row(row);
        let column = self.data.addr().wrapping_sub(chunks.list[0].1.addr());
        (
            first.wrapping_add(column).wrapping_offset(-(rows.start as isize) * self.row_stride),
            rows.end,
        )
    }

    /// The address of the first element of `row`, allowing for the mask and the chunks.
    #[inline(always)]
    pub(super) fn row_address(&self, row: usize) -> *const u8 {
        let row = self.kept.map_or(row, |kept| kept.row(row));
        self.chunk(row).0.wrapping_offset(row as isize * self.row_stride)
    }

    /// The address of element `index`, in row-major order. The element must exist.
    #[inline(always)]
    fn element(&self, index: usize) -> *const u8 {
        match self.step() {
            Some(step) if self.is_even() => self.data.wrapping_offset(index as isize * step),
            _ => self.element_by_row(index),
        }
    }

    /// The slow path of `element`, which works for every layout.
    #[inline(never)]
    fn element_by_row(&self, index: usize) -> *const u8 {
        let (row, column) = (index / self.columns, index % self.columns);
        self.row_address(row).wrapping_offset(column as isize * self.column_stride)
    }

    /// The address of element `start`, if the `len` elements from there on lie in one chunk and the
    /// mask leaves out no row between them.
    #[inline(never)]
    fn unbroken(&self, start: usize, len: usize) -> Option<*const u8> {
        let (first, last) = (start / self.columns, (start + len.checked_sub(1)?) / self.columns);
        let [from, to] = [first, last].map(|row| self.kept.map_or(row, |kept| kept.row(row)));
        (to - from == last - first && to < self.chunk(from).1).then(|| self.element_by_row(start))
    }

    /// Reads element `index`, in row-major order.
    pub(crate) fn number(&self, index: usize) -> Number {
        with_scalar!(self.dtype, T => {
            self.check::<T>(index, 1);
            // SAFETY: `check` shows that the element exists, and that `T` is its type.
            unsafe { self.address(index).cast::<T>().read_unaligned() }.into()
        })
    }

    /// The address of element `index`, or of the last element if `index` is past the end. An empty
    /// array has no valid address, so other modules use this only for prefetching.
    #[inline(always)]
    pub(crate) fn address(&self, index: usize) -> *const u8 {
        self.len().checked_sub(1).map_or(self.data, |last| self.element(index.min(last)))
    }

    /// Fills `out` with the elements that `pick` selects, each passed through `convert`.
    #[inline(always)]
    pub(crate) fn read<T: Scalar, O>(
        &self,
        pick: Pick,
        out: &mut [O],
        mut convert: impl FnMut(T) -> O,
    ) {
        /// Elements that are not adjacent are first copied to a buffer of this length, so that
        /// `convert` still vectorizes.
        const STAGE: usize = 256;
        let mut stage = [MaybeUninit::<T>::uninit(); STAGE];
        let in_place = match pick {
            Pick::From(start) if self.step() == Some(size_of::<T>() as isize) => {
                self.check::<T>(start, out.len());
                match self.is_even() {
                    true => Some(self.data.cast::<T>().wrapping_add(start)),
                    false => self.unbroken(start, out.len()).map(<*const u8>::cast),
                }
            }
            _ => None,
        };
        for (piece, out) in
            out.chunks_mut(if in_place.is_some() { usize::MAX } else { STAGE }).enumerate()
        {
            let values = in_place.unwrap_or_else(|| {
                self.copy(pick, piece * STAGE, &mut stage[..out.len()]);
                stage.as_ptr().cast()
            });
            for (i, out) in out.iter_mut().enumerate() {
                // SAFETY: `values` points to `out.len()` adjacent elements: checked to be in the
                // array, or just copied to the stage.
                *out = convert(unsafe { values.add(i).read_unaligned() });
            }
        }
    }

    /// Like `read`, but fills `out` with runs of `len` consecutive elements, one starting at each of
    /// `firsts`. A run stops short at the end of the array. `len` must be a multiple of four.
    ///
    /// The hardware cannot predict the jump from one run to the next, so `fetch` is called with the
    /// address of a later run, to prefetch it. There is one call per run, because the CPU would drop
    /// prefetches that came in a burst.
    #[inline(always)]
    pub(crate) fn read_runs<T: Scalar, O>(
        &self,
        (firsts, len): (&[usize], usize),
        out: &mut [O],
        mut convert: impl FnMut(T) -> O,
        fetch: impl Fn(*const u8),
    ) {
        /// The run that is prefetched is this many after the one being read.
        const AHEAD: usize = 24;
        self.check::<T>(0, len.min(self.len()));
        let (data, total) = (self.data.cast::<T>(), self.len());
        let is_adjacent = self.is_even() && self.step() == Some(size_of::<T>() as isize);
        for (i, (&first, out)) in firsts.iter().zip(out.chunks_exact_mut(len)).enumerate() {
            let later = *firsts.get(i + AHEAD).unwrap_or(&first);
            if !is_adjacent || first >= total || total - first < len {
                fetch(self.address(later));
                self.read(Pick::From(first), &mut out[..len.min(total - first)], &mut convert);
                continue;
            }
            fetch(data.wrapping_add(later).cast());
            for (four, out) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                // SAFETY: the elements are adjacent and of type `T`, and the whole run is among them.
                let values =
                    unsafe { data.add(first + 4 * four).cast::<[T; 4]>().read_unaligned() };
                (0..4).for_each(|i| out[i] = convert(values[i]));
            }
        }
    }

    /// Panics unless the elements have type `T`, and the `len` of them from `start` on all exist.
    #[inline(always)]
    fn check<T: Scalar>(&self, start: usize, len: usize) {
        assert!(T::DTYPE == self.dtype && start <= self.len() && len <= self.len() - start);
    }

    /// Initializes all of `out` with the elements that `pick` selects, leaving out the first `skip` of
    /// them.
    #[inline(never)]
    fn copy<T: Scalar>(&self, pick: Pick, skip: usize, out: &mut [MaybeUninit<T>]) {
        let load = |address: *const u8| {
            // SAFETY: every address below is that of an element that `check` or `inside` has put
            // in the array, and `check` shows that `T` is the stored type.
            MaybeUninit::new(unsafe { address.cast::<T>().read_unaligned() })
        };
        match pick {
            Pick::At(indices) => {
                let indices = &indices[skip..][..out.len()];
                self.check::<T>(0, 1);
                let len = self.len();
                let inside =
                    |index: usize| if index < len { index } else { panic!("no such element") };
                let Some(step) = self.step().filter(|_| self.is_even()) else {
                    let addresses = indices.iter().map(|&index| self.element_by_row(inside(index)));
                    return out.iter_mut().zip(addresses).for_each(|(out, at)| *out = load(at));
                };
                let load = |index| load(self.data.wrapping_offset(inside(index) as isize * step));
                let (blocks, rest) = out.as_chunks_mut::<4>();
                for (out, indices) in blocks.iter_mut().zip(indices.as_chunks::<4>().0) {
                    *out = indices.map(load);
                }
                for (out, &index) in rest.iter_mut().zip(&indices[4 * blocks.len()..]) {
                    *out = load(index);
                }
            }
            Pick::From(start) => {
                self.check::<T>(start + skip, out.len());
                let (mut index, mut rest) = (start + skip, out);
                while !rest.is_empty() {
                    let (first, step, steps) = self.stretch(index, rest.len());
                    let at = |steps: usize| load(first.wrapping_offset(steps as isize * step));
                    let len = match steps {
                        Offsets::Even(len) => {
                            rest[..len].iter_mut().zip(0..).for_each(|(out, i)| *out = at(i));
                            len
                        }
                        Offsets::Listed(places) => {
                            rest.iter_mut().zip(places).for_each(|(out, &i)| *out = at(i.into()));
                            places.len()
                        }
                    };
                    (index, rest) = (index + len, &mut rest[len..]);
                }
            }
        }
    }

    /// Describes the next elements from `index` on that can be reached from one base address with one
    /// stride: at least one, and at most `most`, all of which must exist. Returns the base, the stride
    /// in bytes, and the elements' offsets in strides.
    #[inline(always)]
    fn stretch(&self, index: usize, most: usize) -> (*const u8, isize, Offsets<'a>) {
        match (self.step(), self.kept) {
            (Some(step), _) if self.is_even() => (self.element(index), step, Offsets::Even(most)),
            (_, Some(kept)) if self.columns == 1 => {
                let (first, places) = kept.rest_of_stretch(index);
                let (origin, end) = self.chunk(first + usize::from(places[0]));
                let places = &places[..most.min(places.len())];
                let places = &places[..places.partition_point(|&i| first + usize::from(i) < end)];
                let first = origin.wrapping_offset(first as isize * self.row_stride);
                (first, self.row_stride, Offsets::Listed(places))
            }
            (Some(step), None) => {
                let in_chunk = self.chunk(index / self.columns).1 * self.columns - index;
                (self.element(index), step, Offsets::Even(most.min(in_chunk)))
            }
            _ => {
                let in_row = self.columns - index % self.columns;
                (self.element(index), self.column_stride, Offsets::Even(most.min(in_row)))
            }
        }
    }
}

/// The offsets of some elements from a base address, counted in strides.
enum Offsets<'a> {
    /// The offsets are 0, 1, 2 and so on, for this many elements.
    Even(usize),
    /// The offsets are these, which a mask has kept.
    Listed(&'a [u16]),
}
