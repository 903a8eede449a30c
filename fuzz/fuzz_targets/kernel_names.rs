#![no_main]

libfuzzer_sys::fuzz_target!(|name: &str| {
    let name = isa_info::code_object::demangle(name);
    assert!(name.shortened(20).chars().count() <= 20);
    assert!(name.template().len() <= name.signature().len());
});
