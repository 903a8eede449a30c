//! Clang's offload bundles, plain and compressed.

use std::io::Read;

use super::search::{Hit, Probe, unless_invalid};
use super::walker::{Label, Walker};
use super::{Format, Location, vendor, zstd_frames};
use crate::bytes::{Cursor, ReadError, Region, Result, damaged, le, lossy};

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(super) const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const MAX_ENTRIES: u64 = 4096;
const MAX_ID_BYTES: u64 = 1024;
/// How far a bundle that a search has found is looked into. A zstd block is at most half of this.
const PROBED_BYTES: u64 = 256 << 10;
const TABLE: &str = "the bundle's table";

struct Entry {
    offset: u64,
    size: u64,
    id: String,
}

pub(super) fn is_plausible(head: &[u8]) -> bool {
    matches!(
        (le::<8>(head, 24), le::<8>(head, 48)),
        (Some(1..=MAX_ENTRIES), Some(1..=MAX_ID_BYTES))
    )
}

struct Table {
    len: u64,
    /// Those that hold something, in the order of their payloads.
    entries: Vec<Entry>,
}

impl Table {
    /// It does not move the cursor.
    fn read(cursor: &mut Cursor<'_>) -> Result<Self> {
        // Most tables fit, which spares a read for each row.
        let header = cursor.peek(4096)?.get(..32).ok_or(ReadError::CutShort(TABLE))?;
        let count = le::<8>(header, 24)
            .filter(|_| header.starts_with(MAGIC))
            .ok_or_else(|| damaged("it holds no bundle"))?;
        if count > MAX_ENTRIES {
            return Err(ReadError::Limit(format!(
                "the bundle claims {count} entries; the most is {MAX_ENTRIES}"
            )));
        }
        let (mut len, mut entries) = (32, Vec::new());
        for _ in 0..count {
            let row = &cursor.peek_exact(len + 24, TABLE)?[len..];
            let [offset, size, id_bytes] =
                [0, 8, 16].map(|offset| le::<8>(row, offset).unwrap_or_default());
            if id_bytes > MAX_ID_BYTES {
                return Err(damaged(format!("a bundle entry claims a name of {id_bytes} bytes")));
            }
            let id_start = len + 24;
            len = id_start + id_bytes as usize;
            let id = lossy(&cursor.peek_exact(len, TABLE)?[id_start..]);
            if size > 0 || !id.starts_with("host-") {
                entries.push(Entry { offset, size, id });
            }
        }
        entries.sort_by_key(|entry| (entry.offset, entry.size));
        Ok(Self { len: len as u64, entries })
    }

    /// A bundle ends where its furthest entry does.
    fn bundle_size(&self) -> u64 {
        let ends = self.entries.iter().map(|entry| entry.offset.saturating_add(entry.size));
        ends.fold(self.len, u64::max)
    }
}

/// The size of the bundle at `probe`, if its table is sound and its first code is where that says.
pub(super) fn validated_size(probe: &mut Probe<'_, '_>) -> Result<Option<u64>> {
    let Some(table) = unless_invalid(Table::read(probe.cursor))? else { return Ok(None) };
    let is_sound = |Entry { offset, id, .. }: &Entry| {
        *offset >= table.len && id.contains('-') && id.bytes().all(|byte| byte.is_ascii_graphic())
    };
    if !table.entries.iter().all(is_sound) {
        return Ok(None);
    }
    let first = table.entries.iter().find(|entry| vendor::is_amd(&entry.id));
    if let Some(entry) = first.filter(|entry| entry.offset < PROBED_BYTES) {
        let head = probe.bytes(entry.offset, entry.size.min(4096))?.unwrap_or_default();
        if Format::of(&head) == Format::Unknown {
            return Ok(None);
        }
    }
    Ok(Some(table.bundle_size()))
}

struct CompressedHeader {
    version: u32,
    len: u64,
    is_zstd: bool,
    /// Version 1 has none, and ends where its stream does.
    total_size: Option<u64>,
    expanded_size: u64,
}

fn compressed_header(head: &[u8]) -> Result<CompressedHeader> {
    let cut = || ReadError::CutShort("the compressed bundle's header");
    let version = le::<2>(head, 4).ok_or_else(cut)? as u32;
    let (len, total_size, expanded_size) = match version {
        1 => (20, None, le::<4>(head, 8)),
        2 => (24, le::<4>(head, 8), le::<4>(head, 12)),
        3 => (32, le::<8>(head, 8), le::<8>(head, 16)),
        version => {
            return Err(ReadError::Unsupported(format!("compressed bundle version {version}")));
        }
    };
    let is_zstd = match le::<2>(head, 6).ok_or_else(cut)? {
        method @ (0 | 1) => method == 1,
        method => return Err(ReadError::Unsupported(format!("compression method {method}"))),
    };
    if total_size.is_some_and(|total| total <= len) {
        return Err(damaged("the compressed bundle is smaller than its header"));
    }
    Ok(CompressedHeader {
        version,
        len,
        is_zstd,
        total_size,
        expanded_size: expanded_size.ok_or_else(cut)?,
    })
}

