//! Finding a host file's bundles in one pass, without its section table.
//!
//! A library in a compressed package can be gigabytes, with the table at its end. The sweep finds
//! bundles by their headers as they go by, and keeps just enough to check them against the table.

use memchr::memmem;

use super::host::{self, Role};
use super::walker::Walker;
use super::{Format, Location, offload};
use crate::bytes::{Cursor, ReadError, Region, Result, damaged, le};

/// Text that marks the section names and a kpack reference.
const LANDMARKS: [&[u8]; 2] = [b".shstrtab\0", b"kpack_search_paths"];
const MAX_KEPT_PIECES: usize = 256;

/// The parts of a passing file that the section table's reader will ask for.
struct Keeper {
    pieces: Vec<(u64, Vec<u8>)>,
    table_offset: u64,
    table_bytes: u64,
    table: Vec<u8>,
}

impl Keeper {
    fn new(head: &[u8], format: Format) -> Self {
        let elf_table = le::<8>(head, 40).zip(le::<2>(head, 60)).filter(|_| format == Format::Elf);
        let (table_offset, count) = elf_table.unwrap_or_default();
        Self {
            pieces: vec![(0, head.to_vec())],
            table_offset,
            table_bytes: count * 64,
            table: Vec::new(),
        }
    }

    fn watch(&mut self, position: u64, bytes: &[u8]) {
        let next = self.table_offset.saturating_add(self.table.len() as u64);
        if let Some(rest) =
            next.checked_sub(position).and_then(|skip| bytes.get(usize::try_from(skip).ok()?..))
        {
            self.table
                .extend(&rest[..rest.len().min(self.table_bytes as usize - self.table.len())]);
        }
        let reach = offload::SEARCH_MARGIN / 2;
        for at in LANDMARKS.iter().flat_map(|landmark| memmem::find_iter(bytes, landmark).take(8)) {
            let start = at.saturating_sub(reach);
            // The real ones come late in the file, so the earliest give way.
            if self.pieces.len() > MAX_KEPT_PIECES {
                self.pieces.remove(1);
            }
            self.pieces.push((
                position + start as u64,
                bytes[start..bytes.len().min(at + reach)].to_vec(),
            ));
        }
    }
}

impl Walker<'_> {
    /// Reads every bundle up to the end. Returns the stretches that held only bundles and zeros.
    pub(super) fn sweep(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: &Location,
        watch: &mut dyn FnMut(u64, &[u8]),
    ) -> Result<Vec<(u64, u64)>> {
        let mut stretches: Vec<(u64, u64)> = Vec::new();
        while !self.is_stopped() && offload::search(cursor, &at.origin.budget, watch)? {
            let start = cursor.position();
            self.offload_item(cursor, at)?;
            // A section table starts with zeros.
            watch(cursor.position(), cursor.peek(offload::SEARCH_MARGIN)?);
            cursor.skip_zeros()?;
            match stretches.last_mut() {
                Some((_, end)) if *end == start => *end = cursor.position(),
                _ => stretches.push((start, cursor.position())),
            }
        }
        Ok(stretches)
    }

    pub(super) fn sweep_host(&mut self, cursor: &mut Cursor<'_>, at: &Location) -> Result<()> {
        let (origin, claimed) = (cursor.offset(), cursor.remaining());
        let mut keeper = Keeper::new(cursor.peek(64 << 10)?, at.format());
        let stretches =
            self.sweep(cursor, at, &mut |position, bytes| keeper.watch(position, bytes))?;
        if self.is_stopped() {
            return Ok(());
        }
        if claimed.is_some_and(|size| cursor.position() < size) {
            return Err(ReadError::CutShort("the file"));
        }
        keeper.pieces.push((keeper.table_offset, keeper.table));
        let file = Region::of_pieces(keeper.pieces, cursor.position());
        let mut sections = match host::sections(&file, at.format()) {
            Ok(Some(sections)) => sections,
            Ok(None) => return host::check_segments(&file),
            Err(cut @ ReadError::CutShort(_)) => return Err(cut),
            // The table was not among the pieces kept; the bundles stand without it.
            Err(_) => return Ok(()),
        };
        for section in sections
            .extract_if(.., |section| section.role == Role::Sequence && section.range.is_some())
        {
            let (offset, size) = section.range.unwrap_or_default();
            let is_covered = stretches
                .iter()
                .any(|&(start, end)| start <= offset && offset.saturating_add(size) <= end);
            if size > 0 && !is_covered {
                let inner = at.child(
                    section.name,
                    Format::Section,
                    origin.saturating_add(offset),
                    Some(size),
                );
                self.problem(&inner, damaged("a part of the section is no bundle"));
            }
        }
        self.host_sections(&file, origin, &sections, at)
    }
}
