//! The figure in LLVM 22's `; Occupancy:` comment.

use super::Occupancy;
use crate::isa::Checked;

impl Occupancy {
    /// What LLVM 22 would print for this kernel; `None` for a processor that it does not know.
    ///
    /// It is the best case over the sizes that the kernel was compiled for. It ignores dynamic
    /// LDS, the LDS granule and the trap handler's SGPRs, and lets registers hold part of a group.
    pub fn llvm_waves_per_simd(&self) -> Option<u32> {
        let demand = &self.demand;
        let processor = demand.processor;
        if processor.checked != Checked::Llc22 {
            return None;
        }
        let slots = demand.simds() * processor.max_waves_per_simd;
        let by_lds = demand.cus() * processor.lds.max_per_workgroup / demand.static_lds.max(1);
        let groups = |waves: u32| {
            let by_barriers =
                if waves > 1 { demand.cus() * processor.barriers_per_cu } else { u32::MAX };
            (slots / waves).min(by_lds).min(by_barriers)
        };
        let (min, max) =
            demand.compiled_for.unwrap_or((demand.workgroup_size, demand.workgroup_size));
        let (fewest, most) = (demand.waves_in(min), demand.waves_in(max));
        let (small_groups, large_groups) = (groups(fewest), groups(most));
        let resident = if large_groups * most >= small_groups * fewest {
            large_groups * most
        } else {
            small_groups * (slots / small_groups).min(most)
        };
        let by_groups = resident.div_ceil(demand.simds()).max(1);
        // The exact count, since the descriptor's steps of 8 hide the threshold at 100.
        let sgprs = demand.sgprs.unwrap_or(0);
        let by_sgprs = processor
            .sgprs
            .llvm_steps
            .iter()
            .find(|[most, _]| sgprs <= *most)
            .map_or(u32::MAX, |step| step[1]);
        Some(processor.max_waves_per_simd.min(by_groups).min(demand.waves_by_vgprs()).min(by_sgprs))
    }
}
