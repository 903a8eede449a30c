//! Each container gives the kernels that went into it.

use isa_info::scan::{Input, LaunchOptions, Scanner};

use crate::build::*;
use crate::support::{Run, isa_info, isa_info_in, isa_info_with_input, rows};

const BLAS: [&str; 3] = ["_Z5saxpyPfPKff", "_Z9transposeIfLi16EEvPT_", "_Z9transposeIdLi64EEvPT_"];
const STENCIL: [&str; 1] = ["_ZN4heat7stencilEPf"];

fn sorted(mut rows: Vec<String>) -> Vec<String> {
    rows.sort();
    rows
}

fn on_both_targets(names: &[&str]) -> Vec<String> {
    sorted(
        names
            .iter()
            .flat_map(|name| ["gfx90a", "gfx1100"].map(|target| format!("{target} {name}")))
            .collect(),
    )
}

fn library() -> Vec<String> {
    on_both_targets(&[&BLAS[..], &STENCIL].concat())
}

fn listed(run: &Run) -> Vec<String> {
    sorted(rows(&run.json()["kernels"], &["target", "name"]))
}

/// Under a name that says nothing, since only the content may count.
fn read(bytes: &[u8]) -> Run {
    isa_info_in(folder(&[("input", bytes)]), &["input", "--format", "json"])
}

/// A library too large to be held in memory when it comes out of a stream.
fn large_library(fatbin: &[u8]) -> Vec<u8> {
    let decoys = b"__CLANG_OFFLOAD_BUNDLE__\0CCOB\x10\xff\x10\xad and 17 MiB of other data";
    host(&[
        (".rodata", Some(&[&decoys[..], &vec![1; 17 << 20]].concat())),
        (".hip_fatbin", Some(fatbin)),
    ])
}

#[test]
fn what_the_compiler_makes() {
    for file in ["plain.hipfb", "compressed-v2.hipfb", "compressed-v3.hipfb"] {
        assert_eq!(listed(&read(&fixture(file)).exits(0)), on_both_targets(&BLAS), "{file}");
    }
    for file in
        ["stencil.o", "new-driver.o", "windows.obj", "windows.dll", "windows.lib", "gnu.a", "bsd.a"]
    {
        assert_eq!(listed(&read(&fixture(file)).exits(0)), on_both_targets(&STENCIL), "{file}");
    }
    for file in ["library.so", "rdc-linked.so"] {
        assert_eq!(listed(&read(&fixture(file)).exits(0)), library(), "{file}");
    }
    for file in ["unaligned.hipfb", "offload.bin"] {
        assert_eq!(listed(&read(&fixture(file)).exits(0)), ["gfx90a:xnack- scale"], "{file}");
    }
    assert_eq!(
        listed(&isa_info(&["thin.a", "--format", "json"]).exits(0)),
        on_both_targets(&STENCIL)
    );
}

#[test]
fn bundles_of_every_kind_mix_in_one_section() {
    let plain = fixture("plain.hipfb");
    let mut section = [&plain[..], &[0; 5], &fixture("offload.bin")].concat();
    for (version, method) in [1, 2, 3].into_iter().flat_map(|version| [(version, 0), (version, 1)])
    {
        section.extend(compressed_bundle(&plain, version, method));
        section.extend(&[0; 3][..usize::from(version) - 1]);
    }
    let expected =
        sorted([on_both_targets(&BLAS.repeat(7)), vec!["gfx90a:xnack- scale".into()]].concat());
    let small = host(&[(".hip_fatbin", Some(&section))]);
    for file in [&section, &small, &zstd(&small), &zstd(&large_library(&section))] {
        assert_eq!(listed(&read(file).exits(0)), expected);
    }
}

#[test]
fn a_magic_inside_a_payload_starts_no_bundle() {
    let payload = [fixture("v6.co"), bundle(&[("gfx942", &fixture("agprs.co"))])].concat();
    assert_eq!(listed(&read(&bundle(&[("gfx90a", &payload)])).exits(0)), ["gfx90a:xnack- scale"]);
}

#[test]
fn a_host_file_without_section_headers_is_searched() {
    let stripped = patched(patched(fixture("library.so"), 40, &[0; 8]), 60, &[0; 4]);
    assert_eq!(listed(&read(&stripped).exits(0)), library());
}

