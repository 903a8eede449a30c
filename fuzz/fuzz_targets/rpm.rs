#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| isa_info_fuzz::scan(
    bytes,
    &[b"\xed\xab\xee\xdb", b"07070", b"BZh"]
));
