#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) =
        isa_info::lint::Config::parse(&String::from_utf8_lossy(bytes), "isa-info.toml")
    {
        assert!(error.to_string().contains("isa-info.toml"));
    }
});
