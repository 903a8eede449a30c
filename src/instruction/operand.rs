//! An instruction's operands.

use super::table::{Coding, NumberType, Scalar, Slot, SlotKind, Syntax, Vectors};
use super::{
    Half, Instruction, Modifier, Register, RegisterFile, RegisterRange, SpecialRegister,
};

/// The code of `v0`. Below it are the scalars.
const FIRST_VECTOR: u32 = 256;
/// The registers that a field can name, without the bits of `s_set_vgpr_msb`.
pub(super) const VECTOR_REGISTERS: u16 = 256;
/// In a 4-byte instruction, the top bit of a 16-bit register's number picks its half.
const REGISTERS_WITH_HALVES: u32 = 128;
const SGPRS: u32 = 106;
const TTMPS: u32 = 16;

/// One operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand {
    /// The register or the number.
    pub value: OperandValue,
    /// What it is for.
    pub role: OperandRole,
    /// Whether it is read or written.
    pub access: Access,
    /// It is negated, after `abs`.
    pub neg: bool,
    /// Its absolute value is taken.
    pub abs: bool,
    /// The part of it that SDWA selects is sign-extended.
    pub sext: bool,
}

/// What an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandValue {
    /// One register or several.
    Register(Register),
    /// An inline integer, from -16 to 64.
    Integer(i64),
    /// The bits of an inline float such as 0.5, in the operand's own type.
    Float(u64),
    /// The bits of a constant that follows the instruction.
    ///
    /// A 32-bit literal is the high half of an `f64`. In a 64-bit integer it is zero-extended here,
    /// though signed instructions extend its sign.
    Literal(u64),
    /// A number in a field of the instruction, sign-extended if the instruction does that.
    Immediate(i64),
    /// The address that a branch goes to.
    Target(u64),
    /// `off`: this part of an address or of an export is not used.
    Off,
}

impl OperandValue {
    /// The bits of a constant of any kind, with a negative number extended to 64 bits.
    #[inline]
    pub fn constant(self) -> Option<u64> {
        match self {
            Self::Integer(number) | Self::Immediate(number) => Some(number.cast_unsigned()),
            Self::Float(bits) | Self::Literal(bits) => Some(bits),
            Self::Register(_) | Self::Target(_) | Self::Off => None,
        }
    }

    /// The register, if it is one.
    #[inline]
    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) => Some(register),
            _ => None,
        }
    }
}

/// What an operand is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandRole {
    /// A result.
    Destination,
    /// An input that has none of the other roles.
    Source,
    /// The scale of a matrix.
    Scale,
    /// Each lane's address, offset or index, or the coordinates in an image.
    Address,
    /// The wave's base address; for `s_buffer_*`, the buffer's descriptor.
    Base,
    /// The wave's offset, in a register or as a number.
    Offset,
    /// What is stored or goes into an atomic; for buffers, images and scalar memory, also what is
    /// loaded.
    Data,
    /// The descriptor of a buffer or an image.
    Resource,
    /// The descriptor of a sampler.
    Sampler,
    /// The role of `off`.
    Absent,
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Reads it.
    Read,
    /// Replaces all of it, in the active lanes.
    Write,
    /// Computes its new value from its old one.
    ReadWrite,
    /// Replaces some of its bits or lanes and keeps the others, so that it ends no live range.
    PartialWrite,
}

/// What a slot of a form holds in one instruction.
pub(super) enum Reading {
    Value(OperandValue),
    /// A source that asks for a literal.
    Literal { bits: u64, bytes: u8 },
    /// A field of an image's address that this address does not need.
    Absent,
    Invalid,
}

