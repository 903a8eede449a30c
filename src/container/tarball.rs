//! Tar files, with their sparse members and hard links.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};
use std::ops::ControlFlow;

use super::limits::{BUFFERED_BYTES, MAX_WAITING_BYTES};
use super::member_links::MemberLinks;
use super::members::Members;
use super::sparse::SparseHeader;
use super::walker::Walker;
use super::{Format, Location, reopen};
use crate::bytes::{Cursor, ReadError, Region, Result, lossy};

/// The tar crate holds a member's long name and other headers in memory, whatever their size.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// A cursor that refuses to read past `end`.
struct Fenced<'a, 'r> {
    cursor: &'a mut Cursor<'r>,
    end: &'a Cell<u64>,
}

impl Read for Fenced<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cursor.position() > self.end.get().saturating_add(MAX_HEADER_BYTES) {
            return Err(ReadError::Limit("a tar member's headers exceed 1 MiB".into()).into());
        }
        self.cursor.read(buffer)
    }
}

enum Content<'r> {
    File(Cursor<'r>),
    /// A further name for the earlier member with this one.
    HardLink(String),
    SymbolicLink(String),
    Unreadable(ReadError),
    /// A folder or a device.
    None,
}

/// Calls `visit` with each member's name and content, until it breaks.
fn for_each_member(
    cursor: &mut Cursor<'_>,
    at: &Location,
    mut visit: impl FnMut(String, Content<'_>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (origin, end, budget) = (cursor.offset(), Cell::new(0), &at.origin.budget);
    for entry in tar::Archive::new(Fenced { cursor, end: &end }).entries()? {
        budget.charge_part()?;
        let mut entry = entry?;
        let (name, size, start) =
            (lossy(&entry.path_bytes()), entry.size(), entry.raw_file_position());
        let (kind, offset) = (entry.header().entry_type(), origin.saturating_add(start));
        let stored = if kind.is_gnu_sparse() { entry.header().entry_size()? } else { size };
        end.set(start.saturating_add(stored));
        let target = || lossy(&entry.link_name_bytes().unwrap_or_default());
        let mut visit_file = |name, data: &mut dyn Read, size| {
            visit(name, Content::File(Cursor::of_stream(data, Some(size), offset)))
        };
        let flow = match kind {
            tar::EntryType::Link => visit(name, Content::HardLink(target())),
            tar::EntryType::Symlink => visit(name, Content::SymbolicLink(target())),
            // Holes are expansion too.
            tar::EntryType::GNUSparse => visit_file(name, &mut budget.charging(entry), size),
            tar::EntryType::Regular | tar::EntryType::Continuous => {
                match entry.pax_extensions()?.map_or(Ok(None), SparseHeader::of) {
                    Ok(None) => visit_file(name, &mut entry, size),
                    Ok(Some(mut sparse)) => {
                        let (name, size) = (sparse.name.take().unwrap_or(name), sparse.size);
                        match sparse.expand(entry) {
                            Ok(content) => visit_file(name, &mut budget.charging(content), size),
                            Err(cause) => visit(name, Content::Unreadable(cause)),
                        }
                    }
                    Err(cause) => visit(name, Content::Unreadable(cause)),
                }
            }
            _ => visit(name, Content::None),
        };
        if flow?.is_break() {
            return Ok(());
        }
    }
    // The tar crate takes a plain end of data for the end marker.
    if cursor.position() <= end.get().next_multiple_of(512) {
        return Err(ReadError::CutShort("the tar file's end marker"));
    }
    Ok(())
}

/// A hard link comes after the content that it names, so that must be kept or read again.
#[derive(Default)]
struct HardLinks {
    /// The further names of each member that has any.
    names: BTreeMap<String, Vec<String>>,
    /// The first small members of a pipe, each with its offset.
    kept: HashMap<String, (u64, Region)>,
    kept_bytes: u64,
}

impl HardLinks {
    /// `data` again, after keeping it if there is room.
    fn keep<'r>(&mut self, name: &str, mut data: Cursor<'r>) -> Result<Cursor<'r>> {
        let (size, offset) = (data.remaining().unwrap_or(u64::MAX), data.offset());
        let has_room = size <= BUFFERED_BYTES && self.kept_bytes + size <= MAX_WAITING_BYTES;
        if !has_room || Format::at(&mut data)? == Format::Unknown {
            return Ok(data);
        }
        let bytes = data.into_region(size)?;
        self.kept_bytes += size;
        self.kept.insert(name.into(), (offset, bytes.clone()));
        Ok(Cursor::of_region(bytes, offset))
    }
}

impl Walker<'_> {
    pub(super) fn tar(&mut self, cursor: &mut Cursor<'_>, at: &Location) -> Result<()> {
        let (mut members, mut links) = (Members::new(at), HardLinks::default());
        let is_pipe = !at.origin.can_be_read_again();
        let mut symbolic = MemberLinks::default();
        let result = for_each_member(cursor, at, |name, content| {
            let target = if let Content::SymbolicLink(to) = &content { Some(&**to) } else { None };
            symbolic.add(at, &name, target)?;
            match content {
                Content::None => {}
                Content::File(data) => {
                    let data = if is_pipe { links.keep(&name, data)? } else { data };
                    members.file(self, &[name], data);
                }
                Content::HardLink(target) => {
                    members.hard_link(self, &name, &target);
                    if self.wants_member(at, &name) {
                        links.names.entry(target).or_default().push(name);
                    }
                }
                Content::SymbolicLink(target) => members.symbolic_link(&name, &target),
                Content::Unreadable(cause) => {
                    if self.wants_member(at, &name) {
                        self.problem(&at.child(name, Format::Unknown, 0, None), cause);
                    }
                }
            }
            Ok(if self.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        let linked = self.hard_links(links, &mut members, at);
        members.finish(self);
        result.and(linked).and_then(|()| symbolic.settle(self, at))
    }

    /// Reads the members that had code once more, under their further names.
    fn hard_links(&mut self, links: HardLinks, members: &mut Members, at: &Location) -> Result<()> {
        let HardLinks { mut names, kept, .. } = links;
        if names.is_empty() {
            return Ok(());
        }
        self.wait();
        names.retain(|target, _| at.origin.had_code_in(target));
        if names.is_empty() || self.is_stopped() {
            return Ok(());
        }
        if at.origin.can_be_read_again() {
            return reopen::revisit(at, &mut |cursor| {
                for_each_member(cursor, at, |name, content| {
                    if let Content::File(data) = content
                        && let Some(further) = names.remove(&name)
                    {
                        members.copies(self, &further, data)?;
                    }
                    Ok(if names.is_empty() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    })
                })
            });
        }
        for (target, further) in names {
            match kept.get(&target) {
                Some((offset, bytes)) => {
                    members.copies(self, &further, Cursor::of_region(bytes.clone(), *offset))?
                }
                None => further.into_iter().for_each(|name| {
                    self.unexamined(at.child(name, Format::PassedHardLink, 0, None), None)
                }),
            }
        }
        Ok(())
    }
}
