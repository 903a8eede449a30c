//! The text of immediates, many of which have names.

use super::TextKind;
use super::line::{Line, Listener};
use crate::instruction::Instruction;
use crate::instruction::table::{NameTable, NumberType, Syntax};

/// `width` bits of `value`, from the bit `low`.
#[inline]
pub fn bits(value: i64, low: u32, width: u32) -> i64 {
    value >> low & ((1 << width) - 1)
}

impl<L: Listener> Line<'_, L> {
    #[inline]
    pub fn immediate(&mut self, instruction: &Instruction, syntax: Syntax, value: i64) {
        let mut kind = TextKind::Modifier;
        match syntax {
            Syntax::Nonzero | Syntax::Hex | Syntax::Small | Syntax::Extended | Syntax::Double => {
                self.number(instruction, syntax, value);
                kind = TextKind::Number;
            }
            Syntax::Branch => {
                self.decimal(bits(value, 0, 16));
                kind = TextKind::BranchTarget(instruction.target_at(value));
            }
            Syntax::Waitcnt => self.counters(instruction),
            Syntax::Depctr => self.dependency_counters(instruction, value),
            Syntax::Delay => self.delay(instruction),
            Syntax::Hwreg => self.hardware_register(instruction, value),
            Syntax::Sendmsg => self.message(instruction, value),
            Syntax::Version => self.version(instruction, value),
            Syntax::GprIdx => self.indexed_operands(instruction, value),
            Syntax::Attribute => {
                self.text("attr");
                self.decimal(value >> 2);
                self.text([".x", ".y", ".z", ".w"][bits(value, 0, 2) as usize]);
            }
            Syntax::Parameter => {
                self.name_or_invalid(instruction, NameTable::Parameter, "invalid_param_", value)
            }
            Syntax::Target => {
                self.name_or_invalid(instruction, NameTable::Target, "invalid_target_", value)
            }
        }
        self.end(kind);
    }

    #[inline]
    fn number(&mut self, instruction: &Instruction, syntax: Syntax, value: i64) {
        match syntax {
            Syntax::Hex => self.signed_hex(value),
            Syntax::Extended => self.signed_hex(bits(value, 0, 16)),
            Syntax::Small => self.bits_of_type(instruction, NumberType::B32, value.cast_unsigned()),
            Syntax::Double => self.double(value.cast_unsigned()),
            _ => self.decimal(value),
        }
    }

    #[inline]
    pub fn name_or_number(&mut self, instruction: &Instruction, table: NameTable, value: i64) {
        self.name_or_invalid(instruction, table, "", value);
    }

    #[inline]
    fn name_or_invalid(
        &mut self,
        instruction: &Instruction,
        table: NameTable,
        prefix: &str,
        value: i64,
    ) {
        if let Some(name) = instruction.set.record().name(table, value) {
            return self.name(name);
        }
        self.text(prefix);
        self.decimal(value);
    }

    /// The counters that it waits for, or all of them if it waits for none.
    fn counters(&mut self, instruction: &Instruction) {
        let start = self.len();
        for shows_all in [false, true] {
            for counter in instruction.first.form().modifiers() {
                let value = i64::from(counter.value(&instruction.words));
                if shows_all || value != counter.field.largest() {
                    self.put(b" ", usize::from(self.len() > start));
                    self.name(counter.label);
                    self.decimal(value);
                    self.text(")");
                }
            }
            if self.len() > start {
                break;
            }
        }
    }

    fn dependency_counters(&mut self, instruction: &Instruction, value: i64) {
        let counters = instruction.first.form().modifiers().iter();
        let known_bits = counters.fold(0, |all, counter| all | i64::from(counter.field.bits()));
        if value & !known_bits == 0 { self.counters(instruction) } else { self.signed_hex(value) }
    }

    fn delay(&mut self, instruction: &Instruction) {
        const TABLES: [NameTable; 3] =
            [NameTable::Instid0, NameTable::Instskip, NameTable::Instid1];
        let start = self.len();
        for (part, table) in instruction.first.form().modifiers().iter().zip(TABLES) {
            let value = part.value(&instruction.words);
            if value != 0 {
                self.put(b" | ", if self.len() > start { 3 } else { 0 });
                self.name(part.label);
                self.name_or_number(instruction, table, value.into());
                self.text(")");
            }
        }
        if self.len() == start {
            self.text("0");
        }
    }

    fn hardware_register(&mut self, instruction: &Instruction, value: i64) {
        let (offset, width) = (bits(value, 6, 5), bits(value, 11, 5) + 1);
        self.text("hwreg(");
        self.name_or_number(instruction, NameTable::Hwreg, bits(value, 0, 6));
        if (offset, width) != (0, 32) {
            self.further_arguments(&[offset, width]);
        }
        self.text(")");
    }

    fn further_arguments(&mut self, numbers: &[i64]) {
        for &number in numbers {
            self.text(", ");
            self.decimal(number);
        }
    }

    fn message(&mut self, instruction: &Instruction, value: i64) {
        let set = instruction.set.record();
        // Up to gfx10, a message has an operation and a stream.
        let (id, operation, stream) = match set.name(NameTable::GsOp, 0) {
            Some(_) => (bits(value, 0, 4), bits(value, 4, 3), bits(value, 8, 2)),
            None => (bits(value, 0, 8), 0, 0),
        };
        let name = set.name(NameTable::Message, id);
        // The operation's name, and whether a stream goes with it; `None` if they are invalid.
        let arguments = match name.map(|name| name.as_str()) {
            Some("MSG_GS") if operation == 0 => None,
            Some("MSG_GS" | "MSG_GS_DONE") => {
                set.name(NameTable::GsOp, operation).map(|name| (Some(name), operation != 0))
            }
            Some("MSG_SYSMSG") => {
                set.name(NameTable::SystemOp, operation).map(|name| (Some(name), false))
            }
            _ => (operation == 0).then_some((None, false)),
        };
        match (name, arguments) {
            (Some(name), Some((operation, has_stream))) if has_stream || stream == 0 => {
                self.text("sendmsg(");
                self.name(name);
                if let Some(operation) = operation {
                    self.text(", ");
                    self.name(operation);
                }
                if has_stream {
                    self.further_arguments(&[stream]);
                }
                self.text(")");
            }
            _ if value == id | operation << 4 | stream << 8 => {
                self.text("sendmsg(");
                self.decimal(id);
                self.further_arguments(&[operation, stream]);
                self.text(")");
            }
            _ => self.decimal(value),
        }
    }

    /// A version, with named bits joined to it one by one, each time in brackets.
    fn version(&mut self, instruction: &Instruction, value: i64) {
        const FIRST_FLAG: u32 = 13;
        if bits(value, 8, FIRST_FLAG - 8) != 0 {
            return self.signed_hex(value);
        }
        let flags = (FIRST_FLAG..16).filter(|&bit| bits(value, bit, 1) == 1);
        flags.clone().skip(1).for_each(|_| self.text("("));
        self.name_or_number(instruction, NameTable::Version, bits(value, 0, 8));
        for (index, bit) in flags.enumerate() {
            self.text(if index == 0 { "|" } else { ")|" });
            self.name_or_number(instruction, NameTable::VersionBit, bit.into());
        }
    }

    fn indexed_operands(&mut self, instruction: &Instruction, value: i64) {
        const OPERANDS: u32 = 4;
        if value >> OPERANDS != 0 {
            return self.signed_hex(value);
        }
        self.text("gpr_idx(");
        for (index, bit) in (0..OPERANDS).filter(|&bit| bits(value, bit, 1) == 1).enumerate() {
            self.put(b",", usize::from(index > 0));
            self.name_or_number(instruction, NameTable::GprIdx, bit.into());
        }
        self.text(")");
    }
}
