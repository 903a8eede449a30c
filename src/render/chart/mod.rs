//! Occupancy against VGPRs, LDS and work-group size, with the kernel's place marked.

mod svg;
mod terminal;

use strum::VariantArray;

pub use svg::{svg, svg_rows};
pub use terminal::write_terminal;

use crate::occupancy::{Axis, Occupancy, Step};
use crate::text::count;
use crate::units::exact_bytes;

/// One curve, with the words that both kinds of picture put around it.
struct Chart {
    axis: Axis,
    steps: Vec<Step>,
    /// The largest input.
    end: u32,
    /// The kernel's input, which can lie beyond `end`.
    position: u32,
    /// The kernel's waves per SIMD.
    waves: u32,
    slots: u32,
    heading: &'static str,
}

impl Chart {
    fn all(occupancy: &Occupancy) -> impl Iterator<Item = Self> {
        Axis::VARIANTS.iter().map(|&axis| {
            let steps = occupancy.curve(axis);
            Self {
                axis,
                end: steps.last().map_or(1, |step| step.up_to),
                steps,
                position: occupancy.position(axis),
                waves: occupancy.waves_per_simd(),
                slots: occupancy.max_waves_per_simd(),
                heading: heading(axis, occupancy),
            }
        })
    }

    fn label(&self, input: u32) -> String {
        input_text(self.axis, input)
    }

    fn ticks(&self) -> impl Iterator<Item = u32> {
        ticks(self.end).into_iter()
    }

    fn marker_label(&self) -> String {
        marker_text(self.axis, self.position, self.waves)
    }
}

pub(crate) fn heading(axis: Axis, occupancy: &Occupancy) -> &'static str {
    match axis {
        Axis::Vgprs if occupancy.agprs() > 0 => "VGPRs with AGPRs",
        Axis::Vgprs => "VGPRs",
        Axis::Lds => "LDS per work-group",
        Axis::WorkgroupSize => "work-group size",
    }
}

pub(crate) fn input_text(axis: Axis, input: u32) -> String {
    if axis == Axis::Lds && input > 0 { exact_bytes(input) } else { input.to_string() }
}

/// The inputs to label, at each quarter of the axis.
pub(crate) fn ticks(end: u32) -> [u32; 5] {
    [0, 1, 2, 3, 4].map(|quarter| end * quarter / 4)
}

pub(crate) fn marker_text(axis: Axis, position: u32, waves: u32) -> String {
    let result = if waves == 0 { "cannot launch".into() } else { count(waves, "wave") };
    format!("{}: {result}", input_text(axis, position))
}
