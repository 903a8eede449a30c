//! Occupancy as a function of one input, with the others held.

use serde::Serialize;

use super::model::{Demand, Registers};
use super::{Launch, Occupancy};
use crate::isa::{Processor, WaveSize};
use crate::text::count;
use crate::units::exact_bytes;

/// The input that a curve varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// Vector registers per wave, AGPRs included.
    Vgprs,
    /// Bytes of LDS per work-group.
    Lds,
    /// Work-items per work-group.
    WorkgroupSize,
}

/// The words around a curve, in the terminal, in SVG and in the report.
impl Axis {
    pub(crate) fn heading(self, occupancy: &Occupancy) -> &'static str {
        match self {
            Self::Vgprs if occupancy.agprs() > 0 => "VGPRs with AGPRs",
            Self::Vgprs => "VGPRs",
            Self::Lds => "LDS per work-group",
            Self::WorkgroupSize => "work-group size",
        }
    }

    pub(crate) fn input_text(self, input: u32) -> String {
        if self == Self::Lds && input > 0 { exact_bytes(input) } else { input.to_string() }
    }

    pub(crate) fn marker_text(self, position: u32, waves: u32) -> String {
        let result = if waves == 0 { "cannot launch".into() } else { count(waves, "wave") };
        format!("{}: {result}", self.input_text(position))
    }

    /// The inputs to label, at each quarter of the axis.
    pub(crate) fn ticks(end: u32) -> [u32; 5] {
        [0, 1, 2, 3, 4].map(|quarter| end * quarter / 4)
    }
}

/// One level of a curve. It starts just above the previous step's `up_to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    /// The largest input at this level.
    pub up_to: u32,
    /// Waves per SIMD at this level.
    pub waves_per_simd: u32,
}

/// The VGPR counts at which occupancy steps down when nothing else limits it. Empty for a wave
/// size that the processor lacks.
///
/// ```
/// let gfx908 = isa_info::processor("gfx908")?;
/// let steps = isa_info::occupancy::vgpr_steps(gfx908, gfx908.default_wave_size());
/// assert_eq!((steps[0].up_to, steps[0].waves_per_simd), (24, 10));
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
pub fn vgpr_steps(processor: &'static Processor, wave_size: WaveSize) -> Vec<Step> {
    let one_wave = Launch::new().wave_size(wave_size).workgroup_size(wave_size.lanes());
    one_wave.on(processor).map(|occupancy| occupancy.curve(Axis::Vgprs)).unwrap_or_default()
}

impl Occupancy {
    /// Waves per SIMD over the whole range of `axis`. The curves leave register padding out,
    /// since the compiler sets it anew when a kernel changes; a launch's size cannot change it.
    pub fn curve(&self, axis: Axis) -> Vec<Step> {
        let unpadded = self.without_padding().demand;
        let Demand { processor, file, .. } = unpadded;
        let (unit, end) = match axis {
            Axis::Vgprs => (file.granule, file.addressable),
            Axis::Lds => (processor.lds.granule, processor.lds.max_per_workgroup),
            Axis::WorkgroupSize => (self.wave_size().lanes(), *self.workgroup_sizes().0.end()),
        };
        let mut steps: Vec<Step> = Vec::new();
        for up_to in (1..=end.div_ceil(unit)).map(|count| end.min(count * unit)) {
            let demand = match axis {
                Axis::Vgprs => Demand {
                    allocated: Registers { vector: up_to, ..unpadded.allocated },
                    ..unpadded
                },
                Axis::Lds => Demand { static_lds: up_to, dynamic_lds: 0, ..unpadded },
                Axis::WorkgroupSize => Demand { workgroup_size: up_to, ..self.demand },
            };
            let waves_per_simd = Self::of(demand).waves_per_simd();
            match steps.last_mut() {
                Some(last) if last.waves_per_simd == waves_per_simd => last.up_to = up_to,
                _ => steps.push(Step { up_to, waves_per_simd }),
            }
        }
        steps
    }

    /// Where this launch lies on `axis`.
    pub fn position(&self, axis: Axis) -> u32 {
        match axis {
            Axis::Vgprs => self.demand.used().vector,
            Axis::Lds => self.lds_bytes(),
            Axis::WorkgroupSize => self.workgroup_size(),
        }
    }
}
