//! The text of modifiers.

use super::TextKind;
use super::immediates::bits;
use super::line::{Line, Listener};
use crate::instruction::table::{NameTable, Style};
use crate::instruction::{Instruction, Modifier};

impl<L: Listener> Line<'_, L> {
    #[inline(never)]
    pub fn modifiers(&mut self, instruction: &Instruction) {
        let form = instruction.first.form();
        if form.spaces_modifiers {
            self.punctuation(" ");
        }
        for record in form.modifiers() {
            let value = record.value(&instruction.words);
            if record.hidden_at != Some(value) && !matches!(record.style, Style::Part) {
                self.punctuation(" ");
                self.name(record.label);
                self.modifier_value(instruction, record.style, value.into());
                self.end(TextKind::Modifier);
            }
        }
    }

    #[inline]
    fn modifier_value(&mut self, instruction: &Instruction, style: Style, value: i64) {
        match style {
            Style::Flag | Style::Part => {}
            Style::Decimal => self.decimal(value),
            Style::Hex => self.signed_hex(value),
            Style::TruthTable if value <= 10 => self.decimal(value),
            Style::TruthTable => self.signed_hex(value),
            Style::Name(table) => self.name_or_number(instruction, table, value),
            Style::List { bits: positions, len } => {
                self.list(positions[..len.into()].iter().map(|&bit| bits(value, bit.into(), 1)));
            }
            Style::Hint(table) => self.hint(instruction, table, value),
            Style::Dpp => self.dpp_control(instruction, value),
            Style::Lanes => self.list((0..8).map(|lane| bits(value, 3 * lane, 3))),
            Style::Swizzle => self.swizzle(instruction, value),
            Style::Format => self.format(instruction, value),
            Style::SplitFormat => self.split_format(instruction, value),
        }
    }

    /// Of numbers below 10.
    #[inline]
    fn list(&mut self, digits: impl Iterator<Item = i64>) {
        for (index, digit) in digits.enumerate() {
            self.put(&[if index == 0 { b'[' } else { b',' }, b'0' + digit as u8], 2);
        }
        self.text("]");
    }

    fn hint(&mut self, instruction: &Instruction, table: NameTable, hint: i64) {
        let set = instruction.set.record();
        let scope = i64::from(instruction.modifier(Modifier::Scope).unwrap_or(0));
        match set.name(table, hint + 8 * scope).or(set.name(table, hint)) {
            Some(name) => self.name(name),
            None => self.signed_hex(hint),
        }
    }

    fn dpp_control(&mut self, instruction: &Instruction, value: i64) {
        if value <= 0xff {
            self.text("quad_perm:");
            self.list((0..4).map(|lane| bits(value, 2 * lane, 2)));
        } else if let Some(name) = instruction.set.record().name(NameTable::DppCtrl, value) {
            self.name(name);
        } else {
            self.text("dpp_ctrl:");
            self.signed_hex(value);
        }
    }

    fn format(&mut self, instruction: &Instruction, value: i64) {
        let Some(name) = instruction.set.record().name(NameTable::Format, value) else {
            return self.decimal(value);
        };
        self.text("[");
        self.name(name);
        self.text("]");
    }

    /// Before gfx10, a format is a layout and a kind of number. Each is left out at its default.
    fn split_format(&mut self, instruction: &Instruction, value: i64) {
        let (layout, number) = (bits(value, 0, 4), bits(value, 4, 3));
        let (has_layout, has_number) = (layout != 1, number != 0);
        self.text("[");
        if has_layout {
            self.name_or_number(instruction, NameTable::DataFormat, layout);
        }
        self.put(b",", usize::from(has_layout && has_number));
        if has_number {
            self.name_or_number(instruction, NameTable::NumberFormat, number);
        }
        self.text("]");
    }

    fn swizzle(&mut self, instruction: &Instruction, value: i64) {
        let later_mode = instruction.set.record().name(NameTable::SwizzleMode, value >> 13);
        match (value >> 8, later_mode.map(|mode| mode.as_str())) {
            (..0x80, _) => {
                self.masked_swizzle(bits(value, 0, 5), bits(value, 5, 5), bits(value, 10, 5))
            }
            (0x80, _) => {
                self.swizzle_call("QUAD_PERM", &[0, 1, 2, 3].map(|lane| bits(value, 2 * lane, 2)));
            }
            (_, Some(mode @ "ROTATE")) => {
                self.swizzle_call(mode, &[bits(value, 10, 1), bits(value, 5, 5)])
            }
            (_, Some(mode)) => self.swizzle_call(mode, &[bits(value, 0, 5)]),
            _ => self.decimal(value),
        }
    }

    /// Each of 32 lanes reads the lane `(lane & and | or) ^ xor`.
    fn masked_swizzle(&mut self, and: i64, or: i64, xor: i64) {
        const ALL: i64 = 0b11111;
        let is_power_of_two = |number: i64| number.count_ones() == 1;
        let group = ALL - and + 1;
        if (and, or) == (ALL, 0) && is_power_of_two(xor) {
            self.swizzle_call("SWAP", &[xor]);
        } else if (and, or) == (ALL, 0) && xor > 0 && is_power_of_two(xor + 1) {
            self.swizzle_call("REVERSE", &[xor + 1]);
        } else if group > 1 && is_power_of_two(group) && or < group && xor == 0 {
            self.swizzle_call("BROADCAST", &[group, or]);
        } else {
            self.text("swizzle(BITMASK_PERM,\"");
            let (from_zeros, from_ones) = (or ^ xor, (and | or) ^ xor);
            for bit in (0..5).rev() {
                self.text(match (bits(from_zeros, bit, 1), bits(from_ones, bit, 1)) {
                    (0, 0) => "0",
                    (1, 1) => "1",
                    (0, _) => "p",
                    _ => "i",
                });
            }
            self.text("\")");
        }
    }

    fn swizzle_call(&mut self, mode: &str, arguments: &[i64]) {
        self.text("swizzle(");
        self.text(mode);
        for &argument in arguments {
            self.text(",");
            self.decimal(argument);
        }
        self.text(")");
    }
}
