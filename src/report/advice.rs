//! What an open kernel shows: sentences, what each resource allows, and the curves.

use serde::{Serialize, Serializer};
use strum::VariantArray;

use crate::occupancy::{Axis, Limiter, Occupancy, Step};
use crate::scan::KernelRecord;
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
    [("Result", result), ("Launch", launch(record))].into_iter().chain(record.advice())
}

fn launch(record: &KernelRecord) -> String {
    let source = record.workgroup_size_source.description();
    let mut text = format!("{} ({source})", count(record.workgroup_size, "work-item"));
    if let Some(occupancy) = record.occupancy.filter(|occupancy| occupancy.workgroups() > 0) {
        let unit = occupancy.unit();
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
    let binding = occupancy.binding();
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
    heading: &'static str,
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
        (
            Curve { axis, heading: axis.heading(occupancy), slots, steps: occupancy.curve(axis) },
            Marker { axis, position: occupancy.position(axis), waves },
        )
    })
}

/// As `[heading, slots, [[up to, waves, text]], [[tick, text]]]`.
impl Serialize for Curve {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = |input| self.axis.input_text(input);
        let steps = self.steps.iter().map(|s| (s.up_to, s.waves_per_simd, text(s.up_to)));
        let end = self.steps.last().map_or(0, |step| step.up_to);
        let ticks = Axis::ticks(end).map(|at| (at, text(at)));
        (self.heading, self.slots, steps.collect::<Vec<_>>(), ticks).serialize(serializer)
    }
}

/// As `[position, waves, text]`.
impl Serialize for Marker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { axis, position, waves } = self;
        (position, waves, axis.marker_text(position, waves)).serialize(serializer)
    }
}
