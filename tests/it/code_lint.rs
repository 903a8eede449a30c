//! The rules on code, source lines in findings, and code in baselines and diffs.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::analysis_cases::cases;
use crate::build::{bundle, fixture, replaced, zip};
use crate::support::{fixtures, isa_info, isa_info_with_input, rows};
use crate::tree::Tree;

const SOURCES: &str = "tests/fixtures/src/analysis";

fn code(name: &str) -> Vec<u8> {
    fixture(&format!("analysis/{name}.co"))
}

/// The same code object in which two kernels, whose names are equally long, have changed places.
fn swapped(name: &str, a: &str, b: &str) -> Vec<u8> {
    let (a, b, spare) = (a.as_bytes(), b.as_bytes(), vec![b'@'; a.len()]);
    replaced(replaced(replaced(code(name), a, &spare), b, a), &spare, b)
}

fn findings(line: &str) -> Value {
    let arguments = Vec::from_iter(["lint", "-f", "json"].into_iter().chain(line.split(' ')));
    isa_info(&arguments).json()["findings"].take()
}

fn help(line: &str) -> String {
    findings(line)[0]["help"].as_str().unwrap().into()
}

/// The number of the line of a fixture's source that has `text`.
fn line_with(file: &str, text: &str) -> usize {
    let source = fs::read_to_string(fixtures().join("src/analysis").join(file)).unwrap();
    source.lines().position(|line| line.contains(text)).unwrap() + 1
}

#[test]
fn each_rule_finds_the_kernels_that_llvms_listing_says() {
    let mut seen = BTreeSet::new();
    for case in cases().into_iter().filter(|case| case.flags.is_empty()) {
        let path = format!("analysis/{}-{}.co", case.file.replace(".hip", ""), case.target);
        let in_loops = case.expected.split(" / ").nth(1).unwrap_or(&case.expected);
        let rule = match &*case.question {
            "flat accesses in loops" => "flat-access",
            "compare-and-swap loops around float arithmetic" => "atomic-loop",
            "float-double-float round trips" => "accidental-double",
            "32-bit reciprocals in loops" | "float divisions in loops" => "division-in-loop",
            "64-bit divisions in loops" if in_loops != "0" => "division-in-loop",
            "waterfall loops" => "waterfall-loop",
            "bfloat16 roundings in software" => "software-bf16",
            "calls in loops" => "call-in-loop",
            "largest loop exceeds the instruction cache" => "loop-exceeds-cache",
            "v_accvgpr moves in loops" => "agpr-moves",
            question if question.starts_with("spill and reload") => "spill-in-loop",
            _ => continue,
        };
        if !fixtures().join(&path).exists() {
            continue;
        }
        let found = findings(&format!("{path} -A all -W {rule} -k ^{}$", case.kernel));
        let is_expected = !["0", "no"].contains(&in_loops);
        assert_eq!(
            rows(&found, &["rule"]),
            Vec::from_iter(is_expected.then_some(rule)),
            "{case:?}"
        );
        if let (true, Ok(count)) = (is_expected, in_loops.parse::<u32>()) {
            // `64 spills and 100 reloads`, or one count.
            let words = Vec::from_iter(found[0]["message"].as_str().unwrap().split(' '));
            let reloads = words[3].parse().ok().filter(|_| rule == "spill-in-loop").unwrap_or(0);
            assert_eq!(words[0].parse::<u32>().unwrap() + reloads, count, "{case:?}");
        }
        seen.insert((rule, is_expected));
    }
    assert_eq!(seen.len(), 2 * 10, "{seen:?}");
}

#[test]
fn no_twin_has_a_finding() {
    for target in ["gfx90a", "gfx942", "gfx1100"] {
        let all = rows(&findings(&format!("--code analysis/findings-{target}.co")), &["kernel"]);
        assert!(all.len() >= 8 && all.iter().all(|name| name.ends_with("_bad")), "{all:?}");
    }
}

#[test]
fn a_volatile_flat_load_is_no_finding() {
    let line = "analysis/findings-gfx90a.co -W flat-access";
    let address = findings(line)[0]["address"].as_u64().unwrap();
    let inventory = isa_info::read(fixtures().join("analysis/findings-gfx90a.co")).unwrap();
    let (image, mut bytes) = (inventory.objects[0].image().unwrap(), code("findings-gfx90a"));
    let text = image.section(".text").unwrap().unwrap();
    let load = crate::build::find(&bytes, text.data) + (address - text.address) as usize;
    // GLC is bit 16.
    bytes[load + 2] |= 1;
    isa_info_with_input(&bytes, &["lint", "-", "-W", "flat-access"]).says("no findings");
}

