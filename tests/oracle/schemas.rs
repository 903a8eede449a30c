//! Real output against the tool's own JSON Schemas, judged by `check-jsonschema`.

use std::process::Command;

use crate::build::{fixture, folder};
use crate::support::{Run, isa_info};

fn validate(schema: &str, name: &str, content: &[u8]) -> Run {
    let tree = folder(&[
        ("schema.json", isa_info(&["schema", schema]).exits(0).stdout.as_bytes()),
        (name, content),
    ]);
    Run::of(Command::new("check-jsonschema").current_dir(&tree).args([
        "--schemafile",
        "schema.json",
        name,
    ]))
}

#[test]
fn every_output_is_valid() {
    for (schema, line) in [
        ("show", "show gfx908 MI300X gfx1250"),
        ("list", "list"),
        ("list-products", "list --products"),
        ("list-capabilities", "list --capabilities"),
        ("instruction", "instruction v_mfma_f*_16x16x* global_load_dword s_endpgm absent"),
        ("kernels", "kernels . absent"),
        ("kernels", "kernels library.so --device MI210"),
        ("occupancy", "occupancy MI300X --vgprs 5 --agprs 128 --sweep --waves 2 --grid 1000"),
        ("occupancy", "occupancy gfx1103 gfx950 --vgprs 32 --lds 90000"),
        ("inspect", "inspect . absent"),
        ("disasm", "disasm calls.co handwritten.co gnu.a scale.ll absent"),
        ("analyze", "analyze analysis/loops-gfx942.co calls.co troubled.hipfb scale.ll absent"),
        ("analyze", "analyze analysis --limit 4"),
        ("explain", "explain"),
        ("baseline", "baseline library.so -o /dev/null"),
        ("lint", "lint stencil-after.hipfb --baseline ../data/baseline-v1.txt"),
        ("extract", "extract scale.ll absent -o out"),
        ("lint", "lint . --warn all --require-target gfx942"),
        ("diff", "diff stencil-before.hipfb library.so"),
        ("diff", "diff library.so stencil-before.hipfb stencil-after.hipfb"),
        ("devices", "devices --topology desktop"),
        ("compat", "compat . --topology desktop --override 10.3.0"),
        ("compat", "compat wide.co --device gfx1102"),
        ("compat", "compat mad-mix.co --device gfx906 --override 9.0.0"),
        ("compat-all", "compat library.so generic.hipfb --all"),
    ] {
        let arguments: Vec<_> = line.split(' ').chain(["--format", "json"]).collect();
        let run = validate(schema, "output.json", isa_info(&arguments).stdout.as_bytes());
        assert_eq!(run.code, 0, "{line}: {}{}", run.stdout, run.stderr);
    }
    let lines = isa_info(&["disasm", "calls.co", "-k", "repeat", "--format", "jsonl"]).stdout;
    let call = lines.lines().find(|line| line.contains("swappc")).unwrap();
    validate("disasm-line", "line.json", call.as_bytes()).exits(0);
    let kernel = isa_info(&["analyze", "calls.co", "-k", "repeat", "--format", "jsonl"]).stdout;
    validate("analyzed-kernel", "kernel.json", kernel.as_bytes()).exits(0);
    let record = isa_info(&["v6.co", "--format", "jsonl"]).stdout;
    validate("kernel-record", "record.json", record.as_bytes()).exits(0);
    validate("kernel-record", "record.json", record.replace("\"name\"", "\"other\"").as_bytes())
        .exits(1);
}

#[test]
fn a_config_is_valid_and_a_misspelt_one_is_not() {
    validate("config", "isa-info.toml", &fixture("../data/config-v1.toml")).exits(0);
    validate("config", "isa-info.toml", b"require-targgets = 'gfx90a'").exits(1);
}
