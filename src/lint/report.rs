//! The result of a check.

use std::collections::BTreeSet;

use serde::Serialize;

use super::group::target_list;
use super::{Finding, Group, Level};
use crate::scan::Summary;
use crate::text::count;

/// More targets than this are counted and not listed.
const LISTED_TARGETS: usize = 4;

/// How a check ended. Of several that apply, it is the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// No finding is an error.
    Passed,
    /// A finding is an error.
    Failed,
    /// There was no kernel to check, and that was not allowed.
    NothingChecked,
    /// Part of the input could not be read; see [`Summary::problems`].
    Unreadable,
}

/// What a [`super::Linter`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// At most one for each rule, file, target and kernel name; errors first.
    pub findings: Vec<Finding>,
    /// Kernels, counted once for each target and bundle.
    pub kernels_checked: u64,
    /// The targets of those kernels.
    pub targets: BTreeSet<String>,
    /// Why no kernel was checked, if that fails the check and no finding or problem says so.
    pub nothing_checked: Option<String>,
    /// Remarks about the settings, such as a pattern that matches nothing.
    pub warnings: Vec<String>,
    /// Findings that pass because the baseline has them.
    pub known: u64,
    /// Findings that an exemption excuses.
    pub exempt: u64,
    /// The scan's totals and gaps. [`super::Linter::check_inventory`] leaves it empty, since
    /// the inventory has it.
    pub summary: Summary,
    /// The config, baseline and requirements, in words.
    pub(super) checked_against: Vec<String>,
}

impl Report {
    /// The findings as people read them, errors first.
    pub fn groups(&self) -> Vec<Group<'_>> {
        Group::all(&self.findings)
    }

    /// The number of findings at this level.
    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    /// What was checked and how it went, in one line.
    pub fn summary_text(&self) -> String {
        if self.kernels_checked == 0 && self.findings.is_empty() {
            return "no kernel was checked".into();
        }
        let mut checked = count(self.kernels_checked, "kernel");
        match self.targets.len() {
            0 => {}
            1..=LISTED_TARGETS => checked += &format!(" for {}", target_list(&self.targets)),
            many => checked += &format!(" for {}", count(many, "target")),
        }
        if !self.checked_against.is_empty() {
            checked += &format!(" against {}", self.checked_against.join("; "));
        }
        let mut tally: Vec<_> = [Level::Error, Level::Warning]
            .into_iter()
            .map(|level| (self.count(level), level.to_string()))
            .filter(|&(number, _)| number > 0)
            .map(|(number, noun)| count(number, &noun))
            .collect();
        if tally.is_empty() {
            tally.push("no findings".into());
        }
        tally.extend((self.known > 0).then(|| format!("{} known to the baseline", self.known)));
        tally.extend((self.exempt > 0).then(|| format!("{} exempt", self.exempt)));
        format!("checked {checked}: {}", tally.join(", "))
    }

    /// What fails the check besides the findings: unreadable input, or nothing to check.
    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.summary.problems.iter().map(ToString::to_string).chain(self.nothing_checked.clone())
    }
}
