//! The model run backwards: what to change for more waves, and what can grow for free.

use serde::Serialize;

use super::launch::{AGPR_ALIGNMENT, vector_registers};
use super::model::{Demand, Registers};
use super::{Limiter, Limiters, Occupancy};
use crate::isa::Agprs;

/// The most of each resource that a kernel can use and still reach `waves_per_simd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Budget {
    /// The waves per SIMD that these figures give at least.
    pub waves_per_simd: u32,
    /// VGPRs, beside `agprs`.
    pub vgprs: u32,
    /// The AGPRs that `vgprs` leaves room for.
    pub agprs: u32,
    /// SGPRs. In a next step, null if the launch gave none.
    pub sgprs: Option<u32>,
    /// Static and dynamic LDS per work-group.
    pub lds_bytes: u32,
}

/// The occupancy at one work-group size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SizePoint {
    /// Work-items per work-group.
    pub workgroup_size: u32,
    /// Resident waves on the busiest SIMD.
    pub waves_per_simd: u32,
    /// Resident work-groups per CU or WGP.
    pub workgroups: u32,
    /// The share of wave slots that are filled.
    pub fraction: f64,
    /// What allows no further work-group.
    pub limiters: Limiters,
}

/// How a grid fills a whole GPU, if all work-groups take equally long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GridFill {
    /// Work-groups resident at once on the whole GPU.
    pub workgroups_per_round: u64,
    /// Rounds that the grid needs.
    pub rounds: u64,
    /// Work-groups in the last round.
    pub last_round_workgroups: u64,
}

impl Occupancy {
    /// The most of each resource for at least `waves` per SIMD at this work-group size, with the
    /// AGPRs as they are. `None` if the AGPRs, wave slots or barriers rule that many out.
    pub fn budget(&self, waves: u32) -> Option<Budget> {
        self.budget_beside(self.demand.agprs, waves)
    }

    pub(super) fn budget_beside(&self, agprs: u32, waves: u32) -> Option<Budget> {
        let groups = self.groups_for(waves)?;
        let room = self.vector_registers_allowing(groups).checked_sub(agprs)?;
        let processor = self.demand.processor;
        let vgprs = match processor.agprs {
            Agprs::Unified if agprs > 0 => room - room % AGPR_ALIGNMENT,
            _ => room + agprs,
        };
        let pool = &processor.sgprs;
        let most = pool.max_per_wave.max(self.demand.used().scalar.unwrap_or(0));
        let sgprs = pool.total.zip(pool.granule).map_or(most, |(total, granule)| {
            let share =
                (total / self.waves_of(groups)).saturating_sub(pool.trap_reserve.unwrap_or(0));
            most.min(share - share % granule)
        });
        let (waves_per_simd, lds_bytes) = (self.waves_of(groups), self.lds_allowing(groups));
        Some(Budget { waves_per_simd, vgprs, agprs, sgprs: Some(sgprs), lds_bytes })
    }

    /// The fewest work-groups that put `waves` on a SIMD, if the fixed limits allow that many.
    fn groups_for(&self, waves: u32) -> Option<u32> {
        let waves_below =
            waves.checked_sub(1).filter(|&below| below < self.max_waves_per_simd())?;
        let groups = waves_below * self.demand.simds() / self.waves_per_workgroup() + 1;
        let allows =
            |limiter| self.workgroups_allowed_by(limiter).is_none_or(|allowed| allowed >= groups);
        let in_bounds = self.workgroup_sizes().0.contains(&self.workgroup_size());
        (in_bounds && allows(Limiter::WaveSlots) && allows(Limiter::Barriers)).then_some(groups)
    }

    /// The most vector registers that a compiler can give a kernel with this launch bound.
    pub(crate) fn register_cap(&self, bound: u32) -> u32 {
        self.resized(bound).vector_registers_allowing(1)
    }

    /// The most vector registers for at least `waves` per SIMD at this work-group size.
    pub(crate) fn vector_registers_for(&self, waves: u32) -> Option<u32> {
        Some(self.vector_registers_allowing(self.groups_for(waves)?))
    }

    fn vector_registers_allowing(&self, groups: u32) -> u32 {
        let file = self.demand.file;
        let share = file.total / self.waves_of(groups);
        (share - share % file.granule).min(file.addressable)
    }

    /// The largest VGPR, SGPR and LDS figures, none above today's, that together give more waves.
    ///
    /// It starts from the registers in use. If it lowers nothing, the padding is all that is in
    /// the way. For a launch that cannot run, it is what would fit.
    pub fn next_step(&self) -> Option<Budget> {
        self.budget(self.waves_per_simd() + 1).map(|budget| self.at_most_today(budget))
    }

    /// The next step for a kernel that can give up AGPRs: it keeps the VGPRs where it can.
    pub fn next_step_with_fewer_agprs(&self) -> Option<Budget> {
        let waves = self.waves_per_simd() + 1;
        let room = self.vector_registers_for(waves)?;
        let agprs = match self.demand.processor.agprs {
            Agprs::Unified => {
                room.saturating_sub(self.demand.vgprs.next_multiple_of(AGPR_ALIGNMENT))
            }
            _ => room,
        };
        let budget = self.budget_beside(agprs, waves).filter(|_| agprs < self.demand.agprs)?;
        Some(self.at_most_today(budget))
    }

