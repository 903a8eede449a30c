//! Finding code at any offset, and telling it from a magic that a compiler or loader merely holds.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as LE, slice_from_all_bytes};

use super::walker::{Label, Walker};
use super::{Format, Location, bundle, offload};
use crate::bytes::{Cursor, ReadError, Result};

const MAGICS: [(&[u8], Format); 4] = [
    // 64 bits, little-endian, for the HSA runtime.
    (b"\x7fELF\x02\x01\x01\x40", Format::CodeObject),
    (bundle::MAGIC, Format::Bundle),
    (bundle::COMPRESSED_MAGIC, Format::CompressedBundle),
    (offload::BINARY_MAGIC, Format::OffloadBinary),
];
/// Enough of a header to tell it from chance bytes.
pub(super) const HEADER_BYTES: usize = 64;
/// How far a watcher sees beyond the bytes that a search moves past.
pub(super) const MARGIN: usize = 8 << 10;
const MIN_STEP: usize = 4 << 10;
/// Small enough to stay in the cache while each magic is looked for.
const MAX_STEP: usize = 112 << 10;
/// What looking at one magic counts as, in expanded bytes.
const MAGIC_COST: u64 = 128;

/// Code that a search has found.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub format: Format,
    /// `None` for a compressed bundle of version 1, which ends where its stream does.
    pub size: Option<u64>,
}

/// Sees all bytes that a search moves past, with their position.
pub(super) type Watcher<'a> = &'a mut dyn FnMut(u64, &[u8]);

/// One stretch of a passing file, gathered from what a [`Watcher`] sees.
pub(super) struct Excerpt {
    offset: u64,
    len: u64,
    bytes: Vec<u8>,
}

impl Excerpt {
    pub fn new((offset, len): (u64, u64)) -> Self {
        Self { offset, len, bytes: Vec::new() }
    }

    /// Takes the bytes in order. One call's may overlap the next one's.
    pub fn watch(&mut self, position: u64, bytes: &[u8]) {
        let kept = self.bytes.len() as u64;
        let skip = self.offset.saturating_add(kept).checked_sub(position);
        if let Some(rest) = skip.and_then(|skip| bytes.get(usize::try_from(skip).ok()?..)) {
            self.bytes.extend(&rest[..rest.len().min((self.len - kept) as usize)]);
        }
    }

    pub fn into_piece(self) -> (u64, Vec<u8>) {
        (self.offset, self.bytes)
    }
}

/// Moves to the next code, if there is any.
pub(super) fn next_hit(
    cursor: &mut Cursor<'_>,
    at: &Location,
    watch: Watcher<'_>,
) -> Result<Option<Hit>> {
    while let Some(format) = next_header(cursor, at, watch)? {
        let mut probe = Probe { cursor, reach: at.max_piece_bytes() };
        let sized = |size| Hit { format, size: Some(size) };
        let hit = match format {
            Format::CodeObject => code_object_size(&mut probe)?.map(sized),
            Format::Bundle => bundle::validated_size(&mut probe)?.map(sized),
            Format::CompressedBundle => bundle::validate_compressed(&mut probe)?,
            _ => offload::validated_size(&mut probe)?.map(sized),
        };
        if hit.is_some() {
            return Ok(hit);
        }
        // A flood of false headers must not have the same bytes looked at without end.
        at.origin.budget.charge(cursor.take_looked_ahead() + MARGIN as u64)?;
        cursor.skip(1, "the data")?;
    }
    Ok(None)
}

/// Moves to the next magic with a plausible header.
fn next_header(
    cursor: &mut Cursor<'_>,
    at: &Location,
    watch: Watcher<'_>,
) -> Result<Option<Format>> {
    static FINDERS: LazyLock<[(Finder, Format); 4]> =
        LazyLock::new(|| MAGICS.map(|(magic, format)| (Finder::new(magic), format)));
    // Steps start small, so that many near headers cost no more than one far one.
    let mut step = MIN_STEP;
    loop {
        let position = cursor.position();
        let bytes = cursor.peek(step + MARGIN)?;
        watch(position, bytes);
        let is_last = bytes.len() < step + MARGIN;
        let mut end = if is_last { bytes.len() } else { step };
        let (mut first, mut magics) = (None, 0);
        for (finder, format) in &*FINDERS {
            let searched = &bytes[..bytes.len().min(end + finder.needle().len() - 1)];
            for start in finder.find_iter(searched) {
                magics += 1;
                if is_plausible(*format, &bytes[start..]) {
                    (first, end) = (Some(*format), start);
                    break;
                }
            }
        }
        at.origin.budget.charge(magics * MAGIC_COST)?;
        cursor.skip(end as u64, "the data")?;
        if first.is_some() || is_last {
            cursor.take_looked_ahead();
            return Ok(first);
        }
        step = MAX_STEP.min(step * 4);
    }
}