#[test]
fn packages_nest_freely() {
    let library_so = fixture("library.so");
    let members = [("README", &b"text"[..]), ("lib/library.so", &library_so), ("empty", b"")];
    let (tarball, wheel) = (tar(&members), zip(&members));
    let (first, second) = tarball.split_at(9000);
    for package in [
        gzip(&tarball),
        xz(&tarball),
        zstd(&tarball),
        [gzip(first), gzip(second)].concat(),
        [xz(first), vec![0; 4], xz(second)].concat(),
        [zstd(first), zstd(second)].concat(),
        [bzip2(first), bzip2(second)].concat(),
        cpio(&members),
        rpm(&cpio(&members)),
        rpm(&zstd(&cpio(&members))),
        rpm_6(&members),
        [&b"#!/usr/bin/env python3\n"[..], &wheel].concat(),
        zip_with_method(0, 12, &bzip2(&tarball), tarball.len()),
        zip_with_method(0, 93, &zstd(&tarball), tarball.len()),
        zip_with_method(0, 95, &xz(&tarball), tarball.len()),
        deb(&members),
        gzip(&tar(&[("inner.whl", &wheel)])),
        zip(&[("inner.deb", &deb(&members))]),
        tarball,
        wheel,
    ] {
        let run = read(&package).exits(0);
        assert_eq!(listed(&run), library());
        assert!(run.json()["kernels"][0]["member"].as_str().unwrap().ends_with("lib/library.so"));
    }
}

#[test]
fn a_static_archive_comes_out_of_a_package() {
    let json = read(&deb(&[("libk.a", &fixture("gnu.a"))])).exits(0).json();
    assert_eq!(rows(&json["kernels"], &["member"]), ["libk.a > a-member-with-a-long-name.o"; 2]);
}

#[test]
fn a_large_library_in_a_stream_is_checked_against_its_section_table() {
    let plain = fixture("plain.hipfb");
    let second_is_damaged = [&plain[..], &patched(plain.clone(), 0, b"XX")].concat();
    let run = read(&zstd(&large_library(&second_is_damaged))).exits(2).says(".hip_fatbin: damaged");
    assert_eq!(listed(&run), on_both_targets(&BLAS.repeat(2)));
    assert_eq!(listed(&read(&large_library(&second_is_damaged)).exits(2)), listed(&run));
    let whole = large_library(&plain);
    read(&zstd(&whole[..whole.len() - 10])).exits(2).says("cut short");
}

#[test]
fn standard_input_is_read_as_it_comes() {
    let library_so = fixture("library.so");
    let large = large_library(&[fixture("plain.hipfb"), fixture("stencil-before.hipfb")].concat());
    for bytes in [zip(&[("library.so", &library_so)]), library_so, large] {
        let json = isa_info_with_input(&bytes, &["-", "--format", "json"]).exits(0).json();
        assert_eq!(sorted(rows(&json["kernels"], &["target", "name"])), library());
    }
}

#[test]
fn the_library_reads_bytes() {
    let inventory = Scanner::new().scan([Input::bytes("download", gzip(&fixture("library.so")))]);
    let records = inventory
        .records(&LaunchOptions::default())
        .map(|r| format!("{} {}", r.target_label(), r.name))
        .collect();
    assert_eq!(sorted(records), library());
}

#[test]
fn a_sidecar_is_found_on_disk_and_in_packages() {
    let (object, sidecar) = (fixture("triton.hsaco"), fixture("triton.json"));
    let saved_on_windows = [&b"\xef\xbb\xbf"[..], &sidecar, b"\r\n"].concat();
    let (object, sidecar, other) =
        (("k/m.hsaco", &object[..]), ("k/m.json", &saved_on_windows[..]), ("k/m.ir", &b"x"[..]));
    let launch = |run: Run| {
        rows(
            &run.exits(0).json()["kernels"],
            &["dynamic_lds_bytes", "workgroup_size", "waves_per_simd"],
        )
    };
    // Two groups of 8 waves fit in 64 KiB.
    assert_eq!(
        launch(isa_info_in(folder(&[object, sidecar]), &[".", "--format", "json"])),
        ["32768 512 4"]
    );
    for package in
        [zip(&[object, sidecar]), tar(&[object, other, sidecar]), tar(&[sidecar, object])]
    {
        assert_eq!(launch(read(&package)), ["32768 512 4"]);
    }
    assert_eq!(launch(read(&tar(&[object, ("k/m.json", b"{\"unrelated\": 1}")]))), ["null 512 8"]);
    isa_info_in(folder(&[object, ("k/m.json", b"{\"num_warps\": 8, \"sha")]), &["."])
        .exits(2)
        .says("m.json")
        .prints("matmul_kernel");
}

