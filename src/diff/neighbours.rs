//! Files near an input that have its name. Two targets that each build a `kernels.o` and record it
//! alone must not take turns in dropping each other's entries.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::baseline::{Contents, Purpose};
use super::binary::Binary;
use super::{Snapshot, compare};
use crate::Request;

/// A namesake is looked for in the folders beside each of this many above a binary.
const LEVELS: usize = 3;

/// A folder, and the path that is looked for in it and in each folder that it holds.
type Search = (PathBuf, PathBuf);

pub(super) struct Neighbours<'a> {
    build: &'a Snapshot,
    request: &'a Request,
    baseline: &'a Path,
    /// The build's own files, once they are needed.
    own_files: Option<HashSet<PathBuf>>,
    /// The names of the kernels that each search found, as many binaries can share one.
    kernels: HashMap<Search, HashSet<Arc<str>>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(build: &'a Snapshot, request: &'a Request, baseline: &'a Path) -> Self {
        Self { build, request, baseline, own_files: None, kernels: HashMap::default() }
    }

    /// Whether a namesake of `binary` has any of these kernels.
    pub fn have_any(&mut self, binary: &Binary, kernels: &[&str]) -> bool {
        for search in self.searches(binary) {
            if !self.kernels.contains_key(&search) {
                let files = self.files(&search).into_iter().map(Into::into).collect();
                let found = Snapshot::scan(self.request, files);
                let names = found.entries.iter().map(|entry| entry.stable_name().into());
                self.kernels.insert(search.clone(), names.collect());
            }
            if kernels.iter().any(|&name| self.kernels[&search].contains(name)) {
                return true;
            }
        }
        false
    }

    /// A namesake of the build's only binary that equals the baseline `before`, and not its next
    /// `text`. Nothing tells whether that is a stale copy or a binary of its own.
    pub fn displaced(&mut self, before: &Snapshot, text: &str) -> Option<String> {
        let [binary] = &self.build.binaries[..] else { return None };
        let searches = self.searches(binary);
        let files: Vec<_> = searches.iter().flat_map(|search| self.files(search)).collect();
        if files.is_empty() {
            return None;
        }
        let after = Contents::read(self.request, "", text.as_bytes(), Purpose::Comparison).ok()?;
        let is_displaced = |file: &PathBuf| {
            let namesake = Snapshot::scan(self.request, vec![file.clone().into()]);
            let equals = |baseline| compare(baseline, &namesake).changes.is_empty();
            !namesake.entries.is_empty() && equals(before) && !equals(&after.snapshot)
        };
        files.into_iter().find(is_displaced).map(|file| file.display().to_string())
    }

    fn searches(&self, binary: &Binary) -> Vec<Search> {
        let (Some(file), Ok(baseline)) = (file_of(binary), self.baseline.canonicalize()) else {
            return Vec::new();
        };
        let mut searches = Vec::new();
        // Above the baseline lie other projects.
        let folders = file.ancestors().skip(1).take(LEVELS);
        for folder in folders.take_while(|folder| !baseline.starts_with(folder)) {
            if let (Some(parent), Ok(rest)) = (folder.parent(), file.strip_prefix(folder)) {
                searches.push((parent.into(), rest.into()));
            }
        }
        searches
    }

    /// What `search` finds outside the build, in order.
    fn files(&mut self, (parent, rest): &Search) -> Vec<PathBuf> {
        let binaries = self.build.binaries.iter();
        let own = self.own_files.get_or_insert_with(|| binaries.filter_map(file_of).collect());
        let folders = fs::read_dir(parent).into_iter().flatten().flatten().map(|it| it.path());
        let mut files: Vec<_> = folders.chain([parent.clone()]).map(|it| it.join(rest)).collect();
        files.retain(|file| {
            file.is_file() && file.canonicalize().is_ok_and(|it| !own.contains(&it))
        });
        files.sort();
        files
    }
}

/// Its real path, unless it is in a package.
fn file_of(binary: &Binary) -> Option<PathBuf> {
    let found = binary.found.as_ref().filter(|found| found.place.member.is_none())?;
    Path::new(&*found.place.file).canonicalize().ok()
}
