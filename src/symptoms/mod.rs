//! What a kernel's machine code shows to be slow: the rules on code, before lint gives them a level.
//!
//! A baseline keeps a [`CodeSummary`] of them, which it has to do without the feature `code` too.

#[cfg(feature = "code")]
mod evidence;
#[cfg(feature = "code")]
mod examine;
#[cfg(feature = "code")]
mod fixes;
#[cfg(feature = "code")]
mod rules;
#[cfg(feature = "code")]
mod spills;
mod summary;

#[cfg(feature = "code")]
pub(crate) use examine::examine;
#[cfg(feature = "code")]
pub(crate) use rules::symptoms;
#[cfg(feature = "code")]
pub(crate) use spills::scratch_cost;
pub(crate) use summary::{CodeSummary, Work};

use crate::bytes::ReadError;
use crate::code_object::SourceLine;
use crate::rule::Rule;

/// What one rule on code finds in one kernel.
#[derive(Clone, Debug)]
pub(crate) struct Symptom {
    pub rule: Rule,
    /// The instructions or loops that show it. More than a baseline has is worse.
    pub count: u32,
    /// A guess at the cycles that it costs a wave, good only for ranking.
    pub cost: u64,
    pub message: String,
    pub help: String,
    /// In place of the rule's, for a heading.
    pub predicate: Option<&'static str>,
    pub spot: Spot,
}

/// The instruction that a finding points at.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spot {
    pub address: u64,
    pub source: Option<Vec<SourceLine>>,
    /// The function's index and the address of each that would do, since some have no line.
    choices: Vec<(usize, u64)>,
}

impl Spot {
    pub fn at_address(address: u64) -> Self {
        Self { address, ..Self::default() }
    }
}

/// What one kernel's code shows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Examined {
    pub summary: CodeSummary,
    pub work: Work,
    /// The likely costliest first.
    pub symptoms: Vec<Symptom>,
    /// For rules that judge by figures, where the code shows the cause.
    pub spots: Vec<(Rule, Spot)>,
    pub entry: Spot,
}

impl Examined {
    /// Where to point for a rule that has no symptom of its own here.
    pub fn spot_for(&self, rule: Rule) -> Option<&Spot> {
        match rule.reads_code() {
            true => Some(&self.entry),
            false => self.spots.iter().find(|(own, _)| *own == rule).map(|(_, spot)| spot),
        }
    }
}

/// What the code of one object shows.
#[derive(Default)]
pub(crate) struct Examination {
    /// For each of its kernels; `None` if the code could not be read.
    pub kernels: Vec<Option<Examined>>,
    /// The first cause of that.
    pub problem: Option<ReadError>,
    /// Whether its processor has instructions that the database lacks.
    pub has_unknown_instructions: bool,
}

/// Without a decoder no kernel is examined. A lint that asks for it is refused before it gets here.
#[cfg(not(feature = "code"))]
pub(crate) fn examine(
    object: &crate::scan::Object,
    _: &crate::Request,
    _: &dyn Fn(Rule, &crate::scan::KernelRecord) -> bool,
) -> Examination {
    Examination { kernels: vec![None; object.code.kernels.len()], ..Examination::default() }
}
