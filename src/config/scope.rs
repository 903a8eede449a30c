//! The kernels and targets that one entry of the config covers.

use std::fmt;

use super::values::{TargetList, Texts};
use crate::code_object::Pattern;
use crate::isa::TargetId;
use crate::text::join;

/// An empty list covers everything.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub line: usize,
    pub patterns: Vec<Pattern>,
    pub targets: Vec<TargetId>,
}

impl Scope {
    /// `None` if a list is written and empty, which is more likely a slip than "everything".
    pub(super) fn new(
        line: usize,
        kernel: Option<Texts>,
        target: Option<TargetList>,
    ) -> Option<Self> {
        let patterns: Vec<_> =
            kernel.iter().flat_map(Texts::as_slice).map(|text| Pattern::new(text)).collect();
        let lists = target.iter().flat_map(|lists| &lists.0);
        let targets: Vec<_> =
            lists.flat_map(|list| crate::gpus(list)).flatten().map(|gpu| gpu.target).collect();
        (kernel.is_none() == patterns.is_empty() && target.is_none() == targets.is_empty())
            .then_some(Self { line, patterns, targets })
    }

    /// Generic code is covered only by its own name, as its figures differ from a chip's.
    pub fn covers_target(&self, target: Option<TargetId>) -> bool {
        self.targets.is_empty()
            || target.is_some_and(|target| self.targets.iter().any(|own| own.overlaps(target)))
    }

    /// `kernel` is a mangled name, or `None` for what concerns a whole file.
    pub fn covers(&self, kernel: Option<&str>, target: Option<TargetId>) -> bool {
        self.covers_target(target)
            && (self.patterns.is_empty()
                || kernel.is_some_and(|name| self.patterns.iter().any(|own| own.matches(name))))
    }
}

impl fmt::Display for Scope {
    /// ` on gfx942`, or nothing for every target.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.targets.is_empty() {
            Ok(())
        } else {
            write!(f, " on {}", join(&self.targets, ", "))
        }
    }
}
