//! The calculator's inputs.

use super::model::{Demand, Occupancy, Registers};
use crate::isa::{Agprs, Processor, WaveSize};

/// The work-group size taken when none is given: the usual launch.
pub(crate) const ASSUMED_WORKGROUP_SIZE: u32 = 256;

/// The most SGPRs that a kernel descriptor can ask for.
const MAX_ENCODABLE_SGPRS: u32 = 128;

/// A kernel's resources and the way it is launched, for any processor.
///
/// Counts mean what `-Rpass-analysis=kernel-resource-usage` prints.
///
/// ```
/// use isa_info::occupancy::Launch;
///
/// let launch = Launch::new().vgprs(5).agprs(128);
/// assert_eq!(launch.on(isa_info::processor("MI300X")?)?.waves_per_simd(), 3);
/// assert_eq!(launch.on(isa_info::processor("MI100")?)?.waves_per_simd(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Launch {
    pub(super) vgprs: Option<u32>,
    agprs: u32,
    sgprs: Option<u32>,
    allocated: Option<Registers>,
    static_lds: u32,
    dynamic_lds: u32,
    workgroup_size: Option<u32>,
    compiled_for: Option<(u32, u32)>,
    wave_size: Option<WaveSize>,
    cu_mode: bool,
}

/// Why a [`Launch`] makes no sense on a processor. One that merely does not fit is an
/// [`Occupancy`] of 0 instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidLaunch {
    /// The processor lacks the wave size.
    #[error("{0} has no {1}")]
    WaveSize(&'static str, WaveSize),
    /// The processor has no AGPRs.
    #[error("{0} has no AGPRs")]
    Agprs(&'static str),
    /// A grid was given for a GPU whose compute units are not known.
    #[error("a grid needs the number of CUs of {gpu}{}", example.map_or(String::new(), |name| format!(": name a product, such as {name:?}")))]
    UnknownComputeUnits {
        /// The processor or product.
        gpu: &'static str,
        /// A product whose compute units are known.
        example: Option<&'static str>,
    },
    /// A grid was given for one CU, in WGP mode.
    #[error("a WGP needs 2 CUs")]
    HalfWgp,
    /// A count is outside what the processor can express.
    #[error("{what} must be from {min} to {max} on {processor}, not {value}")]
    OutOfRange {
        /// The processor's name.
        processor: &'static str,
        /// The input, in words.
        what: &'static str,
        /// What was given.
        value: u32,
        /// The least that is valid.
        min: u32,
        /// The most that is valid.
        max: u32,
    },
}

impl Launch {
    /// A launch that uses nothing, with 256 work-items and the processor's default modes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Vector registers, without the AGPRs. Without this, VGPRs set no limit.
    pub fn vgprs(self, vgprs: impl Into<Option<u32>>) -> Self {
        Self { vgprs: vgprs.into(), ..self }
    }

    /// Accumulation registers.
    pub fn agprs(self, agprs: u32) -> Self {
        Self { agprs, ..self }
    }

    /// Scalar registers, with VCC and the other extras. Without this, SGPRs set no limit.
    pub fn sgprs(self, sgprs: impl Into<Option<u32>>) -> Self {
        Self { sgprs: sgprs.into(), ..self }
    }

    /// The registers that a kernel descriptor asks for, which can exceed those in use. The
    /// vector count covers the AGPRs. Occupancy follows these; advice starts from the others.
    pub fn allocated(self, vector: u32, scalar: Option<u32>) -> Self {
        Self { allocated: Some(Registers { vector, scalar }), ..self }
    }

    /// Static LDS per work-group.
    pub fn lds_bytes(self, static_lds: u32) -> Self {
        Self { static_lds, ..self }
    }

    /// LDS per work-group that the launch adds.
    pub fn dynamic_lds_bytes(self, dynamic_lds: u32) -> Self {
        Self { dynamic_lds, ..self }
    }

    /// Work-items per work-group.
    pub fn workgroup_size(self, size: impl Into<Option<u32>>) -> Self {
        Self { workgroup_size: size.into(), ..self }
    }

    /// The work-group sizes that the kernel was compiled for. A launch outside them cannot run,
    /// and LLVM's figure is the best among them. Without this, it is for the launch's size.
    pub fn compiled_for(self, sizes: std::ops::RangeInclusive<u32>) -> Self {
        Self { compiled_for: Some(sizes.into_inner()), ..self }
    }

    /// The wave size, in place of the processor's default.
    pub fn wave_size(self, size: impl Into<Option<WaveSize>>) -> Self {
        Self { wave_size: size.into(), ..self }
    }

    /// Keeps each work-group on one CU (`-mcumode`), as processors without WGPs always do.
    pub fn cu_mode(self, cu_mode: bool) -> Self {
        Self { cu_mode, ..self }
    }

    /// The inputs that were left out and that matter on `processor`, each with what is taken
    /// in its place.
    pub(crate) fn assumed(&self, processor: &Processor) -> Vec<(&'static str, String)> {
        let size = self.size();
        let wave_size = processor.default_wave_size();
        [
            self.workgroup_size.is_none().then(|| ("workgroup_size", format!("{size} work-items"))),
            self.vgprs.is_none().then(|| ("vgprs", "no VGPR limit".into())),
            (self.sgprs.is_none() && processor.sgprs.total.is_some())
                .then(|| ("sgprs", "no SGPR limit".into())),
            (self.wave_size.is_none() && processor.wave_sizes.len() > 1)
                .then(|| ("wave_size", wave_size.to_string())),
            (!self.cu_mode && processor.has_wgp_mode).then(|| ("wgp_mode", "WGP mode".into())),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn size(&self) -> u32 {
        let assumed = |(min, max): (u32, u32)| ASSUMED_WORKGROUP_SIZE.max(min).min(max);
        self.workgroup_size.unwrap_or(self.compiled_for.map_or(ASSUMED_WORKGROUP_SIZE, assumed))
    }

    /// Evaluates the launch on `processor`.
    #[inline]
    pub fn on(&self, processor: &'static Processor) -> Result<Occupancy, InvalidLaunch> {
        let wave_size = self.wave_size.unwrap_or(processor.default_wave_size());
        let name = processor.name;
        let file =
            processor.vgpr_file(wave_size).ok_or(InvalidLaunch::WaveSize(name, wave_size))?;
        let within = |what, value, min, max| match (min..=max).contains(&value) {
            true => Ok(()),
            false => Err(InvalidLaunch::OutOfRange { processor: name, what, value, min, max }),
        };
        match processor.agprs {
            Agprs::None if self.agprs > 0 => return Err(InvalidLaunch::Agprs(processor.name)),
            Agprs::Unified => within("AGPRs", self.agprs, 0, file.addressable / 2)?,
            _ => within("AGPRs", self.agprs, 0, file.addressable)?,
        }
        let vgprs = self.vgprs.unwrap_or(0);
        within("VGPRs", vgprs, 0, file.addressable)?;
        let vector = vector_registers(processor, vgprs, self.agprs);
        let allocated = self.allocated.unwrap_or(Registers { vector, scalar: self.sgprs });
        within("VGPRs and AGPRs together", allocated.vector, 0, file.addressable)?;
        within("SGPRs", allocated.scalar.unwrap_or(0), 0, MAX_ENCODABLE_SGPRS)?;
        let workgroup_size = self.size();
        // Above a stated bound the answer is "cannot launch", whatever the size.
        let bound = self.compiled_for.map(|(_, bound)| bound);
        if bound.is_none_or(|bound| workgroup_size <= bound) {
            within("the work-group size", workgroup_size, 1, processor.max_workgroup_size)?;
        }
        if let Some(bound) = bound {
            within("the launch bound", bound, 1, processor.max_workgroup_size)?;
        }
        Ok(Occupancy::of(Demand {
            processor,
            file,
            wave_size,
            wgp_mode: processor.has_wgp_mode && !self.cu_mode,
            vgprs,
            agprs: self.agprs,
            sgprs: self.sgprs,
            allocated,
            static_lds: self.static_lds,
            dynamic_lds: self.dynamic_lds,
            workgroup_size,
            compiled_for: self.compiled_for,
        }))
    }
}

/// In a unified file the AGPRs start at a multiple of this.
pub(super) const AGPR_ALIGNMENT: u32 = 4;

/// What VGPRs and AGPRs together take of the vector register file.
pub(super) fn vector_registers(processor: &Processor, vgprs: u32, agprs: u32) -> u32 {
    if processor.agprs == Agprs::Unified && agprs > 0 {
        vgprs.next_multiple_of(AGPR_ALIGNMENT) + agprs
    } else {
        vgprs.max(agprs)
    }
}
