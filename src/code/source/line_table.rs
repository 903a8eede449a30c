//! A unit's line table.

use gimli::IncompleteLineProgram;

use super::{Allowance, Fault, Reader, UnitLines, Words};

/// Gives the words their lines, and says whether it covers any of them.
pub(super) fn read(
    table: IncompleteLineProgram<Reader<'_>>,
    lines: &mut UnitLines<'_, '_>,
    words: &mut Words,
    allowance: &mut Allowance,
) -> Result<bool, Fault> {
    let mut has_marked = false;
    // The address, file and line of the sequence's last row, which reaches to the next.
    let mut open_row = None;
    let mut is_dropped = false;
    let mut rows = table.rows();
    while let Some((_, row)) = rows.next_row()? {
        match open_row {
            // A linker moves the lines of code that it has dropped to 0, where the ELF header is.
            None => is_dropped = row.address() == 0,
            Some(_) if is_dropped => {}
            Some((start, file, line)) => {
                let line = lines.index_of(file, line, allowance)?;
                let marked = words.mark(start..row.address(), |word| word.line = line);
                allowance.spend(marked)?;
                has_marked |= marked > 0;
            }
        }
        let line = row.line().map_or(0, Into::into);
        open_row = (!row.end_sequence()).then_some((row.address(), row.file_index(), line));
    }
    Ok(has_marked)
}
