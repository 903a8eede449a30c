//! What follows from a record's fields.

use super::launch::own_vgprs;
use super::{KernelRecord, SizeSource};
use crate::code_object::{Demangled, demangle};
use crate::isa::{Agprs, Target};
use crate::occupancy::Limiter;
use crate::text::Tone;

impl KernelRecord {
    /// The name for people.
    pub fn demangled(&self) -> Demangled {
        demangle(&self.name)
    }

    pub(crate) fn compiled_for(&self) -> Target {
        Target::new(self.target, self.elf_machine)
    }

    /// The target ID, or a stand-in such as `unknown-0x7e`.
    pub fn target_label(&self) -> String {
        self.compiled_for().to_string()
    }

    /// VGPRs as the compiler's remarks count them, without the AGPRs.
    pub fn vgprs(&self) -> Option<u32> {
        let count = self.vgpr_count?;
        Some(
            self.target.map_or(count, |target| own_vgprs(target.processor, count, self.agpr_count)),
        )
    }

    /// Whether [`Self::vgprs`] is only an upper bound, as the metadata folds the two counts into one.
    pub fn vgprs_are_a_bound(&self) -> bool {
        let is_separate =
            self.target.is_some_and(|target| target.processor.agprs == Agprs::Separate);
        self.has_agprs() && (!is_separate || self.vgpr_count == self.agpr_count)
    }

    /// Static LDS with any that is known to be added at launch.
    pub fn total_lds_bytes(&self) -> Option<u32> {
        Some(self.lds_bytes?.saturating_add(self.dynamic_lds_bytes.unwrap_or(0)))
    }

    /// What limits the occupancy, in words. Padding is named only where it costs waves, and
    /// nothing beside the wave slots, which no change to a kernel can lift.
    pub fn limited_by(&self) -> String {
        match self.causes {
            _ if self.launch_error.is_some() => "cannot launch".into(),
            None => "unknown".into(),
            Some(causes) if causes.is_empty() => "padding".into(),
            Some(causes) if causes.contains(Limiter::WaveSlots) => {
                Limiter::WaveSlots.label().into()
            }
            Some(causes) => causes.to_string(),
        }
    }

    pub(crate) fn has_agprs(&self) -> bool {
        matches!(self.agpr_count, Some(1..))
    }

    pub(crate) fn spills_vgprs(&self) -> bool {
        matches!(self.vgpr_spills, Some(1..))
    }

    pub(crate) fn spills_sgprs(&self) -> bool {
        matches!(self.sgpr_spills, Some(1..))
    }

    pub(crate) fn uses_scratch(&self) -> bool {
        matches!(self.scratch_bytes, Some(1..))
    }

    pub(crate) fn has_dynamic_stack(&self) -> bool {
        self.uses_dynamic_stack == Some(true)
    }

    pub(crate) fn has_assumed_size(&self) -> bool {
        self.workgroup_size_source == SizeSource::Assumed
    }

    /// The resident waves and the wave slots of a SIMD.
    pub(crate) fn waves_and_slots(&self) -> Option<(u32, u32)> {
        self.waves_per_simd.zip(self.max_waves_per_simd)
    }

    pub(crate) fn leaves_slots_empty(&self) -> bool {
        self.waves_and_slots().is_some_and(|(waves, slots)| waves < slots)
    }

    pub(crate) fn waves_tone(&self) -> Tone {
        match self.waves_and_slots() {
            None => Tone::Faint,
            Some((0, _)) => Tone::Bad,
            Some((waves, slots)) if waves == slots => Tone::Good,
            Some((waves, slots)) if waves <= slots / 4 => Tone::Warning,
            Some(_) => Tone::Plain,
        }
    }
}
