//! What `diff` pairs, counts as a regression and prints.

use std::collections::BTreeSet;
use std::fs::File;

use isa_info::diff::{Snapshot, compare};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tempfile::TempDir;

use crate::baseline::{baseline_of, put, read};
use crate::support::{Run, command, isa_info};

const BEFORE: &str = "stencil-before.hipfb";
const AFTER: &str = "stencil-after.hipfb";

/// A baseline of `TARGET NAME [KEY=VALUE...]` for each kernel.
fn baseline(kernels: &[impl AsRef<str>]) -> String {
    baseline_of(kernels.iter().map(|kernel| {
        let words: Vec<_> = kernel.as_ref().split(' ').collect();
        let figures = words[2..].join(" ");
        format!("{} vgprs=8 valloc=8 code=64 cov=6 mach=0 {figures} {}", words[0], words[1])
    }))
}

fn build(kernels: &[impl AsRef<str>]) -> Snapshot {
    read(baseline(kernels)).unwrap()
}

fn diff(builds: &[&[&str]], options: &[&str]) -> Run {
    let folder = TempDir::new().unwrap();
    let paths = builds
        .iter()
        .enumerate()
        .map(|(n, kernels)| put(&folder, &format!("b{n}"), baseline(kernels)));
    Run::of(command().args(["diff", "--fail-on-regression"]).args(paths).args(options))
}

#[test]
fn a_lost_wave_fails_only_when_asked_to() {
    // 512 VGPRs a lane on gfx90a: five waves of 88, three of 144.
    isa_info(&["diff", BEFORE, AFTER]).exits(0).prints("gfx90a   waves 5 -> 3, VGPRs 84 -> 140");
    isa_info(&["diff", AFTER, BEFORE, "--fail-on-regression"]).exits(0).prints("2 better");
    let json =
        isa_info(&["diff", BEFORE, AFTER, "--fail-on-regression", "-f", "json"]).exits(1).json();
    let worst = &json["changed"][0];
    assert_eq!(worst["before"]["waves_per_simd"], 5);
    assert_eq!(worst["after"]["file"], AFTER);
    assert_eq!(worst["regressions"], json!(["waves_per_simd"]));
    assert_eq!(
        [&json["added"], &json["removed"], &json["unchanged"]],
        [&json!([]), &json!([]), &json!(0)]
    );
}

#[test]
fn what_is_a_regression() {
    for (before, after, code) in [
        ("code=1", "spills=1", 1),
        ("code=1", "sgpr-spills=1", 1),
        ("scratch=8", "scratch=16", 1),
        // At best still 8 waves, but 2 at the assumed 256 work-items.
        ("lds=8192", "lds=32768", 1),
        ("code=1", "vgprs=60 valloc=64 code=9000", 0),
        ("spills=9", "spills=8", 0),
        ("code=1", "valloc=?", 0),
        ("spills=?", "spills=5", 0),
    ] {
        diff(&[&[&format!("gfx90a k {before}")], &[&format!("gfx90a k {after}")]], &[]).exits(code);
    }
    diff(&[&["gfx90a k"], &["gfx90a k valloc=?"]], &[]).prints("waves 8 -> unknown");
    let at_best =
        diff(&[&["gfx90a k lds=32768"], &["gfx90a k lds=32768 vgprs=128 valloc=128"]], &[]);
    at_best.exits(1).prints("gfx90a  waves at best 8 -> 4");
}

#[test]
fn the_worst_comes_first() {
    let old = ["gfx90a a", "gfx90a b", "gfx90a c", "gfx90a d", "gfx90a e spills=1"];
    let new = [
        "gfx90a a code=1",
        "gfx90a b spills=9",
        "gfx90a c valloc=128",
        "gfx90a d valloc=256",
        "gfx90a e",
    ];
    let (old, new) = (build(&old), build(&new));
    let names: String =
        compare(&old, &new).changes.iter().map(|change| &**change.entry().name()).collect();
    assert_eq!(names, "dcbea");
}

#[test]
fn a_target_is_lost_when_a_gpu_is_no_longer_served() {
    for (old, new, code) in [
        (&["gfx90a:xnack- k"][..], &["gfx90a k"][..], 0),
        (&["gfx90a:xnack- k", "gfx90a:xnack+ k"], &["gfx90a k"], 0),
        (&["gfx1100 k"], &["gfx11-generic k"], 0),
        (&["gfx11-generic k"], &["gfx1100 k"], 1),
        (&["gfx90a:xnack- k"], &["gfx90a:xnack+ k"], 1),
        (&["gfx90a k", "gfx90a gone"], &["gfx90a k"], 0),
    ] {
        diff(&[old, new], &[]).exits(code);
    }
    let narrowed: [&[_]; 2] = [&["gfx90a k"], &["gfx90a:xnack- k"]];
    diff(&narrowed, &[]).exits(1).prints("gfx90a is now only gfx90a:xnack-");
    diff(&narrowed, &["--target", "gfx90a:xnack-"]).exits(0);
    let split = diff(
        &[&["gfx90a k spills=3"], &["gfx90a:xnack- k spills=3", "gfx90a:xnack+ k spills=3"]],
        &[],
    );
    split.exits(0).prints("2 kernels: 2 changed");

    let all = ["gfx90a a", "gfx90a b", "gfx942 a", "gfx942 b"];
    let whole = diff(&[&all, &all[..2]], &[]).exits(1).prints("gfx942 is lost, with 2 kernels");
    assert_eq!(whole.stdout.matches("gfx942").count(), 1);
    diff(&[&all, &all[..2]], &["--target", "gfx942"]).exits(1);
    let json = diff(&[&all, &all[..3]], &["-f", "json"]).exits(1).json();
    assert_eq!(
        json["lost_targets"],
        json!([{"target": "gfx942", "whole": false, "remaining": [], "kernels": ["b"], "binaries": []}])
    );
}

