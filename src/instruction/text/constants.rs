//! The text of inline constants and literals.

use super::line::{Line, Listener};
use crate::instruction::constant::Inline;
use crate::instruction::table::{NameTable, NumberType, Slot};
use crate::instruction::{Instruction, OperandValue};

impl<L: Listener> Line<'_, L> {
    /// `value` is that of the slot.
    pub fn constant(&mut self, instruction: &Instruction, slot: &Slot, value: OperandValue) {
        let number_type = slot.coding.number_type.unwrap_or(NumberType::B32);
        let bits = value.constant().unwrap_or(0);
        match (value, instruction.literal_bytes(slot)) {
            (OperandValue::Integer(number), _) => self.decimal(number),
            // LLVM prints the floats of a 16-bit integer operand as halves, in hex.
            (OperandValue::Float(_), _) => match number_type.inline(bits) {
                Some(Inline::Float(index)) if number_type == NumberType::B16 => {
                    self.hex(NumberType::F16.floats()[index]);
                }
                _ => self.bits_of_type(instruction, number_type, bits),
            },
            (_, bytes) if needs_marking(number_type, bits, bytes) => self.marked(bits, bytes),
            _ => self.bits_of_type(instruction, number_type, bits),
        }
    }

    /// The constant of `v_fmaak_f64`, which is in hex even if an inline constant has its bits.
    pub fn double(&mut self, bits: u64) {
        if needs_marking(NumberType::F64, bits, 8) {
            self.marked(bits, 8);
        } else {
            self.hex(without_low_zeros(bits));
        }
    }

    fn marked(&mut self, bits: u64, bytes: u8) {
        self.text(if bytes == 8 { "lit64(" } else { "lit(" });
        self.hex(bits);
        self.text(")");
    }

    /// As an inline constant if one has these bits, and otherwise in hex.
    #[inline]
    pub fn bits_of_type(&mut self, instruction: &Instruction, number_type: NumberType, bits: u64) {
        let is_wide = matches!(number_type, NumberType::B64 | NumberType::F64);
        let bits = if is_wide { bits } else { bits & 0xffff_ffff };
        match (number_type.inline(bits), number_type) {
            (Some(Inline::Integer(number)), _) => self.decimal(number),
            (Some(Inline::Float(_)), NumberType::PackedF16Literal) => self.hex(bits),
            (Some(Inline::Float(index)), _) => {
                let table = if is_wide { NameTable::Double } else { NameTable::Float };
                self.name_or_number(instruction, table, index as i64);
            }
            (None, NumberType::B16 | NumberType::F16) => self.hex(bits & 0xffff),
            (None, NumberType::F64) => self.hex(without_low_zeros(bits)),
            (None, _) => self.hex(bits),
        }
    }
}

/// A double prints as its high word if the low one is 0.
fn without_low_zeros(bits: u64) -> u64 {
    if bits as u32 == 0 { bits >> 32 } else { bits }
}

/// Whether a literal prints as `lit(…)` or `lit64(…)`, without which the assembler would choose a
/// shorter way to hold its value.
fn needs_marking(number_type: NumberType, bits: u64, bytes: u8) -> bool {
    match (bytes, number_type) {
        (8, _) => bits >> 32 == 0,
        (_, NumberType::F64 | NumberType::PackedF16Literal) => false,
        _ => number_type.inline(bits).is_some(),
    }
}

/// Whether the operand prints as a number and nothing more.
pub fn is_bare_number(instruction: &Instruction, slot: &Slot) -> bool {
    match (instruction.value(slot), slot.coding.number_type) {
        (Some(OperandValue::Literal(bits)), Some(number_type)) => {
            !needs_marking(number_type, bits, instruction.literal_bytes(slot))
        }
        (value, _) => value.is_some_and(|value| value.constant().is_some()),
    }
}
