//! Processors for people and for programs.

mod capabilities;
mod compare;
mod detail;
mod listing;
mod products;
mod speed;

pub use capabilities::CapabilityList;
pub use compare::write_comparison;
pub use detail::write;
pub use listing::{write_csv, write_def, write_list, write_short_list};
pub use products::ProductList;
use serde::Serialize;

use crate::isa::{self, Gpu, Processor, Product, TargetId, WaveSize};
use crate::occupancy::{Step, vgpr_steps};

/// The JSON of `show` and `list`.
#[derive(Serialize, schemars::JsonSchema)]
pub struct ProcessorList {
    /// The processors, in the order that they were named.
    processors: Vec<ProcessorRecord>,
}

/// A processor's limits, and what its name said beyond them.
#[derive(Serialize, schemars::JsonSchema)]
struct ProcessorRecord {
    #[serde(flatten)]
    processor: &'static Processor,
    /// The target ID, with the settings that the name stated.
    target: TargetId,
    /// The product, if the name singles one out.
    product: Option<&'static Product>,
    /// The VGPR counts at which occupancy steps down, for each wave size.
    vgpr_steps: Vec<VgprSteps>,
}

/// The steps for one wave size.
#[derive(Serialize, schemars::JsonSchema)]
struct VgprSteps {
    /// Lanes per wave.
    wave_size: WaveSize,
    /// From the most waves to the fewest.
    steps: Vec<Step>,
}

impl FromIterator<Gpu> for ProcessorList {
    fn from_iter<I: IntoIterator<Item = Gpu>>(gpus: I) -> Self {
        let record = |Gpu { target, product }| {
            let processor = target.processor;
            let steps =
                |&wave_size| VgprSteps { wave_size, steps: vgpr_steps(processor, wave_size) };
            let vgpr_steps = processor.wave_sizes.iter().map(steps).collect();
            ProcessorRecord { processor, target, product, vgpr_steps }
        };
        Self { processors: gpus.into_iter().map(record).collect() }
    }
}

/// The chips among `processors`, with `gfx1100..gfx1153` for four or more that follow each other.
/// A range passes over chips whose instructions are unknown. Generic targets are named only if
/// there is no chip.
pub fn name_ranges(processors: &[&'static Processor]) -> String {
    const SHORTEST_RANGE: usize = 4;
    let counts = |it: &&Processor| it.capabilities.is_some() || processors.contains(it);
    let chips: Vec<_> =
        isa::processors().iter().filter(|it| !it.is_generic).filter(counts).collect();
    let mut parts = Vec::new();
    for run in chips.split(|chip| !processors.contains(chip)) {
        match run {
            [first, .., last] if run.len() >= SHORTEST_RANGE => {
                parts.push(format!("{first}..{last}"))
            }
            few => parts.extend(few.iter().map(ToString::to_string)),
        }
    }
    if parts.is_empty() { crate::text::join(processors, " ") } else { parts.join(" ") }
}

fn memory(product: &Product) -> Option<String> {
    product.memory_gib.map(|gib| format!("{gib} GiB"))
}

fn bandwidth(product: &Product) -> Option<String> {
    product.peak_gbps.map(|gbps| format!("{} GB/s", crate::text::thousands(gbps.into())))
}

/// `304`, or `2 x 110` for a card with two GPUs.
fn compute_units(product: &Product) -> Option<String> {
    let each = product.compute_units_per_gpu()?;
    Some(match product.gpus_per_card {
        1 => each.to_string(),
        gpus => format!("{gpus} x {each}"),
    })
}

/// What HIP calls multiprocessors on RDNA.
fn wgps(product: &Product) -> Option<u32> {
    Some(product.wgps? / product.gpus_per_card)
}
