//! The baseline file: a header, a line for each kernel and an end mark.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Entry, Snapshot, line};
use crate::kernels::Origin;
use crate::scan::{Input, Nothing, Place, Problem};
use crate::{Request, atomic_file};

const MAGIC: &str = "isa-info baseline";
const VERSION: u32 = 1;
/// It holds no count, which any two branches that add a kernel would both change.
const END: &str = "end of baseline";
/// The header is within this many bytes of the start.
const HEAD_BYTES: u64 = 4096;

/// Why a baseline, or a build to compare with one, could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum BaselineError {
    #[error("cannot read the baseline {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file} is not a baseline, which starts with '{MAGIC} {VERSION}'")]
    NotABaseline { file: String },
    #[error(
        "{file}:{line}: the baseline has format version {version} and this release reads up to {VERSION}; update isa-info"
    )]
    Newer { file: String, line: usize, version: u32 },
    #[error("{file}:{line}: the baseline is damaged: {cause}; restore it, or record it again")]
    Damaged { file: String, line: usize, cause: &'static str },
    #[error(
        "{file} is not a baseline, so it was not replaced; name another file, or delete it first"
    )]
    WouldOverwrite { file: String },
    #[error("there is no kernel to record in {file}")]
    NoKernels { file: String },
    #[error(transparent)]
    Unwritable(io::Error),
    #[error(transparent)]
    Incomplete(Problem),
    #[error(transparent)]
    Empty(Nothing),
}

fn trimmed(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_ascii()
}

fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

fn is_blank(line: &str) -> bool {
    line.is_empty() || line.starts_with('#')
}

/// Whether a file that starts with `head` is meant as a baseline, sound or not.
fn starts_baseline(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let first = head.lines().map(trimmed).find(|line| !is_blank(line) && !is_conflict_marker(line));
    first.is_some_and(|line| line.starts_with(MAGIC))
}

fn head_of(input: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// Whether `input` starts as a baseline does. A pipe is not looked at.
pub(super) fn is_baseline(input: &Input) -> bool {
    match input.path() {
        Some(path) if path.is_file() => {
            File::open(path).and_then(head_of).is_ok_and(|head| starts_baseline(&head))
        }
        _ => {
            input.in_memory().and_then(|all| head_of(all).ok()).is_some_and(|h| starts_baseline(&h))
        }
    }
}

impl Snapshot {
    /// Reads `input`, which must be a baseline.
    pub(crate) fn load(request: &Request, input: &Input) -> Result<Self, BaselineError> {
        let name = input.name();
        match input.path().map(File::open) {
            Some(Ok(file)) => Self::parse(request, name, file),
            Some(Err(cause)) => Err(BaselineError::Unreadable { file: name.to_string(), cause }),
            None => Self::parse(request, name, input.in_memory().unwrap_or_default()),
        }
    }

    fn parse(request: &Request, name: &str, mut input: impl Read) -> Result<Self, BaselineError> {
        let unreadable = |cause| BaselineError::Unreadable { file: name.into(), cause };
        let damaged = |line, cause| BaselineError::Damaged { file: name.into(), line, cause };
        let head = head_of(&mut input).map_err(unreadable)?;
        if !starts_baseline(&head) {
            return Err(BaselineError::NotABaseline { file: name.into() });
        }
        let mut input = BufReader::with_capacity(64 << 10, head.chain(input));
        let mut lines = Lines::new(request, name);
        let (mut bytes, mut number, mut has_header, mut has_ended) = (Vec::new(), 0, false, false);
        loop {
            bytes.clear();
            if input.read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
                break;
            }
            number += 1;
            let text =
                str::from_utf8(&bytes).map_err(|_| damaged(number, "it is not UTF-8 text"))?;
            match trimmed(text) {
                text if is_blank(text) => {}
                text if is_conflict_marker(text) => {
                    return Err(damaged(number, "it has an unresolved merge conflict"));
                }
                _ if has_ended => return Err(damaged(number, "there is text after its end")),
                text if !has_header => match text.trim_start_matches(MAGIC).trim().parse() {
                    Ok(VERSION) => has_header = true,
                    Ok(version) if version > VERSION => {
                        let (file, line) = (name.into(), number);
                        return Err(BaselineError::Newer { file, line, version });
                    }
                    _ => return Err(damaged(number, "its header has no format version")),
                },
                END => has_ended = true,
                _ if !bytes.ends_with(b"\n") => break,
                text => lines.add(text).map_err(|cause| damaged(number, cause))?,
            }
        }
        if !has_ended {
            return Err(damaged(number, "it is cut short here"));
        }
        lines.finish().ok_or_else(|| damaged(number, "it lists no kernel"))
    }

    /// Writes the baseline's text, which depends on neither the files' names nor their order.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        let header = |entry: &Entry| (entry.origin.code_object_version, entry.origin.elf_machine);
        entries.sort_by(|a, b| a.cmp_by_name(b).then_with(|| header(a).cmp(&header(b))));
        writeln!(out, "{MAGIC} {VERSION}")?;
        writeln!(out, "# Written by `isa-info baseline`. Run that again to accept a change.")?;
        let mut text = String::new();
        for entry in entries {
            line::format(entry, &mut text).map_err(io::Error::other)?;
            writeln!(out, "{text}")?;
        }
        writeln!(out, "{END}")
    }

    /// Writes the baseline to `path`, whole or not at all. It replaces only a baseline, sound or
    /// not, or an empty file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), BaselineError> {
        let path = path.as_ref();
        let file = path.display().to_string();
        if self.entries.is_empty() {
            return Err(BaselineError::NoKernels { file });
        }
        if fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0)
            && !is_baseline(&path.into())
        {
            return Err(BaselineError::WouldOverwrite { file });
        }
        atomic_file::write(path, |out| self.write(out)).map_err(BaselineError::Unwritable)
    }
}

