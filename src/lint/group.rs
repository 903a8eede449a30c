//! Findings as people read them: a kernel's targets and places, and a template's instances, together.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::finding::Wording;
use super::{Finding, Rule};
use crate::code_object::{SourceLine, demangle, stable_name};
use crate::grouping::{IndexSet, grouped};
use crate::repository::Repository;
use crate::text::{count, first_few, join, printable};

/// Longer kernel names lose their deepest template arguments, unless all is to be shown.
const NAME_BYTES: usize = 120;
/// The instances of a template that are shown, and the lines of each, unless all are.
const SHOWN_INSTANCES: usize = 3;
const SHOWN_LINES: usize = 16;

/// The findings of one rule about one kernel or template. Its texts are free of control characters.
pub(crate) struct Group<'a> {
    /// The findings of each instance. Both levels have the worst first.
    instances: Vec<Vec<&'a Finding>>,
}

impl<'a> Group<'a> {
    pub(super) fn all(findings: &'a [Finding]) -> Vec<Self> {
        // A finding about a whole file joins only those that say the same of another target.
        let subject = |finding: &'a Finding| finding.kernel.as_deref().ok_or(&finding.message);
        let mut instances =
            grouped(findings, |finding| (finding.rule, subject(finding).map(stable_name)));
        instances.iter_mut().for_each(|all| all.sort_by_key(|finding| Reverse(finding.weight)));
        let groups = grouped(instances, |all| {
            (all[0].rule, subject(all[0]).map(|name| demangle(name).template()))
        });
        let group = |mut instances: Vec<Vec<&'a Finding>>| {
            instances.sort_by_key(|all| Reverse(all[0].weight));
            Self { instances }
        };
        groups.into_iter().map(group).collect()
    }

    /// The worst finding, whose rule, level and help stand for the group.
    pub fn worst(&self) -> &'a Finding {
        self.instances[0][0]
    }

    fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        self.instances.iter().flatten().copied()
    }

    /// Whether the baseline could take in any of it.
    pub fn is_acceptable(&self) -> bool {
        self.findings().any(|finding| finding.misses_baseline)
    }

    fn wording(&self) -> Wording {
        let Finding { wording, rule, .. } = *self.worst();
        if rule == Rule::Regression {
            let misses_budget = self.findings().any(|finding| finding.misses_budget);
            return Wording::of_regression(self.is_acceptable(), misses_budget);
        }
        if self.findings().all(|it| it.wording == wording) { wording } else { Wording::of(rule) }
    }

    /// The kernel or template; `None` for a finding about a file.
    pub fn subject(&self) -> Option<String> {
        let name = demangle(self.worst().kernel.as_deref()?);
        let subject =
            if self.instances.len() == 1 { name.shortened(NAME_BYTES) } else { name.template() };
        Some(printable(&subject).into())
    }

    /// What follows the subject, such as `spills VGPRs to memory (3 instances)`.
    pub fn predicate(&self) -> String {
        match self.instances.len() {
            1 => self.wording().predicate.into(),
            many => format!("{} ({})", self.wording().predicate, count(many, "instance")),
        }
    }

    /// What is wrong, in one line.
    pub fn heading(&self) -> String {
        match self.subject() {
            Some(subject) => format!("`{subject}` {}", self.predicate()),
            None => printable(&self.worst().message).into(),
        }
    }

    /// The first few places or `all`, with the targets if neither heading nor details name them.
    pub fn places(&self, all: bool) -> Option<String> {
        let places =
            Vec::from_iter(IndexSet::from_iter(self.findings().flat_map(Finding::all_places)));
        let mut text = if all { join(&places, ", ") } else { first_few(&places, "place") };
        let targets = targets(&self.instances[0]);
        if self.worst().rule == Rule::NotChecked && !targets.is_empty() {
            text = format!("{text} ({targets})");
        }
        (!places.is_empty()).then(|| printable(&text).into())
    }

    /// The user's own line for the worst finding that has one.
    pub fn source(&self, repository: &Repository) -> Option<SourceLine> {
        self.findings().find_map(|finding| repository.line(finding.source.as_deref()))
    }

    /// The figures of the worst instances, or of `all`. Targets with equal figures share a line.
    pub fn details(&self, all: bool) -> Vec<String> {
        let mut lines = Vec::new();
        let shown = self.instances.len().min(if all { usize::MAX } else { SHOWN_INSTANCES });
        for findings in &self.instances[..shown] {
            let Some(kernel) = &findings[0].kernel else { continue };
            let indent = if self.instances.len() > 1 { "  " } else { "" };
            if self.instances.len() > 1 {
                let name = demangle(kernel);
                lines.push(if all { name.signature().into() } else { name.shortened(NAME_BYTES) });
            }
            lines.extend(figures(findings, all).into_iter().map(|line| format!("{indent}{line}")));
        }
        if shown < self.instances.len() {
            let rest = count(self.instances.len() - shown, "more instance");
            lines
                .push(format!("and {rest}; `isa-info lint --all` lists each under its whole name"));
        }
        lines.iter().map(|line| printable(line).into()).collect()
    }

    /// What to do about the worst finding, short of accepting it.
    pub fn help(&self) -> String {
        printable(self.worst().advice()).into()
    }

    /// The same for each target that needs another, since a fix can depend on the processor.
    pub fn helps(&self) -> Vec<String> {
        let alike = grouped(self.instances[0].iter().copied(), |finding| finding.advice());
        if alike.len() == 1 || !self.worst().rule.reads_code() {
            return vec![self.help()];
        }
        let line = |same: &Vec<&Finding>| format!("on {}: {}", targets(same), same[0].advice());
        alike.iter().take(SHOWN_LINES).map(|same| printable(&line(same)).into()).collect()
    }

    /// What stands under the heading, in the manner of rustc.
    pub fn lines(&self, all: bool, repository: &Repository) -> Vec<(Line, String)> {
        let source = self.source(repository).map(|line| printable(&line.to_string()).into());
        let places = source.into_iter().chain(self.places(all));
        let mut lines = Vec::from_iter(places.map(|place| (Line::Place, place)));
        lines.extend(self.details(all).into_iter().map(|detail| (Line::Detail, detail)));
        lines.push((Line::Why, self.wording().why.into()));
        lines.extend(self.helps().into_iter().map(|help| (Line::Help, help)));
        lines
    }
}

