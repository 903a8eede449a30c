//! The one table of a kernel's fields and figures.
//!
//! A row here is all that a figure needs to appear in JSON, CSV, the schemas and Python, and, as
//! far as the row asks, in diffs, baselines, budgets and sorting. Rows are in the order of the CSV
//! columns, so new ones go last.

use std::sync::Arc;

use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};

use super::Effect::{Cost, Detail, Resource, Setting, Sum, Waves};
use super::Unit::{Bytes, Count, Flag, Mode, OptionalSize};
use super::figure::Row;
use super::launch::Evaluation;
use super::value::{Field, FromNumber};
use super::{LaunchOptions, Origin, SizeSource, Stored, Value};
use crate::code_object::Kernel;
use crate::container::Place;
use crate::isa::{TargetId, WaveSize};
use crate::occupancy::{Limiters, Occupancy};

/// Defines [`KernelRecord`] and [`Figure`]. A row is `field: Type = value`, and for a figure
/// then `=> Variant: Row`. The figures that are no field come last, with the record's method.
macro_rules! table {
    (
        |$kernel:ident, $origin:ident, $launch:ident|
        $($(#[$doc:meta])* $field:ident: $type:ty = $value:expr $(=> $figure:ident: $row:expr)?;)*
        ---
        $($method:ident() => $derived:ident: $derived_row:expr;)*
    ) => {
        /// One kernel's resources and occupancy. `None` is unknown, or does not apply.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub struct KernelRecord {
            /// The binary that holds it.
            #[cfg_attr(feature = "schema", schemars(flatten))]
            pub place: Place,
            $($(#[$doc])* pub $field: $type,)*
            /// The calculation behind these figures, which also gives advice.
            #[cfg_attr(feature = "schema", schemars(skip))]
            pub occupancy: Option<Occupancy>,
            /// Whether advice should name Triton's options.
            #[cfg_attr(feature = "schema", schemars(skip))]
            pub(crate) is_triton: bool,
        }

        /// A number that describes a kernel, and that builds can be compared by.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::VariantArray)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Figure {
            $($(#[doc = concat!("A record's `", stringify!($field), "`.")] $figure,)?)*
            $(#[doc = concat!("A record's `", stringify!($method), "()`.")] $derived,)*
        }

        /// The keys of a record, in order.
        pub(crate) const FIELDS: &[&str] = &["file", "member", $(stringify!($field)),*];

        impl KernelRecord {
            pub(crate) fn new($kernel: &Kernel, $origin: &Origin, options: LaunchOptions) -> Self {
                let $launch = Evaluation::new($kernel, $origin, options);
                Self {
                    place: $origin.place.clone(),
                    $($field: $value,)*
                    occupancy: $launch.occupancy,
                    is_triton: $origin.sidecar.is_some(),
                }
            }

            /// Calls `visit` with each field's key, as JSON has it after another field, and value.
            /// It is unrolled so that each key is a constant.
            #[inline(always)]
            pub(crate) fn for_each_field<'a>(&'a self, mut visit: impl FnMut(&str, Option<Value<'a>>)) {
                visit(",\"file\":", self.place.file.value());
                visit(",\"member\":", self.place.member.value());
                $(visit(concat!(",\"", stringify!($field), "\":"), self.$field.value());)*
            }
        }

        /// One flat struct, which serde's `flatten` would turn into a map that CSV cannot take.
        impl Serialize for KernelRecord {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut record = serializer.serialize_struct("KernelRecord", FIELDS.len())?;
                record.serialize_field("file", &self.place.file)?;
                record.serialize_field("member", &self.place.member)?;
                $(record.serialize_field(stringify!($field), &self.$field)?;)*
                record.end()
            }
        }

        impl Figure {
            /// Its value in `record`, if known. A yes is 1.
            pub fn of(self, record: &KernelRecord) -> Option<u64> {
                match self {
                    $($(Self::$figure => record.$field.number(),)?)*
                    $(Self::$derived => record.$method().number(),)*
                }
            }

            pub(crate) fn row(self) -> &'static Row {
                match self {
                    $($(Self::$figure => &const { $row },)?)*
                    $(Self::$derived => &const { $derived_row },)*
                }
            }
        }
    };
}

/// A [`Stored`] for a field of [`Kernel`].
macro_rules! stored {
    ($position:literal, $key:literal, $field:ident, $default:expr) => {
        Stored {
            position: $position,
            key: $key,
            default: $default,
            get: |kernel| kernel.$field.number(),
            set: |kernel, number| FromNumber::from_number(number).map(|own| kernel.$field = own),
        }
    };
}

table! {
    |kernel, origin, launch|

    /// The mangled name.
    name: Arc<str> = Arc::clone(&kernel.name);

    /// The processor that it was compiled for.
    processor: Option<&'static str> = origin.target.processor().map(|processor| processor.name);

    /// The processor with its xnack and sramecc settings.
    target: Option<TargetId> = origin.target.id();

    /// The `EF_AMDGPU_MACH` number, known even where the processor is not.
    elf_machine: u8 = origin.elf_machine;

    /// The code object version.
    code_object_version: u8 = origin.code_object_version;

    /// Lanes per wave.
    #[cfg_attr(feature = "schema", schemars(with = "Option<u32>"))]
    wave_size: Option<WaveSize> = kernel.wave_size
        => WaveSize: Row::new(42, "wave size", Count("lane"), Setting)
            .stored(stored!(17, "lanes", wave_size, Some(64)));

    /// The metadata's count, which covers the AGPRs.
    vgpr_count: Option<u32> = kernel.vgpr_count
        => VgprCount: Row::new(20, "vector registers", Count("vector register"), Sum)
            .budget("max-vgprs")
            .sort("registers")
            .stored(stored!(0, "vgprs", vgpr_count, None));

    /// The metadata's count.
    agpr_count: Option<u32> = kernel.agpr_count
        => AgprCount: Row::new(22, "AGPRs", Count("AGPR"), Resource)
            .stored(stored!(1, "agprs", agpr_count, None));

    /// The metadata's count, with VCC and the other extras.
    sgpr_count: Option<u32> = kernel.sgpr_count
        => SgprCount: Row::new(23, "SGPRs", Count("SGPR"), Resource)
            .budget("max-sgprs")
            .sort("sgprs")
            .stored(stored!(2, "sgprs", sgpr_count, None));

    /// VGPRs spilled to scratch memory.
    vgpr_spills: Option<u32> = kernel.vgpr_spills
        => VgprSpills: Row::new(10, "VGPR spills", Count("spilled VGPR"), Cost)
            .budget("max-vgpr-spills")
            .sort("spills")
            .stored(stored!(3, "spills", vgpr_spills, Some(0)));

    /// SGPRs spilled.
    sgpr_spills: Option<u32> = kernel.sgpr_spills
        => SgprSpills: Row::new(12, "SGPR spills", Count("spilled SGPR"), Cost)
            .budget("max-sgpr-spills")
            .stored(stored!(4, "sgpr-spills", sgpr_spills, Some(0)));

    /// Vector registers that the descriptor asks for; occupancy starts from these.
    allocated_vgprs: Option<u32> = kernel.allocated_vgprs
        => AllocatedVgprs: Row::new(60, "allocated vector registers", Count("register"), Detail)
            .implied_by(&[Figure::Vgprs, Figure::AgprCount])
            .stored(stored!(15, "valloc", allocated_vgprs, None));

    /// SGPRs that the descriptor asks for, before gfx10.
    allocated_sgprs: Option<u32> = kernel.allocated_sgprs
        => AllocatedSgprs: Row::new(61, "allocated SGPRs", Count("SGPR"), Detail)
            .implied_by(&[Figure::SgprCount])
            .stored(stored!(16, "salloc", allocated_sgprs, None));

    /// Static LDS per work-group.
    lds_bytes: Option<u32> = kernel.lds_bytes
        => LdsBytes: Row::new(31, "LDS", Bytes, Resource)
            .stored(stored!(6, "lds", lds_bytes, Some(0)));

    /// LDS added at launch. Where it is unknown, occupancy takes it as 0.
    dynamic_lds_bytes: Option<u32> = launch.dynamic_lds_bytes
        => DynamicLdsBytes: Row::new(32, "dynamic LDS", Bytes, Resource);

    /// Scratch memory per work-item.
    scratch_bytes: Option<u32> = kernel.scratch_bytes
        => ScratchBytes: Row::new(11, "scratch", Bytes, Cost)
            .budget("max-scratch")
            .sort("scratch")
            .stored(stored!(5, "scratch", scratch_bytes, Some(0)));

    /// Machine code, without the functions that the kernel calls.
    code_bytes: Option<u64> = kernel.code_bytes
        => CodeBytes: Row::new(70, "code", Bytes, Detail)
            .sort("code")
            .stored(stored!(7, "code", code_bytes, None));

    /// The kernel's bound.
    max_workgroup_size: Option<u32> = kernel.max_workgroup_size
        => MaxWorkgroupSize: Row::new(41, "launch bound", Count("work-item"), Setting)
            .implied_by(&[Figure::WorkgroupSize])
            .stored(stored!(8, "bound", max_workgroup_size, Some(1024)));

    /// The size that the occupancy is for.
    workgroup_size: u32 = launch.workgroup_size
        => WorkgroupSize: Row::new(40, "work-group", Count("work-item"), Setting);

    /// Where that size comes from.
    workgroup_size_source: SizeSource = launch.size_source;

    /// Resident waves on the busiest SIMD.
    waves_per_simd: Option<u32> = launch.resident(Occupancy::waves_per_simd)
        => WavesPerSimd: Row::new(0, "waves", Count("wave"), Waves)
            .budget("min-waves")
            .sort("waves");

    /// The processor's wave slots.
    max_waves_per_simd: Option<u32> = launch.chip.map(|chip| chip.max_waves_per_simd);

    /// Resident work-groups per CU, or per WGP in WGP mode.
    workgroups: Option<u32> = launch.resident(Occupancy::workgroups);

    /// Work-groups resident at once on the whole GPU, where a product was named.
    workgroups_per_gpu: Option<u64> =
        launch.compute_units.and_then(|units| Some(launch.occupancy?.workgroups_per_gpu(units)));

    /// For an assumed size, the most waves at any size; otherwise `waves_per_simd`.
    best_waves_per_simd: Option<u32> = launch.best_waves_per_simd()
        => BestWavesPerSimd: Row::new(1, "waves at best", Count("wave"), Waves);

    /// Why no work-group fits.
    launch_error: Option<String> = launch.launch_error.clone();

    /// The resources that allow no further work-group.
    limiters: Option<Limiters> = launch.occupancy.as_ref().map(Occupancy::limiters);

    /// The same without registers that bind only through padding; empty if padding is the cause.
    causes: Option<Limiters> = launch.occupancy.as_ref().map(Occupancy::causes);

    /// Whether the descriptor asks for more registers than the kernel uses.
    registers_padded: Option<bool> =
        kernel.vgpr_count.and(launch.occupancy.as_ref()).map(Occupancy::registers_padded);

    /// The figure that LLVM 22 would print.
    llvm_waves_per_simd: Option<u32> = launch.llvm_waves_per_simd;

    /// The one work-group size that the kernel demands.
    required_workgroup_size: Option<u32> = kernel.required_workgroup_size
        => RequiredWorkgroupSize: Row::new(44, "required size", OptionalSize, Setting)
            .stored(stored!(9, "required", required_workgroup_size, None));

    /// Whether work-groups spread over a WGP, on processors that have them.
    wgp_mode: Option<bool> = kernel.wgp_mode
        => WgpMode: Row::new(43, "mode", Mode(["CU", "WGP"]), Setting)
            .stored(stored!(18, "wgp", wgp_mode, None));

    /// Whether it takes a hostcall buffer, as device `printf` and `assert` do.
    uses_hostcall: bool = kernel.uses_hostcall
        => UsesHostcall: Row::new(50, "hostcall", Flag, Detail)
            .stored(stored!(10, "hostcall", uses_hostcall, Some(0)));

    /// Whether recursion or indirect calls make the stack's size unknown.
    uses_dynamic_stack: Option<bool> = kernel.uses_dynamic_stack
        => UsesDynamicStack: Row::new(51, "dynamic stack", Flag, Detail)
            .stored(stored!(11, "dynamic-stack", uses_dynamic_stack, Some(0)));

    ---

    vgprs() => Vgprs: Row::new(21, "VGPRs", Count("VGPR"), Resource).sort("vgprs");

    total_lds_bytes() => TotalLdsBytes: Row::new(30, "LDS", Bytes, Sum)
        .budget("max-lds")
        .sort("lds");
}
