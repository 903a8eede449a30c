//! Goes through one code object's kernels for instructions that another chip would get wrong.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::instructions::{InstructionCheck, InstructionProblem, WrongInstruction};
use crate::code::{CodeError, Function, Program};
use crate::instruction::{InstructionSet, Mismatch, Opcode};
use crate::isa::Processor;
use crate::scan::Object;
use crate::text::join;

/// What one function holds that is wrong or unknown.
#[derive(Default)]
struct Found {
    /// By an instruction's opcodes, of which a dual one has two.
    counts: HashMap<([Option<Opcode>; 2], Mismatch), u64>,
    has_unknown_words: bool,
}

/// Checks the selected kernels of `object`, and all that they call, against `chip`.
pub(super) fn decode(object: &Object, chip: &'static Processor) -> InstructionCheck {
    let unreadable = |error| InstructionCheck::unchecked(format!("{}: {error}", object.location));
    if object.code.kernels.is_empty() {
        return InstructionCheck::default();
    }
    check_kernels(object, chip).unwrap_or_else(unreadable)
}

fn check_kernels(object: &Object, chip: &'static Processor) -> Result<InstructionCheck, CodeError> {
    let set = InstructionSet::of(chip).expect("only a chip with a table needs decoding");
    let program = Program::of(object)?;

    // Calls are followed only if some function that can be called has something wrong.
    let mut helpers = BTreeMap::new();
    for function in program.functions().iter().filter(|function| !function.is_kernel()) {
        let found = Found::in_function(&program, function, set)?;
        if !found.is_empty() {
            helpers.insert(function.index, found);
        }
    }

    let mut check = InstructionCheck::default();
    for kernel in &object.code.kernels {
        let (function, name) = (program.function_of(kernel)?, Arc::from(&*kernel.name));
        Found::in_function(&program, function, set)?.report(&name, set, &mut check);
        if helpers.is_empty() {
            continue;
        }
        for callee in program.possible_reach([function])?.functions {
            if let Some(found) = helpers.get_mut(&callee.index) {
                found.report(&name, set, &mut check);
            }
        }
    }
    Ok(check)
}

impl Found {
    fn in_function(
        program: &Program,
        function: &Function,
        set: InstructionSet,
    ) -> Result<Self, CodeError> {
        let mut found = Self::default();
        for instruction in program.read(function)?.instructions() {
            if instruction.opcode().is_none() {
                found.has_unknown_words |= !instruction.is_padding();
            } else if let Some(mismatch) = instruction.mismatch_on(set) {
                let mut opcodes = instruction.opcodes();
                *found.counts.entry(([opcodes.next(), opcodes.next()], mismatch)).or_default() += 1;
            }
        }
        Ok(found)
    }

    fn is_empty(&self) -> bool {
        self.counts.is_empty() && !self.has_unknown_words
    }

    /// Charges it to a kernel that runs it. Its instructions count only for the first.
    fn report(&mut self, kernel: &Arc<str>, set: InstructionSet, check: &mut InstructionCheck) {
        if self.has_unknown_words && check.gap.is_none() {
            check.gap = Some(format!("kernel {kernel} has words that are no known instruction"));
        }
        if !self.counts.is_empty() {
            check.kernels.insert(Arc::clone(kernel));
        }
        for ((opcodes, mismatch), count) in self.counts.iter_mut().filter(|(_, count)| **count > 0)
        {
            let (problem, read_as) = match mismatch {
                Mismatch::Missing => (InstructionProblem::Missing, None),
                Mismatch::OtherInstruction(other) => {
                    (InstructionProblem::OtherInstruction, Some(other.mnemonic()))
                }
                Mismatch::OtherOperands => (InstructionProblem::OtherOperands, None),
                Mismatch::OtherNumberFormat => (InstructionProblem::OtherNumberFormat, None),
            };
            check.add(&WrongInstruction {
                mnemonic: join(opcodes.iter().flatten().map(|opcode| opcode.mnemonic()), " :: "),
                problem,
                read_as,
                occurrences: std::mem::take(count),
                first_kernel: Arc::clone(kernel),
                has_other_form: opcodes
                    .iter()
                    .flatten()
                    .all(|it| !set.find(it.mnemonic()).is_empty()),
            });
        }
    }
}
