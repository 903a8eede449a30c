//! Occupancy against VGPRs, LDS and work-group size, with the kernel's place marked.

mod svg;
mod terminal;

use strum::VariantArray;
pub use svg::svg;
pub use terminal::write_terminal;

use crate::occupancy::{Axis, Occupancy, Step};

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
                heading: axis.heading(occupancy),
            }
        })
    }

    fn label(&self, input: u32) -> String {
        self.axis.input_text(input)
    }

    fn ticks(&self) -> impl Iterator<Item = u32> {
        Axis::ticks(self.end).into_iter()
    }

    fn marker_label(&self) -> String {
        self.axis.marker_text(self.position, self.waves)
    }
}
