//! `compat` and `kernels --device`.

use serde_json::{Value, json};

use crate::build::{bundle, fixture, folder, host, kpack, patched, split_library};
use crate::support::{Run, command, fixtures, isa_info, isa_info_in};

/// A code object relabelled with an `EF_AMDGPU_MACH` number, for any settings.
pub fn code_for(machine: u8) -> Vec<u8> {
    let features = if machine == 0x36 { 0 } else { 5 };
    patched(fixture("v6.co"), 48, &[machine, features])
}

#[track_caller]
fn verdict(arguments: &[&str], code: i32) -> Value {
    let run = isa_info(&[&["compat", "--format", "json"], arguments].concat()).exits(code);
    run.json()["results"][0].clone()
}

#[test]
fn prefers_exact_then_generic_then_spirv() {
    for (file, device, how) in [
        ("generic.hipfb", "gfx1100", "exact"),
        ("generic.hipfb", "gfx1151", "generic"),
        ("spirv.o", "gfx1201", "spirv"),
    ] {
        assert_eq!(verdict(&[file, "-d", device], 0)["picked"][0]["match"], how);
    }
}

#[test]
fn many_bundles_give_one_reason() {
    let wrong = bundle(&[("gfx950", &code_for(0x4f))]).repeat(84);
    let mixed = [wrong.clone(), bundle(&[("gfx942", &code_for(0x4c))])].concat();
    let library = |bundles| host(&[(".hip_fatbin", Some(bundles))]);
    let at = folder(&[("a.so", &library(&wrong)), ("b.so", &library(&mixed))]);
    let run = isa_info_in(&at, &["compat", "a.so", "-d", "MI300X"]).exits(1);
    let run = run.prints("--offload-arch=gfx942").prints("gfx9-4-generic");
    assert_eq!(run.stdout.matches("cause").count(), 1);
    isa_info_in(&at, &["compat", "b.so", "-d", "MI300X"]).exits(1).prints("84 of 85 bundles");
}

#[test]
fn names_the_cause() {
    let cause = |arguments: &[&str]| verdict(arguments, 1)["reasons"][0]["cause"].clone();
    assert_eq!(cause(&["xnack.hipfb", "-d", "gfx908:xnack+"]), "xnack");
    assert_eq!(cause(&["v6.co", "-d", "gfx90a", "--rocm", "5.7"]), "code_object_version");
    assert_eq!(cause(&["generic.co", "-d", "gfx1100", "--rocm", "6.2"]), "code_object_version");
    assert_eq!(cause(&["wide.co", "-d", "gfx1100", "--override", "10.3.0"]), "override");
    assert_eq!(cause(&["wide.co", "-d", "gfx1030", "--override", "11.0.0"]), "override");
    verdict(&["xnack.hipfb", "-d", "gfx90a:xnack+,gfx90a:xnack-"], 0);
    verdict(&["v5.co", "-d", "gfx90a", "--rocm", "5.7"], 0);
    assert_eq!(verdict(&["rdc.o", "-d", "gfx90a"], 3)["reasons"][0]["cause"], "not_linked");
}

#[test]
fn suggests_an_override_only_within_a_family() {
    let file = "wave64-cu-mode.co";
    assert_eq!(verdict(&[file, "-d", "RX 6600"], 1)["suggested_override"], "10.3.0");
    assert_eq!(verdict(&[file, "-d", "gfx1100"], 1)["suggested_override"], Value::Null);
    verdict(&[file, "-d", "RX 6600", "--override", "10.3.0"], 0);
    isa_info(&["compat", file, "-d", "RX 6600", "--override", "gfx1030"]).exits(2).says("10.3.0");
}

#[test]
fn a_kernel_can_load_and_not_fit() {
    let found = verdict(&["wide.co", "-d", "gfx1102", "--override", "11.0.0"], 1);
    assert_eq!((&found["loads"], &found["unfit_kernels"]), (&json!(true), &json!(["wide"])));
    // 1024 / 192 = 5 waves on each of 4 SIMDs, of 32 lanes.
    assert_eq!(found["unfit"][0]["largest_workgroup_size"], 5 * 4 * 32);
    let file = std::fs::File::open(fixtures().join("wide.co")).unwrap();
    Run::of(command().args(["compat", "-", "-d", "gfx1102"]).stdin(file)).exits(1).prints("640");
}

