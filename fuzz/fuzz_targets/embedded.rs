#![no_main]

// An ELF header without tables, after which everything is searched.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let host = [&b"\x7fELF\x02\x01\x01"[..], &[0; 57], bytes].concat();
    isa_info_fuzz::scan(&host, &[b""]);
});
