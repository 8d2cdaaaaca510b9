//! Uninitialized room for keys and their payloads, in one allocation.
//!
//! glibc keeps freed memory for the next call only up to twice the largest block that it has seen.
//! With two allocations a call would exceed that, and faulting the pages in again can take as long
//! as the call's work.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::kernel::payload::Payload;

type Word = MaybeUninit<u64>;

pub(super) struct Slab<K, P> {
    /// The memory, which holds `len` keys and then, from word `split` on, `len` payloads.
    words: Vec<Word>,
    split: usize,
    len: usize,
    items: PhantomData<(K, P)>,
}

impl<K: Copy, P: Payload> Slab<K, P> {
    pub(super) fn new(len: usize) -> Result<Self> {
        const { assert!(align_of::<K>() <= align_of::<Word>() && align_of::<P>() <= align_of::<Word>()) };
        // A partition writes payloads only if they are carried, and reads them back in any case.
        const { assert!(P::IS_CARRIED == (size_of::<P>() > 0)) };
        let words_for = |size: usize| {
            len.checked_mul(size)
                .map(|bytes| bytes.div_ceil(size_of::<Word>()))
                .ok_or(Error::OutOfMemory)
        };
        let split = words_for(size_of::<K>())?;
        let all = split + words_for(size_of::<P>())?;
        let mut words = buffer::with_capacity(all)?;
        // SAFETY: the capacity is there, and `MaybeUninit` needs no initializing.
        unsafe { words.set_len(all) };
        Ok(Self { words, split, len, items: PhantomData })
    }

    #[inline(always)]
    pub(super) fn parts(&self) -> (&[MaybeUninit<K>], &[MaybeUninit<P>]) {
        let (keys, payloads) = self.words.split_at(self.split);
        // SAFETY: `new` made each part large enough for `len` items, and checked that words are aligned
        // for them. Any bytes are a `MaybeUninit`.
        unsafe {
            (
                slice::from_raw_parts(keys.as_ptr().cast(), self.len),
                slice::from_raw_parts(payloads.as_ptr().cast(), self.len),
            )
        }
    }

    #[inline(always)]
    pub(super) fn parts_mut(&mut self) -> (&mut [MaybeUninit<K>], &mut [MaybeUninit<P>]) {
        let (keys, payloads) = self.words.split_at_mut(self.split);
        // SAFETY: as in `parts`, and the two do not overlap.
        unsafe {
            (
                slice::from_raw_parts_mut(keys.as_mut_ptr().cast(), self.len),
                slice::from_raw_parts_mut(payloads.as_mut_ptr().cast(), self.len),
            )
        }
    }
}