#[test]
fn a_split_library_is_followed_to_its_own_entries() {
    let (own, foreign) = (fixture("v6.co"), fixture("agprs.co"));
    for compress in [false, true] {
        let archive = kpack(
            &[("lib/libk.so#0", "gfx90a", &own), ("lib/libother.so", "gfx942", &foreign)],
            compress,
        );
        let library = split_library("lib/libk.so", &["../.kpack/k_@GFXARCH@.kpack"]);
        let files = [("lib/libk.so", &library[..]), (".kpack/k_gfx90a.kpack", &archive)];
        let tree = folder(&files);
        let read_from = |paths: &[&str]| {
            listed(&isa_info_in(&tree, &[paths, &["--format", "json"]].concat()).exits(0))
        };
        let both = ["gfx90a:xnack- scale", "gfx942 matrix"];
        assert_eq!(read_from(&["lib/libk.so"]), both[..1]);
        assert_eq!(read_from(&[".kpack/k_gfx90a.kpack"]), both);
        assert_eq!(read_from(&["."]), both);
        assert_eq!(read_from(&[".kpack", "lib"]), both);
        assert_eq!(listed(&read(&zip(&files)).exits(0)), both);
    }
}

#[test]
fn a_missing_archive_is_reported_with_the_paths_tried() {
    let library = split_library("libk.so", &["a.kpack", "b_@GFXARCH@.kpack"]);
    read(&library).exits(2).says("kpack archives").says("a.kpack, b_@GFXARCH@.kpack");
    read(&zip(&[("libk.so", &library)])).exits(2).says("a.kpack");
    let archive = kpack(&[("libk.so", "gfx90a", &fixture("v6.co"))], false);
    let tree = folder(&[("libk.so", &library), ("a.kpack", &archive)]);
    isa_info_in(&tree, &["libk.so"])
        .exits(0)
        .prints("scale")
        .says("no kpack archive at b_@GFXARCH@.kpack");
}

#[test]
fn a_kpack_reference_does_not_lead_to_an_absolute_path() {
    let elsewhere =
        folder(&[("k.kpack", &kpack(&[("libk.so", "gfx90a", &fixture("v6.co"))], false))]);
    let run =
        read(&split_library("libk.so", &[elsewhere.path().join("k.kpack").to_str().unwrap()]))
            .exits(2);
    assert!(listed(&run).is_empty());
}

#[test]
fn code_without_figures_is_named() {
    for (file, description) in [
        ("scale.ll", "LLVM IR for gfx942"),
        ("scale.bc", "LLVM bitcode for gfx942"),
        ("scale.s", "assembly for gfx942"),
        ("bundled.s", "assembly for gfx90a, gfx1100"),
        ("rdc.o", "LLVM bitcode for gfx90a, gfx1100"),
        ("rdc-new-driver.o", "LLVM bitcode for gfx90a, gfx1100"),
        ("spirv.o", "SPIR-V"),
        ("pal.o", "PAL graphics object: use Radeon GPU Analyzer"),
        ("mesa.o", "Mesa object"),
        ("library.debug", "debug file"),
        ("host-only.o", "no machine code for an AMD GPU"),
    ] {
        read(&fixture(file)).exits(3).says(description);
    }
    let as_saved_on_windows = [
        &b"\xef\xbb\xbf"[..],
        String::from_utf8(fixture("scale.s")).unwrap().replace('\n', "\r\n").as_bytes(),
    ]
    .concat();
    read(&as_saved_on_windows).exits(3).says("assembly for gfx942");
}

#[test]
fn other_vendors_files_point_to_their_tools() {
    read(&patched(fixture("v6.co"), 18, &[190])).exits(3).says("cuobjdump");
    read(b"\x50\xed\x55\xba\x01\0\x10\0").exits(3).says("cuobjdump");
    read(&host(&[(".nv_fatbin", Some(b"x"))])).exits(3).says("NVIDIA");
    read(b"xclbin2\0\xff\xff").exits(3).says("xclbinutil");
    read(&host(&[(".acl.board", Some(b"x")), (".acl.fpga.bin", Some(b"x"))])).exits(3).says("aocx");
}

