//! `isa-info.toml` and `init`.

use std::fs;

use crate::build::{fixture, folder};
use crate::support::{Run, isa_info_in, rows};

const VERSION_1: &str = include_str!("../data/config-v1.toml");

fn lint(config: &str, options: &[&str]) -> Run {
    let files = [("isa-info.toml", config.as_bytes()), ("library.so", &fixture("library.so"))];
    isa_info_in(folder(&files), &[&["lint", "library.so", "-f", "json"], options].concat())
}

fn findings(run: &Run) -> Vec<String> {
    rows(&run.json()["findings"], &["rule", "target", "kernel"])
}

#[test]
fn version_1_reads_the_same_however_it_is_saved() {
    let project = folder(&[("library.so", &fixture("library.so"))]);
    let run = |arguments: &[&str]| isa_info_in(&project, arguments);
    run(&["baseline", "library.so", "-o", "kernels.baseline"]).exits(0);
    let crlf = VERSION_1.replace('\n', "\r\n");
    for text in [VERSION_1, &crlf, &format!("\u{feff}{crlf}"), &VERSION_1.replace('\n', "\n \n")] {
        fs::write(project.path().join("isa-info.toml"), text).unwrap();
        let run = run(&["lint", "library.so", "-f", "json"]).exits(1);
        // 32 KiB of LDS lets two groups of two waves onto four SIMDs; the stencil has 84 VGPRs.
        let messages = rows(&run.json()["findings"], &["rule", "target", "message"]);
        let expected = [
            "regression gfx90a 1 wave per SIMD at 128 work-items, limited by LDS, under the minimum of 2 waves",
            "regression gfx90a 84 VGPRs, over the budget of 64 VGPRs",
            "code-object-version null ROCm 6.2 cannot expand compressed bundles of format 3",
        ];
        assert_eq!(messages, expected);
        assert_eq!((&run.json()["known"], &run.json()["exempt"]), (&3.into(), &1.into()));
        run.says("`gone<*>` matches no kernel on gfx1100")
            .says("required gfx90a, gfx1100; ROCm 6.2");
    }
}

#[test]
fn a_mistake_is_an_error_at_its_line() {
    for (text, error) in [
        ("version = 1\n\nrequire-tragets = 'gfx90a'", "3: unknown field `require-tragets`"),
        ("[[budget]]\nmin-waves = 2\nmax-vgpr = 3", "3: unknown field `max-vgpr`"),
        ("\n[rules]\nvgpr-spil = 'deny'", "3: there is no rule \"vgpr-spil\"; did you mean"),
        ("[rules]\nscratch = 'loud'", "2: \"loud\" is no level"),
        ("\nrequire-targets = 'gfx9999'", "2: "),
        ("\nrocm = 'new'", "2: \"new\" is not a ROCm version"),
        ("[[launch]]\nworkgroup-size = 0", "2: \"0\" is not a size"),
        ("[[budget]]\nmax-lds = -1", "2: expected a whole number"),
        ("\n[[budget]]\nkernel = 'a'", "2: this budget sets no limit"),
        ("[[budget]]\nkernel = []\nmin-waves = 1", "1: this entry has an empty list"),
        ("[[allow]]\nrules = 'scratch'", "1: missing field `reason`"),
        ("[[allow]]\nrules = 'scratch'\nreason = ' '", "1: this exemption gives no reason"),
        ("later = true\nversion = 2", "2: version 2 is newer"),
        ("version = 'one'", "1: the version must be a number"),
        ("\n\n[rules", "3: "),
    ] {
        let run = lint(text, &[]).exits(2).says(&format!("isa-info.toml:{error}"));
        assert_eq!(run.stdout, "");
    }
    lint("", &["--config", "absent.toml"]).exits(2).says("cannot read absent.toml");
    lint("baseline = 'absent'", &[]).exits(2).says("cannot read the baseline absent");
    lint("nonsense", &["--no-config"]).exits(0);
}

