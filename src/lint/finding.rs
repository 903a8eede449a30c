//! What a rule has to say.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use serde::Serialize;

use super::accept::HOW_TO_ACCEPT;
use super::{Level, Rule};
use crate::code_object::{SourceLine, stable_name};
use crate::diff::is_object_name;
use crate::grouping::{IndexMap, IndexSet};
use crate::isa::Target;
use crate::scan::{Figure, KernelRecord, Place};
use crate::symptoms::Spot;

/// A finding lists this many places, so that output does not grow with findings times files.
const LISTED_PLACES: usize = 20;

/// What one rule found in a kernel on one target, or in a file, and in all their copies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// Whether it fails the check.
    pub level: Level,
    /// The first of `places`; `None` if it concerns several inputs together.
    #[serde(flatten, serialize_with = "Place::serialize_optional")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::container::OptionalPlace"))]
    pub place: Option<Place>,
    /// The first 20 binaries that have it, linked ones before objects.
    pub places: Vec<Place>,
    /// The number of binaries that have it.
    pub place_count: usize,
    /// The target; null if it concerns none or several.
    pub target: Option<Target>,
    /// The kernel's mangled name; null if it concerns no single kernel.
    pub kernel: Option<Arc<str>>,
    /// What is wrong, with the figures.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// The address of an instruction that shows it, as `disasm` gives it; null if no code was read.
    pub address: Option<u64>,
    /// That instruction's line and those of the calls that it is inlined with, the innermost first.
    pub source: Option<Vec<SourceLine>>,
    /// Whether it is new or worse since the baseline, so that it can be accepted.
    pub misses_baseline: bool,
    /// Whether it is a missed budget, which no baseline excuses.
    pub misses_budget: bool,
    /// Orders the findings of one rule: the greater is the worse.
    #[serde(skip)]
    pub(super) weight: u64,
    /// For a rule on code, a guess that compares between rules and kernels.
    #[serde(skip)]
    pub(crate) cost: u64,
    /// The rule whose cause the code can show. For a regression, it is another than `rule`.
    #[serde(skip)]
    pub(super) shown_by: Option<Rule>,
    #[serde(skip)]
    pub(crate) wording: Wording,
    /// Each place, with the hashed figures of the kernel's copy there.
    #[serde(skip)]
    copies: Vec<(Place, u64)>,
}

/// What follows a kernel's name in a heading, and why it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wording {
    pub predicate: &'static str,
    pub why: &'static str,
}

impl Wording {
    pub(super) fn of(rule: Rule) -> Self {
        Self { predicate: rule.predicate(), why: rule.why() }
    }

    pub(super) fn of_regression(misses_baseline: bool, misses_budget: bool) -> Self {
        let predicate = match (misses_baseline, misses_budget) {
            (true, true) => "is worse than its baseline, and misses its budget",
            (true, false) => "is worse than its baseline",
            (false, _) => "misses its budget",
        };
        Self { predicate, ..Self::of(Rule::Regression) }
    }
}

impl Finding {
    /// The copies that it holds for, each as [`copy_of`] gives it.
    pub(crate) fn copies(&self) -> &[(Place, u64)] {
        &self.copies
    }

    /// Every place, listed or not. One can repeat.
    pub(crate) fn all_places(&self) -> impl Iterator<Item = &Place> {
        self.copies.iter().map(|(place, _)| place)
    }

    /// With its one copy as its place, for a finding that is not folded with others.
    pub(super) fn in_its_place(self) -> Self {
        let places = Vec::from_iter(self.all_places().cloned());
        Self { place: places.first().cloned(), place_count: places.len(), places, ..self }
    }

    /// The help without the way to accept it, for an output that says so once.
    pub(crate) fn advice(&self) -> &str {
        self.help.strip_suffix(HOW_TO_ACCEPT).map_or(&self.help, |own| own.trim_end_matches("; "))
    }
}

/// What tells a copy from the others of its name and target: its place and its hashed figures.
pub(crate) fn copy_of(record: &KernelRecord) -> (Place, u64) {
    (record.place.clone(), figures_hash(record))
}

pub(super) fn figures_hash(record: &KernelRecord) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    Figure::ranked().for_each(|figure| figure.of(record).hash(&mut hasher));
    hasher.finish()
}

/// A rule that is on, with its level.
pub(super) type Enabled = (Rule, Level);