#[test]
fn unoptimized_code_gets_that_finding_alone() {
    let found =
        findings("-A all -W unoptimized,spill-in-loop,flat-access analysis/loops-gfx90a-O0.co");
    assert_eq!(BTreeSet::from_iter(rows(&found, &["rule"])), ["unoptimized".into()].into());
    assert_ne!(findings("-A all -W flat-access analysis/loops-gfx90a-O0.co"), json!([]));
    assert_eq!(findings("--code analysis/loops-gfx942.co"), json!([]));
    isa_info(&["lint", "--code", "-D", "flat-access", "analysis/loops-gfx90a-O0.co"]).exits(1);
}

#[test]
fn targets_are_compared_within_a_bundle_and_among_loose_objects() {
    let expected = [
        "empty-on-target empty_bad gfx1100",
        "empty-on-target trap_bad gfx1100",
        "no-matrix-on-target matrix_bad gfx1100",
    ];
    let (cdna, rdna, tree) = (code("targets-gfx942"), code("targets-gfx1100"), Tree::new());
    let entries = [
        ("hipv4-amdgcn-amd-amdhsa--gfx942", &cdna[..]),
        ("hipv4-amdgcn-amd-amdhsa--gfx1100", &rdna),
    ];
    tree.remove("isa-info.toml");
    tree.put("a.co", &cdna).put("b.co", &rdna).put("both.hipfb", bundle(&entries));
    let found = |paths| tree.run(&format!("lint --code -f json {paths}")).exits(0).json();
    tree.put("loose.zip", zip(&[("a.co", &cdna), ("b.co", &rdna)]));
    assert_eq!(rows(&found("loose.zip")["findings"], &["rule", "kernel", "target"]), expected);
    for paths in ["a.co b.co", "b.co a.co", "both.hipfb"] {
        let found = &found(paths)["findings"];
        assert_eq!(rows(found, &["rule", "kernel", "target"]), expected, "{paths}");
        assert_eq!(found[0]["source"][0]["file"], format!("./{SOURCES}/targets.hip"));
        assert!(found[1]["message"].as_str().unwrap().starts_with("only traps"));
    }
    tree.put("other.hipfb", bundle(&entries[1..]));
    for paths in ["b.co", "a.co other.hipfb"] {
        assert_eq!(found(paths)["findings"], json!([]), "{paths}");
    }
    // The kernel was not empty there when it was recorded.
    tree.run("lint a.co b.co --code --baseline loose --accept").exits(0);
    tree.put("loose", tree.text("loose").replace(" empty=1", ""));
    let report = tree.run("lint a.co b.co --code --baseline loose -f json").exits(1).json();
    assert_eq!(
        rows(&report["findings"], &["rule", "kernel"]),
        ["regression empty_bad", "regression trap_bad"]
    );
    tree.run("lint both.hipfb --code --baseline base --accept").exits(0);
    tree.run("lint both.hipfb --code --baseline base -D warnings").exits(0).says("3 known");
}

#[test]
fn they_are_off_until_asked_for() {
    let tree = Tree::new();
    tree.put("k.co", code("findings-gfx90a")).put("isa-info.toml", "");
    let rules = |options: &str| {
        let report = tree.run(format!("lint k.co -f json {options}").trim()).json();
        BTreeSet::from_iter(rows(&report["findings"], &["level", "rule"]))
    };
    for options in ["", "-D all -A low-occupancy", "-D warnings", "--code -A all"] {
        assert_eq!(rules(options), [].into(), "{options}");
    }
    assert_eq!(rules("-D atomic-loop"), ["error atomic-loop".into()].into());
    let all = rules("--code");
    assert!(all.len() == 7 && all.iter().all(|it| it.starts_with("warning")), "{all:?}");
    assert!(rules("--code -D all").contains("error flat-access"));
    tree.put("isa-info.toml", "rules.flat-access = 'warn'");
    assert_eq!(rules(""), ["warning flat-access".into()].into());
    tree.run("init --force").exits(0);
    assert_eq!(rules(""), all);
    tree.put(
        "isa-info.toml",
        "code = true\n[[allow]]\nkernel = 'divide*'\nrules = ['division-in-loop']\nreason = 'x'",
    );
    tree.run("lint k.co").says("6 warnings, 3 exempt");
}

