//! All that is known of one kernel.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::NextWave;
use crate::analysis::KernelAnalysis;
use crate::isa::Target;
use crate::lint::{Finding, findings_to_explain};
use crate::scan::{KernelRecord, Place};

/// One kernel for one target: its record, what its code does, and what is likely to slow it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AnalyzedKernel {
    /// Its resources and occupancy.
    #[serde(flatten)]
    pub record: KernelRecord,
    /// Its loops, spills and register pressure.
    #[serde(flatten)]
    pub analysis: KernelAnalysis,
    /// How far its registers must fall for more waves; null if they are not in the way.
    pub next_wave: Option<NextWave>,
    /// What the rules find in it, the likely costliest first.
    pub findings: Vec<Finding>,
    /// What kernels are ranked by: the greater, the more it is worth a look. It has no unit, and
    /// may change between releases.
    pub cost: u64,
}

/// A kernel's build for one target in one binary. Copies there share it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub name: Arc<str>,
    pub target: Target,
    pub place: Place,
}

impl AnalyzedKernel {
    pub(super) fn new(record: KernelRecord, analysis: KernelAnalysis) -> Self {
        let mut kernel = Self { record, analysis, next_wave: None, findings: Vec::new(), cost: 0 };
        kernel.judge(&[]);
        kernel
    }

    /// Works out the findings from the analysis as it is now, beside those `across_targets`.
    pub(super) fn judge(&mut self, across_targets: &[Finding]) {
        self.findings = findings_to_explain(&self.record, &self.analysis, across_targets);
        self.findings.sort_by_key(|finding| Reverse(finding.cost));
        self.cost = self.findings.iter().fold(0, |sum, finding| sum.saturating_add(finding.cost));
    }

    pub(super) fn identity(&self) -> Identity {
        let KernelRecord { name, place, .. } = &self.record;
        Identity {
            name: Arc::clone(name),
            target: self.record.compiled_for(),
            place: place.clone(),
        }
    }
}
