//! Floats that become doubles for some arithmetic and floats again, as `x * 0.1` makes them.

use super::Context;
use crate::analysis::listing::{mnemonic, overlaps, sources};
use crate::instruction::{Instruction, Register, RegisterRange};

/// A longer calculation in double is meant.
const MAX_OPERATIONS: usize = 32;

/// Whether the `v_cvt_f32_f64` at `index` takes a result of floats and constants, and of nothing else.
///
/// Without a constant, or with a double from anywhere else, the source has asked for doubles.
pub(super) fn ends_at(context: &Context<'_>, index: usize) -> bool {
    let (mut operations, mut has_float, mut has_constant) = (Vec::new(), false, false);
    let mut pending = Vec::from_iter(inputs(context.at(index)).map(|input| (input, index)));
    while let Some((input, reader)) = pending.pop() {
        // A constant may be set before the block.
        let Some(writer) = context.listing.last_write(0..reader, input) else { return false };
        let instruction = part_that_writes(context.at(writer), input);
        let name = mnemonic(&instruction);
        // The halves of a dual instruction differ in their results.
        let operation = (writer, instruction.writes().next());
        if operations.contains(&operation) {
            continue;
        }
        let is_in_block = writer >= context.instructions().start;
        match name {
            "v_cvt_f64_f32" if is_in_block => {
                has_float = true;
                continue;
            }
            _ if name.contains("_mov") || (name.ends_with("_f64") && is_in_block) => {}
            _ => return false,
        }
        if operations.len() == MAX_OPERATIONS {
            return false;
        }
        operations.push(operation);
        // A sum starts from 0.
        has_constant |= sources(&instruction).any(|it| it.constant().is_some_and(|bits| bits != 0));
        pending.extend(inputs(&instruction).map(|input| (input, writer)));
    }
    has_float && has_constant
}

/// Each register apart, since the two of a constant are set one by one.
fn inputs(instruction: &Instruction) -> impl Iterator<Item = RegisterRange> {
    let ranges = instruction.reads().filter_map(|read| match read {
        Register::Range(range) => Some(range),
        Register::Special(_) => None,
    });
    ranges.flat_map(|range| {
        range.numbers().map(move |first| RegisterRange { first, count: 1, ..range })
    })
}

/// Of a dual instruction, the half that does.
fn part_that_writes(instruction: &Instruction, register: RegisterRange) -> Instruction {
    let mut halves = instruction.halves().into_iter().flatten();
    halves.find(|half| half.writes().any(|it| overlaps(it, register))).unwrap_or(*instruction)
}
