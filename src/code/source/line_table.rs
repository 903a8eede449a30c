//! A unit's line table.

use gimli::{LineInstruction, LineProgramHeader};

use super::{Allowance, Fault, Part, Reader, UnitLines, Unseen, Words};

/// Gives the words their lines, and says whether it covers any of them.
pub(super) fn read(
    table: &LineProgramHeader<Reader<'_>>,
    lines: &mut UnitLines<'_, '_>,
    words: &mut Words,
    unseen: &mut Unseen,
    allowance: &mut Allowance,
) -> Result<bool, Fault> {
    let (wanted, mut has_marked) = (words.span(), false);
    // Where the sequence starts, and the first of its latest rows that have the same line.
    let mut open = None;
    let (mut row, mut steps) = (Row::FIRST, table.instructions());
    while let Some(step) = steps.next_instruction(table)? {
        let is_last = matches!(step, LineInstruction::EndSequence);
        if !row.take(step, table) {
            continue;
        }
        let (start, run) = open.get_or_insert((row.address, row));
        // A linker moves the lines of code that it has dropped to 0, where the ELF header is.
        if row.address <= wanted.start || run.address >= wanted.end || *start == 0 {
            *run = row;
        } else if (row.file, row.line) != (run.file, run.line) || is_last {
            let line = lines.index_of(run.file, run.line, allowance)?;
            let marked = words.mark(run.address..row.address, Part::Line, line);
            allowance.spend(marked)?;
            has_marked |= marked > 0;
            *run = row;
        }
        if is_last {
            if let Some((start @ 1.., _)) = open.take() {
                unseen.see(&(start..row.address));
            }
            if unseen.is_empty() {
                break;
            }
            row = Row::FIRST;
        }
    }
    Ok(has_marked)
}

/// The three registers of DWARF's line machine that matter here. gimli's rows keep all twelve,
/// which takes twice as long.
#[derive(Clone, Copy)]
struct Row {
    address: u64,
    file: u64,
    line: u64,
}

impl Row {
    const FIRST: Self = Self { address: 0, file: 1, line: 1 };

    /// Says whether the step completes a row.
    #[inline(always)]
    fn take(
        &mut self,
        step: LineInstruction<Reader<'_>>,
        table: &LineProgramHeader<Reader<'_>>,
    ) -> bool {
        let unit = u64::from(table.minimum_instruction_length());
        // gimli refuses a table whose range is 0, and has no special opcode below the base.
        let (base, range) = (table.opcode_base(), table.line_range());
        match step {
            LineInstruction::Special(opcode) => {
                self.advance(u64::from((opcode - base) / range) * unit);
                let lines = i64::from(table.line_base()) + i64::from((opcode - base) % range);
                self.line = self.line.saturating_add_signed(lines);
                return true;
            }
            LineInstruction::Copy | LineInstruction::EndSequence => return true,
            LineInstruction::AdvancePc(units) => self.advance(units.saturating_mul(unit)),
            LineInstruction::ConstAddPc => self.advance(u64::from((u8::MAX - base) / range) * unit),
            LineInstruction::FixedAddPc(bytes) => self.advance(bytes.into()),
            LineInstruction::SetAddress(address) => self.address = address,
            LineInstruction::AdvanceLine(lines) => {
                self.line = self.line.saturating_add_signed(lines)
            }
            LineInstruction::SetFile(file) => self.file = file,
            _ => {}
        }
        false
    }

    /// Some linkers move dropped code to the last address, where it must stay.
    fn advance(&mut self, bytes: u64) {
        self.address = self.address.saturating_add(bytes);
    }
}
