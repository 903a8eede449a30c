//! The rules, the exit codes, baselines and the output formats of `lint`.

use std::fs;

use isa_info::lint::{Linter, Rule};
use isa_info::scan::Scanner;

use crate::build::{self, bundle, fixture, folder, patched, replaced};
use crate::support::{Run, fixtures, isa_info, isa_info_in, rows};

const ELF_MACHINE_OFFSET: usize = 48;

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn lint(line: &str) -> Run {
    isa_info(&words(&format!("lint {line}")))
}

/// Lints files that exist only for this run.
fn lint_files(files: &[(&str, &[u8])], line: &str) -> Run {
    isa_info_in(folder(files), &words(&format!("lint {line}")))
}

fn findings(run: &Run, fields: &str) -> Vec<String> {
    rows(&run.json()["findings"], &words(fields))
}

#[test]
fn a_healthy_build_prints_one_line_on_stderr() {
    let run = lint("library.so").exits(0);
    assert_eq!(run.stdout, "");
    assert_eq!(run.stderr, "ok: checked 8 kernels for gfx90a, gfx1100: no findings\n");
}

#[test]
fn each_kernel_rule_finds_its_kernel() {
    let expected = [
        "vgpr-spill warning _Z6spillsPVf",
        "hostcall warning _Z13indirect_callPFvvE",
        "hostcall warning _Z8hostcallPl",
        "dynamic-stack warning _Z13indirect_callPFvvE",
    ];
    assert_eq!(findings(&lint("troubled.hipfb -f json").exits(0), "rule level kernel"), expected);
    lint("troubled.hipfb").prints("89 VGPRs").prints("360 B").prints("bound of 1024");
    lint("troubled.hipfb").prints("PCIe atomics").prints("lower bound").prints("hipLimitStackSize");
    let only = |line: &str| findings(&lint(&format!("-A all -f json {line}")).exits(0), "kernel");
    assert_eq!(only("-W scratch troubled.hipfb"), ["_Z13private_arrayPfi"]);
    assert_eq!(only("-W low-occupancy troubled.hipfb"), ["_Z6spillsPVf"]);
    assert_eq!(only("-W default-launch-bound -t gfx90a library.so wide.co").len(), 1);
    assert!(only("-W default-launch-bound wide.co").is_empty());
}

#[test]
fn spilled_sgprs_are_reported_only_on_request() {
    let spilling = replaced(fixture("v6.co"), b".sgpr_spill_count\0", b".sgpr_spill_count\x07");
    assert_eq!(lint_files(&[("a", &spilling)], "a").exits(0).stdout, "");
    lint_files(&[("a", &spilling)], "a -D sgpr-spill").exits(1).prints("spills 7 SGPRs");
}

#[test]
fn a_launch_that_cannot_run_is_an_error_with_what_fits() {
    // gfx1102 has 1024 VGPRs a SIMD: five waves of 192, so 5 x 4 SIMDs x 32 lanes.
    let small = patched(fixture("wide.co"), ELF_MACHINE_OFFSET, &[0x47]);
    lint_files(&[("a", &small)], "a").exits(1).prints("cannot-launch").prints("at most 128 VGPRs");
    lint("stencil.o --workgroup-size 512").exits(1).prints("exceed the kernel's bound of 256");
    lint("v6.co --dynamic-lds 65k").exits(1).prints("cannot-launch").prints("LDS");
}

#[test]
fn a_bound_that_does_not_fit_is_a_warning() {
    // 136 registers allow 3 waves on each of 4 SIMDs, which is 768 work-items.
    let key = b".max_flat_workgroup_size\xcd";
    let [old, new] = [[1, 0], [4, 0]].map(|size| [&key[..], &size].concat());
    let wide = replaced(fixture("agprs.co"), &old, &new);
    let run = lint_files(&[("a", &wide)], "a").exits(0);
    run.prints("warning[bound-does-not-fit]").prints("__launch_bounds__(768)");
    let run = lint_files(&[("a", &wide)], "a --workgroup-size 1024 -f json").exits(1);
    assert_eq!(findings(&run, "rule"), ["cannot-launch"]);
}

