//! Scatters rows once into ordered buckets, each small enough for the cache.
//!
//! Every (bucket, class) pair is a stream, which takes fixed-size chunks from one arena as it
//! fills them. No counting pass comes first, and the arena holds one key per row plus one chunk
//! per stream. Each thread scatters its own range of rows, and ranges are read back in order, so
//! a stream lists its rows in input order at any thread count.
//!
//! A bucket of one key stores no keys. Its chunks come from the far end of the arena, so that the
//! pages which its keys would take are never touched.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::buckets::{Buckets, MAX_BUCKETS};
use super::choice::BucketPlan;
use super::slab::Slab;
use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::{buffer, parallel};
use crate::kernel::cpu::{CACHE_LINE_BYTES, prefetch, vectorized};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// The number of keys in a chunk. Longer chunks read back faster, and waste more at the end of each
/// stream.
const CHUNK: usize = BLOCK;
const MAX_STREAMS: usize = 2 * MAX_BUCKETS;

/// Rows that have been scattered into buckets, with one arena for each thread's share of them.
pub(crate) struct Partition<K, P = ()> {
    buckets: Buckets<K>,
    arenas: Vec<Arena<K, P>>,
}

/// A record of the streams that some consecutive rows went to.
pub(crate) struct Trail {
    /// The stream of each row, which is `2 * bucket + class`.
    pub(crate) streams: Vec<u16>,
    /// The number of rows that went to each stream.
    pub(crate) sizes: Vec<usize>,
}

impl<K: Key, P: Payload> Partition<K, P> {
    /// Fits buckets to the plan's sample, and scatters the rows into them. Without payloads, a
    /// bucket of one key is only counted.
    pub(crate) fn new(
        rows: &dyn Rows<K>,
        source: &dyn Payloads<P>,
        plan: &BucketPlan<K>,
        threads: usize,
    ) -> Result<Self> {
        Self::fill(rows, source, plan, threads, false)
    }

    /// Scatters the rows as [`new`](Self::new) does, and remembers where each went, for
    /// [`into_trails`](Self::into_trails).
    pub(crate) fn with_trails(
        rows: &dyn Rows<K>,
        source: &dyn Payloads<P>,
        plan: &BucketPlan<K>,
        threads: usize,
    ) -> Result<Self> {
        Self::fill(rows, source, plan, threads, true)
    }

    fn fill(
        rows: &dyn Rows<K>,
        source: &dyn Payloads<P>,
        plan: &BucketPlan<K>,
        threads: usize,
        has_trails: bool,
    ) -> Result<Self> {
        let buckets =
            Buckets::fit(&plan.sample.keys, rows.bounds(), rows.len(), plan.rows_per_bucket)?;
        let arenas = parallel::map(threads, threads, |(), part| {
            let range = parallel::share(rows.len(), threads, part);
            Arena::fill(rows, source, range, &buckets, has_trails)
        })?;
        Ok(Self { buckets, arenas })
    }

    /// Frees the keys, and gives one trail for each thread's share of the rows.
    pub(crate) fn into_trails(self) -> Result<Vec<Trail>> {
        let streams = 2 * self.len();
        let of_arena = |arena: Arena<K, P>| {
            let sizes = buffer::collect((0..streams).map(|stream| arena.size(stream)))?;
            Ok(Trail { streams: arena.trail, sizes })
        };
        self.arenas.into_iter().map(of_arena).collect()
    }

    /// Gives the number of buckets.
    pub(crate) fn len(&self) -> usize {
        self.buckets.len()
    }

    pub(crate) fn bounds(&self, bucket: usize) -> Bounds<K> {
        self.buckets.bounds(bucket)
    }

    /// Gives the numbers of negatives and of positives in a bucket.
    pub(crate) fn sizes(&self, bucket: usize) -> [usize; 2] {
        [0, 1].map(|class| self.arenas.iter().map(|arena| arena.size(2 * bucket + class)).sum())
    }

