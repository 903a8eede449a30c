//! Cut, altered and hostile input: an error that names the place, and never a smaller answer.

use isa_info::Request;
use isa_info::code_object::Depth;
use isa_info::scan::{Input, Inventory, ReadError, Scanner};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::build::*;
use crate::support::{fixtures, isa_info, isa_info_in};

fn one_thread() -> Scanner {
    Scanner::for_request(&Request::new().jobs(std::num::NonZero::new(1)))
}

fn scan(bytes: &[u8]) -> Inventory {
    one_thread().scan([Input::bytes("input", bytes.to_vec())])
}

#[track_caller]
fn assert_over_limit(bytes: &[u8]) {
    let problems = scan(bytes).summary.problems;
    assert!(
        matches!(&problems[..], [only] if matches!(only.cause, ReadError::Limit(_))),
        "{problems:?}"
    );
}

/// Every fixture, and the containers that no compiler writes.
fn samples() -> Vec<(String, Vec<u8>)> {
    let files = std::fs::read_dir(fixtures())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    let mut samples: Vec<_> =
        files.map(|path| (path.display().to_string(), std::fs::read(path).unwrap())).collect();
    samples.sort();
    let (object, host_object) = (fixture("v6.co"), fixture("stencil.o"));
    let members = [("a.hsaco", &object[..]), ("b.o", &host_object)];
    let entries = [("a", "gfx90a", &object[..]), ("b", "gfx90a", &object)];
    let built = [
        ("tar", tar(&members)),
        ("tar.gz", gzip(&tar(&members))),
        ("tar.zst", zstd(&tar(&members))),
        ("zip", zip(&members)),
        ("deb", deb(&members)),
        ("tar.bz2", bzip2(&tar(&members))),
        ("sparse tar", sparse_tar("a.co", &object, "1.0")),
        ("rpm", rpm(&cpio(&members))),
        ("rpm 6", rpm_6(&members)),
        ("aks2", aks2(&[("a", 0, 64, &object), ("b", 0, 0, &object)])),
        (
            "embedded",
            host(&[(".rodata", Some(&[&object[..], &bundle(&[("gfx90a", &object)])].concat()))]),
        ),
        ("kpack", kpack(&entries, false)),
        ("zstd kpack", kpack(&entries, true)),
        ("split library", split_library("a", &["a.kpack"])),
        ("version 1 bundle", compressed_bundle(&bundle(&[("gfx90a", &object)]), 1, 0)),
    ];
    samples.extend(built.map(|(name, bytes)| (name.into(), bytes)));
    samples
}

#[test]
fn a_cut_file_gives_all_or_an_error() {
    for (name, bytes) in samples() {
        let found = |summary: &isa_info::scan::Summary| (summary.kernels, summary.unexamined.len());
        let whole = scan(&bytes).summary;
        if whole.kernels == 0 {
            continue;
        }
        let whole = found(&whole);
        // Every boundary between members is even, and most are multiples of 8.
        let step = if bytes.starts_with(b"!<arch>") {
            2
        } else {
            (bytes.len() / 150).next_multiple_of(8).max(8)
        };
        // An archive's first 8 bytes alone are a whole, empty archive.
        for len in (10..bytes.len())
            .step_by(step)
            .chain([0, 1, 4, bytes.len() - 1])
            .chain((512..bytes.len()).step_by(512))
        {
            let cut = scan(&bytes[..len]).summary;
            assert!(
                found(&cut) == whole || !cut.problems.is_empty(),
                "{name} cut to {len} gives {} kernels",
                cut.kernels
            );
        }
    }
}

