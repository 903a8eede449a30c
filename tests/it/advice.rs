//! Every kind of advice against brute force over the model, and its wording.

use isa_info::isa::{self, Agprs, Processor};
use isa_info::occupancy::{Axis, Budget, Launch, Limiter, Occupancy};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// A kernel whose figures the search can vary one at a time.
#[derive(Clone, Copy)]
struct Kernel {
    processor: &'static Processor,
    /// The wave size, the mode and the bound.
    base: Launch,
    vgprs: u32,
    agprs: u32,
    sgprs: u32,
    lds: u32,
    size: u32,
    bound: u32,
    allocated: Option<(u32, u32)>,
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.processor, self.launch())
    }
}

impl Kernel {
    fn launch(self) -> Launch {
        let launch = self.base.vgprs(self.vgprs).agprs(self.agprs).sgprs(self.sgprs);
        let launch =
            launch.lds_bytes(self.lds).workgroup_size(self.size).compiled_for(1..=self.bound);
        self.allocated.map_or(launch, |(vector, scalar)| launch.allocated(vector, Some(scalar)))
    }

    fn occupancy(self) -> Occupancy {
        self.launch().on(self.processor).unwrap()
    }

    /// Counts that the processor cannot express give no wave.
    fn waves(self) -> u32 {
        self.launch().on(self.processor).map_or(0, |occupancy| occupancy.waves_per_simd())
    }

    /// Compiled anew to the figures of `budget`.
    fn at(self, budget: Budget) -> Self {
        let Budget { vgprs, agprs, sgprs, lds_bytes: lds, .. } = budget;
        Self { vgprs, agprs, sgprs: sgprs.unwrap(), lds, allocated: None, ..self }
    }

    /// The largest VGPRs, SGPRs and LDS up to `most` that give `waves`, each tried with the others
    /// at 0. LDS is allocated in multiples of 256 bytes everywhere.
    fn search(self, waves: u32, most: [u32; 3]) -> Option<[u32; 3]> {
        let bare = Self { vgprs: 0, sgprs: 0, lds: 0, allocated: None, ..self };
        let mut lds_sizes =
            (0..=most[2]).step_by(256).chain([most[2]]).collect::<Vec<_>>().into_iter();
        Some([
            (0..=most[0]).rfind(|&vgprs| Self { vgprs, ..bare }.waves() >= waves)?,
            (0..=most[1]).rfind(|&sgprs| Self { sgprs, ..bare }.waves() >= waves)?,
            lds_sizes.rfind(|&lds| Self { lds, ..bare }.waves() >= waves)?,
        ])
    }

    fn search_budget(self, waves: u32) -> Option<[u32; 3]> {
        let Processor { sgprs, lds, .. } = self.processor;
        self.search(waves, [1024, sgprs.max_per_wave, lds.max_per_workgroup + 1024])
    }
}

fn figures(budget: Budget) -> [u32; 3] {
    [budget.vgprs, budget.sgprs.unwrap(), budget.lds_bytes]
}

