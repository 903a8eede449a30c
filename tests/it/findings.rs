//! Advice that knows the kernel's state, and how findings are counted and written.

use std::collections::BTreeSet;

use isa_info::Request;
use isa_info::cli::frontend::explain_kernel;
use isa_info::lint::Linter;

use crate::baseline::{baseline_of, read};
use crate::build::{fixture, replaced};
use crate::support::fixtures;
use crate::tree::Weight::{Heavy, Lean};
use crate::tree::{BOTH, Tree, code_object, library};

fn spilling(object: Vec<u8>) -> Vec<u8> {
    replaced(object, b".vgpr_spill_count\0", b".vgpr_spill_count\x09")
}

#[test]
fn advice_on_spills_names_what_caps_the_registers() {
    for (kernel, advice) in [
        // 1,536 VGPRs a SIMD over the 8 waves of 1,024 work-items are 192, and a wave addresses 256.
        (
            "gfx1100 lanes=32 wgp=1 vgprs=192 valloc=192",
            "caps it at 192 VGPRs, and __launch_bounds__(512) allows 256",
        ),
        ("gfx1100 lanes=32 wgp=1 vgprs=256 valloc=256 bound=256", "no launch bound brings more"),
        ("gfx90a vgprs=512 agprs=256 valloc=512 bound=256", "no launch bound brings more"),
        (
            "gfx90a vgprs=256 agprs=0 valloc=256 bound=512",
            "__launch_bounds__(256) allows 512 vector registers",
        ),
        ("gfx906 vgprs=64 valloc=64 bound=256", "already allows 256 VGPRs: ask for fewer waves"),
        ("gfx942 vgprs=256 agprs=0 valloc=256 bound=512 shared=0 warps=8", "num_warps=8 caps it"),
        ("gfx942 vgprs=128 agprs=0 valloc=128 bound=256 shared=0 warps=4", "lower waves_per_eu"),
    ] {
        let line = format!("{kernel} spills=9 scratch=40 cov=6 mach=0 k");
        let text = explain_kernel(&read(baseline_of([line])).unwrap().entries[0].record());
        assert!(text.contains(advice) && !text.contains("fewer VGPRs"), "{text}");
        assert_eq!(text.contains("num_stages"), kernel.contains("warps="), "{text}");
    }
}

#[test]
fn a_kernel_that_spills_is_nowhere_told_to_use_fewer_registers() {
    let tree = Tree::new();
    tree.put("k.co", spilling(code_object("k", "gfx90a", Lean))).run("baseline k.co").exits(0);
    tree.put("k.co", spilling(code_object("k", "gfx90a", Heavy)))
        .put("budget.toml", "[[budget]]\nmax-vgprs = 64");
    for line in [
        "lint k.co",
        "lint k.co --no-config -W low-occupancy",
        "lint k.co --no-config --min-waves 4",
        "lint k.co --config budget.toml",
        "kernels k.co --explain",
        "kernels k.co --plot /dev/stdout",
        "report k.co -o -",
    ] {
        let text = tree.run(line).prints("it spills already").stdout;
        assert!(
            !["fewer VGPRs", "use at most", "save 76"].iter().any(|it| text.contains(it)),
            "{line}: {text}"
        );
    }
}

#[test]
fn spills_without_scratch_went_to_agprs() {
    let tree = Tree::new();
    let run = tree.put("k.co", spilling(fixture("agprs.co"))).run("lint k.co --no-config").exits(0);
    assert!(!run.prints("`matrix` spills VGPRs to AGPRs").stdout.contains("memory"));
}

#[test]
fn a_triton_kernel_gets_tritons_options() {
    let tree = Tree::new();
    tree.put("k.hsaco", spilling(fixture("triton.hsaco")));
    for (shared, options) in [(32768, "--min-waves 8"), (70000, "-D all")] {
        tree.put("k.json", format!(r#"{{"num_warps": 8, "shared": {shared}}}"#));
        let json = tree.run(&format!("lint k.hsaco --no-config -f json {options}")).exits(1).json();
        for help in crate::support::rows(&json["findings"], &["help"]) {
            assert!(help.contains("num_stages") && !help.contains("launch_bounds"), "{help}");
        }
    }
}

#[test]
fn a_kernel_is_one_block_and_the_summary_counts_blocks() {
    let tree = Tree::new();
    for target in BOTH {
        tree.put(&format!("out/k_{target}.co"), spilling(code_object("k", target, Lean)));
    }
    let run = tree.run("lint out --no-config").exits(0).says(": 1 warning\n");
    assert_eq!(run.stdout.matches("warning[").count(), 1);
    run.prints("--> out/k_gfx1100.co, out/k_gfx90a.co\n");
    let markdown = tree.run("lint out --no-config -f markdown").stdout;
    let table: Vec<_> = markdown.lines().filter(|line| line.starts_with('|')).collect();
    assert_eq!(table.len(), 3);
    assert!(table.iter().all(|row| row.matches(" |").count() == 5), "{markdown}");
}

fn fingerprints(sarif: &serde_json::Value) -> BTreeSet<String> {
    let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
    results
        .map(|it| it["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_sarif_alert_outlives_figures_and_versions() {
    let tree = Tree::new();
    let [first, second] = [("a/libk.so.1", Lean), ("b/libk.so.2", Heavy)].map(|(path, weight)| {
        let absolute = tree.0.path().canonicalize().unwrap().join(path);
        tree.put(path, library(&[("k", weight), ("m", weight)], BOTH));
        let line = format!(
            "lint {} --no-config --min-waves 17 --require-target gfx942 -f sarif",
            absolute.display()
        );
        fingerprints(&tree.run(&line).prints(&format!("\"uri\": \"{path}\"")).json())
    });
    assert_eq!((first.len(), &first), (5, &second));
}

#[test]
fn sarif_keeps_within_the_limit_of_code_scanning() {
    let mut report =
        Linter::new().check(&Request::new(), [fixtures().join("troubled.hipfb")]).unwrap();
    report.findings = vec![report.findings[0].clone(); 25_002];
    let mut text = Vec::new();
    isa_info::render::write_sarif(&mut text, &report).unwrap();
    let sarif: serde_json::Value = serde_json::from_slice(&text).unwrap();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 25_000);
    assert_eq!(fingerprints(&sarif).len(), 25_000);
    assert!(sarif["runs"][0]["invocations"].to_string().contains("2 findings left out"));
}
