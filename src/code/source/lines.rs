//! A unit's line table.

use gimli::IncompleteLineProgram;

use super::{Files, Line, Reader, Runs, Wanted};

/// Adds the sequences of rows that cover wanted code, and says whether there were any.
pub(super) fn read(
    table: IncompleteLineProgram<Reader<'_>>,
    files: &Files,
    wanted: &Wanted,
    lines: &mut Runs<Line>,
) -> gimli::Result<bool> {
    let (mut has_wanted_code, mut sequence_start) = (false, None);
    let mut rows = table.rows();
    while let Some((_, row)) = rows.next_row()? {
        let start = *sequence_start.get_or_insert(row.address());
        if !row.end_sequence() {
            lines.push(
                row.address(),
                files.line(row.file_index(), row.line().map_or(0, Into::into)),
            );
            continue;
        }
        if wanted.overlaps(&(start..row.address())) {
            lines.keep_piece(row.address());
            has_wanted_code = true;
        } else {
            lines.drop_piece();
        }
        sequence_start = None;
    }
    lines.drop_piece();
    Ok(has_wanted_code)
}
