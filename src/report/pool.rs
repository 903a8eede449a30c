//! Values that the page holds once and refers to by number.

use std::hash::Hash;
use std::num::NonZero;
use std::thread;

use foldhash::HashMap;
use serde::{Serialize, Serializer};

/// Distinct values, numbered in the order in which they first came. It serialises as their list.
pub(super) struct Pool<T>(HashMap<T, usize>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Hash + Eq> Pool<T> {
    pub fn add(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }

    pub fn add_all(&mut self, values: impl IntoIterator<Item = T>) -> Vec<usize> {
        values.into_iter().map(|value| self.add(value)).collect()
    }
}

impl<T> Pool<T> {
    pub fn values(&self) -> Vec<&T> {
        let mut entries: Vec<_> = self.0.iter().map(|(value, &number)| (number, value)).collect();
        entries.sort_unstable_by_key(|&(number, _)| number);
        entries.into_iter().map(|(_, value)| value).collect()
    }
}

impl<T: Serialize> Serialize for Pool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.values())
    }
}

/// What `work` makes of each of up to `jobs` runs of `items`, in their order.
pub(super) fn in_parts<T: Sync, R: Send>(
    items: &[T],
    jobs: NonZero<usize>,
    work: impl Fn(&[T]) -> R + Sync,
) -> Vec<R> {
    /// Fewer items are not worth a thread.
    const LEAST: usize = 512;
    let mut parts = items.chunks(items.len().div_ceil(jobs.get()).max(LEAST));
    thread::scope(|scope| {
        let first = parts.next();
        let threads: Vec<_> = parts.map(|part| scope.spawn(|| work(part))).collect();
        let others = threads.into_iter().map(|thread| thread.join().expect("work does not panic"));
        first.map(&work).into_iter().chain(others).collect()
    })
}
