//! The baseline file: what it holds, and what happens to a bad one.

use std::fs;
use std::path::PathBuf;

use isa_info::Request;
use isa_info::diff::{BaselineError, Snapshot};
use isa_info::scan::{Input, KernelRecord, LaunchOptions, Scanner};
use tempfile::TempDir;

use crate::support::{Run, command, fixtures, isa_info};

/// Every later release must read this file. Never write it again.
const VERSION_1: &str = include_str!("../data/baseline-v1.txt");

/// A baseline of these lines, each with the checksum that docs/diff.md describes.
pub fn baseline_of(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::from("isa-info baseline 1\n");
    for line in lines {
        let mut crc = flate2::Crc::new();
        crc.update(line.as_ref().as_bytes());
        text += &format!("{} {:04x}\n", line.as_ref(), crc.sum() & 0xffff);
    }
    text + "end of baseline\n"
}

pub fn read(text: impl AsRef<[u8]>) -> Result<Snapshot, BaselineError> {
    Snapshot::read(&Request::new(), [Input::bytes("sample", text.as_ref().to_vec())])
}

/// Writes a file and returns its path.
pub fn put(folder: &TempDir, name: &str, content: impl AsRef<[u8]>) -> String {
    fs::write(folder.path().join(name), content).unwrap();
    folder.path().join(name).display().to_string()
}

