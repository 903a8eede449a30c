//! Overrides, against the instructions of the real chip.

use serde_json::{Value, json};

use crate::build::{bundle, fixture, folder, host, patched};
use crate::support::{Run, isa_info, isa_info_in, isa_info_with_input, rows};

/// The bits of `s_mul_f32 s0, s1, s2` on gfx1151.
const S_MUL_F32: [u8; 4] = 0xa200_0201_u32.to_le_bytes();
const S_NOP: [u8; 4] = 0xbf80_0000_u32.to_le_bytes();

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn run(line: &str) -> Run {
    isa_info(&words(line))
}

#[track_caller]
fn verdict(line: &str, code: i32) -> Value {
    run(&format!("compat {line} -f json")).exits(code).json()["results"][0].take()
}

/// `scalar-float.co` for a processor, with another word in place of its instruction.
fn code(processor: &str, word: [u8; 4]) -> Vec<u8> {
    let machine = isa_info::processor(processor).unwrap().elf_machine;
    let mut code = patched(fixture("scalar-float.co"), 48, &[machine]);
    let places = code.chunks_exact_mut(4).filter(|place| **place == S_MUL_F32);
    // Clang also keeps a copy of `direct` that nothing calls.
    assert_eq!(places.map(|place| place.copy_from_slice(&word)).count(), 3);
    code
}

fn library(entries: &[(&str, [u8; 4])]) -> Vec<u8> {
    let objects: Vec<_> = entries.iter().map(|&(name, word)| (name, code(name, word))).collect();
    let objects: Vec<_> = objects.iter().map(|(name, code)| (*name, &code[..])).collect();
    host(&[(".hip_fatbin", Some(&bundle(&objects)))])
}

#[test]
fn no_override_is_offered_that_would_run_a_missing_or_changed_instruction() {
    for (file, device, objection) in [
        ("scalar-float.co", "gfx1100", "lacks s_mul_f32"),
        ("mad-mix.co", "gfx906", "takes v_mad_mix_f32 for v_fma_mix_f32"),
        ("fp8.co", "gfx950", "another FP8 format in v_cvt_pk_fp8_f32"),
    ] {
        let report = run(&format!("compat {file} -d {device} -f json")).exits(1).json();
        assert_eq!(report["results"][0]["suggested_override"], Value::Null);
        assert_eq!(report["overall"][0]["suggested_override"], Value::Null);
        let text = run(&format!("compat {file} -d {device}")).prints(objection).stdout;
        assert!(!text.contains("HSA_OVERRIDE"), "{text}");
    }
    assert_eq!(verdict("scalar-float.co -d gfx1150", 1)["suggested_override"], "11.5.1");
    assert_eq!(verdict("mad-mix.co -d gfx90c", 1)["suggested_override"], "9.0.0");
}

#[test]
fn under_an_override_the_instructions_and_their_kernels_are_named() {
    let found = verdict("scalar-float.co -d gfx1100 --override 11.5.1", 1);
    assert_eq!(found["loads"], true);
    assert_eq!(rows(&found["reasons"], &["cause"]), ["instruction"]);
    let message = "gfx1100 lacks s_mul_f32. 2 kernels would go wrong: direct, through_call";
    assert_eq!(found["reasons"][0]["message"], message);
    assert_eq!(found["wrong_kernels"], json!(["direct", "through_call"]));
    let fields = ["mnemonic", "problem", "read_as", "occurrences"];
    assert_eq!(rows(&found["wrong_instructions"], &fields), ["s_mul_f32 missing null 2"]);

    let across_families = verdict("fp8.co -d gfx90a --override 9.4.2", 1);
    assert_eq!(rows(&across_families["reasons"], &["cause"]), ["override", "instruction"]);
}