#[test]
fn an_altered_file_never_panics() {
    let samples = samples();
    let values = prop::sample::select(vec![
        0,
        1,
        0x7f,
        0x80,
        0xff,
        u64::from(u32::MAX),
        1 << 40,
        i64::MAX as u64,
        u64::MAX,
    ]);
    // Headers and tables lie at the ends of a file.
    let place = prop_oneof![0..400isize, -1200..0isize, 0..40_000isize];
    let edits =
        prop::collection::vec((place, values, prop::sample::select(vec![1usize, 2, 4, 8])), 1..4);
    let config = Config {
        cases: 6000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    proptest!(config, |(sample in 0..samples.len(), edits in edits, depth in prop::sample::select(vec![Depth::Kernels, Depth::Details]))| {
        let mut bytes = samples[sample].1.clone();
        for (place, value, width) in edits {
            let at = place.rem_euclid((bytes.len() - 8) as isize) as usize / width * width;
            bytes[at..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
        }
        let inventory = one_thread().depth(depth).scan([Input::bytes("input", bytes)]);
        for program in inventory.objects.iter().filter_map(|object| isa_info::code::Program::of(object).ok()) {
            let functions: Vec<_> = program.functions().iter().collect();
            drop((program.source_map(&functions), program.reach(functions)));
        }
        for record in inventory.kernels() {
            prop_assert!(record.waves_per_simd <= record.max_waves_per_simd);
            prop_assert_eq!(record.waves_per_simd == Some(0), record.launch_error.is_some());
            record.occupancy.inspect(|occupancy| drop((occupancy.next_step_text(), occupancy.headroom_text(), occupancy.what_fits_text())));
        }
    });
}

#[test]
fn a_missing_or_foreign_file_is_named_and_the_rest_is_read() {
    isa_info(&["kernels", "nothing.so", "v6.co"])
        .exits(2)
        .says("error: nothing.so: ")
        .prints("scale");
    isa_info(&["./nothing.so"]).exits(2).says("error: ./nothing.so: ");
    isa_info(&["src/hip.h", "v6.co"])
        .exits(2)
        .says("src/hip.h: not a known format")
        .prints("scale");
    isa_info_in(folder(&[("empty", b"")]), &["empty"]).exits(2).says("it is empty");
    isa_info(&["src"]).exits(3).says("no machine code for an AMD GPU in src");
}

#[test]
fn a_damaged_member_is_named_and_hides_no_other() {
    let object = fixture("v6.co");
    let entries = [("gfx908", &object[..900]), ("gfx90a", &object[..])];
    let library = host(&[(".hip_fatbin", Some(&bundle(&entries)))]);
    let package = deb(&[("lib/libk.so", &library), ("other.co", &fixture("agprs.co"))]);
    let run = isa_info_in(folder(&[("k.deb", &package)]), &["k.deb"])
        .exits(2)
        .prints("scale")
        .prints("matrix");
    let place = "k.deb > data.tar.xz > lib/libk.so > .hip_fatbin > bundle@0x240 > hipv4-amdgcn-amd-amdhsa--gfx908";
    assert_eq!(
        run.stderr,
        format!("error: {place}: cut short: the section table reaches past the end\n")
    );
}

#[test]
fn bundles_after_a_damaged_one_are_read() {
    let plain = fixture("plain.hipfb");
    let bad_stream = patched(compressed_bundle(&plain, 3, 1), 32, b"junk");
    // The code objects of a bundle with a damaged table are still whole.
    for (damaged, kernels) in [
        (patched(plain.clone(), 0, b"junk"), 12),
        (patched(plain.clone(), 24, &[0xff; 8]), 12),
        (bad_stream, 6),
    ] {
        let summary =
            scan(&host(&[(".hip_fatbin", Some(&[&damaged[..], &plain].concat()))])).summary;
        assert_eq!(
            (summary.kernels, summary.problems.len()),
            (kernels, 1),
            "{:?}",
            summary.problems
        );
    }
}

#[test]
fn the_whole_bundles_of_a_cut_library_are_read() {
    let library = fixture("library.so");
    let summary = scan(&library[..find(&library, b"CCOB")]).summary;
    assert_eq!((summary.kernels, summary.problems.len()), (6, 1));
}

#[test]
fn a_broken_stream_is_reported_once() {
    let package = gzip(&tar(&[("library.so", &fixture("library.so"))]));
    assert_eq!(scan(&package[..package.len() / 2]).summary.problems.len(), 1);
}

#[test]
fn a_wrong_checksum_is_an_error() {
    let members = [("k.co", &fixture("v6.co")[..])];
    let (gzipped, zipped) = (gzip(&tar(&members)), zip(&members));
    let checksum_in_directory = find(&zipped, b"PK\x01\x02") + 16;
    for package in [
        patched(gzipped.clone(), gzipped.len() - 8, b"junk"),
        patched(zipped, checksum_in_directory, b"junk"),
    ] {
        assert_eq!(scan(&package).summary.problems.len(), 1);
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth| (0..depth).fold(fixture("v6.co"), |inner, _| zstd(&inner));
    assert_eq!(scan(&nested(12)).summary.kernels, 1);
    assert_over_limit(&nested(40));
}

#[test]
fn a_claimed_size_is_refused_before_any_work() {
    assert_over_limit(&patched(fixture("compressed-v3.hipfb"), 16, &(1u64 << 40).to_le_bytes()));
    assert_over_limit(&patched(fixture("plain.hipfb"), 24, &(1u64 << 40).to_le_bytes()));
    let entry_size = 40;
    let huge_entry =
        patched(bundle(&[("gfx90a", &fixture("v6.co"))]), entry_size, &(1u64 << 29).to_le_bytes());
    let problems = scan(&compressed_bundle(&huge_entry, 3, 1)).summary.problems;
    assert_eq!(problems.len(), 1);
    assert!(
        problems[0].to_string().ends_with("it would take more than 256 MiB of memory"),
        "{problems:?}"
    );
}

#[test]
fn a_bomb_is_refused() {
    let zeros = zstd(&vec![0; 64 << 20]).repeat(1000);
    assert_over_limit(&[zstd(&tar(&[("k.co", &fixture("v6.co"))])), zeros].concat());
}

#[test]
fn a_flood_of_tiny_parts_is_refused() {
    let bundles = zstd(&bundle(&[]).repeat(100_000)).repeat(100);
    let false_starts =
        [zstd(&bundle(&[])), zstd(&b"junkCCOB".repeat(1 << 20)).repeat(100)].concat();
    for flood in [bundles, false_starts] {
        let problems = scan(&flood).summary.problems;
        assert!(matches!(problems.last().unwrap().cause, ReadError::Limit(_)), "{problems:?}");
    }
}

#[test]
fn a_huge_name_in_a_tar_file_is_refused() {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNULongName);
    header.set_size(8 << 30);
    header.set_cksum();
    assert_over_limit(&[header.as_bytes(), &vec![b'a'; 4 << 20][..]].concat());
}

#[test]
fn overlapping_entries_are_read_once() {
    let object = fixture("v6.co");
    let mut bytes = bundle(&[("gfx90a", &object[..]); 50]);
    let row = 24 + "hipv4-amdgcn-amd-amdhsa--gfx90a".len();
    for index in 1..50 {
        bytes.copy_within(32..40, 32 + index * row);
    }
    bytes.truncate(32 + 50 * row + object.len());
    let summary = scan(&bytes).summary;
    assert_eq!(summary.kernels, 1);
    assert!(summary.problems[0].to_string().contains("overlaps"));
}

#[test]
fn a_file_that_shrinks_is_an_error() {
    let bytes = fixture("plain.hipfb").repeat(400);
    let tree = folder(&[("shrinks", &bytes)]);
    let path = tree.path().join("shrinks");
    let scanner = one_thread();
    let (summary, _) = scanner.try_stream([&path], drop, |()| std::fs::write(&path, b""));
    assert!(
        summary.problems.iter().any(|problem| problem.to_string().contains("shrank")),
        "{:?}",
        summary.problems
    );
}

#[cfg(unix)]
#[test]
fn a_folder_with_links_pipes_and_odd_names_is_walked() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;
    let tree = folder(&[
        ("real.co", &fixture("v6.co")),
        ("links/thin.a", &replaced(fixture("thin.a"), b"stencil.o", b".././pipe")),
    ]);
    let path = |name: &[u8]| tree.path().join(std::ffi::OsStr::from_bytes(name));
    symlink("real.co", path(b"link.co")).unwrap();
    symlink(".", path(b"loop")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(path(b"pipe")).status().unwrap().success());
    // macOS refuses such a name.
    let odd = usize::from(std::fs::write(path(b"not-\xff-utf8"), fixture("v6.co")).is_ok());
    let run = isa_info_in(&tree, &[".", "--format", "jsonl"])
        .exits(2)
        .says("pipe: not supported: it is not a regular file");
    assert_eq!(run.stdout.lines().count(), 1 + odd);
    isa_info_in(&tree, &["link.co"]).exits(0).prints("scale");
}
