#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for gpu in isa_info::gpus(&text).unwrap_or_default() {
        assert_eq!(gpu.target.to_string().parse(), Ok(gpu.target));
    }
    drop((text.parse::<isa_info::isa::RocmVersion>(), isa_info::device::parse_override(&text)));
    let launch =
        format!("[[launch]]\nworkgroup-size = {text:?}\n[[launch]]\ndynamic-lds = {text:?}");
    drop(isa_info::lint::Config::parse(&launch, "isa-info.toml"));
    isa_info::code_object::Pattern::new(&text).matches("_Z1fv");
});