prop_compose! {
    /// Round figures are common, since they make limiters tie.
    fn kernels()(
        // Half the kernels are for the few processors with AGPRs.
        (index, wants_agprs) in (0..isa::processors().len(), any::<bool>()),
        (wave_index, cu_mode) in (0..2usize, any::<bool>()),
        vgprs in prop_oneof![1..=256u32, 1..=64u32, (1..=8u32).prop_map(|n| n * 32)],
        agprs in prop_oneof![Just(0), 1..=256u32, 1..=64u32],
        sgprs in 1..=108u32,
        lds in prop_oneof![Just(0), 0..20_000u32, 0..200_000u32, (1..=8u32).prop_map(|n| n * 8192)],
        size in prop_oneof![Just(256), 1..=1024u32, (1..=16u32).prop_map(|n| n * 64)],
        bound in prop_oneof![4 => Just(1024), 1 => 1..=1024u32],
        padding in proptest::option::weighted(0.4, (0..200u32, prop_oneof![Just(0), 0..80u32])),
    ) -> Kernel {
        let choices = isa::processors().iter().filter(|p| !wants_agprs || p.agprs != Agprs::None);
        let processor = choices.cycle().nth(index).unwrap();
        let wave_size = processor.wave_sizes[wave_index % processor.wave_sizes.len()];
        let agprs = if processor.agprs == Agprs::None { 0 } else { agprs };
        let sgprs = sgprs.min(processor.sgprs.max_per_wave);
        let base = Launch::new().wave_size(wave_size).cu_mode(cu_mode);
        let kernel = Kernel { processor, base, vgprs, agprs, sgprs, lds, size, bound, allocated: None };
        let used = kernel.occupancy().vector_registers();
        let most = processor.vgpr_file(wave_size).unwrap().addressable;
        let allocated = padding.map(|(vector, scalar)| (most.min(used + vector), 112.min(sgprs + scalar)));
        Kernel { allocated, ..kernel }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(908),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn next_step_is_the_smallest_saving_that_gains_a_wave(kernel in kernels()) {
        let (occupancy, waves) = (kernel.occupancy(), kernel.waves());
        let expected = kernel.search(waves + 1, [kernel.vgprs, kernel.sgprs, kernel.lds]);
        prop_assert_eq!(occupancy.next_step().map(figures), expected);

        let bare = Kernel { vgprs: 0, agprs: 0, sgprs: 0, lds: 0, allocated: None, ..kernel };
        prop_assert_eq!(occupancy.next_step_text().is_some(), bare.waves() > waves);
        if let Some(step) = occupancy.advised_step() {
            prop_assert_eq!(kernel.at(step).waves(), step.waves_per_simd);
            prop_assert!(step.waves_per_simd > waves);
        }
        if let Some(step) = occupancy.next_step_with_fewer_agprs() {
            let then = kernel.at(step);
            prop_assert!(then.waves() > waves && step.agprs < kernel.agprs);
            let one_more = Kernel { agprs: step.agprs + 1, ..then };
            prop_assert!(one_more.waves() <= waves);
        }
    }

    #[test]
    fn headroom_and_budgets_are_the_most_that_keeps_the_waves(kernel in kernels(), wanted in 1..=12u32) {
        let (occupancy, waves) = (kernel.occupancy(), kernel.waves());
        let budget = occupancy.budget(wanted);
        prop_assert_eq!(budget.map(figures), kernel.search_budget(wanted));
        prop_assert_eq!(budget.is_none(), occupancy.no_budget_text(wanted).is_some());
        prop_assert!(budget.is_none_or(|budget| kernel.at(budget).waves() >= budget.waves_per_simd));

        let expected = kernel.search_budget(waves).filter(|_| waves > 0);
        prop_assert_eq!(occupancy.headroom().map(figures), expected);
        if let Some(free) = occupancy.free_dynamic_lds() {
            let with = |bytes| kernel.launch().dynamic_lds_bytes(bytes).on(kernel.processor).unwrap();
            prop_assert_eq!(with(free).waves_per_simd(), waves);
            prop_assert!(with(free + 1).waves_per_simd() < waves);
        }
    }

    #[test]
    fn sizes_are_the_best_of_all_sizes(kernel in kernels()) {
        let occupancy = kernel.occupancy();
        let all: Vec<_> = (1..=kernel.bound).map(|size| Kernel { size, ..kernel }.occupancy()).collect();
        let fitting = || all.iter().filter(|other| other.workgroups() > 0);
        prop_assert_eq!(occupancy.largest_workgroup_size(), fitting().map(Occupancy::workgroup_size).max());
        prop_assert_eq!(Some(occupancy.best_waves_per_simd()), all.iter().map(Occupancy::waves_per_simd).max());
        prop_assert_eq!(
            occupancy.best_workgroup_size().map(|best| all[best.workgroup_size as usize - 1].fraction()),
            fitting().map(Occupancy::fraction).reduce(f64::max)
        );
        for point in occupancy.size_sweep() {
            prop_assert_eq!(point.workgroups, all[point.workgroup_size as usize - 1].workgroups());
        }
        prop_assert_eq!(occupancy.launch_error().is_some(), kernel.waves() == 0);
        prop_assert!(occupancy.what_fits_text().is_none() || kernel.waves() == 0);
        prop_assert!(occupancy.what_fits_text().is_some() || kernel.waves() > 0);
    }

    #[test]
    fn curves_follow_the_model(kernel in kernels()) {
        let unpadded = Kernel { allocated: None, ..kernel };
        for axis in [Axis::Vgprs, Axis::Lds, Axis::WorkgroupSize] {
            let at = |input| match axis {
                Axis::Vgprs => Kernel { vgprs: input, agprs: 0, ..unpadded },
                Axis::Lds => Kernel { lds: input, ..unpadded },
                Axis::WorkgroupSize => Kernel { size: input, ..kernel },
            };
            let mut from = 1;
            for step in kernel.occupancy().curve(axis) {
                prop_assert_eq!([at(from).waves(), at(step.up_to).waves()], [step.waves_per_simd; 2]);
                from = step.up_to + 1;
            }
            prop_assert_eq!(at(from).waves(), 0);
        }
    }

    #[test]
    fn a_resource_is_a_cause_if_it_alone_allows_no_more(kernel in kernels()) {
        prop_assume!(kernel.size <= kernel.bound);
        let occupancy = kernel.occupancy();
        // Rounding to the descriptor's units is no padding, and changes no allocation.
        let unpadded = Kernel { allocated: None, ..kernel };
        if unpadded.occupancy().workgroups() > occupancy.workgroups() {
            prop_assert_eq!(occupancy.cause_text(), "register padding");
            return Ok(());
        }
        let bare = Kernel { vgprs: 0, agprs: 0, sgprs: 0, lds: 0, ..unpadded };
        let ceiling = bare.occupancy().workgroups();
        for (resource, alone) in [
            (Limiter::Vgprs, Kernel { vgprs: kernel.vgprs, agprs: kernel.agprs, ..bare }),
            (Limiter::Sgprs, Kernel { sgprs: kernel.sgprs, ..bare }),
            (Limiter::Lds, Kernel { lds: kernel.lds, ..bare }),
        ] {
            if occupancy.workgroups() < ceiling {
                let binds = alone.occupancy().workgroups() == occupancy.workgroups();
                prop_assert_eq!(occupancy.causes().contains(resource), binds, "{:?}", resource);
            }
        }
    }
}

#[test]
fn next_steps_read_as_sentences() {
    let vgprs = |count| Launch::new().vgprs(count);
    for (name, launch, expected) in [
        ("gfx90a", vgprs(129), "1 fewer VGPR gives 4 waves"),
        ("gfx1100", vgprs(100), "4 fewer VGPRs give 16 waves"),
        ("gfx942", vgprs(32).sgprs(92), "12 fewer SGPRs give 8 waves"),
        ("gfx90a", vgprs(32).lds_bytes(32768), "11 KiB less LDS gives 3 waves"),
        ("gfx90a", vgprs(200).lds_bytes(32768), "32 fewer VGPRs and 11 KiB less LDS give 3 waves"),
        ("gfx942", vgprs(100).agprs(60), "32 fewer VGPRs (or 32 fewer AGPRs) give 4 waves"),
        ("gfx908", vgprs(130).agprs(140), "2 fewer VGPRs and 12 fewer AGPRs give 2 waves"),
        (
            "gfx90a",
            vgprs(32).allocated(176, None),
            "the same registers without their padding give 8 waves",
        ),
        (
            "gfx90a",
            vgprs(32).lds_bytes(32768).allocated(176, None),
            "11 KiB less LDS gives 3 waves, if the register padding goes too",
        ),
    ] {
        let occupancy = launch.on(isa_info::processor(name).unwrap()).unwrap();
        assert_eq!(occupancy.next_step_text().unwrap(), expected);
    }
}

#[test]
fn a_required_size_is_the_only_one_that_fits() {
    let launch = Launch::new().vgprs(8).compiled_for(128..=128).workgroup_size(64);
    let text = launch.on(isa_info::processor("gfx90a").unwrap()).unwrap().what_fits_text().unwrap();
    assert!(text.starts_with("launch exactly 128 work-items"), "{text}");
}
