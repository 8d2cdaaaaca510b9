//! An estimate of how many distinct keys a list holds, in one pass and little memory.

use foldhash::HashSet;

use crate::base::error::{Error, Result};
use crate::kernel::{Key, vectorized};

/// About this many keys are sampled if all are distinct. The estimate is then good to about 3%.
const SAMPLED: usize = 1024;
/// This many keys are tested together with vector instructions. Most such chunks have no sampled key.
const CHUNK: usize = 64;

/// Estimates the number of distinct keys in the two lists together. It counts those whose hash falls in
/// a small share of its range, and scales that up. Unlike a sample of rows, this sees every copy of the
/// keys that it samples.
pub(super) fn estimate_distinct<K: Key>(lists: [&[K]; 2]) -> Result<usize> {
    let one_in = (lists[0].len() + lists[1].len()) / SAMPLED + 1;
    let limit = u32::MAX / one_in.min(u32::MAX as usize) as u32;
    let (mut sampled, mut last) = (HashSet::<i64>::default(), K::MIN);
    vectorized!(_ => {
        for keys in lists.into_iter().flat_map(|keys| keys.chunks(CHUNK)) {
            // Passing over the last key found keeps a very common one from slowing every chunk.
            let is_new = |key: K, last: K| (key.hash() <= limit) & (key != last);
            let known = last;
            if keys.iter().fold(0, |hits, &key| hits | -i32::from(is_new(key, known))) != 0 {
                sampled.try_reserve(keys.len()).map_err(|_| Error::OutOfMemory)?;
                for &key in keys {
                    if is_new(key, last) {
                        sampled.insert(key.into());
                        last = key;
                    }
                }
            }
        }
        Ok(sampled.len() * one_in)
    })
}
