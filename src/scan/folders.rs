//! Walking folders, and following their symbolic links to each file once.

use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::Input;
use crate::bytes::ReadError;
use crate::container::{Cost, Exclusions, Location, Sidecar, Walker};

/// A file up to this size is one task; a larger one is opened at once and split into tasks.
const SMALL_FILE_BYTES: u64 = 256 << 10;
/// The kernel makes these up, and a root file system has links into them.
const VIRTUAL_FOLDERS: [&str; 2] = ["/proc", "/sys"];

/// The real paths of the files and folders that are read, each with the path that results show.
type Roots = HashMap<PathBuf, PathBuf>;

/// The state that all folders of one scan share.
pub(super) struct Folders<'a> {
    inputs: &'a [Input],
    excluded: &'a Exclusions,
    /// A folder that is not to be read, and may be made only during the scan.
    skipped: Option<&'a Path>,
    /// Worked out at the first link.
    named: OnceCell<Roots>,
    followed: Roots,
    /// Links to a folder above them, which would bring in all that lies beside the input.
    pub unfollowed: Vec<PathBuf>,
}

impl<'a> Folders<'a> {
    pub fn new(inputs: &'a [Input], excluded: &'a Exclusions, skipped: Option<&'a Path>) -> Self {
        Self {
            inputs,
            excluded,
            skipped,
            named: OnceCell::new(),
            followed: Roots::new(),
            unfollowed: Vec::new(),
        }
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.excluded.covers_path(path)
    }

    /// Reads the folder's own files first, so that a library goes by its name and not by a link's.
    pub fn walk(&mut self, input: &Arc<str>, folder: &Path, walker: &mut Walker<'_>) {
        let mut links = VecDeque::from(self.walk_tree(input, folder, None, walker));
        while let Some(link) = links.pop_front().filter(|_| !walker.is_stopped()) {
            let at = Location::of_file(input, link.clone());
            match self.follow(input, link, walker) {
                Ok(further) => links.extend(further),
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    walker.problem(&at, ReadError::Io(error.into()))
                }
                Err(_) => walker.dangling_link(&at),
            }
        }
    }

    /// Returns the links in the folder that it leads to, if it does.
    fn follow(
        &mut self,
        input: &Arc<str>,
        link: PathBuf,
        walker: &mut Walker<'_>,
    ) -> io::Result<Vec<PathBuf>> {
        let real = link.canonicalize()?;
        let is_virtual = VIRTUAL_FOLDERS.iter().any(|folder| real.starts_with(folder));
        let is_repeat = self.is_read(&real) && !has_own_sidecar(&link, &real);
        if is_repeat {
            // An index serves by its name, whatever other names its bytes have.
            walker.note_index(&Location::of_file(input, link.clone()), "");
        }
        if is_virtual || is_repeat || self.is_skipped(&real) {
            return Ok(Vec::new());
        }
        let metadata = real.metadata()?;
        if metadata.is_dir() && link.with_file_name(".").canonicalize()?.starts_with(&real) {
            self.unfollowed.push(link);
            return Ok(Vec::new());
        }
        self.followed.insert(real.clone(), link.clone());
        if metadata.is_dir() {
            return Ok(self.walk_tree(input, &link, Some(&real), walker));
        } else if metadata.is_file() {
            read_file(Location::of_file(input, link), metadata.len(), walker);
        }
        Ok(Vec::new())
    }

    /// The path that results show for `real`, if it was named or a link has led to it.
    fn root(&self, real: &Path) -> Option<&PathBuf> {
        let named = self.named.get_or_init(|| {
            let paths =
                self.inputs.iter().filter_map(Input::path).filter(|path| !self.is_excluded(path));
            paths.filter_map(|path| Some((path.canonicalize().ok()?, path.into()))).collect()
        });
        self.followed.get(real).or_else(|| named.get(real))
    }

    /// Whether the scan gets to this real path some other way.
    fn is_read(&self, real: &Path) -> bool {
        real.ancestors().any(|root| {
            let (Some(shown), Ok(below)) = (self.root(root), real.strip_prefix(root)) else {
                return false;
            };
            let mut steps = below.ancestors().filter(|step| !step.as_os_str().is_empty());
            !steps.any(|step| self.is_excluded(&shown.join(step)))
        })
    }

    fn is_skipped(&self, folder: &Path) -> bool {
        let skipped = self.skipped.and_then(|skipped| skipped.canonicalize().ok());
        skipped.is_some() && skipped == folder.canonicalize().ok()
    }

    /// Reads the files below `folder`, and returns the links. It has a `real` path if it is a link
    /// itself, and may then hold what is read anyway.
    fn walk_tree(
        &self,
        input: &Arc<str>,
        folder: &Path,
        real: Option<&Path>,
        walker: &mut Walker<'_>,
    ) -> Vec<PathBuf> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let path = entry.path();
            let real = real.and_then(|real| Some(real.join(path.strip_prefix(folder).ok()?)));
            let is_repeat = real.is_some_and(|real| self.root(&real).is_some());
            let is_skipped = entry.file_type().is_dir() && self.is_skipped(path);
            !is_repeat && !is_skipped && !self.is_excluded(path)
        };
        // Siblings differ only at the end, and whole paths compare faster than their last parts are found.
        let entries = WalkDir::new(folder)
            .min_depth(1)
            .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
        let mut links = Vec::new();
        for entry in entries.into_iter().filter_entry(is_wanted) {
            if walker.is_stopped() {
                break;
            }
            let read = entry.and_then(|entry| {
                if entry.file_type().is_file() {
                    let size = entry.metadata()?.len();
                    read_file(Location::of_file(input, entry.into_path()), size, walker);
                } else if entry.file_type().is_symlink() {
                    links.push(entry.into_path());
                }
                Ok(())
            });
            if let Err(error) = read {
                let at = Location::of_file(input, error.path().unwrap_or(folder).into());
                let cause = error
                    .into_io_error()
                    .unwrap_or_else(|| io::Error::other("the folder contains itself"));
                walker.problem(&at, ReadError::Io(cause.into()));
            }
        }
        links
    }
}

fn read_file(at: Location, size: u64, walker: &mut Walker<'_>) {
    if size > SMALL_FILE_BYTES {
        walker.file(&at, Some(size));
    } else {
        walker.spawn(Cost { work: 0, held: 0 }, move |walker| walker.file(&at, Some(size)));
    }
}

/// Whether a link to a Triton object stands for another launch than the object itself.
fn has_own_sidecar(link: &Path, real: &Path) -> bool {
    let sidecar_of = |object| Sidecar::path_beside(object)?.canonicalize().ok();
    sidecar_of(link).is_some_and(|own| Some(own) != sidecar_of(real))
}
