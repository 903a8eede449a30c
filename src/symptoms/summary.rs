//! The few figures of a kernel's code that builds are compared by.

use crate::isa::Capability;
use crate::rule::Rule;

/// What a baseline keeps of a kernel's code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CodeSummary {
    /// Its matrix instructions.
    pub matrix: u32,
    /// The bytes a lane of the global loads that carry the most data: of those in loops, if any
    /// are. 0 without loads.
    pub load_bytes: u32,
    /// Instructions in loops that spill or reload VGPRs, or may do so.
    pub loop_spills: u32,
    /// Whether it is known to write no memory.
    pub is_empty: bool,
    /// The [count](super::Symptom::count) for each rule that it breaks, in the order of the rules.
    pub counts: Vec<(Rule, u32)>,
}

/// What comparing one kernel's targets needs of each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// Whether it is known to write memory.
    pub stores: bool,
    /// Whether it is known to write none.
    pub is_empty: bool,
    pub traps: bool,
    pub multiplies_matrices: bool,
    /// What a processor needs for matrices of the type that it multiplies.
    pub matrix_type: Option<Capability>,
}

impl CodeSummary {
    /// How often it showed `rule`. For a rule that compares targets, whether it is the side that lacks.
    pub fn count(&self, rule: Rule) -> u32 {
        match rule {
            Rule::EmptyOnTarget => self.is_empty.into(),
            Rule::NoMatrixOnTarget => (self.matrix == 0).into(),
            _ => self.counts.iter().find(|(own, _)| *own == rule).map_or(0, |&(_, count)| count),
        }
    }

    pub fn set_count(&mut self, rule: Rule, count: u32) {
        self.counts.retain(|(own, _)| *own != rule);
        self.counts.extend((count > 0).then_some((rule, count)));
        self.counts.sort();
    }

    /// Takes the worse of each figure, for copies that share a line of a baseline.
    pub fn worsen(&mut self, other: &Self) {
        self.matrix = self.matrix.min(other.matrix);
        self.load_bytes = self.load_bytes.min(other.load_bytes);
        self.loop_spills = self.loop_spills.max(other.loop_spills);
        self.is_empty |= other.is_empty;
        for &(rule, count) in &other.counts {
            self.set_count(rule, count.max(self.count(rule)));
        }
    }
}
