//! Recognising a format by its first bytes.

use serde::Serialize;

use super::{offload, source, unread, vendor, zstd_frames};
use crate::bytes::{Cursor, Result, le};

/// Enough to recognise almost any binary format, and text as compilers write it.
pub(super) const SNIFF_BYTES: usize = 4096;

const EM_CUDA: u64 = 190;
const EM_INTELGT: u64 = 205;
const EM_AMDGPU: u64 = 224;
/// x86, x86-64 and Arm64.
const COFF_MACHINES: [u64; 3] = [0x14c, 0x8664, 0xaa64];

/// Defines [`Format`], where a variant's display name is its documentation too.
macro_rules! formats {
    ($($variant:ident: $name:literal,)*) => {
        /// What a file, or a part of one, turned out to be.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = $name] #[strum(to_string = $name)] $variant,)*
        }
    };
}

formats! {
    CodeObject: "code object",
    OffloadFile: "offload file",
    Bundle: "bundle",
    CompressedBundle: "compressed bundle",
    TextBundle: "text bundle",
    OffloadBinary: "offload binary",
    Elf: "host ELF file",
    Coff: "COFF object",
    Pe: "PE image",
    Section: "section",
    Embedded: "code kept as data",
    Archive: "archive",
    ThinArchive: "thin archive",
    Kpack: "kpack archive",
    KpackBundle: "kpack bundle",
    Zip: "zip archive",
    Tar: "tar archive",
    Gzip: "gzip stream",
    Xz: "xz stream",
    Zstd: "zstd stream",
    Bzip2: "bzip2 stream",
    Rpm: "RPM package",
    Cpio: "cpio archive",
    Aks2: "AOTriton kernel pack",
    LlvmIr: "LLVM IR",
    Bitcode: "LLVM bitcode",
    HostBitcode: "host bitcode with embedded device code",
    Assembly: "assembly",
    Spirv: "SPIR-V",
    DebugFile: "debug file",
    Pal: "PAL graphics object",
    Mesa: "Mesa object",
    OtherAmdgpu: "AMD GPU object for no HSA runtime",
    Nvidia: "NVIDIA GPU code",
    Intel: "Intel GPU code",
    OtherSpirv: "SPIR-V for another runtime than HIP",
    Xclbin: "Xilinx xclbin FPGA image",
    Aocx: "Intel aocx FPGA image",
    MiopenDatabase: "MIOpen kernel database",
    Encrypted: "encrypted zip member",
    OtherZipMethod: "zip member with an unusual compression",
    SevenZip: "7z archive",
    Rar: "RAR archive",
    Cabinet: "Windows cabinet or installer",
    OtherArchive: "archive of an unusual kind",
    OtherCompression: "LZ4, LZMA, lzip, lzop or compress stream",
    DiskImage: "file system image",
    SelfExtracting: "self-extracting archive",
    DanglingLink: "dangling symbolic link",
    PassedHardLink: "hard link to an earlier member of a pipe",
    Unknown: "unknown data",
}

const MAGICS: &[(&[u8], Format)] = &[
    (b"!<arch>\n", Format::Archive),
    (b"!<thin>\n", Format::ThinArchive),
    (b"KPAK", Format::Kpack),
    (b"BC\xc0\xde", Format::Bitcode),
    (b"\x50\xed\x55\xba", Format::Nvidia),
    (b"xclbin2\0", Format::Xclbin),
    (b"PK\x03\x04", Format::Zip),
    (b"PK\x05\x06", Format::Zip),
    (b"\x1f\x8b\x08", Format::Gzip),
    (b"\xfd7zXZ\0", Format::Xz),
    (b"\x28\xb5\x2f\xfd", Format::Zstd),
    (b"\xed\xab\xee\xdb", Format::Rpm),
    (b"AKS2", Format::Aks2),
    (b"\0\0\xff\xff\x02\0\x64\x86", Format::Coff),
];

impl Format {
    /// What starts at `cursor`, which does not move.
    pub(super) fn at(cursor: &mut Cursor<'_>) -> Result<Self> {
        let head = cursor.peek(SNIFF_BYTES)?;
        match Self::of(head) {
            Self::Unknown if unread::may_show_later(head) => {
                Ok(Self::of(cursor.peek(unread::SNIFF_BYTES)?))
            }
            format => Ok(format),
        }
    }