#[test]
fn filters_and_launch_options_apply_to_both_sides() {
    let folder = TempDir::new().unwrap();
    let recorded = put(&folder, "recorded", "");
    isa_info(&["baseline", "library.so", "--workgroup-size", "64", "-o", &recorded]).exits(0);
    for (options, expected) in [
        (&["--jobs", "1"][..], "8 kernels: 8 unchanged"),
        (&["--target", "gfx90a"], "4 kernels: 4 unchanged"),
        (&["--kernel", "transpose<*>"], "4 kernels: 4 unchanged"),
        (&["--workgroup-size", "128", "--dynamic-lds", "30k"], "8 kernels: 8 unchanged"),
    ] {
        isa_info(&[&["diff", &recorded, "library.so", "--fail-on-regression"], options].concat())
            .exits(0)
            .prints(expected);
    }
    diff(&[&["gfx90a k"], &["gfx90a k lds=8192"]], &[]).exits(0);
    diff(&[&["gfx90a k"], &["gfx90a k lds=8192"]], &["--workgroup-size", "64"]).exits(1);
    // The filter leaves the new build no kernel, and yet it has the target.
    isa_info(&["diff", &recorded, BEFORE, "-k", "saxpy", "--fail-on-regression"])
        .exits(0)
        .prints("2 removed");
    let piped =
        Run::of(command().args(["diff", "-", "library.so"]).stdin(File::open(recorded).unwrap()));
    piped.exits(0).prints("8 unchanged");
}

#[test]
fn nothing_to_compare_never_passes() {
    isa_info(&["diff", BEFORE, "host-only.o", "--fail-on-regression"]).exits(3).says("host-only.o");
    isa_info(&["diff", BEFORE, AFTER, "--target", "gfx942"]).exits(3);
    diff(&[&["gfx90a k"], &["gfx90a k"]], &["--kernel", "other"]).exits(3).says("matches other");
    isa_info(&["diff", BEFORE, "missing.so"]).exits(2).says("missing.so");
    isa_info(&["diff", BEFORE]).exits(2);
}

#[test]
fn likely_renames_are_marked() {
    let old = [
        "gfx90a known spills=40",
        "gfx90a _Z1fPf code=1",
        "gfx90a _Z4tileILi8EEvv code=2",
        "gfx90a gone code=3",
    ];
    let new = [
        "gfx90a moved spills=40",
        "gfx90a _Z1fPd code=4",
        "gfx90a _Z4tileILi16EEvv code=5",
        "gfx90a fresh spills=189",
    ];
    let json = diff(&[&old, &new], &["-f", "json"]).exits(0).json();
    let added = json["added"].as_array().unwrap().iter();
    let added: Vec<_> = added.map(|added| json!([added["name"], added["renamed_from"]])).collect();
    let expected = json!([
        ["_Z1fPd", "_Z1fPf"],
        ["_Z4tileILi16EEvv", "_Z4tileILi8EEvv"],
        ["fresh", null],
        ["moved", "known"]
    ]);
    assert_eq!(json!(added), expected);
    assert_eq!(json["removed"].as_array().unwrap().len(), 4);
    diff(&[&old, &new], &[])
        .prints("likely was known")
        .prints("likely was f(float*)")
        .prints("VGPR spills 189");
    let worse = diff(&[&["gfx90a _Z1fPf"], &["gfx90a _Z1fPd spills=1"]], &[]);
    worse.exits(0).prints("Worse under a new name, which is not counted: 1 kernel");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn repeated_names_pair_whatever_their_order(
        (old, mut new) in prop::collection::vec("gfx90a(:xnack[+-])? [ab] spills=[0-2] code=[1-2]", 1..30)
            .prop_flat_map(|old| (Just(old.clone()), Just(old).prop_shuffle()))
    ) {
        let (before, same) = (build(&old), build(&new));
        let distinct = |lines: &[String]| BTreeSet::from_iter(lines).len();
        prop_assert_eq!(compare(&before, &same).unchanged, distinct(&old));
        new[0] += " scratch=4";
        let after = build(&new);
        let comparison = compare(&before, &after);
        prop_assert_eq!((comparison.changes.len(), comparison.unchanged), (1, distinct(&new) - 1));
        prop_assert_eq!(comparison.changes[0].deltas.len(), 1);
        prop_assert_eq!(comparison.changes[0].before().unwrap().record().code_bytes, after.entries[0].record().code_bytes);
    }
}

