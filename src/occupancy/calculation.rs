//! One calculation with all its advice, as plain data.

use serde::Serialize;
use strum::VariantArray;

use super::{Budget, GridFill, InvalidLaunch, Launch, Limiter, Limiters, Occupancy, SizePoint};
use crate::isa::{Gpu, Product, WaveSize};

/// What one resource alone allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Allowance {
    /// The resource.
    pub resource: Limiter,
    /// Work-groups per CU or WGP; null if the resource sets no limit.
    pub workgroups: Option<u32>,
    /// Waves per SIMD, which can exceed the slots; null if the resource sets no limit.
    pub waves_per_simd: Option<u32>,
}

/// A launch on one GPU: its inputs, its occupancy and the advice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Calculation {
    /// The processor's name.
    pub processor: &'static str,
    /// The product, if one was named.
    pub product: Option<&'static str>,
    /// The compute units of one GPU, if they are known.
    pub compute_units: Option<u32>,
    /// Lanes per wave.
    pub wave_size: WaveSize,
    /// Whether work-groups spread over a WGP.
    pub wgp_mode: bool,
    /// VGPRs, without the AGPRs, if they were given.
    pub vgprs: Option<u32>,
    /// AGPRs.
    pub agprs: u32,
    /// SGPRs, if they were given.
    pub sgprs: Option<u32>,
    /// Static and dynamic LDS per work-group.
    pub lds_bytes: u32,
    /// Work-items per work-group.
    pub workgroup_size: u32,
    /// The inputs that were left out and given a default.
    pub assumed: Vec<&'static str>,
    /// Resident waves on the busiest SIMD.
    pub waves_per_simd: u32,
    /// Wave slots per SIMD.
    pub max_waves_per_simd: u32,
    /// Resident work-groups per CU or WGP.
    pub workgroups: u32,
    /// The share of wave slots that are filled, from 0 to 1.
    pub fraction: f64,
    /// The resources that allow no further work-group.
    pub limiters: Limiters,
    /// What each resource alone allows.
    pub allowances: Vec<Allowance>,
    /// The figure that LLVM 22 would print.
    pub llvm_waves_per_simd: Option<u32>,
    /// Why no work-group fits.
    pub launch_error: Option<String>,
    /// What to change if no work-group fits.
    pub what_fits: Option<String>,
    /// The largest figures, none above today's, that together give more waves.
    pub next_step: Option<Budget>,
    /// The same for a kernel that can give up AGPRs.
    pub next_step_with_fewer_agprs: Option<Budget>,
    /// The next step as a sentence.
    pub advice: Option<String>,
    /// The largest figure of each resource that loses no wave.
    pub headroom: Option<Budget>,
    /// The most dynamic LDS, beside the static LDS, that loses no wave.
    pub free_dynamic_lds_bytes: Option<u32>,
    /// The work-group size that fills the most wave slots.
    pub best_size: Option<SizePoint>,
    /// The largest work-group that can run.
    pub largest_workgroup_size: Option<u32>,
    /// The waves per SIMD that a budget was asked for.
    pub wanted_waves: Option<u32>,
    /// The budget for `wanted_waves`; null if they are out of reach.
    pub budget: Option<Budget>,
    /// What to write in HIP so that the compiler keeps to the budget's registers.
    pub launch_bounds: Option<String>,
    /// Every work-group size, if a sweep was asked for.
    pub sweep: Option<Vec<SizePoint>>,
    /// How a grid fills the GPU, if one was given.
    pub grid: Option<GridFill>,
    /// The launch that was evaluated.
    #[serde(skip)]
    pub launch: Launch,
    /// The result, for further questions.
    #[serde(skip)]
    pub occupancy: Occupancy,
}

/// What is asked beyond the occupancy and its advice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Questions {
    /// The budget for this many waves per SIMD.
    pub waves: Option<u32>,
    /// The occupancy at every work-group size.
    pub sweep: bool,
    /// How a grid of this many work-groups fills the GPU.
    pub grid: Option<u64>,
    /// The CUs for the grid, in place of the product's.
    pub compute_units: Option<u32>,
}

impl Calculation {
    /// Evaluates `launch` on `gpu`.
    pub fn new(gpu: Gpu, launch: &Launch, questions: Questions) -> Result<Self, InvalidLaunch> {
        let processor = gpu.target.processor;
        let occupancy = launch.on(processor)?;
        let product = gpu.product.map(|product| product.name);
        let compute_units =
            questions.compute_units.or(gpu.product.and_then(Product::compute_units_per_gpu));
        let grid = match (questions.grid, compute_units) {
            (None, _) => None,
            (Some(_), None) => {
                let example = processor.products.iter().find(|p| p.compute_units.is_some());
                let (gpu, example) = (product.unwrap_or(processor.name), example.map(|p| p.name));
                return Err(InvalidLaunch::UnknownComputeUnits { gpu, example });
            }
            (Some(_), Some(1)) if occupancy.wgp_mode() => return Err(InvalidLaunch::HalfWgp),
            (Some(workgroups), Some(units)) => occupancy.grid_fill(units, workgroups),
        };
        let budget = questions.waves.and_then(|waves| occupancy.budget(waves));
        let allowance = |&resource| Allowance {
            resource,
            workgroups: occupancy.workgroups_allowed_by(resource),
            waves_per_simd: occupancy.waves_allowed_by(resource),
        };
        Ok(Self {
            processor: processor.name,
            product,
            compute_units,
            wave_size: occupancy.wave_size(),
            wgp_mode: occupancy.wgp_mode(),
            vgprs: launch.vgprs,
            agprs: occupancy.agprs(),
            sgprs: occupancy.sgprs(),
            lds_bytes: occupancy.lds_bytes(),
            workgroup_size: occupancy.workgroup_size(),
            assumed: launch.assumed(processor).into_iter().map(|(name, _)| name).collect(),
            waves_per_simd: occupancy.waves_per_simd(),
            max_waves_per_simd: occupancy.max_waves_per_simd(),
            workgroups: occupancy.workgroups(),
            fraction: occupancy.fraction(),
            limiters: occupancy.limiters(),
            allowances: Limiter::VARIANTS.iter().map(allowance).collect(),
            llvm_waves_per_simd: occupancy.llvm_waves_per_simd(),
            launch_error: occupancy.launch_error().map(|error| error.to_string()),
            what_fits: occupancy.what_fits_text(),
            next_step: occupancy.next_step(),
            next_step_with_fewer_agprs: occupancy.next_step_with_fewer_agprs(),
            advice: occupancy.next_step_text(),
            headroom: occupancy.headroom(),
            free_dynamic_lds_bytes: occupancy.free_dynamic_lds(),
            best_size: occupancy.best_workgroup_size(),
            largest_workgroup_size: occupancy.largest_workgroup_size(),
            wanted_waves: questions.waves,
            budget,
            launch_bounds: budget.map(|budget| occupancy.launch_bounds_text(&budget)),
            sweep: questions.sweep.then(|| occupancy.size_sweep().collect()),
            grid,
            launch: *launch,
            occupancy,
        })
    }
}
