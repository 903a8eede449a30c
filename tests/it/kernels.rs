//! The `kernels` command's formats, filters and manners.

use std::io::Read;
use std::process::Stdio;

use isa_info::scan::Scanner;
use serde_json::Value;

use crate::build::{fixture, folder, gzip, kpack, patched, replaced, tar, zip};
use crate::support::{Run, command, isa_info, isa_info_in, rows};

fn names(arguments: &[&str]) -> Vec<String> {
    let json = isa_info(&[arguments, &["--format", "json"]].concat()).exits(0).json();
    let names = rows(&json["kernels"], &["name"]);
    names.iter().map(|name| isa_info::code_object::demangle(name).name().into()).collect()
}

#[test]
fn json_lines_and_csv_carry_the_records_of_the_json() {
    let mut unknown = patched(fixture("v6.co"), 48, &[0xfe]);
    unknown = replaced(unknown, b"scale", b"a\"b\\,");
    let plain =
        ["library.so", "gnu.a", "triton.hsaco", "triton.json"].map(|name| (name, fixture(name)));
    let mut files: Vec<_> = plain.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
    files.push(("unknown.co", &unknown));
    let tree = folder(&files);
    // Above the bound of most, which gives them a launch error.
    let run = |format| {
        let path = tree.path().to_str().unwrap();
        isa_info(&[path, "--workgroup-size", "512", "--format", format]).exits(0)
    };
    let json = run("json").json();
    assert_eq!(json["schema_version"], 1);
    let records = json["kernels"].as_array().unwrap();
    assert_eq!(records.len(), 8 + 2 + 1 + 1);
    assert!(records.iter().any(|record| record["launch_error"].is_string()));
    let lines: Vec<Value> =
        run("jsonl").stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(&lines, records);

    let launch = isa_info::scan::LaunchOptions::default().workgroup_size(512);
    let scanned: Vec<_> = Scanner::new().scan([tree.path()]).records(&launch).collect();
    assert_eq!(serde_json::to_value(scanned).unwrap(), json["kernels"]);

    let text = run("csv").stdout;
    let table: Vec<std::collections::BTreeMap<String, String>> =
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            items.iter().map(|item| item.as_str().unwrap()).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    };
    let expected = records.iter().map(|record| {
        record.as_object().unwrap().iter().map(|(key, value)| (key.clone(), cell(value))).collect()
    });
    assert_eq!(table, expected.collect::<Vec<_>>());
}

#[test]
fn json_is_whole_and_tells_of_errors_even_without_kernels() {
    let json = isa_info(&["kernels", "nothing.so", "scale.ll", "--format", "json"]).exits(2).json();
    assert_eq!(json["kernels"], serde_json::json!([]));
    assert_eq!(rows(&json["errors"], &["file"]), ["nothing.so"]);
    assert_eq!(rows(&json["unexamined"], &["message"]), ["LLVM IR for gfx942"]);
}

#[test]
fn a_bare_target_keeps_every_setting() {
    let targets = |filter| {
        rows(
            &isa_info(&["xnack.hipfb", "-t", filter, "-f", "json"]).exits(0).json()["kernels"],
            &["target"],
        )
    };
    assert_eq!(targets("MI210"), ["gfx90a:xnack+", "gfx90a:xnack-"]);
    assert_eq!(targets("gfx908;gfx90a:xnack+"), ["gfx908:xnack-", "gfx90a:xnack+"]);
}

#[test]
fn a_filter_that_matches_nothing_says_what_there_is() {
    isa_info(&["library.so", "--target", "gfx942"]).exits(3).says("there is gfx90a, gfx1100");
    isa_info(&["library.so", "--kernel", "gemm"])
        .exits(3)
        .says("no kernel in library.so matches gemm");
    isa_info(&["library.so", "--spills"]).exits(3).says("none of 8 kernels");
    isa_info(&["library.so", "--target", "gfx90z"]).exits(2).says("did you mean");
}

#[test]
fn kernels_sort_and_filter() {
    let on_gfx90a =
        |options: &[&str]| names(&[&["library.so", "--target", "gfx90a"], options].concat());
    assert_eq!(
        on_gfx90a(&["--sort", "waves", "--limit", "2"]),
        ["transpose<double, 64>", "heat::stencil"]
    );
    assert_eq!(on_gfx90a(&["--sort", "VGPRs", "--limit", "1"]), ["heat::stencil"]);
    assert_eq!(
        on_gfx90a(&["--sort", "name", "--reverse", "--limit", "1"]),
        ["transpose<float, 16>"]
    );
    assert_eq!(on_gfx90a(&["--max-waves", "2"]), ["transpose<double, 64>"]);
    assert_eq!(on_gfx90a(&["--limiter", "lds"]), ["transpose<double, 64>"]);
    assert_eq!(
        on_gfx90a(&["--kernel", "saxpy", "--kernel", "heat::*"]),
        ["saxpy", "heat::stencil"]
    );
    assert_eq!(names(&["troubled.hipfb", "--spills"]), ["spills"]);
}

