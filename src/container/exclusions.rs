//! The paths and members that a caller leaves out.

use std::path::{Component, Path};

use wildmatch::WildMatch;

use super::Location;

/// Globs, of which each is held against the last parts of a path.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusions(Vec<Vec<Part>>);

#[derive(Clone, Debug)]
enum Part {
    Name(WildMatch),
    /// `**`
    AnyFolders,
}

/// The names in a glob or a member's path, which may be written as results show it.
fn names(path: &str) -> impl Iterator<Item = &str> {
    let names = path.split(" > ").flat_map(|path| path.split(['/', '\\']));
    names.filter(|name| !matches!(*name, "" | "." | ".."))
}

impl Exclusions {
    pub fn add(&mut self, glob: &str) {
        let mut names: Vec<_> = names(glob.trim()).collect();
        // All that is in a folder goes with it.
        while names.len() > 1 && names.last() == Some(&"**") {
            names.pop();
        }
        let part =
            |name| if name == "**" { Part::AnyFolders } else { Part::Name(WildMatch::new(name)) };
        self.0.extend((!names.is_empty()).then(|| names.into_iter().map(part).collect()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this file or folder is left out by its own name, whatever holds for its parents.
    pub fn covers_path(&self, path: &Path) -> bool {
        !self.is_empty() && self.covers(&names_on_disk(path), 1)
    }

    /// Whether the member `name` of `archive` is left out, or a folder of the archive that it is in.
    pub(super) fn covers_member(&self, archive: &Location, name: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let place = archive.place();
        let mut path = names_on_disk(Path::new(&*place.file));
        path.extend(
            names(place.member.as_deref().unwrap_or_default()).chain(names(name)).map(Into::into),
        );
        self.covers(&path, names(name).count())
    }

    /// Whether a glob matches a run of names that ends at one of the `last` ones.
    fn covers(&self, path: &[String], last: usize) -> bool {
        self.0.iter().any(|glob| {
            // Whether the parts so far match a run that ends before each name.
            let mut ends = vec![true; path.len() + 1];
            for part in glob {
                match part {
                    Part::AnyFolders => (1..ends.len()).for_each(|at| ends[at] |= ends[at - 1]),
                    Part::Name(name) => {
                        for at in (0..path.len()).rev() {
                            ends[at + 1] = ends[at] && name.matches(&path[at]);
                        }
                        ends[0] = false;
                    }
                }
            }
            ends.iter().rev().take(last).any(|&is_end| is_end)
        })
    }
}

/// From the root, so that a glob means the same from any working folder.
fn names_on_disk(path: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::Normal(name) => names.push(name.to_string_lossy().into_owned()),
            Component::Prefix(drive) => {
                names.push(drive.as_os_str().to_string_lossy().into_owned())
            }
            Component::ParentDir => drop(names.pop()),
            Component::RootDir | Component::CurDir => {}
        }
    }
    names
}
