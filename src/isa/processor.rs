//! The record of one processor.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::{Caches, Capability, ElementType, Peak, Rate, RateKind};

/// The limits and features of one compiler target, such as gfx942 or gfx11-generic.
///
/// Counts are per compute unit (CU), never per work-group processor (WGP, two CUs).
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Processor {
    /// LLVM's name.
    pub name: &'static str,
    /// `EF_AMDGPU_MACH`: the low byte of a code object's `e_flags`.
    pub elf_machine: u8,
    /// The architecture, such as `CDNA3`.
    pub family: &'static str,
    /// The ISA version. A generic target borrows that of a member.
    pub version: IsaVersion,
    /// Whether this is a generic target and not a chip.
    pub is_generic: bool,
    /// The generic target whose code this processor runs.
    pub generic_target: Option<&'static str>,
    /// Whether memory accesses can be replayed after a page fault.
    pub xnack: bool,
    /// Whether xnack cannot be turned off, so that target IDs do not mention it.
    pub xnack_always_on: bool,
    /// Whether on-chip memory can run with ECC.
    pub sramecc: bool,
    /// Whether the runtime installs a trap handler.
    pub trap_handler: bool,
    /// The wave sizes, the compilers' default first.
    pub wave_sizes: &'static [WaveSize],
    /// Whether a work-group can spread over a WGP, as it then does by default.
    pub has_wgp_mode: bool,
    /// SIMDs in one CU.
    pub simds_per_cu: u32,
    /// Wave slots in one SIMD. A wave of either size takes one.
    pub max_waves_per_simd: u32,
    /// The most work-items in a work-group.
    pub max_workgroup_size: u32,
    /// The most resident work-groups per CU, when each has more than one wave.
    pub barriers_per_cu: u32,
    /// The local data share.
    pub lds: Lds,
    /// Scalar registers.
    pub sgprs: Sgprs,
    /// Vector registers, for each wave size.
    pub vgprs: Vgprs,
    /// Where accumulation registers live.
    pub agprs: Agprs,
    /// The kind of matrix instructions.
    pub matrix: Matrix,
    /// What its instructions can do; null for a processor whose instructions are unknown.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<String>>"))]
    pub capabilities: Option<&'static [Capability]>,
    /// Those that `capabilities` leaves out only because no source says.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub unknown_capabilities: &'static [Capability],
    /// Its caches.
    pub caches: Caches,
    /// The operations per CU and clock, for each type whose rate is known; null if none is.
    pub rates: Option<&'static [Rate]>,
    /// The first LLVM release with this name; `<=8` and `>22` are the open ends.
    pub first_llvm: &'static str,
    /// Other names of the same processor.
    pub aliases: &'static [&'static str],
    /// What these figures were checked against.
    pub checked: Checked,
    /// Products built on this processor.
    pub products: &'static [Product],
    /// The index of its row in `data/instructions/sets.txt`.
    #[serde(skip)]
    pub(crate) instruction_set: Option<u8>,
    #[serde(skip)]
    pub(crate) v2_xnack_name: Option<&'static str>,
    #[serde(skip)]
    pub(crate) pci_ids: &'static [RangeInclusive<u16>],
    /// Transfers per memory clock that the driver reports.
    #[serde(skip)]
    pub(crate) memory_transfers: Option<u32>,
    /// The width of a descriptor's count of user SGPRs.
    #[serde(skip)]
    pub(crate) user_sgpr_count_bits: u32,
    /// The driver keeps xnack off, whatever a process asks.
    #[serde(skip)]
    pub(crate) xnack_stays_off: bool,
    /// A process can turn xnack on, whatever the driver's parameter `noretry` is.
    #[serde(skip)]
    pub(crate) chooses_xnack: bool,
    /// The driver leaves `noretry` off, and so xnack on, unless it is told otherwise.
    #[serde(skip)]
    pub(crate) retries_by_default: bool,
    /// Current runtimes take only code that states no xnack setting.
    #[serde(skip)]
    pub(crate) refuses_xnack_setting: bool,
    /// One card can appear as several GPUs.
    #[serde(skip)]
    pub(crate) has_partitions: bool,
}

impl Processor {
    /// The wave size that compilers choose unless told otherwise.
    pub fn default_wave_size(&self) -> WaveSize {
        self.wave_sizes[0]
    }

    /// The vector register file as waves of `size` see it, if the processor has that size.
    pub fn vgpr_file(&self, size: WaveSize) -> Option<&VgprFile> {
        match size {
            WaveSize::Wave32 => self.vgprs.wave32.as_ref(),
            WaveSize::Wave64 => self.vgprs.wave64.as_ref(),
        }
    }

    /// Whether `:xnack+` and `:xnack-` are valid in a target ID.
    pub(crate) fn xnack_is_selectable(&self) -> bool {
        self.xnack && !self.xnack_always_on
    }

