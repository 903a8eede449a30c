//! Sequences of bundles and offload binaries, as in `.hip_fatbin`, and the offload binary itself.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::limits::Budget;
use super::walker::{Label, Walker};
use super::{Format, Location, bundle};
use crate::bytes::{Cursor, ReadError, Result, c_string, damaged, le, lossy};

const OFFLOAD_BINARY_MAGIC: &[u8] = b"\x10\xff\x10\xad";
const MAGICS: [(&[u8], Format); 3] = [
    (bundle::MAGIC, Format::Bundle),
    (bundle::COMPRESSED_MAGIC, Format::CompressedBundle),
    (OFFLOAD_BINARY_MAGIC, Format::OffloadBinary),
];
/// Enough of a header to tell it from chance bytes.
const HEADER_BYTES: usize = 64;
/// How far a search sees around the bytes that it moves past.
pub(super) const SEARCH_MARGIN: usize = 8 << 10;
const MAX_SEARCH_STEP: usize = 256 << 10;
/// What looking at one possible header counts as, in expanded bytes.
const CANDIDATE_BYTES: u64 = 128;
const MAX_IMAGES: u64 = 4096;
const MAX_STRINGS: u64 = 64;

pub(super) fn format_of(head: &[u8]) -> Option<Format> {
    MAGICS.iter().find(|(magic, _)| head.starts_with(magic)).map(|&(_, format)| format)
}

/// Whether a header starts here, and not just its magic, as in a program that reads bundles.
fn is_plausible(head: &[u8]) -> bool {
    match format_of(head) {
        Some(Format::Bundle) => bundle::is_plausible(head),
        Some(Format::CompressedBundle) => bundle::is_plausible_compressed(head),
        Some(_) => matches!(le::<4>(head, 4), Some(1 | 2)) && le::<8>(head, 16) == Some(32),
        None => false,
    }
}

/// Moves to the next header, if there is one. `watch` sees all bytes on the way, with their position.
pub(super) fn search(
    cursor: &mut Cursor<'_>,
    budget: &Budget,
    watch: &mut dyn FnMut(u64, &[u8]),
) -> Result<bool> {
    static FINDERS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| MAGICS.map(|(magic, _)| Finder::new(magic)));
    if is_plausible(cursor.peek(HEADER_BYTES)?) {
        return Ok(true);
    }
    // Steps start small, so that many near headers cost no more than one far one.
    let mut step = 4096;
    loop {
        let position = cursor.position();
        let bytes = cursor.peek(step + SEARCH_MARGIN)?;
        watch(position, bytes);
        let is_last = bytes.len() < step + SEARCH_MARGIN;
        let mut candidates = 0;
        let mut is_header = |at: usize| {
            candidates += 1;
            is_plausible(&bytes[at..])
        };
        let first = FINDERS
            .iter()
            .filter_map(|finder| finder.find_iter(bytes).find(|&at| is_header(at)))
            .min();
        budget.charge(candidates * CANDIDATE_BYTES)?;
        match first.filter(|&at| is_last || at < step) {
            Some(at) => return cursor.skip(at as u64, "a bundle").map(|()| true),
            None if is_last => return cursor.skip_to_end().map(|()| false),
            None => cursor.skip(step as u64, "the data")?,
        }
        step = MAX_SEARCH_STEP.min(step * 2);
    }
}

impl Walker<'_> {
    /// Reads bundles and offload binaries with zeros between them. It steps by their sizes, since
    /// payloads can contain a magic, and searches only to get past damage.
    pub(super) fn offload_sequence(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: &Location,
    ) -> Result<()> {
        while !self.is_stopped() && cursor.skip_zeros()? {
            if !self.offload_item(cursor, at)?
                && !search(cursor, &at.origin.budget, &mut |_, _| {})?
            {
                break;
            }
        }
        Ok(())
    }

    /// Reads one item and says whether it ended where it should. It always moves on.
    pub(super) fn offload_item(
        &mut self,
        cursor: &mut Cursor<'_>,
        parent: &Location,
    ) -> Result<bool> {
        parent.origin.budget.charge_part()?;
        let (start, offset) = (cursor.position(), cursor.offset());
        let result = match format_of(cursor.peek(HEADER_BYTES)?) {
            Some(format) => {
                let at = |size| {
                    parent.child(
                        format!("{}@{offset:#x}", format.to_string().replace(' ', "-")),
                        format,
                        offset,
                        size,
                    )
                };
                let result = match format {
                    Format::Bundle => self.bundle(cursor, &at),
                    Format::CompressedBundle => self.compressed_bundle(cursor, &at),
                    _ => self.offload_binary(cursor, &at),
                };
                result.map_err(|cause| (at(None), cause))
            }
            None => {
                Err((parent.clone(), damaged(format!("no bundle starts at offset {offset:#x}"))))
            }
        };
        let Err((at, cause)) = result else { return Ok(true) };
        self.problem(&at, cause);
        if cursor.position() == start {
            cursor.skip(1, "a bundle")?;
        }
        Ok(false)
    }

    fn offload_binary(
        &mut self,
        cursor: &mut Cursor<'_>,
        locate: &dyn Fn(Option<u64>) -> Location,
    ) -> Result<()> {
        let header = cursor.peek_exact(32, "the offload binary's header")?;
        let [size, entries, count] =
            [8, 16, 24].map(|offset| le::<8>(header, offset).unwrap_or_default());
        let (count, string_row_bytes) = match le::<4>(header, 4).unwrap_or_default() {
            1 => (1, 16),
            2 => (count, 24),
            version => {
                return Err(ReadError::Unsupported(format!("offload binary version {version}")));
            }
        };
        if size < 32 || count > MAX_IMAGES {
            return Err(damaged("the offload binary's header"));
        }
        let (at, origin) = (locate(Some(size)), cursor.offset());
        let binary = cursor.nested(size, "the offload binary", |binary| {
            binary.into_region(at.max_piece_bytes())
        })??;
        let mut unclaimed = size;
        for entry in binary.read(entries, count * 40, "the offload binary's entry")?.chunks(40) {
            let [strings, string_count, offset, size] =
                [8, 16, 24, 32].map(|offset| le::<8>(entry, offset).unwrap_or_default());
            at.origin.budget.charge_part()?;
            let image = binary.slice(offset, size, "the offload binary's image")?;
            unclaimed = unclaimed.checked_sub(size).ok_or_else(|| damaged("its images overlap"))?;
            let rows = binary.read(
                strings,
                string_count.min(MAX_STRINGS) * string_row_bytes,
                "the offload binary's strings",
            )?;
            let string = |row, column| {
                let mut text = [0; 256];
                binary.read_at(le::<8>(row, column)?, &mut text).ok()?;
                c_string(&text, 0).map(lossy)
            };
            let value = |key| {
                string(
                    rows.chunks(string_row_bytes as usize)
                        .find(|row| string(row, 0).as_deref() == Some(key))?,
                    8,
                )
            };
            let id = format!(
                "{}--{}",
                value("triple").unwrap_or_default(),
                value("arch").unwrap_or_default()
            );
            if id.starts_with("nvptx") {
                self.unexamined(at.child(id, Format::Nvidia, origin + offset, Some(size)), None);
            } else {
                self.descend(Cursor::of_region(image, origin + offset), &at, Label::entry(id));
            }
        }
        Ok(())
    }
}
