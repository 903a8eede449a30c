//! The two models against LLVM and published figures, and the `occupancy` command.

use std::path::Path;

use isa_info::cli::frontend::{parse_bytes, parse_extent};
use isa_info::isa::WaveSize;
use isa_info::occupancy::{Launch, Limiter, Occupancy};
use serde::Deserialize;
use serde_json::json;

use crate::support::{Run, isa_info};

/// A row of either file in tests/data.
#[derive(Debug, Deserialize)]
struct Case {
    processor: String,
    wave_size: WaveSize,
    wgp_mode: u8,
    vgprs: u32,
    agprs: u32,
    sgprs: u32,
    lds_bytes: u32,
    #[serde(alias = "max_workgroup")]
    workgroup_size: u32,
    min_workgroup: Option<u32>,
    llvm_waves_per_simd: Option<u32>,
    workgroups: Option<u32>,
    waves_per_simd: Option<u32>,
    limiters: Option<String>,
}

fn evaluated(file: &str) -> Vec<(Case, Occupancy)> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(file);
    let evaluate = |case: Case| {
        let launch = Launch::new()
            .wave_size(case.wave_size)
            .cu_mode(case.wgp_mode == 0)
            .vgprs(case.vgprs)
            .agprs(case.agprs)
            .sgprs(case.sgprs)
            .lds_bytes(case.lds_bytes)
            .workgroup_size(case.workgroup_size)
            .compiled_for(case.min_workgroup.unwrap_or(1)..=case.workgroup_size);
        let occupancy = launch.on(isa_info::processor(&case.processor).unwrap()).unwrap();
        (case, occupancy)
    };
    csv::Reader::from_path(path).unwrap().deserialize().map(|row| evaluate(row.unwrap())).collect()
}

