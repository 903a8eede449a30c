//! How a kernel is launched, and the occupancy that follows.

use serde::Serialize;

use crate::code_object::Kernel;
use crate::container::{Object, Place, Sidecar};
use crate::isa::{Agprs, Processor, Target, WaveSize};
use crate::occupancy::{ASSUMED_WORKGROUP_SIZE, InvalidLaunch, Launch, Occupancy};

/// The bound that HIP gives a kernel which states none, and which so says nothing of its launch.
pub(crate) const DEFAULT_BOUND: u32 = 1024;

/// What a binary does not say about a launch. A kernel's required size and a Triton sidecar come
/// before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct LaunchOptions {
    pub(crate) workgroup_size: Option<u32>,
    pub(crate) dynamic_lds_bytes: Option<u32>,
    /// The chip that will run the code, in place of the one that it was compiled for.
    pub(crate) chip: Option<&'static Processor>,
    pub(crate) compute_units: Option<u32>,
}

impl LaunchOptions {
    /// Work-items per work-group.
    pub fn workgroup_size(self, size: impl Into<Option<u32>>) -> Self {
        Self { workgroup_size: size.into(), ..self }
    }

    /// LDS that the launch adds.
    pub fn dynamic_lds_bytes(self, bytes: impl Into<Option<u32>>) -> Self {
        Self { dynamic_lds_bytes: bytes.into(), ..self }
    }

    /// Whether it says anything about a launch.
    pub(crate) fn states_anything(self) -> bool {
        self.workgroup_size.is_some() || self.dynamic_lds_bytes.is_some()
    }

    /// These options, with those of `other` for what they leave open.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            workgroup_size: self.workgroup_size.or(other.workgroup_size),
            dynamic_lds_bytes: self.dynamic_lds_bytes.or(other.dynamic_lds_bytes),
            chip: self.chip.or(other.chip),
            compute_units: self.compute_units.or(other.compute_units),
        }
    }
}

/// Where a record's work-group size comes from. The first that applies is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SizeSource {
    /// The kernel demands one size.
    Required,
    /// A Triton `.json` beside the file.
    Sidecar,
    /// The caller.
    Option,
    /// The kernel's bound, where it is below 1024.
    Bound,
    /// Nothing says, so 256.
    Assumed,
}

impl SizeSource {
    /// Whether someone said that this is the launch, so that it is no guess.
    pub(crate) fn is_stated(self) -> bool {
        match self {
            Self::Required | Self::Sidecar | Self::Option => true,
            Self::Bound | Self::Assumed => false,
        }
    }

    /// The source in words, to follow the size.
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Required => "required by the kernel",
            Self::Sidecar => "from the Triton sidecar",
            Self::Option => "as stated",
            Self::Bound => "the kernel's bound",
            Self::Assumed => "assumed",
        }
    }
}

/// What the kernels of one code object share. A baseline keeps all of it but the place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub place: Place,
    pub target: Target,
    pub elf_machine: u8,
    pub code_object_version: u8,
    pub sidecar: Option<Sidecar>,
}

impl Origin {
    pub fn of(object: &Object) -> Self {
        Self {
            place: object.location.place(),
            target: object.code.target,
            elf_machine: object.code.elf_machine,
            code_object_version: object.code.version,
            sidecar: object.sidecar,
        }
    }
}

/// One kernel's launch, with every open question settled, and its result.
pub(super) struct Evaluation {
    pub workgroup_size: u32,
    pub size_source: SizeSource,
    pub dynamic_lds_bytes: Option<u32>,
    pub chip: Option<&'static Processor>,
    pub compute_units: Option<u32>,
    pub occupancy: Option<Occupancy>,
    pub launch_error: Option<String>,
    /// Always for the processor that it was compiled for.
    pub llvm_waves_per_simd: Option<u32>,
}

