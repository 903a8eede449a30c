//! Which instructions reach scratch memory, and at which slot of the frame.

use super::listing::{Listing, first_operands, mnemonic, overlaps, range_in, sources};
use crate::instruction::{
    AddressSpace, Instruction, InstructionClass, MemoryAccess, MemoryOperation, OperandRole,
    OperandValue, RegisterFile, RegisterRange,
};

/// The calling convention's stack pointer and frame pointer.
const FRAME_REGISTERS: RegisterRange =
    RegisterRange { file: RegisterFile::Sgpr, first: 32, count: 2, half: None };
const SLOT_BYTES: u32 = 4;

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
}

impl<'a> Scratch<'a> {
    /// `has_buffer` says whether the function starts with that descriptor in `s[0:3]`.
    pub fn new(listing: &'a Listing<'a>, has_buffer: bool) -> Self {
        let descriptor = match listing.function.descriptor {
            _ if !has_buffer => None,
            Some(kernel) if kernel.scratch_enabled => kernels_descriptor(&listing.instructions),
            Some(_) => None,
            None => Some(0),
        };
        Self { listing, descriptor }
    }

    /// `None` if it reaches other memory. `block_start` bounds the search for its offset.
    pub fn access(
        &self,
        index: usize,
        memory: &MemoryAccess,
        block_start: usize,
    ) -> Option<ScratchAccess> {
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
            slot: self.slot(index, memory.offset, scale, block_start),
            width: memory.bytes.map_or(0, |bytes| bytes.div_ceil(SLOT_BYTES)),
        })
    }

    fn is_its_descriptor(&self, instruction: &Instruction) -> bool {
        let Some(descriptor) = self.descriptor else { return false };
        let resource = instruction.operand_for(OperandRole::Resource);
        let resource = resource.and_then(|it| range_in(RegisterFile::Sgpr, it.value));
        resource.is_some_and(|range| range.first == descriptor)
    }

    fn slot(&self, index: usize, offset: i64, scale: i64, block_start: usize) -> Option<Slot> {
        let (mut base, mut bytes) = (None, offset);
        for operand in self.listing.instructions[index].operands() {
            let is_address = matches!(
                operand.role,
                OperandRole::Address | OperandRole::Base | OperandRole::Offset
            );
            if is_address && operand.value.register().is_some() {
                let register = range_in(RegisterFile::Sgpr, operand.value)?;
                let (relative_to, distance) = self.value_of(register, block_start, index)?;
                (base, bytes) = (relative_to, bytes + distance / scale);
            }
        }
        Some(Slot { base, number: bytes.div_euclid(SLOT_BYTES.into()) })
    }

    /// An offset that is too large for the instruction is put into an SGPR just before it.
    fn value_of(
        &self,
        register: RegisterRange,
        block_start: usize,
        index: usize,
    ) -> Option<(Option<u16>, i64)> {
        if is_frame_register(register) && !self.listing.function.is_kernel() {
            return Some((Some(register.first), 0));
        }
        let writer =
            &self.listing.instructions[self.listing.last_write(block_start..index, register)?];
        if !matches!(
            mnemonic(writer),
            "s_mov_b32" | "s_movk_i32" | "s_add_i32" | "s_add_u32" | "s_add_co_i32"
        ) {
            return None;
        }
        let (mut base, mut sum) = (None, 0);
        for source in sources(writer) {
            match source.constant() {
                Some(constant) => sum += i64::from(constant as i32),
                None if self.listing.function.is_kernel() => return None,
                None => {
                    let register = range_in(RegisterFile::Sgpr, source);
                    base = Some(register.filter(|&it| is_frame_register(it))?.first);
                }
            }
        }
        Some((base, sum))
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

fn is_frame_register(register: RegisterRange) -> bool {
    FRAME_REGISTERS.numbers().contains(&register.first)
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
