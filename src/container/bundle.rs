//! Clang's offload bundles, plain and compressed.

use std::io::{BufRead, Read};

use super::limits::zstd_decoder;
use super::walker::{Label, Walker};
use super::{Format, Location};
use crate::bytes::{Cursor, ReadError, Result, damaged, le, lossy};

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(super) const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const MAX_ENTRIES: u64 = 4096;
const MAX_ID_BYTES: u64 = 1024;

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

/// The entries that hold something, in the order of their payloads. It moves past the table.
fn entries(cursor: &mut Cursor<'_>) -> Result<Vec<Entry>> {
    const TABLE: &str = "the bundle's table";
    let header = cursor.peek_exact(32, TABLE)?;
    let count = le::<8>(header, 24)
        .filter(|_| header.starts_with(MAGIC))
        .ok_or_else(|| damaged("it holds no bundle"))?;
    if count > MAX_ENTRIES {
        return Err(ReadError::Limit(format!(
            "the bundle claims {count} entries; the most is {MAX_ENTRIES}"
        )));
    }
    cursor.skip(32, TABLE)?;
    let mut entries = Vec::new();
    for _ in 0..count {
        let row = cursor.peek_exact(24, TABLE)?;
        let [offset, size, id_bytes] =
            [0, 8, 16].map(|offset| le::<8>(row, offset).unwrap_or_default());
        if id_bytes > MAX_ID_BYTES {
            return Err(damaged(format!("a bundle entry claims a name of {id_bytes} bytes")));
        }
        let id = lossy(&cursor.peek_exact(24 + id_bytes as usize, TABLE)?[24..]);
        cursor.skip(24 + id_bytes, TABLE)?;
        if size > 0 || !id.starts_with("host-") {
            entries.push(Entry { offset, size, id });
        }
    }
    entries.sort_by_key(|entry| (entry.offset, entry.size));
    Ok(entries)
}

struct CompressedHeader {
    len: u64,
    is_zstd: bool,
    /// Version 1 has none, and ends where its stream does.
    total_size: Option<u64>,
    expanded_size: u64,
}

fn compressed_header(head: &[u8]) -> Result<CompressedHeader> {
    let cut = || ReadError::CutShort("the compressed bundle's header");
    let (len, total_size, expanded_size) = match le::<2>(head, 4).ok_or_else(cut)? {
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
    Ok(CompressedHeader { len, is_zstd, total_size, expanded_size: expanded_size.ok_or_else(cut)? })
}

pub(super) fn is_plausible_compressed(head: &[u8]) -> bool {
    compressed_header(head).is_ok_and(|header| {
        let stream = head.get(header.len as usize..).unwrap_or_default();
        if header.is_zstd {
            Format::of(stream.get(..4).unwrap_or_default()) == Format::Zstd
        } else {
            stream.starts_with(&[0x78])
        }
    })
}

impl Walker<'_> {
    /// Reads one bundle, which ends where its furthest entry does.
    pub(super) fn bundle(
        &mut self,
        cursor: &mut Cursor<'_>,
        locate: &dyn Fn(Option<u64>) -> Location,
    ) -> Result<()> {
        let (start, origin) = (cursor.position(), cursor.offset());
        let mut entries = entries(cursor)?;
        let at = locate(entries.iter().map(|entry| entry.offset.saturating_add(entry.size)).max());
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
            cursor.nested(size, "a bundle entry", |payload| match id.contains("-nvptx") {
                true => {
                    self.unexamined(at.child(id, Format::Nvidia, origin + offset, Some(size)), None)
                }
                false => self.descend(payload, &at, Label::entry(id)),
            })?;
        }
        result
    }

    pub(super) fn compressed_bundle(
        &mut self,
        cursor: &mut Cursor<'_>,
        locate: &dyn Fn(Option<u64>) -> Location,
    ) -> Result<()> {
        const WHOLE: &str = "the compressed bundle";
        let header = compressed_header(cursor.peek(32)?)?;
        let at = locate(header.total_size);
        at.origin.budget.check(header.expanded_size)?;
        cursor.skip(header.len, WHOLE)?;
        let Some(total_size) = header.total_size else { return self.expand(cursor, &header, &at) };
        cursor.nested(total_size - header.len, WHOLE, |stream| {
            self.defer(stream, &at, Some(header.expanded_size), move |walker, stream, at| {
                walker.expand(Cursor::of_region(stream, 0), &header, at)
            })
        })?
    }

    /// Streams the bundle out, so that only one code object is in memory at a time.
    fn expand(
        &mut self,
        stream: impl BufRead,
        header: &CompressedHeader,
        at: &Location,
    ) -> Result<()> {
        let decoder: Box<dyn Read> = match header.is_zstd {
            true => Box::new(zstd_decoder(stream)?.single_frame()),
            false => Box::new(flate2::bufread::ZlibDecoder::new(stream)),
        };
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
