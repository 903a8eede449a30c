//! The result of a check.

use std::collections::BTreeSet;

use serde::Serialize;

use super::gate::Held;
use super::{Finding, Group, Level};
use crate::diff::BaselineUpdate;
use crate::isa::Target;
use crate::scan::{Nothing, Summary};
use crate::text::{count, join, thousands};

/// More targets than this are counted and not listed.
const LISTED_TARGETS: usize = 4;

pub(crate) const NO_SOURCE_LINES: &str =
    "the findings have only an address; -gline-tables-only adds source lines and changes no code";

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// No finding is an error.
    Passed,
    /// A finding is an error.
    Failed,
    /// There was no kernel to check and that was not allowed, or the baseline has none of them.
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
    /// Why no kernel was checked or compared, if that fails the check and no finding or error says so.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub nothing_checked: Option<Nothing>,
    /// One for each rule, target and kernel, however many copies it has; errors first.
    pub findings: Vec<Finding>,
    /// Findings that pass because the baseline has them.
    pub known: u64,
    /// Findings that an exemption excuses.
    pub exempt: u64,
    /// The kernels that the baseline does not have; null if there is no baseline.
    pub not_in_baseline: Option<u64>,
    /// How to accept what fails, if the baseline could take it in.
    pub how_to_accept: Option<&'static str>,
    /// What accepting the build did to the baseline.
    pub recorded: Option<BaselineUpdate>,
    /// The config's patterns that match no kernel here, and may be meant for other binaries.
    pub unused_patterns: Vec<String>,
    /// Remarks about the settings, such as a pattern that matches nothing.
    pub warnings: Vec<String>,
    /// The scan's totals and gaps.
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip)]
    pub(crate) baseline: Option<Held>,
}

impl LintReport {
    /// The findings as people read them, errors first.
    pub(crate) fn groups(&self) -> Vec<Group<'_>> {
        Group::all(&self.findings)
    }

    /// Whether findings point at instructions, and none at a line.
    pub(crate) fn lacks_source_lines(&self) -> bool {
        self.findings.iter().any(|finding| finding.address.is_some())
            && self.findings.iter().all(|finding| finding.source.is_none())
    }

    /// What fails the check besides the findings: unreadable input, or nothing to check.
    pub(crate) fn errors(&self) -> impl Iterator<Item = String> {
        let nothing = self.nothing_checked.iter().map(ToString::to_string);
        self.summary.problems.iter().map(ToString::to_string).chain(nothing)
    }

    pub(super) fn headline_for(&self, targets: &BTreeSet<Target>, against: &[String]) -> String {
        if self.kernels_checked == 0 && self.findings.is_empty() {
            return "no kernel was checked".into();
        }
        let mut checked = count(self.kernels_checked, "kernel");
        let comparison = self.baseline.as_ref().map(|held| &held.comparison);
        if let Some(distinct) =
            comparison.map(|it| it.total as u64).filter(|&it| it < self.kernels_checked)
        {
            checked = format!(
                "{} in {} copies",
                count(distinct, "kernel"),
                thousands(self.kernels_checked)
            );
        }
        match targets.len() {
            0 => {}
            1..=LISTED_TARGETS => checked += &format!(" for {}", join(targets, ", ")),
            many => checked += &format!(" for {}", count(many, "target")),
        }
        if !against.is_empty() {
            checked += &format!(" against {}", against.join("; "));
        }
        let (groups, mut tally) = (self.groups(), Vec::new());
        for level in [Level::Error, Level::Warning] {
            if let shown @ 1.. = groups.iter().filter(|group| group.worst().level == level).count()
            {
                tally.push(count(shown, &level.to_string()));
            }
        }
        if tally.is_empty() {
            tally.push("no findings".into());
        }
        tally.extend(
            (self.known > 0).then(|| format!("{} known to the baseline", thousands(self.known))),
        );
        tally.extend((self.exempt > 0).then(|| format!("{} exempt", thousands(self.exempt))));
        let mut parts = vec![tally.join(", ")];
        parts.extend(
            self.not_in_baseline.map(|it| format!("{} not in the baseline", count(it, "kernel"))),
        );
        let unused = self.unused_patterns.len();
        parts.extend(
            (unused > 0).then(|| format!("{} of the config unused here", count(unused, "pattern"))),
        );
        format!("checked {checked}: {}", parts.join("; "))
    }
}