fn is_plausible(format: Format, head: &[u8]) -> bool {
    match format {
        Format::CodeObject => code_object_header(head).is_some(),
        Format::Bundle => bundle::is_plausible(head),
        Format::CompressedBundle => bundle::is_plausible_compressed(head),
        _ => offload::is_plausible(head),
    }
}

/// Looks at what follows a header, without moving.
pub(super) struct Probe<'a, 'r> {
    pub cursor: &'a mut Cursor<'r>,
    /// How far ahead it may look.
    reach: u64,
}

impl Probe<'_, '_> {
    /// The `len` bytes at `offset` from the header, if there are so many.
    pub fn bytes(&mut self, offset: u64, len: u64) -> Result<Option<Vec<u8>>> {
        if offset.saturating_add(len) > self.reach {
            return Ok(None);
        }
        let bytes = self.cursor.look(offset, len as usize)?;
        Ok((bytes.len() as u64 == len).then(|| bytes.into_owned()))
    }
}

/// `None` if `result` says that the bytes are not what their header claims.
pub(super) fn unless_invalid<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error @ ReadError::Io(_)) => Err(error),
        Err(_) => Ok(None),
    }
}

fn code_object_header(head: &[u8]) -> Option<FileHeader64<LE>> {
    let header: FileHeader64<LE> = *object::from_bytes(head).ok()?.0;
    let is_valid = header.e_machine(LE) == elf::EM_AMDGPU
        && [elf::ET_DYN, elf::ET_REL, elf::ET_EXEC].contains(&header.e_type(LE))
        && usize::from(header.e_ehsize(LE)) == size_of::<FileHeader64<LE>>();
    is_valid.then_some(header)
}

/// An ELF file states no size: it ends with the last thing that its tables list.
fn code_object_size(probe: &mut Probe<'_, '_>) -> Result<Option<u64>> {
    let head = probe.bytes(0, HEADER_BYTES as u64)?;
    let Some(header) = head.as_deref().and_then(code_object_header) else { return Ok(None) };
    let segments = (header.e_phoff(LE), table_bytes::<ProgramHeader64<LE>>(header.e_phnum(LE)));
    let sections = (header.e_shoff(LE), table_bytes::<SectionHeader64<LE>>(header.e_shnum(LE)));
    let mut ranges = vec![segments, sections];

    let Some(table) = probe.bytes(segments.0, segments.1)? else { return Ok(None) };
    let segments: &[ProgramHeader64<LE>] = slice_from_all_bytes(&table).unwrap_or_default();
    let has_segment = |kind| segments.iter().any(|segment| segment.p_type(LE) == kind);
    if !segments.is_empty() && !has_segment(elf::PT_LOAD) {
        return Ok(None);
    }
    ranges.extend(segments.iter().map(|segment| segment.file_range(LE)));

    let Some(table) = probe.bytes(sections.0, sections.1)? else { return Ok(None) };
    let sections: &[SectionHeader64<LE>] = slice_from_all_bytes(&table).unwrap_or_default();
    let kind_at = |index: u16| Some(sections.get(usize::from(index))?.sh_type(LE));
    let is_valid = match kind_at(0) {
        Some(first) => {
            first == elf::SHT_NULL && kind_at(header.e_shstrndx(LE).0) == Some(elf::SHT_STRTAB)
        }
        None => has_segment(elf::PT_DYNAMIC),
    };
    ranges.extend(sections.iter().filter_map(|section| section.file_range(LE)));

    let ends =
        ranges.iter().filter(|(_, size)| *size > 0).map(|(at, size)| at.saturating_add(*size));
    let size = ends.fold(HEADER_BYTES as u64, u64::max);
    Ok((is_valid && probe.bytes(size - 1, 1)?.is_some()).then_some(size))
}

fn table_bytes<Row>(rows: u16) -> u64 {
    u64::from(rows) * size_of::<Row>() as u64
}

impl Walker<'_> {
    /// Reads the code that a search has stopped at, and says whether it ended where it should.
    pub(super) fn read_hit(
        &mut self,
        cursor: &mut Cursor<'_>,
        hit: Hit,
        parent: &Location,
    ) -> Result<bool> {
        let Hit { format: Format::CodeObject, size: Some(size) } = hit else {
            return self.offload_item(cursor, parent);
        };
        parent.origin.budget.charge_part()?;
        let at = parent.child_at(Format::CodeObject, cursor.offset(), Some(size));
        cursor
            .nested(size, "the code object", |object| self.enter(object, &at, Label::default()))?;
        Ok(true)
    }
}