/// A line for each thing that there is to say of one kernel. Where one target has several, they
/// are different kernels of one name, and each line says where.
fn figures(findings: &[&Finding], all: bool) -> Vec<String> {
    let has_namesakes =
        BTreeSet::from_iter(findings.iter().map(|it| it.target)).len() < findings.len();
    let alike = grouped(findings.iter().copied(), |finding| &finding.message);
    let shown = alike.len().min(if all { usize::MAX } else { SHOWN_LINES });
    let mut lines = Vec::new();
    for same in &alike[..shown] {
        let places =
            Vec::from_iter(IndexSet::from_iter(same.iter().flat_map(|it| it.all_places())));
        let places = has_namesakes.then(|| format!(" in {}", first_few(&places, "place")));
        let Finding { message, address, source, target, .. } = same[0];
        let mut line = format!("{}{}: {message}", targets(same), places.unwrap_or_default());
        if let (Some(address), None, Some(target)) = (address, source, target) {
            line += &match same.iter().all(|other| other.target == Some(*target)) {
                true => format!(" (at {address:#x})"),
                false => format!(" (at {address:#x} on {target})"),
            };
        }
        lines.push(line);
    }
    if shown < alike.len() {
        lines.push(format!(
            "and {}; `isa-info lint --all` lists each",
            count(alike.len() - shown, "more line")
        ));
    }
    lines
}

/// A kind of line under a heading. It displays as the line's margin.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum Line {
    #[strum(to_string = " -->")]
    Place,
    #[strum(to_string = "  |")]
    Detail,
    #[strum(to_string = "  = why:")]
    Why,
    #[strum(to_string = "  = help:")]
    Help,
}

fn targets(findings: &[&Finding]) -> String {
    join(findings.iter().filter_map(|finding| finding.target).collect::<BTreeSet<_>>(), ", ")
}