#[test]
fn only_the_chosen_kernels_and_what_they_call_count() {
    let line = "scalar-float.co -d gfx1100 --override 11.5.1 -k";
    verdict(&format!("{line} plain"), 0);
    assert_eq!(
        verdict(&format!("{line} through_call"), 1)["wrong_kernels"],
        json!(["through_call"])
    );
    assert_eq!(verdict("fp8.co -d gfx950 -k plain", 1)["suggested_override"], "9.4.2");
}

#[test]
fn a_safe_override_is_found_behind_unsafe_ones() {
    let file = library(&[("gfx1150", S_MUL_F32), ("gfx1151", S_MUL_F32), ("gfx1152", S_NOP)]);
    let at = folder(&[("a.so", &file)]);
    let line = words("compat a.so -d gfx1100 -f json");
    assert_eq!(isa_info_in(&at, &line).json()["overall"][0]["suggested_override"], "11.5.2");

    let piped = isa_info_with_input(&file, &words("compat - -d gfx1100 -f json")).json();
    assert_eq!(piped["overall"][0]["suggested_override"], "11.5.2");
    isa_info_with_input(&file, &words("compat - -d gfx1100 --override 11.5.1"))
        .exits(1)
        .prints("lacks s_mul_f32");
}

#[test]
fn one_unsafe_part_spoils_the_override_for_a_package() {
    let safe = library(&[("gfx1151", S_NOP)]);
    let at = folder(&[("a.so", &safe), ("b.so", &library(&[("gfx1151", S_MUL_F32)]))]);
    let report = isa_info_in(&at, &words("compat . -d gfx1100 -f json")).json();
    assert_eq!(rows(&report["results"], &["suggested_override"]), ["11.5.1", "null"]);
    assert_eq!(report["overall"][0]["suggested_override"], Value::Null);
}

#[test]
fn what_cannot_be_checked_is_not_called_safe() {
    let at =
        folder(&[("word.co", &code("gfx1151", [0xff; 4])), ("new.co", &code("gfx1154", S_NOP))]);
    for (line, version, why) in [
        ("word.co -d gfx1100", "11.5.1", "no known instruction"),
        ("word.co -d gfx1154", "11.5.1", "the instructions of gfx1154 are unknown"),
        ("new.co -d gfx1151", "11.5.4", "the instructions of gfx1154 are unknown"),
    ] {
        let compat =
            |more: &str| isa_info_in(&at, &words(&format!("compat {line}{more}"))).exits(1);
        assert_eq!(
            compat(" -f json").prints(why).json()["overall"][0]["suggested_override"],
            Value::Null
        );
        let found = compat(&format!(" --override {version} -f json")).prints(why).json();
        assert_eq!(rows(&found["results"][0]["reasons"], &["cause"]), ["unchecked_instructions"]);
    }
    // With the same instruction set nothing is decoded, so the word goes unseen.
    isa_info_in(&at, &words("compat word.co -d gfx1150 --override 11.5.1")).exits(0);
}

#[test]
fn the_support_matrix_has_only_safe_overrides() {
    let matrix = run("compat scalar-float.co --all -f json").exits(0).json();
    let support = rows(&matrix["processors"], &["processor", "support", "note"]);
    let of = |name: &str| support.iter().find(|row| row.starts_with(name)).unwrap();
    assert!(of("gfx1150").starts_with("gfx1150 override"));
    assert!(
        of("gfx1100").starts_with("gfx1100 unsupported") && of("gfx1100").contains("s_mul_f32")
    );
    assert!(of("gfx1154").starts_with("gfx1154 unsupported") && of("gfx1154").contains("unknown"));
}

#[test]
fn kernels_for_a_device_warns_of_an_unsafe_override() {
    let listed = run("kernels scalar-float.co -d gfx1100 --override 11.5.1").exits(0);
    listed.prints("plain").says("lacks s_mul_f32").says("direct, through_call");
    assert!(
        !run("kernels scalar-float.co -d gfx1150 --override 11.5.1").stderr.contains("warning")
    );
}
