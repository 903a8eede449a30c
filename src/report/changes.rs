//! What changed since a baseline.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::pool::Pool;
use crate::diff::{ChangeKind, Comparison, Entry};
use crate::isa::Target;
use crate::text::{Tone, printable};

#[derive(Hash)]
pub(super) struct Section {
    pub baseline: String,
    pub has_regression: bool,
    pub counts: Vec<(ChangeKind, u64)>,
    pub unchanged: u64,
    pub lost_targets: Vec<String>,
    pub added_targets: Vec<String>,
}

impl ChangeKind {
    /// Whether the table can be filtered for it, which lists only the new build.
    pub(super) fn has_row(self) -> bool {
        !matches!(self, Self::Lost | Self::Removed)
    }
}

/// What happened, the numbers of the name and the target, the rows of its copies, the numbers of
/// the phrases, and the number of the name that it likely had.
#[derive(Serialize)]
struct Item(ChangeKind, usize, usize, Vec<usize>, Vec<usize>, Option<usize>);

/// Every kernel that differs, the worst first.
#[derive(Default, Serialize)]
pub(super) struct List {
    items: Vec<Item>,
    targets: Pool<Target>,
    phrases: Pool<(Tone, String)>,
}

/// The table's `names` gain those of the old kernels.
pub(super) fn since(
    baseline: &Path,
    comparison: &Comparison,
    names: &mut Pool<Arc<str>>,
) -> (Section, List) {
    let mut list = List::default();
    for change in &comparison.changes {
        let mut name = |entry: &Entry| names.add(Arc::clone(entry.name()));
        let places = change.places().map(|it| (Tone::Faint, format!("in {}", printable(it))));
        list.items.push(Item(
            change.kind,
            name(change.entry()),
            list.targets.add(change.entry().target()),
            change.copies.clone(),
            list.phrases.add_all(change.phrases().into_iter().chain(places)),
            change.renamed_from().map(name),
        ));
    }
    let kinds = comparison.changes.chunk_by(|a, b| a.kind == b.kind);
    let section = Section {
        baseline: printable(&baseline.to_string_lossy()).into(),
        has_regression: comparison.has_regression(),
        counts: kinds.map(|alike| (alike[0].kind, alike.len() as u64)).collect(),
        unchanged: comparison.unchanged as u64,
        lost_targets: comparison
            .lost_targets
            .iter()
            .map(|it| printable(&it.to_string()).into())
            .collect(),
        added_targets: comparison.added_targets.iter().map(ToString::to_string).collect(),
    };
    (section, list)
}