    fn at_most_today(&self, budget: Budget) -> Budget {
        let step = Budget {
            vgprs: budget.vgprs.min(self.demand.vgprs),
            sgprs: budget.sgprs.zip(self.demand.used().scalar).map(|(most, today)| most.min(today)),
            lds_bytes: budget.lds_bytes.min(self.lds_bytes()),
            ..budget
        };
        // Registers come in granules, so one step can bring several waves.
        Budget { waves_per_simd: Self::of(self.demand_at(&step)).waves_per_simd(), ..step }
    }

    /// This launch with the figures of `budget`, and no padding.
    pub(super) fn demand_at(&self, budget: &Budget) -> Demand {
        let Budget { vgprs, agprs, sgprs, lds_bytes: static_lds, .. } = *budget;
        let vector = vector_registers(self.demand.processor, vgprs, agprs);
        let allocated = Registers { vector, scalar: sgprs };
        Demand { vgprs, agprs, sgprs, allocated, static_lds, dynamic_lds: 0, ..self.demand }
    }

    /// The next step to recommend: [`Self::next_step`], unless that is impossible or leaves the
    /// kernel no VGPR and giving up AGPRs would do.
    pub fn advised_step(&self) -> Option<Budget> {
        let step = self.next_step();
        step.filter(|step| step.vgprs > 0 || self.demand.vgprs == 0)
            .or_else(|| self.next_step_with_fewer_agprs())
            .or(step)
    }

    /// The largest figure of each resource that loses no wave; `None` if the launch cannot run.
    pub fn headroom(&self) -> Option<Budget> {
        self.budget(self.waves_per_simd())
    }

    /// The most dynamic LDS, beside the static LDS, that loses no wave.
    pub fn free_dynamic_lds(&self) -> Option<u32> {
        Some(self.headroom()?.lds_bytes - self.demand.static_lds)
    }

    /// The same kernel launched with another work-group size.
    pub(super) fn resized(&self, workgroup_size: u32) -> Self {
        Self::of(Demand { workgroup_size, ..self.demand })
    }

    /// The sizes that the kernel accepts, and the largest for each number of waves among them.
    pub(super) fn workgroup_sizes(
        &self,
    ) -> (std::ops::RangeInclusive<u32>, impl DoubleEndedIterator<Item = u32> + use<>) {
        let limit = self.demand.processor.max_workgroup_size;
        let (min, max) =
            self.demand.compiled_for.map_or((1, limit), |(min, max)| (min, max.min(limit)));
        let lanes = self.demand.wave_size.lanes();
        let wave_counts = self.demand.waves_in(min)..=self.demand.waves_in(max);
        (min..=max, wave_counts.map(move |waves| max.min(waves * lanes)))
    }

    /// The occupancy at every multiple of the wave size that the kernel accepts.
    pub fn size_sweep(&self) -> impl DoubleEndedIterator<Item = SizePoint> {
        self.workgroup_sizes().1.map(|workgroup_size| {
            let resized = self.resized(workgroup_size);
            SizePoint {
                workgroup_size,
                waves_per_simd: resized.waves_per_simd(),
                workgroups: resized.workgroups(),
                fraction: resized.fraction(),
                limiters: resized.limiters(),
            }
        })
    }

    /// The size that fills the most wave slots, and among equals the nearest to today's.
    /// `None` if no size fits.
    pub fn best_workgroup_size(&self) -> Option<SizePoint> {
        let distance = |point: &SizePoint| point.workgroup_size.abs_diff(self.workgroup_size());
        let fitting = self.size_sweep().filter(|point| point.workgroups > 0);
        fitting.min_by(|a, b| b.fraction.total_cmp(&a.fraction).then(distance(a).cmp(&distance(b))))
    }

    /// The most waves per SIMD at any work-group size.
    pub fn best_waves_per_simd(&self) -> u32 {
        let ceiling = self.max_waves_per_simd().min(self.demand.waves_by_vgprs());
        let mut best = self.waves_per_simd();
        for size in self.workgroup_sizes().1.rev() {
            if best == ceiling {
                break;
            }
            best = best.max(self.resized(size).waves_per_simd());
        }
        best
    }

    /// The largest work-group that can run; `None` if none can.
    pub fn largest_workgroup_size(&self) -> Option<u32> {
        self.workgroup_sizes().1.rfind(|&size| self.resized(size).workgroups() > 0)
    }

    /// Work-groups resident at once on a GPU with this many CUs.
    pub(crate) fn workgroups_per_gpu(&self, compute_units: u32) -> u64 {
        u64::from(self.workgroups()) * u64::from(compute_units / self.demand.cus())
    }

    /// How a grid of `workgroups` fills a GPU; `None` if either holds no work-group.
    pub fn grid_fill(&self, compute_units: u32, workgroups: u64) -> Option<GridFill> {
        let workgroups_per_round = self.workgroups_per_gpu(compute_units);
        let full_rounds = workgroups.checked_sub(1)?.checked_div(workgroups_per_round)?;
        let last_round_workgroups = workgroups - full_rounds * workgroups_per_round;
        Some(GridFill { workgroups_per_round, rounds: full_rounds + 1, last_round_workgroups })
    }
}
