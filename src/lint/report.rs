//! The result of a check.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::baseline::Gate;
use super::{Finding, Group, Level};
use crate::isa::Target;
use crate::scan::{Nothing, Summary};
use crate::text::{count, join};

/// More targets than this are counted and not listed.
const LISTED_TARGETS: usize = 4;

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// No finding is an error.
    Passed,
    /// A finding is an error.
    Failed,
    /// There was no kernel to check, and that was not allowed.
    NothingChecked,
    /// Part of the input could not be read.
    Unreadable,
}

/// What a check found.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LintReport {
    /// Whether all of the input was read and no finding is an error.
    pub passed: bool,
    /// What was checked and how it went, in one line.
    #[serde(rename = "summary")]
    pub headline: String,
    /// How the check ended.
    pub outcome: Outcome,
    /// Kernels, counted once for each target and bundle.
    pub kernels_checked: u64,
    /// Why no kernel was checked, if that fails the check and no finding or error says so.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub nothing_checked: Option<Nothing>,
    /// At most one for each rule, binary, target and kernel name; errors first.
    pub findings: Vec<Finding>,
    /// Findings that pass because the baseline has them.
    pub known: u64,
    /// Findings that an exemption excuses.
    pub exempt: u64,
    /// Remarks about the settings, such as a pattern that matches nothing.
    pub warnings: Vec<String>,
    /// The scan's totals and gaps.
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip)]
    pub(crate) baseline: Option<(PathBuf, Gate)>,
}

impl LintReport {
    /// The findings as people read them, errors first.
    pub(crate) fn groups(&self) -> Vec<Group<'_>> {
        Group::all(&self.findings)
    }

    pub(crate) fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    /// What fails the check besides the findings: unreadable input, or nothing to check.
    pub(crate) fn errors(&self) -> impl Iterator<Item = String> {
        let nothing = self.nothing_checked.iter().map(ToString::to_string);
        self.summary.problems.iter().map(ToString::to_string).chain(nothing)
    }

    /// The baseline, if recording it again would remove a finding.
    pub(crate) fn outdated_baseline(&self) -> Option<&PathBuf> {
        self.baseline.as_ref().filter(|(_, gate)| gate.needs_accepting).map(|(path, _)| path)
    }

    pub(super) fn headline_for(&self, targets: &BTreeSet<Target>, against: &[String]) -> String {
        if self.kernels_checked == 0 && self.findings.is_empty() {
            return "no kernel was checked".into();
        }
        let mut checked = count(self.kernels_checked, "kernel");
        match targets.len() {
            0 => {}
            1..=LISTED_TARGETS => checked += &format!(" for {}", join(targets, ", ")),
            many => checked += &format!(" for {}", count(many, "target")),
        }
        if !against.is_empty() {
            checked += &format!(" against {}", against.join("; "));
        }
        let mut tally = Vec::new();
        for level in [Level::Error, Level::Warning] {
            if let findings @ 1.. = self.count(level) {
                tally.push(count(findings, &level.to_string()));
            }
        }
        if tally.is_empty() {
            tally.push("no findings".into());
        }
        tally.extend((self.known > 0).then(|| format!("{} known to the baseline", self.known)));
        tally.extend((self.exempt > 0).then(|| format!("{} exempt", self.exempt)));
        format!("checked {checked}: {}", tally.join(", "))
    }
}