fn occupancy(arguments: &str) -> Run {
    isa_info(&["occupancy"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

#[test]
fn llvm_figure_matches_every_kernel_that_llc_compiled() {
    let cases = evaluated("llvm22-sweep.csv");
    assert_eq!(cases.len(), 8003);
    for (case, occupancy) in cases {
        assert_eq!(occupancy.llvm_waves_per_simd(), case.llvm_waves_per_simd, "{case:?}");
    }
}

#[test]
fn launch_model_matches_every_published_case() {
    let cases = evaluated("published-cases.csv");
    assert_eq!(cases.len(), 32);
    for (case, occupancy) in cases {
        assert_eq!(Some(occupancy.workgroups()), case.workgroups, "{case:?}");
        assert_eq!(Some(occupancy.waves_per_simd()), case.waves_per_simd, "{case:?}");
        for limiter in case.limiters.iter().flat_map(|names| names.split(' ')) {
            assert!(occupancy.limiters().contains(limiter.parse::<Limiter>().unwrap()), "{case:?}");
        }
    }
}

#[test]
fn llvm_figure_is_unknown_where_llc_22_lacks_the_processor() {
    let result = occupancy("gfx1310 --vgprs 32 --format json").exits(0).json();
    assert_eq!(result["llvm_waves_per_simd"], json!(null));
    occupancy("gfx1310 --vgprs 32").prints("unverified");
}

#[test]
fn one_step_doubles_the_waves() {
    occupancy("gfx906 --vgprs 156 --workgroup-size 256")
        .exits(0)
        .prints("1 of 10 waves per SIMD (10%), limited by VGPRs")
        .prints("28 fewer VGPRs give 2 waves (at most 128 VGPRs)");
    let result = occupancy("gfx906 --vgprs 156 --format json").json();
    assert_eq!(result["schema_version"], 1);
    assert_eq!(result["assumed"], json!(["workgroup_size", "sgprs"]));
    assert_eq!(result["limiters"], json!(["vgprs"]));
    assert_eq!(result["next_step"]["vgprs"], 128);
    assert_eq!(result["headroom"]["vgprs"], 256);
    assert_eq!(occupancy("gfx906 --vgprs 125 --format json").json()["waves_per_simd"], 2);
}

#[test]
fn agprs_share_the_file_on_cdna3() {
    occupancy("gfx942 --vgprs 5 --agprs 128 --workgroup-size 16x16")
        .exits(0)
        .prints("3 of 8 waves per SIMD (37.5%)")
        .prints("136 (5 + 128 AGPRs)");
}

#[test]
fn a_wgp_pools_lds_but_a_group_gets_half() {
    let result = occupancy("gfx1151 --lds 32k --workgroup-size 128 --format json").exits(0).json();
    assert_eq!((&result["workgroups"], &result["waves_per_simd"]), (&json!(4), &json!(4)));
    assert_eq!(result["vgprs"], json!(null));
    for arguments in ["gfx1103 --lds 90000", "gfx1103 --lds 50000 --dynamic-lds 40000 --cu-mode"] {
        occupancy(arguments)
            .exits(1)
            .prints("90000 bytes of LDS exceed the 65536")
            .prints("use at most 64 KiB of LDS");
    }
}

#[test]
fn a_launch_above_the_bound_names_both_figures_and_the_fix() {
    occupancy("gfx90a --vgprs 32 --max-workgroup-size 256 --workgroup-size 512")
        .exits(1)
        .prints("512 work-items exceed the kernel's bound of 256")
        .prints("raise __launch_bounds__ or --gpu-max-threads-per-block to 512");
    occupancy("gfx90a --lds 1 --max-workgroup-size 256 --workgroup-size 4294967295 --chart")
        .exits(1);
}

#[test]
fn a_group_with_too_many_registers_gets_both_ways_out() {
    occupancy("gfx90a --vgprs 240 --workgroup-size 1024")
        .exits(1)
        .prints("launch at most 512 work-items, or use at most 128 VGPRs");
}

#[test]
fn budget_comes_with_the_code_to_write() {
    occupancy("gfx942 --waves 4")
        .exits(0)
        .prints("at most 128 VGPRs, 108 SGPRs and 16 KiB of LDS")
        .prints("__launch_bounds__(256, 4)")
        .prints("amdgpu_waves_per_eu(4)");
    // Groups of 16 waves come four to a SIMD, so 5 waves need room for 8.
    occupancy("gfx942 --waves 5 --workgroup-size 1024").prints("__launch_bounds__(1024, 8)");
    occupancy("gfx942 --waves 9").exits(1).prints("holds 1 to 8 waves");
    occupancy("gfx803 --waves 9 --workgroup-size 128").exits(1).prints("barriers allow only 8");
    occupancy("gfx942 --waves 4 --agprs 200").exits(1).prints("200 AGPRs alone exceed the 128");
}

#[test]
fn grid_counts_rounds_on_one_gpu() {
    // 4 groups on each of 304 CUs; one die of an MI250X has 110; 96 CUs are 48 WGPs.
    for (name, per_round) in [("MI300X", 4 * 304), ("MI250X", 4 * 110), ("RX 7900 XTX", 5 * 48)] {
        let result = occupancy(&format!("{name} --vgprs 128 --grid 64x64 --format json")).json();
        let expected = json!({
            "workgroups_per_round": per_round,
            "rounds": 4096 / per_round + 1,
            "last_round_workgroups": 4096 % per_round,
        });
        assert_eq!(result["grid"], expected, "{name}");
    }
    occupancy("gfx942 --vgprs 128 --grid 80").exits(2).says("--compute-units");
    occupancy("gfx942 --vgprs 128 --grid 80 --compute-units 20").exits(0).prints("80 (100%)");
}

#[test]
fn sweep_covers_every_multiple_of_the_wave_size() {
    let result = occupancy("gfx90a --vgprs 32 --lds 32k --sweep --format json").json();
    let sweep = result["sweep"].as_array().unwrap();
    assert_eq!(sweep.len(), 16);
    assert!(sweep.iter().all(|point| point["workgroups"] == 2));
    assert_eq!(result["best_size"]["workgroup_size"], 1024);
    occupancy("gfx90a --vgprs 32 --lds 32k --sweep").prints("1024 work-items give 8 waves (100%)");
}

#[test]
fn several_processors_stand_side_by_side() {
    let result = occupancy("gfx908 gfx90a --vgprs 100 --format json").exits(0).json();
    assert_eq!(result["results"][0]["waves_per_simd"], 2);
    assert_eq!(result["results"][1]["waves_per_simd"], 4);
    occupancy("gfx908 gfx90a --vgprs 100").prints("2 of 10").prints("4 of 8");
    let rest =
        occupancy("gfx1100 gfx942 --vgprs 8 --agprs 8 --format json").exits(2).says("no AGPRs");
    assert_eq!(rest.json()["results"][0]["processor"], "gfx942");
}

#[test]
fn invalid_input_is_refused() {
    for (arguments, message) in [
        ("gfx908", "--vgprs"),
        ("gfx908 --vgprs 257", "from 0 to 256"),
        ("gfx942 --vgprs 8 --agprs 257", "from 0 to 256"),
        ("gfx908 --vgprs 8 --wave-size 32", "no wave32"),
        ("gfx908 --vgprs 8 --wave-size 48", "32 or 64"),
        ("gfx908 --vgprs 8 --workgroup-size 2048", "from 1 to 1024"),
        ("gfx908 --vgprs 8 --max-workgroup-size 2048", "the launch bound must be from 1 to 1024"),
        ("gfx908 --vgprs 8 --lds lots", "32KiB"),
        ("gfx908 --vgprs 8 --chart --format json", "--plot"),
        (
            "gfx908 --vgprs 8 --plot saxpy/missing/a.svg",
            "error: cannot write saxpy/missing/a.svg: No such",
        ),
    ] {
        occupancy(arguments).exits(2).says(message);
    }
}

#[test]
fn sizes_are_read_as_people_type_them() {
    for text in ["32768", "32k", "32K", "32KiB", "32 kb", "32,768", "32,768 B", "32_768"] {
        assert_eq!(parse_bytes(text), Ok(32768), "{text}");
    }
    for text in ["", "k", "-1", "1.5", "1,5k", "0.3k", "4096m", "inf", "1e3"] {
        assert!(parse_bytes(text).is_err(), "{text}");
    }
    for text in ["256", "16x16", "16X16", "8x8x4", "(16, 16, 1)", "16,16", "(2,128)"] {
        assert_eq!(parse_extent::<u32>(text), Ok(256), "{text}");
    }
    for (text, size) in [("1,024", 1024), ("16,384x2", 32768), ("1,048,576", 1 << 20)] {
        assert_eq!(parse_extent::<u32>(text), Ok(size), "{text}");
    }
    // These two could be one number or two.
    for text in ["16,384", "1,216", "0", "16x", "16x0", "2x2x2x2", "65536x65536"] {
        assert!(parse_extent::<u32>(text).is_err(), "{text}");
    }
}

#[test]
fn padded_registers_are_not_blamed() {
    let launch = Launch::new().vgprs(32).lds_bytes(32768).allocated(176, None);
    let occupancy = launch.on(isa_info::processor("gfx90a").unwrap()).unwrap();
    assert!(occupancy.result_text().ends_with("limited by LDS"));
    let text = occupancy.padding_text().unwrap();
    assert!(text.contains("176 VGPRs for 32 in use; the limit comes from LDS"), "{text}");
}

#[test]
fn terminal_chart_marks_the_kernel_on_its_step() {
    // 156 of 256 is column 39 of 64, and the second wave ends after column 32.
    let floor = format!("   2 ┤{}{}\n", "█".repeat(32), "▄".repeat(32));
    let run = occupancy("gfx906 --vgprs 156 --chart").prints(&floor).prints("▲ 156: 1 wave");
    let axis = run.stdout.lines().find_map(|line| line.strip_prefix("   0 └")).unwrap();
    assert_eq!(axis.chars().position(|c| c == '▲'), Some(38));
}

#[test]
fn plot_has_three_marked_curves_for_each_processor() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    isa_info(&[
        "occupancy",
        "gfx90a",
        "gfx1100",
        "--vgprs",
        "96",
        "--plot",
        path.to_str().unwrap(),
    ])
    .exits(0);
    let text = std::fs::read_to_string(path).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    for class in ["curve", "marker"] {
        let nodes = document.descendants().filter(|node| node.attribute("class") == Some(class));
        assert_eq!(nodes.count(), 6, "{class}");
    }
}

#[test]
fn markup_in_a_title_stays_text() {
    use crate::build::{fixture, folder, replaced};
    let title = "&<script>";
    let name = format!("{title}\u{1}\u{ffff}");
    let tree =
        folder(&[("k.co", &replaced(fixture("triton.hsaco"), b"matmul_kernel", name.as_bytes()))]);
    crate::support::isa_info_in(&tree, &["k.co", "--plot", "k.svg"]).exits(0);
    let svg = std::fs::read_to_string(tree.path().join("k.svg")).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(!document.descendants().any(|node| node.has_tag_name("script")));
    assert!(
        document.descendants().filter_map(|node| node.text()).any(|text| text.starts_with(title))
    );
}
