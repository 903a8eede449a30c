//! Real ROCm libraries, against totals that LLVM's tools gave.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use isa_info::code_object::{Pattern, demangle};
use isa_info::scan::{LaunchOptions, Object, Scanner};

use crate::support::{Run, isa_info, rows};
use crate::{corpus, reference};

type Totals = BTreeMap<String, [u64; 7]>;

fn expected(set: &str) -> Totals {
    let rows = csv::Reader::from_path(reference("corpus/expected.csv"))
        .unwrap()
        .into_deserialize::<(String, String, [u64; 7])>();
    rows.map(Result::unwrap)
        .filter(|(name, ..)| name == set)
        .map(|(_, processor, totals)| (processor, totals))
        .collect()
}

fn totals(path: &Path) -> Totals {
    let mut totals = Totals::new();
    let summary = Scanner::new().stream([path], std::convert::identity, |object: Object| {
        let sums =
            totals.entry(object.code.target.id().unwrap().processor.name.into()).or_default();
        sums[0] += 1;
        for r in isa_info::Request::new().records(&object) {
            assert!(r.waves_per_simd > Some(0), "{r:?}");
            let figures = [
                Some(1),
                r.vgpr_count,
                r.sgpr_count,
                r.lds_bytes,
                r.scratch_bytes,
                r.vgpr_spills.map(|spills| spills.min(1)),
            ];
            sums[1..]
                .iter_mut()
                .zip(figures)
                .for_each(|(sum, figure)| *sum += u64::from(figure.unwrap_or(0)));
        }
        ControlFlow::Continue(())
    });
    assert!(summary.problems.is_empty(), "{:?}", summary.problems);
    totals
}

#[test]
fn every_set_gives_its_totals_unpacked_and_packed() {
    let manifest = std::fs::read_to_string(reference("corpus/manifest.txt")).unwrap();
    assert_eq!(manifest.lines().count(), 5);
    for line in manifest.lines() {
        let [set, _, _, archive, _] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        assert!(!expected(set).is_empty());
        assert_eq!(totals(&corpus(set)), expected(set), "{set}");
        assert_eq!(totals(&corpus("archives").join(archive)), expected(set), "{archive}");
    }
}

#[test]
fn the_further_sets_give_their_totals_unpacked_and_packed() {
    let manifest = std::fs::read_to_string(reference("corpus/more-manifest.txt")).unwrap();
    let table = csv::Reader::from_path(reference("corpus/more-expected.csv")).unwrap();
    let expected: BTreeMap<String, [u64; 4]> =
        table.into_deserialize().map(Result::unwrap).collect();
    assert_eq!((manifest.lines().count(), expected.len()), (3, 3));
    for line in manifest.lines() {
        let [set, _, _, archive, _] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let unpacked = totals(&corpus(set));
        // Code objects, kernels, VGPRs, and kernels that spill.
        let sums = [0, 1, 2, 6].map(|column| unpacked.values().map(|row| row[column]).sum::<u64>());
        assert_eq!(sums, expected[set], "{set}");
        assert_eq!(totals(&corpus("archives").join(archive)), unpacked, "{archive}");
    }
}

#[test]
fn the_known_oddities_are_seen() {
    let inventory = Scanner::new().scan([corpus("cupy7"), corpus("aiter")]);
    let records: Vec<_> = inventory.records(&LaunchOptions::default()).collect();
    let padded = records.iter().filter(|record| {
        record.occupancy.unwrap().padded().contains(isa_info::occupancy::Limiter::Vgprs)
    });
    assert_eq!(padded.count(), 1213);
    assert_eq!(records.iter().filter(|record| record.vgpr_spills.is_none()).count(), 2501);
    assert_eq!(records.iter().filter(|record| record.code_bytes.is_none()).count(), 0);
    let from_sidecars: Vec<_> =
        records.iter().filter_map(|record| record.dynamic_lds_bytes).collect();
    assert_eq!(
        (from_sidecars.len(), from_sidecars.iter().min(), from_sidecars.iter().max()),
        (112, Some(&3200), Some(&38912))
    );
}

#[test]
fn names_demangle_as_llvm_has_them() {
    let inventory = Scanner::new().scan(["rocsparse", "rocrand", "jax", "aiter"].map(corpus));
    let mut names: BTreeSet<_> = inventory
        .objects
        .iter()
        .flat_map(|object| &object.code.kernels)
        .map(|kernel| &*kernel.name)
        .collect();
    // Lambdas are spelt as GNU c++filt has them.
    names.retain(|name| !demangle(name).signature().contains("{lambda"));
    let list = crate::build::folder(&[(
        "names",
        names.iter().map(|name| format!("{name}\n")).collect::<String>().as_bytes(),
    )]);
    let theirs = Run::of(
        Command::new("llvm-cxxfilt-22")
            .stdin(std::fs::File::open(list.path().join("names")).unwrap()),
    )
    .exits(0)
    .stdout;
    assert_eq!(theirs.lines().count(), names.len());
    let differing: Vec<_> = names
        .iter()
        .zip(theirs.lines())
        .filter(|(name, theirs)| demangle(name).signature() != *theirs)
        .collect();
    let shown: Vec<_> = differing
        .iter()
        .take(4)
        .map(|(name, theirs)| format!("{}\n{theirs}", demangle(name).signature()))
        .collect();
    assert!(differing.is_empty(), "{} differ:\n{}", differing.len(), shown.join("\n"));
    assert!(
        names.iter().zip(theirs.lines()).all(|(name, theirs)| Pattern::new(theirs).matches(name))
    );
}

#[test]
fn libraries_split_by_amds_tool_give_the_kernels_of_the_whole_one() {
    let kernels = |path| {
        let path = reference("samples/kpack").join(path);
        let json = isa_info(&[path.to_str().unwrap(), "--format", "json"]).exits(0).json();
        let mut rows = rows(&json["kernels"], &["target", "name", "vgpr_count", "lds_bytes"]);
        rows.sort();
        rows
    };
    let whole = kernels("libdemo-before-split.so");
    assert_eq!(whole.len(), 6);
    for path in [
        "per-target",
        "per-target/lib/libdemo.so",
        "per-target/.kpack",
        "zstd",
        "zstd/lib/libdemo.so",
        "zstd/.kpack",
    ] {
        assert_eq!(kernels(path), whole, "{path}");
    }
}
