//! The way in: one code object, analysed kernel by kernel.

use foldhash::HashMap;

use super::listing::Listing;
use super::optimization::Encodings;
use super::survey::{Conventions, Survey};
use super::{KernelAnalysis, Pressure, calls};
use crate::bytes::ReadError;
use crate::code::{Function, Program};
use crate::code_object::Kernel;

/// Analyses the kernels of one [`Program`], and keeps what it learns of the functions they share.
///
/// Its methods take only that program's kernels and their analyses, and may panic on others.
pub struct Analyzer<'a> {
    pub(super) program: &'a Program,
    pub(super) conventions: Conventions,
    /// By their place in [`Program::functions`].
    callees: HashMap<usize, Survey>,
    /// The same for their peaks; `None` where that is unknown.
    pub(super) callee_pressures: HashMap<usize, Option<(u16, Pressure)>>,
    sampled_encodings: Option<Encodings>,
}

impl<'a> Analyzer<'a> {
    /// It reads nothing yet.
    pub fn new(program: &'a Program) -> Self {
        let mut descriptors = program.functions().iter().filter_map(|it| it.descriptor);
        let conventions = Conventions {
            has_scratch_buffer: descriptors.any(|descriptor| descriptor.has_scratch_buffer),
            has_global_instructions: !program
                .instruction_set()
                .find("global_load_dword")
                .is_empty(),
        };
        let (callees, callee_pressures) = Default::default();
        Self { program, conventions, callees, callee_pressures, sampled_encodings: None }
    }

    /// All but the register pressure and the source lines, which take longer.
    pub fn survey(&mut self, kernel: &Kernel) -> Result<KernelAnalysis, ReadError> {
        let function = self.program.function_of(kernel)?;
        let own =
            Survey::of(&Listing::read(self.program, function)?, Some(kernel), self.conventions);
        let unoptimized = self.is_unoptimized(own.encodings)?;
        let reached = match own.calls.is_empty() {
            true => Vec::new(),
            false => self.program.reach([function])?.functions.split_off(1),
        };
        for &callee in &reached {
            self.survey_callee(callee)?;
        }
        let callees = reached.iter().map(|it| (it.index, &self.callees[&it.index])).collect();
        Ok(KernelAnalysis { unoptimized, ..calls::combine(&own, &callees) })
    }

    fn survey_callee(&mut self, callee: &Function) -> Result<(), ReadError> {
        if !self.callees.contains_key(&callee.index) {
            let survey = Survey::of(&Listing::read(self.program, callee)?, None, self.conventions);
            self.callees.insert(callee.index, survey);
        }
        Ok(())
    }

    /// A kernel that is too short to tell goes by the rest of its code object.
    fn is_unoptimized(&mut self, own: Encodings) -> Result<bool, ReadError> {
        if own.are_enough() {
            return Ok(own.are_unoptimized());
        }
        let sampled = match self.sampled_encodings {
            Some(sampled) => sampled,
            None => *self.sampled_encodings.insert(Encodings::sampled(self.program)?),
        };
        Ok(sampled.are_unoptimized())
    }
}

impl std::fmt::Debug for Analyzer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Analyzer").field(self.program).finish()
    }
}
