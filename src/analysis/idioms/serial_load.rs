//! Loads that could be under way together, and are issued one after the other has returned.

use super::Context;
use crate::analysis::listing::{SEARCH_DISTANCE, mnemonic, overlaps, range_in, sources};
use crate::instruction::{Instruction, InstructionClass, Modifier, Register, RegisterFile};

/// What has happened in a block so far.
#[derive(Clone, Copy, Default)]
pub(in crate::analysis) enum SerialLoads {
    #[default]
    NoLoad,
    UnderWay,
    Returned,
}

impl SerialLoads {
    pub fn wait(&mut self, instruction: &Instruction) {
        if matches!(self, Self::UnderWay) && waits_for_all_loads(instruction) {
            *self = Self::Returned;
        }
    }

    /// Whether the load at `index` has waited without need.
    pub fn load(&mut self, context: &Context<'_>, index: usize) -> bool {
        let before = std::mem::replace(self, Self::UnderWay);
        matches!(before, Self::Returned) && has_address_without_loads(context, index)
    }
}

fn waits_for_all_loads(instruction: &Instruction) -> bool {
    let count = || sources(instruction).next().and_then(|count| count.constant());
    match mnemonic(instruction) {
        "s_wait_loadcnt" => count() == Some(0),
        "s_wait_loadcnt_dscnt" => count().is_some_and(|both| both >> 8 == 0),
        _ => instruction.modifier(Modifier::Vmcnt) == Some(0),
    }
}

/// Follows the address back through the block. False where that is too far to tell.
fn has_address_without_loads(context: &Context<'_>, load: usize) -> bool {
    let start = context.instructions().start;
    let address = sources(context.at(load));
    let mut needed: Vec<_> = address
        .filter_map(|it| range_in(RegisterFile::Vgpr, it).or(range_in(RegisterFile::Sgpr, it)))
        .collect();
    for instruction in (start..load).rev().take(SEARCH_DISTANCE).map(|index| context.at(index)) {
        let is_needed = |written| needed.iter().any(|&each| overlaps(written, each));
        if !instruction.writes().any(is_needed) {
            continue;
        }
        if matches!(
            instruction.class(),
            Some(InstructionClass::VectorMemory | InstructionClass::Lds)
        ) {
            return false;
        }
        let is_settled = |&each: &_| instruction.writes().any(|it| it == Register::Range(each));
        needed.retain(|each| !is_settled(each));
        for read in instruction.reads() {
            if let Register::Range(range) = read {
                needed.push(range);
            }
        }
    }
    load - start <= SEARCH_DISTANCE
}
