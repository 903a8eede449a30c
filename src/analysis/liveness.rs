//! Which vector registers hold a value that is still needed, before each instruction.
//!
//! A register is live where some path has written it and some path reads it before it is written
//! whole. The first condition keeps one that is only ever written in part from being live from the
//! start.

use std::collections::BTreeSet;
use std::ops::Range;

use super::exec_mask;
use super::graph::{Adjacency, Block, Graph};
use super::listing::{Listing, mnemonic};
use super::register_set::{RegisterSet, Span};
use super::shortcuts::jumps_without_shortcuts;
use crate::instruction::{
    Access, Half, Instruction, InstructionClass, Register, RegisterFile, RegisterRange,
};

/// Real code settles after a few visits to each block. Past this many, the answer is unknown.
const MAX_VISITS: usize = 64;
/// A kernel starts with its work-item's x, y and z in at most these.
const WORK_ITEM_IDS: RegisterRange =
    RegisterRange { file: RegisterFile::Vgpr, first: 0, count: 3, half: None };

/// What an instruction does with some registers. Its writes are listed before its reads.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub span: Span,
    pub access: Access,
}

impl Use {
    pub fn reads(self) -> bool {
        matches!(self.access, Access::Read | Access::ReadWrite)
    }

    pub fn writes(self) -> bool {
        self.access != Access::Read
    }
}

/// A number of instructions that may still be visited.
pub(super) struct Budget(usize);

impl Budget {
    pub fn for_visits_to(instructions: usize) -> Self {
        Self(MAX_VISITS * instructions)
    }

    pub fn spend(&mut self, instructions: &Range<usize>) -> Option<()> {
        self.0 = self.0.checked_sub(instructions.len())?;
        Some(())
    }
}

pub(super) struct Liveness {
    pub graph: Graph,
    pub predecessors: Adjacency,
    /// Whether some instruction uses registers that it does not name.
    pub hides_registers: bool,
    uses: Vec<Use>,
    /// Each instruction's first in `uses`, and last their number.
    use_starts: Vec<usize>,
    /// By block: what some path has written before it, and what some path reads after it.
    written_in: Vec<RegisterSet>,
    needed_out: Vec<RegisterSet>,
}

impl Liveness {
    /// `None` if it takes more than the budget.
    pub fn of(listing: &Listing<'_>) -> Option<Self> {
        let instructions = &listing.instructions;
        let mut jumps = jumps_without_shortcuts(listing);
        jumps.extend(exec_mask::skips(listing));
        jumps.sort_by_key(|jump| jump.index);
        jumps.dedup_by_key(|jump| jump.index);
        let graph = Graph::new(instructions.len(), &jumps);
        let mut liveness = Self {
            predecessors: graph.predecessors(),
            hides_registers: instructions.iter().any(Instruction::hides_registers),
            uses: Vec::with_capacity(2 * instructions.len()),
            use_starts: vec![0],
            written_in: vec![RegisterSet::default(); graph.len()],
            needed_out: vec![RegisterSet::default(); graph.len()],
            graph,
        };
        instructions.iter().for_each(|instruction| liveness.add_uses(instruction));
        let arguments = liveness.arguments(listing.function.is_kernel());
        if let Some(entry) = liveness.written_in.first_mut() {
            *entry = arguments;
        }
        liveness.spread_writes()?;
        liveness.spread_reads()?;
        Some(liveness)
    }

    fn add_uses(&mut self, instruction: &Instruction) {
        let start = self.uses.len();
        let has_vector_registers = !matches!(
            instruction.class(),
            Some(
                InstructionClass::Scalar | InstructionClass::ScalarMemory | InstructionClass::Wait
            )
        );
        if has_vector_registers {
            for operand in instruction.operands() {
                let Some(Register::Range(mut range)) = operand.value.register() else { continue };
                let mut access = operand.access;
                if access == Access::PartialWrite && range.count == 1 {
                    range.half = range.half.or_else(|| half_written(instruction));
                    access = if range.half.is_some() { Access::Write } else { access };
                }
                self.uses.extend(Span::of(range).map(|span| Use { span, access }));
            }
        }
        if instruction.halves().is_some() {
            self.uses[start..].sort_by_key(|each| each.reads());
        }
        self.use_starts.push(self.uses.len());
    }

    pub fn uses(&self, instructions: Range<usize>) -> &[Use] {
        &self.uses[self.use_starts[instructions.start]..self.use_starts[instructions.end]]
    }

    /// What the function is entered with: those that it reads before any instruction writes them.
    fn arguments(&self, is_kernel: bool) -> RegisterSet {
        let (mut arguments, mut written) = (RegisterSet::default(), RegisterSet::default());
        if is_kernel {
            arguments.insert(Span::of(WORK_ITEM_IDS).unwrap_or_default());
            return arguments;
        }
        for index in 0..self.use_starts.len() - 1 {
            for each in self.uses(index..index + 1).iter().rev() {
                match each.writes() {
                    true => written.insert(each.span),
                    false => arguments.insert(written.outside(each.span)),
                }
            }
        }
        arguments
    }

