//! Functions, their calls and their source lines.

use isa_info::code::{CodeError, Function, JumpTarget, Program};
use isa_info::code_object::demangle;
use isa_info::instruction::Flow;
use isa_info::isa::WaveSize;
use isa_info::scan::{Input, Object};

use crate::build::{find, fixture, patched, replaced};
use crate::support::{fixtures, isa_info_with_input, words};

const LINKED_AND_NOT: [&str; 2] = ["calls.co", "calls-unlinked.o"];

fn object(input: impl Into<Input>) -> Object {
    isa_info::read(input).unwrap().objects.remove(0)
}

fn program(name: &str) -> Program {
    Program::of(&object(fixtures().join(name))).unwrap()
}

fn name(function: &Function) -> String {
    demangle(&function.name).name().into()
}

fn function<'a>(program: &'a Program, wanted: &str) -> &'a Function {
    program.functions().iter().find(|function| name(function) == wanted).expect(wanted)
}

/// Each far jump of a function, with a long branch as the mnemonic that it lands on.
fn far_jumps(program: &Program, caller: &str) -> Vec<String> {
    let body = program.read(function(program, caller)).unwrap();
    let landing = |address| body.instructions().find(|it| it.address() == address).unwrap();
    let mut jumps = Vec::new();
    for jump in body.far_jumps().unwrap() {
        let target = match jump.target {
            JumpTarget::Within(address) if address < jump.address => "back".into(),
            JumpTarget::Within(address) => landing(address).opcode().unwrap().mnemonic().into(),
            JumpTarget::Function(callee, address) if address == callee.address => name(callee),
            JumpTarget::Function(..) => panic!("{jump:?}"),
            JumpTarget::Undefined(symbol) => format!("undefined {symbol}"),
            JumpTarget::Unknown => "?".into(),
        };
        jumps.push(format!("{} {target}", if jump.is_call { "call" } else { "jump" }));
    }
    jumps
}

fn reach(program: &Program, kernel: &str) -> (String, bool) {
    let reach = program.reach([function(program, kernel)]).unwrap();
    (words(reach.functions.into_iter().map(name)), reach.is_complete)
}

#[test]
fn a_kernel_has_its_code_and_its_descriptor() {
    for name in ["v2.co", "v3.co", "v6.co", "no-sections.co", "relocatable.o", "two-notes.co"] {
        let object = object(fixtures().join(name));
        let program = Program::of(&object).unwrap();
        let kernels = program.functions().iter().filter(|function| function.is_kernel());
        assert_eq!(kernels.count(), object.code.kernels.len(), "{name}");
        for kernel in &object.code.kernels {
            let function = program.function_of(kernel).unwrap();
            assert_eq!(Some(function.size), kernel.code_bytes, "{name}");
            assert_eq!(function.descriptor.unwrap().allocated_vgprs, kernel.allocated_vgprs);
            // The hardware asks for this alignment.
            assert_eq!(function.address % 256, 0, "{name}");
            let last = program.read(function).unwrap().instructions().last().unwrap();
            assert_eq!(
                (last.flow(), last.next_address()),
                (Flow::End, function.address + function.size)
            );
        }
    }
}

#[test]
fn a_function_without_a_size_ends_before_the_padding() {
    let program = program("handwritten.co");
    let sizes = program.functions().iter().map(|it| format!("{}:{}", it.name, it.size));
    // As llvm-objdump lists them.
    assert_eq!(words(sizes), "count_down:56 either:88 first:8 second:12");
    assert!(program.labels(&program.functions()[0]).eq([(0x1404, "again")]));
}

#[test]
fn stripped_callees_are_found_between_the_kernels() {
    let (whole, stripped) = (program("calls.co"), program("calls-stripped.co"));
    let places = |program: &Program| {
        words(program.functions().iter().map(|it| format!("{}+{}", it.address, it.size)))
    };
    assert_eq!(places(&stripped), places(&whole));
    let leaf = format!("sub_{:x}", function(&whole, "leaf").address);
    assert_eq!(reach(&stripped, "repeat"), (format!("repeat exported {leaf}"), true));
}

#[test]
fn callees_run_in_the_wave_size_of_their_kernels() {
    let program = program("calls-unlinked.o");
    assert!(program.functions().iter().all(|it| it.wave_size == Some(WaveSize::Wave64)));
    let body = program.read(function(&program, "leaf")).unwrap();
    assert!(body.instructions().all(|it| it.wave_size() == WaveSize::Wave64));
}

