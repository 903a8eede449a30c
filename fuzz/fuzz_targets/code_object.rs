#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| isa_info_fuzz::scan(
    bytes,
    &[b"\x7fELF\x02\x01\x01\x40"]
));