#[test]
fn other_vendors_code_is_never_an_error_or_a_match() {
    let spirv = [&b"\x03\x02\x23\x07\0\0\x01\0\x0e\0\x06\0"[..], &[0; 36]].concat();
    let sycl = "__CLANG_OFFLOAD_BUNDLE__sycl-spir64";
    let large = vec![1; 17 << 20];
    let in_bundle = |id: &[u8]| {
        replaced(bundle(&[("gfx942", b"junk")]), b"hipv4-amdgcn-amd-amdhsa--gfx942", id)
    };
    for foreign in [
        host(&[(sycl, Some(&spirv))]),
        host(&[(sycl, Some(&[zstd(&spirv), vec![0; 3], zstd(&spirv)].concat()))]),
        zstd(&host(&[(sycl, Some(&spirv)), (".rodata", Some(&large))])),
        host(&[("__CLANG_OFFLOAD_BUNDLE__sycl-spir64_gen", Some(b"junk"))]),
        host(&[("__CLANG_OFFLOAD_BUNDLE__sycl-nvptx64-nvidia-cuda-sm_80", Some(b"junk"))]),
        host(&[(".nv_fatbin", Some(b"junk"))]),
        in_bundle(b"openmp-spirv64-intel-unknown---"),
        in_bundle(b"hip-nvptx64-nvidia-cuda--sm_90a"),
        in_bundle(b"openmp-x86_64-unknown-linux-gnu"),
        patched(fixture("v6.co"), 18, &[205]),
        spirv.clone(),
    ] {
        let tree = folder(&[("own.so", &fixture("library.so")), ("foreign", &foreign)]);
        isa_info_in(&tree, &["lint", ".", "--deny", "warnings"]).exits(0);
        isa_info_in(&tree, &["lint", "foreign", "--deny", "warnings", "--allow-empty"]).exits(0);
        isa_info_in(&tree, &["compat", "foreign", "--device", "gfx1100"]).exits(3);
        assert_eq!(isa_info_in(&tree, &["kernels", "."]).exits(0).stderr, "");
    }
}

#[test]
fn a_zstd_stream_may_have_frames_to_skip() {
    let plain = fixture("plain.hipfb");
    let skip = |kind: u8| [&[0x50 + kind, 0x2a, 0x4d, 0x18, 4, 0, 0, 0][..], b"note"].concat();
    let (first, second) = plain.split_at(5000);
    let stream = [skip(0), skip(15), zstd(first), skip(3), zstd(second), skip(9)].concat();
    let sizes = [32 + stream.len() as u64, plain.len() as u64].map(u64::to_le_bytes).concat();
    let v3 = [&b"CCOB\x03\0\x01\0"[..], &sizes, &[0; 8], &stream].concat();
    let v1 = [&b"CCOB\x01\0\x01\0"[..], &sizes[8..12], &[0; 8], &stream].concat();
    for file in [&stream[12..], &v3, &v1, &host(&[(".rodata", Some(&v3))])] {
        assert_eq!(listed(&read(file).exits(0)), on_both_targets(&BLAS));
    }
    assert_eq!(listed(&read(&[v1, v3].concat()).exits(0)), on_both_targets(&BLAS.repeat(2)));
}

#[test]
fn compiling_needs_a_compiler() {
    isa_info(&["scale.ll", "--compile", "--clang", "./no-such-clang"])
        .exits(2)
        .says("scale.ll: cannot compile")
        .says("no-such-clang");
}

#[test]
fn the_order_does_not_depend_on_the_threads() {
    let (library_so, object) = (fixture("library.so"), fixture("v6.co"));
    let names: Vec<_> = (0..400).map(|index| format!("{}/{index}", index % 7)).collect();
    let files: Vec<_> = names
        .iter()
        .enumerate()
        .map(|(index, name)| (&**name, if index % 3 == 0 { &library_so[..] } else { &object }))
        .collect();
    let tree = folder(&files);
    std::fs::write(tree.path().join("all.zip"), zip(&files)).unwrap();
    let with =
        |jobs| isa_info_in(&tree, &[".", "--format", "jsonl", "--jobs", jobs]).exits(0).stdout;
    let serial = with("1");
    assert_eq!(serial.lines().count(), 2 * (134 * 8 + 266));
    assert!(["2", "7", "64"].into_iter().all(|jobs| with(jobs) == serial));
}