    /// The generic target whose code this processor runs.
    pub fn generic(&self) -> Option<&'static Processor> {
        super::by_name(self.generic_target?)
    }

    /// Whether it runs code that was compiled for `other`: itself, or its generic target.
    pub(crate) fn runs_code_of(&self, other: &Processor) -> bool {
        self == other || (other.is_generic && self.generic_target == Some(other.name))
    }

    /// The other chips of its generic target, which are the only ones worth an override.
    pub(crate) fn siblings(&self) -> impl Iterator<Item = &'static Processor> {
        // An override gives a version, and so cannot name a variant such as gfx1250-strict.
        let has_own_version = |other: &&Processor| super::by_version(other.version) == Some(other);
        let members = self.generic().into_iter().flat_map(Processor::members);
        members.filter(move |other| *other != self).filter(has_own_version)
    }

    /// The warning for a processor whose figures no compiler has confirmed.
    pub(crate) fn caveat(&self) -> Option<&'static str> {
        (self.checked == Checked::SourceOnly)
            .then_some("unverified: these figures rest on LLVM's source code alone")
    }

    /// The processors that run this generic target's code; none for a chip.
    pub fn members(&self) -> impl Iterator<Item = &'static Processor> {
        super::processors().iter().filter(|member| member.generic_target == Some(self.name))
    }

    /// Whether `name` is this processor's family (`CDNA 3`), its line (`cdna`), its generation
    /// (`gfx9`) or one of TheRock's target families that it belongs to.
    pub(crate) fn is_in_family(&self, name: &str) -> bool {
        let key = name.replace([' ', '-', '_'], "");
        let line = self.family.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let own = [self.family, line, &format!("gfx{}", self.version.major)];
        let mut group = super::target_group(name.trim()).into_iter().flatten();
        own.iter().any(|known| known.eq_ignore_ascii_case(&key)) || group.any(|other| other == self)
    }

    /// Whether the processor has `feature`.
    pub fn has(&self, feature: Feature) -> bool {
        match feature {
            Feature::Xnack => self.xnack,
            Feature::Sramecc => self.sramecc,
            Feature::Wave32 => self.vgprs.wave32.is_some(),
            Feature::Wave64 => self.vgprs.wave64.is_some(),
            Feature::Wgp => self.has_wgp_mode,
            Feature::Agprs => self.agprs != Agprs::None,
            Feature::Mfma => self.matrix == Matrix::Mfma,
            Feature::Wmma => self.matrix == Matrix::Wmma,
            Feature::Generic => self.is_generic,
        }
    }
}

impl PartialEq for Processor {
    fn eq(&self, other: &Self) -> bool {
        self.elf_machine == other.elf_machine
    }
}

impl Eq for Processor {}

impl std::hash::Hash for Processor {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.elf_machine.hash(state);
    }
}

/// Oldest first, and generic targets after all chips.
impl Ord for Processor {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let key = |processor: &Self| (processor.is_generic, processor.version, processor.name);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Processor {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// Something a processor has or lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Feature {
    /// Replay after page faults.
    Xnack,
    /// ECC for on-chip memory.
    Sramecc,
    /// Waves of 32 lanes.
    Wave32,
    /// Waves of 64 lanes.
    Wave64,
    /// Work-groups that spread over two CUs.
    Wgp,
    /// Accumulation registers.
    Agprs,
    /// CDNA's matrix instructions.
    Mfma,
    /// RDNA's matrix instructions.
    Wmma,
    /// Being a generic target.
    Generic,
}

/// An ISA version: gfx90a is 9.0.10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct IsaVersion {
    /// The generation.
    pub major: u32,
    /// The family within the generation.
    pub minor: u32,
    /// The chip within the family.
    pub stepping: u32,
}

impl IsaVersion {
    /// Splits the driver's `gfx_target_version`, such as 90010.
    pub(crate) fn from_target_version(number: u32) -> Self {
        Self { major: number / 10_000, minor: number / 100 % 100, stepping: number % 100 }
    }

    /// Reads exactly three decimal numbers with dots between them.
    pub(crate) fn from_dotted(text: &str) -> Option<Self> {
        let mut parts = text.split('.').map(|part| part.parse().ok());
        let version =
            Self { major: parts.next()??, minor: parts.next()??, stepping: parts.next()?? };
        parts.next().is_none().then_some(version)
    }
}

impl fmt::Display for IsaVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.stepping)
    }
}

/// The number of lanes in a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(into = "u32", try_from = "u32")]
pub enum WaveSize {
    /// 32 lanes, from gfx10.
    Wave32 = 32,
    /// 64 lanes.
    Wave64 = 64,
}

impl WaveSize {
    /// 32 or 64.
    pub fn lanes(self) -> u32 {
        self as u32
    }
}

impl From<WaveSize> for u32 {
    fn from(size: WaveSize) -> u32 {
        size.lanes()
    }
}

/// A number that is neither 32 nor 64.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a wave has 32 or 64 lanes, not {0}")]
pub struct InvalidWaveSize(u32);

impl TryFrom<u32> for WaveSize {
    type Error = InvalidWaveSize;

