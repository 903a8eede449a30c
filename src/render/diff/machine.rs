//! The JSON output.

use serde::{Serialize, Serializer};

use crate::diff::{Comparison, Entry, Figure, Sweep, Track};
use crate::render::json::Gaps;
use crate::scan::{KernelRecord, Summary};

/// The body of `diff --format json`. Of more than two builds, it compares the first and the last.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report<'a> {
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
    lost_targets: Vec<Lost<'a>>,
    added_targets: &'a [String],
    /// For more than two builds, each kernel that differs: its record in each build, or null.
    sweep: Option<Vec<Vec<Option<Record<'a>>>>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Build<'a> {
    path: &'a str,
    #[serde(flatten)]
    gaps: Gaps,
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
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AddedKernel"))]
struct Added<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    /// The mangled name of the removed kernel that this likely is.
    renamed_from: Option<&'a str>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "LostTarget"))]
struct Lost<'a> {
    target: &'a str,
    /// Whether the whole build lost it, and not only some kernels.
    whole: bool,
    /// The build's targets for that processor that remain, with other suffixes.
    remaining: &'a [String],
    /// The mangled names of the kernels that lost it.
    kernels: Vec<&'a str>,
}

impl<'a> Report<'a> {
    /// The report on `builds`, each a path and the summary of its scan.
    pub fn new(
        builds: impl IntoIterator<Item = (&'a String, &'a Summary)>,
        comparison: &'a Comparison<'a>,
        sweep: Option<&'a Sweep<'a>>,
    ) -> Self {
        let build = |(path, summary): (&'a String, _)| Build { path, gaps: Gaps::of(summary) };
        let changed = comparison.changed.iter().map(|change| Changed {
            before: Record(change.before),
            after: Record(change.after),
            regressions: change.regressions().map(|delta| delta.figure).collect(),
        });
        let added = comparison.added.iter().map(|added| Added {
            record: Record(added.entry),
            renamed_from: added.renamed_from.map(|old| &*old.kernel.name),
        });
        let lost = comparison.lost_targets.iter().map(|lost| Lost {
            target: &lost.target,
            whole: lost.is_whole,
            remaining: &lost.remaining,
            kernels: lost.kernels.iter().map(|entry| &*entry.kernel.name).collect(),
        });
        let records =
            |track: &Track<'a>| track.entries.iter().map(|entry| entry.map(Record)).collect();
        Self {
            builds: builds.into_iter().map(build).collect(),
            regression: comparison.has_regression() || sweep.is_some_and(Sweep::has_regression),
            changed: changed.collect(),
            added: added.collect(),
            removed: comparison.removed.iter().copied().map(Record).collect(),
            unchanged: comparison.unchanged,
            lost_targets: lost.collect(),
            added_targets: &comparison.added_targets,
            sweep: sweep.map(|sweep| sweep.tracks.iter().map(records).collect()),
        }
    }
}
