//! Accepting a change from inside a build.

use crate::tree::Weight::{Heavy, Lean};
use crate::tree::{BOTH, Tree, library};

const HOW: &str = "ISA_INFO_ACCEPT=1";

#[test]
fn the_first_baseline_and_a_change_are_accepted() {
    for accept in [
        "ISA_INFO_ACCEPT=1 lint libk.so",
        "ISA_INFO_ACCEPT=True lint libk.so",
        "lint libk.so --accept",
    ] {
        let tree = Tree::new();
        tree.put("isa-info.toml", "baseline = 'gpu/base'")
            .put("libk.so", library(&[("k", Lean)], BOTH));
        tree.run("lint libk.so").exits(2).says(HOW);
        tree.run(accept).exits(0).says("2 added");
        tree.put("libk.so", library(&[("k", Heavy)], BOTH));
        tree.run("ISA_INFO_ACCEPT=0 lint libk.so").exits(1);
        tree.run(accept).exits(0).says("changed: `heat::k______` on gfx90a: waves 5 -> 3");
        tree.run("lint libk.so").exits(0);
    }
}

#[test]
fn every_output_says_how_to_accept_once() {
    let tree = Tree::new();
    tree.put("libk.so", library(&[("k", Lean)], BOTH)).run("baseline libk.so").exits(0);
    tree.put("libk.so", library(&[("k", Heavy)], BOTH));
    let lines = |text: &str| text.lines().filter(|line| line.contains(HOW)).count();
    let human = tree.run("lint libk.so").exits(1).prints("is worse than its baseline\n");
    assert_eq!(lines(&(human.stdout + &human.stderr)), 1);
    for format in ["markdown", "github"] {
        assert_eq!(lines(&tree.run(&format!("lint libk.so -f {format}")).stdout), 1, "{format}");
    }
    tree.run("diff base libk.so --fail-on-regression").exits(1).says(HOW);
    tree.run("diff base libk.so --fail-on-regression -f markdown").prints(HOW);
    tree.run("report libk.so -o -").prints(HOW);
    let json = tree.run("lint libk.so -f json").json();
    let sarif = tree.run("lint libk.so -f sarif").json();
    let texts = [
        &json["how_to_accept"],
        &json["findings"][0]["help"],
        &sarif["runs"][0]["results"][0]["message"]["text"],
    ];
    assert!(texts.iter().all(|text| text.as_str().unwrap().contains(HOW)), "{texts:?}");
}

#[test]
fn what_no_baseline_excuses_still_fails_and_records_nothing() {
    let tree = Tree::new();
    tree.put("libk.so", library(&[("k", Lean)], BOTH)).run("baseline libk.so").exits(0);
    let recorded = tree.text("base");
    tree.put("libk.so", library(&[("k", Heavy)], &["gfx90a"]));
    for (options, code) in [
        ("--min-waves 4", 1),
        ("--require-target gfx1100", 1),
        ("absent.so", 2),
        ("--workgroup-size 512", 1),
    ] {
        let run = tree
            .run(&format!("{HOW} lint libk.so {options}"))
            .exits(code)
            .says("nothing was recorded");
        assert!(!(run.stdout + &run.stderr).contains("to accept"));
        assert_eq!(tree.text("base"), recorded);
    }
    tree.run(&format!("{HOW} report libk.so -o -")).exits(0);
    tree.put("base", "notes").run("lint libk.so --accept").exits(2).says("was not replaced");
    assert_eq!(tree.text("base"), "notes");
}

#[test]
fn a_budget_and_the_baseline_are_told_apart() {
    let tree = Tree::new();
    tree.put("libk.so", library(&[("k", Lean)], BOTH)).run("baseline libk.so").exits(0);
    let run = tree
        .run("lint libk.so --min-waves 6")
        .exits(1)
        .prints("misses its budget\n")
        .prints("of 6 waves");
    assert!(!run.stderr.contains(HOW));
    tree.put("libk.so", library(&[("k", Heavy)], &["gfx90a"]));
    tree.run("lint libk.so --min-waves 6 -t gfx90a")
        .prints("is worse than its baseline, and misses its budget");
    // Its 10 waves on gfx1100 are within the budget.
    tree.put("libk.so", library(&[("k", Heavy)], BOTH))
        .run("lint libk.so --min-waves 6")
        .prints("is worse than its baseline, and misses its budget");
}

#[test]
fn without_a_baseline_only_the_option_is_an_error() {
    let tree = Tree::new();
    tree.put("libk.so", library(&[("k", Lean)], BOTH));
    tree.run("lint libk.so --no-config --accept").exits(2).says("--baseline");
    tree.run(&format!("{HOW} lint libk.so --no-config")).exits(0).says("no baseline");
    tree.run("ISA_INFO_ACCEPT=perhaps lint libk.so").exits(2).says("set it to 1 or 0");
}

#[test]
fn a_parallel_build_loses_no_update() {
    let tree = Tree::new();
    let names: Vec<_> = (0..12).map(|number| format!("k{number}")).collect();
    for name in &names {
        tree.put(&format!("lib{name}.so"), library(&[(name, Lean)], BOTH));
    }
    std::thread::scope(|scope| {
        for name in &names {
            let tree = &tree;
            scope.spawn(move || tree.run(&format!("{HOW} lint lib{name}.so")).exits(0));
        }
    });
    assert_eq!(tree.text("base"), tree.run("baseline . -o -").stdout);
}

#[test]
fn a_shared_config_warns_only_of_patterns_that_no_binary_has() {
    let tree = Tree::new();
    let budget = |kernel| format!("[[budget]]\nkernel = '{kernel}'\nmin-waves = 1\n");
    let config = budget("heat::a*") + &budget("heat::b*") + &budget("typo");
    tree.put("plain.toml", &config).put("isa-info.toml", format!("baseline = 'base'\n{config}"));
    tree.put("build/liba.so", library(&[("a", Lean)], BOTH))
        .put("build/libb.so", library(&[("b", Lean)], BOTH));
    let warnings = |line| {
        Vec::from_iter(
            tree.run(line)
                .exits(0)
                .stderr
                .lines()
                .filter(|it| it.starts_with("warning"))
                .map(String::from),
        )
    };
    assert!(warnings("lint build/liba.so --config plain.toml").is_empty());
    tree.run("lint build/liba.so --config plain.toml").says("2 patterns of the config unused here");
    assert_eq!(
        warnings("lint build --config plain.toml"),
        ["warning: plain.toml:7: `typo` matches no kernel"]
    );
    assert!(
        warnings("lint build/liba.so --accept").is_empty()
            && warnings("lint build/libb.so --accept").is_empty()
    );
    assert_eq!(
        warnings("lint build/liba.so"),
        ["warning: isa-info.toml:8: `typo` matches no kernel"]
    );
}