impl Evaluation {
    pub fn new(kernel: &Kernel, origin: &Origin, options: LaunchOptions) -> Self {
        let (workgroup_size, size_source) = workgroup_size(kernel, origin.sidecar, options);
        let from_sidecar = origin.sidecar.map(|sidecar| sidecar.shared);
        let mut evaluation = Self {
            workgroup_size,
            size_source,
            dynamic_lds_bytes: from_sidecar.or(options.dynamic_lds_bytes),
            chip: None,
            compute_units: options.compute_units,
            occupancy: None,
            launch_error: None,
            llvm_waves_per_simd: None,
        };
        let Some(compiled_for) = origin.target.processor() else { return evaluation };
        let chip = options.chip.unwrap_or(compiled_for);
        evaluation.chip = Some(chip);
        let Some(launch) = launch_of(kernel, compiled_for) else { return evaluation };
        let launch = launch
            .workgroup_size(workgroup_size)
            .dynamic_lds_bytes(evaluation.dynamic_lds_bytes.unwrap_or(0));
        evaluation.take(launch.on(chip));
        let as_compiled =
            if chip == compiled_for { evaluation.occupancy } else { launch.on(compiled_for).ok() };
        evaluation.llvm_waves_per_simd = as_compiled.and_then(|own| own.llvm_waves_per_simd());
        evaluation
    }

    fn take(&mut self, result: Result<Occupancy, InvalidLaunch>) {
        match result {
            Ok(occupancy) => {
                self.launch_error = occupancy.launch_error().map(|error| error.to_string());
                self.occupancy = Some(occupancy);
            }
            Err(invalid) => self.launch_error = Some(invalid.to_string()),
        }
    }

    /// A count that is 0 for a launch which the processor cannot even express.
    pub fn resident(&self, count: impl Fn(&Occupancy) -> u32) -> Option<u32> {
        self.occupancy.as_ref().map(count).or(self.launch_error.as_ref().map(|_| 0))
    }

    pub fn best_waves_per_simd(&self) -> Option<u32> {
        match self.size_source {
            SizeSource::Assumed => self.resident(Occupancy::best_waves_per_simd),
            _ => self.resident(Occupancy::waves_per_simd),
        }
    }
}

fn workgroup_size(
    kernel: &Kernel,
    sidecar: Option<Sidecar>,
    options: LaunchOptions,
) -> (u32, SizeSource) {
    let from_sidecar = sidecar.and_then(|sidecar| {
        let lanes = sidecar.warp_size.or(kernel.wave_size.map(WaveSize::lanes))?;
        Some(sidecar.num_warps.saturating_mul(lanes))
    });
    let stated = [
        (kernel.required_workgroup_size, SizeSource::Required),
        (from_sidecar, SizeSource::Sidecar),
        (options.workgroup_size, SizeSource::Option),
        (kernel.max_workgroup_size.filter(|&bound| bound < DEFAULT_BOUND), SizeSource::Bound),
    ];
    let first = stated.into_iter().find_map(|(size, source)| Some((size?, source)));
    first.unwrap_or((ASSUMED_WORKGROUP_SIZE, SizeSource::Assumed))
}

/// VGPRs without the AGPRs, which the metadata's count covers.
pub(super) fn own_vgprs(processor: &Processor, vgpr_count: u32, agpr_count: Option<u32>) -> u32 {
    match (processor.agprs, agpr_count) {
        (Agprs::Unified, Some(agprs)) => vgpr_count.checked_sub(agprs).unwrap_or(vgpr_count),
        _ => vgpr_count,
    }
}

/// The kernel's own part of a launch; `None` if it does not state enough.
fn launch_of(kernel: &Kernel, compiled_for: &Processor) -> Option<Launch> {
    let (allocated, wave_size) = (kernel.allocated_vgprs?, kernel.wave_size?);
    // Hand-written metadata can claim anything; no kernel has more than it is allocated.
    let most_agprs = match compiled_for.agprs {
        Agprs::None => 0,
        Agprs::Separate => allocated,
        Agprs::Unified => allocated.min(compiled_for.vgpr_file(wave_size)?.addressable / 2),
    };
    let vgprs = kernel.vgpr_count.map(|count| own_vgprs(compiled_for, count, kernel.agpr_count));
    let limit = compiled_for.max_workgroup_size;
    let sizes = match kernel.required_workgroup_size {
        Some(size) => size.min(limit)..=size.min(limit),
        None => 1..=kernel.max_workgroup_size.map_or(limit, |bound| bound.min(limit)),
    };
    let launch = Launch::new()
        .vgprs(vgprs.unwrap_or(allocated).min(allocated))
        .agprs(kernel.agpr_count.unwrap_or(0).min(most_agprs))
        .sgprs(kernel.sgpr_count.or(kernel.allocated_sgprs).map(|sgprs| sgprs.min(128)))
        .allocated(allocated, kernel.allocated_sgprs)
        .lds_bytes(kernel.lds_bytes?)
        .compiled_for(sizes)
        .wave_size(wave_size)
        .cu_mode(kernel.wgp_mode == Some(false));
    Some(launch)
}
