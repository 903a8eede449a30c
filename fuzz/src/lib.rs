//! What the fuzz targets share.

use std::num::NonZero;

use isa_info::Request;
use isa_info::code_object::Depth;
use isa_info::scan::{Input, KernelRecord, Scanner};

/// Reads `bytes` if they start with one of `magics`, which keeps a target on its own parser.
pub fn scan(bytes: &[u8], magics: &[&[u8]]) {
    if !magics.iter().any(|magic| bytes.starts_with(magic)) {
        return;
    }
    // The two depths read arguments differently.
    let depth = if bytes.len().is_multiple_of(2) { Depth::Details } else { Depth::Kernels };
    let inventory = Scanner::for_request(&Request::new().jobs(NonZero::<usize>::MIN))
        .depth(depth)
        .scan([Input::bytes("input", bytes.to_vec())]);
    inventory.kernels().for_each(|record| check(&record));
}

/// Whatever a file claims, its records hold together and can be put into words.
pub fn check(record: &KernelRecord) {
    assert!(record.waves_per_simd <= record.max_waves_per_simd);
    assert_eq!(record.waves_per_simd == Some(0), record.launch_error.is_some());
    record.demangled().shortened(20);
    if let Some(occupancy) = record.occupancy {
        drop((
            occupancy.next_step_text(),
            occupancy.headroom_text(),
            occupancy.what_fits_text(),
            occupancy.padding_text(),
        ));
        occupancy.free_dynamic_lds();
    }
}
