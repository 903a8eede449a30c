//! One function, decoded once for all analyses, and the short searches that they make in it.

use std::ops::Range;

use crate::bytes::ReadError;
use crate::code::{FarJump, Function, JumpTarget, Program};
use crate::instruction::{
    Access, Flow, Instruction, Opcode, OperandValue, Register, RegisterFile, RegisterRange,
    SpecialRegister,
};

/// The largest real kernels have under 2 MiB.
const MAX_FUNCTION_BYTES: u64 = 32 << 20;
/// A search goes this many instructions far, so that all of them together take linear time.
pub(super) const SEARCH_DISTANCE: usize = 128;

pub(super) struct Listing<'a> {
    pub function: &'a Function,
    pub instructions: Vec<Instruction>,
    /// The indexes of those that do not simply go on to the next, with where they go in this function.
    pub jumps: Vec<Jump>,
    pub far_jumps: Vec<FarJump<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub index: usize,
    pub target: Option<usize>,
    pub falls_through: bool,
}

impl<'a> Listing<'a> {
    pub fn read(program: &'a Program, function: &'a Function) -> Result<Self, ReadError> {
        if function.size > MAX_FUNCTION_BYTES {
            let (name, limit) = (&function.name, MAX_FUNCTION_BYTES >> 20);
            return Err(ReadError::Limit(format!("{name} has more than {limit} MiB of code")));
        }
        let body = program.read(function)?;
        let mut instructions = Vec::with_capacity(function.size as usize / 4);
        let (mut branches, mut goes_far) = (Vec::new(), false);
        for instruction in body.instructions() {
            if !matches!(instruction.flow(), Flow::Next | Flow::Trap | Flow::Unknown) {
                branches.push(instructions.len());
                goes_far |= body.may_go_far(&instruction);
            }
            instructions.push(instruction);
        }
        let far_jumps = if goes_far { body.far_jumps()? } else { Vec::new() };
        let mut listing = Self { function, instructions, jumps: Vec::new(), far_jumps };
        listing.jumps = branches.into_iter().filter_map(|index| listing.jump_at(index)).collect();
        Ok(listing)
    }

    fn jump_at(&self, index: usize) -> Option<Jump> {
        let instruction = &self.instructions[index];
        let flow = instruction.flow();
        if flow == Flow::Call {
            return None;
        }
        let far = self.far_jumps.binary_search_by_key(&instruction.address(), |jump| jump.address);
        let address = match far.map(|at| &self.far_jumps[at].target) {
            Ok(&JumpTarget::Within(address)) => Some(address),
            Ok(_) => None,
            Err(_) => instruction.branch_target(),
        };
        let target = address.and_then(|address| self.index_of(address));
        Some(Jump { index, target, falls_through: !flow.ends_a_path() })
    }

    pub fn index_of(&self, address: u64) -> Option<usize> {
        self.instructions.binary_search_by_key(&address, Instruction::address).ok()
    }

    /// The last of `among` that changes `register`, within the search distance.
    pub fn last_write(&self, among: Range<usize>, register: RegisterRange) -> Option<usize> {
        let changes_it = |&index: &usize| {
            self.instructions[index].writes().any(|written| overlaps(written, register))
        };
        among.rev().take(SEARCH_DISTANCE).find(changes_it)
    }
}

/// Empty for a word that is no instruction.
pub(super) fn mnemonic(instruction: &Instruction) -> &'static str {
    instruction.opcode().map_or("", Opcode::mnemonic)
}

pub(super) fn is_exec_register(register: Register) -> bool {
    matches!(register, Register::Special(SpecialRegister::Exec | SpecialRegister::ExecLo))
}

pub(super) fn overlaps(register: Register, other: RegisterRange) -> bool {
    let Register::Range(own) = register else { return false };
    let (own_numbers, other_numbers) = (own.numbers(), other.numbers());
    own.file == other.file
        && own_numbers.start < other_numbers.end
        && other_numbers.start < own_numbers.end
}

/// The registers that `value` names, if they are in `file`.
pub(super) fn range_in(file: RegisterFile, value: OperandValue) -> Option<RegisterRange> {
    match value {
        OperandValue::Register(Register::Range(range)) if range.file == file => Some(range),
        _ => None,
    }
}

/// The values of the operands that it only reads.
pub(super) fn sources(instruction: &Instruction) -> impl Iterator<Item = OperandValue> {
    let read = instruction.operands().filter(|operand| operand.access == Access::Read);
    read.map(|operand| operand.value)
}

/// The values of its first `N` operands, if it has that many.
pub(super) fn first_operands<const N: usize>(
    instruction: &Instruction,
) -> Option<[OperandValue; N]> {
    let (mut values, mut operands) = ([OperandValue::Off; N], instruction.operands());
    for value in &mut values {
        *value = operands.next()?.value;
    }
    Some(values)
}
