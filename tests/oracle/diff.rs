//! Real libraries against themselves and their baselines.

use std::collections::HashSet;

use isa_info::diff::{Snapshot, compare};
use isa_info::scan::{KernelRecord, Scanner};

use crate::corpus;
use crate::support::{Run, command};

#[test]
fn a_library_does_not_differ_from_its_baseline() {
    let folder = tempfile::tempdir().unwrap();
    let baseline = folder.path().join("baseline");
    for set in ["rocrand", "rocsparse", "aiter"].map(corpus) {
        Run::of(command().arg("baseline").arg(&set).arg("-o").arg(&baseline)).exits(0);
        let json =
            Run::of(command().args(["diff", "-f", "json"]).args([&baseline, &set])).exits(0).json();
        // Identical copies count as one.
        let without_place = |mut record: KernelRecord| {
            record.place = Default::default();
            serde_json::to_string(&record).unwrap()
        };
        let distinct: HashSet<_> =
            Scanner::new().scan([&set]).kernels().map(without_place).collect();
        assert_eq!(
            (&json["unchanged"], &json["changed"]),
            (&distinct.len().into(), &serde_json::json!([]))
        );
        assert_eq!(json["removed"], serde_json::json!([]));
    }
}

#[test]
fn reordered_bundles_change_nothing() {
    let forwards = Snapshot::read(&isa_info::Request::new(), [corpus("rocsparse")]).unwrap();
    let mut backwards = forwards.clone();
    backwards.entries.reverse();
    let entries = &forwards.entries;
    let distinct: HashSet<_> =
        entries.iter().map(|entry| (entry.name(), entry.record().target)).collect();
    assert!(distinct.len() < entries.len(), "the library repeats names");
    assert_eq!(compare(&forwards, &backwards).unchanged, distinct.len());
}
