//! The `show` and `list` commands.

use serde_json::json;

use crate::support::{Run, isa_info};

fn run(line: &str) -> Run {
    isa_info(&line.split(' ').collect::<Vec<_>>())
}

/// The names in the JSON of a command.
fn names(line: &str) -> String {
    let output = run(&format!("{line} --format json")).json();
    let processors = output["processors"].as_array().unwrap();
    crate::support::words(processors.iter().map(|p| p["name"].as_str().unwrap()))
}

/// The lines of the output, with single spaces between their words.
fn rows(line: &str) -> Vec<String> {
    let squeeze = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    run(line).exits(0).stdout.lines().map(squeeze).collect()
}

#[track_caller]
fn assert_rows(line: &str, expected: &[&str]) {
    let rows = rows(line);
    for row in expected {
        assert!(rows.contains(&row.to_string()), "no {row:?} in {rows:#?}");
    }
}

#[test]
fn a_bare_name_prints_the_limits_and_the_steps() {
    assert_rows(
        "gfx908",
        &[
            "LDS 64 KiB per CU, at most 64 KiB per work-group",
            "SGPRs 800 102 16",
            "VGPRs, wave64 256 256 4",
            "VGPRs up to 24 28 32 36 40 48 64 84 128 256",
            "Waves per SIMD 10 9 8 7 6 5 4 3 2 1",
            "Instinct MI100 120 32 GiB 1,228 GB/s",
        ],
    );
    assert_rows("gfx1030", &["VGPRs, wave32 1024 256 16", "VGPRs, wave64 512 256 8"]);
    assert_rows("gfx12-generic", &["Runs on gfx1200 gfx1201"]);
}

#[test]
fn json_has_the_documented_fields() {
    let output = run("show gfx1100 --format json").exits(0).json();
    assert_eq!(output["schema_version"], 1);
    for (field, expected) in [
        ("/elf_machine", json!(0x41)),
        ("/xnack", json!(false)),
        ("/sramecc", json!(false)),
        ("/wave_sizes", json!([32, 64])),
        ("/max_waves_per_simd", json!(16)),
        ("/max_workgroup_size", json!(1024)),
        ("/lds/bytes_per_cu", json!(65536)),
        ("/lds/banks", json!(32)),
        ("/sgprs/total", json!(null)),
        ("/vgprs/wave32/total", json!(1536)),
        ("/vgprs/wave64/granule", json!(12)),
        ("/vgpr_steps/0/steps/0", json!({"up_to": 96, "waves_per_simd": 16})),
        ("/product", json!(null)),
    ] {
        assert_eq!(output["processors"][0].pointer(field), Some(&expected), "{field}");
    }
}

#[test]
fn driver_versions_name_the_right_processors() {
    assert_eq!(names("show 90010 90402"), "gfx90a gfx942");
}

#[test]
fn products_need_no_quotes() {
    run("RX 7900 XTX").exits(0).prints("Radeon RX 7900 XTX, 96 CUs (48 WGPs), 24 GiB");
    run("show MI250X").prints("2 x 110 CUs");
    assert_eq!(
        names("show gfx908 RX 7900 XTX AMD Instinct MI300X Radeon VII"),
        "gfx908 gfx1100 gfx942 gfx906"
    );
    assert_eq!(names("show gfx90a:xnack- gfx942, gfx950"), "gfx90a gfx942 gfx950");
    run("show RX 7900 XTZ").exits(2).says("\"RX 7900 XTZ\"").says("RX 7900 XTX");
    run("show Radeon 840M").exits(2).says("gfx1152").says("gfx1153");
}

#[test]
fn a_bad_name_does_not_hide_the_others() {
    run("show gfx9010 gfx908").exits(2).says("did you mean gfx90a?").prints("CDNA1");
}

#[test]
fn differences_are_marked() {
    assert_rows(
        "show gfx942 gfx950",
        &["* LDS per CU 64 KiB 160 KiB", "SIMDs per CU 4 4", "VGPRs for 8 waves 64 64"],
    );
}

#[test]
fn source_only_rows_say_so() {
    for line in ["show gfx1310", "show gfx1310 gfx1200", "list --family gfx13"] {
        run(line).prints("source code alone");
    }
    assert!(!run("show gfx1200").stdout.contains("source code"));
}

#[test]
fn a_target_family_prints_its_expansion() {
    run("gfx120X-all").exits(0).says("gfx120X-all stands for gfx1200 gfx1201").prints("gfx1201");
}

#[test]
fn list_filters_by_family_and_feature() {
    assert_eq!(names("list").split(' ').count(), isa_info::isa::processors().len());
    assert_eq!(names("list --family cdna1,CDNA-2"), "gfx908 gfx90a");
    assert_eq!(names("list --family cdna"), names("list --feature MFMA"));
    assert_eq!(names("list --family rdna3 --feature generic,wmma"), "gfx11-generic");
    assert_eq!(names("list --family gfx6"), "gfx600 gfx601 gfx602");
    assert_eq!(names("list --family gfx120X-all"), "gfx1200 gfx1201");
    run("list --family rdna --feature mfma").exits(3).says("no processor matches");
    run("list --family cdna9").exits(3).says("CDNA4");
    run("list --feature tensor").exits(2).says("wmma");
}

#[test]
fn list_writes_csv() {
    let output = run("list --family cdna4 --format csv").exits(0).stdout;
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(output.as_bytes()).deserialize().map(Result::unwrap).collect();
    let cells = ["name", "lds_bytes_per_cu", "vgprs_wave32_total"].map(|column| &rows[0][column]);
    assert_eq!((rows.len(), cells.map(String::as_str)), (1, ["gfx950", "163840", ""]));
}

#[cfg(unix)]
#[test]
fn a_narrow_terminal_gets_no_longer_line() {
    let show = |name: &str| {
        crate::support::on_terminal(crate::support::command().args(["show", name]), 80)
    };
    let (mut text, gpus) = (show("dgpu-all"), isa_info::gpus("dgpu-all").unwrap());
    text.extend(isa_info::isa::processors().iter().map(|processor| show(processor.name)));
    assert_eq!(text.lines().find(|line| line.chars().count() > 80), None);
    assert!(gpus.iter().all(|gpu| text.contains(gpu.target.processor.name)));
}