#[test]
fn the_fix_suits_the_processor_and_the_language() {
    assert!(help("-W atomic-loop analysis/findings-gfx90a.co").contains("-munsafe-fp-atomics"));
    // gfx906 has no instruction for it, and decodes the loop alike.
    let tree = Tree::new();
    let gfx906 = crate::build::patched(code("findings-gfx90a"), 48, &[0x2f]);
    tree.put("old.co", gfx906).put("isa-info.toml", "");
    tree.run("lint old.co -A all -W atomic-loop").prints("has no atomic add of f32");
    tree.put("k.hsaco", code("findings-gfx942"));
    tree.run("lint k.hsaco -W call-in-loop").prints("__forceinline__");
    tree.put("k.json", fixture("triton.json"));
    tree.run("lint k.hsaco -W call-in-loop").prints("noinline=True");
}

#[test]
fn an_unconfirmed_spill_is_a_scratch_access() {
    // The metadata counts other spills than the code has.
    let key = b".vgpr_spill_count";
    let mut bytes = code("spills-gfx942");
    for at in (0..bytes.len()).filter(|&at| bytes[at..].starts_with(key)).collect::<Vec<_>>() {
        if let [0xcd, _, low_byte, ..] = &mut bytes[at + key.len()..] {
            *low_byte += 1;
        }
    }
    let run = isa_info_with_input(
        &bytes,
        &["lint", "-", "-A", "all", "-W", "spill-in-loop", "-k", "^spill_in_loop$"],
    );
    assert!(!run.prints("99 scratch accesses in a loop").stdout.contains("reloads"));
}

#[test]
fn findings_point_at_lines_of_the_repository() {
    let tree = Tree::new();
    tree.put(".git/HEAD", "").put("isa-info.toml", "").put("build/k.co", code("findings-gfx90a"));
    // The file was built under another root.
    tree.put("analysis/findings.hip", "");
    let line = line_with("findings.hip", "__hip_atomic_fetch_add");
    let run = |format| {
        let mut command = tree.command(&format!("lint k.co -W atomic-loop -f {format}"));
        crate::support::Run::of(command.current_dir(tree.0.path().join("build"))).exits(0)
    };
    run("human").prints(&format!(" --> analysis/findings.hip:{line}\n --> k.co\n"));
    run("markdown").prints(&format!("`analysis/findings.hip:{line}`"));
    run("github").prints(&format!("::warning file=analysis/findings.hip,line={line},title="));
    let result = &run("sarif").json()["runs"][0]["results"][0];
    let expected = json!({"artifactLocation": {"uri": "analysis/findings.hip"}, "region": {"startLine": line}});
    assert_eq!(result["locations"][0]["physicalLocation"], expected);
    assert_eq!(
        result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "k.co"
    );
    tree.run("report build/k.co -D atomic-loop -o -")
        .prints(&format!("analysis/findings.hip:{line}"));
}

#[test]
fn spills_have_their_lines_without_any_rule_on_code() {
    let lines =
        line_with("spills.hip", "ROLLED for")..line_with("spills.hip", "out[j * 1024 + X] = sum");
    let caller = line_with("spills.hip", "KERNEL(1024) spill_in_loop");
    for options in ["", " --code"] {
        let found = findings(&format!("analysis/spills-gfx942.co -k ^spill_in_loop${options}"));
        let source = found[0]["source"].as_array().unwrap();
        assert_eq!(found[0]["rule"], "vgpr-spill");
        assert!(lines.contains(&(source[0]["line"].as_u64().unwrap() as usize)), "{source:?}");
        assert_eq!(source.last().unwrap()["line"], caller);
    }
    isa_info(&["lint", "troubled.hipfb", "--code"]).prints("(at 0x").says("-gline-tables-only");
}

