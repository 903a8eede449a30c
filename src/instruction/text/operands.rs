//! The text of operands: registers, constants and their flags.

use super::TextKind;
use super::constants::is_bare_number;
use super::line::{Line, Listener, piece_len};
use crate::instruction::operand::{Reading, VECTOR_REGISTERS};
use crate::instruction::table::{NumberType, Slot, SlotKind, Syntax};
use crate::instruction::{
    Half, Instruction, OperandRole, OperandValue, Register, RegisterFile, RegisterRange,
};

impl<L: Listener> Line<'_, L> {
    /// Operands without flags, which are nearly all.
    #[inline]
    pub fn plain_operands(&mut self, instruction: &Instruction) {
        for (index, slot) in instruction.first.form().slots().iter().enumerate() {
            let piece = slot.piece(&instruction.words);
            if piece_len(piece) > 0 {
                self.separator(index == 0);
                self.piece(piece);
                self.end(if piece[0].is_ascii_alphabetic() { TextKind::Register } else { TextKind::Number });
            } else {
                self.rare_operand(instruction, slot, index == 0);
            }
        }
    }

    #[inline(never)]
    fn rare_operand(&mut self, instruction: &Instruction, slot: &Slot, is_first: bool) {
        let reading = instruction.read(slot);
        let is_left_out = matches!(
            (&slot.kind, &reading),
            (SlotKind::Immediate { syntax: Syntax::Nonzero, .. }, Reading::Value(OperandValue::Immediate(0)))
        );
        if !is_left_out {
            self.separator(is_first);
            self.value(instruction, slot, reading);
        }
    }

    #[inline(never)]
    pub fn any_operands(&mut self, instruction: &Instruction) {
        let form = instruction.first.form();
        if form.is_irregular {
            return self.irregular_operands(instruction);
        }
        for (index, slot) in form.slots().iter().enumerate() {
            if matches!(slot.kind, SlotKind::Coded(_)) {
                self.separator(index == 0);
                self.with_flags(instruction, slot);
            } else {
                self.rare_operand(instruction, slot, index == 0);
            }
        }
    }

    /// An image's addresses are in brackets if there are several; an export's target has no comma.
    fn irregular_operands(&mut self, instruction: &Instruction) {
        let slots = instruction.first.form().slots().iter();
        let present = slots.filter(|slot| !matches!(instruction.read(slot), Reading::Absent));
        let is_address = |slot: &&Slot| slot.role == OperandRole::Address;
        let addresses = present.clone().filter(is_address).count();
        // A tensor's descriptors are in the fields of addresses, but are no list.
        let has_list = addresses > 1 && present.clone().any(|slot| slot.role == OperandRole::Resource);

        let (mut is_first, mut listed) = (true, 0);
        for slot in present {
            self.separator(is_first);
            let is_listed = has_list && is_address(&slot);
            listed += usize::from(is_listed);
            if is_listed && listed == 1 {
                self.punctuation("[");
            }
            self.value(instruction, slot, instruction.read(slot));
            if is_listed && listed == addresses {
                self.punctuation("]");
            }
            is_first = matches!(slot.kind, SlotKind::Immediate { syntax: Syntax::Target, .. });
        }
    }

    fn with_flags(&mut self, instruction: &Instruction, slot: &Slot) {
        let words = &instruction.words;
        let (before, after) = match (slot.neg.is_set(words), slot.abs.is_set(words)) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // To the assembler, -1 is another constant and not 1 negated.
            (true, false) if is_bare_number(slot, &instruction.read(slot)) => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) if slot.sext.is_set(words) => ("sext(", ")"),
            (false, false) => ("", ""),
        };
        if !before.is_empty() {
            self.punctuation(before);
        }
        let piece = slot.piece(words);
        if piece_len(piece) > 0 && instruction.vgpr_msb == 0 {
            self.piece(piece);
            self.end(if piece[0].is_ascii_alphabetic() { TextKind::Register } else { TextKind::Number });
        } else {
            self.value(instruction, slot, instruction.read(slot));
        }
        if !after.is_empty() {
            self.punctuation(after);
        }
    }

    #[inline]
    fn value(&mut self, instruction: &Instruction, slot: &Slot, reading: Reading) {
        match (&slot.kind, reading) {
            (SlotKind::Immediate { field, syntax, .. }, _) => {
                self.immediate(instruction, *syntax, field.get(&instruction.words));
            }
            (_, Reading::Value(OperandValue::Register(register))) => self.register(register),
            (SlotKind::Coded(coding), reading) => {
                self.constant(instruction, coding.number_type.unwrap_or(NumberType::B32), reading);
                self.end(TextKind::Number);
            }
            _ => {
                self.text("off");
                self.end(TextKind::Register);
            }
        }
    }

    /// A VGPR above 255 prints as its field has it, and then whole in a comment.
    fn register(&mut self, register: Register) {
        match register {
            Register::Range(range) if range.file == RegisterFile::Vgpr && range.first >= VECTOR_REGISTERS => {
                let first = range.first % VECTOR_REGISTERS;
                self.register(Register::Range(RegisterRange { first, ..range }));
                self.punctuation(" ");
                self.text("/*");
                self.register_name(register);
                self.text("*/");
                self.end(TextKind::Comment);
            }
            _ => {
                self.register_name(register);
                self.end(TextKind::Register);
            }
        }
    }

    pub fn register_name(&mut self, register: Register) {
        let range = match register {
            Register::Special(name) => return self.text(name.into()),
            Register::Range(range) => range,
        };
        self.text(range.file.prefix());
        if range.count == 1 {
            self.decimal(range.first.into());
        } else {
            self.text("[");
            self.decimal(range.first.into());
            self.text(":");
            self.decimal(i64::from(range.first) + i64::from(range.count) - 1);
            self.text("]");
        }
        match range.half {
            Some(Half::Low) => self.text(".l"),
            Some(Half::High) => self.text(".h"),
            None => {}
        }
    }
}
