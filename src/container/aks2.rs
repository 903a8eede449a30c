//! AOTriton's `.aks2`: one xz stream with a directory, and the code objects of one Triton kernel.

use super::limits::{MAX_TABLE_BYTES, xz_decoder};
use super::walker::{Label, Walker};
use super::{Location, Sidecar};
use crate::bytes::{Cursor, ReadError, Result, damaged, le, lossy};
use crate::text;

const HEADER_BYTES: usize = 16;
const ROW_BYTES: usize = 20;
const MAX_NAME_BYTES: u64 = 4096;
const DIRECTORY: &str = "the pack's directory";
const ENTRY: &str = "an entry of the pack";

struct Entry {
    /// From the end of the directory.
    offset: u64,
    size: u64,
    label: Label,
}

/// The entries that hold something, in the order of their code. It moves past the directory.
fn directory(cursor: &mut Cursor<'_>, count: u64, size: u64, at: &Location) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for _ in 0..count {
        at.origin.budget.charge_part()?;
        let row = cursor.peek_exact(ROW_BYTES, DIRECTORY)?;
        let [lds, work_items, offset, code_bytes, name_bytes] =
            [0, 4, 8, 12, 16].map(|offset| le::<4>(row, offset).unwrap_or_default());
        let row_bytes = ROW_BYTES as u64 + name_bytes;
        if name_bytes > MAX_NAME_BYTES || cursor.position() + row_bytes > size {
            return Err(damaged("an entry's name does not fit the pack's directory"));
        }
        let name = lossy(&cursor.peek_exact(row_bytes as usize, DIRECTORY)?[ROW_BYTES..]);
        cursor.skip(row_bytes, DIRECTORY)?;
        // A kernel that failed to compile has no code, and one in assembly states no launch.
        if code_bytes > 0 {
            let sidecar =
                (work_items > 0).then(|| Sidecar::of_launch(work_items as u32, lds as u32));
            let label =
                Label { is_expected: true, sidecar, ..Label::member(name.trim_end_matches('\0')) };
            entries.push(Entry { offset, size: code_bytes, label });
        }
    }
    if cursor.position() != size {
        return Err(damaged("the pack's directory is not as long as it claims"));
    }
    entries.sort_by_key(|entry| entry.offset);
    Ok(entries)
}

impl Walker<'_> {
    pub(super) fn aks2(&mut self, mut cursor: Cursor<'_>, at: &Location) -> Result<()> {
        let header = cursor.peek_exact(HEADER_BYTES, "the pack's header")?;
        let [expanded_size, count, directory_size] =
            [4, 8, 12].map(|offset| le::<4>(header, offset).unwrap_or_default());
        at.origin.budget.check(expanded_size)?;
        if directory_size > MAX_TABLE_BYTES {
            let most = text::bytes(MAX_TABLE_BYTES);
            return Err(ReadError::Limit(format!("{DIRECTORY} is larger than {most}")));
        }
        cursor.skip(HEADER_BYTES as u64, "the pack's header")?;
        self.defer(cursor, at, Some(expanded_size), move |walker, stream, at| {
            let mut decoder = at.origin.budget.charging(xz_decoder(Cursor::of_region(stream, 0))?);
            let mut expanded = Cursor::of_stream(&mut decoder, None, 0);
            for Entry { offset, size, label } in
                directory(&mut expanded, count, directory_size, at)?
            {
                let gap = (directory_size + offset).checked_sub(expanded.position());
                expanded.skip(gap.ok_or_else(|| damaged("its entries overlap"))?, ENTRY)?;
                expanded.nested(size, ENTRY, |code| walker.member(code, at, label))?;
                if walker.is_stopped() {
                    return Ok(());
                }
            }
            expanded.skip_to_end()
        })
    }
}