    /// Lists one class of a bucket in pieces of up to a block, as keys and their payloads. A bucket
    /// of one key has no keys, and has payloads only if they are carried.
    pub(crate) fn pieces(&self, bucket: usize, class: usize) -> impl Iterator<Item = (&[K], &[P])> {
        self.arenas.iter().flat_map(move |arena| arena.pieces(2 * bucket + class))
    }
}

/// The streams of one thread's share of the rows.
///
/// Invariant: a stream's chunks are written in full, except its last, which is written up to the
/// stream's cursor. That holds for the keys of a mixed stream, and for the payloads, which need no
/// writing if they have no size.
struct Arena<K, P> {
    slab: Slab<K, P>,
    /// The position at which each stream writes next.
    cursors: Box<[usize; MAX_STREAMS]>,
    chunks: ChunkLists,
    /// The stream of each row, if that was asked for.
    trail: Vec<u16>,
}

/// The linked list of chunks that makes up each stream. Stream `s` starts in chunk `s`. The chunk
/// after those first ones takes the keys that nobody will read.
struct ChunkLists {
    /// The chunk that follows each full chunk in its stream.
    next: Vec<usize>,
    /// The number of chunks that each stream has filled.
    filled: Vec<usize>,
    /// Whether each stream's bucket spans more than one key.
    is_mixed: Vec<bool>,
    /// Whether payloads are stored. Without them, a stream of one key writes over its first chunk
    /// again and again.
    has_payloads: bool,
    /// The chunks that no stream has taken yet.
    free: Range<usize>,
}

impl ChunkLists {
    /// Finds the next chunk of a stream that has just filled the one ending at `end`, and gives the
    /// stream's new cursor.
    #[cold]
    fn advance(&mut self, stream: usize, end: usize) -> usize {
        self.filled[stream] += 1;
        let taken = match (self.is_mixed[stream], self.has_payloads) {
            (true, _) => self.free.next(),
            (false, true) => self.free.next_back(),
            (false, false) => return end - CHUNK,
        };
        self.next[end / CHUNK - 1] = taken.expect("there is a chunk for each one that can fill");
        self.next[end / CHUNK - 1] * CHUNK
    }
}