pub(super) fn is_plausible_compressed(head: &[u8]) -> bool {
    compressed_header(head).is_ok_and(|header| {
        let stream = head.get(header.len as usize..).unwrap_or_default();
        if header.is_zstd { zstd_frames::starts_frame(stream) } else { stream.starts_with(&[0x78]) }
    })
}

/// The compressed bundle at `probe`, if its stream starts to expand to a bundle.
pub(super) fn validate_compressed(probe: &mut Probe<'_, '_>) -> Result<Option<Hit>> {
    let Ok(header) = compressed_header(probe.cursor.peek(32)?) else { return Ok(None) };
    let probed = header.total_size.unwrap_or(u64::MAX).min(PROBED_BYTES) - header.len;
    let stream = probe.cursor.look(header.len, probed as usize)?.into_owned();
    let mut stream = Cursor::of_region(Region::of_bytes(stream), 0);
    let mut magic = [0; MAGIC.len()];
    let is_bundle = header.decoder(&mut stream)?.read_exact(&mut magic).is_ok() && magic == MAGIC;
    Ok(is_bundle.then_some(Hit { format: Format::CompressedBundle, size: header.total_size }))
}

impl CompressedHeader {
    fn decoder<'a>(&self, stream: &'a mut Cursor<'_>) -> Result<Box<dyn Read + 'a>> {
        Ok(match self.is_zstd {
            true => Box::new(zstd_frames::decoder(stream)?),
            false => Box::new(flate2::bufread::ZlibDecoder::new(stream)),
        })
    }
}

impl Walker<'_> {
    /// Reads one bundle, which ends where its furthest entry does.
    pub(super) fn bundle(
        &mut self,
        cursor: &mut Cursor<'_>,
        locate: &dyn Fn(Option<u64>) -> Location,
    ) -> Result<()> {
        let (start, table) = (cursor.position(), Table::read(cursor)?);
        let at = locate(Some(table.bundle_size()));
        cursor.skip(table.len, TABLE)?;
        let mut entries = table.entries;
        let available =
            cursor.remaining().map_or(u64::MAX, |left| left + cursor.position() - start);
        let outside = entries
            .extract_if(.., |entry| entry.offset.saturating_add(entry.size) > available)
            .count();
        let mut result =
            if outside > 0 { Err(ReadError::CutShort("a bundle entry")) } else { Ok(()) };
        let mut entries = entries.into_iter().peekable();
        while let Some(Entry { offset, size, id }) = entries.next() {
            at.origin.budget.charge_part()?;
            let overlaps_next = entries.peek().is_some_and(|next| next.offset - offset < size);
            let Some(gap) =
                offset.checked_sub(cursor.position() - start).filter(|_| !overlaps_next)
            else {
                result = Err(damaged(format!("the entry {id} overlaps another")));
                continue;
            };
            cursor.skip(gap, "a bundle entry")?;
            cursor.nested(size, "a bundle entry", |payload| self.entry(payload, &at, id))?;
        }
        result
    }

    /// Reads the entry with this ID, such as `hipv4-amdgcn-amd-amdhsa--gfx90a`.
    pub(super) fn entry(&mut self, payload: Cursor<'_>, bundle: &Location, id: String) {
        match vendor::foreign_format(&id) {
            Some(format) => self
                .unexamined(bundle.child(id, format, payload.offset(), payload.remaining()), None),
            None => self.descend(payload, bundle, Label::entry(id)),
        }
    }

    pub(super) fn compressed_bundle(
        &mut self,
        cursor: &mut Cursor<'_>,
        locate: &dyn Fn(Option<u64>) -> Location,
    ) -> Result<()> {
        const WHOLE: &str = "the compressed bundle";
        let header = compressed_header(cursor.peek(32)?)?;
        let at = locate(header.total_size).with_version(header.version);
        at.origin.budget.check(header.expanded_size)?;
        cursor.skip(header.len, WHOLE)?;
        let Some(total_size) = header.total_size else { return self.expand(cursor, &header, &at) };
        cursor.nested(total_size - header.len, WHOLE, |stream| {
            self.defer(stream, &at, Some(header.expanded_size), move |walker, stream, at| {
                walker.expand(&mut Cursor::of_region(stream, 0), &header, at)
            })
        })?
    }

    /// Streams the bundle out, so that only one code object is in memory at a time.
    fn expand(
        &mut self,
        stream: &mut Cursor<'_>,
        header: &CompressedHeader,
        at: &Location,
    ) -> Result<()> {
        let decoder = header.decoder(stream)?;
        let mut decoder =
            at.origin.budget.charging(decoder.take(header.expanded_size.saturating_add(1)));
        let mut expanded = Cursor::of_stream(&mut decoder, None, 0);
        self.bundle(&mut expanded, &|_| at.clone())?;
        if expanded.skip_zeros()? {
            return Err(damaged("data follows the bundle's last entry"));
        }
        match expanded.position() {
            size if size == header.expanded_size => Ok(()),
            _ => Err(damaged(format!(
                "it does not expand to the {} bytes that it claims",
                header.expanded_size
            ))),
        }
    }
}