#[test]
fn a_baseline_knows_findings_on_code_and_fails_on_new_ones() {
    let tree = Tree::new();
    tree.put("isa-info.toml", "baseline = 'base'\ncode = true\ndeny-warnings = true");
    tree.put("k.co", code("findings-gfx90a")).run("baseline k.co").exits(0);
    let recorded = tree.text("base");
    tree.run("lint k.co").exits(0).says("9 known");
    // Neither a check nor a recording without the rules loses them.
    tree.run("lint k.co --no-config --baseline base --accept").exits(0).says("0 changed");
    assert_eq!(tree.text("base"), recorded);

    // The same figures, and code that did not have it.
    tree.put("base", recorded.replace(" atomic-loop=1", ""));
    let found = &tree.run("lint k.co -f json").exits(1).json()["findings"];
    assert_eq!(rows(found, &["rule", "kernel", "misses_baseline"]), ["regression atomic_bad true"]);
    assert_eq!(found[0]["source"][0]["line"], line_with("findings.hip", "__hip_atomic_fetch_add"));
    tree.run("lint k.co -A atomic-loop").exits(0);
    tree.run("lint k.co --accept").exits(0).says("new atomic-loop");
    assert_eq!(tree.text("base"), recorded);

    tree.put("s.co", code("spills-gfx942")).run("baseline s.co").exits(0);
    tree.put("base", tree.text("base").replace("spill-in-loop=99", "spill-in-loop=98"));
    tree.run("lint s.co").exits(1).prints("spill-in-loop 98 -> 99");
}

#[test]
fn a_baseline_without_code_neither_excuses_nor_accuses() {
    let tree = Tree::new();
    tree.put("isa-info.toml", "baseline = 'base'").put("k.co", code("findings-gfx90a"));
    tree.run("baseline k.co").exits(0);
    let run = tree.run("lint k.co --code").exits(0).prints("warning[atomic-loop]");
    run.says("recorded without the rules on code");
    tree.run("lint k.co -D atomic-loop")
        .exits(1)
        .prints("error[atomic-loop]")
        .says("ISA_INFO_ACCEPT");
    tree.run("diff base k.co --code --fail-on-regression").exits(0).prints("25 unchanged");
    tree.run("lint k.co -D atomic-loop --accept").exits(0);
    tree.run("lint k.co --code -D warnings").exits(0).says("9 known");
}

#[test]
fn diff_says_what_changed_in_the_code() {
    let tree = Tree::new();
    tree.put("isa-info.toml", "");
    for (file, kernel, other, expected) in [
        ("spills-gfx942", "private_array", "spill_in_loop", "spills entered a loop: 0 -> 99"),
        ("targets-gfx942", "matrix_bad", "empty_good", "matrix instructions went away: 1 -> 0"),
        ("findings-gfx942", "serial_bad", "narrow_bad", "narrower loads: 4 -> 2 bytes"),
    ] {
        let new = swapped(file, kernel, other);
        tree.put("old.co", code(file)).put("new.co", &new).put("new.zip", zip(&[("k.co", &new)]));
        tree.run("baseline old.co --code --replace -o base").exits(0);
        for builds in ["old.co new.co", "base new.co", "old.co new.zip --code"] {
            tree.run(&format!("diff {builds} -k ^{kernel}$")).exits(0).prints(expected);
        }
    }
    let changed = &tree.run("diff old.co new.co -k serial_bad -f json").json()["changed"][0];
    assert_eq!(rows(&changed["code"], &["what", "before", "after"]), ["load-bytes 4 2"]);

    // The metadata's figures are the same.
    tree.put("k.co", code("spills-gfx942")).run("baseline k.co --code --replace -o base").exits(0);
    tree.put("base", tree.text("base").replace(" loop-scratch=99", ""));
    tree.run("diff base k.co --fail-on-regression").exits(0);
    tree.run("diff base k.co --fail-on-regression --code").exits(1).prints("spills entered a loop");
}

#[test]
fn the_report_has_lints_verdict_also_from_a_pipe() {
    let run = |line: &str| {
        isa_info_with_input(&code("findings-gfx90a"), &Vec::from_iter(line.split(' ')))
    };
    let verdict = "checked 25 kernels for gfx90a: 1 error, 8 warnings";
    run("lint - --code -D atomic-loop").exits(1).says(verdict);
    run("report - --code -D atomic-loop -o -").exits(0).prints(verdict);
}

#[test]
fn code_that_cannot_be_read_does_not_pass_in_silence() {
    let lint = |bytes: &[u8]| isa_info_with_input(bytes, &["lint", "-", "--code"]);
    let unknown = crate::build::patched(code("loops-gfx942"), 48, &[0x7e]);
    lint(&unknown).prints("the rules on code did not check");
    let bytes = code("findings-gfx90a");
    let inventory = isa_info::read(fixtures().join("analysis/findings-gfx90a.co")).unwrap();
    let image = inventory.objects[0].image().unwrap();
    let lines = crate::build::find(&bytes, image.section(".debug_line").unwrap().unwrap().data);
    lint(&crate::build::patched(bytes, lines, &[0xee; 40])).exits(2).prints("[atomic-loop]");
}
