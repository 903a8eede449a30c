//! Orders in which to list kernels.

use std::cmp::Ordering;

use super::KernelRecord;

/// What to sort kernels by. Figures put the worst first, and unknown ones last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Order {
    /// Those that cannot launch, then by VGPR spills, then by the share of wave slots filled.
    Attention,
    /// Waves per SIMD.
    Waves,
    /// VGPRs and AGPRs together.
    Vgprs,
    /// SGPRs.
    Sgprs,
    /// VGPR spills, then SGPR spills.
    Spills,
    /// Scratch memory.
    Scratch,
    /// Static and dynamic LDS.
    Lds,
    /// Machine code.
    Code,
    /// The demangled name.
    Name,
    /// The target.
    Target,
}

impl Order {
    /// Sorts `records`; equal ones keep their order.
    pub fn sort(self, records: &mut [KernelRecord]) {
        match self {
            Self::Name => records.sort_by_cached_key(|record| record.demangled().name().to_owned()),
            Self::Target => {
                records.sort_by_cached_key(|record| (record.target.is_none(), record.target))
            }
            _ => records.sort_by_cached_key(|record| std::cmp::Reverse(self.badness(record))),
        }
    }

    /// Compares by a figure; names and targets count as equal.
    pub fn compare(self, a: &KernelRecord, b: &KernelRecord) -> Ordering {
        self.badness(b).cmp(&self.badness(a))
    }

    fn badness(self, record: &KernelRecord) -> [Option<u64>; 3] {
        let wide = |figure: Option<u32>| figure.map(u64::from);
        let only = |figure| [wide(figure), None, None];
        match self {
            Self::Attention => {
                let slots = record.waves_per_simd.zip(record.max_waves_per_simd);
                let empty_share = slots.map(|(waves, slots)| 1000 - 1000 * waves / slots);
                [
                    Some(record.launch_error.is_some().into()),
                    wide(record.vgpr_spills.or(Some(0))),
                    wide(empty_share),
                ]
            }
            Self::Waves => only(record.waves_per_simd.map(|waves| u32::MAX - waves)),
            Self::Vgprs => only(record.vgpr_count),
            Self::Sgprs => only(record.sgpr_count),
            Self::Spills => [wide(record.vgpr_spills), wide(record.sgpr_spills), None],
            Self::Scratch => only(record.scratch_bytes),
            Self::Lds => only(record.total_lds_bytes()),
            Self::Code => [record.code_bytes, None, None],
            Self::Name | Self::Target => [None; 3],
        }
    }
}
