//! A function's instructions, with where each of its jumps goes.

use crate::code::{Body, FarJump, Function, JumpTarget};
use crate::instruction::{Flow, Instruction};
use crate::scan::ReadError;

pub struct Decoded<'a> {
    pub function: &'a Function,
    pub instructions: Vec<Instruction>,
    /// Near and far ones, in the order of their addresses.
    pub jumps: Vec<Jump<'a>>,
}

pub struct Jump<'a> {
    /// The index of its instruction.
    pub index: usize,
    pub target: JumpTarget<'a>,
}

impl<'a> Decoded<'a> {
    pub fn of(body: &Body<'a>) -> Result<Self, ReadError> {
        let (function, decoder) = (body.function(), body.instructions());
        let mut instructions = Vec::with_capacity(decoder.size_hint().1.unwrap_or(0));
        let (mut jumps, mut may_go_far) = (Vec::with_capacity(instructions.capacity() / 8), false);
        for (index, instruction) in decoder.enumerate() {
            instructions.push(instruction);
            if !instruction.may_jump() {
                continue;
            }
            // The stored one, so that the other need not have an address.
            let instruction = &instructions[index];
            match instruction.branch_target() {
                Some(address) if function.contains(address) && instruction.flow() != Flow::Call => {
                    jumps.push(Jump { index, target: JumpTarget::Within(address) })
                }
                _ => may_go_far |= body.may_go_far(instruction),
            }
        }
        if may_go_far {
            for FarJump { address, target, .. } in body.far_jumps()? {
                let index = instructions.partition_point(|each| each.address() < address);
                jumps.push(Jump { index, target });
            }
            jumps.sort_by_key(|jump| jump.index);
        }
        Ok(Self { function, instructions, jumps })
    }

    /// Each instruction, with its target if it jumps.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Instruction, Option<&JumpTarget<'a>>)> {
        let mut jumps = &self.jumps[..];
        self.instructions.iter().enumerate().map(move |(index, instruction)| match jumps {
            [jump, later @ ..] if jump.index == index => {
                jumps = later;
                (instruction, Some(&jump.target))
            }
            _ => (instruction, None),
        })
    }
}