impl<K: Key, P: Payload> Arena<K, P> {
    fn fill(
        rows: &dyn Rows<K>,
        source: &dyn Payloads<P>,
        range: Range<usize>,
        buckets: &Buckets<K>,
        has_trail: bool,
    ) -> Result<Self> {
        let streams = 2 * buckets.len();
        let chunks = range.len() / CHUNK + streams + 1;
        let is_mixed = |(low, high): Bounds<K>| low < high;
        let mut arena = Self {
            slab: Slab::new(chunks * CHUNK)?,
            cursors: buffer::collect((0..MAX_STREAMS).map(|stream| stream * CHUNK))?
                .try_into()
                .expect("one for each stream"),
            chunks: ChunkLists {
                next: buffer::filled(chunks, 0)?,
                filled: buffer::filled(streams, 0)?,
                is_mixed: (0..streams).map(|stream| is_mixed(buckets.bounds(stream / 2))).collect(),
                has_payloads: P::IS_CARRIED,
                free: streams + 1..chunks,
            },
            trail: buffer::with_capacity(if has_trail { range.len() } else { 0 })?,
        };
        let (mut keys, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
        let (mut payloads, mut places, mut positions) =
            ([P::default(); BLOCK], [0; BLOCK], [0; BLOCK]);
        for_blocks(range, |start, len| {
            let (keys, places) = (&mut keys[..len], &mut places[..len]);
            rows.keys(Pick::From(start), keys)?;
            rows.classes(Pick::From(start), &mut classes[..len])?;
            if P::IS_CARRIED {
                source.read_payloads(start, &mut payloads[..len])?;
            }
            let stream_of = buckets.locate(keys, &classes, places);
            if has_trail {
                arena.trail.extend(places.iter().map(|&place| stream_of[place as usize]));
            }
            // These loops wait on memory anyway, so each fetches one input of the next block.
            let mut ahead = Lookahead::new(rows, start + BLOCK);
            arena.claim(places, stream_of, &mut positions, &mut ahead);
            let (to_keys, to_payloads) = arena.slab.parts_mut();
            if P::IS_CARRIED {
                scatter::<_, 2>(&payloads[..len], &mut positions, to_payloads, &mut ahead);
                // The keys of a bucket of one key are sent to the chunk that nobody reads.
                let far_end = arena.chunks.free.end * CHUNK;
                if far_end < to_keys.len() {
                    vectorized!(_ => for position in &mut positions {
                        *position = if *position < far_end { *position } else { streams * CHUNK };
                    });
                }
            }
            scatter::<_, 1>(keys, &mut positions, to_keys, &mut ahead);
            Ok(())
        })?;
        Ok(arena)
    }

    /// Takes the next position of stream `stream_of[places[i]]` for each row `i`. The writes are a
    /// loop of their own: here, each cursor's load would wait for the last write's address.
    #[inline(never)]
    fn claim(
        &mut self,
        places: &[u32],
        stream_of: &[u16],
        positions: &mut [usize; BLOCK],
        ahead: &mut Lookahead,
    ) {
        let (cursors, chunks) = (&mut *self.cursors, &mut self.chunks);
        ahead.alongside::<0, _, _>(places, positions, |place, position| {
            let stream = usize::from(stream_of[place as usize]) % MAX_STREAMS;
            *position = cursors[stream];
            cursors[stream] = match *position + 1 {
                end if end % CHUNK == 0 => chunks.advance(stream, end),
                next => next,
            };
        });
    }

    fn size(&self, stream: usize) -> usize {
        self.chunks.filled[stream] * CHUNK + self.cursors[stream] % CHUNK
    }

    fn pieces(&self, stream: usize) -> impl Iterator<Item = (&[K], &[P])> {
        let cursor = self.cursors[stream];
        let follow =
            move |&chunk: &usize| (chunk != cursor / CHUNK).then(|| self.chunks.next[chunk]);
        std::iter::successors(Some(stream), follow).map(move |chunk| {
            let end = if chunk == cursor / CHUNK { cursor } else { (chunk + 1) * CHUNK };
            debug_assert!((chunk * CHUNK..=(chunk + 1) * CHUNK).contains(&end));
            let (keys, payloads) = self.slab.parts();
            let keys = if self.chunks.is_mixed[stream] { keys } else { &[] };
            prefetch_chunk(keys, self.chunks.next[chunk]);
            if P::IS_CARRIED {
                prefetch_chunk(payloads, self.chunks.next[chunk]);
            }
            let keys = keys.get(chunk * CHUNK..end).unwrap_or_default();
            let payloads = &payloads[chunk * CHUNK..end];
            // SAFETY: `follow` walks this stream's chunks and stops at its last, so by the
            // type's invariant both ranges are written.
            unsafe { (assume_written(keys), assume_written(payloads)) }
        })
    }
}

fn prefetch_chunk<T>(items: &[T], chunk: usize) {
    let items = items.get(chunk * CHUNK..(chunk + 1) * CHUNK).unwrap_or_default();
    items.chunks(CACHE_LINE_BYTES / size_of::<T>().max(1)).for_each(|line| prefetch(line.as_ptr()));
}

/// Writes each of `values` to its position in `to`, and meanwhile prefetches source number
/// `SOURCE`.
#[inline(never)]
fn scatter<T: Copy, const SOURCE: usize>(
    values: &[T],
    positions: &mut [usize; BLOCK],
    to: &mut [MaybeUninit<T>],
    ahead: &mut Lookahead,
) {
    ahead.alongside::<SOURCE, _, _>(values, positions, |value, &mut position| {
        to[position].write(value);
        // The hardware's prefetcher cannot follow this many streams.
        prefetch(to.as_ptr().wrapping_add(position + 2));
    });
}

/// # Safety
///
/// Every item has been written.
unsafe fn assume_written<T>(items: &[MaybeUninit<T>]) -> &[T] {
    // SAFETY: the two types have one layout, and the caller vouches for the contents.
    unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), items.len()) }
}
