//! `ar` archives: static libraries in the GNU, BSD and COFF flavours, thin ones, and `.deb`.
//!
//! They are read front to back, as `object`'s reader cannot, so that one of any size can come out
//! of a compressed package.

use super::limits::BUFFERED_BYTES;
use super::walker::{Label, Walker};
use super::{Format, Location};
use crate::bytes::{Cursor, ReadError, Result, big_endian, damaged, le, lossy};

const HEADER_BYTES: usize = 60;
const MAX_NAME_BYTES: usize = 4096;
const MEMBER: &str = "an archive member";

fn decimal(text: &[u8]) -> Option<u64> {
    str::from_utf8(text).ok()?.trim().parse().ok()
}

/// The offset of the last member that an index refers to. An archive has no size of its own, so
/// this is all that shows one that was cut between two members.
fn last_indexed_offset(name: &str, index: &[u8]) -> Option<u64> {
    let width = match name {
        "/" => 4,
        "/SYM64/" => 8,
        "__.SYMDEF" | "__.SYMDEF SORTED" => {
            return index
                .get(4..)?
                .get(..le::<4>(index, 0)? as usize)?
                .chunks(8)
                .filter_map(|row| le::<4>(row, 4))
                .max();
        }
        _ => return None,
    };
    let mut numbers = index.chunks_exact(width).map(big_endian);
    let count = numbers.next()?;
    numbers.take(count as usize).max()
}

impl Walker<'_> {
    pub(super) fn archive(&mut self, mut cursor: Cursor<'_>, at: &Location) -> Result<()> {
        cursor.skip(8, "the archive's magic")?;
        let mut long_names = Vec::new();
        let mut last_indexed = None;
        let mut awaits_deb_data = false;
        while !self.is_stopped() && !cursor.peek(1)?.is_empty() {
            at.origin.budget.charge_part()?;
            let header_offset = cursor.position();
            let header = cursor.peek_exact(HEADER_BYTES, "an archive member's header")?;
            let stated = decimal(&header[48..58]).filter(|_| header.ends_with(b"`\n"));
            let mut size = stated.ok_or_else(|| {
                damaged(format!("no archive member starts at offset {header_offset:#x}"))
            })?;
            let mut name = lossy(header[..16].trim_ascii_end());
            cursor.skip(HEADER_BYTES as u64, MEMBER)?;

            if let Some(len) = name.strip_prefix("#1/").and_then(|len| decimal(len.as_bytes())) {
                size = size
                    .checked_sub(len)
                    .filter(|_| len <= MAX_NAME_BYTES as u64)
                    .ok_or_else(|| damaged("a member's name"))?;
                name =
                    lossy(cursor.peek_exact(len as usize, MEMBER)?).trim_end_matches('\0').into();
                cursor.skip(len, MEMBER)?;
            } else if let Some(offset) =
                name.strip_prefix('/').and_then(|offset| decimal(offset.as_bytes()))
            {
                let rest = long_names
                    .get(offset as usize..)
                    .ok_or_else(|| damaged("a member's long name is missing"))?;
                let len = rest
                    .iter()
                    .take(MAX_NAME_BYTES)
                    .take_while(|byte| !matches!(byte, b'\n' | 0))
                    .count();
                name = lossy(&rest[..len]);
            }

            if matches!(&*name, "/" | "//" | "/SYM64/")
                || name.starts_with("/<")
                || name.starts_with("__.SYMDEF")
            {
                let table = cursor.peek(size.min(4 * BUFFERED_BYTES) as usize)?;
                if name == "//" {
                    long_names = table.to_vec();
                } else if header_offset == 8 {
                    last_indexed = last_indexed_offset(&name, table);
                }
                cursor.skip(size, "the archive's index")?;
            } else {
                let name = name.strip_suffix('/').unwrap_or(&name);
                last_indexed = last_indexed.filter(|&last| last > header_offset);
                awaits_deb_data =
                    (awaits_deb_data || name == "debian-binary") && !name.starts_with("data.tar");
                match at.format() {
                    Format::ThinArchive if !self.wants_member(at, name) => {}
                    Format::ThinArchive => self.thin_member(name, at),
                    // A .deb's payload that is not recognised must not pass for an empty one.
                    _ => cursor.nested(size, MEMBER, |member| {
                        if name.starts_with("data.tar.") {
                            self.descend(
                                member,
                                at,
                                Label { is_expected: true, ..Label::member(name) },
                            );
                        } else {
                            self.member(member, at, Label::member(name));
                        }
                    })?,
                }
            }
            if cursor.position() % 2 == 1 && !cursor.peek(1)?.is_empty() {
                cursor.skip(1, MEMBER)?;
            }
        }
        let is_cut = (last_indexed.is_some() || awaits_deb_data) && !self.is_stopped();
        if is_cut { Err(ReadError::CutShort("the list of members")) } else { Ok(()) }
    }

    /// Follows a path as a linker would.
    fn thin_member(&mut self, name: &str, at: &Location) {
        let member = match at.own_path() {
            Some(archive) => at.origin.follow(&archive.with_file_name("").join(name)),
            None => Err(ReadError::Unsupported(
                "a thin archive's members are read only from disk".into(),
            )),
        };
        if let Some(member) =
            self.or_report(&at.child(name, Format::Unknown, 0, None), member).flatten()
        {
            self.descend(Cursor::of_region(member, 0), at, Label::member(name));
        }
    }
}
