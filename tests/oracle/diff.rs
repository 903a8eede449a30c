//! Real libraries against themselves and their baselines.

use std::collections::HashSet;

use isa_info::diff::{Snapshot, compare};
use isa_info::scan::{LaunchOptions, Scanner};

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
        assert_eq!(json["unchanged"], Scanner::new().scan([&set]).summary.kernels);
        assert_eq!(json["removed"], serde_json::json!([]));
    }
}

#[test]
fn reordered_bundles_change_nothing() {
    let launch = |_: Option<_>, _: &_| LaunchOptions::default();
    let (forwards, _) = Snapshot::scan(&Scanner::new(), [corpus("rocsparse")], launch);
    let mut backwards = Snapshot::default();
    for object in Scanner::new().scan([corpus("rocsparse")]).objects.iter().rev() {
        backwards.append(Snapshot::of_object(object, launch));
    }
    let entries = forwards.entries();
    let distinct: HashSet<_> =
        entries.iter().map(|entry| (&entry.kernel.name, entry.target())).collect();
    assert!(distinct.len() < entries.len(), "the library repeats names");
    assert_eq!(compare(&forwards, &backwards).unchanged, entries.len());
}