/// The words of a finding, before it has a level and a place. It can have several parts.
#[derive(Default)]
pub(super) struct Diagnostic {
    pub messages: Vec<String>,
    pub helps: Vec<String>,
    pub weight: u64,
    pub misses_baseline: bool,
    pub misses_budget: bool,
    /// In place of the rule's.
    pub wording: Option<Wording>,
    pub cost: u64,
    pub shown_by: Option<Rule>,
    pub spot: Option<Spot>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { messages: vec![message.into()], helps: vec![help.into()], ..Self::default() }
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
        if self.shown_by.is_none() || other.cost > self.cost {
            (self.shown_by, self.spot, self.cost) = (other.shown_by, other.spot, other.cost);
        }
        self.weight = self.weight.max(other.weight);
        self.misses_baseline |= other.misses_baseline;
        self.misses_budget |= other.misses_budget;
    }

    fn wording(&self, rule: Rule) -> Wording {
        if rule == Rule::Regression {
            return Wording::of_regression(self.misses_baseline, self.misses_budget);
        }
        self.wording.unwrap_or(Wording::of(rule))
    }

    pub fn about_file(
        self,
        enabled: Enabled,
        place: Option<Place>,
        target: Option<Target>,
    ) -> Finding {
        self.about(enabled, place.map(|place| (place, 0)), target, None)
    }

    pub fn about_kernel(self, enabled: Enabled, record: &KernelRecord) -> Finding {
        self.about(
            enabled,
            Some(copy_of(record)),
            Some(record.compiled_for()),
            Some(Arc::clone(&record.name)),
        )
    }

    fn about(
        mut self,
        (rule, level): Enabled,
        copy: Option<(Place, u64)>,
        target: Option<Target>,
        kernel: Option<Arc<str>>,
    ) -> Finding {
        self.helps.extend(self.misses_baseline.then(|| HOW_TO_ACCEPT.into()));
        Finding {
            rule,
            level,
            wording: self.wording(rule),
            place: None,
            places: Vec::new(),
            place_count: 0,
            target,
            kernel,
            message: joined(self.messages),
            help: joined(self.helps),
            address: self.spot.as_ref().map(|spot| spot.address),
            source: self.spot.and_then(|spot| spot.source),
            cost: self.cost,
            shown_by: self.shown_by,
            misses_baseline: self.misses_baseline,
            misses_budget: self.misses_budget,
            weight: self.weight,
            copies: Vec::from_iter(copy),
        }
    }
}

fn joined(mut parts: Vec<String>) -> String {
    if parts.len() == 1 { parts.swap_remove(0) } else { parts.join("; ") }
}

/// A finding that equals any other which says the same of a kernel of that name, wherever it is.
struct Statement(Finding);

impl Statement {
    fn key(&self) -> impl Hash + Eq {
        let Finding { rule, target, kernel, message, help, .. } = &self.0;
        (rule, target, kernel.as_deref().map(stable_name), message, help)
    }
}

impl PartialEq for Statement {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Statement {}

impl Hash for Statement {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// Makes one finding of those about copies.
#[derive(Default)]
pub(super) struct Findings(IndexMap<Statement, Vec<(Place, u64)>>);

impl Findings {
    pub fn add(&mut self, mut new: Finding) {
        let more = std::mem::take(&mut new.copies);
        let copies = self.0.entry(Statement(new)).or_default();
        if copies.is_empty() {
            *copies = more;
        } else if copies.last() != more.last() {
            copies.extend(more);
        }
    }

    pub fn add_all(&mut self, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|finding| self.add(finding));
    }

    /// Errors first, then by rule, then by likely cost, then in the order of the inputs.
    pub fn sorted(self) -> Vec<Finding> {
        let with_places = |(Statement(finding), mut copies): (_, Vec<(Place, u64)>)| {
            copies.sort_by_key(|(place, _)| {
                is_object_name(place.member.as_ref().unwrap_or(&place.file))
            });
            let places: IndexSet<_> = copies.iter().map(|(place, _)| place).collect();
            let (place_count, places) =
                (places.len(), Vec::from_iter(places.into_iter().take(LISTED_PLACES).cloned()));
            Finding { place: places.first().cloned(), places, place_count, copies, ..finding }
        };
        let mut list: Vec<_> = self.0.into_iter().map(with_places).collect();
        list.sort_by_cached_key(|finding| {
            (finding.level != Level::Error, finding.rule, Reverse(finding.cost))
        });
        list
    }
}
