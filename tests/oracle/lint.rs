//! `lint` on real libraries, and its SARIF against the published schema.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use isa_info::scan::Scanner;

use crate::support::{Run, command, isa_info, rows};
use crate::{corpus, under};

#[test]
fn rocrand_has_no_findings() {
    let run = Run::of(command().arg("lint").arg(corpus("rocrand"))).exits(0).says("no findings");
    assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 1));
}

#[test]
fn rocsparse_gives_each_cause_once_and_passes_its_own_baseline() {
    let library = corpus("rocsparse");
    let lint = |options: &[&str]| Run::of(command().arg("lint").arg(&library).args(options));
    let json = lint(&["-f", "json", "--require-target", "gfx90a;gfx942"]).exits(1).json();
    let findings = rows(&json["findings"], &["rule", "target", "kernel"]);
    let of = |rule| findings.iter().filter(move |row: &&String| row.starts_with(rule)).cloned();
    assert_eq!(Vec::from_iter(of("missing-target")), ["missing-target gfx942 null"]);

    let inventory = Scanner::new().scan([&library]);
    let launch = Default::default();
    let records = inventory.records(&launch).filter(|r| r.vgpr_spills > Some(0));
    let spillers: BTreeSet<_> =
        records.map(|r| format!("vgpr-spill {} {}", r.target_label(), r.name)).collect();
    assert!(!spillers.is_empty());
    assert_eq!(of("vgpr-spill").count(), spillers.len());
    assert_eq!(BTreeSet::from_iter(of("vgpr-spill")), spillers);

    let folder = tempfile::tempdir().unwrap();
    let baseline = folder.path().join("baseline");
    Run::of(command().arg("baseline").arg(&library).arg("-o").arg(&baseline)).exits(0);
    lint(&["--deny", "all", "--baseline", baseline.to_str().unwrap()]).exits(0);
}

/// Needs `check-jsonschema` on `PATH`, and the folder that holds SARIF 2.1.0's `schema.json`.
#[test]
fn sarif_is_valid_against_its_schema() {
    let folder = tempfile::tempdir().unwrap();
    let mut check = Command::new("check-jsonschema");
    // One of the schema's own patterns has a stray bracket, which the Unicode mode refuses.
    check.args(["--regex-variant", "nonunicode"]);
    check.arg("--schemafile").arg(under("ISA_INFO_SARIF_SCHEMA", "schema.json"));
    let absolute = corpus("aiter");
    let cases: [&[&str]; 4] = [
        &["library.so"],
        &["host-only.o"],
        &["troubled.hipfb", "spirv.o", "absent", "-W", "all", "--require-target", "gfx942"],
        &[absolute.to_str().unwrap(), "--rocm", "4.0"],
    ];
    for (index, case) in cases.into_iter().enumerate() {
        let path = folder.path().join(format!("{index}.json"));
        fs::write(&path, isa_info(&[&["lint", "-f", "sarif"], case].concat()).stdout).unwrap();
        check.arg(path);
    }
    Run::of(&mut check).exits(0).prints("ok");
}
