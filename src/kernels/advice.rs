//! Advice that knows what the calculator does not: whether a kernel spills, and who compiled it.

use super::{DEFAULT_BOUND, KernelRecord};
use crate::isa::Agprs;
use crate::occupancy::{Budget, Occupancy};
use crate::text::count;
use crate::units::exact_bytes;

/// Launch bounds to suggest, the largest first.
const USUAL_BOUNDS: [u32; 4] = [512, 256, 128, 64];
/// The compiler can leave this many registers unused and still have run out of them.
const REGISTER_SLACK: u32 = 8;

pub(crate) const SPILLS_ALREADY: &str =
    "it spills already, and would spill more with fewer registers";

/// What keeps a kernel that spills from having more registers.
enum Cap {
    /// It has all that a wave can address.
    Ceiling,
    /// A work-group of its bound has to fit, and one of the `smaller` bound could have `then`.
    Bound { bound: u32, now: u32, smaller: u32, then: u32 },
    /// It has fewer than its bound allows.
    Request { allowed: u32 },
}

impl KernelRecord {
    /// `spills 89 VGPRs beyond the 64 VGPRs in use, with 360 B of scratch per work-item`.
    pub(crate) fn spill_text(&self) -> String {
        let spilled = count(self.vgpr_spills.unwrap_or_default(), "VGPR");
        let used = self.vgprs().map(|vgprs| format!(" beyond the {} in use", count(vgprs, "VGPR")));
        let used = used.unwrap_or_default();
        if self.spills_to_agprs() {
            return format!("spills {spilled}{used}, into AGPRs and without scratch");
        }
        let scratch = self.scratch_bytes.map_or("an unknown amount".into(), exact_bytes);
        format!("spills {spilled}{used}, with {scratch} of scratch per work-item")
    }

    /// Whether its spills reach no memory.
    pub(crate) fn spills_to_agprs(&self) -> bool {
        let may_have_agprs = self.target.is_none_or(|target| target.processor.agprs != Agprs::None);
        self.spills_vgprs() && self.scratch_bytes == Some(0) && may_have_agprs
    }

