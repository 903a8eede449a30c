#![no_main]

use std::num::NonZero;

use isa_info::Request;
use isa_info::compat::{Check, Destination};
use isa_info::scan::Input;

/// An archive's member above 16 MiB is read as it passes, by other code than a file on disk.
fn as_large_member(bytes: &[u8]) -> Vec<u8> {
    let mut member = bytes.to_vec();
    member.resize(17 << 20, 0);
    let mut header = tar::Header::new_gnu();
    header.set_size(member.len() as u64);
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_data(&mut header, "lib.so", &member[..]).unwrap();
    archive.into_inner().unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // That is slow, so few inputs take it.
    let is_streamed = bytes.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte)) == 0;
    let input = if is_streamed { as_large_member(bytes) } else { bytes.to_vec() };
    let gpus = isa_info::gpus("gfx90a;gfx942;gfx1102").unwrap().into_iter();
    let destinations: Vec<_> = gpus.map(|gpu| Destination::named(gpu, None).unwrap()).collect();
    let rocm = bytes.len().is_multiple_of(2).then(|| "6.3".parse().unwrap());
    let check = Check::for_request(&Request::new().jobs(NonZero::<usize>::MIN)).rocm(rocm);
    for verdict in check.run([Input::bytes("input", input)], &destinations).results {
        assert_eq!(verdict.loads, verdict.reasons.is_empty());
        assert!(!verdict.loads || verdict.releases.possible.is_some());
    }
});
