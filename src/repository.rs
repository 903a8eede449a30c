//! From the paths that a compiler recorded to the files of the user's repository.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::code_object::SourceLine;
use crate::text::join;

/// Folders that lie in a checkout and hold other people's code.
const FOREIGN_FOLDERS: [&str; 3] = ["site-packages", "dist-packages", "_deps"];
/// Parts of the paths of the headers and modules that come with HIP, clang and Triton.
const TOOLCHAIN_PATHS: [&str; 7] = [
    "/amd_detail/",
    "/include/hip/",
    "/lib/clang/",
    "/c++/",
    "/ocml/",
    "/ockl/",
    "/triton/language/",
];
const HEADER_ENDINGS: [&str; 8] = [".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp"];
/// A file that was built elsewhere is looked for under at most this many of its last folders.
const MOST_FOLDERS: usize = 32;

/// The git checkout around the current folder, or else that folder itself.
pub(crate) struct Repository {
    work: PathBuf,
    root: PathBuf,
    found: Mutex<HashMap<Arc<str>, Option<PathBuf>>>,
}

impl Repository {
    pub fn here() -> Self {
        let work = Path::new(".").canonicalize().unwrap_or_default();
        let root = work.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&work);
        Self { root: root.into(), work, found: Mutex::default() }
    }

    /// The regular file on this machine that a recorded path stands for, in the repository or not.
    pub fn find(&self, recorded: &Arc<str>) -> Option<PathBuf> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.entry(Arc::clone(recorded)).or_insert_with(|| self.search(recorded)).clone()
    }

    fn search(&self, recorded: &str) -> Option<PathBuf> {
        let parts: Vec<_> = recorded.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
        // Windows would ask another machine for `\\host\file`.
        let is_local = !matches!(recorded.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
        let mut paths = Vec::from_iter(is_local.then(|| self.work.join(recorded)));
        // A container or another checkout had the same files under another root.
        if !parts.iter().any(|part| FOREIGN_FOLDERS.contains(part)) {
            // Any library has a `util.h`, so a header's name alone proves nothing.
            let is_header = HEADER_ENDINGS.iter().any(|ending| recorded.ends_with(ending));
            let after_last = parts.len().saturating_sub(is_header.into());
            let ends = (parts.len().saturating_sub(MOST_FOLDERS)..after_last)
                .map(|start| PathBuf::from_iter(&parts[start..]))
                .filter(|end| matches!(end.components().next(), Some(Component::Normal(_))));
            paths.extend(ends.flat_map(|end| [self.root.join(&end), self.work.join(&end)]));
        }
        paths.iter().find(|path| path.is_file())?.canonicalize().ok()
    }

    /// The path from the repository's root, with `/`, if it is one of the repository's own files.
    pub fn relative(&self, recorded: &Arc<str>) -> Option<String> {
        let file = self.find(recorded)?;
        let parts = file.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        let parts: Vec<_> = parts.collect();
        (!parts.iter().any(|part| FOREIGN_FOLDERS.contains(&&**part))).then(|| join(parts, "/"))
    }

    /// `frame` with its path from the repository's root, if it has one.
    pub fn shown(&self, frame: &SourceLine) -> SourceLine {
        let tidied = || frame.file.trim_start_matches("./").replace("/./", "/");
        SourceLine {
            file: self.relative(&frame.file).unwrap_or_else(tidied).into(),
            line: frame.line,
        }
    }

    /// The frame that the user can change: the innermost in the repository, or else the innermost
    /// outside the toolchain's headers.
    pub fn own_frame<'a>(&self, frames: &'a [SourceLine]) -> Option<&'a SourceLine> {
        let outermost = frames.last()?;
        let own = frames.iter().find(|frame| self.relative(&frame.file).is_some());
        own.or_else(|| frames.iter().find(|frame| !is_of_toolchain(&frame.file)))
            .or(Some(outermost))
    }

    /// [`Self::own_frame`] as it is [shown](Self::shown).
    pub fn line(&self, source: Option<&[SourceLine]>) -> Option<SourceLine> {
        Some(self.shown(self.own_frame(source?)?))
    }
}

fn is_of_toolchain(path: &str) -> bool {
    let path = path.replace('\\', "/");
    TOOLCHAIN_PATHS.iter().any(|part| path.contains(part))
}

#[test]
fn a_header_is_not_taken_for_another_of_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    std::fs::create_dir(root.join("src")).unwrap();
    for name in ["util.h", "main.hip", "src/tile.h"] {
        std::fs::write(root.join(name), "").unwrap();
    }
    let repository = Repository { work: root.clone(), root, found: Mutex::default() };
    let found = |recorded: &str| repository.relative(&recorded.into());
    assert_eq!(found("/elsewhere/vendor/util.h"), None);
    assert_eq!(found("/elsewhere/main.hip").as_deref(), Some("main.hip"));
    assert_eq!(found("/elsewhere/src/tile.h").as_deref(), Some("src/tile.h"));
}
