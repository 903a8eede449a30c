//! Values that the page holds once and refers to by number.

use std::hash::Hash;

use serde::Serialize;

use crate::grouping::IndexSet;

/// Distinct values, numbered in the order in which they first came. It serialises as their list.
#[derive(Serialize)]
pub(super) struct Pool<T>(IndexSet<T>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(IndexSet::default())
    }
}

impl<T: Hash + Eq> Pool<T> {
    pub fn add(&mut self, value: T) -> usize {
        self.0.insert_full(value).0
    }

    pub fn add_all(&mut self, values: impl IntoIterator<Item = T>) -> Vec<usize> {
        values.into_iter().map(|value| self.add(value)).collect()
    }

    pub fn values(&self) -> Vec<&T> {
        self.0.iter().collect()
    }
}
