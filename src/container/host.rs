//! Host programs, libraries and objects, with device code in sections of its own or among their data.

use std::ops::Range;

use super::limits::BUFFERED_BYTES;
use super::sections::{self, Role, Section};
use super::walker::Walker;
use super::{Format, Location, bundle};
use crate::bytes::{Cursor, ReadError, Region, Result, damaged, le};

impl Walker<'_> {
    pub(super) fn host(&mut self, mut cursor: Cursor<'_>, at: &Location) -> Result<()> {
        if cursor.is_stream() {
            let head = cursor.peek(64)?;
            let is_linked = at.format() == Format::Pe
                || (at.format() == Format::Elf && le::<2>(head, 16) != Some(1));
            let size = match cursor.remaining() {
                Some(size) => size,
                None => cursor.peek(BUFFERED_BYTES as usize + 1)?.len() as u64,
            };
            if is_linked && size > BUFFERED_BYTES {
                return self.sweep_host(&mut cursor, at);
            }
        }
        let origin = cursor.offset();
        let file = cursor.into_region(at.max_piece_bytes())?;
        self.note_links(&file, at);
        match sections::layout(&file, at.format()) {
            Ok(Some(layout)) => {
                self.note_attachment(&file, layout.end, at);
                self.host_parts(&file, &layout.sections, layout.data(file.len()), at)
            }
            // Without a table to go by, the code that is whole can still be found.
            unusable => {
                self.sweep(&mut Cursor::of_region(file.clone(), origin), at)?;
                unusable.and_then(|_| sections::check_segments(&file))
            }
        }
    }

    /// Reads the sections and searches the `data`, in the order in which they lie in the file.
    pub(super) fn host_parts(
        &mut self,
        file: &Region,
        sections: &[Section],
        data: Vec<Range<u64>>,
        at: &Location,
    ) -> Result<()> {
        let (origin, mut data) = (at.offset(), data.into_iter().peekable());
        let mut unread = file.len();
        let reference = sections.iter().position(|section| section.role == Role::KpackReference);
        let mut foreign = Vec::new();
        for (index, Section { name, role, range }) in sections.iter().enumerate() {
            at.origin.budget.charge_part()?;
            if let Role::Foreign(format) = *role {
                foreign.push(format);
                continue;
            }
            let Some((offset, size)) = *range else {
                foreign.extend(reference.is_none().then_some(Format::DebugFile));
                continue;
            };
            let before = std::iter::from_fn(|| data.next_if(|part| part.start < offset));
            self.embedded(file, before.collect(), at, true);
            // What is there of a section that was cut off is still worth reading.
            let present = size.min(file.len().saturating_sub(offset));
            unread = unread.checked_sub(present).ok_or_else(|| damaged("its sections overlap"))?;
            let bytes = file.slice(offset, present, "a section")?;
            let inner = at.child(name, Format::Section, origin + offset, Some(size));
            let result = match role {
                Role::KpackReference if reference == Some(index) => self.split_library(&bytes, at),
                Role::Sequence => {
                    self.offload_sequence(&mut Cursor::of_region(bytes, origin + offset), &inner)
                }
                Role::Entry => {
                    let id = name[bundle::MAGIC.len()..].into();
                    self.entry(Cursor::of_region(bytes, origin + offset), at, id);
                    Ok(())
                }
                _ => Ok(()),
            };
            self.report(
                &inner,
                result.and(if present < size {
                    Err(ReadError::CutShort("the section"))
                } else {
                    Ok(())
                }),
            );
        }
        self.embedded(file, data.collect(), at, !sections.is_empty());
        foreign.dedup();
        foreign.into_iter().for_each(|format| self.unexamined(at.with_format(format), None));
        Ok(())
    }
}
