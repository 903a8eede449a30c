//! A lint report for people, programs, code scanning and pull requests.

mod github;
mod human;
mod markdown;
mod sarif;

use serde::Serialize;

pub use github::write_github;
pub use human::{write_human, write_page, write_rules};
pub use markdown::write_markdown;
pub use sarif::write_sarif;

use super::json::Gaps;
use crate::lint::{Finding, Outcome, Report};

/// The JSON output of `lint`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LintOutput<'a> {
    /// How the check ended.
    outcome: Outcome,
    /// Kernels, counted once for each target and bundle.
    kernels_checked: u64,
    /// Why no kernel was checked, if that fails the check and no finding or error says so.
    nothing_checked: Option<&'a str>,
    /// At most one for each rule, file, target and kernel name.
    findings: &'a [Finding],
    /// Findings that pass because the baseline has them.
    known: u64,
    /// Findings that an exemption excuses.
    exempt: u64,
    /// Remarks about the settings, such as a pattern that matches nothing.
    warnings: &'a [String],
    #[serde(flatten)]
    gaps: Gaps,
}

impl<'a> LintOutput<'a> {
    /// The body for [`super::json::write`].
    pub fn of(report: &'a Report) -> Self {
        Self {
            outcome: report.outcome,
            kernels_checked: report.kernels_checked,
            nothing_checked: report.nothing_checked.as_deref(),
            findings: &report.findings,
            known: report.known,
            exempt: report.exempt,
            warnings: &report.warnings,
            gaps: Gaps::of(&report.summary),
        }
    }
}
