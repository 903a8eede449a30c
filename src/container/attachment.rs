//! Archives that follow a program in its file, as installers and packed applications have them.

use memchr::memmem;

use super::walker::Walker;
use super::{Format, Location};
use crate::bytes::Region;

/// What is looked at of the bytes after the program. Fewer hold no code, like the zip with a few
/// lines of Python that follows each of pip's launchers.
pub(super) const HEAD_BYTES: u64 = 1024;
/// The record that ends a zip.
pub(super) const TAIL_BYTES: u64 = 22;

/// NSIS, and 7-Zip's installer, whose settings come first.
const MARKS: [&[u8]; 2] = [b"\xef\xbe\xad\xdeNullsoftInst", b";!@Install@!"];
/// Inno Setup, and the zlib streams of PyInstaller.
const MAGICS: [&[u8]; 3] = [b"zlb\x1a", b"\x78\xda", b"\x78\x9c"];
/// The version and type of a Windows signature, after its length, which can look like any magic.
const SIGNATURE: &[u8] = b"\0\x02\x02\0";

fn starts_archive(head: &[u8]) -> bool {
    if head.get(4..8) == Some(SIGNATURE) {
        return false;
    }
    // This covers the packages that are read where they are a file of their own.
    Format::of(head).way_to_read().is_some()
        || MAGICS.iter().any(|magic| head.starts_with(magic))
        || MARKS.iter().any(|mark| memmem::find(head, mark).is_some())
}

impl Walker<'_> {
    /// Names `file` as not checked if an archive follows the `end` of its program.
    pub(super) fn note_attachment(&mut self, file: &Region, end: u64, at: &Location) {
        // An object's tables come after its sections.
        if at.format() == Format::Coff || file.len().saturating_sub(end) < HEAD_BYTES {
            return;
        }
        let read = |offset, len| file.read(offset, len, "the attachment").unwrap_or_default();
        if starts_archive(&read(end, HEAD_BYTES))
            || read(file.len() - TAIL_BYTES, TAIL_BYTES).starts_with(b"PK\x05\x06")
        {
            self.unexamined(at.with_format(Format::SelfExtracting), None);
        }
    }
}