    /// What shrinks a kernel's registers or LDS, in the words of its language.
    pub(crate) fn smaller_tiles_text(&self) -> &'static str {
        match self.is_triton {
            true => "use smaller block sizes or a lower num_stages",
            false => "use smaller tiles or less unrolling",
        }
    }

    /// What would end its spills.
    pub(crate) fn spill_advice(&self) -> String {
        let smaller_tiles = self.smaller_tiles_text();
        let Some(cap) = self.register_cap() else { return smaller_tiles.into() };
        let registers = |number| match self.target.map(|target| target.processor.agprs) {
            Some(Agprs::Unified) => count(number, "vector register"),
            Some(Agprs::Separate | Agprs::None) | None => count(number, "VGPR"),
        };
        let all_there_are = "it has all the VGPRs that a wave can address";
        match (cap, self.is_triton) {
            (Cap::Ceiling, false) => {
                format!("{all_there_are}, so no launch bound brings more: {smaller_tiles}")
            }
            (Cap::Ceiling, true) => {
                format!("{all_there_are}: {smaller_tiles}, or share a block among more num_warps")
            }
            (Cap::Bound { bound, now, smaller, then }, false) => {
                let whose = if bound == DEFAULT_BOUND { "the default" } else { "its" };
                format!(
                    "{whose} launch bound of {bound} work-items caps it at {}, and __launch_bounds__({smaller}) allows {}: state the real size, or {smaller_tiles}",
                    registers(now),
                    registers(then),
                )
            }
            (Cap::Bound { bound, now, .. }, true) => format!(
                "num_warps={} caps it at {}: {smaller_tiles}, and lower num_warps with them",
                bound.div_ceil(self.wave_size.map_or(64, |size| size.lanes())),
                registers(now),
            ),
            (Cap::Request { allowed }, false) => format!(
                "its launch bound already allows {}: ask for fewer waves in amdgpu_waves_per_eu or the second argument of __launch_bounds__, or {smaller_tiles}",
                registers(allowed),
            ),
            (Cap::Request { allowed }, true) => format!(
                "its num_warps already allows {}: lower waves_per_eu, or {smaller_tiles}",
                registers(allowed),
            ),
        }
    }

    fn register_cap(&self) -> Option<Cap> {
        let occupancy = self.occupancy.as_ref()?;
        let bound = self.required_workgroup_size.or(self.max_workgroup_size)?;
        let (now, ceiling) = (occupancy.register_cap(bound), occupancy.register_cap(1));
        let (used, own) = (self.vgpr_count?, self.vgprs()?);
        // In a file that they share with the AGPRs, the VGPRs can run out at half of it.
        let is_halved = occupancy.processor().agprs == Agprs::Unified
            && (self.has_agprs() || now == ceiling)
            && own.saturating_add(REGISTER_SLACK) > now / 2;
        if used.saturating_add(REGISTER_SLACK) <= now && !is_halved {
            return Some(Cap::Request { allowed: now });
        }
        let wanted = used.saturating_add(self.vgpr_spills?).clamp(now, ceiling);
        for smaller in USUAL_BOUNDS {
            let then = occupancy.register_cap(smaller);
            if then > now && then >= wanted {
                return Some(Cap::Bound { bound, now, smaller, then });
            }
        }
        Some(Cap::Ceiling)
    }

    /// Whether keeping to `budget` would take registers from a kernel that has too few.
    pub(crate) fn would_spill_more(&self, budget: Option<Budget>) -> bool {
        let has_fewer = |occupancy: &Occupancy, budget: Budget| {
            budget.vgprs < occupancy.vgprs() || budget.agprs < occupancy.agprs()
        };
        self.spills_vgprs()
            && self.occupancy.as_ref().zip(budget).is_some_and(|(own, then)| has_fewer(own, then))
    }

    /// What to do in place of the calculator's next step, where that would add to the spills.
    fn step_for_spiller(&self) -> Option<String> {
        let step = self.occupancy.as_ref()?.advised_step();
        self.would_spill_more(step)
            .then(|| format!("{SPILLS_ALREADY}; for more waves, {}", self.smaller_tiles_text()))
    }

    /// What would bring the next wave; `None` if saving resources brings none.
    pub(crate) fn next_step_text(&self) -> Option<String> {
        let occupancy = self.occupancy.as_ref()?;
        self.step_for_spiller().or_else(|| Some(self.with_options(occupancy.next_step_text()?)))
    }

    /// What to change in a launch that cannot run; `None` if it can.
    pub(crate) fn what_fits_text(&self) -> Option<String> {
        let occupancy = self.occupancy.as_ref()?;
        let text = occupancy.what_fits_text()?;
        let (step, smaller_tiles) = (occupancy.advised_step(), self.smaller_tiles_text());
        let largest = occupancy.largest_workgroup_size();
        if self.is_triton {
            let figures = step.and_then(|step| occupancy.lowered_text(&step));
            let figures = figures.filter(|_| !self.would_spill_more(step));
            let mut text = String::from(smaller_tiles);
            text.extend(figures.map(|figures| format!(", for at most {figures}")));
            let warps = largest.map(|size| size.div_ceil(occupancy.wave_size().lanes()));
            text.extend(warps.map(|warps| format!(", or keep num_warps within {warps}")));
            return Some(text);
        }
        if !self.would_spill_more(step) {
            return Some(text);
        }
        let resize = largest.map(|size| format!("launch at most {size} work-items, or "));
        Some(format!("{}{smaller_tiles}; {SPILLS_ALREADY}", resize.unwrap_or_default()))
    }

    /// `step`, and for a Triton kernel the options that would take it.
    pub(crate) fn with_options(&self, step: String) -> String {
        match self.is_triton {
            true => format!("{step}: {}", self.smaller_tiles_text()),
            false => step,
        }
    }

    /// All advice, each sentence under a label.
    pub(crate) fn advice(&self) -> Vec<(&'static str, String)> {
        let Some(occupancy) = &self.occupancy else { return Vec::new() };
        let mut sentences =
            Vec::from_iter(self.spills_vgprs().then(|| ("Spills", self.spill_advice())));
        let next_step = || match self.step_for_spiller() {
            Some(text) => text,
            None if occupancy.advised_step().is_some() => {
                self.with_options(occupancy.next_step_advice())
            }
            None => occupancy.next_step_advice(),
        };
        sentences.extend(occupancy.advice_with(self.what_fits_text(), next_step));
        sentences
    }
}
