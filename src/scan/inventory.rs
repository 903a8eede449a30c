//! The results of a scan.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::{KernelRecord, LaunchOptions, Object, Problem, SplitLibrary, Unexamined};
use crate::container::Item;

/// Everything that a scan found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Inventory {
    /// The code objects, in the order of the inputs.
    pub objects: Vec<Object>,
    /// The totals, and all that was not a code object.
    pub summary: Summary,
}

impl Inventory {
    /// Every kernel with its occupancy.
    pub fn records(&self, launch: &LaunchOptions) -> impl Iterator<Item = KernelRecord> {
        self.objects.iter().flat_map(|object| object.records(launch))
    }
}

/// The totals of a scan, and what it could not examine.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Code objects for the selected targets.
    pub code_objects: u64,
    /// Selected kernels in them.
    pub kernels: u64,
    /// Parts that could not be read. If there are any, the results are incomplete.
    pub problems: Vec<Problem>,
    /// Code without figures.
    pub unexamined: Vec<Unexamined>,
    /// Libraries whose device code is in kpack archives.
    pub split_libraries: Vec<SplitLibrary>,
    /// Targets that were there and that the filter left out.
    pub other_targets: BTreeSet<String>,
    /// Symbolic links inside folders that lead out of them, and so to something unread.
    pub links_not_followed: Vec<PathBuf>,
    /// The compiler that lowered input which was not machine code.
    pub compiled_by: Option<Arc<str>>,
}

impl Summary {
    /// The warning about links that were not followed, if there were any.
    pub fn links_text(&self) -> Option<String> {
        let first = self.links_not_followed.first()?.display();
        let links = crate::text::count(self.links_not_followed.len(), "symbolic link");
        Some(format!(
            "{links} out of the folder went unfollowed, such as {first}; name a link to read it"
        ))
    }

    pub(super) fn record(&mut self, item: Item) {
        match item {
            Item::Object(_) => {}
            Item::OtherTarget(target) => drop(self.other_targets.insert(target)),
            Item::Unexamined(unexamined) => self.unexamined.push(unexamined),
            Item::SplitLibrary(library) => self.split_libraries.push(library),
            Item::Problem(problem) => self.problems.push(problem),
        }
    }
}
