//! The functions that a pass over debug information has yet to come to.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Function;

/// The position of each one's last byte. Once it is empty, the rest need not be read.
#[derive(Clone)]
pub(super) struct Unseen(BTreeSet<u64>);

impl Unseen {
    pub fn of(functions: &[&Function]) -> Self {
        Self(functions.iter().filter_map(|function| function.positions().next_back()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes out the functions that end at these positions.
    pub fn see(&mut self, positions: &Range<u64>) {
        while let Some(&last) = self.0.range(positions.start..).next()
            && last < positions.end
        {
            self.0.remove(&last);
        }
    }
}
