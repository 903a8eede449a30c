//! The kernel descriptor: what the hardware is told to allocate.

use std::borrow::Cow;

use serde::Serialize;

use super::{CodeObject, Kernel};
use crate::bytes::{Region, Result, le};
use crate::isa::{Agprs, WaveSize};

/// A decoded kernel descriptor, or the `amd_kernel_code_t` of code object v2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Descriptor {
    /// Static LDS per work-group.
    pub lds_bytes: u32,
    /// Scratch memory per work-item.
    pub scratch_bytes: u32,
    /// The size of the argument buffer; older compilers write 0.
    pub kernarg_bytes: u32,
    /// Vector registers, AGPRs included; null for an unknown processor.
    pub allocated_vgprs: Option<u32>,
    /// Scalar registers, before gfx10.
    pub allocated_sgprs: Option<u32>,
    /// The register at which the AGPRs start, in a unified file.
    pub agpr_offset: Option<u32>,
    /// The wave size; null for an unknown processor.
    pub wave_size: Option<WaveSize>,
    /// Whether work-groups spread over a WGP, on processors that have them.
    pub wgp_mode: Option<bool>,
    /// Whether a work-group's waves may run on several CUs, where AGPRs are unified.
    pub threadgroup_split: Option<bool>,
    /// Whether scratch memory is set up.
    pub scratch_enabled: bool,
    /// Whether the stack's size is unknown at compile time.
    pub dynamic_stack: bool,
    /// SGPRs that are filled at launch.
    pub user_sgprs: u32,
    /// Arguments loaded into SGPRs at launch, in 4-byte words.
    pub kernarg_preload_words: u32,
    /// The raw `COMPUTE_PGM_RSRC1`.
    pub rsrc1: u32,
    /// The raw `COMPUTE_PGM_RSRC2`.
    pub rsrc2: u32,
    /// The raw `COMPUTE_PGM_RSRC3`, from code object v3.
    pub rsrc3: Option<u32>,
    /// Whether `s[0:3]` start as a buffer descriptor of scratch memory.
    #[serde(skip)]
    pub(crate) has_scratch_buffer: bool,
}

impl Descriptor {
    /// The bytes that a descriptor takes in a code object of this version.
    pub(super) fn size(version: u8) -> u64 {
        if version == 2 { 256 } else { 64 }
    }

    fn decode(bytes: &[u8], object: &CodeObject) -> Option<Self> {
        let (version, processor) = (object.version, object.target.processor());
        let word = |offset| le::<4>(bytes, offset).map(|word| word as u32);
        let bit = |word: u32, index: u32| word >> index & 1 == 1;
        let (rsrc1, rsrc2, properties) = (word(48)?, word(52)?, word(56)?);
        let is_v2 = version == 2;
        let [lds_bytes, scratch_bytes, kernarg_bytes] =
            if is_v2 { [64, 60, 72] } else { [0, 4, 8] }.map(word);
        let rsrc3 = word(44).filter(|_| !is_v2);
        let says_wave32 = if is_v2 { *bytes.get(103)? == 5 } else { bit(properties, 10) };
        let wave_size = processor.map(|processor| match processor.wave_sizes {
            [only] => *only,
            _ if says_wave32 => WaveSize::Wave32,
            _ => WaveSize::Wave64,
        });
        let file = processor.zip(wave_size).and_then(|(processor, size)| processor.vgpr_file(size));
        let unified =
            rsrc3.filter(|_| processor.is_some_and(|processor| processor.agprs == Agprs::Unified));
        let user_sgpr_bits = processor.map_or(5, |processor| processor.user_sgpr_count_bits);
        Some(Self {
            lds_bytes: lds_bytes?,
            scratch_bytes: scratch_bytes?,
            kernarg_bytes: kernarg_bytes?,
            allocated_vgprs: file.map(|file| ((rsrc1 & 63) + 1) * file.encoding_unit),
            // From gfx10 the field means nothing, though compilers leave values in it.
            allocated_sgprs: processor
                .and_then(|processor| processor.sgprs.total)
                .map(|_| ((rsrc1 >> 6 & 15) + 1) * 8),
            agpr_offset: unified.map(|rsrc3| ((rsrc3 & 63) + 1) * 4),
            wave_size,
            wgp_mode: processor.filter(|processor| processor.has_wgp_mode).map(|_| bit(rsrc1, 29)),
            threadgroup_split: unified.map(|rsrc3| bit(rsrc3, 16)),
            scratch_enabled: bit(rsrc2, 0),
            dynamic_stack: bit(properties, if is_v2 { 20 } else { 11 }),
            user_sgprs: rsrc2 >> 1 & ((1 << user_sgpr_bits) - 1),
            kernarg_preload_words: if is_v2 { 0 } else { properties >> 16 & 127 },
            rsrc1,
            rsrc2,
            rsrc3,
            has_scratch_buffer: bit(properties, 0),
        })
    }

    /// The hardware follows the descriptor, so it overrides the metadata.
    pub(super) fn apply_to(self, kernel: &mut Kernel, version: u8) {
        kernel.lds_bytes = Some(self.lds_bytes);
        kernel.scratch_bytes = Some(self.scratch_bytes);
        kernel.allocated_vgprs = self.allocated_vgprs;
        kernel.allocated_sgprs = self.allocated_sgprs;
        kernel.wave_size = self.wave_size.or(kernel.wave_size);
        kernel.wgp_mode = self.wgp_mode;
        // Versions 3 and 4 need not set the bit, so there a clear one proves nothing.
        if self.dynamic_stack || (kernel.uses_dynamic_stack.is_none() && !matches!(version, 3 | 4))
        {
            kernel.uses_dynamic_stack = Some(self.dynamic_stack);
        }
        if let Some(details) = &mut kernel.details {
            details.descriptor = Some(self);
        }
    }
}

/// Fetches a code object's descriptors, in one read if they lie close together.
pub(super) struct DescriptorReader<'a> {
    region: &'a Region,
    object: &'a CodeObject,
    /// The offset of the first, and the bytes from there to the end of the last.
    together: Option<(u64, Cow<'a, [u8]>)>,
}

impl<'a> DescriptorReader<'a> {
    const WHAT: &'static str = "a kernel descriptor";
    const CLOSE_BYTES: u64 = 256 << 10;

    pub fn new(
        region: &'a Region,
        object: &'a CodeObject,
        offsets: impl Iterator<Item = u64> + Clone,
    ) -> Result<Self> {
        let size = Descriptor::size(object.version);
        let start = offsets.clone().min().unwrap_or(0);
        let length = offsets.clone().max().map_or(0, |last| (last - start).saturating_add(size));
        let mut together = None;
        if length <= Self::CLOSE_BYTES.max(2 * size * offsets.count() as u64) {
            together = Some((start, region.read(start, length, Self::WHAT)?));
        }
        Ok(Self { region, object, together })
    }

    /// The descriptor at one of the offsets that this reader was made for.
    pub fn read(&self, offset: Option<u64>) -> Result<Option<Descriptor>> {
        let Some(offset) = offset else { return Ok(None) };
        let bytes = match &self.together {
            Some((start, all)) => all[(offset - start) as usize..].into(),
            None => self.region.read(offset, Descriptor::size(self.object.version), Self::WHAT)?,
        };
        Ok(Descriptor::decode(&bytes, self.object))
    }
}