    pub(super) fn of(head: &[u8]) -> Self {
        if head.starts_with(b"\x7fELF") {
            return match (le::<2>(head, 18), head.get(7)) {
                (Some(EM_AMDGPU), Some(64)) => Self::CodeObject,
                (Some(EM_AMDGPU), Some(65)) => Self::Pal,
                (Some(EM_AMDGPU), Some(66)) => Self::Mesa,
                (Some(EM_AMDGPU), _) => Self::OtherAmdgpu,
                (Some(EM_CUDA), _) => Self::Nvidia,
                (Some(EM_INTELGT), _) => Self::Intel,
                // An AppImage, whose files follow its launcher.
                _ if le::<3>(head, 8) == Some(0x02_4941) => Self::SelfExtracting,
                _ => Self::Elf,
            };
        }
        // First, since a tar file starts with a member's name, which can be any magic.
        if is_tar(head) {
            return Self::Tar;
        }
        if offload::format_of(head).is_some() {
            return Self::OffloadFile;
        }
        if head.starts_with(b"\x03\x02\x23\x07") {
            return vendor::spirv_format(head);
        }
        if zstd_frames::is_skippable(head) {
            return Self::Zstd;
        }
        let by_magic =
            MAGICS.iter().find(|(magic, _)| head.starts_with(magic)).map(|&(_, format)| format);
        by_magic
            .or_else(|| package_format(head))
            .or_else(|| unread::format_of(head))
            .or_else(|| windows_format(head))
            .or_else(|| source::text_format(head))
            .unwrap_or(Self::Unknown)
    }

    /// Whether clang can lower it to machine code.
    pub(crate) fn is_compilable(self) -> bool {
        matches!(self, Self::LlvmIr | Self::Bitcode | Self::Assembly)
    }

    /// Whether it is read only with the feature `packages`.
    pub(super) fn is_package(self) -> bool {
        use Format::{Aks2, Bzip2, Cpio, Gzip, Rpm, Tar, Xz, Zip, Zstd};
        matches!(self, Zip | Tar | Gzip | Xz | Zstd | Bzip2 | Rpm | Cpio | Aks2)
    }

    pub(super) fn is_compressed(self) -> bool {
        use Format::{Aks2, Bzip2, CompressedBundle, Gzip, Kpack, Xz, Zip, Zstd};
        matches!(self, CompressedBundle | Kpack | Zip | Gzip | Xz | Zstd | Bzip2 | Aks2)
    }
}

fn is_tar(head: &[u8]) -> bool {
    let magic = head.get(257..).unwrap_or_default();
    if magic.starts_with(b"ustar\0") || magic.starts_with(b"ustar  \0") {
        return true;
    }
    let Some(header) = head.get(..512) else { return false };
    // The oldest flavour has no magic, only a checksum in which its own field counts as spaces.
    let field = str::from_utf8(&header[148..156]).unwrap_or_default();
    let stated = u32::from_str_radix(field.trim_matches([' ', '\0']), 8).ok();
    let sum = |bytes: &[u8]| bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>();
    stated.is_some_and(|stated| stated == sum(&header[..148]) + 8 * 32 + sum(&header[156..]))
}

/// Those whose magic could start a text too, or comes after a line of it.
fn package_format(head: &[u8]) -> Option<Format> {
    let is_hex =
        |len| head.get(6..len).is_some_and(|fields| fields.iter().all(u8::is_ascii_hexdigit));
    match head {
        [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] => (rest.starts_with(b"1AY&SY")
            || rest.starts_with(b"\x17rE8P\x90"))
        .then_some(Format::Bzip2),
        [b'0', b'7', b'0', b'7', b'0', b'1' | b'2', ..] if is_hex(110) => Some(Format::Cpio),
        [b'0', b'7', b'0', b'7', b'0', b'X', ..] if is_hex(14) => Some(Format::Cpio),
        // A Python application.
        [b'#', b'!', ..] => head[memchr::memchr(b'\n', head)? + 1..]
            .starts_with(b"PK\x03\x04")
            .then_some(Format::Zip),
        _ => None,
    }
}

fn windows_format(head: &[u8]) -> Option<Format> {
    if head.starts_with(b"MZ") {
        return head
            .get(le::<4>(head, 60)? as usize..)?
            .starts_with(b"PE\0\0")
            .then_some(Format::Pe);
    }
    // An object has no magic: ask for a known machine, no optional header and a named section.
    let is_coff = COFF_MACHINES.contains(&le::<2>(head, 0)?)
        && le::<2>(head, 2)? > 0
        && le::<2>(head, 16)? == 0;
    (is_coff && matches!(head.get(20)?, b'.' | b'/' | b'_')).then_some(Format::Coff)
}
