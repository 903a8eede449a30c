//! The advice as sentences, so that every output words it alike.

use super::model::{Demand, Registers};
use super::{Budget, LaunchError, Limiter, Limiters, Occupancy};
use crate::isa::Agprs;
use crate::text::count;
use crate::units::{exact_bytes, percent};

fn listed(parts: impl IntoIterator<Item = Option<String>>) -> String {
    crate::text::listed(parts.into_iter().flatten(), "and")
}

fn fewer(saved: u32, noun: &str) -> Option<String> {
    (saved > 0).then(|| count(saved, &format!("fewer {noun}")))
}

impl Occupancy {
    /// What really holds the launch back: `VGPRs and LDS`, or `register padding`.
    pub fn cause_text(&self) -> String {
        match self.causes() {
            all if !all.is_empty() => crate::text::listed(all.iter().map(Limiter::label), "and"),
            _ if self.demand.is_within_bounds() => "register padding".into(),
            _ => "the kernel's launch bounds".into(),
        }
    }

    /// The result in one line: `1 of 10 waves per SIMD (10%), limited by VGPRs`.
    pub fn result_text(&self) -> String {
        if let Some(error) = self.launch_error() {
            return format!("cannot launch: {error}");
        }
        let (waves, slots) = (self.waves_per_simd(), self.max_waves_per_simd());
        let (share, cause) = (percent(self.fraction()), self.cause_text());
        format!("{waves} of {slots} waves per SIMD ({share}), limited by {cause}")
    }

    /// All advice, each sentence under a label such as `Next step` or `Headroom`.
    pub fn advice(&self) -> Vec<(&'static str, String)> {
        self.advice_with(self.what_fits_text(), || self.next_step_advice())
    }

    /// The same, for a caller who knows better what to change.
    pub(crate) fn advice_with(
        &self,
        to_fit: Option<String>,
        next_step: impl FnOnce() -> String,
    ) -> Vec<(&'static str, String)> {
        let runs = self.workgroups() > 0;
        let dynamic_lds = self.free_dynamic_lds().map(|bytes| match bytes {
            0 => "any would cost a wave or not fit".into(),
            _ => format!("up to {} costs no wave", exact_bytes(bytes)),
        });
        let has_choice = runs && self.size_sweep().count() > 1;
        let no_better_size = || format!("none is better than {}", self.workgroup_size());
        let llvm = self.llvm_waves_per_simd().filter(|_| runs);
        let sentences = [
            ("To fit", to_fit),
            ("Padding", self.padding_text()),
            ("Next step", runs.then(next_step)),
            ("Headroom", self.headroom_text()),
            ("Dynamic LDS", dynamic_lds),
            ("Best size", self.best_size_text().or(has_choice.then(no_better_size))),
            ("LLVM 22", llvm.map(|waves| format!("would report {}", count(waves, "wave")))),
            ("Processor", self.processor().caveat().map(String::from)),
        ];
        sentences.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
    }

    /// The next step with its figures, or why there is none.
    pub(crate) fn next_step_advice(&self) -> String {
        let figures = self.advised_step().and_then(|step| self.lowered_text(&step));
        let waves = self.waves_per_simd();
        match (self.next_step_text(), figures) {
            (Some(text), Some(figures)) => format!("{text} (at most {figures})"),
            (Some(text), None) => text,
            _ if waves == self.max_waves_per_simd() => "none: a SIMD holds no more waves".into(),
            _ => format!("none: {}", self.no_budget_text(waves + 1).unwrap_or_default()),
        }
    }

    /// The resources to mark: the real causes, or if padding is the cause, the padded registers.
    pub(crate) fn binding(&self) -> Limiters {
        if self.causes().is_empty() { self.limiters() } else { self.causes() }
    }

