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
            (_, 8) => self.wide_literal(instruction, number_type, bits),
            (_, bytes) if needs_marking(number_type, bits, bytes) => self.marked("lit(", bits),
            _ => self.bits_of_type(instruction, number_type, bits),
        }
    }

    pub fn wide_literal(&mut self, instruction: &Instruction, number_type: NumberType, bits: u64) {
        if needs_marking(number_type, bits, 8) {
            self.marked("lit64(", bits);
        } else {
            self.bits_of_type(instruction, number_type, bits);
        }
    }

    fn marked(&mut self, mark: &str, bits: u64) {
        self.text(mark);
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
            (None, NumberType::F64) if bits as u32 == 0 => self.hex(bits >> 32),
            (None, _) => self.hex(bits),
        }
    }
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
