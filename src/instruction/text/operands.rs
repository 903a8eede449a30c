//! The text of operands: registers, constants and their flags.

use super::TextKind;
use super::constants::is_bare_number;
use super::line::{Line, Listener};
use crate::instruction::operand::VECTOR_REGISTERS;
use crate::instruction::table::{Piece, Slot, SlotKind, Slots, Syntax};
use crate::instruction::{
    Half, Instruction, OperandRole, OperandValue, Register, RegisterFile, RegisterRange,
};

impl<L: Listener> Line<'_, L> {
    /// Operands without flags, which are nearly all.
    #[inline(always)]
    pub fn plain_operands(&mut self, instruction: &Instruction, mut slots: Slots) {
        if let Some(first) = slots.next() {
            self.plain_operand(instruction, first, true);
            slots.for_each(|slot| self.plain_operand(instruction, slot, false));
        }
    }

    #[inline(always)]
    fn plain_operand(&mut self, instruction: &Instruction, slot: &Slot, is_first: bool) {
        match slot.piece(&instruction.words) {
            [.., 0] => self.rare_operand(instruction, slot, is_first),
            piece if is_first => self.ready_operand::<1>(piece),
            piece => self.ready_operand::<2>(piece),
        }
    }

    /// An operand's piece, with so many bytes of the comma and the space that it starts with.
    #[inline(always)]
    fn ready_operand<const SEPARATOR: usize>(&mut self, piece: &Piece) {
        let start = self.len();
        self.piece_from(piece, 2 - SEPARATOR);
        if SEPARATOR > 0 {
            self.end_at(TextKind::Punctuation, start + SEPARATOR);
        }
        self.end(if piece[2].is_ascii_alphabetic() {
            TextKind::Register
        } else {
            TextKind::Number
        });
    }

    #[inline(never)]
    fn rare_operand(&mut self, instruction: &Instruction, slot: &Slot, is_first: bool) {
        if let SlotKind::Immediate { ref field, syntax, .. } = slot.kind {
            let value = field.get(&instruction.words);
            if value != 0 || syntax != Syntax::Nonzero {
                self.separator(is_first);
                self.immediate(instruction, syntax, value);
            }
        } else {
            self.separator(is_first);
            self.value(instruction, slot);
        }
    }

    #[inline(never)]
    pub fn any_operands(&mut self, instruction: &Instruction) {
        let form = instruction.first.form();
        if form.is_irregular {
            return self.irregular_operands(instruction);
        }
        for (index, slot) in form.slots().enumerate() {
            if matches!(slot.kind, SlotKind::Coded) {
                self.separator(index == 0);
                self.with_flags(instruction, slot);
            } else {
                self.rare_operand(instruction, slot, index == 0);
            }
        }
    }

    /// An image's addresses are in brackets if there are several; an export's target has no comma.
    #[cold]
    fn irregular_operands(&mut self, instruction: &Instruction) {
        let present =
            instruction.first.form().slots().filter(|slot| instruction.value(slot).is_some());
        let is_address = |slot: &&Slot| slot.role == OperandRole::Address;
        let addresses = present.clone().filter(is_address).count();
        // A tensor's descriptors are in the fields of addresses, but are no list.
        let has_list =
            addresses > 1 && present.clone().any(|slot| slot.role == OperandRole::Resource);

        let (mut is_first, mut listed) = (true, 0);
        for slot in present {
            if has_list && is_address(&slot) {
                listed += 1;
                self.punctuation(if listed == 1 { ", [" } else { ", " });
                self.value(instruction, slot);
                if listed == addresses {
                    self.punctuation("]");
                }
            } else {
                self.rare_operand(instruction, slot, is_first);
            }
            is_first = matches!(slot.kind, SlotKind::Immediate { syntax: Syntax::Target, .. });
        }
    }

    #[inline]
    fn with_flags(&mut self, instruction: &Instruction, slot: &Slot) {
        let words = &instruction.words;
        let (before, after) = match (slot.neg.is_set(words), slot.abs.is_set(words)) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // To the assembler, -1 is another constant and not 1 negated.
            (true, false) if is_bare_number(instruction, slot) => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) if slot.sext.is_set(words) => ("sext(", ")"),
            (false, false) => ("", ""),
        };
        if !before.is_empty() {
            self.punctuation(before);
        }
        match slot.piece(words) {
            piece @ &[.., length] if length > 0 && instruction.vgpr_msb == 0 => {
                self.ready_operand::<0>(piece)
            }
            _ => self.value(instruction, slot),
        }
        if !after.is_empty() {
            self.punctuation(after);
        }
    }

    /// Of a slot that is no immediate.
    fn value(&mut self, instruction: &Instruction, slot: &Slot) {
        match instruction.value(slot) {
            Some(OperandValue::Register(register)) => self.register(register),
            Some(OperandValue::Off) | None => {
                self.text("off");
                self.end(TextKind::Register);
            }
            Some(constant) => {
                self.constant(instruction, slot, constant);
                self.end(TextKind::Number);
            }
        }
    }

    /// A VGPR above 255 prints as its field has it, and then whole in a comment.
    fn register(&mut self, register: Register) {
        match register {
            Register::Range(range)
                if range.file == RegisterFile::Vgpr && range.first >= VECTOR_REGISTERS =>
            {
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
