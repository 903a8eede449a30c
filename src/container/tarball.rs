//! Tar files, in which a Triton object and its sidecar can come in either order.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, Read};

use super::limits::BUFFERED_BYTES;
use super::walker::{Label, Walker};
use super::{Location, Sidecar, sidecar};
use crate::bytes::{Cursor, ReadError, Region, Result, lossy};

/// The tar crate holds a member's long name and other headers in memory, whatever their size.
const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_WAITING_BYTES: u64 = 64 << 20;
const MAX_WAITING_FILES: usize = 4096;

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

/// A `.hsaco` whose sidecar may still come.
struct Held {
    name: String,
    sidecar_name: String,
    offset: u64,
    bytes: Region,
}

/// Objects and sidecars whose partners have not come yet.
#[derive(Default)]
struct Waiting {
    /// Those of deeper folders come last.
    objects: Vec<Held>,
    bytes: u64,
    sidecars: HashMap<String, Result<Option<Sidecar>>>,
}

impl Walker<'_> {
    pub(super) fn tar(&mut self, cursor: &mut Cursor<'_>, at: &Location) -> Result<()> {
        let mut waiting = Waiting::default();
        let result = self.tar_members(cursor, at, &mut waiting);
        self.release(&mut waiting, 0.., None, at);
        result
    }

    fn tar_members(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: &Location,
        waiting: &mut Waiting,
    ) -> Result<()> {
        let (origin, end) = (cursor.offset(), Cell::new(0));
        for entry in tar::Archive::new(Fenced { cursor, end: &end }).entries()? {
            at.origin.budget.charge_part()?;
            let mut entry = entry?;
            let (name, size, start) =
                (lossy(&entry.path_bytes()), entry.size(), entry.raw_file_position());
            let kind = entry.header().entry_type();
            end.set(start.saturating_add(if kind.is_gnu_sparse() {
                entry.header().entry_size()?
            } else {
                size
            }));
            let offset = origin.saturating_add(start);
            if self.is_stopped() {
                return Ok(());
            } else if kind.is_gnu_sparse() {
                // Its holes are expansion too.
                self.tar_member(
                    name,
                    &mut at.origin.budget.charging(entry),
                    (offset, size),
                    at,
                    waiting,
                )?;
            } else if kind.is_file() || kind.is_contiguous() {
                self.tar_member(name, &mut entry, (offset, size), at, waiting)?;
            }
        }
        // The tar crate takes a plain end of data for the end marker.
        if cursor.position() <= end.get().next_multiple_of(512) {
            return Err(ReadError::CutShort("the tar file's end marker"));
        }
        Ok(())
    }

    fn tar_member(
        &mut self,
        name: String,
        data: &mut dyn Read,
        (offset, size): (u64, u64),
        at: &Location,
        waiting: &mut Waiting,
    ) -> Result<()> {
        let is_crowded =
            waiting.objects.len() >= MAX_WAITING_FILES || waiting.bytes > MAX_WAITING_BYTES;
        let is_still_in_folder =
            |held: &Held| name.starts_with(held.name.trim_end_matches(|c| c != '/'));
        let kept = waiting.objects.iter().rposition(is_still_in_folder).filter(|_| !is_crowded);
        self.release(waiting, kept.map_or(0, |last| last + 1).., None, at);

        if name.ends_with(".json") && size < sidecar::MAX_BYTES {
            let read = Sidecar::read(data, &name);
            if let Some(index) = waiting.objects.iter().rposition(|held| held.sidecar_name == name)
            {
                let sidecar = self.or_report(at, read).flatten();
                self.release(waiting, index..=index, sidecar, at);
            } else if !matches!(read, Ok(None)) {
                waiting.sidecars.insert(name, read);
            }
            return Ok(());
        }
        let member = Cursor::of_stream(data, Some(size), offset);
        match sidecar::name_for(&name).map(|beside| (waiting.sidecars.remove(&beside), beside)) {
            Some((None, sidecar_name)) if size <= BUFFERED_BYTES => {
                waiting.bytes += size;
                waiting.objects.push(Held {
                    name,
                    sidecar_name,
                    offset,
                    bytes: member.into_region(size)?,
                });
            }
            other => {
                let sidecar = other.and_then(|(read, _)| self.or_report(at, read?)).flatten();
                self.descend(member, at, Label { sidecar, ..Label::member(name) });
            }
        }
        Ok(())
    }

    fn release(
        &mut self,
        waiting: &mut Waiting,
        range: impl std::ops::RangeBounds<usize>,
        sidecar: Option<Sidecar>,
        at: &Location,
    ) {
        for Held { name, offset, bytes, .. } in waiting.objects.drain(range) {
            waiting.bytes -= bytes.len();
            self.descend(
                Cursor::of_region(bytes, offset),
                at,
                Label { sidecar, ..Label::member(name) },
            );
        }
    }
}
