//! An instruction's operands.

use super::table::{
    Candidate, Coding, NumberType, Scalar, Slot, SlotKind, Slots, Syntax, first_bits, word,
};
use super::{Instruction, Register, RegisterFile, RegisterRange};

/// The code of `v0`. Below it are the scalars.
pub(super) const FIRST_VECTOR: u32 = 256;
/// The registers that a field can name, without the bits of `s_set_vgpr_msb`.
pub(super) const VECTOR_REGISTERS: u16 = 256;
/// The codes that are SGPRs on every set.
const COMMON_SGPRS: u32 = 102;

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
        let form = self.first.form();
        let is_dual = self.second != Candidate::DATA;
        let has_bits = first_bits(&self.words) & (form.flag_bits | form.alternate_bits) != 0;
        let is_unusual = form.is_irregular || form.may_be_partial || is_dual || self.vgpr_msb != 0;
        Operands {
            instruction: self,
            slots: form.slots(),
            has_second_half: is_dual,
            are_plain: !has_bits && !is_unusual,
        }
    }

    /// The first operand with this role.
    #[inline]
    pub fn operand_for(&self, role: OperandRole) -> Option<Operand> {
        self.operands().find(|operand| operand.role == role)
    }

    #[inline(always)]
    fn operand(&self, slot: &Slot) -> Option<Operand> {
        Some(Operand {
            value: self.value(slot)?,
            role: slot.role,
            access: self.access(slot),
            neg: slot.neg.is_set(&self.words),
            abs: slot.abs.is_set(&self.words),
            sext: slot.sext.is_set(&self.words),
        })
    }

    /// The same, for an instruction in which nothing but an operand's own field bears on it.
    #[inline(always)]
    fn plain_operand(&self, slot: &Slot) -> Option<Operand> {
        let value = match slot.code(&self.words) {
            code @ FIRST_VECTOR.. => {
                let Coding { count, vector_mask, vectors: [(file, half), _], .. } = slot.coding;
                let first = u16::from(code as u8 & vector_mask);
                OperandValue::Register(Register::Range(RegisterRange { file, first, count, half }))
            }
            _ => self.value(slot)?,
        };
        Some(Operand {
            value,
            role: slot.role,
            access: slot.access,
            neg: false,
            abs: false,
            sext: false,
        })
    }

    /// `None` for a field of an image's address that this address does not need.
    #[inline(always)]
    pub(super) fn value(&self, slot: &Slot) -> Option<OperandValue> {
        let count = match slot.kind {
            SlotKind::Coded => slot.coding.count,
            SlotKind::Off => return Some(OperandValue::Off),
            SlotKind::Immediate { ref field, syntax, is_literal } => {
                return Some(self.immediate(field.get(&self.words), syntax, is_literal));
            }
            SlotKind::ImageData { gathers } => self.image_data_registers(gathers),
            SlotKind::ImageAddress { index, is_last, ref registers } => {
                self.image_address_registers(registers, index, is_last)?
            }
        };
        Some(match slot.code(&self.words) {
            code @ FIRST_VECTOR.. => self.vector(slot, code, count),
            code @ ..COMMON_SGPRS => aligned(RegisterFile::Sgpr, code, count),
            code => self.scalar(slot, code),
        })
    }

    #[inline]
    fn immediate(&self, number: i64, syntax: Syntax, is_literal: bool) -> OperandValue {
        match syntax {
            Syntax::Branch => OperandValue::Target(self.target_at(number)),
            _ if is_literal => OperandValue::Literal(number.cast_unsigned()),
            _ => OperandValue::Immediate(number),
        }
    }

    /// The address that is so many words from the next instruction.
    #[inline]
    pub(super) fn target_at(&self, words: i64) -> u64 {
        self.next_address().wrapping_add_signed(4 * words)
    }

    #[inline(always)]
    fn vector(&self, slot: &Slot, code: u32, count: u8) -> OperandValue {
        let (file, half) = slot.coding.vectors[usize::from(slot.alternate.is_set(&self.words))];
        let top_bits = u16::from(self.vgpr_msb) >> slot.msb_shift & 0b11;
        let first = u16::from(code as u8 & slot.coding.vector_mask) + top_bits * VECTOR_REGISTERS;
        OperandValue::Register(Register::Range(RegisterRange { file, first, count, half }))
    }

    #[inline(always)]
    fn scalar(&self, slot: &Slot, code: u32) -> OperandValue {
        let count = slot.coding.count;
        let number_type = slot.coding.number_type.unwrap_or(NumberType::B32);
        let literal = |index| {
            u64::from(word(&self.words, usize::from(self.first.form().literal_word) + index))
        };
        match self.set.record().scalar(code as u8) {
            Scalar::Integer(number) => OperandValue::Integer(number.into()),
            Scalar::Special(single, pair) => OperandValue::Register(Register::Special(
                pair.filter(|_| count > 1).unwrap_or(single),
            )),
            Scalar::Sgpr => aligned(RegisterFile::Sgpr, code, count),
            Scalar::Ttmp(number) => aligned(RegisterFile::Ttmp, number.into(), count),
            Scalar::Float(index) => OperandValue::Float(number_type.floats()[usize::from(index)]),
            Scalar::Literal if number_type == NumberType::F64 => {
                OperandValue::Literal(literal(0) << 32)
            }
            Scalar::Literal => OperandValue::Literal(literal(0)),
            Scalar::Literal64 => OperandValue::Literal(literal(0) | literal(1) << 32),
            // The decoder gives no instruction with such an operand.
            Scalar::Invalid => OperandValue::Off,
        }
    }
}

/// A range of scalar registers ignores the low bits of its number.
#[inline(always)]
fn aligned(file: RegisterFile, number: u32, count: u8) -> OperandValue {
    let low_bits = if count > 2 { 0b11 } else { u32::from(count) - 1 };
    let first = (number & !low_bits) as u16;
    OperandValue::Register(Register::Range(RegisterRange { file, first, count, half: None }))
}

struct Operands<'a> {
    instruction: &'a Instruction,
    slots: Slots,
    has_second_half: bool,
    are_plain: bool,
}

impl Iterator for Operands<'_> {
    type Item = Operand;

    // A call would pass each operand through memory, which takes longer than working it out.
    #[inline(always)]
    fn next(&mut self) -> Option<Operand> {
        if self.are_plain {
            return self.instruction.plain_operand(self.slots.next()?);
        }
        loop {
            match self.slots.next().map(|slot| self.instruction.operand(slot)) {
                Some(Some(operand)) => return Some(operand),
                Some(None) => {}
                None if self.has_second_half => {
                    self.slots = self.instruction.second.form().slots();
                    self.has_second_half = false;
                }
                None => return None,
            }
        }
    }
}
