//! The names to suggest when no kernel matches.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use crate::code_object::{Kernel, Query, demangle};

const SUGGESTIONS: usize = 3;
/// Libraries repeat each name for every target, so this many are remembered.
const MAX_SEEN: usize = 1 << 18;

/// The nearest of all kernels that it has been shown.
#[derive(Default)]
pub(super) struct Nearest {
    best: BTreeSet<((usize, usize), String)>,
    seen: foldhash::HashSet<u64>,
    has_match: bool,
}

impl Nearest {
    /// After one match, nothing needs suggesting.
    pub fn add(&mut self, queries: &[Query], matches: &[Kernel], others: &[Kernel]) {
        self.has_match |= !matches.is_empty();
        if self.has_match {
            return;
        }
        if self.seen.len() > MAX_SEEN {
            self.seen.clear();
        }
        for kernel in others {
            if self.seen.insert(foldhash::quality::FixedState::default().hash_one(&kernel.name)) {
                let name = demangle(&kernel.name);
                self.best.extend(queries.iter().map(|query| query.suggestion(&name)).min());
            }
            if self.best.len() > SUGGESTIONS {
                self.best.pop_last();
            }
        }
    }

    /// The nearest first; none if a kernel has matched.
    pub fn into_names(self) -> Vec<String> {
        if self.has_match {
            return Vec::new();
        }
        self.best.into_iter().map(|(_, name)| name).collect()
    }
}