/// Builds a snapshot of the selected lines, with one copy of what they have in common.
struct Lines<'a> {
    request: &'a Request,
    place: Place,
    origins: HashSet<Arc<Origin>>,
    /// The last name, which the next line mostly repeats, and whether it is selected.
    last_name: Option<(Arc<str>, bool)>,
    snapshot: Snapshot,
}

impl<'a> Lines<'a> {
    fn new(request: &'a Request, name: &str) -> Self {
        let (place, mut snapshot) = (Place::of_file(&name.into()), Snapshot::default());
        snapshot.summary.inputs.push(Arc::clone(&place.file));
        snapshot.summary.selection = request.selection().clone();
        Self { request, place, origins: HashSet::default(), last_name: None, snapshot }
    }

    fn add(&mut self, text: &str) -> Result<(), &'static str> {
        let (mut kernel, origin) = line::parse(text, &self.place)?;
        let (selection, summary) = (self.request.selection(), &mut self.snapshot.summary);
        if !selection.wants(origin.target.id()) {
            summary.other_targets.insert(origin.target);
            return Ok(());
        }
        let origin = self.origins.get(&origin).cloned().unwrap_or_else(|| {
            summary.targets.insert(origin.target);
            let origin = Arc::new(origin);
            self.origins.insert(Arc::clone(&origin));
            origin
        });
        self.last_name.take_if(|(name, _)| *name != kernel.name);
        let judge = || (Arc::clone(&kernel.name), selection.wants_kernel(&kernel.name));
        if let (name, true) = self.last_name.get_or_insert_with(judge) {
            kernel.name = Arc::clone(name);
            summary.kernels += 1;
            self.snapshot.entries.push(Entry::new(kernel, &origin, self.request));
        }
        Ok(())
    }

    /// `None` if there was no line, selected or not.
    fn finish(self) -> Option<Snapshot> {
        let summary = &self.snapshot.summary;
        (!summary.targets.is_empty() || !summary.other_targets.is_empty()).then_some(self.snapshot)
    }
}