impl Instruction {
    /// The operands, in the order in which they print. A dual instruction has those of both halves.
    ///
    /// ```
    /// # use isa_info::instruction::*;
    /// # let gfx90a = isa_info::processor("gfx90a").unwrap();
    /// # let (set, wave_size) = (InstructionSet::of(gfx90a).unwrap(), gfx90a.default_wave_size());
    /// let code = 0x2402_0082_u32.to_le_bytes();
    /// let shift = Decoder::new(set, wave_size, 0, &code).next().unwrap();
    /// assert_eq!(shift.to_string(), "v_lshlrev_b32_e32 v1, 2, v0");
    ///
    /// let operands: Vec<_> = shift.operands().collect();
    /// assert_eq!(operands[0].access, Access::Write);
    /// assert_eq!(operands[1].value.constant(), Some(2));
    /// ```
    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let (mut slots, mut later) = (self.first.form().slots().iter(), self.second.form().slots());
        std::iter::from_fn(move || {
            loop {
                let Some(slot) = slots.next() else {
                    if later.is_empty() {
                        return None;
                    }
                    slots = std::mem::take(&mut later).iter();
                    continue;
                };
                if let Some(operand) = self.operand(slot) {
                    return Some(operand);
                }
            }
        })
    }

    /// The first operand with this role.
    #[inline]
    pub fn operand_for(&self, role: OperandRole) -> Option<Operand> {
        self.operands().find(|operand| operand.role == role)
    }

    #[inline]
    fn operand(&self, slot: &Slot) -> Option<Operand> {
        let value = match self.read(slot) {
            Reading::Value(value) => value,
            Reading::Literal { bits, .. } => OperandValue::Literal(bits),
            Reading::Absent | Reading::Invalid => return None,
        };
        Some(Operand {
            value,
            role: slot.role,
            access: self.access(slot),
            neg: slot.neg.is_set(&self.words),
            abs: slot.abs.is_set(&self.words),
            sext: slot.sext.is_set(&self.words),
        })
    }

    #[inline]
    pub(super) fn read(&self, slot: &Slot) -> Reading {
        let value = slot.field.get(&self.words);
        match slot.kind {
            SlotKind::Coded(coding) => {
                let code = value * u32::from(coding.scale) + u32::from(coding.base);
                match code.checked_sub(FIRST_VECTOR) {
                    Some(number) => self.vector(slot, coding.vectors, number, coding.count),
                    None => self.scalar(coding, code),
                }
            }
            SlotKind::Immediate { ref field, syntax, is_literal } => {
                let number = field.get(&self.words);
                Reading::Value(match syntax {
                    Syntax::Branch => OperandValue::Target(self.next_address().wrapping_add_signed(4 * number)),
                    _ if is_literal && slot.role != OperandRole::Offset => OperandValue::Literal(number.cast_unsigned()),
                    _ => OperandValue::Immediate(number),
                })
            }
            SlotKind::Off => Reading::Value(OperandValue::Off),
            SlotKind::ImageData { gathers } => {
                self.vector(slot, Vectors::VgprsOrAgprs, value, self.image_data_registers(gathers))
            }
            SlotKind::ImageAddress { index, is_last, ref registers } => {
                match self.image_address_registers(registers).saturating_sub(index) {
                    0 => Reading::Absent,
                    left => self.vector(slot, Vectors::VgprsOrAgprs, value, if is_last { left } else { 1 }),
                }
            }
        }
    }

    #[inline]
    fn vector(&self, slot: &Slot, vectors: Vectors, number: u32, count: u8) -> Reading {
        let is_alternate = slot.alternate.is_set(&self.words);
        let half = |is_high| Some(if is_high { Half::High } else { Half::Low });
        let (file, number, half) = match vectors {
            Vectors::VgprsOrAgprs if !is_alternate => (RegisterFile::Vgpr, number, None),
            Vectors::VgprsOrAgprs | Vectors::Agprs => (RegisterFile::Agpr, number, None),
            Vectors::Halves => (RegisterFile::Vgpr, number, half(is_alternate)),
            Vectors::HalvesByTopBit => {
                (RegisterFile::Vgpr, number % REGISTERS_WITH_HALVES, half(number >= REGISTERS_WITH_HALVES))
            }
        };
        let top_bits = u16::from(self.vgpr_msb) >> slot.msb_shift & 0b11;
        let first = number as u16 + top_bits * VECTOR_REGISTERS;
        let end = first + u16::from(count);
        if end > VECTOR_REGISTERS && end > self.set.record().vgprs {
            return Reading::Invalid;
        }
        register(Register::Range(RegisterRange { file, first, count, half }))
    }

    #[inline]
    fn scalar(&self, Coding { count, number_type, .. }: Coding, code: u32) -> Reading {
        let special = |name| register(Register::Special(name));
        match (self.set.record().scalar(code as u8), number_type) {
            (Scalar::Sgpr, _) => aligned(RegisterFile::Sgpr, code, count, SGPRS),
            (Scalar::Ttmp(number), _) => aligned(RegisterFile::Ttmp, number.into(), count, TTMPS),
            (Scalar::Single(single) | Scalar::SingleOrPair(single, _), _) if count == 1 => special(single),
            (Scalar::SingleOrPair(_, pair), _) if count == 2 || pair == SpecialRegister::Null => special(pair),
            (Scalar::Integer(number), Some(_)) => Reading::Value(OperandValue::Integer(number.into())),
            (Scalar::Float(index), Some(number_type)) => {
                Reading::Value(OperandValue::Float(number_type.floats()[usize::from(index)]))
            }
            (Scalar::Literal, Some(NumberType::F64)) => Reading::Literal { bits: self.literal_word(0) << 32, bytes: 4 },
            (Scalar::Literal, Some(_)) => Reading::Literal { bits: self.literal_word(0), bytes: 4 },
            (Scalar::Literal64, Some(_)) => {
                Reading::Literal { bits: self.literal_word(0) | self.literal_word(1) << 32, bytes: 8 }
            }
            _ => Reading::Invalid,
        }
    }

    #[inline]
    fn literal_word(&self, index: usize) -> u64 {
        let position = usize::from(self.first.form().literal_word) + index;
        self.words.get(position).copied().unwrap_or(0).into()
    }

    fn image_data_registers(&self, gathers: bool) -> u8 {
        let mask = self.modifier(Modifier::Dmask).unwrap_or(0);
        let channels = if gathers { 4 } else { mask.count_ones().max(1) as u8 };
        let is_packed = self.has(Modifier::D16) && self.set.record().packs_d16;
        let status = u8::from(self.has(Modifier::Tfe));
        status + if is_packed { channels.div_ceil(2) } else { channels }
    }

    fn image_address_registers(&self, by_dimension: &[u8; 16]) -> u8 {
        let (whole, packed) = by_dimension.split_at(by_dimension.len() / 2);
        let dimension = self.modifier(Modifier::Dim).unwrap_or(0) as usize;
        if self.has(Modifier::A16) { packed[dimension] } else { whole[dimension] }
    }
}

#[inline]
fn register(register: Register) -> Reading {
    Reading::Value(OperandValue::Register(register))
}

/// A range of scalar registers ignores the low bits of its number.
#[inline]
fn aligned(file: RegisterFile, number: u32, count: u8, file_size: u32) -> Reading {
    let low_bits = match count {
        1 => 0,
        2 => 0b1,
        _ => 0b11,
    };
    let first = number & !low_bits;
    if first + u32::from(count) > file_size {
        return Reading::Invalid;
    }
    register(Register::Range(RegisterRange { file, first: first as u16, count, half: None }))
}
