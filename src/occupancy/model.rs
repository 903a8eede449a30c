//! The launch model: how many whole work-groups of one launch a CU or WGP holds.

use strum::VariantArray;

use super::launch::vector_registers;
use super::{Limiter, Limiters};
use crate::isa::{Processor, VgprFile, WaveSize};

/// The unit of the kernel descriptor's SGPR field.
const SGPR_ENCODING_UNIT: u32 = 8;
const UNLIMITED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Registers {
    pub vector: u32,
    pub scalar: Option<u32>,
}

/// A valid launch on one processor, with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Demand {
    pub processor: &'static Processor,
    pub file: &'static VgprFile,
    pub wave_size: WaveSize,
    pub wgp_mode: bool,
    pub vgprs: u32,
    pub agprs: u32,
    pub sgprs: Option<u32>,
    pub allocated: Registers,
    pub static_lds: u32,
    pub dynamic_lds: u32,
    pub workgroup_size: u32,
    pub compiled_for: Option<(u32, u32)>,
}

impl Demand {
    /// CUs in the unit that holds a work-group.
    pub fn cus(&self) -> u32 {
        1 + u32::from(self.wgp_mode)
    }

    pub fn simds(&self) -> u32 {
        self.cus() * self.processor.simds_per_cu
    }

    pub fn waves_in(&self, workgroup_size: u32) -> u32 {
        workgroup_size.div_ceil(self.wave_size.lanes()).max(1)
    }

    pub fn lds(&self) -> u32 {
        self.static_lds.saturating_add(self.dynamic_lds)
    }

    /// Hand-written code can claim more than its descriptor asks for; it cannot have more.
    pub fn used(&self) -> Registers {
        Registers {
            vector: vector_registers(self.processor, self.vgprs, self.agprs)
                .min(self.allocated.vector),
            scalar: self.sgprs.map(|sgprs| sgprs.min(self.allocated.scalar.unwrap_or(sgprs))),
        }
    }

    pub fn waves_by_vgprs(&self) -> u32 {
        self.file.total / self.allocated.vector.max(1).next_multiple_of(self.file.granule)
    }

    fn waves_by_sgprs(&self) -> Option<u32> {
        let pool = &self.processor.sgprs;
        let per_wave = self.allocated.scalar?.max(1).next_multiple_of(pool.granule?)
            + pool.trap_reserve.unwrap_or(0);
        Some(pool.total? / per_wave)
    }

    /// The work-groups that each resource allows, in the order of [`Limiter`].
    #[inline]
    fn allowances(&self) -> [u32; 5] {
        let Processor { lds, max_waves_per_simd, barriers_per_cu, .. } = self.processor;
        let waves = self.waves_in(self.workgroup_size);
        let groups = |waves_per_simd| self.simds() * waves_per_simd / waves;
        let by_lds = match self.lds() {
            0 => UNLIMITED,
            bytes if bytes > lds.max_per_workgroup => 0,
            bytes => self.cus() * lds.bytes_per_cu / bytes.next_multiple_of(lds.granule),
        };
        [
            if self.allocated.vector > 0 { groups(self.waves_by_vgprs()) } else { UNLIMITED },
            self.waves_by_sgprs().map_or(UNLIMITED, groups),
            by_lds,
            groups(*max_waves_per_simd),
            if waves > 1 { self.cus() * barriers_per_cu } else { UNLIMITED },
        ]
    }

    pub fn is_within_bounds(&self) -> bool {
        self.compiled_for.is_none_or(|(min, max)| (min..=max).contains(&self.workgroup_size))
    }
}

/// How much of one launch is resident at once on one processor.
///
/// It is a ceiling: scratch, a small grid or other kernels lower what a profiler sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    pub(super) demand: Demand,
    allowances: [u32; 5],
    workgroups: u32,
}