#[test]
fn it_is_found_from_below_and_its_paths_are_its_own() {
    let project = folder(&[
        ("isa-info.toml", b"baseline = 'base'"),
        ("old", &fixture("stencil-before.hipfb")),
    ]);
    let build = project.path().join("build");
    fs::create_dir(&build).unwrap();
    fs::write(build.join("new"), fixture("stencil-after.hipfb")).unwrap();
    isa_info_in(&project, &["baseline", "old", "-o", "base"]).exits(0);
    isa_info_in(&build, &["lint", "new"]).exits(1).prints("waves 5 -> 3");
    isa_info_in(&build, &["lint", "../old", "--config", "../isa-info.toml"]).exits(0);
}

#[test]
fn later_entries_and_then_options_win() {
    let config = "[[launch]]\nworkgroup-size = 512\n[[launch]]\nkernel = 'transpose<*>'\nworkgroup-size = 64";
    let stencil = ["gfx1100", "gfx90a"].map(|t| format!("cannot-launch {t} _ZN4heat7stencilEPf"));
    assert_eq!(findings(&lint(config, &[]).exits(1)), stencil);
    lint(config, &["--workgroup-size", "256"]).exits(0);
    let config = "[rules]\nDefault_Launch_Bound = 'Deny'";
    lint(config, &[]).exits(1);
    lint(config, &["--warn", "default-launch-bound"]).exits(0);
}

#[test]
fn a_filter_does_not_make_patterns_look_stale() {
    let config = "[[budget]]\nkernel = 'saxpy'\nmin-waves = 1";
    assert_eq!(lint(config, &["--kernel", "heat::*"]).exits(0).stderr.lines().count(), 1);
}

#[test]
fn init_writes_a_config_whose_examples_are_valid_and_overwrites_nothing() {
    let project = folder(&[("library.so", &fixture("library.so"))]);
    let read = || fs::read_to_string(project.path().join("isa-info.toml")).unwrap();
    isa_info_in(&project, &["init"]).exits(0);
    isa_info_in(&project, &["lint", "library.so"]).exits(0);
    let first = read();
    isa_info_in(&project, &["init", "--require-target", "MI300X"]).exits(2).says("--force");
    assert_eq!(read(), first);
    isa_info_in(&project, &["init", "--require-target", "MI300X", "--force"]).exits(0);
    isa_info_in(&project, &["lint", "library.so"]).exits(1).prints("no code for gfx942");

    let is_example = |line: &&str| line.starts_with("[[") || line.contains(" = ");
    let lines =
        first.lines().map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line));
    let examples = folder(&[("a/b.toml", lines.collect::<Vec<_>>().join("\n").as_bytes())]);
    isa_info_in(&examples, &["lint", ".", "--config", "a/b.toml"])
        .exits(2)
        .says("a/isa-info.baseline");
}

#[test]
fn init_keeps_a_requirement_for_spirv() {
    let run =
        crate::support::isa_info(&["init", "-o", "-", "--require-target", "gfx90a;amdgcnspirv"]);
    run.exits(0).prints(r#"require-targets = ["gfx90a", "amdgcnspirv"]"#);
}

#[test]
fn the_launches_hold_in_every_command() {
    // 64 KiB leave room for one work-group of four waves, on four SIMDs.
    let tree = folder(&[
        ("k.co", &fixture("agprs.co")),
        ("isa-info.toml", b"[[launch]]\ndynamic-lds = '64k'"),
    ]);
    let run = |line: &str| isa_info_in(&tree, &line.split(' ').collect::<Vec<_>>()).exits(0);
    run("kernels k.co -f jsonl").prints(r#""waves_per_simd":1,"#);
    run("kernels k.co -f jsonl --no-config").prints(r#""waves_per_simd":3,"#);
    run("baseline k.co -o -").prints("waves=1@256");
    run("report k.co -o -").prints("1 of 8 waves");
    run("lint k.co --warn low-occupancy").prints("1 of 8 waves");
}

#[test]
fn a_comma_parts_the_dimensions_of_a_work_group() {
    let config = b"[[launch]]\nworkgroup-size = '2,128'";
    let tree = folder(&[("isa-info.toml", config), ("k.co", &fixture("library.so"))]);
    let json = isa_info_in(&tree, &["k.co", "-k", "saxpy", "-t", "gfx90a", "-f", "json"]).json();
    assert_eq!(
        rows(&json["kernels"], &["workgroup_size", "workgroup_size_source"]),
        ["256 option"]
    );
}
