//! Whose GPU a piece of device code is for. Other vendors' code is never opened.

use super::Format;
use crate::bytes::le;

/// The format of a bundle entry that is for another vendor, going by its ID or triple.
pub(super) fn foreign_format(id: &str) -> Option<Format> {
    if is_amd(id) {
        None
    } else if id.contains("nvptx") {
        Some(Format::Nvidia)
    } else if id.starts_with("sycl-spir") || id.contains("-intel") || id.starts_with("sycl-fpga") {
        Some(Format::Intel)
    } else if id.contains("spir") {
        Some(Format::OtherSpirv)
    } else {
        None
    }
}

/// Whether an ID or triple is for an AMD GPU. Offloading to the CPU uses bundles too.
pub(super) fn is_amd(id: &str) -> bool {
    ["amdgcn", "amdgpu", "amdhsa", "gfx"].iter().any(|word| id.contains(word))
}

/// SPIR-V names no triple, but LLVM marks HIP's with a generator version of its own.
pub(super) fn spirv_format(head: &[u8]) -> Format {
    if le::<2>(head, 8) == Some(0xffff) { Format::Spirv } else { Format::OtherSpirv }
}

impl Format {
    /// Whether it is code for another vendor's device, which is never an error or a match.
    pub(crate) fn is_foreign(self) -> bool {
        matches!(self, Self::Nvidia | Self::Intel | Self::Aocx | Self::OtherSpirv)
    }
}
