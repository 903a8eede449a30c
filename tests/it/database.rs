//! Lookups in the database.

use std::hint::black_box;

use isa_info::isa;
use isa_info::occupancy::Launch;

#[test]
fn every_processor_is_found_by_name_and_by_number() {
    assert!(isa::processors().is_sorted());
    for processor in isa::processors() {
        assert_eq!(isa::by_name(processor.name).unwrap().name, processor.name);
        assert_eq!(isa::by_elf_machine(processor.elf_machine).unwrap().name, processor.name);
    }
    assert!(isa::by_name("gfx999").is_none() && isa::by_elf_machine(0).is_none());
}

#[test]
fn lookups_and_the_model_allocate_nothing() {
    let allocations = allocation_counter::measure(|| {
        for processor in isa::processors() {
            black_box((isa::by_name(processor.name), isa::by_elf_machine(processor.elf_machine)));
            let occupancy = Launch::new().vgprs(96).lds_bytes(4096).on(processor).unwrap();
            black_box((occupancy.limiters(), occupancy.next_step(), occupancy.headroom()));
        }
        for name in
            ["gfx908", "GFX90A:xnack-", "9.0.10", "90010", "polaris10", "AMD Instinct MI300X"]
        {
            black_box(isa_info::processor(name).unwrap());
        }
    });
    assert_eq!(allocations.count_total, 0);
}