fn text_of(snapshot: &Snapshot) -> String {
    let mut text = Vec::new();
    snapshot.write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn version_1_opens() {
    let snapshot = read(VERSION_1).unwrap();
    assert_eq!(snapshot.entries.len(), 20);
    let find = |name| snapshot.entries.iter().find(|entry| &**entry.name() == name).unwrap();
    let spiller = find("_Z6spillsPVf").record();
    // 256 VGPRs a lane over 64 a wave.
    assert_eq!(
        (spiller.vgpr_spills, spiller.scratch_bytes, spiller.waves_per_simd),
        (Some(89), Some(360), Some(4))
    );
    let caller = find("_Z13indirect_callPFvvE").record();
    assert!(caller.uses_hostcall && caller.uses_dynamic_stack == Some(true));
    let triton = find("matmul_kernel").record();
    assert_eq!((triton.workgroup_size, triton.dynamic_lds_bytes), (8 * 64, Some(32768)));
    assert_eq!(find("scale").record().required_workgroup_size, Some(128));
}

#[test]
fn a_baseline_gives_the_records_of_its_binaries_for_any_launch() {
    let snapshot = Snapshot::read(&Request::new(), [fixtures()]).unwrap();
    let text = text_of(&snapshot);
    let comparable = |records: &mut dyn Iterator<Item = KernelRecord>| {
        let json = |mut record: KernelRecord| {
            record.place = Default::default();
            serde_json::to_string(&record).unwrap()
        };
        let mut all: Vec<_> = records.map(json).collect();
        all.sort();
        all.dedup();
        all
    };
    for (workgroup_size, dynamic_lds_bytes) in [(None, None), (Some(64), Some(9000))] {
        let launch = LaunchOptions::default()
            .workgroup_size(workgroup_size)
            .dynamic_lds_bytes(dynamic_lds_bytes);
        let loaded =
            Snapshot::read(&Request::new().launch(launch), [Input::bytes("sample", text.clone())])
                .unwrap();
        let expected = comparable(&mut Scanner::new().scan([fixtures()]).records(&launch));
        assert!(expected.len() > 25);
        assert_eq!(comparable(&mut loaded.entries.iter().map(|entry| entry.record())), expected);
    }
}

#[test]
fn the_text_does_not_depend_on_folders_order_or_threads() {
    // Enough code for several batches, since a small input starts no thread.
    let names = ["plain.hipfb", "stencil-after.hipfb", "troubled.hipfb"].repeat(100);
    let folder = TempDir::new().unwrap();
    for (index, name) in names.iter().rev().enumerate() {
        fs::create_dir(folder.path().join(format!("{index:03}"))).unwrap();
        put(&folder, &format!("{index:03}/{name}"), fs::read(fixtures().join(name)).unwrap());
    }
    let here = isa_info(&[&["baseline", "-o", "-", "--jobs", "1"], &names[..]].concat()).exits(0);
    let there = isa_info(&["baseline", "-o", "-", "--jobs", "4", folder.path().to_str().unwrap()]);
    assert_eq!(here.prints("gfx90a waves=3@256 vgprs=140").stdout, there.exits(0).stdout);
}

#[test]
fn every_cut_and_every_changed_byte_is_an_error() {
    let whole = VERSION_1.trim_end();
    for end in 0..whole.len() {
        // Cut within its first words, it is no baseline, and a file of no known format.
        let is_refused = read(&whole[..end]).map_or(true, |it| !it.summary.problems.is_empty());
        assert!(is_refused, "cut at {end}");
    }
    let start = whole.find("gfx906").unwrap();
    for at in start..whole.len() {
        let mut bytes = whole.as_bytes().to_vec();
        bytes[at] ^= 1;
        assert!(read(bytes).is_err(), "change at {at}");
    }
}

#[test]
fn a_bad_baseline_is_exit_2_with_the_line_and_cause() {
    let folder = TempDir::new().unwrap();
    let cases = [
        (
            VERSION_1.replace("end of baseline\n", ""),
            "bad:22: the baseline is damaged: it is cut short",
        ),
        (
            VERSION_1.replace("spills=89", "spills=99"),
            "bad:7: the baseline is damaged: its checksum",
        ),
        (
            VERSION_1.replacen("gfx906", "<<<<<<< HEAD\ngfx906", 1),
            "bad:3: the baseline is damaged: it has an unresolved merge",
        ),
        (VERSION_1.replace("baseline 1", "baseline 3"), "bad:1: the baseline has format version 3"),
        (VERSION_1.repeat(2), "bad:24: the baseline is damaged: there is text after its end"),
        (baseline_of([""; 0]), "lists no kernel"),
        (baseline_of(["gfx90a vgprs=4294967296 cov=6 mach=63 k"]), "out of range"),
    ];
    for (text, cause) in cases {
        let run =
            isa_info(&["diff", &put(&folder, "bad", text), "library.so"]).exits(2).says(cause);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn line_ends_a_bom_comments_and_order_change_nothing() {
    let mut lines: Vec<_> = VERSION_1.lines().collect();
    lines[2..22].reverse();
    let untidy = format!("\u{feff}\r\n# Licence\r\n{}", lines.join(" \r\n\r\n"));
    assert_eq!(text_of(&read(untidy).unwrap()), text_of(&read(VERSION_1).unwrap()));
}

#[test]
fn another_binary_adds_its_section_and_touches_no_line() {
    let text =
        |more: &[&str]| isa_info(&[&["baseline", "plain.hipfb", "-o", "-"], more].concat()).stdout;
    let (old, new) = (text(&[]), text(&["agprs.co"]));
    let sections: Vec<_> = new.split("\nin ").collect();
    assert!(sections[1].starts_with("agprs.co\n\ngfx942 "));
    assert_eq!([sections[0], sections[2]].join("\nin "), old);
    let with_copy = text(&["compressed-v3.hipfb"]);
    assert_eq!(with_copy, old.replace("in plain.hipfb", "in compressed-v3.hipfb plain.hipfb"));
}

/// Every later release must read this file too.
const VERSION_2: &str = include_str!("../data/baseline-v2.txt");

#[test]
fn version_2_opens_and_is_written_back_as_it_is() {
    let snapshot = read(VERSION_2).unwrap();
    assert_eq!(
        snapshot.entries.len(),
        VERSION_2.lines().filter(|it| it.starts_with("gfx")).count()
    );
    assert_eq!(text_of(&snapshot), VERSION_2);
    let untidy = format!("\u{feff}\r\n# Licence\r\n{}", VERSION_2.replace('\n', " \r\n\r\n"));
    assert_eq!(text_of(&read(untidy).unwrap()), VERSION_2);
    let whole = VERSION_2.trim_end();
    for end in (0..whole.len()).step_by(7) {
        let is_refused = read(&whole[..end]).map_or(true, |it| !it.summary.problems.is_empty());
        assert!(is_refused, "cut at {end}");
    }
}

#[test]
fn utf_16_is_named_as_the_cause() {
    let folder = TempDir::new().unwrap();
    let wide = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let [baseline, config, source] =
        [("base", VERSION_2), ("toml", "version = 1"), ("k.ll", "; IR")]
            .map(|(name, text)| put(&folder, name, wide(text)));
    put(&folder, "k.json", wide("{}"));
    let triton = put(&folder, "k.hsaco", fs::read(fixtures().join("triton.hsaco")).unwrap());
    for line in [
        &["lint", "v6.co", "--baseline", &baseline][..],
        &["diff", &baseline, "v6.co"],
        &["baseline", "v6.co", "-o", &baseline],
        &["lint", "v6.co", "--config", &config],
        &["kernels", &source],
        &["kernels", &triton],
    ] {
        isa_info(line).exits(2).says("UTF-16");
    }
    isa_info(&["baseline", "v6.co", "-o", &baseline, "--replace"]).exits(0);
}

#[test]
fn odd_names_survive() {
    for (escaped, name) in [("a%20b%0A%25%C3%A9", "a b\n%é"), ("%", "")] {
        let snapshot = read(baseline_of([format!("gfx90a cov=6 mach=63 {escaped}")])).unwrap();
        let again = read(text_of(&snapshot)).unwrap();
        assert_eq!(&*again.entries[0].record().name, name);
    }
}

#[test]
fn a_later_processor_and_key_still_pair_with_the_binary() {
    let folder = TempDir::new().unwrap();
    let mut bytes = fs::read(fixtures().join("v6.co")).unwrap();
    bytes[48] = 0xfe;
    let binary = put(&folder, "future.co", bytes);
    let later =
        baseline_of(["gfx9900:xnack- waves=20@128 vgprs=3 novelty=yes cov=6 mach=254 scale"]);
    let json =
        isa_info(&["diff", &put(&folder, "later", later), &binary, "-f", "json"]).exits(0).json();
    assert_eq!(json["changed"][0]["before"]["waves_per_simd"], serde_json::Value::Null);
    assert_eq!(json["regression"], false);
}

#[test]
fn only_a_whole_build_replaces_only_a_baseline() {
    let folder = TempDir::new().unwrap();
    let library = fs::read(fixtures().join("library.so")).unwrap();
    let binary = put(&folder, "library.so", &library);
    isa_info(&["baseline", "v6.co", "-o", &binary]).exits(2).says("was not replaced");
    assert_eq!(fs::read(binary).unwrap(), library);

    let conflicted = format!("<<<<<<< HEAD\n{VERSION_1}");
    let old = put(&folder, "old", &conflicted);
    isa_info(&["baseline", "v6.co", "missing.so", "-o", &old])
        .exits(2)
        .says("no baseline was written");
    isa_info(&["baseline", "host-only.o", "-o", &old]).exits(3);
    assert_eq!(fs::read_to_string(&old).unwrap(), conflicted);
    isa_info(&["baseline", "v6.co", "-o", &old]).exits(0).says("1 kernel in");
    isa_info(&["diff", &old, "v6.co"]).exits(0).prints("1 unchanged");
}

#[test]
fn the_config_gives_the_launch_and_the_file() {
    let folder = TempDir::new().unwrap();
    put(
        &folder,
        "isa-info.toml",
        "baseline = 'gpu.baseline'\n[[launch]]\nkernel = 'saxpy'\nworkgroup-size = 128\n",
    );
    let library: PathBuf = fixtures().join("library.so");
    Run::of(command().current_dir(&folder).arg("baseline").arg(library)).exits(0);
    let text = fs::read_to_string(folder.path().join("gpu.baseline")).unwrap();
    assert!(text.lines().all(|line| line.contains("@128") == line.contains("saxpy")), "{text}");
}
