//! A kernel together with its occupancy for one launch.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Object;
use crate::code_object::{Demangled, Kernel, demangle, target_label};
use crate::isa::{Agprs, Processor, TargetId, WaveSize};
use crate::occupancy::{ASSUMED_WORKGROUP_SIZE, Launch, Limiter, Limiters, Occupancy};

/// The bound that HIP gives a kernel which states none, and which so says nothing of its launch.
const DEFAULT_BOUND: u32 = 1024;

/// What a binary does not say about a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaunchOptions {
    /// Work-items per work-group, for kernels that neither demand a size nor have a sidecar.
    pub workgroup_size: Option<u32>,
    /// LDS added at launch, for kernels without a sidecar.
    pub dynamic_lds_bytes: Option<u32>,
    /// The chip that will run the code, where that is not the one it was compiled for.
    pub processor: Option<&'static Processor>,
}

/// Where a record's work-group size comes from. The first that applies is taken.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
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
    /// The source in words, to follow the size.
    pub fn description(self) -> &'static str {
        match self {
            Self::Required => "required by the kernel",
            Self::Sidecar => "from the Triton sidecar",
            Self::Option => "as stated",
            Self::Bound => "the kernel's bound",
            Self::Assumed => "assumed",
        }
    }
}

/// One kernel's resources and occupancy. `None` is unknown, or does not apply.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct KernelRecord {
    /// The input file.
    pub file: Arc<str>,
    /// The binary's path inside that file, if it is an archive or package.
    pub member: Option<Arc<str>>,
    /// The mangled name.
    pub name: Arc<str>,
    /// The processor that it was compiled for.
    pub processor: Option<&'static str>,
    /// The processor with its xnack and sramecc settings.
    pub target: Option<TargetId>,
    /// The `EF_AMDGPU_MACH` number, known even where the processor is not.
    pub elf_machine: u8,
    /// The code object version.
    pub code_object_version: u8,
    /// Lanes per wave.
    #[cfg_attr(feature = "schema", schemars(with = "Option<u32>"))]
    pub wave_size: Option<WaveSize>,
    /// The metadata's count, which covers the AGPRs.
    pub vgpr_count: Option<u32>,
    /// The metadata's count.
    pub agpr_count: Option<u32>,
    /// The metadata's count, with VCC and the other extras.
    pub sgpr_count: Option<u32>,
    /// VGPRs spilled to scratch memory.
    pub vgpr_spills: Option<u32>,
    /// SGPRs spilled.
    pub sgpr_spills: Option<u32>,
    /// Vector registers that the descriptor asks for; occupancy starts from these.
    pub allocated_vgprs: Option<u32>,
    /// SGPRs that the descriptor asks for, before gfx10.
    pub allocated_sgprs: Option<u32>,
    /// Static LDS per work-group.
    pub lds_bytes: Option<u32>,
    /// LDS added at launch. Where it is unknown, occupancy takes it as 0.
    pub dynamic_lds_bytes: Option<u32>,
    /// Scratch memory per work-item.
    pub scratch_bytes: Option<u32>,
    /// Machine code, without the functions that the kernel calls.
    pub code_bytes: Option<u64>,
    /// The kernel's bound.
    pub max_workgroup_size: Option<u32>,
    /// The size that the occupancy is for.
    pub workgroup_size: u32,
    /// Where that size comes from.
    pub workgroup_size_source: SizeSource,
    /// Resident waves on the busiest SIMD.
    pub waves_per_simd: Option<u32>,
    /// The processor's wave slots.
    pub max_waves_per_simd: Option<u32>,
    /// Resident work-groups per CU, or per WGP in WGP mode.
    pub workgroups: Option<u32>,
    /// Work-groups resident at once on the whole GPU, where a product was named.
    pub workgroups_per_gpu: Option<u64>,
    /// For an assumed size, the most waves at any size; otherwise `waves_per_simd`.
    pub best_waves_per_simd: Option<u32>,
    /// Why no work-group fits.
    pub launch_error: Option<String>,
    /// The resources that allow no further work-group.
    pub limiters: Option<Limiters>,
    /// The same without registers that bind only through padding; empty if padding is the cause.
    pub causes: Option<Limiters>,
    /// Whether the descriptor asks for more registers than the kernel uses.
    pub registers_padded: Option<bool>,
    /// The figure that LLVM 22 would print.
    pub llvm_waves_per_simd: Option<u32>,
    /// The calculation behind these figures, which also gives advice.
    #[serde(skip)]
    pub occupancy: Option<Occupancy>,
}

impl Object {
    /// Each kernel with its occupancy.
    pub fn records(&self, launch: &LaunchOptions) -> impl Iterator<Item = KernelRecord> {
        self.records_with(move |_| *launch).map(|(_, record)| record)
    }

