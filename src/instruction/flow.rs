//! Where a wave goes after an instruction.

use super::{Instruction, OperandValue, Register, RegisterFile, RegisterRange};

/// Where the calling convention keeps the address to return to.
const RETURN_ADDRESS: Register =
    Register::Range(RegisterRange { file: RegisterFile::Sgpr, first: 30, count: 2, half: None });

/// Where a wave goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To the [branch target](Instruction::branch_target).
    Jump,
    /// To the branch target or to the next instruction.
    ConditionalJump,
    /// To an address in registers. Compilers use this for far branches and for tail calls.
    IndirectJump,
    /// To a function, and later to the next instruction. Only `s_call_b64` has a branch target.
    Call,
    /// Back to the caller, through `s[30:31]`, or back from the trap handler.
    Return,
    /// Nowhere: the wave ends.
    End,
    /// To the trap handler, which may end the wave or let it go on.
    Trap,
    /// This is data and not an instruction.
    Unknown,
}

impl Flow {
    /// Whether the wave cannot go on to the next instruction.
    pub(crate) fn ends_a_path(self) -> bool {
        matches!(self, Self::Jump | Self::IndirectJump | Self::Return | Self::End)
    }
}

impl Instruction {
    /// Where a wave goes after it.
    #[inline]
    pub fn flow(&self) -> Flow {
        let Some(opcode) = self.opcode() else { return Flow::Unknown };
        match opcode.behaviour().flow {
            Flow::Jump if self.branch_target().is_none() => Flow::IndirectJump,
            Flow::IndirectJump if self.reads().eq([RETURN_ADDRESS]) => Flow::Return,
            flow => flow,
        }
    }

    /// The address that a jump or a call goes to, if the instruction holds it.
    #[inline]
    pub fn branch_target(&self) -> Option<u64> {
        match self.opcode()?.behaviour().flow {
            Flow::Jump | Flow::ConditionalJump | Flow::Call => self.target_operand(),
            _ => None,
        }
    }

    /// False for nearly all instructions, and quick to tell.
    #[inline]
    pub(crate) fn may_jump(&self) -> bool {
        self.opcode().is_some_and(|opcode| opcode.behaviour().flow != Flow::Next)
    }

    fn target_operand(&self) -> Option<u64> {
        let is_jump = self.opcode()?.behaviour().flow == Flow::Jump;
        // All but the first case are those of `s_add_pc_i64`.
        let distance = match self.operands().last()?.value {
            OperandValue::Target(address) => return Some(address),
            OperandValue::Literal(bits) if is_jump && self.length == 8 => i64::from(bits as i32),
            value if is_jump => value.constant()?.cast_signed(),
            _ => return None,
        };
        Some(self.next_address().wrapping_add_signed(distance))
    }
}
