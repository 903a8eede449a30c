//! What a rule has to say.

use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::map::Entry;
use serde::Serialize;

use super::{Level, Rule};
use crate::grouping::IndexMap;
use crate::isa::Target;
use crate::scan::{Figure, KernelRecord, Place};

/// What one rule found in a kernel on one target, or in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// Whether it fails the check.
    pub level: Level,
    /// The binary; `None` if it concerns several inputs together.
    #[serde(flatten, serialize_with = "Place::serialize_optional")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::container::OptionalPlace"))]
    pub place: Option<Place>,
    /// The target; null if it concerns none or several.
    pub target: Option<Target>,
    /// The kernel's mangled name; null if it concerns no single kernel.
    pub kernel: Option<Arc<str>>,
    /// What is wrong, with the figures.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Orders the findings of one rule: the greater is the worse.
    #[serde(skip)]
    pub(super) weight: u64,
    /// The figures of each copy of the kernel that it was found in, hashed.
    #[serde(skip)]
    copies: Vec<u64>,
}

impl Finding {
    /// Whether it holds for this one among the kernels of its place, target and name.
    pub(crate) fn holds_for(&self, copy: &KernelRecord) -> bool {
        self.copies.contains(&figures_hash(copy))
    }
}

fn figures_hash(record: &KernelRecord) -> u64 {
    let figures = Vec::from_iter(Figure::ranked().map(|figure| figure.of(record)));
    foldhash::fast::FixedState::default().hash_one(figures)
}

/// A rule that is on, with its level.
pub(super) type Enabled = (Rule, Level);

/// The words of a finding, before it has a level and a place. It can have several parts.
#[derive(Default)]
pub(super) struct Diagnostic {
    pub messages: Vec<String>,
    pub helps: Vec<String>,
    pub weight: u64,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { messages: vec![message.into()], helps: vec![help.into()], weight: 0 }
    }

    pub fn weighing(self, weight: impl Into<u64>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    /// Adds what `other` says and this does not yet.
    pub fn add(&mut self, other: Self) {
        for (own, more) in [(&mut self.messages, other.messages), (&mut self.helps, other.helps)] {
            for text in more {
                if !own.contains(&text) {
                    own.push(text);
                }
            }
        }
        self.weight = self.weight.max(other.weight);
    }

    pub fn about_file(
        self,
        (rule, level): Enabled,
        place: Option<Place>,
        target: Option<Target>,
    ) -> Finding {
        let (message, help, weight) =
            (self.messages.join("; "), self.helps.join("; "), self.weight);
        Finding {
            rule,
            level,
            place,
            target,
            kernel: None,
            message,
            help,
            weight,
            copies: Vec::new(),
        }
    }

    pub fn about_kernel(self, enabled: Enabled, record: &KernelRecord) -> Finding {
        Finding {
            kernel: Some(Arc::clone(&record.name)),
            copies: vec![figures_hash(record)],
            ..self.about_file(enabled, Some(record.place.clone()), Some(record.compiled_for()))
        }
    }
}

type Key = (Rule, Option<Place>, Option<Target>, Option<Arc<str>>);

/// Keeps one finding for each rule, place, target and kernel name: the worst.
#[derive(Default)]
pub(super) struct Findings(IndexMap<Key, Finding>);

impl Findings {
    pub fn add(&mut self, mut new: Finding) {
        match self.0.entry((new.rule, new.place.clone(), new.target, new.kernel.clone())) {
            Entry::Vacant(room) => drop(room.insert(new)),
            Entry::Occupied(mut kept) => {
                let kept = kept.get_mut();
                kept.copies.append(&mut new.copies);
                if new.weight > kept.weight {
                    *kept = Finding { copies: std::mem::take(&mut kept.copies), ..new };
                }
            }
        }
    }

    pub fn add_all(&mut self, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|finding| self.add(finding));
    }

    /// Errors first, then by rule, then in the order of the inputs.
    pub fn sorted(self) -> Vec<Finding> {
        let mut list: Vec<_> = self.0.into_values().collect();
        list.sort_by_cached_key(|finding| (finding.level != Level::Error, finding.rule));
        list
    }
}
