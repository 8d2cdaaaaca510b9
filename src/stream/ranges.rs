//! A store cut into ranges of scores, which can then be counted apart.

use super::rounding::Rounding;
use super::store::Store;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::number::Number;
use crate::base::scale::WeightScale;
use crate::kernel::Key;

impl<K: Key> Store<K> {
    /// Gives a pooled store for each of the `edges.len() + 1` ranges of scores, in ascending order.
    pub(super) fn cut_into_ranges(
        &self,
        edges: &[f64],
        scale: WeightScale,
        rounding: Option<Rounding>,
    ) -> Result<Vec<Self>> {
        let descending = self.pool(scale)?;
        // Keys that round alike are one score, which no edge may divide.
        let score = |key: i64| self.domain.number(rounding.map_or(key, |to| to.floor(key)));
        let at_least = |keys: &[K], edge: f64| {
            keys.partition_point(|&key| score(key.into()) >= Number::Float(edge))
        };
        let range = |range: usize| {
            let within = |keys: &[K]| {
                let start = edges.get(range).map_or(0, |&edge| at_least(keys, edge));
                start..range.checked_sub(1).map_or(keys.len(), |lower| at_least(keys, edges[lower]))
            };
            let mut store = Self::new(self.domain);
            for (to, from) in store.sides.iter_mut().zip(&descending.sides) {
                buffer::extend(&mut to.singles, &from.singles[within(&from.singles)])?;
                buffer::extend(&mut to.pooled, &from.pooled[within(&from.pooled)])?;
                buffer::extend(&mut to.weights, &from.weights[within(&from.pooled)])?;
            }
            Ok(store)
        };
        (0..=edges.len()).map(range).collect()
    }
}
