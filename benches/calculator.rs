//! Lookups and the calculator: `cargo bench --no-default-features --bench calculator`.

use divan::{Bencher, black_box};
use isa_info::cli::frontend::Calculation;
use isa_info::isa::{self, Processor};
use isa_info::occupancy::Launch;

fn main() {
    divan::main();
}

fn launch() -> Launch {
    Launch::new().vgprs(96).sgprs(60).lds_bytes(20_000).workgroup_size(192)
}

#[divan::bench]
fn by_name() -> Option<&'static Processor> {
    isa::by_name(black_box("gfx942"))
}

#[divan::bench]
fn by_elf_machine() -> Option<&'static Processor> {
    isa::by_elf_machine(black_box(0x4c))
}

#[divan::bench(args = ["gfx942", "GFX90A:xnack-", "90010", "AMD Instinct MI300X"])]
fn any_spelling(name: &str) -> &'static Processor {
    isa_info::processor(black_box(name)).unwrap()
}

/// Checking the inputs, the work-groups, the waves and the limiters.
#[divan::bench(args = ["gfx942", "gfx1100"])]
fn occupancy(bencher: Bencher, name: &str) {
    let (processor, launch) = (isa_info::processor(name).unwrap(), launch());
    bencher.bench(|| {
        let occupancy = black_box(&launch).on(black_box(processor)).unwrap();
        (occupancy.workgroups(), occupancy.waves_per_simd(), occupancy.limiters())
    });
}

#[divan::bench]
fn all_advice(bencher: Bencher) {
    let (gpu, launch) = (isa_info::gpu("MI300X").unwrap(), launch());
    bencher.bench(|| Calculation::new(black_box(gpu), black_box(&launch), Default::default()));
}