/// Why not even one work-group can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LaunchError {
    /// The work-group is larger than the kernel was compiled for.
    #[error("{size} work-items exceed the kernel's bound of {bound}")]
    AboveBound {
        /// The launch's size.
        size: u32,
        /// The kernel's largest size.
        bound: u32,
    },
    /// The work-group is smaller than the kernel was compiled for.
    #[error("{size} work-items are fewer than the {least} that the kernel was compiled for")]
    BelowBound {
        /// The launch's size.
        size: u32,
        /// The kernel's smallest size.
        least: u32,
    },
    /// The work-group asks for too much LDS.
    #[error("{bytes} bytes of LDS exceed the {max} that a work-group can have")]
    Lds {
        /// Static and dynamic LDS together.
        bytes: u32,
        /// The most that fits.
        max: u32,
    },
    /// The work-group's waves need more registers than a SIMD has.
    #[error("{size} work-items put {waves} waves on a SIMD, which need {needed} {} of its {total}", kind.label())]
    Registers {
        /// VGPRs or SGPRs.
        kind: Limiter,
        /// The launch's size.
        size: u32,
        /// Waves of one work-group on the busiest SIMD.
        waves: u32,
        /// The registers that those waves take.
        needed: u32,
        /// The registers of one SIMD.
        total: u32,
    },
}

impl Occupancy {
    #[inline]
    pub(super) fn of(demand: Demand) -> Self {
        let allowances = demand.allowances();
        let fitting = allowances.into_iter().fold(UNLIMITED, u32::min);
        Self { demand, allowances, workgroups: if demand.is_within_bounds() { fitting } else { 0 } }
    }

    /// Resident waves on the busiest SIMD; 0 if the launch cannot run.
    #[inline]
    pub fn waves_per_simd(&self) -> u32 {
        self.waves_of(self.workgroups)
    }

    pub(super) fn waves_of(&self, workgroups: u32) -> u32 {
        workgroups.saturating_mul(self.waves_per_workgroup()).div_ceil(self.demand.simds())
    }

    /// The processor's wave slots per SIMD.
    pub fn max_waves_per_simd(&self) -> u32 {
        self.demand.processor.max_waves_per_simd
    }

    /// Resident work-groups per CU, or per WGP in WGP mode.
    pub fn workgroups(&self) -> u32 {
        self.workgroups
    }