#[test]
fn levels_follow_the_order_of_the_options() {
    lint("troubled.hipfb --deny warnings").exits(1);
    lint("troubled.hipfb --deny VGPR_SPILL").exits(1).prints("error[vgpr-spill]");
    lint("troubled.hipfb --deny hostcall --allow hostcall").exits(0);
    lint("troubled.hipfb --allow hostcall --deny hostcall").exits(1);
    lint("troubled.hipfb -D warnings -A hostcall,vgpr-spill -A dynamic-stack").exits(0);
    assert_eq!(lint("troubled.hipfb --allow warnings").exits(0).stdout, "");
    lint("troubled.hipfb --deny hostcal").exits(2).says("did you mean hostcall?");
}

#[test]
fn missing_targets_are_one_finding_with_the_cause() {
    let run = lint("troubled.hipfb -A warnings --require-target gfx90a;gfx942;gfx1100 -f json");
    let expected = ["no code for gfx90a, gfx942, gfx1100, only for gfx906"];
    assert_eq!(findings(&run, "message"), expected);
    run.exits(1).prints("when given no target");
    let run = lint("library.so --require-target MI300X -f json").exits(1).prints("gfx9-4-generic");
    assert_eq!(findings(&run, "rule target"), ["missing-target gfx942"]);
    lint("xnack.hipfb --require-target gfx908:xnack+").exits(1).prints("needs xnack-");
    lint("generic.hipfb --require-target gfx110X-all,gfx950").exits(0).says("is gfx1100 gfx1101");
    lint("library.so --require-target gfx9999").exits(2);
}

#[test]
fn a_filter_neither_causes_nor_hides_a_missing_target() {
    lint("library.so --target gfx90a --require-target gfx1100").exits(0).says("4 kernels");
    lint("generic.hipfb --target gfx1100 --require-target gfx1102").exits(0);
    let members = [("a.o", &fixture("stencil.o")[..]), ("b.o", &fixture("troubled.hipfb"))];
    let run = lint_files(&[("x.a", &build::ar(&members))], "x.a -t gfx90a --require-target gfx90a");
    run.exits(1).prints("in 1 of 2 bundles");
}

#[test]
fn a_package_is_one_finding_and_a_folder_pools_its_loose_code() {
    let library = fixture("library.so");
    let wheel = build::zip(&["a", "b", "c", "d", "e"].map(|name| (name, &library[..])));
    let run = lint_files(&[("x.whl", &wheel)], "x.whl --require-target gfx942 -f json").exits(1);
    let expected = "no code for gfx942, only for gfx90a, gfx1100 (in a, b, c, 2 others)";
    assert_eq!(findings(&run, "message"), [expected]);
    let loose = [("a", &fixture("v6.co")[..]), ("b", &fixture("agprs.co"))];
    lint_files(&loose, ". --require-target gfx90a,gfx942").exits(0);
    lint_files(&loose, "a b --require-target gfx90a,gfx942").exits(1).prints("pass their folder");
}

#[test]
fn an_old_runtime_limits_versions_and_generic_targets() {
    let run = lint("library.so --rocm 5.7 -f json").exits(1).prints("-mcode-object-version=5");
    assert_eq!(findings(&run, "rule"), ["code-object-version"]);
    lint("v5.co --rocm 5.7").exits(0);
    lint("generic.co --rocm 6.2").exits(1).prints("gfx11-generic");
    lint("generic.co --rocm 6.4").exits(0);
}

#[test]
fn a_repeated_kernel_is_one_finding_and_instances_are_grouped() {
    let troubled = fixture("troubled.hipfb");
    let twice = build::ar(&[("a", &troubled.repeat(2))]);
    let run = lint_files(&[("x.a", &twice)], "x.a -f json");
    assert_eq!((findings(&run, "rule").len(), &run.json()["kernels_checked"]), (4, &8.into()));
    let run = lint("library.so -k transpose<*> --workgroup-size 512").prints("(2 instances)");
    assert_eq!(run.prints("gfx90a, gfx1100: 512").stdout.matches("error[").count(), 1);
}

