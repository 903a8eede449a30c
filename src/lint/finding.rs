//! What a rule objects to.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::{Level, Rule};
use crate::scan::KernelRecord;

/// One rule's objection to a kernel on one target, or to a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// Whether it fails the check.
    pub level: Level,
    /// The input file; null if it concerns several inputs together.
    pub file: Option<Arc<str>>,
    /// The binary's path inside that file, if it is an archive or package.
    pub member: Option<Arc<str>>,
    /// The target; null if it concerns none or several.
    pub target: Option<String>,
    /// The kernel's mangled name; null if it concerns no single kernel.
    pub kernel: Option<Arc<str>>,
    /// What is wrong, with the figures.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Orders the findings of one rule: the greater is the worse.
    #[serde(skip)]
    pub(super) weight: u32,
}

/// What a rule has to say, before it has a level and a place.
pub(super) struct Objection {
    pub message: String,
    pub help: String,
    pub weight: u32,
}

impl Objection {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), weight: 0 }
    }

    pub fn weighing(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    /// All of `parts` as one, with each distinct help once.
    pub fn joined(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        parts.into_iter().reduce(|mut all, part| {
            for (text, more) in [(&mut all.message, part.message), (&mut all.help, part.help)] {
                if !more.is_empty() && !text.contains(&more) {
                    text.extend([if text.is_empty() { "" } else { "; " }, &more]);
                }
            }
            Self { weight: all.weight.max(part.weight), ..all }
        })
    }

    pub fn about_file(
        self,
        (rule, level): (Rule, Level),
        file: Option<Arc<str>>,
        target: Option<String>,
    ) -> Finding {
        let Self { message, help, weight } = self;
        Finding { rule, level, file, member: None, target, kernel: None, message, help, weight }
    }

    pub fn about_kernel(self, verdict: (Rule, Level), record: &KernelRecord) -> Finding {
        Finding {
            member: record.member.clone(),
            kernel: Some(Arc::clone(&record.name)),
            ..self.about_file(verdict, Some(Arc::clone(&record.file)), Some(record.target_label()))
        }
    }
}

impl Finding {
    /// The file, with the path inside it if it is an archive.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.member.as_ref().map_or(file.to_string(), |member| format!("{file} > {member}")))
    }
}

type Key = (Rule, Option<Arc<str>>, Option<String>, Option<Arc<str>>);

/// Keeps one finding for each rule, file, target and kernel name: the worst.
#[derive(Default)]
pub(super) struct Findings {
    list: Vec<Finding>,
    positions: HashMap<Key, usize>,
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        for new in findings {
            let key = (new.rule, new.file.clone(), new.target.clone(), new.kernel.clone());
            match self.positions.entry(key) {
                Entry::Occupied(position) => {
                    let old = &mut self.list[*position.get()];
                    if new.weight > old.weight {
                        *old = new;
                    }
                }
                Entry::Vacant(position) => {
                    position.insert(self.list.len());
                    self.list.push(new);
                }
            }
        }
    }
}

impl Findings {
    /// Errors first, then by rule, then in the order of the inputs.
    pub fn sorted(mut self) -> Vec<Finding> {
        self.list.sort_by_cached_key(|finding| (std::cmp::Reverse(finding.level), finding.rule));
        self.list
    }
}
