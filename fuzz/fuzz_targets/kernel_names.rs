#![no_main]

use isa_info::Request;
use isa_info::scan::{Input, Scanner};

const KERNELS: &[u8] = include_bytes!("../../tests/fixtures/names.co");

libfuzzer_sys::fuzz_target!(|text: &str| {
    let name = isa_info::code_object::demangle(text);
    assert!(name.shortened(20).chars().count() <= 20);
    assert!(name.template().len() <= name.signature().len());
    let scanner = Scanner::for_request(&Request::new().kernels([text]));
    scanner.scan([Input::bytes("input", KERNELS)]).summary.nothing();
});
