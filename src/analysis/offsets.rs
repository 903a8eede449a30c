//! The offsets into the frame that an SGPR holds.
//!
//! One that is too large for an instruction is put into an SGPR, and later instructions may reuse it
//! from other blocks.

use super::graph::Graph;
use super::listing::{Listing, mnemonic, overlaps, range_in, sources};
use crate::instruction::{Instruction, RegisterFile, RegisterRange};

/// The calling convention's stack pointer and frame pointer.
pub(super) const FRAME_REGISTERS: RegisterRange =
    RegisterRange { file: RegisterFile::Sgpr, first: 32, count: 2, half: None };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Offset {
    /// The one of the [`FRAME_REGISTERS`] that it is relative to, if any.
    pub base: Option<u16>,
    pub distance: i64,
}

/// What one SGPR holds throughout a function; `None` where that is no fixed offset.
pub(super) struct Offsets {
    /// Each instruction that writes it.
    writes: Vec<(usize, Option<Offset>)>,
    /// What all paths to each block agree on. The outer `None` is for a block not yet reached.
    on_entry: Vec<Option<Option<Offset>>>,
}

impl Offsets {
    pub fn of(register: RegisterRange, listing: &Listing<'_>, graph: &Graph) -> Self {
        let mut offsets = Self { writes: Vec::new(), on_entry: vec![None; graph.len()] };
        for (index, instruction) in listing.instructions.iter().enumerate() {
            if instruction.writes().any(|written| overlaps(written, register)) {
                offsets.writes.push((index, result_of(instruction, listing.function.is_kernel())));
            }
        }
        offsets.on_entry[0] = Some(None);
        let mut pending = vec![0];
        while let Some(block) = pending.pop() {
            let indexes = graph.instructions(block);
            let at_end = offsets.after(indexes.start, indexes.end, block);
            for &next in graph.successors(block) {
                let before = offsets.on_entry[next];
                let agreed = Some(at_end.filter(|_| before.is_none_or(|other| other == at_end)));
                if agreed != before {
                    offsets.on_entry[next] = agreed;
                    pending.push(next);
                }
            }
        }
        offsets
    }

    pub fn before(&self, index: usize, graph: &Graph) -> Option<Offset> {
        let block = graph.block_of(index);
        self.after(graph.instructions(block).start, index, block)
    }

    /// Once `block` has run from its `start` up to `end`.
    fn after(&self, start: usize, end: usize, block: usize) -> Option<Offset> {
        match self.writes[..self.writes.partition_point(|&(index, _)| index < end)].last() {
            Some(&(index, offset)) if index >= start => offset,
            _ => self.on_entry[block].flatten(),
        }
    }
}

pub(super) fn is_frame_register(register: RegisterRange) -> bool {
    FRAME_REGISTERS.numbers().contains(&register.first)
}

/// A kernel's frame starts at 0, and it has no frame registers.
fn result_of(instruction: &Instruction, is_in_kernel: bool) -> Option<Offset> {
    const SUMS: [&str; 5] = ["s_mov_b32", "s_movk_i32", "s_add_i32", "s_add_u32", "s_add_co_i32"];
    let mut offset =
        SUMS.contains(&mnemonic(instruction)).then_some(Offset { base: None, distance: 0 })?;
    for source in sources(instruction) {
        match source.constant() {
            Some(constant) => offset.distance += i64::from(constant as i32),
            None => {
                let register = range_in(RegisterFile::Sgpr, source)?;
                offset.base =
                    Some((!is_in_kernel && is_frame_register(register)).then_some(register.first)?);
            }
        }
    }
    Some(offset)
}