#[test]
fn a_named_device_ignores_the_environment_aloud() {
    let mut command = command();
    command.args(["compat", "wide.co", "-d", "gfx1100"]).env("HSA_OVERRIDE_GFX_VERSION", "10.3.0");
    Run::of(&mut command).exits(0).says("ignores it");
}

#[test]
fn an_integrated_gpu_can_break_a_card() {
    let at = folder(&[
        ("nodes/0/properties", b"simd_count 4\ngfx_target_version 100306\n"),
        ("nodes/1/properties", b"simd_count 192\ngfx_target_version 110000\n"),
    ]);
    isa_info(&["compat", "library.so", "--topology", at.path().to_str().unwrap()])
        .exits(1)
        .prints("HIP_VISIBLE_DEVICES=1");
}

#[test]
fn loose_code_objects_form_one_pool() {
    let at = folder(&[("a.co", &code_for(0x4c)), ("b.co", &code_for(0x36))]);
    isa_info_in(&at, &["compat", ".", "-d", "gfx942;gfx1030"]).exits(0);
    isa_info_in(&at, &["compat", ".", "-d", "gfx90a"]).exits(1);
}

#[test]
fn a_missing_archive_is_a_verdict() {
    let library = split_library("libx.so", &["x_@GFXARCH@.kpack"]);
    let archive = |target, machine| kpack(&[("libx.so#0", target, &code_for(machine))], true);
    let alone = folder(&[("libx.so", &library)]);
    let beside = folder(&[
        ("libx.so", &library),
        ("x_gfx942.kpack", &archive("gfx942", 0x4c)),
        ("x_gfx1030.kpack", &archive("gfx1030", 0x36)),
    ]);
    for at in [&alone, &beside] {
        isa_info_in(at, &["compat", "libx.so", "-d", "gfx90a"]).exits(1).prints("x_gfx90a.kpack");
    }
    isa_info_in(&beside, &["compat", ".", "-d", "gfx942,gfx1030"]).exits(0);
}

#[test]
fn the_matrix_marks_every_processor() {
    let matrix = isa_info(&["compat", "library.so", "--all", "-f", "json"]).exits(0).json();
    for (name, support) in
        [("gfx90a", "native"), ("gfx1102", "override"), ("gfx942", "unsupported")]
    {
        let mut rows = matrix["processors"].as_array().unwrap().iter();
        assert_eq!(rows.find(|row| row["processor"] == name).unwrap()["support"], support);
    }
    isa_info(&["compat", "generic.co", "--all", "-f", "markdown"])
        .prints("| gfx1100 | RDNA3 | generic |");
}

#[test]
fn kernels_shows_what_a_device_picks() {
    let kernels = |arguments: &[&str]| {
        isa_info(&[&["kernels", "-f", "json"], arguments].concat()).exits(0).json()["kernels"]
            .clone()
    };
    let picked = kernels(&["generic.hipfb", "-d", "gfx1100"]);
    assert_eq!((picked.as_array().unwrap().len(), &picked[0]["target"]), (1, &json!("gfx1100")));
    // One work-group on each of 96 / 2 WGPs.
    assert_eq!(kernels(&["wide.co", "-d", "7900 XTX"])[0]["workgroups_per_gpu"], 48);
    assert_eq!(
        kernels(&["wide.co", "-d", "gfx1102", "--override", "11.0.0"])[0]["waves_per_simd"],
        0
    );
    isa_info(&["kernels", "wide.co", "-d", "gfx942"]).exits(3).says("gfx1100");
}

#[test]
fn sramecc_and_the_generic_version_are_causes_too() {
    let without_ecc = patched(fixture("v6.co"), 49, &[0b1001]);
    let at = folder(&[
        ("ecc.co", &without_ecc),
        ("generic.co", &patched(fixture("generic.co"), 51, &[0])),
    ]);
    let cause = |file, device| {
        let run = isa_info_in(&at, &["compat", file, "-d", device, "--format", "json"]).exits(1);
        run.json()["results"][0]["reasons"][0]["cause"].clone()
    };
    assert_eq!(cause("ecc.co", "MI210"), "sramecc");
    assert_eq!(cause("generic.co", "gfx1100"), "generic_version");
    isa_info_in(&at, &["compat", "ecc.co", "-d", "gfx90a:sramecc-"]).exits(0);
}

#[test]
fn a_build_for_the_compilers_default_says_so() {
    isa_info(&["compat", "troubled.hipfb", "-d", "MI300X"]).exits(1).prints("when given no target");
}
