//! `disasm` and `--uses`. The oracle suite holds their text to LLVM's.

use isa_info::Request;
use isa_info::scan::Scanner;
use serde_json::{Value, json};

use crate::build::{bundle, deb, fixture, folder, patched, replaced, zip};
use crate::support::{fixtures, isa_info, isa_info_in, isa_info_with_input, rows, words};

fn run(line: &str) -> crate::support::Run {
    isa_info(&line.split(' ').collect::<Vec<_>>())
}

fn lines(arguments: &str) -> Vec<Value> {
    let text = run(&format!("disasm {arguments} -f jsonl")).exits(0).stdout;
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn functions(arguments: &str) -> String {
    let json = run(&format!("disasm {arguments} -f json")).exits(0).json();
    words(rows(&json["functions"], &["demangled_name"]))
}

fn users(arguments: &str) -> String {
    let json = run(&format!("kernels {arguments} -f json")).json();
    let names = rows(&json["kernels"], &["name"]);
    words(names.iter().map(|name| isa_info::code_object::demangle(name).name().to_owned()))
}

/// A code object for a processor whose instructions are unknown.
fn for_gfx940() -> Vec<u8> {
    // The low byte of `e_flags`.
    patched(fixture("agprs.co"), 48, &[isa_info::processor("gfx940").unwrap().elf_machine])
}

#[test]
fn a_kernel_comes_with_its_callees_and_no_filter_gives_all() {
    assert_eq!(functions("calls.co -k repeat"), "repeat exported leaf");
    assert_eq!(functions("calls.co -k distance"), "distance");
    assert_eq!(functions("calls.co"), "leaf exported repeat distance other choose import");
    assert_eq!(functions("handwritten.co --uses v_mfma*"), "either first second");
}

#[test]
fn instructions_fill_their_function_and_both_formats_agree() {
    for file in
        ["calls.co", "calls-unlinked.o", "handwritten.co", "v2.co", "library.so", "gfx700.co"]
    {
        let mut lines = lines(file).into_iter();
        let json = run(&format!("disasm {file} -f json")).exits(0).json();
        for function in json["functions"].as_array().unwrap() {
            let number = |value: &Value| value.as_u64().unwrap();
            let mut next = number(&function["address"]);
            for instruction in function["instructions"].as_array().unwrap() {
                assert_eq!(instruction["address"], next);
                next += number(&instruction["bytes"]);
                let line = lines.next().unwrap();
                assert_eq!(
                    (&line["function"], &line["target"]),
                    (&function["name"], &function["target"])
                );
                assert!(
                    instruction.as_object().unwrap().iter().all(|(key, value)| line[key] == *value)
                );
            }
            assert_eq!(next, number(&function["address"]) + number(&function["bytes"]));
        }
        assert_eq!(lines.next(), None);
    }
}

#[test]
fn branches_keep_their_offsets_in_json_and_get_labels_for_people() {
    let lines = lines("handwritten.co -k count_down");
    let branch = lines.iter().find(|line| line["text"] == "s_cbranch_scc1 7").unwrap();
    assert_eq!(branch["branch_target"], branch["address"].as_u64().unwrap() + 4 + 7 * 4);
    run("disasm handwritten.co -k count_down")
        .prints("s_cbranch_scc1 .L1\n")
        .prints(".L1:\n  1434  s_endpgm\n")
        .prints("again:\n  1404  v_mov_b32_dpp")
        .prints("; -> again\n");
}

#[test]
fn calls_are_named() {
    for file in ["calls.co", "calls-unlinked.o"] {
        let callees = lines(&format!("{file} -k repeat -k import"));
        let callees = callees.iter().filter_map(|line| line["callee"].as_str());
        assert_eq!(words(callees), "_Z8exportedf _Z9elsewheref _ZL4leaff");
        run(&format!("disasm {file}")).prints("; -> exported").prints("; -> elsewhere (undefined)");
    }
}

#[test]
fn source_lines_can_be_left_out() {
    let source = String::from_utf8(fixture("src/calls.hip")).unwrap();
    let line = 1 + source.lines().position(|line| line.contains("x * x")).unwrap();
    let innermost = json!({"file": "/build/src/calls.hip", "line": line});
    assert!(lines("calls.co -k distance").iter().any(|it| it["source"][0] == innermost));
    assert!(lines("calls.co --no-source").iter().all(|it| it["source"].is_null()));
    run("disasm calls.co").prints(&format!("; calls.hip:{line}\n"));
    run("disasm calls.co -k distance").prints(&format!("; calls.hip:{line} < calls.hip:"));
    run("disasm calls.co --inlined").prints(&format!("; calls.hip:{line} < calls.hip:"));
    assert!(!run("disasm calls.co --no-source").exits(0).stdout.contains("calls.hip"));
}

#[test]
fn colour_changes_no_text() {
    for option in ["--encoding", "--inlined", "--no-source"] {
        let line = format!("disasm calls.co handwritten.co library.so {option}");
        let coloured = run(&format!("{line} --color always")).stdout;
        assert!(coloured.contains("\x1b[32mglobal_load_dword\x1b[0m"), "{coloured}");
        assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), run(&line).exits(0).stdout);
    }
}

