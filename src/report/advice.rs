//! What an open kernel shows: sentences, what each resource allows, and the curves.

use serde::{Serialize, Serializer};
use strum::VariantArray;

use crate::occupancy::{Axis, Limiter, Occupancy, Step};
use crate::scan::{KernelRecord, SizeSource};
use crate::text::count;
use crate::units::exact_bytes;

/// A label and its text.
pub(super) type Sentence = (&'static str, String);

/// The result, and then the advice.
pub(super) fn sentences(record: &KernelRecord) -> impl Iterator<Item = Sentence> {
    let result = match (&record.occupancy, &record.launch_error) {
        (Some(occupancy), _) => occupancy.result_text(),
        (None, Some(error)) => format!("cannot launch: {error}"),
        (None, None) => "its occupancy is unknown".into(),
    };
    let advice = record.occupancy.as_ref().map(advice).into_iter().flatten();
    let llvm = record.llvm_waves_per_simd.filter(|_| record.launch_error.is_none());
    let llvm = llvm.map(|waves| format!("would report {}", count(waves, "wave")));
    let all = [("Result", Some(result))].into_iter().chain(advice);
    all.chain([("Launch", Some(launch(record))), ("LLVM 22", llvm)])
        .filter_map(|(label, text)| Some((label, text?)))
}

fn advice(occupancy: &Occupancy) -> [(&'static str, Option<String>); 6] {
    let waves = occupancy.waves_per_simd();
    let has_room = (1..occupancy.max_waves_per_simd()).contains(&waves);
    let no_step = || Some(format!("none: {}", occupancy.no_budget_text(waves + 1)?));
    let free_lds = occupancy.free_dynamic_lds().filter(|&bytes| bytes > 0);
    [
        ("To fit", occupancy.what_fits_text()),
        ("Next step", has_room.then(|| occupancy.next_step_text().or_else(no_step)).flatten()),
        ("Best size", occupancy.best_size_text()),
        ("Padding", occupancy.padding_text()),
        ("Headroom", occupancy.headroom_text()),
        (
            "Dynamic LDS",
            free_lds.map(|bytes| format!("up to {} costs no wave", exact_bytes(bytes))),
        ),
    ]
}

fn launch(record: &KernelRecord) -> String {
    let source = match record.workgroup_size_source {
        SizeSource::Required => "required by the kernel",
        SizeSource::Sidecar => "from the Triton sidecar",
        SizeSource::Option => "as stated",
        SizeSource::Bound => "the kernel's bound",
        SizeSource::Assumed => "assumed",
    };
    let mut text = format!("{} ({source})", count(record.workgroup_size, "work-item"));
    if let Some(occupancy) = record.occupancy.filter(|occupancy| occupancy.workgroups() > 0) {
        let unit = if occupancy.wgp_mode() { "WGP" } else { "CU" };
        let groups = count(occupancy.workgroups(), "work-group");
        text += &format!(", {}, {groups} per {unit}", occupancy.wave_size());
    }
    match record.dynamic_lds_bytes {
        Some(bytes) => text + &format!("; the launch adds {} of LDS", exact_bytes(bytes)),
        None => text + "; LDS added at launch is taken as 0",
    }
}

/// The waves per SIMD that one resource alone allows.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub(super) struct Allowance {
    label: &'static str,
    /// `None` where it sets no limit.
    waves: Option<u32>,
    binds: bool,
}

pub(super) fn allowances(occupancy: &Occupancy) -> impl Iterator<Item = Allowance> {
    let causes = Some(occupancy.causes()).filter(|causes| !causes.is_empty());
    let binding = causes.unwrap_or(occupancy.limiters());
    Limiter::VARIANTS.iter().map(move |&resource| Allowance {
        label: resource.label(),
        waves: occupancy.waves_allowed_by(resource),
        binds: binding.contains(resource),
    })
}

/// Waves per SIMD against one input.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Curve {
    axis: Axis,
    has_agprs: bool,
    slots: u32,
    steps: Vec<Step>,
}

/// A kernel's place on a curve.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Marker {
    axis: Axis,
    position: u32,
    waves: u32,
}

pub(super) fn plots(occupancy: &Occupancy) -> impl Iterator<Item = (Curve, Marker)> {
    Axis::VARIANTS.iter().map(|&axis| {
        let (slots, waves) = (occupancy.max_waves_per_simd(), occupancy.waves_per_simd());
        let has_agprs = axis == Axis::Vgprs && occupancy.agprs() > 0;
        (
            Curve { axis, has_agprs, slots, steps: occupancy.curve(axis) },
            Marker { axis, position: occupancy.position(axis), waves },
        )
    })
}

fn input_text(axis: Axis, input: u32) -> String {
    if axis == Axis::Lds && input > 0 { exact_bytes(input) } else { input.to_string() }
}

/// As `[heading, slots, [[up to, waves, text]], [[tick, text]]]`.
impl Serialize for Curve {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let heading = match self.axis {
            Axis::Vgprs if self.has_agprs => "VGPRs with AGPRs",
            Axis::Vgprs => "VGPRs",
            Axis::Lds => "LDS per work-group",
            Axis::WorkgroupSize => "Work-group size",
        };
        let text = |input| input_text(self.axis, input);
        let steps = self.steps.iter().map(|s| (s.up_to, s.waves_per_simd, text(s.up_to)));
        let end = self.steps.last().map_or(0, |step| step.up_to);
        let ticks = [0, 1, 2, 3, 4].map(|quarter| end * quarter / 4).map(|at| (at, text(at)));
        (heading, self.slots, steps.collect::<Vec<_>>(), ticks).serialize(serializer)
    }
}

/// As `[position, waves, text]`.
impl Serialize for Marker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { axis, position, waves } = self;
        let result = if waves == 0 { "cannot launch".into() } else { count(waves, "wave") };
        (position, waves, format!("{}: {result}", input_text(axis, position))).serialize(serializer)
    }
}
