//! The folders of rocBLAS and hipBLASLt, whose code loads only through an index.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::pool::{path_in_input, split_path, without_gpus};
use super::{Bundle, Cause, Match, Reason};
use crate::container::{Companion, Header, Location, tensile_index_target};
use crate::grouping::grouped;
use crate::isa::Processor;
use crate::text::first_few;

const PIECE_PREFIX: &str = "TensileLibrary";
const HELPERS_PREFIX: &str = "Kernels.so-";

/// Whether it is one of the files that an index lists.
pub(super) fn is_piece(location: &Location) -> bool {
    split_path(&path_in_input(location)).1.starts_with(PIECE_PREFIX)
}

/// The folder of one of Tensile's files. One that was named alone has none to be judged by.
fn folder_of(location: &Location) -> Option<String> {
    let path = path_in_input(location);
    let (_, name) = split_path(&path);
    let is_tensile = name.starts_with(PIECE_PREFIX) || name.starts_with(HELPERS_PREFIX);
    is_tensile.then(|| split_path(&location.binary().to_string()).0.to_owned())
}

/// The entries of one pool, with each Tensile library's apart. Several libraries share a pool where a
/// folder above them all names a GPU, as in AMD's `_rocm_sdk_libraries_gfx110X` wheels.
pub(super) fn by_library(entries: Vec<Header>) -> Vec<Vec<Header>> {
    let library_of = |entry: &Header| without_gpus(split_path(&path_in_input(&entry.location)).0);
    let own = entries.iter().filter(|entry| folder_of(&entry.location).is_some());
    let libraries: BTreeSet<_> = own.map(library_of).collect();
    if libraries.is_empty() {
        return vec![entries];
    }
    grouped(entries, |entry| libraries.get(&library_of(entry)))
}

/// The indexes of a scan, by their folder.
pub(super) struct Indexes<'a>(HashMap<String, Vec<&'a Location>>);

impl<'a> Indexes<'a> {
    pub fn new(companions: &'a [Companion]) -> Self {
        let mut by_folder: HashMap<_, Vec<_>> = HashMap::default();
        for companion in companions {
            if let Companion::TensileIndex(index) = companion
                && let Some(folder) = folder_of(index)
            {
                by_folder.entry(folder).or_default().push(index);
            }
        }
        Self(by_folder)
    }

    /// Those that lie beside any of `entries`.
    pub fn beside(&self, entries: &[Header]) -> Vec<Location> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let folders: BTreeSet<_> = entries.iter().filter_map(|e| folder_of(&e.location)).collect();
        let indexes = folders.iter().filter_map(|folder| self.0.get(folder)).flatten();
        indexes.map(|&index| index.clone()).collect()
    }
}

/// Whether the libraries would open this index for `processor`. They try no generic target.
fn serves(index: &Location, processor: &Processor) -> bool {
    tensile_index_target(split_path(&path_in_input(index)).1).is_some_and(|target| {
        target.is_empty() || target.split("-xnack").next() == Some(processor.name)
    })
}

/// The reason, if some of what was picked out of `pool` lies in a folder without an index.
pub(super) fn missing_index(
    pool: &Bundle,
    picked: &[(Match, &Header)],
    processor: &Processor,
) -> Option<Reason> {
    let mut folders: BTreeSet<_> =
        picked.iter().filter_map(|(_, entry)| folder_of(&entry.location)).collect();
    for index in pool.indexes.iter().filter(|index| serves(index, processor)) {
        folders.remove(&folder_of(index).unwrap_or_default());
    }
    let folders = Vec::from_iter(folders);
    (!folders.is_empty()).then(|| Reason {
        cause: Cause::MissingIndex,
        message: format!(
            "there is Tensile code for {processor}, and no index to find it by: {} has no TensileLibrary_lazy_{processor}.dat, TensileLibrary_{processor}.dat or TensileLibrary.dat",
            first_few(&folders, "folder")
        ),
        fix: format!("install the library's files for {processor} again, with their .dat files"),
        bundles: 1,
    })
}