#[test]
fn an_existing_path_wins_over_a_name() {
    isa_info_in(folder(&[("gfx908", &fixture("v6.co"))]), &["gfx908"]).exits(0).prints("scale");
    isa_info(&["--format", "json", "v6.co"]).exits(0).prints("scale");
    isa_info(&["--all", "v6.co"]).exits(0).prints("scale");
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_a_summary_and_a_pipe_gets_everything() {
    let many = [fixture("plain.hipfb").repeat(1000), fixture("troubled.hipfb")].concat();
    let tree = folder(&[("many", &many)]);
    let text = crate::support::on_terminal(command().current_dir(&tree).arg("many"), 100);
    assert!(
        text.starts_with("6,004 kernels for 3 targets") && text.contains("6,001 rows hidden"),
        "{text}"
    );
    assert!(text.find("spills").unwrap() < text.find("transpose<double, 64>").unwrap(), "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    let piped = isa_info_in(&tree, &["many"]).exits(0).stdout;
    assert_eq!(piped.lines().filter(|line| line.starts_with("gfx")).count(), 6004);
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    let has_colour = |run: Run| run.exits(0).stdout.contains('\x1b');
    assert!(!has_colour(isa_info(&["v6.co"])));
    assert!(has_colour(isa_info(&["v6.co", "--color", "always"])));
    assert!(has_colour(Run::of(command().arg("v6.co").env("CLICOLOR_FORCE", "1"))));
    assert!(!has_colour(Run::of(
        command().arg("v6.co").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")
    )));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let tree = folder(&[("many", &fixture("plain.hipfb").repeat(500))]);
    for arguments in [
        ["kernels", "human"],
        ["kernels", "csv"],
        ["kernels", "json"],
        ["inspect", "human"],
        ["inspect", "json"],
    ] {
        let mut command = command();
        command.current_dir(&tree).args([arguments[0], "many", "--format", arguments[1]]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(0), ""),
            "{arguments:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    Run::of(command().arg("v6.co").stdout(std::fs::File::create("/dev/full").unwrap()))
        .exits(2)
        .says("No space left");
    isa_info(&["v6.co", "--plot", "/dev/full"]).exits(2).says("cannot write /dev/full");
}

#[test]
fn a_name_stays_text() {
    let tree = folder(&[("k.co", &replaced(fixture("v6.co"), b"scale", b"=\x1b[2\n"))]);
    for arguments in
        [&["k.co"][..], &["k.co", "--explain"], &["k.co", "--format", "csv"], &["inspect", "k.co"]]
    {
        let run = isa_info_in(&tree, arguments).exits(0).prints("=\\u{1b}[2\\n");
        assert!(!run.stdout.contains('\x1b'));
    }
    isa_info_in(&tree, &["k.co", "--format", "csv"]).prints(",'=");
    assert_eq!(
        isa_info_in(&tree, &["k.co", "--format", "json"]).json()["kernels"][0]["name"],
        "=\x1b[2\n"
    );
}

#[test]
fn a_real_kernel_is_explained_and_plotted() {
    // 512 registers give 6 waves 80 each, and the kernel has 84.
    isa_info(&["stencil.o", "--target", "gfx90a", "--explain"])
        .exits(0)
        .prints("4 fewer VGPRs give 6 waves");
    let tree = folder(&[]);
    let plot = tree.path().join("plot.svg");
    isa_info(&["stencil.o", "--plot", plot.to_str().unwrap()])
        .exits(2)
        .says("2 kernels are selected");
    isa_info(&["stencil.o", "--target", "gfx90a", "--plot", plot.to_str().unwrap()]).exits(0);
    assert!(std::fs::read_to_string(plot).unwrap().contains("heat::stencil on gfx90a"));
}

#[test]
fn a_compressed_member_is_named() {
    let object = fixture("v6.co");
    let wheel = zip(&[
        ("lib/k.kpack", &kpack(&[("k.so", "gfx90a", &object)], true)),
        ("inner.zip", &zip(&[("k.co", &object)])),
    ]);
    let tree = folder(&[("a.whl", &wheel), ("b.tar", &tar(&[("k.co.gz", &gzip(&object))]))]);
    let json = isa_info_in(&tree, &["a.whl", "b.tar", "-f", "json"]).exits(0).json();
    assert_eq!(rows(&json["kernels"], &["member"]), ["lib/k.kpack", "inner.zip > k.co", "k.co.gz"]);
}