    /// The share of all wave slots that are filled, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        let slots = self.demand.simds() * self.max_waves_per_simd();
        f64::from(self.workgroups * self.waves_per_workgroup()) / f64::from(slots)
    }

    /// The work-groups that `limiter` alone allows; `None` if it sets no limit here.
    pub fn workgroups_allowed_by(&self, limiter: Limiter) -> Option<u32> {
        Some(self.allowances[limiter as usize]).filter(|&groups| groups != UNLIMITED)
    }

    /// The waves per SIMD that `limiter` alone allows, which can exceed the slots.
    pub fn waves_allowed_by(&self, limiter: Limiter) -> Option<u32> {
        self.workgroups_allowed_by(limiter).map(|groups| self.waves_of(groups))
    }

    /// Every resource that allows no further work-group, as the hardware sees it.
    pub fn limiters(&self) -> Limiters {
        let binds = |&limiter: &Limiter| self.allowances[limiter as usize] == self.workgroups;
        Limiter::VARIANTS.iter().copied().filter(binds).collect()
    }

    /// Whether more registers are allocated than the kernel's counts, rounded up, need.
    ///
    /// LLVM pads them to enforce `amdgpu_waves_per_eu`, and to mirror a limit set by LDS.
    pub fn registers_padded(&self) -> bool {
        // Spare SGPRs are common in hand-written code, and of interest only where they bind.
        self.padded().iter().any(|kind| kind == Limiter::Vgprs || self.limiters().contains(kind))
    }

    /// The kinds of register that are padded.
    pub fn padded(&self) -> Limiters {
        let (used, allocated) = (self.demand.used(), self.demand.allocated);
        let exceeds = |allocated, used: u32, unit| allocated > used.max(1).next_multiple_of(unit);
        let vector = exceeds(allocated.vector, used.vector, self.demand.file.encoding_unit);
        let sgprs = allocated.scalar.zip(used.scalar);
        let scalar = sgprs.is_some_and(|(given, used)| exceeds(given, used, SGPR_ENCODING_UNIT));
        let kinds = [vector.then_some(Limiter::Vgprs), scalar.then_some(Limiter::Sgprs)];
        kinds.into_iter().flatten().collect()
    }

    /// The same launch if the kernel were given only the registers that it uses.
    pub(crate) fn without_padding(&self) -> Self {
        Self::of(Demand { allocated: self.demand.used(), ..self.demand })
    }

    /// The limiters, less registers that bind only because they are padded. Empty if the padding
    /// itself costs a work-group, or if the launch is outside the kernel's bounds.
    pub fn causes(&self) -> Limiters {
        if !self.registers_padded() {
            return self.limiters();
        }
        let unpadded = self.without_padding();
        let padding_costs = unpadded.workgroups != self.workgroups;
        if padding_costs { Limiters::default() } else { unpadded.limiters() }
    }

    /// Why the launch cannot run, if it cannot.
    pub fn launch_error(&self) -> Option<LaunchError> {
        if self.workgroups > 0 {
            return None;
        }
        let Demand { processor, file, allocated, workgroup_size: size, .. } = self.demand;
        let (waves, vgprs_each) =
            (self.waves_of(1), allocated.vector.next_multiple_of(file.granule));
        let registers = |kind, each: u32, total| LaunchError::Registers {
            kind,
            size,
            waves,
            needed: each.saturating_mul(waves),
            total,
        };
        Some(match self.demand.compiled_for {
            Some((_, bound)) if size > bound => LaunchError::AboveBound { size, bound },
            Some((least, _)) if size < least => LaunchError::BelowBound { size, least },
            _ if self.limiters().contains(Limiter::Lds) => {
                LaunchError::Lds { bytes: self.lds_bytes(), max: self.lds_allowing(1) }
            }
            _ if self.limiters().contains(Limiter::Sgprs) => {
                let pool = &processor.sgprs;
                let each = allocated.scalar?.next_multiple_of(pool.granule?)
                    + pool.trap_reserve.unwrap_or(0);
                registers(Limiter::Sgprs, each, pool.total?)
            }
            _ => registers(Limiter::Vgprs, vgprs_each, file.total),
        })
    }

    /// The most LDS per work-group with which `groups` of them fit.
    pub(super) fn lds_allowing(&self, groups: u32) -> u32 {
        let lds = &self.demand.processor.lds;
        let share = self.demand.cus() * lds.bytes_per_cu / groups;
        (share - share % lds.granule).min(lds.max_per_workgroup)
    }

    /// The processor that this is for.
    pub fn processor(&self) -> &'static Processor {
        self.demand.processor
    }

    /// The wave size that this is for.
    pub(crate) fn wave_size(&self) -> WaveSize {
        self.demand.wave_size
    }

    /// Whether work-groups spread over a WGP.
    pub(crate) fn wgp_mode(&self) -> bool {
        self.demand.wgp_mode
    }

    /// The work-group size that this is for.
    pub fn workgroup_size(&self) -> u32 {
        self.demand.workgroup_size
    }

    /// Waves in one work-group.
    pub(crate) fn waves_per_workgroup(&self) -> u32 {
        self.demand.waves_in(self.demand.workgroup_size)
    }

    /// The kernel's VGPRs, without the AGPRs.
    pub(crate) fn vgprs(&self) -> u32 {
        self.demand.vgprs
    }

    /// The kernel's AGPRs.
    pub(crate) fn agprs(&self) -> u32 {
        self.demand.agprs
    }

    /// The kernel's SGPRs, if they were given.
    pub(crate) fn sgprs(&self) -> Option<u32> {
        self.demand.sgprs
    }

    /// What each wave asks of the vector register file: VGPRs, AGPRs and any padding.
    pub fn vector_registers(&self) -> u32 {
        self.demand.allocated.vector
    }

    /// Static and dynamic LDS per work-group.
    pub(crate) fn lds_bytes(&self) -> u32 {
        self.demand.lds()
    }
}
