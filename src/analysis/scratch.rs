//! Which instructions reach scratch memory, and at which slot of the frame.

use foldhash::HashMap;

use super::graph::Graph;
use super::listing::{Listing, first_operands, mnemonic, overlaps, range_in};
use super::offsets::{FRAME_REGISTERS, Offset, Offsets, is_frame_register};
use crate::instruction::{
    AddressSpace, Instruction, InstructionClass, MemoryAccess, MemoryOperation, OperandRole,
    OperandValue, RegisterFile, RegisterRange,
};

const SLOT_BYTES: u32 = 4;
/// A called function may have this many VGPRs under any launch bound.
const LEAST_VGPR_LIMIT: u16 = 64;

/// A load or store of scratch memory.
pub(super) struct ScratchAccess {
    pub index: usize,
    pub is_load: bool,
    /// Its first slot; `None` if its address is only known at run time.
    pub slot: Option<Slot>,
    /// The number of slots, and so of registers. Half of one counts as one.
    pub width: u32,
}

/// Four bytes of each lane's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    /// The SGPR that it is relative to, if any.
    pub base: Option<u16>,
    pub number: i64,
}

impl ScratchAccess {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let nth =
            |step| self.slot.map(|slot| Slot { number: slot.number + i64::from(step), ..slot });
        (0..self.width).filter_map(nth)
    }
}

/// Tells one function's scratch accesses from its other ones.
pub(super) struct Scratch<'a> {
    listing: &'a Listing<'a>,
    /// The first SGPR of the buffer descriptor through which older processors reach it.
    descriptor: Option<u16>,
    graph: &'a Graph,
    /// For each SGPR that has been in an address.
    offsets: HashMap<u16, Offsets>,
}

impl<'a> Scratch<'a> {
    /// `has_buffer` says whether the function starts with that descriptor in `s[0:3]`.
    pub fn new(listing: &'a Listing<'a>, graph: &'a Graph, has_buffer: bool) -> Self {
        let descriptor = match listing.function.descriptor {
            _ if !has_buffer => None,
            Some(kernel) if kernel.scratch_enabled => kernels_descriptor(&listing.instructions),
            Some(_) => None,
            None => Some(0),
        };
        Self { listing, descriptor, graph, offsets: HashMap::default() }
    }

    /// `None` if it reaches other memory.
    pub fn access(&mut self, index: usize, memory: &MemoryAccess) -> Option<ScratchAccess> {
        let instruction = &self.listing.instructions[index];
        // Through a buffer, an offset in an SGPR counts the bytes of all lanes.
        let scale = match memory.space {
            AddressSpace::Scratch => 1,
            AddressSpace::Buffer if self.is_its_descriptor(instruction) => {
                instruction.wave_size().lanes().into()
            }
            _ => return None,
        };
        Some(ScratchAccess {
            index,
            is_load: memory.operation == MemoryOperation::Load,
            slot: self.slot(index, memory.offset, scale),
            width: memory.bytes.map_or(0, |bytes| bytes.div_ceil(SLOT_BYTES)),
        })
    }

    fn is_its_descriptor(&self, instruction: &Instruction) -> bool {
        let Some(descriptor) = self.descriptor else { return false };
        let resource = instruction.operand_for(OperandRole::Resource);
        let resource = resource.and_then(|it| range_in(RegisterFile::Sgpr, it.value));
        resource.is_some_and(|range| range.first == descriptor)
    }

    fn slot(&mut self, index: usize, offset: i64, scale: i64) -> Option<Slot> {
        let (mut base, mut bytes) = (None, offset);
        for operand in self.listing.instructions[index].operands() {
            let is_address = matches!(
                operand.role,
                OperandRole::Address | OperandRole::Base | OperandRole::Offset
            );
            if is_address && operand.value.register().is_some() {
                let register = range_in(RegisterFile::Sgpr, operand.value)?;
                let held = self.offset_in(register, index)?;
                (base, bytes) = (held.base, bytes + held.distance / scale);
            }
        }
        Some(Slot { base, number: bytes.div_euclid(SLOT_BYTES.into()) })
    }

    fn offset_in(&mut self, register: RegisterRange, index: usize) -> Option<Offset> {
        let Self { listing, graph, .. } = *self;
        if is_frame_register(register) && !listing.function.is_kernel() {
            return Some(Offset { base: Some(register.first), distance: 0 });
        }
        let offsets = self.offsets.entry(register.first);
        offsets.or_insert_with(|| Offsets::of(register, listing, graph)).before(index, graph)
    }

    /// Whether a called function uses so many VGPRs that it may have run out of them.
    pub fn may_lack_vgprs(&self) -> bool {
        let last = RegisterRange {
            file: RegisterFile::Vgpr,
            first: LEAST_VGPR_LIMIT - 1,
            count: 1,
            half: None,
        };
        self.listing
            .instructions
            .iter()
            .any(|each| each.writes().any(|written| overlaps(written, last)))
    }

    /// Whether a called function makes a pointer into its frame, which then holds more than spills.
    pub fn takes_frame_address(&self) -> bool {
        self.listing.instructions.iter().any(|instruction| {
            let makes_pointer = match instruction.class() {
                Some(InstructionClass::Vector) => mnemonic(instruction) != "v_writelane_b32",
                Some(InstructionClass::Scalar) => mnemonic(instruction) == "s_lshr_b32",
                _ => false,
            };
            makes_pointer && instruction.reads().any(|read| overlaps(read, FRAME_REGISTERS))
        })
    }
}

/// A kernel may move the descriptor, and then adds its wave's offset to the first word.
fn kernels_descriptor(instructions: &[Instruction]) -> Option<u16> {
    let sgpr = |value: OperandValue| range_in(RegisterFile::Sgpr, value).map(|range| range.first);
    let mut holders = vec![0];
    for instruction in instructions {
        let [to, from] = first_operands(instruction).map_or([None; 2], |values| values.map(sgpr));
        let reads_it = from.is_some_and(|from| holders.contains(&from));
        if reads_it && to == from && mnemonic(instruction) == "s_add_u32" {
            return to;
        }
        holders.retain(|&first| {
            let holder = RegisterRange { first, count: 1, ..FRAME_REGISTERS };
            !instruction.writes().any(|written| overlaps(written, holder))
        });
        if reads_it && matches!(mnemonic(instruction), "s_mov_b32" | "s_mov_b64") {
            holders.extend(to);
        }
        if holders.is_empty() {
            break;
        }
    }
    None
}