    /// What holds a work-group.
    pub(crate) fn unit(&self) -> &'static str {
        if self.wgp_mode() { "WGP" } else { "CU" }
    }

    /// What `step` gives up of VGPRs, AGPRs, SGPRs and LDS.
    fn savings(&self, step: &Budget) -> [u32; 4] {
        let sgprs = self.demand.used().scalar.zip(step.sgprs);
        [
            self.vgprs().saturating_sub(step.vgprs),
            self.agprs().saturating_sub(step.agprs),
            sgprs.map_or(0, |(today, then)| today.saturating_sub(then)),
            self.lds_bytes().saturating_sub(step.lds_bytes),
        ]
    }

    /// Whether `step` would still be held back by registers that stay padded as they are.
    fn padding_blocks(&self, step: &Budget) -> bool {
        let (then, today, padded) = (self.demand_at(step), self.demand.allocated, self.padded());
        let source = |kind| if padded.contains(kind) { today } else { then.allocated };
        let allocated = Registers {
            vector: source(Limiter::Vgprs).vector,
            scalar: source(Limiter::Sgprs).scalar,
        };
        Self::of(Demand { allocated, ..then }).waves_per_simd() < step.waves_per_simd
    }

    /// The next step in words; `None` if saving resources brings no wave.
    ///
    /// ```
    /// let launch = isa_info::occupancy::Launch::new().vgprs(5).agprs(128);
    /// let text = launch.on(isa_info::processor("gfx942")?)?.next_step_text();
    /// assert_eq!(text.unwrap(), "8 fewer AGPRs give 4 waves");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn next_step_text(&self) -> Option<String> {
        let step = self.advised_step()?;
        let waves = count(step.waves_per_simd, "wave");
        let savings @ [vgprs, agprs, sgprs, lds] = self.savings(&step);
        if savings == [0; 4] {
            return Some(format!("the same registers without their padding give {waves}"));
        }
        let instead = self
            .next_step_with_fewer_agprs()
            .filter(|other| other.agprs > 0 && other.waves_per_simd == step.waves_per_simd)
            .map(|other| self.savings(&other))
            .filter(|&[other_vgprs, ..]| agprs == 0 && other_vgprs == 0)
            .and_then(|[_, agprs, ..]| fewer(agprs, "AGPR"))
            .map_or(String::new(), |agprs| format!(" (or {agprs})"));
        let changes = listed([
            fewer(vgprs, "VGPR").map(|vgprs| vgprs + &instead),
            fewer(agprs, "AGPR"),
            fewer(sgprs, "SGPR"),
            (lds > 0).then(|| format!("{} less LDS", exact_bytes(lds))),
        ]);
        let verb = if vgprs + agprs + sgprs + lds.min(1) == 1 { "gives" } else { "give" };
        let proviso =
            if self.padding_blocks(&step) { ", if the register padding goes too" } else { "" };
        Some(format!("{changes} {verb} {waves}{proviso}"))
    }

    /// The figures of `budget` that lie below today's: `128 VGPRs and 16 KiB of LDS`.
    pub(crate) fn lowered_text(&self, budget: &Budget) -> Option<String> {
        let [vgprs, agprs, sgprs, lds] = self.savings(budget).map(|saved| saved > 0);
        let text = listed([
            vgprs.then(|| count(budget.vgprs, "VGPR")),
            agprs.then(|| count(budget.agprs, "AGPR")),
            budget.sgprs.filter(|_| sgprs).map(|sgprs| count(sgprs, "SGPR")),
            lds.then(|| format!("{} of LDS", exact_bytes(budget.lds_bytes))),
        ]);
        Some(text).filter(|text| !text.is_empty())
    }

    /// All figures of `budget` that matter on this processor.
    pub(crate) fn budget_text(&self, budget: &Budget) -> String {
        let Demand { processor, file, .. } = self.demand;
        let is_unified = processor.agprs == Agprs::Unified;
        let vgprs = count(budget.vgprs, "VGPR");
        let vector = match budget.agprs {
            // No kernel does without VGPRs, and none can name more than half the file as such.
            agprs if is_unified && !(1..=file.addressable / 2).contains(&budget.vgprs) => {
                format!("{} registers (VGPRs plus AGPRs)", budget.vgprs + agprs)
            }
            0 => vgprs,
            agprs => format!("{vgprs} (beside {})", count(agprs, "AGPR")),
        };
        listed([
            Some(vector),
            processor.sgprs.total.and(budget.sgprs).map(|sgprs| count(sgprs, "SGPR")),
            Some(format!("{} of LDS", exact_bytes(budget.lds_bytes))),
        ])
    }

    /// [`Self::headroom`] in words: `up to 128 VGPRs, 108 SGPRs and 32 KiB of LDS keep 2 waves`.
    pub fn headroom_text(&self) -> Option<String> {
        let figures = self.budget_text(&self.headroom()?);
        Some(format!("up to {figures} keep {}", count(self.waves_per_simd(), "wave")))
    }

    /// What to change in a launch that cannot run; `None` if it can.
    pub fn what_fits_text(&self) -> Option<String> {
        let error = self.launch_error()?;
        let (sizes, _) = self.workgroup_sizes();
        let is_required = sizes.start() == sizes.end();
        let resize = self.largest_workgroup_size().map(|largest| match error {
            _ if is_required => format!("launch exactly {largest} work-items"),
            LaunchError::BelowBound { least, .. } => {
                format!("launch {least} to {largest} work-items")
            }
            _ => format!("launch at most {largest} work-items"),
        });
        let rebuild = match error {
            LaunchError::AboveBound { .. } | LaunchError::BelowBound { .. } if is_required => {
                Some("change the size that the kernel requires".into())
            }
            LaunchError::BelowBound { size, .. } => Some(format!("compile for {size}")),
            LaunchError::AboveBound { size, .. } => (size <= self.processor().max_workgroup_size)
                .then(|| {
                    format!("raise __launch_bounds__ or --gpu-max-threads-per-block to {size}")
                }),
            _ => self.advised_step().map(|step| match self.lowered_text(&step) {
                Some(figures) if self.padding_blocks(&step) => {
                    format!("use at most {figures}, without register padding")
                }
                Some(figures) => format!("use at most {figures}"),
                None => "compile without the register padding".into(),
            }),
        };
        match (resize, rebuild) {
            (Some(resize), Some(rebuild)) => Some(format!("{resize}, or {rebuild}")),
            (resize, rebuild) => resize.or(rebuild),
        }
    }

    /// How far the registers are padded and whether that matters; `None` if they are not.
    pub fn padding_text(&self) -> Option<String> {
        let (used, allocated, padded) = (self.demand.used(), self.demand.allocated, self.padded());
        if padded.is_empty() {
            return None;
        }
        let kind = |kind: Limiter, counts: Option<(u32, u32)>| {
            let (allocated, used) = counts.filter(|_| padded.contains(kind))?;
            Some(format!("{allocated} {} for {used} in use", kind.label()))
        };
        let counts = listed([
            kind(Limiter::Vgprs, Some((allocated.vector, used.vector))),
            kind(Limiter::Sgprs, allocated.scalar.zip(used.scalar)),
        ]);
        let causes = self.causes();
        let effect = if self.without_padding().workgroups() > self.workgroups() {
            "that costs occupancy, so look for a maximum in amdgpu_waves_per_eu".into()
        } else if causes.contains(Limiter::Vgprs) || causes.contains(Limiter::Sgprs) {
            "that costs nothing here".into()
        } else {
            format!("the limit comes from {}, so saving registers gains nothing", self.cause_text())
        };
        Some(format!("the kernel asks for {counts}; {effect}"))
    }

    /// The best work-group size in words; `None` if no size fills more wave slots than today's.
    pub fn best_size_text(&self) -> Option<String> {
        let best = self.best_workgroup_size().filter(|best| best.fraction > self.fraction())?;
        let (size, waves) = (best.workgroup_size, count(best.waves_per_simd, "wave"));
        Some(format!("{size} work-items give {waves} ({})", percent(best.fraction)))
    }

    /// Why [`Self::budget`] has no answer for `waves`; `None` if it has one.
    pub fn no_budget_text(&self, waves: u32) -> Option<String> {
        if self.budget(waves).is_some() {
            return None;
        }
        let slots = self.max_waves_per_simd();
        let by_barriers = self.waves_allowed_by(Limiter::Barriers).unwrap_or(slots);
        let by_slots = self.waves_allowed_by(Limiter::WaveSlots).unwrap_or(slots);
        let size = self.workgroup_size();
        Some(if !(1..=slots).contains(&waves) {
            format!("a SIMD of {} holds 1 to {slots} waves", self.processor())
        } else if !self.demand.is_within_bounds() {
            format!("the kernel was not compiled for {size} work-items")
        } else if waves > by_barriers.min(by_slots) {
            let limiter =
                if by_barriers < by_slots { Limiter::Barriers } else { Limiter::WaveSlots };
            let most = by_barriers.min(by_slots);
            format!("with {size} work-items the {} allow only {most}", limiter.label())
        } else {
            let (agprs, room) = (count(self.agprs(), "AGPR"), self.budget_beside(0, waves)?.vgprs);
            format!("{agprs} alone exceed the {room} registers that a wave could have")
        })
    }

    /// What makes HIP keep to the registers of `budget`. Its second argument is waves per SIMD,
    /// where CUDA's is blocks per multiprocessor.
    pub fn launch_bounds_text(&self, budget: &Budget) -> String {
        format!("__launch_bounds__({}, {})", self.workgroup_size(), budget.waves_per_simd)
    }

    /// The same as [`Self::launch_bounds_text`] in clang's attributes, for OpenCL too.
    pub(crate) fn attribute_text(&self, budget: &Budget) -> String {
        format!(
            "__attribute__((amdgpu_flat_work_group_size(1, {}), amdgpu_waves_per_eu({})))",
            self.workgroup_size(),
            budget.waves_per_simd
        )
    }
}