    /// Each kernel with its record, for a launch that depends on the kernel.
    pub fn records_with(
        &self,
        launch: impl Fn(&Kernel) -> LaunchOptions,
    ) -> impl Iterator<Item = (&Kernel, KernelRecord)> {
        let member: Option<Arc<str>> = self.location.member().map(Into::into);
        self.code.kernels.iter().map(move |kernel| {
            let launch = launch(kernel);
            let (workgroup_size, workgroup_size_source) = self.workgroup_size(kernel, &launch);
            let setting = Setting {
                file: Arc::clone(self.location.file()),
                member: member.clone(),
                target: self.code.target,
                elf_machine: self.code.elf_machine,
                code_object_version: self.code.version,
                workgroup_size,
                workgroup_size_source,
                dynamic_lds_bytes: self
                    .sidecar
                    .map(|sidecar| sidecar.shared)
                    .or(launch.dynamic_lds_bytes),
            };
            (kernel, KernelRecord::new(kernel, setting, launch.processor))
        })
    }

    fn workgroup_size(&self, kernel: &Kernel, launch: &LaunchOptions) -> (u32, SizeSource) {
        let from_sidecar = self.sidecar.and_then(|sidecar| {
            Some(
                sidecar
                    .num_warps
                    .saturating_mul(sidecar.warp_size.or(kernel.wave_size.map(WaveSize::lanes))?),
            )
        });
        let stated = [
            (kernel.required_workgroup_size, SizeSource::Required),
            (from_sidecar, SizeSource::Sidecar),
            (launch.workgroup_size, SizeSource::Option),
            (kernel.max_workgroup_size.filter(|&bound| bound < DEFAULT_BOUND), SizeSource::Bound),
        ];
        let first = stated.into_iter().find_map(|(size, source)| Some((size?, source)));
        first.unwrap_or((ASSUMED_WORKGROUP_SIZE, SizeSource::Assumed))
    }
}

/// What a record needs beyond the kernel itself.
pub(crate) struct Setting {
    pub file: Arc<str>,
    pub member: Option<Arc<str>>,
    pub target: Option<TargetId>,
    pub elf_machine: u8,
    pub code_object_version: u8,
    pub workgroup_size: u32,
    pub workgroup_size_source: SizeSource,
    pub dynamic_lds_bytes: Option<u32>,
}

/// VGPRs without the AGPRs, which the metadata's count covers.
fn own_vgprs(processor: Option<&Processor>, vgpr_count: u32, agpr_count: Option<u32>) -> u32 {
    match (processor.map(|processor| processor.agprs), agpr_count) {
        (Some(Agprs::Unified), Some(agprs)) => vgpr_count.checked_sub(agprs).unwrap_or(vgpr_count),
        _ => vgpr_count,
    }
}

fn launch_of(kernel: &Kernel, setting: &Setting) -> Option<Launch> {
    let (compiled_for, allocated) = (setting.target?.processor, kernel.allocated_vgprs?);
    // Hand-written metadata can claim anything; no kernel has more than it is allocated.
    let most_agprs = match compiled_for.agprs {
        Agprs::None => 0,
        Agprs::Separate => allocated,
        Agprs::Unified => allocated.min(compiled_for.vgpr_file(kernel.wave_size?)?.addressable / 2),
    };
    let vgprs = kernel
        .vgpr_count
        .map_or(allocated, |count| own_vgprs(Some(compiled_for), count, kernel.agpr_count));
    let limit = compiled_for.max_workgroup_size;
    let sizes = match kernel.required_workgroup_size {
        Some(size) => size.min(limit)..=size.min(limit),
        None => 1..=kernel.max_workgroup_size.map_or(limit, |bound| bound.min(limit)),
    };
    let launch = Launch::new()
        .vgprs(vgprs.min(allocated))
        .agprs(kernel.agpr_count.unwrap_or(0).min(most_agprs))
        .allocated(allocated, kernel.allocated_sgprs)
        .lds_bytes(kernel.lds_bytes?)
        .dynamic_lds_bytes(setting.dynamic_lds_bytes.unwrap_or(0))
        .workgroup_size(setting.workgroup_size)
        .compiled_for(sizes)
        .wave_size(kernel.wave_size?)
        .cu_mode(kernel.wgp_mode == Some(false));
    Some(
        kernel
            .sgpr_count
            .or(kernel.allocated_sgprs)
            .map_or(launch, |sgprs| launch.sgprs(sgprs.min(128))),
    )
}

