#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| isa_info_fuzz::scan(bytes, &[b"\x10\xff\x10\xad"]));
