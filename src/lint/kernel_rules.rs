//! The rules that judge one kernel. Testing is apart from wording, since most kernels need none.

use super::Rule;
use super::finding::Objection;
use crate::code_object::Kernel;
use crate::occupancy::Occupancy;
use crate::scan::{KernelRecord, SizeSource};
use crate::text::count;
use crate::units::exact_bytes;

/// The bound that HIP gives a kernel which states none.
const DEFAULT_BOUND: u32 = 1024;

/// The rules that [`Subject::breaks`] knows.
pub(super) const RULES: [Rule; 9] = [
    Rule::CannotLaunch,
    Rule::VgprSpill,
    Rule::Hostcall,
    Rule::DynamicStack,
    Rule::Scratch,
    Rule::DefaultLaunchBound,
    Rule::LowOccupancy,
    Rule::SgprSpill,
    Rule::BoundDoesNotFit,
];

/// A kernel of the build or of the baseline.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub kernel: &'a Kernel,
    pub record: &'a KernelRecord,
}

impl Subject<'_> {
    pub fn breaks(&self, rule: Rule, low_occupancy_below: Option<u32>) -> bool {
        let record = self.record;
        match rule {
            Rule::CannotLaunch => self.cannot_launch(),
            Rule::VgprSpill => record.vgpr_spills > Some(0),
            Rule::Hostcall => self.kernel.uses_hostcall,
            Rule::DynamicStack => self.has_dynamic_stack(),
            Rule::Scratch => record.scratch_bytes > Some(0) && record.vgpr_spills <= Some(0),
            Rule::DefaultLaunchBound => self.has_default_bound(),
            Rule::LowOccupancy => {
                let half = record.max_waves_per_simd.map(|slots| slots.div_ceil(2));
                let figures = record.waves_per_simd.zip(low_occupancy_below.or(half));
                figures.is_some_and(|(waves, threshold)| (1..threshold).contains(&waves))
            }
            Rule::SgprSpill => record.sgpr_spills > Some(0),
            Rule::BoundDoesNotFit => self.size_below_bound().is_some() && !self.cannot_launch(),
            _ => false,
        }
    }

    pub fn has_dynamic_stack(&self) -> bool {
        self.kernel.uses_dynamic_stack == Some(true)
    }

    fn has_default_bound(&self) -> bool {
        self.record.max_workgroup_size == Some(DEFAULT_BOUND)
            && self.record.workgroup_size_source != SizeSource::Required
    }

    fn largest_size(&self) -> Option<u32> {
        self.record.occupancy.as_ref()?.largest_workgroup_size()
    }

    fn cannot_launch(&self) -> bool {
        let is_stated = self.record.workgroup_size_source < SizeSource::Bound;
        self.record.launch_error.is_some() && (is_stated || self.largest_size().is_none())
    }

    /// The largest size that fits, if the kernel accepts a larger one.
    fn size_below_bound(&self) -> Option<u32> {
        let limit = self.record.target?.processor.max_workgroup_size;
        let bound = self.record.max_workgroup_size?.min(limit);
        let is_free = self.record.workgroup_size_source != SizeSource::Required;
        self.largest_size().filter(|&largest| is_free && largest < bound)
    }

    /// The words for a rule that it [`Self::breaks`].
    pub fn objection(&self, rule: Rule) -> Objection {
        let record = self.record;
        let scratch = record.scratch_bytes.map_or("an unknown amount".into(), exact_bytes);
        match rule {
            Rule::CannotLaunch => {
                let fits = record.occupancy.and_then(|occupancy| occupancy.what_fits_text());
                Objection::new(
                    record.launch_error.clone().unwrap_or_default(),
                    fits.unwrap_or("rebuild it for this processor, within its limits".into()),
                )
            }
            Rule::VgprSpill => {
                let spills = record.vgpr_spills.unwrap_or_default();
                let help = match self.has_default_bound() {
                    true => {
                        "the default launch bound of 1024 caps its registers: state the real size with __launch_bounds__, or use smaller tiles or less unrolling"
                    }
                    false => "use a tighter __launch_bounds__, smaller tiles or less unrolling",
                };
                let used =
                    record.vgpr_count.map_or(String::new(), |n| format!(" beyond {n} in use"));
                let spilled = count(spills, "VGPR");
                let message =
                    format!("spills {spilled}{used}, with {scratch} of scratch per work-item");
                Objection::new(message, help).weighing(spills)
            }
            Rule::Hostcall => Objection::new(
                "takes a hostcall buffer, which needs PCIe atomics even if the kernel never prints",
                "remove printf and assert from device code, and optimise both the compile and the link step",
            ),
            Rule::DynamicStack => Objection::new(
                format!("uses a dynamic stack, so its {scratch} of scratch is only a lower bound"),
                "remove recursion and indirect calls, or raise hipLimitStackSize from its 1024 bytes per work-item",
            ),
            Rule::Scratch => Objection::new(
                format!("uses {scratch} of scratch per work-item without spilling"),
                "index private arrays with constants, or move them to LDS",
            )
            .weighing(record.scratch_bytes.unwrap_or_default()),
            Rule::DefaultLaunchBound => Objection::new(
                format!("compiled for up to {DEFAULT_BOUND} work-items"),
                "state the largest size that is launched with __launch_bounds__",
            ),
            Rule::LowOccupancy => {
                let result = record.occupancy.map(|occupancy| occupancy.result_text());
                let message = format!("{} {}", result.unwrap_or_default(), launch_text(record));
                let empty = record.occupancy.map_or(0.0, |occupancy| 1.0 - occupancy.fraction());
                Objection::new(message, more_waves_text(record)).weighing((empty * 100.0) as u32)
            }
            Rule::SgprSpill => {
                let spills = record.sgpr_spills.unwrap_or_default();
                let message = format!("spills {}", count(spills, "SGPR"));
                Objection::new(message, "keep fewer uniform values alive").weighing(spills)
            }
            _ => {
                let (bound, fits) = (record.max_workgroup_size, self.size_below_bound());
                let (bound, fits) = bound.zip(fits).unwrap_or_default();
                let registers = record.occupancy.as_ref().map_or(0, Occupancy::vector_registers);
                Objection::new(
                    format!(
                        "accepts {bound} work-items, but with {registers} VGPRs only {fits} fit"
                    ),
                    format!("declare __launch_bounds__({fits}), or use fewer registers"),
                )
                .weighing(bound - fits)
            }
        }
    }
}

/// The launch that a kernel's occupancy is for: `at an assumed 256 work-items`.
pub(super) fn launch_text(record: &KernelRecord) -> String {
    let assumed = record.workgroup_size_source == SizeSource::Assumed;
    format!("at {}{} work-items", if assumed { "an assumed " } else { "" }, record.workgroup_size)
}

/// What would bring the next wave.
pub(super) fn more_waves_text(record: &KernelRecord) -> String {
    let advice = record.occupancy.and_then(|occupancy| {
        let step = occupancy.what_fits_text().or_else(|| occupancy.next_step_text());
        step.or_else(|| occupancy.best_size_text())
    });
    advice.unwrap_or_else(|| "saving registers or LDS brings no further wave".into())
}
