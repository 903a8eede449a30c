//! The targets and kernels that a caller wants.

use super::Query;
#[cfg(feature = "code")]
use crate::instruction::InstructionFilter;
use crate::isa::{Processor, TargetId};

/// An empty list keeps everything.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub targets: Vec<TargetId>,
    /// What the one GPU that was asked about loads code for.
    pub device: Option<TargetId>,
    pub patterns: Vec<Query>,
    /// Kernels must have one of these instructions. The scan sees to that, as it takes their code.
    #[cfg(feature = "code")]
    pub uses: InstructionFilter,
    /// Whether code whose instructions are unknown is a gap, with no kernels.
    pub needs_instructions: bool,
    /// Code that runs on these is searched for defects, at any depth, selected or not.
    pub judged: Vec<TargetId>,
}

impl Selection {
    /// Whether code for `target` runs on a selected processor. `None` is an unknown one.
    pub fn wants(&self, target: Option<TargetId>) -> bool {
        let Some(code) = target else { return self.targets.is_empty() && self.device.is_none() };
        let runs_it = |processor: &Processor| processor.runs_code_of(code.processor);
        self.device.is_none_or(|device| runs_it(device.processor))
            && (self.targets.is_empty() || self.targets.iter().any(|&gpu| code.runs_on(gpu)))
    }

    pub fn judges(&self, target: Option<TargetId>) -> bool {
        target.is_some_and(|code| self.judged.iter().any(|&gpu| code.runs_on(gpu)))
    }

    pub fn wants_kernel(&self, mangled: &str) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.matches(mangled))
    }

    /// The targets that were named, or else the device's.
    pub fn named_targets(&self) -> &[TargetId] {
        if self.targets.is_empty() { self.device.as_slice() } else { &self.targets }
    }

    /// The patterns of the instructions that kernels must have.
    pub fn used_instructions(&self) -> &[String] {
        #[cfg(feature = "code")]
        return &self.uses.patterns;
        #[cfg(not(feature = "code"))]
        &[]
    }

    /// Whether it leaves out some kernels of the targets that it keeps.
    pub fn picks_kernels(&self) -> bool {
        !self.patterns.is_empty() || !self.used_instructions().is_empty()
    }

    pub fn keeps_all(&self) -> bool {
        self.named_targets().is_empty() && !self.picks_kernels()
    }
}