#[test]
fn nothing_to_check_never_passes_unless_allowed() {
    assert_eq!(findings(&lint("host-only.o -f json"), "rule level"), ["no-device-code error"]);
    for line in ["host-only.o", "spirv.o", "scale.bc", "v6.co -k absent", "v6.co -t gfx906"] {
        lint(line).exits(3);
        lint(&format!("{line} --allow all")).exits(3);
        lint(&format!("{line} --allow-empty")).exits(0);
        lint(&format!("{line} --allow no-device-code")).exits(0);
    }
    lint("v6.co -k absent --require-target gfx942").exits(3).says("matches absent");
    lint("absent --allow-empty").exits(2);
    lint("absent troubled.hipfb -D warnings").exits(2).prints("vgpr-spill");
}

#[test]
fn code_without_figures_is_reported() {
    assert_eq!(
        findings(&lint("spirv.o v6.co -f json").exits(0), "rule file"),
        ["not-checked spirv.o"]
    );
    let split = build::split_library("lib.so", &["../.kpack/lib_@GFXARCH@.kpack"]);
    let run = lint_files(&[("lib.so", &split)], "lib.so --require-target gfx942 -f json");
    assert_eq!(findings(&run.exits(2), "rule"), ["not-checked"]);
    let unknown = patched(fixture("v6.co"), ELF_MACHINE_OFFSET, &[0xfe]);
    let run = lint_files(&[("a", &unknown)], "a -f json").exits(0);
    assert_eq!(findings(&run, "rule target"), ["not-checked unknown-0xfe"]);
    lint_files(&[("a", &unknown)], "a --min-waves 1").exits(1).prints("is unknown");
}

#[test]
fn budgets_are_errors_under_regression() {
    lint("stencil.o --min-waves 5").exits(0);
    // 512 registers / 6 waves, rounded down to a multiple of 8.
    let run = lint("stencil.o --min-waves 6 -f json").exits(1).prints("at most 80 VGPRs");
    assert_eq!(findings(&run, "rule level target"), ["regression error gfx90a"]);
    let files = [
        ("a", &fixture("troubled.hipfb")[..]),
        ("isa-info.toml", b"[[budget]]\nmax-scratch = 300"),
    ];
    let run = lint_files(&files, "a -A warnings -f json").exits(1);
    assert_eq!(findings(&run, "kernel"), ["_Z6spillsPVf", "_Z13indirect_callPFvvE"]);
}

/// Lints `new` against a baseline of `old`.
fn against(old: &[u8], new: &[u8], config: &str, options: &str) -> Run {
    let project = folder(&[("old", old), ("new", new), ("isa-info.toml", config.as_bytes())]);
    isa_info_in(&project, &words("baseline old -o base")).exits(0);
    isa_info_in(&project, &words(format!("lint new --baseline base {options}").trim()))
}

/// The uncompressed code object with a kernel for each rule.
fn troubled() -> Vec<u8> {
    build::code_objects("troubled.hipfb", "gfx906").remove(0)
}

fn with_spills(spills: u8) -> Vec<u8> {
    let [old, new] = [89, spills].map(|count| [&b".vgpr_spill_count"[..], &[count]].concat());
    replaced(troubled(), &old, &new)
}

#[test]
fn known_findings_pass_and_worse_ones_fail() {
    let run = against(&troubled(), &troubled(), "", "--deny warnings").exits(0).says("4 known");
    assert_eq!(run.stdout, "");
    against(&troubled(), &with_spills(50), "", "--deny warnings").exits(0);
    for (before, options) in [(50, "-f json"), (0, "-f json"), (0, "-f json -A vgpr-spill")] {
        let run = against(&with_spills(before), &troubled(), "", options).exits(1);
        let expected = format!("regression error VGPR spills {before} -> 89");
        assert_eq!(findings(&run, "rule level message"), [expected]);
    }
    let run = against(&with_spills(0), &troubled(), "", "-f json -A regression").exits(0);
    assert_eq!(findings(&run, "rule level"), ["vgpr-spill warning"]);
    against(&troubled(), &troubled(), "", "--min-waves 5").exits(1);
}

#[test]
fn a_renamed_spiller_is_marked_and_a_pattern_excuses_it() {
    let renamed = replaced(troubled(), b"_Z6spillsPVf", b"_Z6spillzPVf");
    let run = against(&troubled(), &renamed, "", "").exits(1);
    run.prints("new vgpr-spill").prints("likely a rename of `spills`");
    let config = "[[allow]]\nkernel = 'spill?'\nrules = 'vgpr-spill'\nreason = 'known'";
    against(&troubled(), &renamed, config, "").exits(0).says("1 exempt");
}

