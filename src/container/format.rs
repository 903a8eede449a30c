//! Recognising a format by its first bytes.

use serde::Serialize;

use super::{offload, source, vendor, zstd_frames};
use crate::bytes::le;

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
    (b"\0\0\xff\xff\x02\0\x64\x86", Format::Coff),
];

impl Format {
    pub(super) fn of(head: &[u8]) -> Self {
        if head.starts_with(b"\x7fELF") {
            return match (le::<2>(head, 18), head.get(7)) {
                (Some(EM_AMDGPU), Some(64)) => Self::CodeObject,
                (Some(EM_AMDGPU), Some(65)) => Self::Pal,
                (Some(EM_AMDGPU), Some(66)) => Self::Mesa,
                (Some(EM_AMDGPU), _) => Self::OtherAmdgpu,
                (Some(EM_CUDA), _) => Self::Nvidia,
                (Some(EM_INTELGT), _) => Self::Intel,
                _ => Self::Elf,
            };
        }
        // First, since a tar file starts with a member's name, which can be any magic.
        if head
            .get(257..)
            .is_some_and(|rest| rest.starts_with(b"ustar\0") || rest.starts_with(b"ustar  \0"))
        {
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
            .or_else(|| windows_format(head))
            .or_else(|| source::text_format(head))
            .unwrap_or(Self::Unknown)
    }

    /// Whether clang can lower it to machine code.
    pub(crate) fn is_compilable(self) -> bool {
        matches!(self, Self::LlvmIr | Self::Bitcode | Self::Assembly)
    }

    pub(super) fn is_compressed(self) -> bool {
        matches!(
            self,
            Self::CompressedBundle | Self::Kpack | Self::Zip | Self::Gzip | Self::Xz | Self::Zstd
        )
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
