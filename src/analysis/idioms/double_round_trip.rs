//! Floats that become doubles for some arithmetic and floats again, as `x * 0.1` makes them.

use super::Context;
use crate::analysis::listing::{mnemonic, overlaps, range_in, sources};
use crate::instruction::{Instruction, Register, RegisterFile, RegisterRange};

/// A longer calculation in double is meant.
const MAX_OPERATIONS: usize = 32;

/// Whether the `v_cvt_f32_f64` at `index` takes a result that comes only from floats and constants.
pub(super) fn ends_at(context: &Context<'_>, index: usize) -> bool {
    let (mut operations, mut has_float) = (Vec::new(), false);
    let mut pending = Vec::from_iter(vector_inputs(context.at(index)).map(|input| (input, index)));
    while let Some((input, reader)) = pending.pop() {
        // A constant may be set before the block.
        let Some(writer) = context.listing.last_write(0..reader, input) else { return false };
        let instruction = context.at(writer);
        if sets_constant(instruction, input) || operations.contains(&writer) {
            continue;
        }
        if writer < context.instructions().start || operations.len() == MAX_OPERATIONS {
            return false;
        }
        match mnemonic(instruction) {
            "v_cvt_f64_f32" => has_float = true,
            name if name.ends_with("_f64") => {
                operations.push(writer);
                pending.extend(vector_inputs(instruction).map(|input| (input, writer)));
            }
            _ => return false,
        }
    }
    has_float && !operations.is_empty()
}

fn vector_inputs(instruction: &Instruction) -> impl Iterator<Item = RegisterRange> {
    instruction.reads().filter_map(|read| match read {
        Register::Range(range) if range.file == RegisterFile::Vgpr => Some(range),
        _ => None,
    })
}

fn sets_constant(instruction: &Instruction, register: RegisterRange) -> bool {
    let halves = instruction.halves().unwrap_or([*instruction; 2]);
    halves.iter().any(|half| {
        mnemonic(half).contains("_mov_b")
            && half.writes().any(|written| overlaps(written, register))
            && sources(half).all(|source| range_in(RegisterFile::Vgpr, source).is_none())
    })
}
