//! A *tie*: the rows of a key that is common enough to have a bucket to itself. They need no sort,
//! and may be most of the input, so they are read where they lie.

use crate::base::array::Pick;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::pace;
use crate::kernel::key::Key;
use crate::kernel::layout::partition::Partition;
use crate::kernel::payload::Payload;

/// A view of a bucket whose rows all have one key.
#[derive(Clone, Copy)]
pub(crate) struct Tie<'a, K, P> {
    pub(super) partition: &'a Partition<K, P>,
    pub(super) bucket: usize,
}

impl<'a, K: Key, P: Payload> Tie<'a, K, P> {
    pub(crate) fn key(self) -> K {
        self.partition.bounds(self.bucket).0
    }

    /// Gives the numbers of negatives and of positives.
    pub(crate) fn sizes(self) -> [usize; 2] {
        self.partition.sizes(self.bucket)
    }

    /// Shows `visit` the payloads of one class in input order, with pauses for an interrupt.
    pub(crate) fn for_payloads(self, class: usize, mut visit: impl FnMut(&'a [P])) -> Result<()> {
        let mut seen = 0;
        for (_, payloads) in self.partition.pieces(self.bucket, class) {
            pace(seen, payloads.len())?;
            seen += payloads.len();
            visit(payloads);
        }
        Ok(())
    }

    /// Gives the payloads as one list, without a copy: the negatives', then the positives'.
    pub(crate) fn listed(self) -> Result<TiePayloads<'a, P>> {
        let (mut pieces, mut len) = (Vec::new(), 0);
        for (_, piece) in (0..2).flat_map(|class| self.partition.pieces(self.bucket, class)) {
            buffer::push(&mut pieces, (len, piece))?;
            len += piece.len();
        }
        Ok(TiePayloads { pieces })
    }
}

/// The payloads of a tie as one list, which can be read from any position.
pub(crate) struct TiePayloads<'a, P> {
    /// The pieces that make up the list, each with the position at which it starts.
    pieces: Vec<(usize, &'a [P])>,
}

impl<P> TiePayloads<'_, P> {
    /// Fills `out` from the picked payloads. `convert` gets them some at a time, never more than a
    /// block, with their part of `out`.
    pub(crate) fn read<T>(
        &self,
        pick: Pick,
        mut out: &mut [T],
        convert: impl Fn(&[P], &mut [T]) -> Result<()>,
    ) -> Result<()> {
        let from = |position: usize| {
            let (start, piece) =
                self.pieces[self.pieces.partition_point(|(start, _)| *start <= position) - 1];
            &piece[position - start..]
        };
        match pick {
            Pick::At(rows) => rows
                .iter()
                .zip(out.chunks_mut(1))
                .try_for_each(|(&row, out)| convert(&from(row)[..1], out)),
            Pick::From(mut position) => {
                while !out.is_empty() {
                    let payloads = from(position);
                    let len = payloads.len().min(out.len());
                    convert(&payloads[..len], out.split_off_mut(..len).unwrap_or_default())?;
                    position += len;
                }
                Ok(())
            }
        }
    }
}