    fn spread_writes(&mut self) -> Option<()> {
        let mut budget = Budget::for_visits_to(self.use_starts.len());
        let mut pending: BTreeSet<_> = self.graph.blocks().collect();
        let mut next = 0;
        // Going on in the order of the code finishes a loop's body before its header is seen again.
        while let Some(&block) = pending.range(next..).next().or(pending.first()) {
            pending.remove(&block);
            next = block + 1;
            budget.spend(&self.graph.instructions(block))?;
            let mut written = self.written_in[block].clone();
            let uses = self.uses(self.graph.instructions(block));
            uses.iter().filter(|each| each.writes()).for_each(|each| written.insert(each.span));
            for &successor in self.graph.successors(block) {
                if self.written_in[successor].add_all(&written) {
                    pending.insert(successor);
                }
            }
        }
        Some(())
    }

    fn spread_reads(&mut self) -> Option<()> {
        let mut budget = Budget::for_visits_to(self.use_starts.len());
        let mut pending: BTreeSet<_> = self.graph.blocks().collect();
        let mut last = self.graph.len();
        while let Some(&block) = pending.range(..last).next_back().or(pending.last()) {
            pending.remove(&block);
            last = block;
            budget.spend(&self.graph.instructions(block))?;
            let mut needed = self.needed_out[block].clone();
            for index in self.graph.instructions(block).rev() {
                self.step_back(index, &mut needed);
            }
            for &predecessor in self.predecessors.of(block) {
                if self.needed_out[predecessor].add_all(&needed) {
                    pending.insert(predecessor);
                }
            }
        }
        Some(())
    }

    #[inline]
    fn step_back(&self, index: usize, needed: &mut RegisterSet) {
        for each in self.uses(index..index + 1) {
            match each.access {
                Access::Write => needed.remove(each.span),
                Access::Read | Access::ReadWrite => needed.insert(each.span),
                Access::PartialWrite => {}
            }
        }
    }

    /// Shows `visit` what is live before each instruction of `block`, from its last to its first.
    pub fn walk(&self, block: Block, mut visit: impl FnMut(usize, &RegisterSet)) {
        let indexes = self.graph.instructions(block);
        let (mut written, mut first_writes) = (self.written_in[block].clone(), Vec::new());
        for index in indexes.clone() {
            for each in self.uses(index..index + 1).iter().filter(|each| each.writes()) {
                let new = written.outside(each.span);
                first_writes.extend((!new.is_empty()).then_some((index, new)));
                written.insert(new);
            }
        }
        let mut live = self.needed_out[block].clone();
        live.keep_only(&written);
        for index in indexes.rev() {
            while let Some((_, span)) = first_writes.pop_if(|(at, _)| *at == index) {
                written.remove(span);
                live.remove(span);
            }
            for each in self.uses(index..index + 1) {
                match each.access {
                    Access::Write => live.remove(each.span),
                    Access::Read | Access::ReadWrite => live.insert(written.inside(each.span)),
                    Access::PartialWrite => {}
                }
            }
            visit(index, &live);
        }
    }

    /// The number that are live before each instruction. Where AGPRs have a file of their own, it is
    /// that of the fuller file.
    pub fn profile(&self, has_two_files: bool) -> Vec<u16> {
        let mut used = self.written_in.first().cloned().unwrap_or_default();
        self.uses.iter().for_each(|each| used.insert(each.span));
        let (words, mut profile) = (used.words(), vec![0; self.use_starts.len() - 1]);
        for block in self.graph.blocks() {
            self.walk(block, |index, live| {
                let [low, high] = live.counts(words);
                profile[index] = if has_two_files { low.max(high) } else { low + high };
            });
        }
        profile
    }
}

/// The half that a 16-bit load or a mixed-precision result replaces.
fn half_written(instruction: &Instruction) -> Option<Half> {
    let name = mnemonic(instruction);
    if name.contains("_d16_hi") || name.contains("_mixhi_") {
        Some(Half::High)
    } else if name.contains("_d16") || name.contains("_mixlo_") {
        Some(Half::Low)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Program;

    #[test]
    fn each_instruction_has_the_registers_of_its_comment() {
        let inventory = crate::read("tests/fixtures/analysis/liveness.o").unwrap();
        let program = Program::of(&inventory.objects[0]).unwrap();
        let source = include_str!("../../tests/fixtures/src/analysis/liveness.s");
        let texts: Vec<_> = source.split("\nfunction ").skip(1).collect();
        assert_eq!(texts.len(), program.functions().len());
        for (text, function) in texts.into_iter().zip(program.functions()) {
            let liveness = Liveness::of(&Listing::read(&program, function).unwrap()).unwrap();
            let mut found = std::collections::BTreeMap::new();
            for block in liveness.graph.blocks() {
                liveness.walk(block, |index, live| {
                    let names = live.registers().map(|number| format!("v{number}"));
                    found.insert(index, names.collect::<Vec<_>>().join(" "));
                });
            }
            let expected = text.lines().filter_map(|line| Some(line.split_once("// live: ")?.1));
            let expected: Vec<_> = expected.chain([""]).collect();
            assert_eq!(found.into_values().collect::<Vec<_>>(), expected, "{}", function.name);
        }
    }
}
