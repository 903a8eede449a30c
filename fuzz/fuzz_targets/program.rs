#![no_main]

use std::num::NonZero;

use isa_info::Request;
use isa_info::code::{Function, JumpTarget, Program, SourceMap};
use isa_info::scan::{Input, Scanner};

/// Many names may share their code, which a fuzzer would spend its time on.
const MAX_FUNCTIONS: usize = 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"\x7fELF\x02\x01\x01\x40") {
        return;
    }
    let scan = |request: Request| {
        let scanner = Scanner::for_request(&request.jobs(NonZero::<usize>::MIN));
        scanner.scan([Input::bytes("input", bytes.to_vec())])
    };
    let all = scan(Request::new());
    for program in all.objects.iter().filter_map(|object| Program::of(object).ok()) {
        let functions: Vec<_> = program.functions().iter().take(MAX_FUNCTIONS).collect();
        let sources = program.source_map(&functions).ok().flatten();
        functions.iter().for_each(|function| check(&program, function, sources.as_ref()));
        drop(program.reach(functions));
    }
    static SEARCH: std::sync::LazyLock<Request> = std::sync::LazyLock::new(|| {
        Request::new().uses(["v_mfma_f32_4x4x1f32", "v_sqrt_f32"]).unwrap()
    });
    assert!(scan(SEARCH.clone()).summary.kernels <= all.summary.kernels);
});

fn check(program: &Program, function: &Function, sources: Option<&SourceMap>) {
    assert!(program.labels(function).all(|(address, _)| function.contains(address)));
    let Ok(body) = program.read(function) else { return };
    let mut length = 0;
    for instruction in body.instructions() {
        length += instruction.length() as u64;
        let lines = sources.and_then(|sources| sources.at(function, instruction.address()));
        assert!(lines.is_none_or(|lines| !lines.is_empty() && lines.iter().all(|it| it.line > 0)));
    }
    assert_eq!(length, function.size);
    for jump in body.far_jumps().unwrap_or_default() {
        assert!(function.contains(jump.address));
        match jump.target {
            JumpTarget::Within(address) => assert!(function.contains(address)),
            JumpTarget::Function(callee, address) => assert!(callee.contains(address)),
            JumpTarget::Undefined(_) | JumpTarget::Unknown => {}
        }
    }
}
