//! The JSON output.

use serde::{Serialize, Serializer};

use super::{ChangeKind, CodeChange, Diff, Entry, LostTarget, Track};
use crate::isa::Target;
use crate::scan::{Figure, KernelRecord, Summary};

/// What changed between builds. Of more than two builds, it compares the first and the last.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DiffReport<'a> {
    /// The builds, oldest first.
    builds: Vec<Build<'a>>,
    /// Whether any build has fewer waves, more spills or scratch, or a lost target.
    regression: bool,
    /// Kernels that both builds have and that differ, the worst first.
    changed: Vec<Changed<'a>>,
    /// Kernels that only the new build has.
    added: Vec<Added<'a>>,
    /// Kernels that only the old build has.
    removed: Vec<Record<'a>>,
    /// The number of kernels that do not differ.
    unchanged: usize,
    /// The number of a baseline's kernels that belong to other binaries, and were left out.
    not_compared: usize,
    lost_targets: &'a [LostTarget],
    added_targets: &'a [Target],
    /// For more than two builds, each kernel that differs: its record in each build, or null.
    sweep: Option<Vec<Vec<Option<Record<'a>>>>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Build<'a> {
    path: String,
    #[serde(flatten)]
    summary: &'a Summary,
}

/// A kernel record.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(transparent)]
struct Record<'a>(
    #[serde(serialize_with = "as_record")]
    #[cfg_attr(feature = "schema", schemars(with = "KernelRecord"))]
    &'a Entry,
);

/// Records are large, so each is made only when it is written.
fn as_record<S: Serializer>(entry: &&Entry, serializer: S) -> Result<S::Ok, S::Error> {
    KernelRecord::serialize(&entry.record(), serializer)
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ChangedKernel"))]
struct Changed<'a> {
    before: Record<'a>,
    after: Record<'a>,
    /// The fields that got worse.
    regressions: Vec<Figure>,
    /// How its machine code differs; null unless that was read in both builds.
    code: Option<&'a [CodeChange]>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AddedKernel"))]
struct Added<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    /// The mangled name of the removed kernel that this likely is.
    renamed_from: Option<&'a str>,
}

impl<'a> DiffReport<'a> {
    /// The report on `diff`.
    pub fn of(diff: &'a Diff) -> Self {
        let (mut changed, mut added, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        for change in &diff.comparison.changes {
            match (change.before(), change.after()) {
                (Some(before), Some(after)) if change.kind != ChangeKind::Renamed => {
                    let regressions = change.regressions().map(|delta| delta.figure).collect();
                    let (before, after) = (Record(before), Record(after));
                    changed.push(Changed {
                        before,
                        after,
                        regressions,
                        code: change.code.as_deref(),
                    });
                }
                (before, after) => {
                    let renamed_from = before.map(|old| &**old.name());
                    added.extend(after.map(|new| Added { record: Record(new), renamed_from }));
                    removed.extend(before.map(Record));
                }
            }
        }
        added.sort_by(|a, b| a.record.0.cmp_by_name(b.record.0));
        removed.sort_by(|a, b| a.0.cmp_by_name(b.0));
        let records = |track: &'a Track| track.0.iter().map(|it| it.as_ref().map(Record)).collect();
        let builds = diff.builds.iter().map(|b| Build { path: b.name(), summary: &b.summary });
        Self {
            builds: builds.collect(),
            regression: diff.has_regression(),
            changed,
            added,
            removed,
            unchanged: diff.comparison.unchanged,
            not_compared: diff.comparison.not_compared,
            lost_targets: &diff.comparison.lost_targets,
            added_targets: &diff.comparison.added_targets,
            sweep: diff.sweep.as_ref().map(|sweep| sweep.tracks.iter().map(records).collect()),
        }
    }
}
