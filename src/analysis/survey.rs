//! One pass over one function, for all that does not need the liveness of its registers.

use std::sync::Arc;

use super::graph::Graph;
use super::idioms::{Context, SerialLoads};
use super::listing::{Listing, mnemonic};
use super::loops::LoopNest;
use super::optimization::Encodings;
use super::role::Role;
use super::scratch::{Scratch, ScratchAccess};
use super::sgpr_spills::{LaneMove, keep_spills};
use super::vgpr_spills::VgprSpills;
use super::{Idiom, IdiomKind, Loop, Mix, Site, Spill, SpilledRegisters};
use crate::code::JumpTarget;
use crate::code_object::Kernel;
use crate::instruction::{
    AddressSpace, Instruction, InstructionClass, MemoryAccess, MemoryOperation,
};
use crate::isa::ElementType;

/// What holds for all functions of a code object.
#[derive(Clone, Copy)]
pub(super) struct Conventions {
    /// Functions reach scratch memory through a buffer descriptor.
    pub has_scratch_buffer: bool,
    /// `flat_*` is not the only way to a plain address.
    pub has_global_instructions: bool,
}

/// What one function holds. Depths and indexes are those of its own loops.
pub(super) struct Survey {
    pub entry: Site,
    pub instructions: u32,
    pub mix: Mix,
    pub matrix_input: Option<ElementType>,
    pub loops: Vec<Loop>,
    pub spills: Vec<Spill>,
    pub idioms: Vec<Idiom>,
    pub calls: Vec<Call>,
    pub encodings: Encodings,
    pub stores: bool,
    pub traps: bool,
    pub has_invalid_words: bool,
    pub has_unconfirmed_spills: bool,
}

/// A call or a jump that leaves the function.
pub(super) struct Call {
    /// An index of `Program::functions`, if the code tells.
    pub callee: Option<usize>,
    pub loop_index: Option<usize>,
}

impl Survey {
    /// `kernel` is the function's metadata, if it has any.
    pub fn of(listing: &Listing<'_>, kernel: Option<&Kernel>, conventions: Conventions) -> Self {
        let graph = Graph::new(listing.instructions.len(), &listing.jumps);
        let nest = LoopNest::of(&graph);
        let mut pass = Pass::new(listing, &graph, &nest, conventions);
        for block in graph.blocks() {
            pass.add_block(&Context { listing, graph: &graph, nest: &nest, block });
        }
        pass.add_calls();
        pass.add_vgpr_spills(kernel);
        pass.add_sgpr_spills(kernel);
        pass.finish()
    }

    pub fn depth_of(&self, loop_index: Option<usize>) -> u32 {
        loop_index.map_or(0, |index| self.loops[index].depth)
    }
}

/// A volatile or atomic access, as in a loop that polls a flag, has to wait whatever its encoding.
fn is_coherent(access: &Instruction) -> bool {
    use crate::instruction::Modifier::{Glc, Sc0, Sc1, Scope};
    [Glc, Sc0, Sc1, Scope].into_iter().any(|modifier| access.has(modifier))
}

struct Pass<'a> {
    listing: &'a Listing<'a>,
    graph: &'a Graph,
    nest: &'a LoopNest,
    conventions: Conventions,
    scratch: Scratch<'a>,
    scratch_accesses: Vec<ScratchAccess>,
    lane_moves: Vec<LaneMove>,
    survey: Survey,
}

