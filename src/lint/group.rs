//! Findings as people read them: a kernel's targets and a template's instances together.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Finding, Rule};
use crate::code_object::demangle;
use crate::grouping::grouped;
use crate::text::{count, join, printable};

/// Longer kernel names lose their deepest template arguments, unless all is to be shown.
const NAME_BYTES: usize = 120;
/// The instances of a template that are shown, unless all are.
const SHOWN_INSTANCES: usize = 3;

/// The findings of one rule about one kernel or template in one file. Its texts are free of
/// control characters.
pub(crate) struct Group<'a> {
    /// The findings of each instance. Both levels have the worst first.
    instances: Vec<Vec<&'a Finding>>,
}

impl<'a> Group<'a> {
    pub(super) fn all(findings: &'a [Finding]) -> Vec<Self> {
        // A finding about a whole file joins only those that say the same of another target.
        let subject = |finding: &'a Finding| finding.kernel.as_deref().ok_or(&finding.message);
        let mut instances =
            grouped(findings, |finding| (finding.rule, &finding.place, subject(finding)));
        instances.iter_mut().for_each(|all| all.sort_by_key(|finding| Reverse(finding.weight)));
        let groups = grouped(instances, |all| {
            (all[0].rule, &all[0].place, subject(all[0]).map(|name| demangle(name).template()))
        });
        let group = |mut instances: Vec<Vec<&'a Finding>>| {
            instances.sort_by_key(|all| Reverse(all[0].weight));
            Self { instances }
        };
        groups.into_iter().map(group).collect()
    }

    /// The worst finding, whose rule, level, place and help stand for the group.
    pub fn worst(&self) -> &'a Finding {
        self.instances[0][0]
    }

    /// What is wrong, such as `` `gemm` spills VGPRs to memory (3 instances)``.
    pub fn heading(&self) -> String {
        let worst = self.worst();
        let Some(name) = worst.kernel.as_deref().map(demangle) else {
            return printable(&worst.message).into();
        };
        let predicate = worst.rule.predicate();
        let heading = match self.instances.len() {
            1 => format!("`{}` {predicate}", name.shortened(NAME_BYTES)),
            many => format!("`{}` {predicate} ({})", name.template(), count(many, "instance")),
        };
        printable(&heading).into()
    }

    /// The file, with the targets if neither heading nor details name them.
    pub fn place(&self) -> Option<String> {
        let mut place = self.worst().place.as_ref()?.to_string();
        let targets = targets(&self.instances[0]);
        if self.worst().rule == Rule::NotChecked && !targets.is_empty() {
            place = format!("{place} ({targets})");
        }
        Some(printable(&place).into())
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
            for same in grouped(findings.iter().copied(), |finding| &finding.message) {
                lines.push(format!("{indent}{}: {}", targets(&same), same[0].message));
            }
        }
        if shown < self.instances.len() {
            let rest = count(self.instances.len() - shown, "more instance");
            lines
                .push(format!("and {rest}; `isa-info lint --all` lists each under its whole name"));
        }
        lines.iter().map(|line| printable(line).into()).collect()
    }

    /// What to do about the worst finding.
    pub fn help(&self) -> String {
        printable(&self.worst().help).into()
    }

    /// What stands under the heading, in the manner of rustc.
    pub fn lines(&self, all: bool) -> Vec<(Line, String)> {
        let mut lines = Vec::from_iter(self.place().map(|place| (Line::Place, place)));
        lines.extend(self.details(all).into_iter().map(|detail| (Line::Detail, detail)));
        lines.extend([(Line::Why, self.worst().rule.why().into()), (Line::Help, self.help())]);
        lines
    }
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
