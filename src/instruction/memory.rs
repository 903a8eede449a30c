//! What an instruction loads and stores.

use super::{Instruction, Modifier, OperandRole, OperandValue};

/// The data that a memory instruction moves.
///
/// Its address is the sum of `offset` and of the registers among the operands with the roles
/// [`Base`](OperandRole::Base), [`Address`](OperandRole::Address) and
/// [`Offset`](OperandRole::Offset). For a buffer or an image, a descriptor has a part in it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryAccess {
    /// The kind of memory.
    pub space: AddressSpace,
    /// Whether it loads, stores or does both at once.
    pub operation: MemoryOperation,
    /// The bytes at each address: for each lane, or for the wave if it is a scalar instruction.
    /// `None` where a format, a descriptor or M0 decides.
    pub bytes: Option<u32>,
    /// The constant part of the address, in bytes.
    pub offset: i64,
    /// That of the second address, for an LDS instruction with two.
    pub second_offset: Option<i64>,
    /// The data is loaded into LDS or stored from it, and passes through no register.
    pub bypasses_registers: bool,
}

/// A kind of memory, as an instruction addresses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum AddressSpace {
    /// Device or host memory.
    Global,
    /// Each lane's private memory.
    Scratch,
    /// Global memory, scratch or LDS, as the address decides.
    Flat,
    /// What a buffer descriptor points at. Up to gfx90a and gfx10, that is how code reaches scratch.
    Buffer,
    /// What an image descriptor points at.
    Image,
    /// The local data share.
    Lds,
    /// The global data share.
    Gds,
}

/// What a memory instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MemoryOperation {
    /// Reads.
    Load,
    /// Writes.
    Store,
    /// Reads, changes and writes back, whether or not it returns the old value.
    Atomic,
}

impl Instruction {
    /// The data that it moves. `None` also for those that only permute lanes, prefetch or act on a
    /// cache.
    ///
    /// ```
    /// # use isa_info::instruction::*;
    /// # let gfx90a = isa_info::processor("gfx90a").unwrap();
    /// # let (set, wave_size) = (InstructionSet::of(gfx90a).unwrap(), gfx90a.default_wave_size());
    /// let code = [0xd8ee_0301_u32, 0x0400_0000].map(u32::to_le_bytes).concat();
    /// let load = Decoder::new(set, wave_size, 0, &code).next().unwrap();
    /// assert_eq!(load.to_string(), "ds_read2_b64 v[4:7], v0 offset0:1 offset1:3");
    ///
    /// let access = load.memory().unwrap();
    /// assert_eq!((access.space, access.operation), (AddressSpace::Lds, MemoryOperation::Load));
    /// assert_eq!((access.bytes, access.offset, access.second_offset), (Some(8), 8, Some(24)));
    /// ```
    #[inline]
    pub fn memory(&self) -> Option<MemoryAccess> {
        let record = self.opcode()?.behaviour().memory.as_ref()?;
        let (offset, second_offset) = match (record.stride, record.bytes) {
            (Some(stride), Some(bytes)) => {
                let unit = i64::from(stride) * i64::from(bytes);
                let in_bytes = |name| unit * i64::from(self.modifier(name).unwrap_or(0));
                (in_bytes(Modifier::Offset0), Some(in_bytes(Modifier::Offset1)))
            }
            _ => (self.constant_offset(record.unit), None),
        };
        Some(MemoryAccess {
            space: if self.has(Modifier::Gds) { AddressSpace::Gds } else { record.space },
            operation: record.operation,
            bytes: record.bytes.map(u32::from),
            offset,
            second_offset,
            bypasses_registers: record.bypasses_registers || self.has(Modifier::Lds),
        })
    }

    fn constant_offset(&self, unit: u8) -> i64 {
        let operand = match self.operand_for(OperandRole::Offset).map(|operand| operand.value) {
            Some(OperandValue::Immediate(offset)) => offset * i64::from(unit),
            Some(value) => value.constant().map_or(0, u64::cast_signed),
            None => 0,
        };
        operand + i64::from(self.modifier(Modifier::Offset).unwrap_or(0))
    }
}