impl<'a> Pass<'a> {
    fn new(
        listing: &'a Listing<'a>,
        graph: &'a Graph,
        nest: &'a LoopNest,
        conventions: Conventions,
    ) -> Self {
        let function = listing.function;
        let entry = Site {
            function: Arc::from(function.name.as_str()),
            address: function.address,
            source: None,
            function_index: function.index,
        };
        let address = |index: usize| listing.instructions[index].address();
        let loops = nest.loops.iter().map(|cycle| Loop {
            site: entry.at(address(graph.instructions(cycle.header).start)),
            depth: cycle.depth,
            parent: cycle.parent,
            irreducible: cycle.is_irreducible,
            instructions: 0,
            code_bytes: 0,
            spill_instructions: 0,
            mix: Mix::default(),
            latch: address(graph.instructions(cycle.latch).end - 1),
        });
        let survey = Survey {
            loops: loops.collect(),
            entry,
            instructions: listing.instructions.len() as u32,
            mix: Mix::default(),
            matrix_input: None,
            spills: Vec::new(),
            idioms: Vec::new(),
            calls: Vec::new(),
            encodings: Encodings::default(),
            stores: false,
            traps: false,
            has_invalid_words: false,
            has_unconfirmed_spills: false,
        };
        let scratch = Scratch::new(listing, graph, conventions.has_scratch_buffer);
        let (scratch_accesses, lane_moves) = Default::default();
        Self { listing, graph, nest, conventions, scratch, scratch_accesses, lane_moves, survey }
    }

    fn add_block(&mut self, context: &Context<'_>) {
        let indexes = self.graph.instructions(context.block);
        let instructions = &self.listing.instructions[indexes.clone()];
        let loop_index = self.nest.innermost(context.block);
        let (mut mix, mut loads, mut bytes) = (Mix::default(), SerialLoads::default(), 0);
        for (index, instruction) in indexes.zip(instructions) {
            bytes += instruction.length() as u64;
            match instruction.class() {
                Some(InstructionClass::Matrix) => {
                    mix.matrix += 1;
                    let known = &mut self.survey.matrix_input;
                    *known = known.or_else(|| Some(instruction.matrix()?.a));
                }
                Some(InstructionClass::Vector) => mix.vector += 1,
                Some(InstructionClass::Scalar) => mix.scalar += 1,
                Some(InstructionClass::ScalarMemory) => {
                    mix.scalar += 1;
                    self.note_effect(instruction.memory());
                }
                Some(InstructionClass::Lds) => mix.lds += 1,
                Some(InstructionClass::VectorMemory) => {
                    let is_load = self.add_memory(index, &mut mix);
                    if is_load && loop_index.is_some() && loads.load(context, index) {
                        self.add_idiom(IdiomKind::SerialLoad, index);
                    }
                }
                class => {
                    mix.other += 1;
                    self.survey.has_invalid_words |= class.is_none();
                    self.survey.stores |= class == Some(InstructionClass::Export);
                }
            }
            let role = Role::of(instruction);
            self.note_role(role, index, instruction, &mut loads);
            if let Some(kind) = context.idiom(index, role) {
                self.add_idiom(kind, index);
            }
        }
        self.survey.mix += mix;
        if let Some(own) = loop_index.map(|index| &mut self.survey.loops[index]) {
            own.mix += mix;
            own.instructions += instructions.len() as u32;
            own.code_bytes += bytes;
        }
    }

    #[inline]
    fn note_role(
        &mut self,
        role: Role,
        index: usize,
        instruction: &Instruction,
        loads: &mut SerialLoads,
    ) {
        match role {
            Role::Shrinkable | Role::MultiplyF32 => self.survey.encodings.count(instruction),
            Role::ReadLane => self.lane_moves.extend(LaneMove::of(index, instruction, true)),
            Role::WriteLane => self.lane_moves.extend(LaneMove::of(index, instruction, false)),
            Role::Wait => loads.wait(instruction),
            Role::Trap => self.survey.traps = true,
            _ => {}
        }
    }

    /// Gives whether it is a load from global memory.
    fn add_memory(&mut self, index: usize, mix: &mut Mix) -> bool {
        let Some(memory) = self.listing.instructions[index].memory() else {
            mix.other += 1;
            return false;
        };
        if let Some(access) = self.scratch.access(index, &memory) {
            mix.scratch += 1;
            self.scratch_accesses.push(access);
            return false;
        }
        if memory.space == AddressSpace::Flat
            && self.conventions.has_global_instructions
            && !is_coherent(&self.listing.instructions[index])
        {
            self.add_idiom(IdiomKind::FlatAccess, index);
        }
        self.note_effect(Some(memory));
        match memory.operation {
            MemoryOperation::Load => mix.loads.count(memory.bytes),
            MemoryOperation::Store => mix.stores.count(memory.bytes),
            MemoryOperation::Atomic => mix.atomics += 1,
        }
        memory.operation == MemoryOperation::Load
    }

