//! Sequences of bundles and offload binaries, as in `.hip_fatbin`, and the offload binary itself.

use super::search::{self, HEADER_BYTES, Probe};
use super::walker::Walker;
use super::{Format, Location, bundle};
use crate::bytes::{Cursor, ReadError, Result, c_string, damaged, le, lossy};

pub(super) const BINARY_MAGIC: &[u8] = b"\x10\xff\x10\xad";
const MAGICS: [(&[u8], Format); 3] = [
    (bundle::MAGIC, Format::Bundle),
    (bundle::COMPRESSED_MAGIC, Format::CompressedBundle),
    (BINARY_MAGIC, Format::OffloadBinary),
];
const MAX_IMAGES: u64 = 4096;
const MAX_STRINGS: u64 = 64;

pub(super) fn format_of(head: &[u8]) -> Option<Format> {
    MAGICS.iter().find(|(magic, _)| head.starts_with(magic)).map(|&(_, format)| format)
}

/// Whether an offload binary's header starts here, and not just its magic.
pub(super) fn is_plausible(head: &[u8]) -> bool {
    matches!(le::<4>(head, 4), Some(1 | 2)) && le::<8>(head, 16) == Some(32)
}

/// The size of the offload binary at `probe`, if its first entry lies in it and names a triple.
pub(super) fn validated_size(probe: &mut Probe<'_, '_>) -> Result<Option<u64>> {
    let Some(head) = probe.bytes(0, 72)? else { return Ok(None) };
    let [size, strings, offset, len] = [8, 40, 56, 64].map(|at| le::<8>(&head, at).unwrap_or(0));
    if !(72..offset).contains(&strings) || offset.saturating_add(len) > size {
        return Ok(None);
    }
    let text = probe.bytes(strings, (offset - strings).min(64 << 10))?.unwrap_or_default();
    Ok(memchr::memmem::find(&text, b"triple\0").map(|_| size))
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
            let mut is_in_step = self.offload_item(cursor, at)?;
            while !is_in_step && !self.is_stopped() {
                let Some(hit) = search::next_hit(cursor, at, &mut |_, _| {})? else {
                    return Ok(());
                };
                // A bare code object is what is left of a bundle, so more of that may follow.
                is_in_step = self.read_hit(cursor, hit, at)? && hit.format != Format::CodeObject;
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
                let at = |size| parent.child_at(format, offset, size);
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
            self.entry(Cursor::of_region(image, origin + offset), &at, id);
        }
        Ok(())
    }
}
