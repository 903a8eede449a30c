//! The figures that a comparison reports, and which way is worse.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;
use strum::VariantArray;

use crate::code_object::Kernel;
use crate::scan::KernelRecord;
use crate::text::thousands;
use crate::units::exact_bytes;

/// One figure of a kernel, the most telling first. Each has the name of a record's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, VariantArray)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Figure {
    /// Waves at the stated or assumed size.
    WavesPerSimd,
    /// Waves at the best size.
    BestWavesPerSimd,
    /// Spilled VGPRs.
    VgprSpills,
    /// Scratch memory per work-item.
    ScratchBytes,
    /// Spilled SGPRs.
    SgprSpills,
    /// VGPRs without the AGPRs.
    Vgprs,
    /// AGPRs.
    AgprCount,
    /// SGPRs.
    SgprCount,
    /// Static LDS.
    LdsBytes,
    /// LDS added at launch.
    DynamicLdsBytes,
    /// The size that the occupancy is for.
    WorkgroupSize,
    /// The kernel's bound.
    MaxWorkgroupSize,
    /// Lanes per wave.
    WaveSize,
    /// 1 if it takes a hostcall buffer.
    UsesHostcall,
    /// 1 if its stack's size is unknown.
    UsesDynamicStack,
    /// Vector registers that the descriptor asks for.
    AllocatedVgprs,
    /// SGPRs that the descriptor asks for.
    AllocatedSgprs,
    /// Machine code.
    CodeBytes,
}

impl Figure {
    /// Its value for a kernel with this record, if known.
    pub fn of(self, kernel: &Kernel, record: &KernelRecord) -> Option<u64> {
        let value = match self {
            Self::WavesPerSimd => record.waves_per_simd,
            Self::BestWavesPerSimd => record.best_waves_per_simd,
            Self::VgprSpills => record.vgpr_spills,
            Self::ScratchBytes => record.scratch_bytes,
            Self::SgprSpills => record.sgpr_spills,
            Self::Vgprs => record.vgprs(),
            Self::AgprCount => record.agpr_count,
            Self::SgprCount => record.sgpr_count,
            Self::LdsBytes => record.lds_bytes,
            Self::DynamicLdsBytes => record.dynamic_lds_bytes,
            Self::WorkgroupSize => Some(record.workgroup_size),
            Self::MaxWorkgroupSize => record.max_workgroup_size,
            Self::WaveSize => record.wave_size.map(u32::from),
            Self::UsesHostcall => Some(kernel.uses_hostcall.into()),
            Self::UsesDynamicStack => kernel.uses_dynamic_stack.map(u32::from),
            Self::AllocatedVgprs => record.allocated_vgprs,
            Self::AllocatedSgprs => record.allocated_sgprs,
            Self::CodeBytes => return record.code_bytes,
        };
        value.map(u64::from)
    }

    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::WavesPerSimd => "waves",
            Self::BestWavesPerSimd => "waves at best",
            Self::VgprSpills => "VGPR spills",
            Self::ScratchBytes => "scratch",
            Self::SgprSpills => "SGPR spills",
            Self::Vgprs => "VGPRs",
            Self::AgprCount => "AGPRs",
            Self::SgprCount => "SGPRs",
            Self::LdsBytes => "LDS",
            Self::DynamicLdsBytes => "dynamic LDS",
            Self::WorkgroupSize => "work-group",
            Self::MaxWorkgroupSize => "bound",
            Self::WaveSize => "wave size",
            Self::UsesHostcall => "hostcall",
            Self::UsesDynamicStack => "dynamic stack",
            Self::AllocatedVgprs => "allocated VGPRs",
            Self::AllocatedSgprs => "allocated SGPRs",
            Self::CodeBytes => "code",
        }
    }

    /// `value` with its unit, never rounded.
    pub fn show(self, value: Option<u64>) -> String {
        let Some(value) = value else { return "unknown".into() };
        match self {
            Self::ScratchBytes | Self::LdsBytes | Self::DynamicLdsBytes | Self::CodeBytes => {
                value.try_into().map_or_else(|_| format!("{} B", thousands(value)), exact_bytes)
            }
            Self::UsesHostcall | Self::UsesDynamicStack => {
                if value == 0 { "no" } else { "yes" }.into()
            }
            _ => value.to_string(),
        }
    }
}

/// A figure that differs between two builds. It displays as `waves 8 -> 4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Delta {
    /// Which figure.
    pub figure: Figure,
    /// Its old value, if known.
    pub before: Option<u64>,
    /// Its new value, if known.
    pub after: Option<u64>,
}

impl Delta {
    /// Whether it is fewer waves, or more spills or scratch. An unknown is neither more nor less.
    pub fn is_regression(&self) -> bool {
        self.cost() == Some(Ordering::Greater)
    }

    /// Whether it is the reverse of a regression.
    pub fn is_improvement(&self) -> bool {
        self.cost() == Some(Ordering::Less)
    }

    fn cost(&self) -> Option<Ordering> {
        let growth = self.after?.cmp(&self.before?);
        match self.figure {
            Figure::WavesPerSimd | Figure::BestWavesPerSimd => Some(growth.reverse()),
            Figure::VgprSpills | Figure::SgprSpills | Figure::ScratchBytes => Some(growth),
            _ => None,
        }
    }

    /// The figures that differ. Waves at best are left out where they only repeat the waves.
    pub(super) fn between(before: &super::Entry, after: &super::Entry) -> Vec<Self> {
        // Where one side is generic code, both are judged on the other's chip.
        let chips = [before, after].map(|entry| entry.target().map(|target| target.processor));
        let processor = chips.into_iter().flatten().find(|chip| !chip.is_generic);
        let [old, new] = [before, after].map(|entry| {
            entry.record_for(crate::scan::LaunchOptions { processor, ..entry.launch })
        });
        let repeats = |record: &KernelRecord| record.best_waves_per_simd == record.waves_per_simd;
        let figures = Figure::VARIANTS.iter().filter(|&&figure| {
            figure != Figure::BestWavesPerSimd || !(repeats(&old) && repeats(&new))
        });
        let deltas = figures.map(|&figure| Self {
            figure,
            before: figure.of(&before.kernel, &old),
            after: figure.of(&after.kernel, &new),
        });
        deltas.filter(|delta| delta.before != delta.after).collect()
    }
}

impl fmt::Display for Delta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figure = self.figure;
        write!(f, "{} {} -> {}", figure.label(), figure.show(self.before), figure.show(self.after))
    }
}
