//! Lines of the source files that a binary names.
//!
//! The binary may come from anyone, and the output may go to a public log. So only regular files
//! with the extension of a source are opened, and only a short piece of a line is shown.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::cli::render::Look;
use crate::code::SourceLine;
use crate::grouping::{IndexMap, IndexSet};
use crate::repository::Repository;
use crate::text::{first_few, printable};

const EXTENSIONS: &str = "c c++ cc cl clcpp cpp cppm cu cuh cxx def f f03 f08 f90 f95 h h++ hh hip \
    hpp hxx inc inl ipp jl ll mlir mojo py rs s tcc tpp zig";
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_QUOTE_CHARS: usize = 160;
const KEPT_FILES: usize = 8;

/// Reads source files, and keeps the last few.
pub struct Quotes {
    is_on: bool,
    /// `None` for what cannot be quoted.
    files: IndexMap<Arc<str>, Option<Source>>,
    /// When the binary that is being explained was written.
    built: Option<SystemTime>,
    /// The quoted files that were written after that.
    newer: IndexSet<String>,
}

struct Source {
    path: PathBuf,
    modified: Option<SystemTime>,
    text: String,
    line_starts: Vec<usize>,
}

impl Quotes {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, files: IndexMap::default(), built: None, newer: IndexSet::default() }
    }

    /// Starts on the kernel of this binary.
    pub fn begin(&mut self, binary: &str) {
        self.built = Path::new(binary).metadata().and_then(|it| it.modified()).ok();
    }

    /// The line without its indent, safe for a terminal; `None` if it is not at hand or empty.
    pub fn of(&mut self, line: &SourceLine, repository: &Repository) -> Option<String> {
        if !self.is_on {
            return None;
        }
        if self.files.len() >= KEPT_FILES && !self.files.contains_key(&line.file) {
            self.files.shift_remove_index(0);
        }
        let entry = self.files.entry(Arc::clone(&line.file));
        let source =
            entry.or_insert_with(|| Source::read(&repository.find(&line.file)?)).as_ref()?;
        let text = source.line(line.line)?.trim();
        if source.modified.zip(self.built).is_some_and(|(modified, built)| modified > built) {
            self.newer.insert(source.path.file_name()?.to_string_lossy().into());
        }
        let mut chars = text.chars().map(|c| if c == '\t' { ' ' } else { c });
        let mut quote: String = chars.by_ref().take(MAX_QUOTE_CHARS).collect();
        quote.extend(chars.next().map(|_| '…'));
        (!quote.is_empty()).then(|| printable(&quote).into())
    }

    /// What a reader of the quotes so far should know. A checkout sets a file's time too, so this
    /// is only for a terminal, where someone is likely to be editing.
    pub fn take_remarks(&mut self, look: Look) -> Option<String> {
        let newer = Vec::from_iter(self.newer.drain(..));
        (!newer.is_empty() && look.width.is_some()).then(|| {
            format!("{} changed after the build, so quotes may be off", first_few(&newer, "file"))
        })
    }
}

impl Source {
    fn read(path: &Path) -> Option<Self> {
        // A link could give any file the name of a source.
        let path = path.canonicalize().ok()?;
        let extension = path.extension()?;
        let metadata = path.metadata().ok()?;
        let is_source = EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known));
        if !is_source || !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
            return None;
        }
        let mut bytes = Vec::new();
        File::open(&path).ok()?.take(metadata.len()).read_to_end(&mut bytes).ok()?;
        if bytes.contains(&0) {
            return None;
        }
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
        let later_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let line_starts = std::iter::once(0).chain(later_starts).collect();
        Some(Self { path, modified: metadata.modified().ok(), text, line_starts })
    }

    fn line(&self, number: u32) -> Option<&str> {
        let start = *self.line_starts.get(number.checked_sub(1)? as usize)?;
        self.text[start..].lines().next()
    }
}