/// The debug information is read only as far as the chosen functions need.
#[test]
fn a_kernel_has_the_same_source_lines_alone() {
    for file in ["calls.co", "calls-unlinked.o"] {
        let all = lines(file);
        for kernel in ["repeat", "distance", "choose", "import"] {
            assert!(lines(&format!("{file} -k {kernel}")).iter().all(|line| all.contains(line)));
        }
    }
}

#[test]
fn gfx7_is_read() {
    let texts = rows(&lines("gfx700.co -k scale").into(), &["text"]);
    assert!(texts.iter().any(|text| text.starts_with("flat_store_dword v")), "{texts:?}");
    assert!(texts.iter().all(|text| !text.starts_with('.')), "{texts:?}");
}

#[test]
fn code_comes_straight_out_of_packages_and_pipes() {
    let library = fixture("library.so");
    let members = [("pkg/library.so", &library[..])];
    let tree = folder(&[("p.whl", &zip(&members)), ("p.deb", &deb(&members))]);
    let code = |text: String| words(text.lines().filter(|line| !line.starts_with(';')));
    let expected = code(run("disasm library.so -k saxpy").exits(0).prints("s_endpgm").stdout);
    for package in ["p.whl", "p.deb"] {
        let run = isa_info_in(&tree, &["disasm", package, "-k", "saxpy"]).exits(0);
        assert_eq!(code(run.prints("pkg/library.so").stdout), expected);
    }
    let piped = isa_info_with_input(&library, &["disasm", "-", "-k", "saxpy"]);
    assert_eq!(code(piped.exits(0).stdout), expected);
}

/// Enough code for threads and their caches to come into play, for several instruction sets.
#[test]
fn threads_change_nothing() {
    let files = ["library.so", "troubled.hipfb", "calls.co", "calls-unlinked.o", "gfx700.co"];
    let times = 100;
    for format in ["human", "jsonl"] {
        let listing = |files: &[&str], jobs| {
            isa_info(&[&["disasm", "-f", format, "-j", jobs], files].concat()).exits(0).stdout
        };
        let once = listing(&files, "1");
        for jobs in ["1", "3"] {
            assert!(listing(&files.repeat(times), jobs) == once.repeat(times), "{format} {jobs}");
        }
    }
}

#[test]
fn names_from_the_file_stay_text() {
    let hostile = replaced(fixture("handwritten.co"), b"again", b"\x1b[2J\n");
    let hostile = replaced(hostile, b"first", b"\x1b]0\"\\");
    let listing = isa_info_with_input(&hostile, &["disasm", "-"]).exits(0).stdout;
    assert!(!listing.contains('\x1b'), "{listing}");
    let json = isa_info_with_input(&hostile, &["disasm", "-", "-f", "json"]).exits(0).json();
    assert_eq!(json["functions"][2]["name"], "\x1b]0\"\\");
}

#[test]
fn damage_is_reported_beside_the_rest() {
    let cut = fixture("calls.co");
    let tree = folder(&[("a.co", &cut[..cut.len() / 2]), ("b.co", &fixture("v6.co"))]);
    isa_info_in(&tree, &["disasm", "a.co", "b.co"]).exits(2).says("a.co").prints("scale:");
    let json = isa_info_in(&tree, &["disasm", "a.co", "-f", "json"]).exits(2).json();
    assert_eq!((&json["functions"], json["errors"].as_array().unwrap().len()), (&json!([]), 1));

    // Only its line table is damaged.
    let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(&*cut).unwrap();
    let section = object::Object::section_by_name(&file, ".debug_line").unwrap();
    let (start, size) = object::ObjectSection::file_range(&section).unwrap();
    let broken = patched(cut.clone(), start as usize, &vec![0xfe; size as usize]);
    isa_info_with_input(&broken, &["disasm", "-"]).exits(2).says("debug").prints("s_endpgm");
    isa_info_with_input(&broken, &["disasm", "-", "--no-source"]).exits(0);
}

