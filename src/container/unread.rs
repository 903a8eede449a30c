//! What may hold GPU code and is not opened. It is named, so that no check passes over it in silence.

use memchr::memmem;

use super::Format;
use crate::bytes::le;

/// Covers the first page of any SQLite database, and the volume descriptor of an ISO image.
pub(super) const SNIFF_BYTES: usize = 64 << 10;
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

/// Each with its offset.
const MAGICS: &[(usize, &[u8], Format)] = &[
    (0, b"7z\xbc\xaf\x27\x1c", Format::SevenZip),
    (0, b"Rar!\x1a\x07", Format::Rar),
    (0, b"MSCF\0\0\0\0", Format::Cabinet),
    (0, b"MSWIM\0\0\0", Format::DiskImage),
    (0, b"xar!\0\x1c", Format::OtherArchive),
    // The first part of a split zip.
    (0, b"PK\x07\x08PK\x03\x04", Format::OtherArchive),
    (0, b"\x04\x22\x4d\x18", Format::OtherCompression),
    (0, b"\x02\x21\x4c\x18", Format::OtherCompression),
    (0, b"LZIP\x01", Format::OtherCompression),
    (0, b"\x89LZO\0\r\n\x1a\n", Format::OtherCompression),
    (0, b"\x1f\x9d\x90", Format::OtherCompression),
    (0, b"hsqs", Format::DiskImage),
    // An Apptainer or Singularity container.
    (32, b"SIF_MAGIC\0", Format::DiskImage),
    (1024, b"\xe2\xe1\xf5\xe0", Format::DiskImage),
    (0x8000, b"\x01CD001\x01", Format::DiskImage),
];
/// What makeself and conda's constructor write at the top of their scripts.
const INSTALLER_MARKS: [&[u8]; 2] =
    [b"# This script was generated using Makeself", b"# Created by constructor"];
/// What follows the last line of a script that unpacks itself: gzip, xz, zstd or zip.
const PAYLOAD_MAGICS: [&[u8]; 4] =
    [b"\x1f\x8b\x08", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"PK\x03\x04"];
/// The class of a Windows Installer package, among the files of Microsoft's compound format.
const MSI_CLASS: &[u8] = b"\x84\x10\x0c\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";
const COMPOUND_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub(super) fn format_of(head: &[u8]) -> Option<Format> {
    let has = |text: &[u8]| memmem::find(head, text).is_some();
    for &(offset, magic, format) in MAGICS {
        if head.get(offset..).is_some_and(|rest| rest.starts_with(magic)) {
            return Some(format);
        }
    }
    if head.starts_with(SQLITE_MAGIC) && has(b"kern_db") {
        Some(Format::MiopenDatabase)
    } else if head.starts_with(COMPOUND_MAGIC) && has(MSI_CLASS) {
        Some(Format::Cabinet)
    } else if head.starts_with(b"#!") && is_installer(head) {
        Some(Format::SelfExtracting)
    } else if is_old_cpio(head) {
        Some(Format::OtherArchive)
    } else {
        is_lzma(head).then_some(Format::OtherCompression)
    }
}

fn is_installer(script: &[u8]) -> bool {
    let top = &script[..script.len().min(128)];
    let starts_payload =
        |at: usize| PAYLOAD_MAGICS.iter().any(|magic| script[at + 1..].starts_with(magic));
    INSTALLER_MARKS.iter().any(|mark| memmem::find(top, mark).is_some())
        || memchr::memchr_iter(b'\n', script).any(starts_payload)
}

/// Whether a longer look could still show one of these formats.
pub(super) fn may_show_later(head: &[u8]) -> bool {
    // An ISO image starts with zeros, or with a boot record.
    head.starts_with(&[0; 512])
        || le::<2>(head, 510) == Some(0xaa55)
        || head.starts_with(SQLITE_MAGIC)
        || head.starts_with(COMPOUND_MAGIC)
}

/// With a header of octal digits, or a binary one that a name and its NUL follow.
fn is_old_cpio(head: &[u8]) -> bool {
    if head.starts_with(b"070707") {
        return head.get(..76).is_some_and(|header| header.iter().all(u8::is_ascii_digit));
    }
    let name_bytes = || Some(memchr::memchr(0, head.get(26..)?)? as u64 + 1);
    head.starts_with(b"\xc7\x71")
        && le::<2>(head, 20).is_some_and(|len| len > 1 && Some(len) == name_bytes())
}

/// It has no magic: ask for the usual properties, dictionary and size, and the coder's first byte.
fn is_lzma(head: &[u8]) -> bool {
    head.starts_with(b"\x5d\0\0")
        && le::<4>(head, 1).is_some_and(u64::is_power_of_two)
        && matches!(le::<8>(head, 5), Some(u64::MAX | 1..0x100_0000_0000))
        && head.get(13) == Some(&0)
}

impl Format {
    /// For something that was not opened, how to have its code read.
    pub(crate) fn way_to_read(self) -> Option<&'static str> {
        Some(match self {
            Self::MiopenDatabase => {
                "its table kern_db holds code objects; export them with sqlite3"
            }
            Self::Encrypted
            | Self::OtherZipMethod
            | Self::SevenZip
            | Self::Rar
            | Self::Cabinet
            | Self::OtherArchive
            | Self::OtherCompression
            | Self::DiskImage
            | Self::SelfExtracting => "unpack it first",
            Self::DanglingLink => "restore what it leads to",
            Self::PassedHardLink => "name the archive, so that it can be read twice",
            _ if self.is_package() => "turn on isa-info's feature `packages`, or unpack it first",
            _ => return None,
        })
    }
}
