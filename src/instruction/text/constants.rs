//! The text of inline constants and literals.

use super::line::{Line, Listener};
use crate::instruction::constant::Inline;
use crate::instruction::operand::Reading;
use crate::instruction::table::{NameTable, NumberType, Slot, SlotKind};
use crate::instruction::{Instruction, OperandValue};

impl<L: Listener> Line<'_, L> {
    pub fn constant(&mut self, instruction: &Instruction, number_type: NumberType, reading: Reading) {
        match reading {
            Reading::Value(OperandValue::Integer(number)) => self.decimal(number),
            // LLVM prints the floats of a 16-bit integer operand as halves, in hex.
            Reading::Value(OperandValue::Float(bits)) => match number_type.inline(bits) {
                Some(Inline::Float(index)) if number_type == NumberType::B16 => {
                    self.hex(NumberType::F16.floats()[index]);
                }
                _ => self.bits_of_type(instruction, number_type, bits),
            },
            Reading::Literal { bits, bytes: 8 } => self.wide_literal(instruction, number_type, bits),
            Reading::Literal { bits, bytes } if needs_marking(number_type, bits, bytes) => {
                self.marked("lit(", bits);
            }
            Reading::Literal { bits, .. } => self.bits_of_type(instruction, number_type, bits),
            Reading::Value(_) | Reading::Absent | Reading::Invalid => {}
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
pub fn is_bare_number(slot: &Slot, reading: &Reading) -> bool {
    match (&slot.kind, reading) {
        (SlotKind::Coded(coding), &Reading::Literal { bits, bytes }) => {
            coding.number_type.is_some_and(|number_type| !needs_marking(number_type, bits, bytes))
        }
        _ => !matches!(reading, Reading::Value(OperandValue::Register(_))),
    }
}
