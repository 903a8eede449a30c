//! Whole outputs and JSON Schemas, so that no change to one goes unseen.
//!
//! These show that an output changed, not that it is right; the other tests do that.
//! `SNAPSHOTS=overwrite cargo test snapshots` writes them again.

use std::path::Path;

use crate::support::{Run, isa_info};

fn assert_snapshot(name: &str, lines: &[impl AsRef<str>]) {
    let mut actual = String::new();
    for line in lines.iter().map(AsRef::as_ref) {
        let Run { code, stdout, stderr } = isa_info(&line.split(' ').collect::<Vec<_>>());
        actual += &format!("$ isa-info {line}\n{stdout}{stderr}[exit {code}]\n\n");
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/snapshots/{name}.txt"));
    snapbox::assert_data_eq!(actual, snapbox::Data::read_from(&path, None).raw());
}

#[test]
fn processors() {
    let lines = ["gfx908", "gfx90a MI300X gfx1100", "show MI300X --format json", "list"];
    assert_snapshot("processors", &lines);
}

#[test]
fn capabilities() {
    let lines = [
        "gfx942 gfx950",
        "MI355X",
        "list --feature fp8",
        "list --products --family cdna2,cdna3",
        "list --products --family cdna4 -f csv",
        "list --capabilities",
        "instruction v_mfma_f64_16x16x4f64 v_mfma_f32_16x16x128_f8f6f4 global_load_b32",
        "instruction v_smfmac*",
        "instruction v_mfma* --target gfx942,gfx950",
        "instruction v_mfma_f32_16x16x32_fp8_fp8 --target gfx90a,gfx942,gfx1310 -f json",
    ];
    assert_snapshot("capabilities", &lines);
}

#[test]
fn occupancy() {
    let lines = [
        "occupancy MI300X --vgprs 136 --lds 8k --waves 4 --grid 4096 --sweep --chart",
        "occupancy gfx90a gfx1100 --vgprs 100",
        "occupancy gfx906 --vgprs 156 --format json",
        "occupancy gfx942 --vgprs 64 --grid 100",
    ];
    assert_snapshot("occupancy", &lines);
}

#[test]
fn kernels() {
    let lines = [
        "library.so gnu.a triton.hsaco agprs.co troubled.hipfb scale.ll",
        "stencil.o agprs.co triton.hsaco --explain",
        "troubled.hipfb --format json",
        "gnu.a --format csv",
        "generic.hipfb --device gfx1151 --format jsonl",
        "library.so --target gfx942",
        "library.so --kernel absent",
        "rdc.o",
    ];
    assert_snapshot("kernels", &lines);
}

#[test]
fn analyze() {
    let lines = [
        "analyze analysis/spills-gfx942.co -k spill_and_array",
        "analyze analysis/spills-gfx942.co -k spill_in_callee",
        "analyze analysis/targets-gfx942.co analysis/targets-gfx1100.co -k matrix_bad",
        "analyze analysis/spills-gfx942.co",
        "analyze analysis/findings-gfx90a.co analysis/findings-gfx1100.co --limit 4",
        "analyze triton.hsaco",
        "analyze analysis/findings-gfx90a.co -k atomic_bad --format jsonl",
        "disasm analysis/loops-gfx942.co -k nested --mark all",
    ];
    assert_snapshot("analyze", &lines);
}

#[test]
fn inspect() {
    assert_snapshot("inspect", &["inspect library.so -k saxpy", "inspect v6.co --format json"]);
}

#[test]
fn disasm() {
    let lines = [
        "disasm calls.co --inlined",
        "disasm handwritten.co --encoding",
        "disasm calls-unlinked.o -k import",
        "disasm handwritten.co -k count_down --color always",
        "disasm handwritten.co -k count_down --format jsonl",
        "disasm calls.co -k distance --format json",
        "disasm gfx700.co -k scale",
        "kernels handwritten.co --uses v_mfma*",
    ];
    assert_snapshot("disasm", &lines);
}

#[test]
fn lint_on_code() {
    let lines = [
        "lint --code analysis/findings-gfx90a.co analysis/findings-gfx1100.co",
        "lint --code analysis/spills-gfx942.co analysis/size-gfx942.co",
        "lint --code analysis/targets-gfx942.co analysis/targets-gfx1100.co -f markdown",
        "lint --code analysis/loops-gfx90a-O0.co -f github",
        "lint -D atomic-loop analysis/findings-gfx90a.co -f json",
        "baseline --code analysis/spills-gfx942.co -o -",
    ];
    assert_snapshot("lint-code", &lines);
}

#[test]
fn lint() {
    let each = ["human", "json", "github", "markdown"]
        .map(|format| format!("lint troubled.hipfb rdc.o --require-target gfx90a -f {format}"));
    let more = [
        "lint library.so wide.co agprs.co troubled.hipfb --warn all --min-waves 4 --rocm 5.7",
        "lint stencil-after.hipfb troubled.hipfb --baseline ../data/baseline-v1.txt",
        "lint v6.co --format sarif",
        "lint host-only.o",
        "explain",
    ];
    assert_snapshot("lint", &[&each[..], &more.map(String::from)].concat());
}

#[test]
fn diff() {
    let lines = [
        "baseline library.so triton.hsaco troubled.hipfb -o -",
        "diff library.so stencil-after.hipfb",
        "diff library.so troubled.hipfb --format markdown",
        "diff stencil-before.hipfb stencil-after.hipfb --target gfx90a --format json",
        "diff stencil-before.hipfb stencil.o stencil-after.hipfb",
        "diff v6.co host-only.o",
    ];
    assert_snapshot("diff", &lines);
}

#[test]
fn compat() {
    let lines = [
        "compat library.so xnack.hipfb spirv.o --device gfx90a,gfx1102",
        "compat plain.hipfb rdc.o --device gfx90a",
        "compat wide.co --device gfx1102 --override 11.0.0 --format json",
        "compat generic.hipfb --all",
        "compat scalar-float.co fp8.co --device gfx1100,gfx950",
        "compat mad-mix.co --device gfx906 --override 9.0.0",
        "compat library.so --topology desktop",
        "devices --topology desktop",
    ];
    assert_snapshot("compat", &lines);
}

#[test]
fn schemas() {
    let help = isa_info(&["schema", "--help"]).exits(0).stdout;
    let values = help.lines().filter_map(|line| line.trim().strip_prefix("- "));
    let names: Vec<_> = values.filter_map(|value| value.split(':').next()).collect();
    assert!(names.contains(&"kernels"), "{help}");
    for name in names {
        assert_snapshot(&format!("schema-{name}"), &[format!("schema {name}")]);
    }
}
