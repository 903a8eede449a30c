//! Sequences of instructions that show what the compiler made of the source, a file for each.

mod atomic_loop;
mod bfloat;
mod double_round_trip;
mod serial_load;
mod waterfall;

use std::ops::Range;

use super::IdiomKind;
use super::graph::{Block, Graph};
use super::listing::Listing;
use super::loops::{Cycle, LoopNest};
use super::role::Role;
use crate::instruction::{Instruction, OperandValue};
pub(super) use serial_load::SerialLoads;

/// Just under 2^64, as a float. It scales the reciprocal of a 64-bit divisor.
const RECIPROCAL_SCALE: u32 = 0x5f7f_fffc;

/// The block in which idioms are being looked for.
pub(super) struct Context<'a> {
    pub listing: &'a Listing<'a>,
    pub graph: &'a Graph,
    pub nest: &'a LoopNest,
    pub block: Block,
}

impl Context<'_> {
    /// The idiom that the instruction at `index` shows.
    #[inline]
    pub fn idiom(&self, index: usize, role: Role) -> Option<IdiomKind> {
        let when = |is_there: bool, kind| is_there.then_some(kind);
        match role {
            Role::AgprMove => Some(IdiomKind::AgprMove),
            Role::DivisionF32 => Some(IdiomKind::DivisionF32),
            Role::DivisionF64 => Some(IdiomKind::DivisionF64),
            Role::IntegerReciprocal => Some(IdiomKind::DivisionI32),
            Role::CompareAndSwap => atomic_loop::kind(self, index),
            Role::BitFieldExtract => when(bfloat::rounds(self, index), IdiomKind::SoftwareBf16),
            Role::DoubleToFloat => {
                when(double_round_trip::ends_at(self, index), IdiomKind::DoubleRoundTrip)
            }
            Role::ReadFirstLane => when(waterfall::starts_at(self, index), IdiomKind::Waterfall),
            Role::None | Role::MultiplyF32 => {
                when(scales_reciprocal(self.at(index)), IdiomKind::DivisionI64)
            }
            Role::Shrinkable | Role::ReadLane | Role::WriteLane | Role::Wait | Role::Trap => None,
        }
    }

    fn at(&self, index: usize) -> &Instruction {
        &self.listing.instructions[index]
    }

    fn instructions(&self) -> Range<usize> {
        self.graph.instructions(self.block)
    }

    fn innermost_loop(&self) -> Option<&Cycle> {
        Some(&self.nest.loops[self.nest.innermost(self.block)?])
    }
}

/// In a scalar, a vector or a dual multiplication.
#[inline]
fn scales_reciprocal(instruction: &Instruction) -> bool {
    let is_scale = |value| value == OperandValue::Literal(RECIPROCAL_SCALE.into());
    instruction.bytes().ends_with(&RECIPROCAL_SCALE.to_le_bytes())
        && instruction.opcodes().any(|opcode| opcode.mnemonic().ends_with("_mul_f32"))
        && instruction.operands().any(|operand| is_scale(operand.value))
}
