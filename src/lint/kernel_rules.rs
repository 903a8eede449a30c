//! The rules that judge one kernel. Testing is apart from wording, since most kernels need none.

use super::finding::{Diagnostic, Wording};
use super::{Config, Rule};
use crate::kernels::{DEFAULT_BOUND, Figure};
use crate::occupancy::Occupancy;
use crate::scan::{KernelRecord, SizeSource};
use crate::text::count;
use crate::units::exact_bytes;

pub(super) struct KernelRule {
    pub rule: Rule,
    pub is_broken_by: Test,
    /// For a kernel that breaks it.
    pub describe: Describe,
    /// The figures with which its finding gets worse.
    pub costs: &'static [Figure],
}

type Test = fn(&KernelRecord, &Config) -> bool;
type Describe = fn(&KernelRecord) -> Diagnostic;

impl KernelRule {
    const fn new(rule: Rule, is_broken_by: Test, describe: Describe) -> Self {
        Self { rule, is_broken_by, describe, costs: &[] }
    }

    const fn costing(self, costs: &'static [Figure]) -> Self {
        Self { costs, ..self }
    }
}

pub(super) const KERNEL_RULES: &[KernelRule] = &[
    KernelRule::new(Rule::CannotLaunch, |k, _| cannot_launch(k), describe_failed_launch),
    KernelRule::new(Rule::VgprSpill, |k, _| k.spills_vgprs(), describe_vgpr_spill)
        .costing(&[Figure::VgprSpills, Figure::ScratchBytes]),
    KernelRule::new(Rule::Hostcall, |k, _| k.uses_hostcall, describe_hostcall),
    KernelRule::new(Rule::DynamicStack, |k, _| k.has_dynamic_stack(), describe_dynamic_stack),
    KernelRule::new(Rule::Scratch, |k, _| k.uses_scratch() && !k.spills_vgprs(), describe_scratch)
        .costing(&[Figure::ScratchBytes]),
    KernelRule::new(Rule::DefaultLaunchBound, |k, _| has_default_bound(k), describe_default_bound),
    KernelRule::new(Rule::LowOccupancy, has_low_occupancy, describe_low_occupancy),
    KernelRule::new(Rule::SgprSpill, |k, _| k.spills_sgprs(), describe_sgpr_spill)
        .costing(&[Figure::SgprSpills]),
    KernelRule::new(Rule::BoundDoesNotFit, |k, _| bound_does_not_fit(k), describe_large_bound),
];

fn has_default_bound(record: &KernelRecord) -> bool {
    record.max_workgroup_size == Some(DEFAULT_BOUND)
        && record.workgroup_size_source != SizeSource::Required
        && !record.is_triton
}

fn has_low_occupancy(record: &KernelRecord, config: &Config) -> bool {
    let Some((waves, slots)) = record.waves_and_slots() else { return false };
    (1..config.low_occupancy_below.unwrap_or(slots.div_ceil(2))).contains(&waves)
}

fn largest_size(record: &KernelRecord) -> Option<u32> {
    record.occupancy.as_ref()?.largest_workgroup_size()
}

fn cannot_launch(record: &KernelRecord) -> bool {
    record.launch_error.is_some()
        && (record.workgroup_size_source.is_stated() || largest_size(record).is_none())
}

fn bound_does_not_fit(record: &KernelRecord) -> bool {
    size_below_bound(record).is_some() && !cannot_launch(record)
}

/// The largest size that fits, if the kernel accepts a larger one.
fn size_below_bound(record: &KernelRecord) -> Option<u32> {
    let bound = record.max_workgroup_size?.min(record.target?.processor.max_workgroup_size);
    let is_free = record.workgroup_size_source != SizeSource::Required;
    largest_size(record).filter(|&largest| is_free && largest < bound)
}

fn scratch_text(record: &KernelRecord) -> String {
    record.scratch_bytes.map_or("an unknown amount".into(), exact_bytes)
}

fn describe_failed_launch(record: &KernelRecord) -> Diagnostic {
    let fits = record.what_fits_text();
    Diagnostic::new(
        record.launch_error.clone().unwrap_or_default(),
        fits.unwrap_or("rebuild it for this processor, within its limits".into()),
    )
}