#[test]
fn calls_and_long_branches_are_resolved() {
    for program in LINKED_AND_NOT.map(program) {
        assert_eq!(far_jumps(&program, "repeat"), ["jump s_endpgm", "call exported", "jump back"]);
        assert_eq!(far_jumps(&program, "exported"), ["jump leaf"]);
        assert_eq!(far_jumps(&program, "import"), ["call undefined _Z9elsewheref"]);
        assert!(
            far_jumps(&program, "leaf").is_empty() && far_jumps(&program, "distance").is_empty()
        );

        assert_eq!(reach(&program, "repeat"), ("repeat exported leaf".into(), true));
        assert_eq!(reach(&program, "distance"), ("distance".into(), true));
        assert_eq!(reach(&program, "import"), ("import".into(), false));
        assert_eq!(reach(&program, "choose").0.split(' ').count(), 3);
    }
}

#[test]
fn a_target_is_known_only_if_all_paths_agree() {
    let program = program("handwritten.co");
    assert_eq!(far_jumps(&program, "either"), ["call ?", "call first"]);
    assert_eq!(reach(&program, "either"), ("either first second".into(), false));
    let jumps = program.read(function(&program, "count_down")).unwrap().far_jumps().unwrap();
    assert_eq!((jumps.len(), &jumps[0].target), (1, &JumpTarget::Within(0x1404)));
}

#[test]
fn source_lines_run_from_the_innermost_frame_outwards() {
    let source = std::fs::read_to_string(fixtures().join("src/calls.hip")).unwrap();
    let line_of = |text| {
        let index = source.lines().position(|line| line.contains(text)).unwrap();
        format!("/build/src/calls.hip:{}", index + 1)
    };
    for program in LINKED_AND_NOT.map(program) {
        for (name, call) in [("distance", "norm(data[0]"), ("leaf", "norm(x, 4)")] {
            let function = function(&program, name);
            let map = program.source_map(&[function]).unwrap().unwrap();
            let body = program.read(function).unwrap();
            let square =
                body.instructions().find(|it| it.to_string().contains("_mul_f32")).unwrap();
            let expected = ["x * x", "square(x)", call].map(line_of);
            assert_eq!(words(map.at(function, square.address()).unwrap()), words(expected));
        }
    }
    let program = program("v6.co");
    assert!(program.source_map(&[&program.functions()[0]]).unwrap().is_none());
}

#[test]
fn a_call_in_a_block_is_not_inside_the_call_before_the_block() {
    let source = std::fs::read_to_string(fixtures().join("src/blocks.hip")).unwrap();
    let line_of = |text| 1 + source.lines().position(|line| line.contains(text)).unwrap() as u32;
    let program = program("blocks.co");
    let kernel = function(&program, "blocks");
    let (map, body) =
        (program.source_map(&[kernel]).unwrap().unwrap(), program.read(kernel).unwrap());
    let root = body.instructions().find(|it| it.to_string().starts_with("v_sqrt")).unwrap();
    let lines = map.at(kernel, root.address()).unwrap();
    assert!(lines.iter().map(|it| it.line).eq(["sqrtf", "= root("].map(line_of)), "{lines:?}");
}

#[test]
fn a_processor_without_a_table_is_unknown() {
    let mut bytes = fixture("agprs.co");
    // The low byte of `e_flags`.
    bytes[48] = isa_info::processor("gfx940").unwrap().elf_machine;
    let error = Program::of(&object(Input::bytes("k", bytes))).unwrap_err();
    assert!(matches!(error, CodeError::UnknownInstructions(_)));
    assert_eq!(error.to_string(), "the instructions of gfx940 are unknown");
}

#[test]
fn a_function_past_its_section_is_damage() {
    let leaf = function(&program("calls.co"), "leaf").clone();
    let [old, new] =
        [leaf.size, 1 << 20].map(|size| [leaf.address, size].map(u64::to_le_bytes).concat());
    let bytes = replaced(fixture("calls.co"), &old, &new);
    let error = Program::of(&object(Input::bytes("k", bytes))).unwrap_err();
    assert_eq!(error.to_string(), "damaged: _ZL4leaff lies outside its section");
}

#[test]
fn a_section_that_ends_past_the_last_offset_is_damage() {
    // The address and the offset of `.text`, in its header.
    let bytes = fixture("calls.co");
    let address = find(&bytes, &[0x2100, 0x1100].map(u64::to_le_bytes).concat());
    let bytes = patched(bytes, address + 8, &(u64::MAX - 0x400).to_le_bytes());
    // With no type, it passes the check of all sections.
    let bytes = patched(bytes, address - 12, &[0; 4]);
    isa_info_with_input(&bytes, &["disasm", "-"]).exits(2).says("lies outside its section");
}
