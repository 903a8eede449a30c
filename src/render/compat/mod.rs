//! Load verdicts and the support matrix.

mod matrix;
mod verdicts;

use serde::Serialize;

pub use matrix::{write_markdown, write_matrix};
pub use verdicts::write_verdicts;

use super::json::Gaps;
use crate::compat::{Matrix, MatrixRow, Report, Verdict};

/// The JSON of `compat`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct VerdictList<'a> {
    /// Whether there is code, all of it was read, and it loads and fits on every device.
    passed: bool,
    /// One verdict for each binary and device.
    results: &'a [Verdict],
    /// What concerns the devices together.
    warnings: &'a [String],
    #[serde(flatten)]
    gaps: Gaps,
}

impl<'a> VerdictList<'a> {
    /// The JSON of `report`.
    pub fn of(report: &'a Report) -> Self {
        Self {
            passed: report.passed(),
            results: &report.results,
            warnings: &report.warnings,
            gaps: Gaps::of(&report.summary),
        }
    }
}

/// The JSON of `compat --all`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SupportMatrix<'a> {
    /// The binaries, each of which has to load.
    files: &'a [String],
    /// The ROCm release that it is for; null for a current one.
    rocm: Option<String>,
    /// Every chip, oldest first.
    processors: &'a [MatrixRow],
    #[serde(flatten)]
    gaps: Gaps,
}

impl<'a> SupportMatrix<'a> {
    /// The JSON of `matrix`.
    pub fn of(matrix: &'a Matrix) -> Self {
        Self {
            files: &matrix.files,
            rocm: matrix.rocm.map(|rocm| rocm.to_string()),
            processors: &matrix.processors,
            gaps: Gaps::of(&matrix.summary),
        }
    }
}
