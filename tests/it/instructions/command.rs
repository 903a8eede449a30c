//! The `instruction` command.

use serde_json::{Value, json};

use crate::support::{Run, isa_info, rows, words};

fn run(line: &str) -> Run {
    isa_info(&["instruction"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

fn instructions(line: &str) -> Value {
    run(&format!("{line} -f json")).exits(0).json()["instructions"].take()
}

fn mnemonics(line: &str) -> String {
    words(rows(&instructions(line), &["mnemonic"]))
}

#[test]
fn a_matrix_instruction_has_its_processors_shape_types_and_speed() {
    let found = &instructions("V_MFMA_F32_32x32x16_FP8_BF8")[0];
    assert_eq!(found["processors"], json!(["gfx942", "gfx950"]));
    assert_eq!(rows(&found["forms"], &["fp8_format"]), ["fp8-fnuz", "fp8-ocp"]);
    let matrix = json!([found["forms"][0]["matrix"]]);
    let fields = ["m", "n", "k", "a", "b", "d", "cycles", "operations_per_cu_clock"];
    assert_eq!(
        rows(&matrix, &fields),
        [format!("32 32 16 fp8 bf8 f32 32 {}", 2 * 32 * 32 * 16 * 4 / 32)]
    );
    run("v_mfma*fp8*").prints("src0:v[2]|a[2]").prints("16 cycles, 4,096 operations");
}

#[test]
fn encodings_of_one_mnemonic_are_one_instruction() {
    let found = instructions("v_add_f32 v_add_f32_e64");
    assert_eq!(rows(&found, &["mnemonic"]), ["v_add_f32"]);
    assert_eq!(found[0]["processors"].as_array().unwrap().len(), 53);
    assert_eq!(rows(&instructions("v_add_f32_e32")[0]["forms"], &["encoding"]), ["VOP2"]);
    assert_eq!(mnemonics("s_nop,s_endpgm"), "s_endpgm s_nop");
}

#[test]
fn old_and_new_spellings_find_each_other() {
    assert_eq!(mnemonics("global_load_dword"), "global_load_b32 global_load_dword");
    assert_eq!(mnemonics("global_load_dword -t gfx1100"), "global_load_b32");
    assert_eq!(mnemonics("global_load_b32 -t MI210"), "global_load_dword");
    assert_eq!(mnemonics("v_mfma_f32_16x16x4f32 -t gfx942"), "v_mfma_f32_16x16x4_f32");
}

#[test]
fn a_name_that_was_given_to_another_instruction_is_not_taken_for_it() {
    for (mnemonic, owner, other, expected) in [
        ("v_add_co_u32", "gfx900", "gfx803", Some("v_add_u32")),
        ("v_add_u32", "gfx900", "gfx1030", Some("v_add_nc_u32")),
        ("v_add_u32", "gfx803", "gfx1030", Some("v_add_co_u32")),
        ("v_add_nc_u32", "gfx1030", "gfx803", None),
        ("v_addc_co_u32", "gfx942", "gfx1030", Some("v_add_co_ci_u32")),
        ("v_add_i32", "gfx700", "gfx803", Some("v_add_u32")),
        ("v_add_u16", "gfx942", "gfx1100", Some("v_add_nc_u16")),
        ("v_fma_legacy_f16", "gfx900", "gfx803", Some("v_fma_f16")),
        ("v_fma_legacy_f16", "gfx900", "gfx1030", None),
        ("global_atomic_max_num_f32", "gfx1201", "gfx1100", Some("global_atomic_max_f32")),
    ] {
        let found = instructions(&format!("{mnemonic} -t {owner},{other}"));
        let found = found.as_array().unwrap().iter().find(|it| it["mnemonic"] == mnemonic).unwrap();
        assert_eq!(found["other_names"][0]["mnemonic"].as_str(), expected, "{mnemonic} on {other}");
        assert_eq!(found["missing_on"] == json!([other]), expected.is_none());
    }
}

#[test]
fn two_targets_list_what_each_lacks() {
    let text = run("* -t gfx942 -t gfx950").exits(0).prints("FP8's number format differs").stdout;
    let (older, newer) = text.split_once("gfx950 lacks 2\n").unwrap();
    assert!(older.contains("  v_prng_b32\n") && !older.contains("xf32"));
    assert!(newer.starts_with("  v_mfma_f32_16x16x8_xf32\n  v_mfma_f32_32x32x4_xf32\n"));
    run("ds_read_b32 -t gfx90a,gfx1100").prints("gfx90a lacks none").prints("gfx1100 lacks none");
}

#[test]
fn a_miss_says_who_has_it_or_what_comes_close() {
    run("v_mfma*fp8* -t gfx90a").exits(3).says("only on gfx942 gfx950");
    run("v_prgn_b32").exits(3).says("did you mean v_prng_b32?");
    run("fp8").exits(3).says("did you mean '*fp8*'?");
    run("absent s_nop").exits(0).says("\"absent\"").prints("s_nop");
    run("s_nop -t gfx9999").exits(2);
    run(",").exits(2).says("empty");
}

#[test]
fn a_processor_without_a_table_neither_has_nor_lacks_anything() {
    run("s_nop -t gfx1310").exits(3).says("the instructions of gfx1310 are unknown");
    let output = run("s_nop -t gfx1310,gfx1201 -f json").exits(0).says("unknown").json();
    assert_eq!(output["unknown_on"], json!(["gfx1310"]));
    assert_eq!(rows(&output["instructions"], &["processors", "missing_on"]), ["[\"gfx1201\"] []"]);
}

#[test]
fn a_constant_accumulator_has_the_type_of_the_result() {
    for (mnemonic, expected) in [
        ("v_wmma_f32_16x16x16_f16", "|f32"),
        ("v_wmma_f16_16x16x16_f16", "|f16"),
        ("v_wmma_bf16_16x16x16_bf16", "|bf16"),
        ("v_wmma_i32_16x16x16_iu8", "|b32"),
    ] {
        let found = instructions(&format!("{mnemonic} -t gfx1100"));
        let operands = found[0]["forms"][0]["operands"].as_str().unwrap();
        assert!(operands.ends_with(expected), "{mnemonic}: {operands}");
    }
}