impl KernelRecord {
    pub(crate) fn new(
        kernel: &Kernel,
        setting: Setting,
        real_processor: Option<&'static Processor>,
    ) -> Self {
        let compiled_for = setting.target.map(|target| target.processor);
        let processor = compiled_for.map(|own| real_processor.unwrap_or(own));
        let launch = launch_of(kernel, &setting);
        let evaluate = |processor: Option<&'static Processor>| Some(launch?.on(processor?));
        let (occupancy, launch_error) = match evaluate(processor) {
            Some(Ok(occupancy)) => {
                (Some(occupancy), occupancy.launch_error().map(|error| error.to_string()))
            }
            Some(Err(invalid)) => (None, Some(invalid.to_string())),
            None => (None, None),
        };
        let cannot_run = launch_error.as_ref().map(|_| 0);
        let waves_per_simd = occupancy.map(|occupancy| occupancy.waves_per_simd()).or(cannot_run);
        let is_assumed = setting.workgroup_size_source == SizeSource::Assumed;
        let as_compiled = if processor == compiled_for {
            occupancy
        } else {
            evaluate(compiled_for).and_then(Result::ok)
        };
        Self {
            file: setting.file,
            member: setting.member,
            name: Arc::clone(&kernel.name),
            processor: compiled_for.map(|processor| processor.name),
            target: setting.target,
            elf_machine: setting.elf_machine,
            code_object_version: setting.code_object_version,
            wave_size: kernel.wave_size,
            vgpr_count: kernel.vgpr_count,
            agpr_count: kernel.agpr_count,
            sgpr_count: kernel.sgpr_count,
            vgpr_spills: kernel.vgpr_spills,
            sgpr_spills: kernel.sgpr_spills,
            allocated_vgprs: kernel.allocated_vgprs,
            allocated_sgprs: kernel.allocated_sgprs,
            lds_bytes: kernel.lds_bytes,
            dynamic_lds_bytes: setting.dynamic_lds_bytes,
            scratch_bytes: kernel.scratch_bytes,
            code_bytes: kernel.code_bytes,
            max_workgroup_size: kernel.max_workgroup_size,
            workgroup_size: setting.workgroup_size,
            workgroup_size_source: setting.workgroup_size_source,
            waves_per_simd,
            max_waves_per_simd: processor.map(|processor| processor.max_waves_per_simd),
            workgroups: occupancy.map(|occupancy| occupancy.workgroups()).or(cannot_run),
            workgroups_per_gpu: None,
            best_waves_per_simd: occupancy
                .filter(|_| is_assumed)
                .map(|occupancy| occupancy.best_waves_per_simd())
                .or(waves_per_simd),
            launch_error,
            limiters: occupancy.map(|occupancy| occupancy.limiters()),
            causes: occupancy.map(|occupancy| occupancy.causes()),
            registers_padded: occupancy
                .filter(|_| kernel.vgpr_count.is_some())
                .map(|occupancy| occupancy.registers_padded()),
            llvm_waves_per_simd: as_compiled.and_then(|occupancy| occupancy.llvm_waves_per_simd()),
            occupancy,
        }
    }

    /// The name for people.
    pub fn demangled(&self) -> Demangled {
        demangle(&self.name)
    }

    /// The target ID, or a stand-in such as `unknown-0x7e`.
    pub fn target_label(&self) -> String {
        target_label(self.target, self.elf_machine)
    }

    /// VGPRs as the compiler's remarks count them, without the AGPRs.
    pub fn vgprs(&self) -> Option<u32> {
        Some(own_vgprs(
            self.target.map(|target| target.processor),
            self.vgpr_count?,
            self.agpr_count,
        ))
    }

    /// Whether [`Self::vgprs`] is only an upper bound, as the metadata folds the two counts into one.
    pub fn vgprs_are_a_bound(&self) -> bool {
        let is_separate =
            self.target.is_some_and(|target| target.processor.agprs == Agprs::Separate);
        self.agpr_count
            .is_some_and(|agprs| agprs > 0 && (!is_separate || self.vgpr_count == Some(agprs)))
    }

    /// Static LDS with any that is known to be added at launch.
    pub fn total_lds_bytes(&self) -> Option<u32> {
        Some(self.lds_bytes?.saturating_add(self.dynamic_lds_bytes.unwrap_or(0)))
    }

    /// What limits the occupancy, in words. Padding is named only where it costs waves, and
    /// nothing beside the wave slots, which no change to a kernel can lift.
    pub fn limited_by(&self) -> String {
        match self.causes {
            _ if self.launch_error.is_some() => "cannot launch".into(),
            None => "unknown".into(),
            Some(causes) if causes.is_empty() => "padding".into(),
            Some(causes) if causes.contains(Limiter::WaveSlots) => {
                Limiter::WaveSlots.label().into()
            }
            Some(causes) => causes.to_string(),
        }
    }
}