#[test]
fn a_lost_target_fails_unless_it_is_filtered_out() {
    let code = fixture("v6.co");
    let (kept, lost) =
        (("gfx90a:xnack-", &code[..]), ("gfx11-generic", &fixture("generic.co")[..]));
    let (old, new) = (bundle(&[kept, lost]), bundle(&[kept]));
    let run = against(&old, &new, "", "-f json").exits(1);
    assert_eq!(findings(&run, "rule file target"), ["regression new gfx11-generic"]);
    against(&old, &new, "", "--target gfx90a").exits(0);
    against(&new, &old, "", "").exits(0);
    against(&old, &fixture("host-only.o"), "", "--allow-empty").exits(0);
}

#[test]
fn sarif_has_a_result_for_each_finding() {
    let sarif = lint_files(&[("a#1", &troubled())], "a#1 absent -f sarif").exits(2).json();
    let run = &sarif["runs"][0];
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.len(), 4);
    for result in results {
        let index = result["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
        assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%231");
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let odd = replaced(troubled(), b"_Z6spillsPVf", b"\n::x\x1b`<b>%0A");
    let print = |format: &str| lint_files(&[("a,b", &odd)], &format!("a,b -f {format}")).exits(0);
    for format in ["human", "github", "markdown"] {
        let stdout = print(format).prints(r"\n::x\u{1b}").stdout;
        assert!(!stdout.contains('\x1b') && !stdout.contains("\n::x"), "{stdout}");
    }
    let github = print("github").prints("::warning file=a%2Cb,").prints("%250A").stdout;
    assert_eq!(github.lines().count(), 4);
    print("markdown").prints(r"| `` \n::x\u{1b}`<b>%0A `` spills VGPRs to memory<br>gfx906: ");
    lint("v6.co -k absent -f github").exits(3).prints("::error title=isa-info::no kernel");
}

#[test]
fn an_inventory_gives_the_findings_of_a_scan() {
    let inputs = ["troubled.hipfb", "library.so", "spirv.o"].map(|name| fixtures().join(name));
    let linter = Linter::new().require_targets(["gfx942"]).min_waves(5);
    let scanned = linter.check(&isa_info::Request::new(), &inputs).unwrap();
    let held = linter.check_inventory(&Scanner::new().scan(&inputs)).unwrap();
    assert_eq!((scanned.findings.len(), scanned.kernels_checked), (9, 12));
    assert_eq!((held.findings, held.outcome), (scanned.findings, scanned.outcome));
}

#[test]
fn every_rule_has_its_page_and_its_row_in_the_manual() {
    let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules")).unwrap();
    assert_eq!(pages.count(), Rule::ALL.len());
    for rule in Rule::ALL {
        let level = rule.default_level().map_or("off".into(), |level| level.to_string());
        let page = isa_info(&["explain", rule.name()]).exits(0).prints(&format!("# {rule}\n"));
        page.prints(&format!("Default: {}", level.trim_end_matches("ing")));
        isa_info(&["explain"]).prints(rule.summary());
        let column = if rule.reads_code() { String::new() } else { format!(" {level} |") };
        let row = format!("| [{rule}](rules/{rule}.md) |{column}");
        assert!(include_str!("../../docs/lint.md").contains(&row), "{row}");
    }
    isa_info(&["explain", "spill"]).exits(2).says("did you mean vgpr-spill?");
}

#[test]
fn damaged_code_serves_no_required_target_even_where_it_is_filtered_out() {
    let [kept, cut] = ["gfx90a", "gfx1100"].map(|target| build::code_objects("stencil.o", target));
    let files = [("d/kept.co", &kept[0][..]), ("d/cut.co", &cut[0][..200])];
    let run = lint_files(&files, "d -t gfx90a --require-target gfx1100 -f json").exits(2);
    assert_eq!(findings(&run, "rule"), ["missing-target"]);
}

#[test]
fn an_emptied_inventory_does_not_pass() {
    let mut inventory = isa_info::read(fixtures().join("v6.co")).unwrap();
    inventory.objects.clear();
    assert!(!Linter::new().check_inventory(&inventory).unwrap().passed);
}