#[test]
fn a_sweep_has_a_column_for_each_build() {
    let tile =
        |size: u32| format!("gfx90a _Z4tileIfLi{size}EEvv lds={} bound=256", size * size * 4);
    let [a, b, c] = [16, 64, 128].map(tile);
    let builds: [&[&str]; 3] = [
        &[&a, "gfx90a k", "gfx90a gap code=1"],
        &[&b, "gfx90a k"],
        &[&c, "gfx90a k", "gfx90a gap code=1"],
    ];
    // Of 64 KiB, groups of four waves get 16 KiB four times and 64 KiB once, over four SIMDs.
    diff(&builds, &["-f", "markdown"])
        .prints("| target | figure | `b0` | `b1` | `b2` |")
        .prints("| name | `16` | `64` | `128` |")
        .prints("| gfx90a | waves | 8 | **! 4** | **! 1** |")
        .prints("| gfx90a | waves | 8 | - | 8 |")
        .prints("2 changed, 1 unchanged");
    let json = isa_info(&["diff", BEFORE, AFTER, BEFORE, "--fail-on-regression", "-f", "json"])
        .exits(1)
        .json();
    let waves: Vec<_> = (0..3).map(|build| &json["sweep"][0][build]["waves_per_simd"]).collect();
    assert_eq!(waves, [5, 3, 5]);
}

#[cfg(unix)]
#[test]
fn a_terminal_and_markdown_say_what_they_hide() {
    let folder = TempDir::new().unwrap();
    for spills in ["0", "1"] {
        let kernels: Vec<_> = (0..150).map(|n| format!("gfx90a k{n} spills={spills}")).collect();
        put(&folder, spills, baseline(&kernels));
    }
    for (format, shown) in [("human", 40), ("markdown", 100)] {
        let text = |more: &[&str]| {
            let line = ["diff", "0", "1", "-f", format];
            crate::support::on_terminal(command().current_dir(&folder).args(line).args(more), 80)
        };
        assert_eq!(text(&[]).matches("0 -> 1").count(), shown);
        assert!(text(&[]).contains(&format!("{} rows hidden", 150 - shown)));
        assert_eq!(text(&["--all"]).matches("0 -> 1").count(), 150);
    }
}

#[test]
fn a_guessed_rename_excuses_no_loss() {
    let tile = |size| format!("_Z4tileILi{size}EEvv");
    for (old, new) in [("a".into(), "b".into()), (tile(8), tile(16))] {
        let [kept, lost, added] = [("gfx90a", &old), ("gfx1100", &old), ("gfx1100", &new)]
            .map(|(target, name)| format!("{target} {name}"));
        diff(&[&[&kept, &lost], &[&kept, &added]], &[]).exits(1).prints("1 lost, 1 added");
    }
}

#[test]
fn the_report_and_diff_word_a_change_alike() {
    let folder = TempDir::new().unwrap();
    let line =
        isa_info(&["baseline", "generic.co", "-o", "-"]).stdout.lines().nth(5).unwrap().to_owned();
    let line = line.replace("wgp=1", "wgp=0").replace(" required=128", "");
    let old = put(&folder, "old", baseline_of([line]));
    for command in [
        &["diff", &old, "generic.co"][..],
        &["report", "generic.co", "--baseline", &old, "-o", "-"],
    ] {
        isa_info(command).exits(0).prints("now in WGP mode").prints("required size none -> 128");
    }
}

#[test]
fn names_stay_text() {
    let builds: [&[_]; 2] = [&["gfx90a k"], &["gfx90a k", "gfx90a `|<b>%1B%0A"]];
    diff(&builds, &[]).prints(r"`|<b>\u{1b}\n");
    diff(&builds, &["-f", "markdown"]).prints(r"| `` `\|<b>\u{1b}\n `` |");
}

#[test]
fn triton_configurations_pair_by_their_launch_before_their_registers() {
    let config = |vgprs: u32, shared: u32| {
        format!("gfx942 matmul vgprs={vgprs} valloc=56 shared={shared} warps=4 warp-size=64")
    };
    // The registers change places in order, and neither configuration loses a wave.
    let old = build(&[config(41, 65536), config(45, 1024)]);
    let new = build(&[config(49, 65536), config(46, 1024)]);
    assert!(!compare(&old, &new).has_regression());
}

#[test]
fn a_build_that_is_not_whole_is_no_snapshot() {
    let read = |names: &[&str]| {
        let paths = names.iter().map(|name| crate::support::fixtures().join(name));
        Snapshot::read(&isa_info::Request::new(), paths).unwrap_err().to_string()
    };
    assert!(read(&["typo.baseline"]).contains("typo.baseline"));
    assert!(read(&["v6.co", "absent.so"]).contains("absent.so"));
    assert!(read(&["host-only.o"]).contains("no machine code"));
}