    fn try_from(lanes: u32) -> Result<Self, InvalidWaveSize> {
        match lanes {
            32 => Ok(Self::Wave32),
            64 => Ok(Self::Wave64),
            _ => Err(InvalidWaveSize(lanes)),
        }
    }
}

impl fmt::Display for WaveSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wave{}", self.lanes())
    }
}

/// The local data share: memory that a work-group's waves share.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Lds {
    /// Bytes in one CU. A WGP pools twice as much.
    pub bytes_per_cu: u32,
    /// The most bytes that one work-group may ask for.
    pub max_per_workgroup: u32,
    /// The allocation step in bytes.
    pub granule: u32,
    /// The number of banks.
    pub banks: u32,
}

/// Scalar registers. From gfx10 every wave has its own, so there is no pool to describe.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sgprs {
    /// Registers in one SIMD's pool.
    pub total: Option<u32>,
    /// Numbered registers that one wave can use.
    pub addressable: u32,
    /// The allocation step.
    pub granule: Option<u32>,
    /// Registers added to each wave for the trap handler.
    pub trap_reserve: Option<u32>,
    /// The highest count that a compiler reports: `addressable` with VCC and the other extras.
    pub max_per_wave: u32,
    /// LLVM's `[most SGPRs, waves]` steps.
    #[serde(skip)]
    pub(crate) llvm_steps: &'static [[u32; 2]],
}

/// The vector register file, for each wave size that the processor has.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Vgprs {
    /// As waves of 64 lanes see it.
    pub wave64: Option<VgprFile>,
    /// As waves of 32 lanes see it.
    pub wave32: Option<VgprFile>,
}

/// The vector register file for one wave size. Where AGPRs are unified, the figures cover them.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct VgprFile {
    /// Registers per lane in one SIMD.
    pub total: u32,
    /// The most for one wave.
    pub addressable: u32,
    /// The allocation step.
    pub granule: u32,
    /// The unit of the kernel descriptor's VGPR field.
    pub encoding_unit: u32,
}

/// Where a processor keeps its accumulation registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Agprs {
    /// It has none.
    None,
    /// In a second file as large as the first.
    Separate,
    /// In one file with the VGPRs, of which a wave can name half as either kind.
    Unified,
}

/// A processor's matrix instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Matrix {
    /// It has none.
    None,
    /// Matrix fused multiply-add.
    Mfma,
    /// Wave matrix multiply-accumulate.
    Wmma,
    /// No source says.
    Unknown,
}

/// What a processor's figures were checked against. None was measured on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Checked {
    /// Kernels compiled by llc 22.
    #[serde(rename = "llc-22")]
    #[strum(to_string = "llc-22")]
    Llc22,
    /// Kernels compiled by llc 19; LLVM 22 has dropped the processor.
    #[serde(rename = "llc-19")]
    #[strum(to_string = "llc-19")]
    Llc19,
    /// Nothing: the figures were read from LLVM's source code.
    #[serde(rename = "source-only")]
    #[strum(to_string = "source-only")]
    SourceOnly,
}

/// Something one can buy. Figures are for the whole card, as published.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Product {
    /// The name, without "AMD".
    pub name: &'static str,
    /// A card, or graphics inside a CPU.
    pub kind: ProductKind,
    /// The chip's codename.
    pub codename: Option<&'static str>,
    /// Separate GPUs on the card, which share its figures equally.
    pub gpus_per_card: u32,
    /// Enabled compute units.
    pub compute_units: Option<u32>,
    /// Work-group processors of two CUs each, which is what HIP counts; null where there are none.
    pub wgps: Option<u32>,
    /// PCI device ids. One id often covers several products.
    pub pci_ids: &'static [u16],
    /// Memory in GiB.
    pub memory_gib: Option<u32>,
    /// Peak memory bandwidth in GB/s.
    pub peak_gbps: Option<u32>,
    /// The peak (boost) clock.
    pub clock_mhz: Option<u32>,
    /// The size of L2.
    pub l2_kib: Option<u32>,
    /// The size of the last-level cache (Infinity Cache); 0 if it has none.
    pub llc_mib: Option<u32>,
    /// Its peak for each type whose rate is known; null if its clock or its CUs are not.
    pub peaks: Option<&'static [Peak]>,
    /// Where the figures come from.
    pub sources: &'static [&'static str],
}

impl Product {
    /// The compute units of one GPU, which is what a kernel launch can use.
    pub fn compute_units_per_gpu(&self) -> Option<u32> {
        Some(self.compute_units? / self.gpus_per_card)
    }

    /// Its peak for one unit and type, if it has one and that is known.
    pub fn peak(&self, kind: RateKind, element_type: ElementType) -> Option<&'static Peak> {
        self.peaks?.iter().find(|peak| peak.kind == kind && peak.element_type == element_type)
    }
}

/// The kind of a [`Product`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProductKind {
    /// A card or accelerator with its own memory.
    Discrete,
    /// Graphics inside a CPU, under the graphics' name.
    Integrated,
    /// A CPU with graphics, under the CPU's name.
    Ryzen,
}