fn describe_vgpr_spill(record: &KernelRecord) -> Diagnostic {
    let diagnostic = Diagnostic::new(record.spill_text(), record.spill_advice());
    if !record.spills_to_agprs() {
        return diagnostic.weighing(record.vgpr_spills.unwrap_or_default());
    }
    let wording = Wording {
        predicate: "spills VGPRs to AGPRs",
        why: "each use of such a value costs a move, and further spills would need scratch",
    };
    Diagnostic { wording: Some(wording), ..diagnostic }
}

fn describe_hostcall(record: &KernelRecord) -> Diagnostic {
    let help = match record.is_triton {
        true => "remove tl.device_print and tl.device_assert, and compile without debug",
        false => {
            "remove printf and assert from device code, and optimise both the compile and the link step"
        }
    };
    let message =
        "takes a hostcall buffer, which needs PCIe atomics even if the kernel never prints";
    Diagnostic::new(message, help)
}

fn describe_dynamic_stack(record: &KernelRecord) -> Diagnostic {
    let scratch = scratch_text(record);
    Diagnostic::new(
        format!("uses a dynamic stack, so its {scratch} of scratch is only a lower bound"),
        "remove recursion and indirect calls, or raise hipLimitStackSize from its 1024 bytes per work-item",
    )
}

fn describe_scratch(record: &KernelRecord) -> Diagnostic {
    let message =
        format!("uses {} of scratch per work-item without spilling", scratch_text(record));
    let help = match record.is_triton {
        true => record.smaller_tiles_text(),
        false => "index private arrays with constants, or move them to LDS",
    };
    Diagnostic::new(message, help).weighing(record.scratch_bytes.unwrap_or_default())
}

fn describe_default_bound(_: &KernelRecord) -> Diagnostic {
    Diagnostic::new(
        format!("compiled for up to {DEFAULT_BOUND} work-items"),
        "state the largest size that is launched with __launch_bounds__",
    )
}

fn describe_low_occupancy(record: &KernelRecord) -> Diagnostic {
    let result = record.occupancy.map(|occupancy| occupancy.result_text());
    let message = format!("{} {}", result.unwrap_or_default(), launch_text(record));
    let empty = record.occupancy.map_or(0.0, |occupancy| 1.0 - occupancy.fraction());
    Diagnostic::new(message, more_waves_text(record)).weighing((empty * 100.0) as u32)
}

fn describe_sgpr_spill(record: &KernelRecord) -> Diagnostic {
    let spills = record.sgpr_spills.unwrap_or_default();
    let message = format!("spills {}", count(spills, "SGPR"));
    Diagnostic::new(message, "keep fewer uniform values alive").weighing(spills)
}

fn describe_large_bound(record: &KernelRecord) -> Diagnostic {
    let (bound, fits) = record.max_workgroup_size.zip(size_below_bound(record)).unwrap_or_default();
    let registers = record.occupancy.as_ref().map_or(0, Occupancy::vector_registers);
    let kind = if record.has_agprs() { "vector registers" } else { "VGPRs" };
    let help = match (record.is_triton, record.spills_vgprs()) {
        (true, _) => format!("lower num_warps, or {}", record.smaller_tiles_text()),
        (false, true) => format!("declare __launch_bounds__({fits})"),
        (false, false) => format!("declare __launch_bounds__({fits}), or use fewer registers"),
    };
    Diagnostic::new(
        format!(
            "accepts {bound} work-items, but with {registers} {kind} only {fits} work-items fit"
        ),
        help,
    )
    .weighing(bound - fits)
}

/// The launch that a kernel's occupancy is for: `at an assumed 256 work-items`.
pub(super) fn launch_text(record: &KernelRecord) -> String {
    let assumed = if record.has_assumed_size() { "an assumed " } else { "" };
    format!("at {assumed}{} work-items", record.workgroup_size)
}

/// What would bring the next wave.
pub(super) fn more_waves_text(record: &KernelRecord) -> String {
    let step = record.what_fits_text().or_else(|| record.next_step_text());
    let advice = step.or_else(|| record.occupancy?.best_size_text());
    advice.unwrap_or_else(|| "saving registers or LDS brings no further wave".into())
}