    fn note_effect(&mut self, memory: Option<MemoryAccess>) {
        self.survey.stores |= memory.is_some_and(|it| it.operation != MemoryOperation::Load);
    }

    fn add_calls(&mut self) {
        for jump in &self.listing.far_jumps {
            let callee = match jump.target {
                JumpTarget::Within(_) => continue,
                JumpTarget::Function(callee, _) => Some(callee.index),
                JumpTarget::Undefined(_) | JumpTarget::Unknown => None,
            };
            let Some(index) = self.listing.index_of(jump.address) else { continue };
            self.survey.calls.push(Call { callee, loop_index: self.loop_around(index) });
            if jump.is_call {
                self.add_idiom(IdiomKind::Call, index);
            }
        }
    }

    fn add_vgpr_spills(&mut self, kernel: Option<&Kernel>) {
        let accesses = std::mem::take(&mut self.scratch_accesses);
        if accesses.is_empty() {
            return;
        }
        let spills = match self.listing.function.is_kernel() {
            true => VgprSpills::of_kernel(&accesses, kernel.and_then(|it| it.vgpr_spills)),
            false => VgprSpills::of_callee(&accesses, &self.scratch),
        };
        self.survey.has_unconfirmed_spills |= !spills.are_confirmed;
        for (access, is_spill) in accesses.iter().zip(spills.is_spill) {
            if is_spill {
                let spill = self.spill(access.index, access.is_load, spills.are_confirmed);
                self.survey.spills.push(Spill { count: access.width, ..spill });
            } else {
                self.add_idiom(IdiomKind::PrivateAccess, access.index);
            }
        }
    }

    fn add_sgpr_spills(&mut self, kernel: Option<&Kernel>) {
        let mut moves = std::mem::take(&mut self.lane_moves);
        let are_confirmed = keep_spills(&mut moves, kernel.and_then(|it| it.sgpr_spills));
        for each in moves {
            let spill = self.spill(each.index, each.is_read, are_confirmed);
            self.survey.spills.push(Spill { registers: SpilledRegisters::Sgpr, ..spill });
        }
    }

    fn spill(&self, index: usize, reload: bool, confirmed: bool) -> Spill {
        let loop_index = self.loop_around(index);
        Spill {
            site: self.site(index),
            registers: SpilledRegisters::Vgpr,
            count: 1,
            reload,
            confirmed,
            loop_depth: self.survey.depth_of(loop_index),
            loop_index,
        }
    }

    fn add_idiom(&mut self, kind: IdiomKind, index: usize) {
        let loop_index = self.loop_around(index);
        self.survey.idioms.push(Idiom {
            kind,
            site: self.site(index),
            mnemonic: mnemonic(&self.listing.instructions[index]),
            loop_depth: self.survey.depth_of(loop_index),
            loop_index,
        });
    }

    fn site(&self, index: usize) -> Site {
        self.survey.entry.at(self.listing.instructions[index].address())
    }

    fn loop_around(&self, index: usize) -> Option<usize> {
        self.nest.innermost(self.graph.block_of(index))
    }

    /// Each loop has counted only its own blocks so far.
    fn finish(self) -> Survey {
        let mut survey = self.survey;
        survey.spills.sort_by_key(|spill| spill.site.address);
        survey.idioms.sort_by_key(|idiom| idiom.site.address);
        for index in survey.spills.iter().filter_map(|spill| spill.loop_index) {
            survey.loops[index].spill_instructions += 1;
        }
        for index in (0..survey.loops.len()).rev() {
            let Loop { parent, instructions, code_bytes, spill_instructions, mix, .. } =
                survey.loops[index];
            if let Some(outer) = parent.map(|parent| &mut survey.loops[parent]) {
                outer.instructions += instructions;
                outer.code_bytes += code_bytes;
                outer.spill_instructions += spill_instructions;
                outer.mix += mix;
            }
        }
        survey
    }
}
