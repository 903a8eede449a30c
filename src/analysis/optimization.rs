//! Whether code was compiled with `-O0`, which leaves out the pass that picks short encodings.

use super::listing::{first_operands, range_in};
use super::role::Role;
use crate::bytes::ReadError;
use crate::code::Program;
use crate::instruction::{Encoding, Instruction, RegisterFile};

/// So many plain instructions settle it.
const ENOUGH: u32 = 32;
/// Inline assembly has short encodings at any level.
const LONG_FOR_EACH_SHORT: u32 = 8;

/// The plain additions, shifts and bit operations in some code, by their encodings.
#[derive(Clone, Copy, Default)]
pub(super) struct Encodings {
    short: u32,
    needlessly_long: u32,
}

impl Encodings {
    /// For an instruction that has a short encoding.
    #[inline]
    pub fn count(&mut self, instruction: &Instruction) {
        match instruction.opcode().map(|opcode| opcode.encoding()) {
            Some(Encoding::Vop3) => self.needlessly_long += u32::from(would_fit(instruction)),
            _ => self.short += 1,
        }
    }

    pub fn are_enough(self) -> bool {
        self.short + self.needlessly_long >= ENOUGH
    }

    pub fn are_unoptimized(self) -> bool {
        self.needlessly_long > (LONG_FOR_EACH_SHORT * self.short).max(1)
    }

    /// Those of as many functions as it takes.
    pub fn sampled(program: &Program) -> Result<Self, ReadError> {
        let mut encodings = Self::default();
        for function in program.functions() {
            for instruction in program.read(function)?.instructions() {
                if matches!(Role::of(&instruction), Role::Shrinkable | Role::MultiplyF32) {
                    encodings.count(&instruction);
                }
                if encodings.are_enough() {
                    return Ok(encodings);
                }
            }
        }
        Ok(encodings)
    }
}

/// The short encoding has no modifiers, and its second source is a VGPR.
fn would_fit(instruction: &Instruction) -> bool {
    let Some([_, _, second]) = first_operands(instruction) else { return false };
    range_in(RegisterFile::Vgpr, second).is_some()
        && instruction.operands().all(|operand| !operand.neg && !operand.abs)
        && instruction.modifiers().all(|(_, value)| value == 0)
}
