//! A loop that takes one lane's value, serves the lanes that have the same, and retires them.

use super::Context;
use crate::analysis::listing::{
    SEARCH_DISTANCE, first_operands, is_exec_register, mnemonic, overlaps, range_in,
};
use crate::analysis::role::Role;
use crate::instruction::{Instruction, RegisterFile};

/// Whether the `v_readfirstlane_b32` at `index` is the first in the header of such a loop.
pub(super) fn starts_at(context: &Context<'_>, index: usize) -> bool {
    let Some(cycle) = context.innermost_loop().filter(|it| it.header == context.block) else {
        return false;
    };
    let block = context.instructions();
    let is_first = index - block.start < SEARCH_DISTANCE
        && (block.start..index).all(|earlier| Role::of(context.at(earlier)) != Role::ReadFirstLane);
    let Some([uniform, varying]) = first_operands(context.at(index)).filter(|_| is_first) else {
        return false;
    };
    let both = [range_in(RegisterFile::Sgpr, uniform), range_in(RegisterFile::Vgpr, varying)];
    let compares_them = |each: &Instruction| {
        let reads = |register| each.reads().any(|read| overlaps(read, register));
        mnemonic(each).contains("_eq_") && both.iter().all(|register| register.is_some_and(reads))
    };
    let latch = context.graph.instructions(cycle.latch);
    (index..block.end).take(SEARCH_DISTANCE).any(|later| compares_them(context.at(later)))
        && latch.rev().take(SEARCH_DISTANCE).any(|last| retires_lanes(context.at(last)))
}

fn retires_lanes(instruction: &Instruction) -> bool {
    let name = mnemonic(instruction);
    (name.starts_with("s_xor_b") || name.contains("_wrexec_"))
        && instruction.writes().any(is_exec_register)
}
