//! The totals of a scan.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Location, Problem, Unexamined};
use crate::code_object::Selection;
use crate::container::{Clang, Companion, Exclusions, Header, Item, SplitLibrary};
use crate::isa::Target;

/// The totals of a scan, and what it could not examine.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// Code objects for the selected targets.
    #[serde(skip)]
    pub code_objects: u64,
    /// Selected kernels in them.
    #[serde(skip)]
    pub kernels: u64,
    /// Their targets.
    #[serde(skip)]
    pub targets: BTreeSet<Target>,
    /// Targets that were there and were not selected.
    #[serde(skip)]
    pub other_targets: BTreeSet<Target>,
    /// Parts that could not be read. If there are any, the results are incomplete.
    #[serde(rename = "errors")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Part>"))]
    pub problems: Vec<Problem>,
    /// Code without figures: it is not compiled yet, not for an AMD compute runtime, or not opened.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Part>"))]
    pub unexamined: Vec<Unexamined>,
    /// Such code that was also read as machine code.
    #[serde(skip)]
    pub(crate) by_products: Vec<Unexamined>,
    /// The compiler that lowered input which was not machine code.
    #[serde(skip)]
    pub(crate) compiled_by: Option<Arc<Clang>>,
    #[serde(skip)]
    pub(crate) inputs: Vec<Arc<str>>,
    #[serde(skip)]
    pub(crate) selection: Selection,
    #[serde(skip)]
    pub(crate) excluded: Exclusions,
    /// The kernels to suggest if none matches.
    #[serde(skip)]
    pub(crate) nearest_names: Vec<String>,
    /// Of all code, selected or not; only if the scan was to keep them.
    #[serde(skip)]
    pub(crate) headers: Vec<Header>,
    #[serde(skip)]
    pub(crate) split_libraries: Vec<SplitLibrary>,
    #[serde(skip)]
    pub(crate) companions: Vec<Companion>,
    /// Symbolic links to a folder above the input, and so to something unread.
    #[serde(skip)]
    pub(crate) links_not_followed: Vec<PathBuf>,
}

/// What a summary takes from a code object.
pub(super) struct Tally {
    pub target: Target,
    pub kernels: usize,
    pub compiled_by: Option<Arc<Clang>>,
}

impl Summary {
    pub(super) fn count(&mut self, tally: Tally) {
        self.code_objects += 1;
        self.kernels += tally.kernels as u64;
        self.targets.insert(tally.target);
        self.compiled_by = self.compiled_by.take().or(tally.compiled_by);
    }

    pub(super) fn record(&mut self, item: Item) {
        match item {
            Item::Object(_) => {}
            Item::NotSelected(header) => self.other_targets.extend(header.target()),
            Item::Unexamined(unexamined) => self.unexamined.push(unexamined),
            Item::SplitLibrary(library) => self.split_libraries.push(library),
            Item::Companion(companion) => self.companions.push(companion),
            Item::Problem(problem) => self.problems.push(problem),
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Gap"))]
struct Part {
    /// The input file.
    file: Arc<str>,
    /// The path through its containers.
    location: String,
    message: String,
}

impl Part {
    fn new(at: &Location, message: String) -> Self {
        Self { file: Arc::clone(at.file()), location: at.to_string(), message }
    }
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Part::new(&self.location, self.cause.to_string()).serialize(serializer)
    }
}

impl Serialize for Unexamined {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let target = self.target.map_or(String::new(), |target| format!(" for {target}"));
        let message = format!("{}{target}", self.location.format());
        Part::new(&self.location, message).serialize(serializer)
    }
}