#[test]
fn nothing_to_list_says_why() {
    run("disasm calls.co -k repaet").exits(3).says("did you mean 'repeat'");
    run("disasm calls.co -t gfx1100").exits(3).says("there is gfx90a");
    run("disasm host-only.o").exits(3);
    for command in ["disasm", "kernels"] {
        run(&format!("{command} calls.co -u v_wmma*"))
            .exits(3)
            .says("no kernel in calls.co uses v_wmma*");
        run(&format!("{command} calls.co -u v_sqrt_f32 -k distance"))
            .exits(3)
            .says("that matches distance in");
        run(&format!("{command} calls.co -u v_sqrt_f32 -k repaet"))
            .exits(3)
            .says("did you mean 'repeat'");
        run(&format!("{command} calls.co -u v_mfma")).exits(2).says("did you mean 'v_mfma*'");
        isa_info(&[command, "calls.co", "-u", " "]).exits(2);
    }
}

#[test]
fn unknown_instructions_are_a_gap_and_no_guess() {
    let both = bundle(&[("gfx940", &for_gfx940()), ("gfx942", &fixture("handwritten.co"))]);
    for command in [&["disasm", "-"][..], &["kernels", "-", "-u", "s_endpgm"]] {
        let alone = isa_info_with_input(&for_gfx940(), command).exits(3);
        assert!(!alone.says("the instructions of gfx940 are unknown").stdout.contains("gfx940"));
        let run = isa_info_with_input(&both, command).exits(0).prints("count_down");
        assert!(!run.says("gfx940").stdout.contains("gfx940"));
    }
}

#[test]
fn uses_follows_calls() {
    assert_eq!(users("calls.co -u v_sqrt_f32"), "repeat");
    assert_eq!(users("calls-stripped.co -u v_sqrt_f32"), "repeat");
    assert_eq!(users("table.co -u v_sqrt_f32"), "dispatch");
    // Only `other` adds, and only through a pointer is it called.
    assert_eq!(users("calls.co -u v_add_f32"), "choose");
    assert_eq!(users("calls.co -u v_add_f32 -u V_SQRT_F32"), "repeat choose");
    assert_eq!(users("calls.co -u v_add_f32,v_sqrt_f32 -k choose"), "choose");

    let request = Request::new().uses(["v_sqrt*"]).unwrap();
    let inventory = Scanner::for_request(&request).read([fixtures().join("calls.co")]).unwrap();
    assert_eq!(words(inventory.kernels().map(|record| record.name)), "_Z6repeatPfi");
}

#[test]
fn uses_takes_either_spelling_and_tells_forms_apart() {
    for file in ["calls.co", "calls-unlinked.o"] {
        for spelling in ["global_load_dword", "global_load_b32"] {
            assert_eq!(
                users(&format!("{file} -k repeat -u {spelling}")),
                "repeat",
                "{file} {spelling}"
            );
        }
    }
    assert_eq!(users("handwritten.co -u *_dpp"), "count_down");
    assert_eq!(users("analysis/findings-gfx942.co -k narrow_good -u *_b128"), "narrow_good");
    assert_eq!(users("analysis/findings-gfx1100.co -k serial_bad -u v_addc_co_u32"), "serial_bad");
    // Its only such move is half of a dual instruction.
    assert_eq!(
        users("analysis/findings-gfx1100.co -k waterfall_bad -u v_mov_b32"),
        "waterfall_bad"
    );
    assert_eq!(users("handwritten.co -u v_mov_b32"), "count_down");
    assert_eq!(users("handwritten.co -u v_mov_b32_e32,v_mov_b32_sdwa"), "");
}

#[test]
fn a_kernel_whose_symbol_has_no_size_has_code_bytes() {
    let json = run("handwritten.co -f json").exits(0).json();
    // As llvm-objdump lists them.
    assert_eq!(rows(&json["kernels"], &["name", "code_bytes"]), ["count_down 56", "either 88"]);
}
